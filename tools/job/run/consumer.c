#include "tools/job/run/consumer.h"

#include "tools/base/descriptors.h"
#include "tools/job/hosts/host.h"
#include "tools/job/hosts/starter.h"
#include "tools/job/lifetime/finish.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/run/early_conversion.h"
#include "tools/job/run/idle_core.h"
#include "tools/job/run/page_allocator.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONSUMER_NAME "trace-consumer"

enum {
	/* Less is converted in a few milliseconds. */
	LEAST_SPOOL_BYTES = 4 << 20,
	/* Between looks for an idle core. While there is none, looks would only disturb the job. */
	FIRST_LOOK_MICROSECONDS = 30000,
	USUAL_LOOK_MICROSECONDS = 100000,
	LONGEST_LOOK_MICROSECONDS = 5000000,
};

/* Shared between the launcher and the consumer. */
struct orders {
	_Atomic enum {
		WORK,
		FINISH,
		QUIT
	} order;
	bool failed;
	_Atomic bool is_finishing;
};

struct consumer {
	char *folder;
	bool quiet;
	struct job_file *job;
	struct orders *orders;
	pid_t pid; /* 0 until it is due, and -1 if it could not be started. */
};

struct consumer *consumer_new(const char *folder, bool quiet)
{
	/* A rank's launcher is bound to the rank's cores. */
	if (starter_rank().ranks)
		return NULL;

	g_autofree char *path = host_job_file(folder);
	int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	void *job = mmap(NULL, sizeof(struct job_file), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (fd >= 0)
		close(fd);
	if (job == MAP_FAILED)
		return NULL;
	return g_memdup(&(struct consumer){ g_strdup(folder), quiet, job },
			sizeof(struct consumer));
}

/* ---- In the consumer */

static void await_request(struct job_file *job, uint32_t seen, gint64 microseconds)
{
	struct timespec limit = { microseconds / 1000000, microseconds % 1000000 * 1000 };

	syscall(SYS_futex, &job->prime_count, FUTEX_WAIT, seen, &limit);
}

static void move_to(int cpu, const cpu_set_t *otherwise)
{
	cpu_set_t cpus = *otherwise;

	if (cpu >= 0) {
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
	}
	sched_setaffinity(0, sizeof cpus, &cpus);
}

static void work(const struct consumer *consumer, struct idle_core *watch,
		 struct early_conversion *early)
{
	g_autofree char *local = host_local_folder(consumer->folder);
	struct job_file *job = consumer->job;
	gint64 between_looks = FIRST_LOOK_MICROSECONDS;
	gint64 next_look = g_get_monotonic_time() + between_looks;
	cpu_set_t allowed;

	sched_getaffinity(0, sizeof allowed, &allowed);
	for (uint32_t seen = __atomic_load_n(&job->prime_count, __ATOMIC_SEQ_CST);
	     consumer->orders->order == WORK;) {
		await_request(job, seen, MAX(0, next_look - g_get_monotonic_time()));

		uint32_t count = __atomic_load_n(&job->prime_count, __ATOMIC_SEQ_CST);
		struct prime_request request;

		__atomic_load(&job->prime_request, &request, __ATOMIC_RELAXED);
		if (count != seen && job->priming && request.pid && consumer->orders->order == WORK)
			page_allocator_serve(local ?: consumer->folder, request);
		seen = count;
		if (g_get_monotonic_time() < next_look)
			continue;

		int cpu = idle_core_find(watch);
		move_to(cpu, &allowed);
		early_conversion_allow(early, cpu >= 0);
		__atomic_store_n(&job->priming, cpu >= 0, __ATOMIC_RELAXED);
		between_looks = cpu >= 0 ? USUAL_LOOK_MICROSECONDS
					 : MIN(between_looks * 3 / 2, LONGEST_LOOK_MICROSECONDS);
		next_look = g_get_monotonic_time() + between_looks;
	}
	__atomic_store_n(&job->priming, false, __ATOMIC_RELAXED);
	move_to(-1, &allowed);
}

/* Should memory run out, the job must not be the one to die. */
static void offer_to_oom_killer(void)
{
	FILE *score = fopen("/proc/self/oom_score_adj", "we");

	if (score) {
		(void)fputs("1000", score);
		(void)fclose(score);
	}
}

static _Noreturn void run_consumer(const struct consumer *consumer, pid_t launcher)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, CONSUMER_NAME);
	/* Its copies of the launcher's locks go without being released. */
	descriptors_close_from(STDERR_FILENO + 1);

	offer_to_oom_killer();

	struct idle_core *watch = getppid() == launcher ? idle_core_new() : NULL;
	if (!watch)
		_exit(0);

	struct early_conversion *early = early_conversion_new(consumer->folder);
	struct head_start *head_start;

	work(consumer, watch, early);
	idle_core_free(watch);
	if (!early_conversion_stop(early, &head_start))
		_exit(0);
	if (consumer->orders->order == FINISH) {
		consumer->orders->is_finishing = true;
		finish_as_launcher(consumer->folder, consumer->orders->failed, consumer->quiet,
				   head_start);
	}
	early_conversion_clean_up(early);
	_exit(0);
}

/* ---- In the launcher */

bool consumer_start_if_due(struct consumer *consumer)
{
	if (!consumer || consumer->pid)
		return false;
	if (__atomic_load_n(&consumer->job->spool_bytes, __ATOMIC_RELAXED) < LEAST_SPOOL_BYTES)
		return true;

	pid_t launcher = getpid();
	consumer->orders = mmap(NULL, sizeof *consumer->orders, PROT_READ | PROT_WRITE,
				MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	consumer->pid = consumer->orders == MAP_FAILED ? -1 : fork();
	if (consumer->pid == 0)
		run_consumer(consumer, launcher);
	return false;
}

static bool give_last_order(struct consumer *consumer, bool finish, bool failed, int *status)
{
	bool began_to_finish = false;

	if (!consumer)
		return false;
	if (consumer->pid > 0) {
		consumer->orders->failed = failed;
		consumer->orders->order = finish ? FINISH : QUIT;
		__atomic_add_fetch(&consumer->job->prime_count, 1, __ATOMIC_SEQ_CST);
		syscall(SYS_futex, &consumer->job->prime_count, FUTEX_WAKE, INT_MAX);
		/* It may have been stopped with the group, and only we been continued. */
		kill(consumer->pid, SIGCONT);
		waitpid(consumer->pid, status, 0);
		began_to_finish = consumer->orders->is_finishing;
	}
	if (consumer->orders && consumer->orders != MAP_FAILED)
		munmap(consumer->orders, sizeof *consumer->orders);
	munmap(consumer->job, sizeof *consumer->job);
	g_free(consumer->folder);
	g_free(consumer);
	return began_to_finish;
}

void consumer_dismiss(struct consumer *consumer)
{
	give_last_order(consumer, false, false, NULL);
}

bool consumer_finish(struct consumer *consumer, bool failed, int *status)
{
	return give_last_order(consumer, true, failed, status);
}
