/* One use of OpenMP for each argument. Each prints a result that tracing must not change. */
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long total;

static void add(long amount)
{
#pragma omp atomic
	total += amount;
}

static void teams(void)
{
	for (int round = 0; round < 6; round++) {
#pragma omp parallel num_threads(2 + round % 2)
		{
			add(omp_get_thread_num());
#pragma omp barrier
			add(10);
		}
	}
}

static void loops(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp for schedule(dynamic)
		for (int i = 0; i < 100; i++)
			add(i);
#pragma omp for schedule(guided) nowait
		for (unsigned long long i = 0; i < (unsigned long long)omp_get_num_threads(); i++)
			add(1000);
#pragma omp for schedule(runtime) ordered
		for (int i = 0; i < 4; i++) {
#pragma omp ordered
			printf("%d ", i);
		}
	}
#pragma omp parallel for schedule(dynamic, 7) num_threads(2)
	for (int i = 0; i < 100; i++)
		add(1);
}

static omp_lock_t plain_lock;
static omp_nest_lock_t nest_lock;

static void locks(void)
{
	omp_init_lock(&plain_lock);
	omp_init_nest_lock(&nest_lock);
#pragma omp parallel num_threads(2)
	for (int i = 0; i < 10; i++) {
#pragma omp critical
		{
#pragma omp critical(inner)
			add(1);
		}
		omp_set_lock(&plain_lock);
		add(1);
		omp_unset_lock(&plain_lock);
		omp_set_nest_lock(&nest_lock);
		omp_set_nest_lock(&nest_lock);
		add(omp_test_nest_lock(&nest_lock));
		for (int depth = 0; depth < 3; depth++)
			omp_unset_nest_lock(&nest_lock);
	}
}

static long fibonacci(int n)
{
	long a, b;

	if (n < 2)
		return n;
#pragma omp task shared(a) if (n > 4)
	a = fibonacci(n - 1);
#pragma omp task shared(b) untied
	b = fibonacci(n - 2);
#pragma omp taskwait
	return a + b;
}

static void tasks(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single nowait
	total = fibonacci(10);
}

static void task_data(void)
{
	_Alignas(64) long small[8] = { 1, 2, 3 }, large[4000] = { [3999] = 50 };
	omp_event_handle_t event = 0;

#pragma omp parallel num_threads(2)
#pragma omp single
	{
#pragma omp task firstprivate(small, large)
		add(small[2] + large[3999]);
#pragma omp task detach(event)
		omp_fulfill_event(event);
#pragma omp taskwait
#pragma omp taskloop num_tasks(4) firstprivate(small)
		for (int i = 0; i < 100; i++)
			add(i * small[1]);
	}
}

static void reductions(void)
{
	long sum = 0, looped = 0;

#pragma omp parallel num_threads(2) reduction(task, + : sum)
	for (int i = 1; i <= 5; i++) {
#pragma omp task in_reduction(+ : sum)
		sum += i;
	}
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop num_tasks(5) reduction(+ : looped)
	for (int i = 0; i < 100; i++)
		looped += i;
	total = sum + looped;
}

static void nested(void)
{
	omp_set_max_active_levels(2);
	for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(2)
		{
#pragma omp parallel num_threads(2)
			{
#pragma omp parallel num_threads(2)
				add(omp_get_level());
			}
		}
	}
}

/* Thread 1 makes thread 0 wait 200 ms, and the program then runs on alone. */
static void imbalance(void)
{
#pragma omp parallel num_threads(2)
	usleep(omp_get_thread_num() * 200000);
	usleep(1000000);
}

static void cancel(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp for schedule(dynamic)
		for (int i = 0; i < 1000; i++) {
#pragma omp cancel for if (i == 5)
		}
#pragma omp single
#pragma omp taskgroup
		{
#pragma omp task if (0)
			{
#pragma omp cancel taskgroup
			}
#pragma omp task
			add(1000);
		}
		if (omp_get_thread_num() == 0) {
			usleep(20000);
#pragma omp cancel parallel
		}
#pragma omp barrier
	}
#pragma omp parallel num_threads(2)
	usleep(omp_get_thread_num() * 200000);
}

static void killed(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp barrier
#pragma omp single
#pragma omp task
		raise(SIGKILL);
	}
}

/* libgomp's workers do not survive a fork, so the child keeps to a team of one. */
static void forks(void)
{
#pragma omp parallel num_threads(1)
	add(1);
	if (!fork()) {
#pragma omp parallel num_threads(1)
		add(1);
		_exit(0);
	}
	wait(NULL);
}

static void many(void)
{
	for (int round = 0; round < 20000; round++) {
#pragma omp parallel num_threads(1)
#pragma omp task
		add(1);
	}
}

#define USE(name)           \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} uses[] = { USE(teams),     USE(loops),      USE(locks),  USE(tasks),
		     USE(task_data), USE(reductions), USE(nested), USE(imbalance),
		     USE(cancel),    USE(killed),     USE(forks),  USE(many) };

	for (size_t i = 0; argc > 1 && i < sizeof uses / sizeof *uses; i++)
		if (!strcmp(argv[1], uses[i].name))
			uses[i].run();
	printf("%ld\n", total);
	return 0;
}
