#include "tools/analyse/findings/finder.h"

#include "tools/analyse/profile/launches.h"
#include "tools/base/text.h"

#define LEAST_SHARE 0.01
#define NOTABLE_SHARE 0.05

bool finder_matters(const struct finder *finder, uint64_t time)
{
	return time && (double)time >= LEAST_SHARE * (double)finder->work_time;
}

bool finder_is_notable(const struct finder *finder, uint64_t time)
{
	return time && (double)time >= NOTABLE_SHARE * (double)finder->work_time;
}

void finder_add(struct finder *finder, struct finding finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding.text = g_strdup_vprintf(format, args);
	va_end(args);
	finding.site = g_strdup(finding.site);
	g_array_append_val(finder->findings, finding);
}

const char *finder_keep(struct finder *finder, char *phrase)
{
	g_ptr_array_add(finder->phrases, phrase);
	return phrase;
}

const char *finder_time(struct finder *finder, uint64_t time)
{
	return finder_keep(finder, text_seconds(seconds_of(time)));
}

const char *finder_times(struct finder *finder, uint64_t count)
{
	g_autofree char *number = text_count(count);

	return count == 1 ? "once" : finder_keep(finder, g_strdup_printf("%s times", number));
}

const char *finder_thread(struct finder *finder, uint32_t location)
{
	return finder_keep(finder, analysis_thread_label(finder->analysis, location));
}

const char *finder_place(struct finder *finder, const struct place *place)
{
	if (!place->region || g_str_has_prefix(place->site, place->region->name))
		return place->site;
	return finder_keep(finder, g_strdup_printf("%s from %s", place->region->name, place->site));
}

static void clear_finding(void *data)
{
	struct finding *finding = data;

	g_free((char *)finding->site);
	g_free(finding->text);
}

static int largest_loss_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	if (a->class != b->class)
		return a->class - b->class;
	return (a->time < b->time) - (a->time > b->time);
}

static uint64_t work_time_of(const struct analysis *analysis)
{
	uint64_t time = 0;

	for (guint i = 0; i < analysis->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->threads[i];

		if (thread->selected && !thread->is_helper)
			time += selection_overlap(analysis->selection, thread->work_begin,
						  thread->work_end) -
				thread->work_spent[ACTIVITY_UNKNOWN] -
				MIN(thread->suspended, thread->work_end - thread->work_begin);
	}
	return time;
}

GArray *findings_new(void)
{
	GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));

	g_array_set_clear_func(findings, clear_finding);
	return findings;
}

void findings_append(GArray *list, const GArray *findings, uint32_t launch)
{
	for (guint i = 0; i < findings->len; i++) {
		struct finding finding = g_array_index(findings, struct finding, i);

		finding.site = g_strdup(finding.site);
		finding.text = launch ? g_strdup_printf("Launch %u: %s", launch, finding.text)
				      : g_strdup(finding.text);
		finding.launch = finding.launch ?: launch;
		g_array_append_val(list, finding);
	}
}

GArray *findings_of(const struct analysis *analysis)
{
	g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) blamed = g_hash_table_new(NULL, NULL);
	GArray *findings = findings_new();
	struct finder finder = { analysis, findings, phrases, work_time_of(analysis), blamed };

	if (!analysis->whole && analysis->launches->findings) {
		findings_append(findings, analysis->launches->findings, NO_LAUNCH);
	} else {
		find_waiting(&finder);
		find_hangs(&finder);
		find_costs(&finder);
	}
	g_array_sort(findings, largest_loss_first);
	return findings;
}
