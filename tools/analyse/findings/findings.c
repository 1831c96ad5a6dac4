#include "tools/analyse/findings/findings.h"

#include "tools/analyse/findings/costs.h"
#include "tools/analyse/findings/delays.h"
#include "tools/analyse/findings/hangs.h"
#include "tools/analyse/findings/slow_devices.h"
#include "tools/analyse/findings/slow_io.h"
#include "tools/analyse/findings/unexplained.h"
#include "tools/base/text.h"

/* In a healthy run, the savings together stay below this share of it, and so does each other loss.
 */
#define HEALTHY_SHARE 0.05

GArray *findings_of(const struct results *results)
{
	GArray *findings = finding_list_new();
	struct finder finder = finder_begin(results, findings);

	find_hangs(&finder);
	if (!results->run->is_attached) {
		find_delays(&finder);
		find_unexplained_waits(&finder);
	}
	find_slow_io(&finder);
	find_slow_devices(&finder);
	find_costs(&finder);
	finder_end(&finder);
	finding_list_sort(findings);
	return findings;
}

void findings_append(GArray *list, const GArray *findings, uint32_t launch)
{
	for (guint i = 0; i < findings->len; i++) {
		struct finding finding = g_array_index(findings, struct finding, i);
		g_autofree char *text =
			launch ? g_strdup_printf("Launch %u: %s", launch, finding.text) : NULL;

		finding.text = text ?: finding.text;
		finding.launch = launch;
		finding_list_add(list, finding);
	}
	finding_list_sort(list);
}

char *findings_verdict(const struct run *run, const GArray *findings)
{
	const struct finding *all = (const void *)findings->data;
	double elapsed = (double)MAX(run->end - run->begin, 1);
	uint64_t saving = 0, if_spread = 0;
	bool has_other_loss = false;

	if (findings->len && all->class <= FINDING_HANG)
		return g_strdup(all->class == FINDING_CRASH ? "it crashed" : "it was stuck");
	if (run->is_attached)
		return g_strdup("samples from outside show where its time goes, but not who waits "
				"for whom");
	for (guint i = 0; i < findings->len; i++) {
		saving += all[i].saving;
		if_spread += all[i].saving_if_spread ?: all[i].saving;
		has_other_loss |= (double)all[i].critical >= HEALTHY_SHARE * elapsed ||
				  (all[i].class <= FINDING_LOSS && !all[i].saving &&
				   run_share(run, all[i].time) >= HEALTHY_SHARE);
	}

	g_autofree char *time = text_seconds(seconds_of(saving));
	g_autofree char *spread = text_seconds(seconds_of(if_spread));
	if ((double)saving >= HEALTHY_SHARE * elapsed && if_spread < saving)
		return g_strdup_printf(
			"it could end %s (%.0f%%) sooner without the extra work below, "
			"or %s (%.0f%%) with that spread evenly",
			time, 100 * MIN((double)saving / elapsed, 1), spread,
			100 * MIN((double)if_spread / elapsed, 1));
	if ((double)saving >= HEALTHY_SHARE * elapsed)
		return g_strdup_printf("it could end %s (%.0f%%) sooner", time,
				       100 * MIN((double)saving / elapsed, 1));
	if (has_other_loss)
		return g_strdup("no one function holds it up, but see the findings");
	if (run->hidden_activities || run->unknown_time > run->thread_time / 2)
		return g_strdup("too little was recorded to tell");
	return g_strdup("healthy: no waiting or I/O costs 5% of the run");
}
