#include "tools/collect/store.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
	LARGEST_CHUNK = 256 << 10,
	DEFINITIONS = 0, /* No thread has this id. */
	MOST_LABELS = 1 << 16,
};

struct stream {
	GByteArray *pending; /* NULL unless it is among the store's `dirty`. */
	uint64_t offset;     /* Where that goes. */
	uint32_t room, chunk_size, epoch;
	uint64_t chunks;
};

struct store {
	int fd;
	uint64_t max_size;
	struct spool_header header;
	double ticks_per_ns;
	GHashTable *streams, *labels[LABEL_TASK + 1];
	GPtrArray *dirty;
	uint32_t last_label;
	GString *notes;
};

struct store *store_new(int fd, const struct spool_header *header, uint64_t max_size)
{
	struct store *store = g_new0(struct store, 1);

	*store = (struct store){ fd, max_size, *header, 1,
				 g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	for (size_t i = 0; i < G_N_ELEMENTS(store->labels); i++)
		store->labels[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	store->dirty = g_ptr_array_new();
	store->notes = g_string_new(NULL);
	memcpy(store->header.magic, SPOOL_MAGIC, sizeof store->header.magic);
	store->header.version = SPOOL_VERSION;
	store->header.used = store->header.first_chunk = SPOOL_UNIT;
	/* It counts as ended, since it must not keep the job open. */
	store->header.flags = SPOOL_PLACEHOLDER | SPOOL_COLLECTOR;
	store->header.state = SPOOL_EXITED;
	store->header.first_pair = clock_read_pair(header->clock_kind);
	store_read_clock(store);
	return store;
}

void store_free(struct store *store)
{
	store_flush(store);
	close(store->fd);
	g_hash_table_unref(store->streams);
	for (size_t i = 0; i < G_N_ELEMENTS(store->labels); i++)
		g_hash_table_unref(store->labels[i]);
	g_ptr_array_unref(store->dirty);
	g_string_free(store->notes, TRUE);
	g_free(store);
}

uint64_t store_read_clock(struct store *store)
{
	struct clock_pair first = store->header.first_pair;
	struct clock_pair now = clock_read_pair(store->header.clock_kind);

	store->header.latest_pairs[0] = now;
	store->header.end_ticks = now.ticks;
	if (now.raw_ns > first.raw_ns)
		store->ticks_per_ns =
			(double)(now.ticks - first.ticks) / (double)(now.raw_ns - first.raw_ns);
	return now.raw_ns;
}

static void write_at(struct store *store, const void *bytes, size_t size, uint64_t offset)
{
	errno = ENOSPC;
	if (pwrite(store->fd, bytes, size, (off_t)offset) != (ssize_t)size)
		store->header.stop_error = (uint32_t)errno;
}

static void flush_stream(struct store *store, struct stream *stream)
{
	write_at(store, stream->pending->data, stream->pending->len, stream->offset);
	stream->offset += stream->pending->len;
	g_byte_array_set_size(stream->pending, 0);
}

static void append(struct stream *stream, const void *bytes, size_t size)
{
	g_byte_array_append(stream->pending, bytes, (guint)size);
	stream->room -= (uint32_t)size;
}

static bool start_chunk(struct store *store, uint32_t id, struct stream *stream, size_t needed)
{
	uint32_t size = CLAMP(2 * stream->chunk_size, SPOOL_UNIT, LARGEST_CHUNK);

	while (size < needed + sizeof(struct chunk_header))
		size *= 2;
	if (id != DEFINITIONS && store->header.used + size > store->max_size) {
		store->header.stop_error = EDQUOT;
		return false;
	}
	if (ftruncate(store->fd, (off_t)(store->header.used + size))) {
		store->header.stop_error = (uint32_t)errno;
		return false;
	}

	struct chunk_header header = { CHUNK_MAGIC,
				       size,
				       id == DEFINITIONS ? CHUNK_DEFINITIONS : CHUNK_COLLECTED,
				       id,
				       stream->chunks++,
				       stream->epoch };
	flush_stream(store, stream);
	stream->offset = store->header.used;
	stream->room = stream->chunk_size = size;
	store->header.used += size;
	append(stream, &header, sizeof header);
	return true;
}

static void put(struct store *store, uint32_t id, uint64_t ticks, unsigned kind,
		const void *payload, size_t size)
{
	struct stream *stream = g_hash_table_lookup(store->streams, GUINT_TO_POINTER(id));
	uint32_t words = (uint32_t)words_for(size), epoch = (uint32_t)(ticks >> 32);
	const uint64_t head[] = { word_make(WORD_EPOCH, 0, epoch),
				  word_make(kind, words, (uint32_t)ticks) };
	const uint64_t padding = 0;
	size_t needed = sizeof head + words * sizeof padding;

	if (!stream)
		g_hash_table_insert(store->streams, GUINT_TO_POINTER(id),
				    stream = g_new0(struct stream, 1));
	if (!stream->pending) {
		stream->pending = g_byte_array_new();
		g_ptr_array_add(store->dirty, stream);
	}
	if (stream->room < needed && !start_chunk(store, id, stream, needed)) {
		store->header.lost_events++;
		return;
	}
	if (epoch != stream->epoch)
		append(stream, &head[0], sizeof *head);
	stream->epoch = epoch;
	append(stream, &head[1], sizeof *head);
	append(stream, payload, size);
	append(stream, &padding, words * sizeof padding - size);
}

void store_event(struct store *store, uint32_t stream, uint64_t raw_ns, unsigned kind,
		 const void *payload, size_t size)
{
	struct clock_pair now = store->header.latest_pairs[0];
	int64_t age = (int64_t)((double)(int64_t)(now.raw_ns - raw_ns) * store->ticks_per_ns);

	if (store->header.stop_error)
		store->header.lost_events++;
	else
		put(store, stream, now.ticks - (uint64_t)age, kind, payload, size);
}

void store_define(struct store *store, unsigned kind, const void *head, size_t size,
		  const char *text)
{
	g_autoptr(GString) payload = g_string_append(g_string_new_len(head, (gssize)size), text);

	put(store, DEFINITIONS, 0, kind, payload->str, payload->len + 1);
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

void store_flush(struct store *store)
{
	for (guint i = 0; i < store->dirty->len; i++) {
		struct stream *stream = store->dirty->pdata[i];

		flush_stream(store, stream);
		g_clear_pointer(&stream->pending, g_byte_array_unref);
	}
	g_ptr_array_set_size(store->dirty, 0);
	write_at(store, &store->header, sizeof store->header, 0);
}
