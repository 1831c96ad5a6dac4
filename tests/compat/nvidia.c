/* NVTX and CUDA, with the headers of each toolkit in $CUDA_PREFIXES and stand-ins for the rest. */
#include "tests/support/facts.h"
#include "tests/support/report.h"
#include "tools/otf2/vocabulary.h"

#define EACH_TOOLKIT(prefix) \
	for (char **prefix = g_strsplit(g_getenv("CUDA_PREFIXES"), " ", -1); *(prefix); (prefix)++)
#define COMPILE \
	"gcc -g -O2 -w -D_GNU_SOURCE -I%s/targets/x86_64-linux/include $PROGRAMS/gpu/nvidia/"

/* The toolkit's folder is named after its version. */
static void build(const char *prefix)
{
	const char *major = prefix + strlen(prefix) - 2;

	must_run("rm -rf kit; mkdir -p kit/lib64; " COMPILE
		 "cupti_stand_in.c -shared -fPIC -o kit/lib64/libcupti.so.%s "
		 "-Wl,-soname,libcupti.so.%s",
		 prefix, major, major);
	must_run(COMPILE "runtime_stand_in.c -pthread -ldl -o app", prefix);
}

static const char *notes_of(const char *settings, const char *mode)
{
	struct outcome outcome =
		shell_run("CUDA_HOME=$PWD/kit %s tracerun -f -o trace ./app %s", settings, mode);

	if (!g_str_equal(mode, "killed"))
		assert_contains(outcome.out, "done");
	return g_strconcat(outcome.out,
			   facts_process_property(must_be_sound("trace"), PROPERTY_NOTE), NULL);
}

Test(nvtx, every_range_and_mark_is_in_the_archive)
{
	EACH_TOOLKIT(prefix)
	{
		must_run(COMPILE "ranges.c -pthread -ldl -o app", *prefix);
		cr_assert_str_eq(must_run("tracerun -f -o trace ./app").out, must_run("./app").out);

		struct facts *facts = must_be_sound("trace");
		assert_count(facts_calls(facts, "all"), 1);
		assert_count(facts_calls(facts, "step ?"), 100000);
		assert_count(facts_calls(facts, "halo"), 100001);
		assert_count(facts_calls(facts, "größe→"), 1);
		assert_count(facts_calls(facts, "checkpoint"), 1);
		assert_count(facts_calls(facts, "request"), 2);
		assert_count(facts_calls(facts, "endless"), 1);
		cr_assert_str_eq(facts_location(facts, 1)->name, "ender");
		assert_contains(must_run("otf2-print -G trace/traces.otf2 | grep '\"sweep\"'").out,
				"Descr.: \"solver\"");

		json_object *sweep = report_find(report_json("trace"), "regions", "name", "sweep");
		assert_value(sweep, "calls", 1);
		cr_assert_geq(report_number(sweep, "inclusive_seconds"), 0.1);
	}
}

Test(cuda, kernels_copies_memsets_and_graphs_have_their_times_and_causes)
{
	EACH_TOOLKIT(prefix)
	{
		build(*prefix);
		cr_assert_str_eq(notes_of("", ""), "done\n");

		struct facts *facts = must_be_sound("trace");
		assert_count(facts_calls(facts, "cudaLaunchKernel"), 10);
		assert_count(facts_calls(facts, "cuBeneath*") + facts_calls(facts, "cudaGet*"), 0);
		cr_assert_str_eq(facts_property(facts_location(facts, 1)->properties,
						PROPERTY_DRIVER_THREAD),
				 "1");
		cr_assert_str_eq(facts_location(facts, 2)->name, "CUDA[1:7]");

		json_object *report = report_json("trace");
		json_object *stencil = report_row(report, "kernels", 0);
		assert_text(stencil, "name", "stencil(float*, int)");
		assert_text(stencil, "device", "CUDA device 1");
		assert_near(stencil, "seconds", 0.6, 1e-4);
		assert_value(report_find(report, "kernels", "name", "node"), "calls", 2000);
		assert_value(report_find(report, "kernels", "name", "(fill)"), "calls", 1);
		assert_value(report_row(report, "devices", 0), "bytes_to_device", 4000);
		assert_value(report_row(report, "devices", 0), "bytes_on_device", 300);
		assert_value(report_row(report, "devices", 0), "bytes_to_host", 50);
		assert_text(report_row(report, "findings", 0), "kind", "device_idle");
		assert_text(report_row(report, "findings", 0), "cause", "prepare_boundary");
	}
}

Test(cuda, what_keeps_it_from_being_traced_is_one_note)
{
	EACH_TOOLKIT(prefix)
	{
		build(*prefix);

		assert_contains(notes_of("STAND_IN_TAKEN=1", ""), "another profiler has CUPTI");
		assert_contains(notes_of("STAND_IN_DROPS=1", ""), "dropped the records of 7 ");
		assert_contains(notes_of("", "quits"), "not reported on up to 1 of its launches");
		assert_contains(notes_of("", "killed"), "not reported on up to 1 of its launches");
		assert_count(facts_calls(must_be_sound("trace"), "stencil"), 10);

		const char *said = notes_of("", "profiles");
		assert_contains(said, "subscribed with 0");
		assert_contains(said, "once the program used CUPTI itself");
	}
}

/* Empty files and an empty folder hide any CUPTI that this machine has. */
Test(cuda, without_cupti_the_program_runs)
{
	bool is_installed = g_file_test("/usr/local/cuda", G_FILE_TEST_IS_DIR);

	if (is_installed && shell_run("unshare -m true").status)
		cr_skip_test("hiding /usr/local/cuda needs a mount namespace");
	build(g_strsplit(g_getenv("CUDA_PREFIXES"), " ", -1)[0]);
	must_run("rm -r kit; for major in 12 13; do gcc -shared -x c /dev/null -o "
		 "libcupti.so.$major; done");
	assert_contains(
		notes_of(g_strconcat("CUDA_PATH= LD_LIBRARY_PATH=$PWD",
				     is_installed ? " unshare -m sh -c 'mount -t tmpfs none "
						    "/usr/local/cuda/ && exec \"$@\"' -"
						  : "",
				     NULL),
			 ""),
		"no CUPTI");
}
