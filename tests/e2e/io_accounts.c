/* Opens, failures and bytes count once, and for the right file. */
#include "tests/support/build.h"
#include "tests/support/facts.h"
#include "tests/support/report.h"
#include "tools/otf2/vocabulary.h"

static void build(void)
{
	build_plain("io/accounts.c", "-I$SOURCE");
	must_run("head -c 20000 /dev/zero >input");
}

TestSuite(io_accounts, .init = build);

static struct facts *trace_scene(const char *scene)
{
	must_run("rm -rf trace; tracerun -o trace ./app %s >stdout", scene);
	return must_be_sound("trace");
}

static json_object *file_row(const char *name)
{
	return report_find(report_json("--table files --top 0 trace"), "files", "path",
			   g_build_filename(g_get_current_dir(), name, NULL));
}

Test(io_accounts, each_open_counts_once)
{
	trace_scene("opens");
	assert_value(file_row("fopen"), "opens", 10);
	assert_value(file_row("fdopen"), "opens", 10);
	assert_value(file_row("freopen"), "opens", 10);
	assert_value(file_row("dup"), "opens", 10);
	assert_value(file_row("flushed"), "flushes", 1);
	assert_value(file_row("flushed"), "failures", 1);
	assert_lacks(must_run("tracerun report --table files --top 0 trace").out, "stdout");
}

Test(io_accounts, a_descriptor_that_syscall_replaces_is_named_afresh)
{
	struct facts *facts = trace_scene("syscall");

	assert_count(facts_io(facts, "first").written, 5000);
	assert_count(facts_io(facts, "second").written, 2000);
	assert_count(facts_io(facts, "third").written, 3000);
	assert_count(facts_io(facts, "memfd:fourth").written, 4000);
}

Test(io_accounts, so_is_one_that_inline_system_calls_replace_but_not_one_that_is_renamed)
{
	struct facts *facts = trace_scene("inline");

	assert_count(facts_io(facts, "first").written, 10);
	assert_count(facts_io(facts, "second").written, 40);
}

Test(io_accounts, an_asynchronous_operation_is_shown_once_and_not_as_cancelled)
{
	struct facts *facts = trace_scene("asynchronous");

	assert_count(facts_records(facts, "IoOperationCancelled"), 0);
	assert_count(facts_records(facts, "IoOperationBegin"), 5);
	assert_count(facts_io(facts, "handed").written, 300);
	assert_count(facts_io(facts, "unasked").written, 200);
	assert_value(file_row("handed"), "failures", 0);
	assert_value(file_row("cleared"), "failures", 0);
	assert_contains(facts_process_property(facts, PROPERTY_NOTE), "their bytes are not known");
}

Test(io_accounts, bytes_read_from_a_stream_count_after_exit_and_exec)
{
	/* The parent reads 100 bytes and its child 1. The first byte written made the buffer. */
	assert_count(facts_io(trace_scene("exit"), "input").read, 101);

	struct facts *facts = trace_scene("exec");
	assert_count(facts_io(facts, "input").read, 101);
	cr_assert_leq(facts_io(facts, "output").written, 1);
}

Test(io_accounts, what_streams_read_ahead_is_not_taken_for_unseen)
{
	cr_assert_str_empty(facts_process_property(trace_scene("little"), PROPERTY_NOTE));
}
