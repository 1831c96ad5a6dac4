// ways SCENE: enters and leaves functions named f_* in awkward ways, and fails if anything differs.
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <execinfo.h>
#include <immintrin.h>
#include <pthread.h>
#include <string>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART extern "C" __attribute__((noipa))
#define CHECK(condition) \
	((condition) ? (void)0 : (printf("failed at line %d\n", __LINE__), exit(1)))

static volatile int sink;

APART void f_mark()
{
	sink = sink + 1;
}

struct Guard {
	~Guard()
	{
		f_mark();
	}
};

APART void f_throw()
{
	throw 7;
}

APART void f_guarded()
{
	Guard guard;

	f_throw();
}

static void exceptions()
{
	for (int i = 0; i < 2; i++) {
		try {
			f_guarded();
			CHECK(false);
		} catch (int thrown) {
			CHECK(thrown == 7);
		}
	}
	f_mark();
}

static jmp_buf target;

APART void f_jump()
{
	longjmp(target, 1);
}

static void jumps()
{
	if (!setjmp(target))
		f_jump();
	f_mark();
}

APART long f_odd(long n);
APART long f_even(long n)
{
	return n ? f_odd(n - 1) : 1;
}
APART long f_odd(long n)
{
	return n ? f_even(n - 1) : 0;
}

static void tail_calls()
{
	CHECK(f_even(1000000) == 1);
}

struct Large {
	long words[99];
};

APART long f_large(long a, long b, long c, long d, long e, long f, long g, Large large)
{
	return a + b + c + d + e + f + g + large.words[98];
}

APART double f_varying(int count, ...)
{
	va_list list;
	double sum = 0;

	va_start(list, count);
	while (count--)
		sum += va_arg(list, double);
	va_end(list);
	return sum;
}

APART long double f_long_double(long double x)
{
	return x / 3 + sink;
}

APART __attribute__((target("avx"))) __m256d f_vector(__m256d a, __m256d b)
{
	return a * b + _mm256_set1_pd(sink);
}

static __attribute__((target("avx"))) void vectors()
{
	__m256d product = f_vector(_mm256_set_pd(1, 2, 3, 4), _mm256_set1_pd(2));

	CHECK(product[0] == 8 && product[3] == 2);
}

// The compiler sees that it changes few registers, and keeps values in the others across its call.
extern "C" {
static __attribute__((noinline, noclone)) long f_known(long x)
{
	return x * 3 + sink;
}
}

static __attribute__((noipa)) double around_known(long a, long b, long c, long d, double x,
						  double y)
{
	long sum = f_known(a);

	return (double)(sum + f_known(b) + a * b + c * d) + x * y;
}

static void arguments()
{
	Large large = {};

	large.words[98] = 100;
	for (int i = 0; i < 100000; i++) {
		errno = EDOM;
		CHECK(f_large(1, 2, 3, 4, 5, 6, 7, large) == 128);
		CHECK(f_varying(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.) == 55);
		CHECK(f_long_double(1) == 1.0L / 3);
		CHECK(around_known(1, 2, 3, 4, 5, 6) == 53);
		if (__builtin_cpu_supports("avx"))
			vectors();
		CHECK(errno == EDOM);
	}
}

APART void *f_thread(void *exits)
{
	Guard guard;

	for (int i = 0; i < 99999; i++)
		f_mark();
	if (exits)
		pthread_exit(nullptr);
	return nullptr;
}

static void threads()
{
	pthread_t each[4];

	for (long i = 0; i < 4; i++)
		pthread_create(&each[i], nullptr, f_thread, (void *)(i % 2));
	for (pthread_t thread : each)
		pthread_join(thread, nullptr);
}

APART int f_fork()
{
	return fork() + sink;
}

static void forks()
{
	int status = 1;

	if (!f_fork()) {
		f_mark();
		_exit(0);
	}
	wait(&status);
	CHECK(status == 0);
}

static ucontext_t home, away;

APART void f_yield()
{
	sink = swapcontext(&away, &home);
}
APART void f_resume()
{
	sink = swapcontext(&home, &away);
}

static void coroutines()
{
	static char stack[1 << 16];

	getcontext(&away);
	away.uc_stack = { stack, 0, sizeof stack };
	away.uc_link = &home;
	makecontext(&away, f_yield, 0);
	f_resume();
	f_resume();
}

APART void f_handler(int)
{
	void *frames[32];
	int count = backtrace(frames, 32);
	bool has_main = false;

	for (int i = 0; i < count; i++) {
		Dl_info info;

		has_main |= dladdr(frames[i], &info) && info.dli_sname &&
			    info.dli_sname == std::string("main");
	}
	CHECK(has_main);
}

APART void f_raise()
{
	sink = raise(SIGUSR1);
}

static void signals()
{
	signal(SIGUSR1, f_handler);
	f_raise();
}

// Only this program's own search path leads to the library.
APART void *f_open(const char *name)
{
	return dlopen(name, RTLD_NOW);
}

static void plugins()
{
	for (int i = 0; i < 3; i++) {
		void *library = f_open("libplugin.so");

		CHECK(library && ((int (*)(int))dlsym(library, "f_plugin"))(1) == 2);
		dlclose(library);
	}
}

APART void inner()
{
	while (clock() < CLOCKS_PER_SEC / 3)
		for (int i = 0; i < 100000; i++)
			sink = i;
}

APART void f_outer()
{
	inner();
	sink = 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)();
	} scenes[] = { { "exceptions", exceptions }, { "jumps", jumps },
		       { "tail_calls", tail_calls }, { "arguments", arguments },
		       { "threads", threads },       { "forks", forks },
		       { "coroutines", coroutines }, { "signals", signals },
		       { "plugins", plugins },       { "samples", f_outer } };

	for (const auto &scene : scenes)
		if (argc == 2 && argv[1] == std::string(scene.name))
			scene.run();
	return 0;
}
