/* Real programs behave as they do untraced, and the trace has their bytes. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tools/otf2/vocabulary.h"

#include <stdlib.h>

enum {
	MIB = 1 << 20
};

/* The total size of the files that a shell pattern matches. */
static uint64_t size_of(const char *pattern)
{
	return strtoull(must_run("cat %s | wc -c", pattern).out, NULL, 10);
}

static struct outcome run_fio(const char *prefix, const char *engine)
{
	need_command("fio");
	return shell_run("%s fio --name=job --filename=fio.dat --size=1M --bs=16k --iodepth=4 "
			 "--rw=write --verify=crc32c --ioengine=%s",
			 prefix, engine);
}

static void check_fio(const char *engine)
{
	struct outcome outcome = run_fio("tracerun -o trace", engine);

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_io(facts, "fio.dat").written, MIB);
	assert_count(facts_io(facts, "fio.dat").read, MIB);
	assert_lacks(facts_process_property(facts, PROPERTY_NOTE), "kernel counted");
}

Test(io_programs, fio_with_psync)
{
	check_fio("psync");
}

Test(io_programs, fio_with_libaio)
{
	check_fio("libaio");
}

Test(io_programs, fio_with_posixaio)
{
	check_fio("posixaio");
}

Test(io_programs, fio_with_io_uring_gets_a_warning)
{
	if (run_fio("", "io_uring").status)
		cr_skip_test("this kernel or its sandbox refuses io_uring");

	struct outcome outcome = run_fio("tracerun -o trace", "io_uring");
	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_contains(outcome.err, "it set up io_uring");
	must_be_sound("trace");
}

static void check_python(const char *method)
{
	need_command("python3");
	cr_assert_str_eq(
		must_run("tracerun -o trace python3 -B $PROGRAMS/io/workers.py %s", method).out,
		"400000\n");

	struct facts_bytes bytes = facts_io(must_be_sound("trace"), "part?.dat");
	assert_count(bytes.written, 400000);
	assert_count(bytes.read, 400000);
}

Test(io_programs, python_workers_that_are_forked)
{
	check_python("fork");
}

Test(io_programs, python_workers_that_are_spawned)
{
	check_python("spawn");
}

Test(io_programs, a_bash_pipeline)
{
	const char *pipeline = "cat in.txt | tr 1 x | sort | uniq | cut -c1-4 | sed s/2/y/";

	must_run("seq 50000 >in.txt; %s >untraced.txt", pipeline);
	must_run("tracerun -o trace bash -c '%s >out.txt' && cmp untraced.txt out.txt", pipeline);

	struct facts *facts = must_be_sound("trace");
	uint64_t piped = 4 * size_of("in.txt") + size_of("out.txt");

	assert_count(facts_io(facts, "in.txt").read, size_of("in.txt"));
	assert_count(facts_io(facts, "out.txt").written, size_of("out.txt"));
	assert_count(facts_io(facts, "STDOUT_FILENO").written + facts_io(facts, "stdout").written,
		     piped);
	assert_count(facts_io(facts, "STDIN_FILENO").read + facts_io(facts, "stdin").read, piped);
}

Test(io_programs, a_parallel_make)
{
	const char *make = "make -s -j2 -C $SOURCE BUILD=$PWD/made "
			   "$PWD/made/obj/tools/base/{text,message,progress}.c.o";

	must_run("%s && mv made untraced", make);
	must_run("tracerun -o trace %s && diff -r -x '*.d' untraced made", make);
	assert_count(facts_io(must_be_sound("trace"), "text.c.d").written,
		     size_of("made/obj/tools/base/text.c.d"));
}

Test(io_programs, git_clone)
{
	need_command("git");
	must_run("git init -q origin && cd origin && seq 30000 >numbers.txt && git add . && "
		 "git -c user.name=test -c user.email=test@example.invalid commit -qm numbers");
	must_run("tracerun -o trace git clone -q --no-local origin clone && git -C clone fsck && "
		 "cmp origin/numbers.txt clone/numbers.txt");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_io(facts, "*/clone/numbers.txt").written, size_of("clone/numbers.txt"));
	assert_count(facts_io(facts, "tmp_pack_*").written,
		     size_of("clone/.git/objects/pack/*.pack"));
}

Test(io_programs, sqlite)
{
	need_command("sqlite3");
	cr_assert_str_eq(must_run("tracerun -o trace sqlite3 test.db 'begin; create table t as "
				  "select value from generate_series(1, 20000); commit; "
				  "select sum(value) from t'")
				 .out,
			 "200010000\n");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_io(facts, "test.db").written, size_of("test.db"));
	assert_count(facts_records(facts, "IoDeleteFile"), 1);
}

Test(io_programs, pigz)
{
	need_command("pigz");
	must_run(
		"seq 500000 >in.txt && tracerun -o trace pigz -k -p 4 in.txt && pigz -t in.txt.gz");

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_io(facts, "in.txt").read, size_of("in.txt"));
	assert_count(facts_io(facts, "in.txt.gz").written, size_of("in.txt.gz"));
}
