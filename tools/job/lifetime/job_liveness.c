#include "tools/job/lifetime/job_liveness.h"

#include "shim/format/process.h"
#include "tools/job/hosts/host.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"
#include "tools/spool/reader.h"

#include <unistd.h>

static char *key_of(const struct process_identity *identity)
{
	return g_strdup_printf("%u %" G_GUINT64_FORMAT " %s", identity->pid, identity->start_time,
			       identity->host);
}

struct search {
	GHashTable *latest; /* Each process's latest spool, by key_of(). */
	bool found;
};

static void look_for_newcomer(const struct record *record, void *data)
{
	const struct child_definition *child = record_as(record, struct child_definition);
	struct search *search = data;
	struct process_identity identity;

	if (record->kind != DEFINE_CHILD_STARTED || !child ||
	    !procfs_identify(child->pid, &identity) ||
	    !child_definition_fits(child, identity.start_time))
		return;

	g_autofree char *key = key_of(&identity);
	search->found |=
		child->pid != (uint32_t)getpid() && !g_hash_table_contains(search->latest, key);
}

static bool has_newcomer(const GPtrArray *spools, GHashTable *latest)
{
	struct search search = { latest };

	for (guint i = 0; i < spools->len && !search.found; i++) {
		struct spool *spool = spools->pdata[i];
		const struct process_identity *identity = &spool->header->identity;
		g_autofree char *key = key_of(identity);

		if (!procfs_can_see(identity))
			continue;
		if (spool->header->state == SPOOL_REPLACED &&
		    g_hash_table_lookup(latest, key) == spool &&
		    identity->pid != (uint32_t)getpid() && procfs_exists(identity))
			return true;
		spool_index(spool, false);
		spool_each_definition(spool, look_for_newcomer, &search);
	}
	return search.found;
}

/* Such processes have this host's name, but are in another pid namespace. */
static bool has_unseen_process(GHashTable *latest)
{
	GHashTableIter spools;

	g_hash_table_iter_init(&spools, latest);
	for (struct spool *spool; g_hash_table_iter_next(&spools, NULL, (void **)&spool);)
		if (spool->header->state != SPOOL_EXITED &&
		    g_str_equal(spool->header->identity.host, procfs_host()) &&
		    !procfs_can_see(&spool->header->identity))
			return true;
	return false;
}

struct job_liveness job_liveness_here(const char *folder, bool whole_launch)
{
	g_autoptr(GPtrArray) paths = host_spools(folder);
	g_autoptr(GPtrArray) spools = g_ptr_array_new_with_free_func((GDestroyNotify)spool_free);
	g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	/* Backwards, so that the first spool of a process is its latest. */
	for (guint i = paths->len; i--;) {
		struct spool *spool = spool_open(paths->pdata[i], NULL);

		if (!spool)
			continue;
		g_ptr_array_add(spools, spool);

		g_autofree char *key = key_of(&spool->header->identity);
		uint32_t pid = spool->header->identity.pid;
		if (g_hash_table_contains(latest, key))
			continue;
		if (pid != (uint32_t)getpid() && procfs_image_is_running(spool->header))
			return (struct job_liveness){ JOB_RUNNING, pid };
		g_hash_table_insert(latest, g_steal_pointer(&key), spool);
	}
	if (whole_launch && has_unseen_process(latest))
		return (struct job_liveness){ JOB_ON_OTHER_HOSTS };
	if (has_newcomer(spools, latest))
		return (struct job_liveness){ JOB_HAS_NEWCOMER };

	/* A process may have started a child and ended since the folder was listed. */
	g_autoptr(GPtrArray) again = host_spools(folder);
	return (struct job_liveness){ again->len > paths->len ? JOB_HAS_NEWCOMER : JOB_OVER };
}

static bool lacks_ranks(const char *folder)
{
	g_autofree char *raw = job_path(folder, NULL);
	g_autoptr(GPtrArray) paths = spool_list(raw);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	uint32_t ranks = 0;
	bool all_started = false;

	for (guint i = 0; i < paths->len && !all_started; i++) {
		struct spool *spool = spool_open(paths->pdata[i], NULL);

		if (!spool)
			continue;
		all_started = spool->header->flags & SPOOL_PEERS_STARTED;
		if (spool->header->ranks)
			g_hash_table_add(seen, GUINT_TO_POINTER(spool->header->rank));
		ranks = MAX(ranks, spool->header->ranks);
		spool_free(spool);
	}
	return !all_started && g_hash_table_size(seen) < ranks;
}

enum job_activity job_liveness_of_launch(const char *folder)
{
	if (hosts_are_busy(folder))
		return JOB_ON_OTHER_HOSTS;
	if (lacks_ranks(folder))
		return JOB_LACKS_RANKS;
	/* The last rank may have made its host busy, and then its spool, since we first looked. */
	return hosts_are_busy(folder) ? JOB_ON_OTHER_HOSTS : JOB_OVER;
}

uint32_t job_find_process(const char *folder)
{
	g_autoptr(GPtrArray) paths = host_spools(folder);
	uint32_t pid = 0;

	for (guint i = 0; i < paths->len && !pid; i++) {
		struct spool *spool = spool_open(paths->pdata[i], NULL);

		if (spool && !(spool->header->flags & SPOOL_ATTACHED) &&
		    procfs_exists(&spool->header->identity))
			pid = spool->header->identity.pid;
		spool_free(spool);
	}
	return pid;
}

static bool has_traced_spool(const GPtrArray *paths, bool unreadable_counts)
{
	for (guint i = 0; i < paths->len; i++) {
		struct spool *spool = spool_open(paths->pdata[i], NULL);
		bool traced =
			spool ? !(spool->header->flags & SPOOL_PLACEHOLDER) : unreadable_counts;

		spool_free(spool);
		if (traced)
			return true;
	}
	return false;
}

bool job_has_traced_process(const GPtrArray *paths)
{
	return has_traced_spool(paths, true);
}

bool job_has_begun_to_trace(const GPtrArray *paths)
{
	return has_traced_spool(paths, false);
}
