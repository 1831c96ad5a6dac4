#include "tools/convert/interfaces/collected/source.h"

#include "tools/convert/core/processes.h"
#include "tools/otf2/vocabulary.h"

static void define_label(struct source *source, const struct label_definition *definition,
			 const char *text)
{
	struct conversion *conversion = source->collector->conversion;
	struct label label = { definition->kind == LABEL_TASK ? LABEL_TASK : LABEL_TRACEPOINT };
	g_auto(GStrv) lines = g_strsplit(text, "\n", MOST_TRACEPOINT_FIELDS + 1);

	if (label.kind == LABEL_TASK) {
		label.ref = registry_string(conversion->registry, text, NULL);
	} else {
		g_autofree char *name = g_strconcat(PARAMETER_KERNEL, lines[0], NULL);

		label.ref =
			registry_parameter(conversion->registry, name, OTF2_PARAMETER_TYPE_UINT64);
		for (char **field = lines + !!*lines; *field; field++)
			label.fields[label.field_count++] =
				registry_attribute(conversion->registry, *field, OTF2_TYPE_INT64);
	}
	g_hash_table_insert(source->labels, GUINT_TO_POINTER(definition->id),
			    g_memdup(&label, sizeof label));
}

static void define_sensor(struct source *source, const struct sensor_definition *sensor,
			  const char *name)
{
	g_autofree char *unit = g_strndup(sensor->unit, sizeof sensor->unit);
	OTF2_MetricRef metric = registry_metric(
		source->collector->conversion->registry,
		(struct metric_description){
			name, sensor->in_total ? METRIC_SENSOR_IN_TOTAL : METRIC_SENSOR, unit,
			sensor->accumulates ? OTF2_METRIC_ACCUMULATED_START
					    : OTF2_METRIC_ABSOLUTE_POINT,
			OTF2_TYPE_DOUBLE });

	g_hash_table_insert(source->sensors, GUINT_TO_POINTER(sensor->id),
			    GUINT_TO_POINTER(metric + 1));
}

static void define(const struct record *record, void *data)
{
	struct source *source = data;
	const struct label_definition *label = record_as(record, struct label_definition);
	const struct sensor_definition *sensor = record_as(record, struct sensor_definition);

	if (record->kind == DEFINE_LABEL && label)
		define_label(source, label, record_text(record, sizeof *label));
	else if (record->kind == DEFINE_SENSOR && sensor)
		define_sensor(source, sensor, record_text(record, sizeof *sensor));
	else if (record->kind == DEFINE_COLLECTOR && record_as(record, struct collector_definition))
		source->last = *(const struct collector_definition *)record->payload;
	else if (record->kind == DEFINE_NOTE && *record_text(record, 0))
		process_note(source->collector, "%s", record_text(record, 0));
}

struct source *source_new(struct process *collector)
{
	struct source *source = g_new0(struct source, 1);

	source->collector = collector;
	source->labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	source->sensors = g_hash_table_new(NULL, NULL);
	return source;
}

void source_read(struct source *source)
{
	struct process *collector = source->collector;

	if (!process_is_own(collector) && (collector->spool = spool_open(collector->path, NULL))) {
		process_make_room(collector);
		spool_index(collector->spool, false);
	}
	if (collector->spool)
		spool_each_definition(collector->spool, define, source);
}

void source_free(struct source *source)
{
	g_hash_table_unref(source->labels);
	g_hash_table_unref(source->sensors);
	g_free(source);
}

struct cursor cursor_open(const struct source *source, uint32_t stream)
{
	struct spool *spool = source->collector->spool;
	struct cursor cursor = { source, spool_reader_open(spool), stream };

	for (guint high = spool->chunks->len; cursor.next_chunk < high;) {
		guint middle = (cursor.next_chunk + high) / 2;
		const struct chunk_header *chunk =
			&g_array_index(spool->chunks, struct chunk, middle).header;

		if (chunk->kind < CHUNK_COLLECTED ||
		    (chunk->kind == CHUNK_COLLECTED && chunk->stream < stream))
			cursor.next_chunk = middle + 1;
		else
			high = middle;
	}
	cursor_advance(&cursor);
	return cursor;
}

void cursor_advance(struct cursor *cursor)
{
	const GArray *chunks = cursor->source->collector->spool->chunks;

	while (!(cursor->has_record = spool_reader_next(&cursor->reader, &cursor->record)) &&
	       cursor->next_chunk < chunks->len) {
		const struct chunk *chunk =
			&g_array_index(chunks, struct chunk, cursor->next_chunk++);

		if (chunk->header.kind != CHUNK_COLLECTED || chunk->header.stream != cursor->stream)
			return;
		spool_reader_load(&cursor->reader, chunk);
	}
}
