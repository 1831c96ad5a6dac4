/* The records and notes of I/O. The io_* programs among the cases check the bytes of each call. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tools/otf2/vocabulary.h"

#include <stdlib.h>

static void build_scenes(void)
{
	must_run("gcc -O1 -g $PROGRAMS/io/scenes.c -o scenes");
}

TestSuite(io, .init = build_scenes);

static struct facts *trace_scene(const char *options, const char *scene)
{
	must_run("tracerun -o trace %s ./scenes %s", options, scene);
	return must_be_sound("trace");
}

static const char *notes_of(struct facts *facts)
{
	return facts_process_property(facts, PROPERTY_NOTE);
}

static uint64_t count_definitions(const char *kind)
{
	return strtoull(must_run("otf2-print -G trace/traces.otf2 | grep -c '^%s '", kind).out,
			NULL, 10);
}

Test(io, a_handle_lives_from_its_opening_to_its_closing)
{
	struct facts *facts = trace_scene("", "lifecycle");
	char *events = must_run("otf2-print -Werror trace/traces.otf2").out;

	assert_contains(
		facts_timeline(facts, 0),
		"open dup pwrite lseek read fsync dup2 close close fopen fseek fclose unlink open");
	assert_count(facts_records(facts, "IoCreateHandle"), 3);
	assert_count(facts_records(facts, "IoDuplicateHandle"), 2);
	assert_count(facts_records(facts, "IoDestroyHandle"), 5);
	assert_count(facts_records(facts, "IoDeleteFile"), 1);
	assert_count(count_definitions("IO_REGULAR_FILE"), 1);
	assert_count(facts_tally(facts->call_sites, "pwrite from lifecycle at *scenes.c:*"), 1);
	assert_contains(events, "Access Mode: READ_WRITE, Creation Flags: {CREATE}, "
				"Status Flags: {APPEND}");
	assert_contains(events, "UINT64; 7)");
	assert_contains(events, "Offset Request: -1, Whence: FROM_END, Offset Result: 2");
	assert_contains(events, "Offset Request: 1, Whence: FROM_START, Offset Result: 1");
	assert_contains(events, "Mode: FLUSH");
	assert_contains(events, "Mode: READ, Operation Flags: NONE, Bytes Request: 4095,");
}

Test(io, opening_in_a_loop_does_not_define_for_ever)
{
	struct facts *facts = trace_scene("", "reopen");

	assert_count(facts_records(facts, "IoCreateHandle"), 9000);
	/* The file's, the first 1,000 ends of pipes, and two for all the later ones. */
	assert_count(count_definitions("IO_HANDLE"), 1003);
}

Test(io, single_bytes_leave_one_operation_for_each_buffer)
{
	struct facts *facts = trace_scene("", "bytes");

	assert_count(facts_calls(facts, "fputc"), 1000000);
	assert_count(facts_io_by(facts, "ISOC", "a.dat").written, 1000000);
	cr_assert_leq(facts_records(facts, "IoOperationBegin"), 1000000 / 4096 + 2);
}

Test(io, a_call_that_kills_its_process_is_closed)
{
	cr_assert_eq(shell_run("tracerun -o trace ./scenes killed").status, 128 + SIGPIPE);

	struct facts *facts = must_be_sound("trace");
	assert_contains(facts_timeline(facts, 0), "pipe close write!");
	assert_count(facts_records(facts, "IoOperationComplete"), 1);
	assert_count(facts_io(facts, "*").written, 0);
}

Test(io, inherited_descriptors_name_their_files)
{
	must_run(
		"head -c 5000 /dev/zero >in.dat; tracerun -o trace tee /dev/null <in.dat >out.dat");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_io(facts, "in.dat").read, 5000);
	assert_count(facts_io(facts, "out.dat").written, 5000);
}

Test(io, raw_system_calls_are_noted)
{
	struct facts *facts = trace_scene("", "raw");
	assert_contains(notes_of(facts), "1.0\u00a0MiB more written");
}

Test(io, the_bytes_of_children_and_earlier_images_are_not_taken_for_unseen)
{
	must_run("tracerun -o trace sh -c './scenes visible; ./scenes visible; exec ./scenes "
		 "visible'");
	cr_assert_str_empty(notes_of(must_be_sound("trace")));
}

Test(io, mapped_files_are_noted)
{
	struct facts *facts = trace_scene("", "mapped");

	assert_contains(notes_of(facts), "mmap");
	assert_count(facts_io(facts, "a.dat").read, 0);
}

Test(io, an_io_uring_is_noted)
{
	if (shell_run("./scenes ring").status)
		cr_skip_test("this kernel or its sandbox refuses io_uring");

	struct facts *facts = trace_scene("", "ring");
	assert_contains(notes_of(facts), "io_uring");
}
