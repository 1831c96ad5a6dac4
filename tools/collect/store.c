#include "tools/collect/store.h"

#include "tools/spool/writer.h"

enum {
	MOST_LABELS = 1 << 16
};

struct store {
	struct spool_writer *writer;
	double ticks_per_ns;
	GHashTable *labels[LABEL_TASK + 1];
	uint32_t last_label;
	GString *notes;
};

struct store *store_new(int fd, const struct spool_header *header, uint64_t max_size)
{
	struct store *store = g_new(struct store, 1);

	*store = (struct store){ spool_writer_new(fd, header, max_size), 1 };
	for (size_t i = 0; i < G_N_ELEMENTS(store->labels); i++)
		store->labels[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	store->notes = g_string_new(NULL);
	/* It counts as ended, since it must not keep the job open. */
	store->writer->header.flags = SPOOL_PLACEHOLDER | SPOOL_COLLECTOR;
	store->writer->header.state = SPOOL_EXITED;
	store_read_clock(store);
	return store;
}

void store_flush(struct store *store)
{
	spool_writer_flush(store->writer);
}

void store_free(struct store *store)
{
	store_flush(store);
	spool_writer_free(store->writer);
	for (size_t i = 0; i < G_N_ELEMENTS(store->labels); i++)
		g_hash_table_unref(store->labels[i]);
	g_string_free(store->notes, TRUE);
	g_free(store);
}

uint64_t store_read_clock(struct store *store)
{
	struct clock_pair first = store->writer->header.first_pair;
	struct clock_pair now = clock_read_pair(store->writer->header.clock_kind);

	store->writer->header.latest_pairs[0] = now;
	store->writer->header.end_ticks = now.ticks;
	if (now.raw_ns > first.raw_ns)
		store->ticks_per_ns =
			(double)(now.ticks - first.ticks) / (double)(now.raw_ns - first.raw_ns);
	return now.raw_ns;
}

void store_event(struct store *store, uint32_t stream, uint64_t raw_ns, unsigned kind,
		 const void *payload, size_t size)
{
	struct clock_pair now = store->writer->header.latest_pairs[0];
	int64_t age = (int64_t)((double)(int64_t)(now.raw_ns - raw_ns) * store->ticks_per_ns);

	if (store->writer->header.stop_error)
		store->writer->header.lost_events++;
	else
		spool_writer_put(store->writer, stream, now.ticks - (uint64_t)age, kind, payload,
				 size);
}

void store_define(struct store *store, unsigned kind, const void *head, size_t size,
		  const char *text)
{
	spool_writer_define(store->writer, kind, head, size, text);
}

uint32_t store_label(struct store *store, enum label_kind kind, const char *text)
{
	struct label_definition label = {
		GPOINTER_TO_UINT(g_hash_table_lookup(store->labels[kind], text)), kind
	};

	if (label.id || (kind == LABEL_TASK && store->last_label >= MOST_LABELS))
		return label.id;
	label.id = ++store->last_label;
	g_hash_table_insert(store->labels[kind], g_strdup(text), GUINT_TO_POINTER(label.id));
	store_define(store, DEFINE_LABEL, &label, sizeof label, text);
	return label.id;
}

void store_note(struct store *store, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *note = g_strdup_vprintf(format, args);
	va_end(args);
	store_define(store, DEFINE_NOTE, NULL, 0, note);
	g_string_append_printf(store->notes, "%s\n", note);
}

const char *store_notes(const struct store *store)
{
	return store->notes->str;
}
