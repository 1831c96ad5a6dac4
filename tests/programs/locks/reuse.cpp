// Locks that follow each other at one address. Unless the scene is one of many locks, the first is
// taken 30 times and the second 50.
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <omp.h>
#include <pthread.h>
#include <shared_mutex>
#include <string>
#include <thread>
#include <threads.h>
#include <unistd.h>
#include <vector>

#define REPEAT(statements)              \
	for (int i = 0; i < times; i++) \
	statements

template <class Lock> __attribute__((noinline)) static void on_stack(int times)
{
	Lock lock;

	REPEAT(std::lock_guard<Lock> guard(lock));
}

static void on_heap(int times)
{
	auto lock = std::make_unique<std::shared_mutex>();

	REPEAT(std::shared_lock<std::shared_mutex> guard(*lock));
}

static void robust(int times)
{
	pthread_mutexattr_t kind;
	pthread_mutex_t lock;

	pthread_mutexattr_init(&kind);
	pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&lock, &kind);
	REPEAT((pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock)));
}

static void spin(int times)
{
	pthread_spinlock_t lock;

	pthread_spin_init(&lock, 0);
	REPEAT((pthread_spin_lock(&lock), pthread_spin_unlock(&lock)));
}

static void c11(int times)
{
	mtx_t lock;

	mtx_init(&lock, mtx_plain);
	REPEAT((mtx_lock(&lock), mtx_unlock(&lock)));
}

static void openmp(int times)
{
	omp_lock_t lock;

	omp_init_lock(&lock);
	REPEAT((omp_set_lock(&lock), omp_unset_lock(&lock)));
}

static void openmp_nested(int times)
{
	omp_nest_lock_t lock;

	omp_init_nest_lock(&lock);
	REPEAT((omp_set_nest_lock(&lock), omp_unset_nest_lock(&lock)));
}

// The waiter is found waiting the second time at the latest.
static void contend(std::mutex &lock)
{
	for (int round = 0; round < 2; round++) {
		lock.lock();
		std::thread waiter([&] { std::lock_guard<std::mutex> guard(lock); });
		while (__atomic_load_n(&lock.native_handle()->__data.__lock, __ATOMIC_RELAXED) != 2)
			usleep(100);
		usleep(20000);
		lock.unlock();
		waiter.join();
	}
}

static void readers(int rounds)
{
	for (int round = 0; round < rounds; round++) {
		std::shared_mutex lock;
		auto read = [&] { std::shared_lock<std::shared_mutex> guard(lock); };
		std::thread other(read);

		read();
		other.join();
	}
}

int main(int argc, char **argv)
{
	const std::pair<std::string, void (*)(int)> scenes[] = {
		{ "mutex", on_stack<std::mutex> },
		{ "recursive", on_stack<std::recursive_mutex> },
		{ "writer", on_stack<std::shared_mutex> },
		{ "reader", on_heap },
		{ "robust", robust },
		{ "spin", spin },
		{ "c11", c11 },
		{ "openmp", openmp },
		{ "nested", openmp_nested },
	};
	std::string wanted = argv[1];

	for (auto &[name, scene] : scenes)
		for (int times : { 30, 50 })
			if (name == wanted)
				scene(times);
	for (int i = 0; wanted == "millions" && i < 2000000; i++)
		on_stack<std::mutex>(1);
	if (wanted == "readers")
		readers(200);
	if (wanted == "array") {
		std::vector<std::mutex> locks(400000);

		for (auto &lock : locks)
			std::lock_guard<std::mutex> guard(lock);
		contend(locks.back());
		contend(locks.back());
	}
}
