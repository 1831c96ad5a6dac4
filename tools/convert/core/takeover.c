#include "tools/convert/core/takeover.h"

#include "tools/base/collections.h"
#include "tools/convert/core/track.h"
#include "tools/convert/core/translator.h"
#include "tools/spool/spool.h"

/* The clock's rate is measured anew over a longer time, but has to stay as it was first taken. */
#define MOST_RATE_ERROR 20e-6

static GPtrArray *list_with_spools(const struct conversion *conversion)
{
	GPtrArray *all = g_ptr_array_new();

	list_extend(all, conversion->placeholders);
	for (guint i = 0; i < conversion->everyone->len; i++)
		if (((struct process *)conversion->everyone->pdata[i])->spool)
			g_ptr_array_add(all, conversion->everyone->pdata[i]);
	return all;
}

static bool agrees(const struct process *process, const struct process *earlier)
{
	const struct timeline *now = &process->timeline, *then = &earlier->timeline;

	return !process->spool->damage && !earlier->spool->damage &&
	       process->shaping_definitions == earlier->shaping_definitions &&
	       process->tracks->len == earlier->tracks->len && now->origin == then->origin &&
	       now->origin_ticks == then->origin_ticks &&
	       ABS((double)now->scale - (double)then->scale) <=
		       MOST_RATE_ERROR * (double)now->scale;
}

/* Translators hold on to a track's address, so the earlier struct lives on with the new values. */
static void take_track(struct process *process, struct process *earlier, guint index)
{
	struct track *kept = earlier->tracks->pdata[index], *loaded = process->tracks->pdata[index];
	struct track before = *kept;

	*kept = *loaded;
	*loaded = before;
	memcpy(&kept->writer, &before.writer,
	       offsetof(struct track, events) - offsetof(struct track, writer));
	process->tracks->pdata[index] = kept;
	earlier->tracks->pdata[index] = loaded;
	if (kept->stream)
		g_hash_table_insert(process->track_of_stream, GUINT_TO_POINTER(kept->stream), kept);
}

static void take_process(struct process *process, struct process *earlier)
{
	struct conversion *conversion = process->conversion;

	process->timeline.scale = earlier->timeline.scale;
	process->start = earlier->start;
	if (process->header->flags & SPOOL_PLACEHOLDER)
		return;
	for (guint i = 0; i < process->tracks->len; i++)
		take_track(process, earlier, i);
	process->notes_of_events = g_steal_pointer(&earlier->notes_of_events);
	for (guint i = 0; process->notes_of_events && i < process->notes_of_events->len; i++)
		process_note(process, "%s", (char *)process->notes_of_events->pdata[i]);
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		if (translators[i]->take_over)
			translators[i]->take_over(conversion->state[i], process,
						  earlier->conversion->state[i], earlier);
}

bool takeover(struct conversion *conversion, struct conversion *earlier)
{
	g_autoptr(GPtrArray) now = list_with_spools(conversion);
	g_autoptr(GPtrArray) then = list_with_spools(earlier);
	g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);

	if (conversion->needs_whole_job || now->len != then->len)
		return false;
	for (guint i = 0; i < then->len; i++)
		g_hash_table_insert(by_path, ((struct process *)then->pdata[i])->spool->path,
				    then->pdata[i]);
	for (guint i = 0; i < now->len; i++) {
		const struct process *process = now->pdata[i];

		then->pdata[i] = g_hash_table_lookup(by_path, process->spool->path);
		if (!then->pdata[i] || !agrees(process, then->pdata[i]))
			return false;
	}
	for (guint i = 0; i < now->len; i++)
		take_process(now->pdata[i], then->pdata[i]);
	return true;
}
