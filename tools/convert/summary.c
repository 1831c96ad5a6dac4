#include "tools/convert/summary.h"

#include "tools/base/message.h"
#include "tools/base/text.h"
#include "tools/convert/clocks/clocks.h"
#include "tools/convert/core/track.h"
#include "tools/convert/unify/registry.h"

#include <sys/stat.h>

enum {
	MOST_NOTES = 8,
	MOST_WHEREABOUTS = 40,
	MOST_THROTTLED_NAMES = 3,
	MOST_NAMES_PER_LINE = 4,
};

/* Sentences, each with those that it is true of, so that a thousand ranks take one line. */
struct digest {
	GPtrArray *sentences;
	GHashTable *subjects;
};

static struct digest digest_new(void)
{
	return (struct digest){ g_ptr_array_new_with_free_func(g_free),
				g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						      (GDestroyNotify)g_ptr_array_unref) };
}

static void digest_add(struct digest *digest, const char *subject, const char *sentence)
{
	GPtrArray *subjects = g_hash_table_lookup(digest->subjects, sentence);

	if (!subjects) {
		char *own = g_strdup(sentence);

		subjects = g_ptr_array_new_with_free_func(g_free);
		g_ptr_array_add(digest->sentences, own);
		g_hash_table_insert(digest->subjects, own, subjects);
	}
	g_ptr_array_add(subjects, g_strdup(subject));
}

/* Frees the digest. */
static void digest_print(struct digest *digest, guint most)
{
	for (guint i = 0; i < MIN(digest->sentences->len, most); i++) {
		const char *sentence = digest->sentences->pdata[i];
		const GPtrArray *subjects = g_hash_table_lookup(digest->subjects, sentence);
		g_autoptr(GString) who = g_string_new(NULL);

		for (guint j = 0; j < MIN(subjects->len, MOST_NAMES_PER_LINE); j++)
			g_string_append_printf(who, "%s%s", j ? ", " : "",
					       (char *)subjects->pdata[j]);
		if (subjects->len > MOST_NAMES_PER_LINE)
			g_string_append_printf(who, " and %u more",
					       subjects->len - MOST_NAMES_PER_LINE);
		message("%s: %s", who->str, sentence);
	}
	if (digest->sentences->len > most)
		message("... and %u more such lines", digest->sentences->len - most);
	g_hash_table_unref(digest->subjects);
	g_ptr_array_unref(digest->sentences);
}

static uint64_t file_size(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct stat status;

	return stat(path, &status) ? 0 : (uint64_t)status.st_size;
}

static void print_totals(const struct conversion *conversion)
{
	const char *folder = conversion->request->output;
	uint64_t processes = 0, threads = 0, events = 0, bytes = file_size(folder, "traces.def");

	for (guint i = 0; i < conversion->everyone->len; i++) {
		const struct process *process = conversion->everyone->pdata[i];
		/* A process that execs is still one process, with one main thread. */
		bool counts = process->traced && !process->successor;

		processes += counts;
		for (guint j = 0; j < process->tracks->len; j++) {
			const struct track *track = process->tracks->pdata[j];
			g_autofree char *name = g_strdup_printf("traces/%" G_GUINT64_FORMAT ".evt",
								track->location);

			threads += track->kind == STREAM_MAIN
					   ? counts
					   : track->kind == STREAM_THREAD &&
						     track->type == OTF2_LOCATION_TYPE_CPU_THREAD;
			events += track->events;
			bytes += file_size(folder, name);
		}
	}

	g_autofree char *process_text = text_count(processes), *thread_text = text_count(threads);
	g_autofree char *event_text = text_count(events), *size_text = text_bytes(bytes);
	message("wrote %s/traces.otf2: %s process%s, %s thread%s, %s events, %s", folder,
		process_text, processes == 1 ? "" : "es", thread_text, threads == 1 ? "" : "s",
		event_text, size_text);
}

static int most_calls_first(const void *left, const void *right)
{
	const struct counted_calls *a = left, *b = right;

	return (a->calls < b->calls) - (a->calls > b->calls);
}

/* struct counted_calls over all tracks, one for each region up to the last that has any. */
static GArray *sum_counted_calls(const struct conversion *conversion)
{
	GArray *sums = g_array_new(FALSE, TRUE, sizeof(struct counted_calls));

	for (guint i = 0; i < conversion->everyone->len; i++) {
		const GPtrArray *tracks =
			((struct process *)conversion->everyone->pdata[i])->tracks;

		for (guint j = 0; j < tracks->len; j++) {
			const GArray *own = ((struct track *)tracks->pdata[j])->counted;

			for (guint k = 0; k < own->len; k++) {
				struct counted_calls counted =
					g_array_index(own, struct counted_calls, k);

				g_array_set_size(sums, MAX(sums->len, counted.region + 1));
				counted.calls +=
					g_array_index(sums, struct counted_calls, counted.region)
						.calls;
				g_array_index(sums, struct counted_calls, counted.region) = counted;
			}
		}
	}
	g_array_sort(sums, most_calls_first);
	return sums;
}

static void print_throttled(const struct conversion *conversion)
{
	g_autoptr(GArray) sums = sum_counted_calls(conversion);
	g_autoptr(GString) names = g_string_new(NULL);
	uint64_t calls = 0;
	guint count = 0;

	for (; count < sums->len && g_array_index(sums, struct counted_calls, count).calls;
	     count++) {
		const struct counted_calls *sum = &g_array_index(sums, struct counted_calls, count);

		calls += sum->calls;
		if (count < MOST_THROTTLED_NAMES)
			g_string_append_printf(
				names, "%s%.80s", count ? ", " : "",
				registry_region_name(conversion->registry, sum->region));
	}
	if (count > MOST_THROTTLED_NAMES)
		g_string_append_printf(names, " and %u more", count - MOST_THROTTLED_NAMES);

	g_autofree char *call_text = text_count(calls);
	if (count)
		message("throttled %s: %s short calls were only counted (--throttle=off keeps "
			"them)",
			names->str, call_text);
}

static char *whereabouts(const struct track *track)
{
	struct registry *registry = track->process->conversion->registry;
	GString *text = g_string_new(track->process->unseen    ? "was last "
				     : track->process->running ? "is "
							       : "was ");

	if (track->inside == OTF2_UNDEFINED_REGION)
		return g_string_free(g_string_append(text, "in no traced call"), FALSE);

	const char *site = track->inside_site ? registry_text(registry, track->inside_site) : NULL;
	g_string_append_printf(text, "in %s", registry_region_name(registry, track->inside));
	if (site)
		g_string_append_printf(text, ", called from %s", site);
	if (track->inside_function != OTF2_UNDEFINED_REGION &&
	    track->inside_function != track->inside) {
		const char *function = registry_region_name(registry, track->inside_function);

		if (!site || !g_str_has_prefix(site, function))
			g_string_append_printf(text, ", within %s", function);
	}
	return g_string_free(text, FALSE);
}

static void add_whereabouts(struct digest *digest, const struct process *process)
{
	/* Where recording stopped early, the last that is known is not where it ended. */
	for (guint i = 0; i < process->tracks->len && !process->header->stop_error; i++) {
		const struct track *track = process->tracks->pdata[i];

		if (track->ended || track->type != OTF2_LOCATION_TYPE_CPU_THREAD)
			continue;

		g_autofree char *who = i ? g_strdup_printf("%s / %s", process->name, track->name)
					 : g_strdup(process->name);
		g_autofree char *where = whereabouts(track);
		digest_add(digest, who, where);
	}
}

/* MPI ends a rank with an exit of its own when the job is aborted or its starter is gone. */
static bool gave_up_in_a_call(const struct process *process)
{
	const struct track *main_thread = process->tracks->pdata[0];

	return process->rank >= 0 && process->header->exit_status &&
	       !(process->header->flags & SPOOL_ATTACHED) &&
	       main_thread->inside != OTF2_UNDEFINED_REGION;
}

void summary_print(const struct conversion *conversion)
{
	struct digest notes = digest_new(), places = digest_new();
	g_autofree char *folder = text_shell_word(conversion->request->output);

	for (guint i = 0; i < conversion->everyone->len; i++) {
		const struct process *process = conversion->everyone->pdata[i];

		for (guint j = 0; j < process->notes->len; j++)
			digest_add(&notes, process->name, process->notes->pdata[j]);
		if (process->cut_short || gave_up_in_a_call(process))
			add_whereabouts(&places, process);
	}
	print_totals(conversion);
	if (conversion->ranks)
		message("%u ranks shared the conversion", conversion->ranks->count);
	clocks_print(conversion->clocks);
	print_throttled(conversion);
	digest_print(&notes, MOST_NOTES);
	digest_print(&places, conversion->request->is_running ? G_MAXUINT : MOST_WHEREABOUTS);
	message("to see what was slow: tracerun report %s", folder);
}
