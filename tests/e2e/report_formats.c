/* The output formats, and bad input. */
#include "tests/support/report.h"
#include "tests/support/script.h"

#include <sys/stat.h>

#define MARKUP "</script><img src=x onerror=alert(1)><!--"

static void build_awkward_names(void)
{
	script_build("t", "process; note '" MARKUP "'; 0 call '" MARKUP
			  "' 40; 40 call '=cmd(\"a,b\")' 70;"
			  "70 call 'esc\033[2J\xff' 90 '\033]x\a'; 90 enter write; 90 write "
			  "'@\033file' 1 100; 100 leave");
}

Test(report_formats, names_stay_text_in_text_csv_and_json)
{
	build_awkward_names();

	const char *text = must_run("tracerun report --table all t").out;
	assert_lacks(text, "\033");
	assert_contains(text, "esc\\x1b[2J");
	cr_assert(g_utf8_validate(text, -1, NULL));

	const char *csv = must_run("tracerun report --format csv t").out;
	cr_assert(g_str_has_prefix(csv, "name,calls,inclusive_seconds,exclusive_seconds,"));
	assert_contains(csv, "\n\"'=cmd(\"\"a,b\"\")\",1,0.03,0.03,");
	assert_lacks(csv, "\033");

	json_object *report = report_json("t");
	assert_text(report_row(report, "regions", 0), "name", MARKUP);
	assert_text(report_row(report, "regions", 2), "name", "esc\033[2J\xef\xbf\xbd");
}

Test(report_formats, every_table_has_a_csv_file_with_the_keys_of_its_json)
{
	script_build("t", "rank; 0 enter MPI_Recv; 9 recv 1 0 8; 9 leave; rank; 8 enter MPI_Send; "
			  "8 send 0 0 8; 9 leave");
	must_run("tracerun report --format csv --table all -o tables t && tracerun report -o "
		 "all.json t");
	must_run(
		"python3 -c \"\n"
		"import csv, json\n"
		"for name, rows in json.load(open('all.json')).items():\n"
		"    rows = rows if isinstance(rows, list) else [rows]\n"
		"    lines = list(csv.DictReader(open(f'tables/{name}.csv')))\n"
		"    assert [list(line) for line in lines] == [list(row) for row in rows], name\"");
	assert_contains(must_run("cat tables/waits.csv").out, "\"late_sender\",0,0,1,0,0.008,1,");
}

Test(report_formats, colour_only_on_a_terminal)
{
	const char *on_terminal =
		"python3 -c \"import pty; pty.spawn(['tracerun', 'report', 't'])\" </dev/null";

	script_build("t", "process; 0 call main 1");
	assert_lacks(must_run("TERM=xterm tracerun report t").out, "\033");
	assert_contains(must_run("TERM=xterm NO_COLOR= %s", on_terminal).out, "\033[1m");
	assert_lacks(must_run("TERM=xterm NO_COLOR=1 %s", on_terminal).out, "\033");
}

Test(report_formats, many_long_names_do_not_push_the_page_over_its_limit)
{
	g_autofree char *filler = g_strnfill(1200, '<');
	GString *script = g_string_new("process;");
	struct stat page;

	for (int i = 0; i < 2000; i++)
		g_string_append_printf(script, "%d call '%d%s' %d;", i, i, filler, i + 1);
	script_build("t", "%s", script->str);
	must_run("tracerun report -o page.html t");
	cr_assert(stat("page.html", &page) == 0 && page.st_size < 20000000);
}

static void assert_refused(const char *arguments, int status, const char *complaint)
{
	/* OTF2_Reader_Open() leaks when it refuses an anchor file. */
	const char *leaks = strstr(complaint, ".otf2") ? "LSAN_OPTIONS=detect_leaks=0" : "";
	struct outcome outcome = shell_run("%s timeout 60 tracerun report %s", leaks, arguments);

	cr_assert_eq(outcome.status, status, "%s: status %d", arguments, outcome.status);
	assert_contains(outcome.err, complaint);
	cr_assert_str_empty(outcome.out);
}

Test(report_formats, missing_foreign_and_unconverted_input_is_named)
{
	must_run("mkdir -p empty job/raw && touch job/raw/1.spool && echo hello | tee notes.txt "
		 ">fake.otf2");
	assert_refused("missing", 1, "cannot read missing: No such file");
	assert_refused("empty", 1, "empty holds no trace");
	assert_refused("notes.txt", 1, "notes.txt is not an OTF2 trace");
	assert_refused("fake.otf2", 1, "fake.otf2 is truncated, or is not an OTF2 anchor");
	assert_refused("job", 1, "`tracerun convert job`");
}

Test(report_formats, each_file_cut_at_any_length_is_named)
{
	static const char *const files[] = { "traces.otf2", "traces.def", "traces/0.evt",
					     "traces/0.def" };
	static const int percents[] = { 0, 10, 50, 90 };

	script_build("t", "process; repeat 100000 1; 0 call work 0.5; done");
	for (size_t file = 0; file < G_N_ELEMENTS(files); file++) {
		for (size_t cut = 0; cut < G_N_ELEMENTS(percents); cut++) {
			must_run("rm -rf cut && cp -r t cut && truncate -s $(($(stat -c %%s t/%s) "
				 "* %d / 100)) cut/%s",
				 files[file], percents[cut], files[file]);
			assert_refused("cut", 1, files[file]);
		}
	}
	must_run("rm t/traces/0.evt");
	assert_refused("t", 1, "t/traces/0.evt: No such file");
}

Test(report_formats, wrong_options_are_refused_with_the_choices)
{
	script_build("t", "rank; 0 call main 1; rank");
	assert_refused("--format xml t", 2, "use text, csv, json or html");
	assert_refused("--table nope t", 2, "regions, kernels");
	assert_refused("--format csv --table all t", 2, "name a folder");
	assert_refused("--top -1 t", 2, "--top");
	assert_refused("--from 2 --to 1 t", 2, "must be later");
	assert_refused("--from 5 t", 1, "lasts 1.00 ms");
	assert_refused("--ranks 7 t", 1, "has ranks 0 to 1");
	assert_refused("-o no/such/file t", 1, "cannot write no/such/file");
	assert_refused("-o t/traces.otf2 t", 2, "OTF2");
	assert_refused("t >/dev/full", 1, "No space left");
}

Test(report_formats, a_trace_without_events_gives_an_empty_report)
{
	script_build("t", "process");
	assert_contains(must_run("tracerun report --tree t").out, "No loss");
	assert_count(report_rows(report_json("t"), "regions"), 0);
	must_run("tracerun report -o t.html t && tracerun diff t t && tracerun report "
		 "--suggest-filter t");
}
