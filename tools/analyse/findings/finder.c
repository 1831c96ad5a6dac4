#include "tools/analyse/findings/finder.h"

#include "tools/base/text.h"

#include <string.h>

#define LEAST_SHARE 0.01
#define NOTABLE_SHARE 0.05
/* In a run that is nearly all start-up, a large share of the rest may still be next to nothing. */
#define LEAST_SHARE_OF_ALL 0.005

enum {
	MOST_RANGES = 6
};

static uint64_t work_time_of(const struct run *run)
{
	uint64_t time = 0;

	for (guint i = 0; i < run->trace->locations->len; i++) {
		const struct thread_summary *thread = &run->threads[i];

		if (thread->selected && !thread->is_helper)
			time += selection_overlap(run->selection, thread->work_begin,
						  thread->work_end) -
				thread->work_spent[ACTIVITY_UNKNOWN] -
				MIN(thread->suspended, thread->work_end - thread->work_begin);
	}
	return time;
}

struct finder finder_begin(const struct results *results, GArray *findings)
{
	return (struct finder){ results,
				results->run,
				findings,
				g_ptr_array_new_with_free_func(g_free),
				work_time_of(results->run),
				.blamed = g_hash_table_new(NULL, NULL),
				.promised_at = g_new0(uint64_t, results->run->tree->places->len),
				.explained = g_new0(uint64_t, results->run->tree->places->len) };
}

void finder_end(struct finder *finder)
{
	g_ptr_array_unref(finder->phrases);
	g_hash_table_unref(finder->blamed);
	g_free(finder->promised_at);
	g_free(finder->explained);
}

bool finder_matters(const struct finder *finder, uint64_t time)
{
	return time && (double)time >= LEAST_SHARE * (double)finder->work_time &&
	       run_share(finder->run, time) >= LEAST_SHARE_OF_ALL;
}

bool finder_is_notable(const struct finder *finder, uint64_t time)
{
	return finder_matters(finder, time) &&
	       (double)time >= NOTABLE_SHARE * (double)finder->work_time;
}

bool finder_is_critical(const struct finder *finder, uint64_t time)
{
	return time && (double)time >= NOTABLE_SHARE * (double)finder->results->path_length;
}

void finder_add(struct finder *finder, struct finding finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding.text = finder_keep(finder, g_strdup_vprintf(format, args));
	va_end(args);
	finder->promised += finding.saving;
	finding_list_add(finder->findings, finding);
}

const char *finder_keep(struct finder *finder, char *phrase)
{
	g_ptr_array_add(finder->phrases, phrase);
	return phrase;
}

const char *finder_say(struct finder *finder, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *phrase = g_strdup_vprintf(format, args);
	va_end(args);
	return finder_keep(finder, phrase);
}

const char *finder_time(struct finder *finder, uint64_t time)
{
	return finder_keep(finder, text_seconds(seconds_of(time)));
}

const char *finder_count(struct finder *finder, uint64_t count)
{
	return finder_keep(finder, text_count(count));
}

const char *finder_bytes(struct finder *finder, uint64_t bytes)
{
	return finder_keep(finder, text_bytes(bytes));
}

const char *finder_times(struct finder *finder, uint64_t count)
{
	return count == 1 ? "once" : finder_say(finder, "%s times", finder_count(finder, count));
}

const char *finder_saving(struct finder *finder, uint64_t time)
{
	return finder_say(finder, "%s (%.0f%%)", finder_time(finder, time),
			  100.0 * (double)time /
				  (double)MAX(finder->run->end - finder->run->begin, 1));
}

const char *finder_thread(struct finder *finder, uint32_t location)
{
	return finder_keep(finder, run_thread_label(finder->run, location));
}

const char *finder_function(struct finder *finder, const struct region *function)
{
	const char *name = finder_site(finder, function->name),
		   *slash = strrchr(function->file, '/');

	if (!function->line || strstr(name, " @"))
		return name;
	return finder_say(finder, "%s (%s:%u)", name, slash ? slash + 1 : function->file,
			  function->line);
}

const char *finder_site(struct finder *finder, const char *site)
{
	return finder_keep(finder, text_short_name(site));
}

bool finder_is_own_site(const struct place *place)
{
	size_t length = strlen(place->region->name);

	return g_str_has_prefix(place->site, place->region->name) &&
	       (!place->site[length] || place->site[length] == ' ');
}

const char *finder_place(struct finder *finder, const struct place *place)
{
	const char *site = finder_site(finder, place->site);

	if (!place->region || finder_is_own_site(place))
		return site;
	if (strstr(place->region->name, " @"))
		return place->region->name;
	return finder_say(finder, "%s from %s", place->region->name, site);
}

static int rising(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static const char *list_numbers(struct finder *finder, const char *noun, GArray *numbers)
{
	uint32_t *all = (uint32_t *)numbers->data;
	guint count = 0;

	g_array_sort(numbers, rising);
	for (guint i = 0; i < numbers->len; i++)
		if (!count || all[i] != all[count - 1])
			all[count++] = all[i];
	return finder_say(finder, "%s%s %s", noun, count > 1 ? "s" : "",
			  finder_keep(finder, text_ranges(all, count, MOST_RANGES)));
}

const char *finder_threads(struct finder *finder, const GArray *locations)
{
	const struct location *first =
		run_location(finder->run, g_array_index(locations, uint32_t, 0));
	g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	guint streams = 0;

	for (guint i = 0; i < locations->len; i++) {
		const struct location *location =
			run_location(finder->run, g_array_index(locations, uint32_t, i));

		if (location->process->rank != NO_RANK)
			g_array_append_val(ranks, location->process->rank);
		if (location->process == first->process)
			g_array_append_val(threads, location->thread);
		streams += location_is_stream(location);
	}
	if (locations->len == 1)
		return finder_thread(finder, first->index);
	if (streams == locations->len)
		return finder_say(finder, "%u GPU streams", streams);
	if (threads->len == locations->len && finder->run->trace->processes->len == 1 &&
	    !ranks->len)
		return list_numbers(finder, "thread", threads);
	if (threads->len == locations->len)
		return finder_say(finder, "%s %s", first->process->label,
				  list_numbers(finder, "thread", threads));
	if (ranks->len == locations->len)
		return list_numbers(finder, "rank", ranks);
	return finder_say(finder, "%s and %u more", finder_thread(finder, first->index),
			  locations->len - 1);
}

const char *finder_site_function(struct finder *finder, const char *site)
{
	const char *line = g_strrstr(site, " at ");

	return line ? finder_keep(finder, g_strndup(site, line - site)) : site;
}
