/* The HTML page of a generated job of 1,000 ranks, in each browser. */
#include "tests/bench/bench.h"
#include "tests/support/spools/cluster.h"

#define SPEED "python3 -B $SOURCE/tests/browser/speed.py "

static void measure(const char *title, const char *work, double limit)
{
	g_autofree char *in_chromium = g_strdup_printf(SPEED "chromium %s page.html", work);
	g_autofree char *in_firefox = g_strdup_printf(SPEED "firefox %s page.html", work);
	struct contender browsers[] = { { "Chromium", in_chromium, "chromedriver" },
					{ "Firefox", in_firefox, "firefox-esr" },
					{ 0 } };

	bench_compare(title, MEASURE_PRINTED, 3, browsers);
	for (const struct contender *browser = browsers; browser->name; browser++) {
		g_autofree char *what = g_strdup_printf("ms to %s, in %s", work, browser->name);

		bench_target(what, browser->median, limit);
	}
}

BENCH(page)
{
	shell_scratch();
	cluster_generate("job", (struct cluster_job){ .ranks = 1000,
						      .ranks_per_host = 50,
						      .rounds = 300,
						      .round_seconds = 0.01 });
	if (!bench_prepare("tracerun convert -q job && tracerun report -o page.html job"))
		return;
	measure("Opening the page of 1,000 ranks, ms", "open", 2000);
	measure("A frame while it pans, ms", "pan", 1000.0 / 30);
	bench_prepare("rm -rf job page.html");
}
