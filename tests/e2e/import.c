#include "tests/support/expect.h"
#include "tools/base/optrack_format.h"

#include <stdio.h>

#define LOG(session) "logs/optrack.0000000042.000000000" #session
#define MAP "logs/optrack-map.0000000042"

/* `script` has words such as "+1@100", which enters function 1 at tick 100, and "-1@200". */
static void write_log(const char *path, struct optrack_header header, const char *script)
{
	must_run("mkdir -p logs; printf '1 outer\\n2 inner call\\n40000 high\\n' >" MAP);
	FILE *log = fopen(path, "w");
	g_auto(GStrv) words = g_strsplit(script, " ", -1);

	fwrite(&header, header.version == 2 ? OPTRACK_HEADER_BYTES_V2 : sizeof header, 1, log);
	for (char **word = words; *word; word++) {
		char *time;
		struct optrack_record record = { .type = **word == '-', .padding = 0xdeadbeef };

		record.function = strtoul(*word + 1, &time, 10);
		record.ticks = strtoull(time + 1, NULL, 10);
		fwrite(&record, sizeof record, 1, log);
	}
	fclose(log);
}

static const struct optrack_header in_ns = { 3, OPTRACK_EXTERNAL, 1000, 0, 1700000000 };

/* Lines of "ENTER LOCATION TIME NAME", location by location. */
static char *archive_events(void)
{
	return must_run("otf2-print out/traces.otf2 | sed -nE "
			"'s/^(ENTER|LEAVE) +([0-9]+) +([0-9]+) +Region: \"(.*)\".*/\\1 \\2 \\3 "
			"\\4/p' | "
			"sort -s -k2,2n")
		.out;
}

Test(import, text_has_every_record_as_the_decoder_prints_it)
{
	write_log(LOG(1), (struct optrack_header){ 3, OPTRACK_INTERNAL, 2445, 0, 1700000000 },
		  "+1@2445 +40000@4891 -7@18446744073709551615 -1@1000");
	write_log(LOG(2), (struct optrack_header){ 2, OPTRACK_EXTERNAL, 2000 }, "+2@10 -2@21");

	assert_contains(must_run("tracerun import optrack --text -o out logs/*").err, "map lacks");
	cr_assert_str_eq(must_run("cat out/*1-internal.txt").out,
			 "1700000000\n0 outer 1000\n0 high 2000\n1 NULL 7544680602744192889\n"
			 "1 outer 408\n");
	cr_assert_str_eq(must_run("cat out/*2-external.txt").out,
			 "0\n0 inner call 5\n1 inner call 10\n");
}

Test(import, text_goes_beside_the_logs_and_is_not_taken_for_a_log_later)
{
	write_log(LOG(1), in_ns, "+1@1 -1@2");
	must_run("tracerun import optrack --text logs/optrack*; test -s " LOG(1) "-external.txt");
	cr_assert_str_empty(must_run("tracerun import optrack -o out logs/optrack* logs").err);
	cr_assert_str_eq(archive_events(), "ENTER 0 1 outer\nLEAVE 0 2 outer\n");
}

Test(import, a_stale_tail_is_a_location_of_its_own_and_calls_are_balanced)
{
	write_log(LOG(1), in_ns, "+1@100 +2@110 -1@120 +1@130 +2@135 -2@140 -2@10 +2@20 -2@30");

	assert_contains(must_run("tracerun import optrack -o out logs").err, "no enter");
	cr_assert_str_eq(archive_events(), "ENTER 0 100 outer\nENTER 0 110 inner call\n"
					   "LEAVE 0 120 inner call\nLEAVE 0 120 outer\n"
					   "ENTER 0 130 outer\nENTER 0 135 inner call\n"
					   "LEAVE 0 140 inner call\nLEAVE 0 140 outer\n"
					   "ENTER 1 20 inner call\nLEAVE 1 30 inner call\n");
	cr_assert_str_eq(must_run("otf2-print out/traces.otf2 | grep -c Inferred").out, "2\n");
	assert_contains(must_run("otf2-print -G out/traces.otf2").out, "Session 1 (stale tail 1)");
}

Test(import, bad_logs_are_named_and_the_others_are_done)
{
	write_log(LOG(1), (struct optrack_header){ 9, 0, 1000 }, "+1@1 -1@2");
	write_log(LOG(2), in_ns, "+1@3 -1@4 +1@5");
	write_log(LOG(3), (struct optrack_header){ 3, 0, 0 }, "+1@1 -1@2");
	write_log("logs/optrack.0000000043.0000000001", in_ns, "+1@1 -1@2");
	must_run("truncate -s -5 " LOG(2) "; touch " LOG(4));

	struct outcome import = shell_run("tracerun import optrack -j 3 -o out logs " LOG(5));
	assert_count(import.status, 1);
	assert_contains(import.err, LOG(1) " has the unknown log version 9");
	assert_contains(import.err, LOG(2) " ends in a partial record of 11 bytes");
	assert_contains(import.err, LOG(3) " has a clock rate of 0");
	assert_contains(import.err, LOG(4) " is too short");
	assert_contains(import.err, LOG(5) " cannot be read");
	assert_contains(import.err, "optrack-map.0000000043");
	cr_assert_str_eq(archive_events(), "ENTER 1 3 outer\nLEAVE 1 4 outer\n");
}

Test(import, a_map_saved_on_windows_gives_the_same_names)
{
	write_log(LOG(1), in_ns, "+2@1 -2@2");
	must_run("printf '\\xef\\xbb\\xbf2\\tsaved name \\r\\n\\r\\n 1  other' >saved;"
		 "tracerun import optrack -m saved -o out logs");
	cr_assert_str_eq(archive_events(), "ENTER 0 1 saved name\nLEAVE 0 2 saved name\n");
}

Test(import, a_bad_line_of_the_map_is_named)
{
	write_log(LOG(1), in_ns, "+2@1 -2@2");
	struct outcome import = shell_run("printf '1 a\\n1 b\\n' >twice;"
					  "tracerun import optrack --mapfile twice -o out logs");

	assert_count(import.status, 1);
	assert_contains(import.err, "line 2 of the map twice gives an id a second name");
	must_run("test ! -e out/traces.otf2");
}

Test(import, an_empty_map_fails_but_loses_no_call)
{
	write_log(LOG(1), in_ns, "+2@1 -2@2");
	assert_count(shell_run(": >" MAP "; tracerun import optrack -o out logs").status, 1);
	cr_assert_str_eq(archive_events(), "ENTER 0 1 function 2\nLEAVE 0 2 function 2\n");
}

Test(import, an_earlier_archive_is_replaced_only_by_force)
{
	write_log(LOG(1), in_ns, "+1@1 -1@2");
	must_run("tracerun import optrack -o out logs");
	write_log(LOG(1), in_ns, "+1@5 -1@6");

	assert_count(shell_run("tracerun import optrack -o out logs").status, 1);
	assert_contains(archive_events(), "ENTER 0 1 ");
	must_run("tracerun import optrack --force -o out logs");
	assert_contains(archive_events(), "ENTER 0 5 ");
}

Test(import, bad_usage_has_its_own_status)
{
	assert_count(shell_run("tracerun import ctf -o out logs").status, 2);
	assert_count(shell_run("tracerun import optrack logs").status, 2);
	assert_count(shell_run("tracerun import optrack -j -1 -o out logs").status, 2);
}
