#include "tools/job/run/attach.h"

#include "shim/format/mpi.h"
#include "tools/attach/unwinder.h"
#include "tools/attach/watch.h"
#include "tools/base/message.h"
#include "tools/job/lifetime/finish.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/placeholder_spool.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/job/run/job_start.h"
#include "tools/job/run/targets.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum {
	/* Over all processes. A look at a running thread takes about 0.1 ms. */
	MOST_LOOKS_PER_SECOND = 2000,
	LOWEST_HZ = 7,
	FLUSH_MICROSECONDS = 200000,
};

static struct watch *watch_target(const struct placeholder *own, const struct target *target,
				  uint32_t hz, GHashTable *files)
{
	struct spool_header header = { .identity = target->identity,
				       .flags = SPOOL_ATTACHED,
				       .state = SPOOL_EXITED };
	size_t size = 0;
	g_autofree char *command = procfs_read(target->identity.pid, "cmdline", &size);

	header.command_size = (uint32_t)MIN(size, sizeof header.command - 1);
	memcpy(header.command, command ?: "", header.command_size);

	struct spool_writer *writer = placeholder_open_beside(own, header);
	if (!writer)
		return NULL;
	writer->header.end_ticks = writer->header.first_pair.ticks;
	if (target->rank.ranks) {
		struct mpi_world_definition world = { target->launch, 0, target->rank.rank,
						      target->rank.ranks };

		spool_writer_define(writer, DEFINE_MPI_WORLD, &world, sizeof world, NULL);
	}
	return watch_new(writer, hz, files);
}

static void flush(void *watch, void *unused)
{
	watch_flush(watch);
}

/* Looks that take long are followed by as long a rest, so that the job keeps its CPUs. */
static void keep_watch(GPtrArray *watches, uint32_t hz, uint64_t duration_ns,
		       const sigset_t *endings)
{
	gint64 start = g_get_monotonic_time(), flushed = 0;

	for (bool is_last = false;;) {
		gint64 began = g_get_monotonic_time();
		unsigned alive = 0;

		for (guint i = 0; i < watches->len; i++)
			alive += watch_look(watches->pdata[i]);
		is_last |=
			!alive || (duration_ns && (uint64_t)(began - start) * 1000 >= duration_ns);
		if (is_last || began > flushed + FLUSH_MICROSECONDS) {
			g_ptr_array_foreach(watches, flush, NULL);
			flushed = began;
		}
		if (is_last)
			return;

		gint64 busy = g_get_monotonic_time() - began,
		       rest = MAX(G_USEC_PER_SEC / hz - busy, busy);
		is_last = sigtimedwait(endings, NULL,
				       &(struct timespec){ rest / G_USEC_PER_SEC,
							   rest % G_USEC_PER_SEC * 1000 }) > 0;
	}
}

static bool record(const struct plan *plan, const GArray *targets, const struct placeholder *own,
		   uint64_t duration_ns, GError **error)
{
	g_autoptr(GHashTable) files = unwinder_files_new();
	g_autoptr(GPtrArray) watches = g_ptr_array_new_with_free_func((GDestroyNotify)watch_free);
	uint32_t hz =
		CLAMP(MOST_LOOKS_PER_SECOND / targets->len, LOWEST_HZ, plan->settings.sample_hz);
	sigset_t endings;

	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	for (guint i = 0; i < targets->len; i++) {
		struct watch *watch =
			watch_target(own, &g_array_index(targets, struct target, i), hz, files);

		if (!watch)
			return fail(error,
				    "cannot write a spool: %s; choose another folder with -o",
				    g_strerror(errno));
		g_ptr_array_add(watches, watch);
	}
	if (!plan->settings.quiet)
		message("attached to %u process%s; Ctrl-C ends the recording, and leaves %s "
			"running",
			targets->len, targets->len == 1 ? "" : "es",
			targets->len == 1 ? "it" : "them");
	keep_watch(watches, hz, duration_ns, &endings);
	sigprocmask(SIG_UNBLOCK, &endings, NULL);
	return true;
}

bool attach(const struct plan *plan, char *const *words, uint64_t duration_ns, GError **error)
{
#ifndef __x86_64__
	return fail(error, "attach works only on x86-64; here, start the program under tracerun");
#endif
	g_autoptr(GArray) targets = targets_find(words, error);
	g_autofree char *program =
		targets ? procfs_read(g_array_index(targets, struct target, 0).identity.pid,
				      "cmdline", NULL)
			: NULL;
	g_autofree char *folder =
		targets ? job_start(plan, program && *program ? program : "program", error) : NULL;

	if (!folder)
		return false;

	struct placeholder *own =
		placeholder_open(folder, (uint32_t)getpid(), SPOOL_RUNNING, error);
	if (!own || !record(plan, targets, own, duration_ns, error)) {
		g_clear_pointer(&own, placeholder_free);
		finish_failed_start(folder);
		return false;
	}
	job_let_go();
	placeholder_mark_done(own);
	finish_as_launcher(folder, false, plan->settings.quiet, NULL);
	placeholder_free(own);
	return !job_is_open(folder) || starter_rank().ranks ||
	       fail(error, "there is no archive yet");
}
