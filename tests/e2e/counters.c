/* --counters and --heap. */
#include "shim/format/counters.h"
#include "tests/support/facts.h"
#include "tests/support/report.h"

#include <unistd.h>

#define MEMORY "gcc -g -fno-builtin -finstrument-functions $PROGRAMS/observe/memory.c -o memory && "

static void assert_faults(const char *choice)
{
	need_perf_events();
	must_run(MEMORY "tracerun -o t --counters ' Page-Faults,' ./memory %s", choice);
	must_be_sound("t");

	json_object *report = report_json("t");
	assert_near(report_find(report, "counters", "region", "touch_few"), "exclusive", 1000, 30);
	assert_near(report_find(report, "counters", "region", "touch_many"), "exclusive", 3000, 30);
	cr_assert_geq(report_number(report_find(report, "counters", "region", "main"), "inclusive"),
		      4000);
}

Test(counters, page_faults_go_to_the_function_that_caused_them)
{
	assert_faults("");
}

Test(counters, they_survive_a_program_that_closes_every_descriptor)
{
	assert_faults("close");
}

Test(counters, samples_share_them_among_uninstrumented_functions)
{
	need_perf_events();
	must_run("gcc -O2 $PROGRAMS/observe/split.c -o split && TRACERUN_COUNTERS=task-clock "
		 "TRACERUN_SAMPLE=1000 TRACERUN_OUTPUT=t LD_PRELOAD=$SHIM ./split 300");
	assert_near(report_find(report_json("t"), "counters", "region", "most"), "share", 0.6, 0.1);
	cr_assert_geq(facts_metric_peak(must_be_sound("t"), "CPU time"), 0.3);
}

Test(counters, cpu_time_and_memory_reach_every_format)
{
	must_run(MEMORY "tracerun -o t --counters process ./memory");

	json_object *memory = report_find(report_json("t"), "metrics", "metric", "Resident memory");
	cr_assert_geq(report_number(memory, "max"), 4000.0 * getpagesize());
	assert_contains(must_run("tracerun report --format csv --table metric_values t").out,
			"\"CPU time\",\"s\",0,,");
	assert_contains(must_run("tracerun export --format json -o t.json t && cat t.json").out,
			"Resident memory");
	assert_contains(must_run("tracerun report --format html t").out,
			"\"name\":\"Resident memory\"");
}

Test(counters, their_own_reads_are_not_taken_for_the_programs)
{
	need_perf_events();
	assert_lacks(must_run("tracerun -o t --counters page-faults,task-clock dd if=/dev/zero "
			      "of=/dev/null bs=1 count=5000")
			     .err,
		     "the kernel counted");
}

Test(counters, a_counter_that_took_turns_is_scaled_up)
{
	assert_count(counter_estimate((struct counter_reading){ 100, 4000, 1000 }), 400);
	assert_count(counter_estimate((struct counter_reading){ 100, 4000, 4000 }), 100);
	assert_count(counter_estimate((struct counter_reading){ 0, 4000, 0 }), 0);
}

Test(counters, an_unknown_name_is_refused_with_the_nearest)
{
	struct outcome run = shell_run("tracerun --counters cycles,page-fualts echo ran");

	assert_count(run.status, 125);
	cr_assert_str_empty(run.out);
	assert_contains(run.err, "no counter \"page-fualts\"");
	assert_contains(run.err, "did you mean page-faults");
}

Test(counters, a_denied_one_gets_its_remedy_and_the_run_goes_on)
{
	struct outcome run = must_run("gcc $PROGRAMS/observe/awkward.c -o deny && "
				      "./deny tracerun -o t --counters page-faults echo ran");

	cr_assert_str_eq(run.out, "ran\n");
	assert_contains(run.err, "cannot count page-faults: ");
	cr_assert(strstr(run.err, "--cap-add PERFMON") || strstr(run.err, "sysctl"), "%s", run.err);
	cr_assert_gt(facts_metric_peak(must_be_sound("t"), "Resident memory"), 0);
}

/* The row whose site is in `function`. */
static json_object *site_in(json_object *report, const char *table, const char *function)
{
	g_autofree char *prefix = g_strconcat(function, " at ", NULL);

	for (size_t i = 0;; i++)
		if (g_str_has_prefix(report_text(report_row(report, table, i), "site"), prefix))
			return report_row(report, table, i);
}

static void assert_accounts(void)
{
	json_object *report = report_json("t"), *leak = site_in(report, "leaks", "leak");

	assert_near(report_row(report, "heap", 0), "peak_bytes", 8000000, 100000);
	assert_value(site_in(report, "heap_sites", "at_peak"), "bytes_at_peak", 8000000);
	assert_value(site_in(report, "heap_sites", "early"), "bytes_at_peak", 0);
	assert_value(site_in(report, "heap_sites", "early"), "allocated_bytes", 3000000);
	assert_value(site_in(report, "heap_sites", "churn"), "frees", 10000);
	assert_count(report_rows(report, "leaks"), 1);
	assert_value(leak, "bytes", 70);
	assert_value(leak, "blocks", 7);
	assert_contains(report_text(leak, "caller"), "main at memory.c:");
	cr_assert_geq(facts_metric_peak(must_be_sound("t"), "Heap in use"), 8000000);
}

Test(heap, the_peak_and_leaks_are_exact_by_site)
{
	cr_assert_str_eq(must_run(MEMORY "tracerun -o t --heap ./memory").out, "ok\n");
	assert_accounts();
}

Test(heap, it_works_under_a_bare_preload_and_over_another_allocator)
{
	must_run(MEMORY "TRACERUN_HEAP=1 TRACERUN_OUTPUT=t "
			"LD_PRELOAD=$SHIM:$BUILD/lib/tracerun/heap.so:libjemalloc.so.2 ./memory");
	assert_value(site_in(report_json("t"), "leaks", "leak"), "bytes", 70);
}

Test(heap, without_its_module_the_user_is_told_and_children_get_it)
{
	struct outcome run = must_run(MEMORY "TRACERUN_HEAP=1 TRACERUN_OUTPUT=t LD_PRELOAD=$SHIM "
					     "env -i ./memory");

	assert_contains(run.err, "/tracerun/heap.so to LD_PRELOAD");
	assert_accounts();
}

Test(heap, a_killed_program_has_a_peak_but_no_leaks)
{
	assert_count(shell_run(MEMORY "tracerun -o t --heap ./memory kill").status, 137);

	json_object *report = report_json("t");
	assert_value(site_in(report, "heap_sites", "at_peak"), "bytes_at_peak", 8000000);
	assert_count(report_rows(report, "leaks"), 0);
}

Test(heap, a_container_is_charged_to_the_line_that_made_it)
{
	must_run("g++ -g $PROGRAMS/observe/throwing.cpp -o throwing && "
		 "tracerun -o t --heap ./throwing");

	json_object *report = report_json("t");
	assert_count(report_rows(report, "leaks"), 1);
	assert_value(site_in(report, "leaks", "make_table()"), "bytes", 4024);
}

Test(heap, the_allocator_is_not_wrapped_unless_asked)
{
	assert_lacks(must_run("nm -D --defined-only $SHIM").out, " malloc");
	assert_lacks(must_run("tracerun -o t cat /proc/self/maps").out, "heap.so");
	assert_lacks(must_run("tracerun -o u --sample off cat /proc/self/maps").out, "libunwind");
}
