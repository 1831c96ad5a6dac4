#include "tests/support/facts.h"
#include "tests/support/report.h"

/* `put FILE VALUE` replaces a file whole, as the kernel's appear to be. */
#define PUT "put() { mkdir -p \"$(dirname \"$1\")\"; echo \"$2\" >new; mv new \"$1\"; }; "
#define RAPL "sys/class/powercap/intel-rapl:0"
#define CHIP "sys/class/hwmon/hwmon0"

static json_object *trace(const char *options, const char *script)
{
	g_autofree char *text = g_strconcat(PUT, script, NULL);

	g_file_set_contents("script", text, -1, NULL);
	must_run("tracerun -q -o trace %s sh script", options);
	return report_row(report_json("trace"), "summary", 0);
}

Test(sensors, energy_survives_a_wrap_and_parts_are_not_added_twice)
{
	must_run(PUT "put " RAPL "/name package-0; put " RAPL "/energy_uj 90000000; put " RAPL
		     "/max_energy_range_uj 100000000;"
		     "put " RAPL ":0/name core; put " RAPL ":0/energy_uj 0;"
		     "put " RAPL ":1/name dram; put " RAPL ":1/energy_uj 0;"
		     "put " CHIP "/name coretemp; put " CHIP "/temp1_input 61500; put " CHIP
		     "/temp1_label 'Core 0';"
		     "put " CHIP "/power1_input 7000000; put "
		     "sys/devices/system/cpu/cpu3/cpufreq/scaling_cur_freq 2400000");

	json_object *summary = trace("--sensors --sysfs-root sys",
				     "put " RAPL "/energy_uj 20000000; put " RAPL
				     ":0/energy_uj 9000000; put " RAPL ":1/energy_uj 4000000");
	assert_near(summary, "joules", 34, 1e-6);

	struct facts *facts = must_be_sound("trace");
	cr_assert_float_eq(facts_metric_peak(facts, "package-0 energy"), 30, 1e-6);
	cr_assert_float_eq(facts_metric_peak(facts, "package-0 core energy"), 9, 1e-6);
	cr_assert_float_eq(facts_metric_peak(facts, "coretemp Core 0 temperature"), 61.5, 1e-6);
	cr_assert_float_eq(facts_metric_peak(facts, "coretemp power1 power"), 7, 1e-6);
	cr_assert_float_eq(facts_metric_peak(facts, "cpu3 frequency"), 2400, 1e-6);
	assert_contains(must_run("tracerun report --format csv --table metric_values trace").out,
			"cpu3 frequency");
	assert_contains(
		must_run("tracerun export --format json -o out.json trace && cat out.json").out,
		"package-0 energy");
}

Test(sensors, a_counter_without_a_range_that_falls_was_reset)
{
	must_run(PUT "put " CHIP "/name amd; put " CHIP "/energy1_input 5000000");
	assert_value(trace("--sensors --sysfs-root sys", "put " CHIP "/energy1_input 1000000"),
		     "joules", 0);
}

Test(sensors, a_power_meter_gives_the_energy_where_nothing_else_does)
{
	must_run(PUT "put " CHIP "/name power_meter; put " CHIP "/power1_average 200000000");

	json_object *summary = trace("--sensors --sysfs-root sys", "sleep 0.1");
	assert_near(summary, "joules", 200 * report_number(summary, "seconds"), 0.01);
}

Test(sensors, a_named_file_is_read_however_it_was_saved)
{
	must_run("printf '\\xef\\xbb\\xbf\\r\\n\\tfan0: 12.5 rpm\\r\\n' >fan; printf "
		 "'1\\0002\\000' >wide");

	const char *told = must_run("tracerun -o trace --sensor-rate 100 --sensor-file fan,wide "
				    "--sensor-file 'queue=made later' "
				    "sh -c 'echo 7 >\"made later\"; sleep 0.3'")
				   .err;
	struct facts *facts = must_be_sound("trace");
	cr_assert_float_eq(facts_metric_peak(facts, "fan"), 12.5, 1e-9);
	cr_assert_float_eq(facts_metric_peak(facts, "queue"), 7, 1e-9);
	cr_assert_geq(facts_tally(facts->metrics, "fan"), 3);
	assert_contains(told, "wide gave no reading: it holds no number");
	cr_assert(isnan(report_number(report_row(report_json("trace"), "summary", 0), "joules")));
}

Test(sensors, a_machine_without_any_gets_the_remedy_and_a_trace)
{
	assert_contains(
		must_run("mkdir sys; tracerun -q -o trace --sensors --sysfs-root sys sh -c :").err,
		"--sensors found none");
	assert_count(must_be_sound("trace")->processes->len, 1);
}

Test(sensors, bad_options_are_refused)
{
	assert_contains(shell_run("tracerun --sensors --sysfs-root nowhere true").err,
			"--sysfs-root takes a folder");
	assert_contains(shell_run("tracerun --sensor-file . true").err,
			"a file that holds a number");
	assert_count(shell_run("tracerun --sensor-rate 0 true").status, 125);
}
