/* Whatever a failing host takes from a spool is reported, and a kill alone is never taken for it.
 */
#include "tests/support/build.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tools/spool/reader.h"

#include <fcntl.h>
#include <unistd.h>

#define RECORD "tracerun -q -f -o trace --no-convert "
#define WRITES "dd if=/dev/zero of=/dev/null bs=1 status=none count="
#define CONVERT "tracerun convert -q -f -o out trace"

static char *largest_spool(void)
{
	return g_strchomp(must_run("du trace/raw/*.spool | sort -n | tail -n 1 | cut -f 2").out);
}

static void assert_noticed(const char *path, const char *what, off_t offset)
{
	struct outcome outcome = shell_run(CONVERT);

	cr_assert_eq(outcome.status, 1, "%s at %ld went unnoticed", what, (long)offset);
	assert_contains(outcome.err, path);
}

/* Zeroes in turn each page that holds anything. Amid full pages it takes only a few. */
static void zero_each_page(void)
{
	static const char zeros[SPOOL_UNIT];
	const char *path = largest_spool();
	struct spool *spool = spool_open(path, NULL);
	int fd = open(path, O_RDWR), tried = 0;
	uint64_t page[SPOOL_UNIT / 8], next = 0;

	cr_assert_str_empty(must_run(CONVERT).err);
	for (off_t at = 0; at < (off_t)spool->header->used; at += SPOOL_UNIT) {
		cr_assert_eq(pread(fd, page, SPOOL_UNIT, at), SPOOL_UNIT);
		cr_assert_geq(pread(fd, &next, sizeof next, at + SPOOL_UNIT), 0);

		bool amid = next && (uint32_t)next != CHUNK_MAGIC && (uint32_t)*page != CHUNK_MAGIC;
		if (!memcmp(page, zeros, SPOOL_UNIT) || (at && amid && at / SPOOL_UNIT % 97))
			continue;
		cr_assert_eq(pwrite(fd, zeros, SPOOL_UNIT, at), SPOOL_UNIT);
		assert_noticed(path, "a page of zeros", at);
		cr_assert_eq(pwrite(fd, page, SPOOL_UNIT, at), SPOOL_UNIT);
		tried++;
	}
	cr_assert_geq(tried, 8);
}

Test(lost_pages, of_a_process_that_exited)
{
	must_run(RECORD WRITES "50000");
	zero_each_page();
}

Test(lost_pages, of_a_process_that_exited_in_a_job_that_was_killed)
{
	shell_run(RECORD "sh -c '" WRITES "3000; kill -9 $PPID $$'");
	zero_each_page();
}

Test(lost_pages, of_killed_threads_and_their_counters)
{
	build_instrumented("core/doomed.c", "");
	shell_run(RECORD "--throttle-after 5000 --throttle-time 1ms --max-size 2M ./app 50000");
	zero_each_page();
}

Test(lost_pages, of_a_ring)
{
	must_run(RECORD "--ring 128K " WRITES "30000");
	zero_each_page();
}

Test(lost_pages, a_spool_that_lost_its_end_or_everything_stays)
{
	static const char *const losses[] = {
		"truncate -s -4096 $spool",
		"truncate -s 4096 $spool",
		"truncate -s 0 $spool",
		"size=$(stat -c %s $spool); truncate -s 0 $spool; truncate -s $size $spool",
		/* The header as it was after the first chunk. */
		("printf '\\0\\40\\0' | dd of=$spool bs=1 seek=16 conv=notrunc; "
		 "dd if=/dev/zero of=$spool bs=1 seek=256 count=4 conv=notrunc"),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
		must_run(RECORD "sh -c '" WRITES "3000; :'");

		const char *path = largest_spool();
		must_run("spool=%s; %s", path, losses[i]);
		assert_noticed(path, losses[i], 0);
		must_run("! tracerun convert trace && test -e %s", path);
	}
}

Test(lost_pages, a_damaged_spool_on_local_storage_is_moved_whole)
{
	must_run("tracerun -o trace --spool-dir local sh -c '" WRITES "3000\n"
		 "spool=$(du local/*/raw/* | sort -n | tail -n 1 | cut -f 2)\n"
		 "dd if=/dev/zero of=$spool bs=4096 count=1 conv=notrunc'");
	cr_assert_gt(strtol(must_run("du -k %s", largest_spool()).out, NULL, 10), 80);
}

Test(lost_pages, a_kill_at_any_moment_is_no_damage)
{
	static const char *const options[] = { "--throttle=off", "--ring 64K",
					       "--throttle-after 5000" };

	build_instrumented("core/doomed.c", "");
	for (int run = 0; run < 30; run++) {
		shell_run(RECORD "%s ./app %d", options[run % 3], 30 * run * run);
		must_run(CONVERT);
	}
	for (int run = 0; run < 10; run++)
		must_run("setsid " RECORD
			 "sh -c 'touch up; while :; do /bin/true & /bin/true; done' &\n"
			 "until rm up; do :; done; sleep .0%d; kill -9 -$!; wait; " CONVERT,
			 run);
}

Test(lost_pages, a_snapshot_of_a_busy_job_finds_none)
{
	build_instrumented("core/doomed.c", "");
	must_run(RECORD "--ring 1M ./app 60000000 & trap 'kill $!; wait' EXIT\n"
			"until [ -e finished ]; do sleep .01; done\n"
			"for i in $(seq 10); do tracerun snapshot -f -o out trace || exit; done");
}

Test(lost_pages, a_snapshot_follows_buffers_that_are_packed_as_it_reads)
{
	build_instrumented("core/doomed.c", "");
	must_run(RECORD
		 "--throttle=off --max-size 60M ./app 60000000 slowly & trap 'kill $!; wait' EXIT\n"
		 "until [ -s finished ]; do sleep .01; done\n"
		 "for i in 1 2 3 4; do sleep .02; cp finished before$i\n"
		 "	tracerun snapshot -o out$i trace || exit; done");
	for (int i = 1; i <= 4; i++) {
		g_autofree char *before = g_strdup_printf("before%d", i),
				*out = g_strdup_printf("out%d", i);
		g_autofree uint64_t *finished = NULL;
		struct facts *facts = must_be_sound(out);

		cr_assert(g_file_get_contents(before, (char **)&finished, NULL, NULL));
		assert_lacks(facts_process_property(facts, "TRACERUN::NOTE"), "spool");
		if (!*facts_process_property(facts, "TRACERUN::LOST_EVENTS"))
			cr_assert_geq(facts_calls(facts, "step"), *finished);
	}
}
