#include "tools/job/run/early_conversion.h"

#include "tools/job/hosts/host.h"
#include "tools/job/hosts/storage.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"

#include <pthread.h>
#include <sched.h>

enum {
	PATIENCE_SECONDS = 1
};

struct early_conversion {
	const char *folder;
	struct convert_request request; /* The head start points to it between its rounds. */
	struct head_start *head_start;
	uint64_t first_spool_limit;
	pthread_t thread;
	bool has_thread;

	GMutex lock;
	GCond changed;
	_Atomic bool may_work;
	bool must_stop, has_stopped;
};

struct early_conversion *early_conversion_new(const char *folder)
{
	g_autofree char *local = host_local_folder(folder);
	struct job_description job;

	if (local || !job_read_description(folder, &job) || job.no_convert || job.is_host_local)
		return NULL;

	struct early_conversion *early = g_new0(struct early_conversion, 1);
	struct filter *filter = filter_new();

	job_read_filter(folder, filter);
	early->folder = folder;
	early->request = (struct convert_request){ .output = folder,
						   .rules.filter = filter,
						   .quiet = true,
						   .is_running = procfs_image_is_running,
						   .can_see = procfs_can_see };
	early->head_start = head_start_new();
	early->first_spool_limit = storage_spool_limit(folder);
	g_mutex_init(&early->lock);
	g_cond_init(&early->changed);
	return early;
}

/* Returns false if the thread must stop. */
static bool await_turn(struct early_conversion *early, double seconds)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&early->lock);
	gint64 until = g_get_monotonic_time() + (gint64)(seconds * 1e6);

	while (!early->must_stop && g_cond_wait_until(&early->changed, &early->lock, until))
		;
	while (!early->must_stop && !early->may_work)
		g_cond_wait(&early->changed, &early->lock);
	return !early->must_stop;
}

static double run_round(struct early_conversion *early)
{
	g_autoptr(GPtrArray) spools = host_reachable_spools(early->folder);

	/* The program may need the room that the archive would take only after it. */
	if (storage_spool_limit(early->folder) < early->first_spool_limit / 4 * 3) {
		head_start_drop(early->head_start);
		return -1;
	}
	early->request.spools = spools;
	return head_start_advance(early->head_start, &early->request, &early->may_work);
}

static void *run_thread(void *data)
{
	struct early_conversion *early = data;
	double pause = pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){ 0 })
			       ? -1
			       : 0;

	while (pause >= 0 && await_turn(early, pause))
		pause = run_round(early);

	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&early->lock);
	early->may_work = false;
	early->has_stopped = true;
	g_cond_broadcast(&early->changed);
	return NULL;
}

static void set_cpus(const struct early_conversion *early)
{
	cpu_set_t cpus;

	if (early->has_thread && !early->has_stopped && !sched_getaffinity(0, sizeof cpus, &cpus))
		pthread_setaffinity_np(early->thread, sizeof cpus, &cpus);
}

void early_conversion_allow(struct early_conversion *early, bool may_work)
{
	if (!early)
		return;

	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&early->lock);
	if (may_work && !early->has_thread)
		early->has_thread = !pthread_create(&early->thread, NULL, run_thread, early);
	set_cpus(early);
	early->may_work = may_work;
	g_cond_broadcast(&early->changed);
}

bool early_conversion_stop(struct early_conversion *early, struct head_start **head_start)
{
	gint64 until = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;

	*head_start = NULL;
	if (!early || !early->has_thread)
		return true;

	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&early->lock);
	set_cpus(early);
	early->must_stop = true;
	early->may_work = false;
	g_cond_broadcast(&early->changed);
	while (!early->has_stopped)
		if (!g_cond_wait_until(&early->changed, &early->lock, until))
			return false;
	*head_start = early->head_start;
	return true;
}

/* Whoever else has the job's lock is converting, and replaces the draft. */
void early_conversion_clean_up(struct early_conversion *early)
{
	AUTO_LOCK lock = NULL;

	if (early && head_start_has_draft(early->head_start) &&
	    job_try_lock(early->folder, &lock, NULL) && head_start_has_draft(early->head_start))
		head_start_drop(early->head_start);
}
