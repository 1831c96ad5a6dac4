#include "tools/convert/interfaces/collected/hosts.h"

#include "tools/base/text.h"
#include "tools/convert/core/processes.h"

#include <errno.h>

bool source_covers(const struct source *source, const struct process *process)
{
	const struct spool_header *collector = source->collector->header, *header = process->header;

	return process->traced && g_str_equal(process->host, source->collector->host) &&
	       header->identity.pid_space == collector->identity.pid_space &&
	       header->first_pair.ticks >= collector->first_pair.ticks &&
	       header->first_pair.ticks <= collector->end_ticks;
}

struct process *source_first_process(const struct source *source)
{
	const GPtrArray *processes = source->collector->conversion->everyone;

	for (guint i = 0; i < processes->len; i++)
		if (source_covers(source, processes->pdata[i]))
			return processes->pdata[i];
	return NULL;
}

static void add_track(struct process *host, uint32_t stream)
{
	struct track *track = host->tracks->pdata[0];

	if (track->name)
		g_ptr_array_add(host->tracks, track = track_new(host, STREAM_THREAD));
	track->type = OTF2_LOCATION_TYPE_METRIC;
	track->thread_id = stream;
	track->name = stream == STREAM_OF_SENSORS
			      ? g_strdup("Sensors")
			      : g_strdup_printf("CPU %u", stream - STREAM_OF_CPU(0));
}

static void add_notes(const struct source *source, struct process *process)
{
	const struct process *collector = source->collector;
	g_autofree char *overflowed = text_count(source->last.lost_records);
	g_autofree char *unstored = text_count(collector->header->lost_events);

	for (guint i = 0; i < collector->notes->len; i++)
		process_note(process, "%s", (char *)collector->notes->pdata[i]);
	if (source->last.lost_records)
		process_note(process,
			     "%s kernel records were lost; raise --kernel-buffer, or choose fewer "
			     "groups",
			     overflowed);
	if (collector->header->stop_error)
		process_note(process, "%s kernel events and sensor readings were lost: %s",
			     unstored,
			     collector->header->stop_error == EDQUOT
				     ? "they reached the size limit; raise --max-size"
				     : g_strerror((int)collector->header->stop_error));
	if (collector->spool->damage)
		process_note(process,
			     "the collector's spool %s, so kernel events and sensor readings may "
			     "be missing",
			     collector->spool->damage);
	if (!source->last.has_ended && !collector->conversion->request->is_running)
		process_note(
			process,
			"the collector was killed, so kernel events and sensor readings end early");
}

static bool is_of_host(const struct chunk_header *chunk)
{
	return chunk->kind == CHUNK_COLLECTED && chunk->stream >= STREAM_OF_CPU(0);
}

static bool has_host_streams(const struct process *collector)
{
	const GArray *chunks = process_is_own(collector) ? collector->spool->chunks : NULL;

	for (guint i = 0; chunks && i < chunks->len; i++)
		if (is_of_host(&g_array_index(chunks, struct chunk, i).header))
			return true;
	return false;
}

void host_add(struct source *source)
{
	const struct process *collector = source->collector;
	struct process *first = source_first_process(source);

	if (first && ranks_combine(collector->conversion->ranks, has_host_streams(collector))) {
		source->host = conversion_add_untraced(collector->conversion, collector->converter);
		source->host->host = collector->host;
		source->host->name = g_strconcat("Host ", collector->host, NULL);
		source->host->state[TRANSLATOR_collected] = source;
	}

	struct process *holder = source->host ?: first;
	if (!holder || !process_is_own(holder) || !collector->spool)
		return;
	for (guint i = 0, previous = 0; source->host && i < collector->spool->chunks->len; i++) {
		const struct chunk_header *chunk =
			&g_array_index(collector->spool->chunks, struct chunk, i).header;

		if (is_of_host(chunk) && chunk->stream != previous)
			add_track(source->host, previous = chunk->stream);
	}
	add_notes(source, holder);
}

void host_place(struct source *source)
{
	const GPtrArray *processes = source->collector->conversion->everyone;
	struct process *host = source->host;

	if (!host || !process_is_own(host))
		return;
	host->start = OTF2_UNDEFINED_TIMESTAMP;
	host->end = 0;
	for (guint i = 0; i < processes->len; i++) {
		const struct process *process = processes->pdata[i];

		if (!source_covers(source, process))
			continue;
		host->clock = process->clock;
		host->timeline = process->timeline;
		host->start = MIN(host->start, process->start);
		host->end = MAX(host->end, process->end);
	}
	for (guint i = 0; i < host->tracks->len; i++) {
		struct track *track = host->tracks->pdata[i];

		track->start = track->first_record = host->start;
	}
}
