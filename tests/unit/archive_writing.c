#include "tests/support/expect.h"
#include "tools/otf2/write/archive.h"

#include <signal.h>
#include <sys/resource.h>

static struct archive *open_scratch(void)
{
	shell_scratch();
	struct archive *archive = archive_open("out", NULL, NULL);
	cr_assert(archive);
	return archive;
}

static uint64_t write_calls(struct archive *archive, uint64_t location, uint64_t calls)
{
	OTF2_EvtWriter *writer = archive_events_open(archive, location);

	for (uint64_t call = 0; call < calls; call++) {
		OTF2_EvtWriter_Enter(writer, NULL, 2 * call, 0);
		OTF2_EvtWriter_Leave(writer, NULL, 2 * call + 1, 0);
	}
	return archive_events_close(archive, writer);
}

static bool define_and_commit(struct archive *archive, uint64_t locations, uint64_t calls,
			      const char *region, GError **error)
{
	OTF2_GlobalDefWriter *writer = archive_definitions(
		archive, (struct archive_clock){ 1000, 0, 2 * calls, OTF2_UNDEFINED_TIMESTAMP });

	OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	OTF2_GlobalDefWriter_WriteLocationGroup(writer, 0, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
						OTF2_UNDEFINED_LOCATION_GROUP);
	for (uint64_t id = 0; id < locations; id++)
		OTF2_GlobalDefWriter_WriteLocation(writer, id, 0, OTF2_LOCATION_TYPE_CPU_THREAD,
						   2 * calls, 0);
	OTF2_GlobalDefWriter_WriteRegion(writer, 0, archive_string(archive, region), 0, 0,
					 OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, 0, 0, 0, 0);
	return archive_commit(archive, error);
}

static bool write_archive(uint64_t calls, const char *region, GError **error)
{
	struct archive *archive = open_scratch();

	write_calls(archive, 0, calls);
	return define_and_commit(archive, 1, calls, region, error);
}

static void write_location(void *number, void *archive)
{
	write_calls(archive, GPOINTER_TO_UINT(number) - 1, 3);
}

Test(archive_writing, threads_share_an_archive)
{
	struct archive *archive = open_scratch();
	GThreadPool *pool = g_thread_pool_new(write_location, archive, 4, TRUE, NULL);

	for (unsigned number = 1; number <= 200; number++)
		g_thread_pool_push(pool, GUINT_TO_POINTER(number), NULL);
	g_thread_pool_free(pool, FALSE, TRUE);
	cr_assert(define_and_commit(archive, 200, 3, "work", NULL));

	struct outcome read = must_run("otf2-print out/traces.otf2 | grep -c 'ENTER.*work'");
	cr_assert_str_eq(read.out, "600\n");
	cr_assert_str_empty(read.err);
}

Test(archive_writing, an_earlier_archive_and_a_killed_attempt_are_replaced)
{
	cr_assert(write_archive(1, "earlier", NULL));
	must_run("mkdir -p out/.traces.partial/traces; cp out/traces/0.evt out/traces/9.evt");
	cr_assert(write_archive(1, "work", NULL));
	cr_assert_str_eq(must_run("ls -A out; ls out/traces").out,
			 "traces\ntraces.def\ntraces.otf2\n0.def\n0.evt\n");
}

Test(archive_writing, abandoning_leaves_nothing)
{
	struct archive *archive = open_scratch();

	assert_count(write_calls(archive, 0, 5), 10);
	archive_abandon(archive);
	cr_assert_str_empty(must_run("ls -A out").out);
}

Test(archive_writing, a_string_too_long_for_a_chunk_is_cut)
{
	cr_assert(write_archive(1, g_strnfill(1 << 20, 'x'), NULL));
	assert_count(atoi(must_run("otf2-print out/traces.otf2 | grep -m1 -o 'xx*' | wc -c").out),
		     ARCHIVE_LONGEST_STRING + 1);
}

Test(archive_writing, a_failed_write_is_reported_and_keeps_the_earlier_archive)
{
	/* Failing in fclose, in the last write, around the library's 4 MiB buffer, and midway. */
	static const uint64_t calls[] = { 100, 10000, 180000, 195000, 205000, 250000 };

	cr_assert(write_archive(1, "earlier", NULL));
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1000, RLIM_INFINITY });
	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
		GError *error = NULL;

		cr_assert_not(write_archive(calls[i], "later", &error));
		assert_contains(error->message, "too large");
	}
	assert_contains(must_run("otf2-print out/traces.otf2").out, "earlier");
	assert_lacks(must_run("ls -A out").out, "partial");
}
