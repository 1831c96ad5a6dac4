/* Each tests/stored/VERSION.tar.gz holds what that release recorded with --keep-raw: "ranks" has
 * MPI, threads and function hooks, and "threads" has OpenMP, pipes, samples, call stacks and the
 * heap. */
#include "tests/support/facts.h"
#include "tests/support/report.h"

static struct facts *unpack(const char *trace)
{
	must_run("tar xf \"$SOURCE/tests/stored/0.1.0.tar.gz\"");
	return must_be_sound(trace);
}

static void assert_spools_convert_whole(const char *trace)
{
	struct facts *stored = unpack(trace);

	must_run("tracerun convert -o again %s", trace);

	struct facts *again = must_be_sound("again");
	assert_count(again->events, stored->events);
	assert_count(again->locations->len, stored->locations->len);

	GHashTableIter kinds;
	g_hash_table_iter_init(&kinds, stored->records);
	for (void *kind; g_hash_table_iter_next(&kinds, &kind, NULL);)
		cr_assert_eq(facts_records(again, kind), facts_records(stored, kind), "%s",
			     (char *)kind);
}

static json_object *assert_archive_opens_whole(const char *trace)
{
	struct facts *stored = unpack(trace);
	json_object *report = report_json(trace);

	assert_value(report_row(report, "summary", 0), "events", stored->events);
	must_run("tracerun report -o page.html %s && tracerun export -o out.json %s", trace, trace);
	return report;
}

Test(stored_traces, spools_of_ranks)
{
	assert_spools_convert_whole("ranks");
}

Test(stored_traces, spools_of_threads)
{
	assert_spools_convert_whole("threads");
}

Test(stored_traces, archive_of_ranks)
{
	json_object *report = assert_archive_opens_whole("ranks");

	assert_value(report_find(report, "regions", "name", "MPI_Sendrecv"), "calls", 400);
	assert_value(report_find(report, "regions", "name", "relax"), "calls", 800);
}

Test(stored_traces, archive_of_threads)
{
	json_object *report = assert_archive_opens_whole("threads");

	assert_value(report_find(report, "locks", "name", "ledger_lock"), "acquisitions", 12);
}
