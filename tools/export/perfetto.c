/* Perfetto's protobuf: one sequence of packets with interned strings, compressed in blocks. */
#include "tools/export/perfetto_fields.h"
#include "tools/export/protobuf.h"
#include "tools/export/timeline.h"

#include <zlib.h>

enum {
	SEQUENCE = 1
};

static void write_block(struct buffer *block, void *output)
{
	uLongf size = compressBound(block->used);
	g_autofree Bytef *compressed = g_malloc(size);
	/* The last block can take its time, and is all that a small trace has. */
	int level = block->used < RELAY_FULL_BYTES ? Z_BEST_COMPRESSION : Z_BEST_SPEED;

	compress2(compressed, &size, (const Bytef *)block->bytes, block->used, level);
	block->used = 0;

	size_t packet = protobuf_open(block, TRACE_PACKET);
	protobuf_bytes(block, PACKET_COMPRESSED_PACKETS, compressed, size);
	protobuf_close(block, packet);
	output_write(output, block->bytes, block->used);
}

/* ---- Packets */

static inline size_t open_packet(struct buffer *block)
{
	size_t packet = protobuf_open(block, TRACE_PACKET);

	protobuf_number(block, PACKET_SEQUENCE_ID, SEQUENCE);
	return packet;
}

static void add_text(struct buffer *block, unsigned field, const struct label *label)
{
	protobuf_bytes(block, field, label->text, label->length);
}

static void announce(struct buffer *block, unsigned table, struct label *label)
{
	size_t packet = open_packet(block);

	protobuf_number(block, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
	size_t tables = protobuf_open(block, PACKET_INTERNED_DATA);
	size_t entry = protobuf_open(block, table);
	protobuf_number(block, ENTRY_IID, label->id);
	add_text(block, ENTRY_TEXT, label);
	protobuf_close(block, entry);
	protobuf_close(block, tables);
	protobuf_close(block, packet);
	label->announced |= 1U << table;
}

/* `label` may be NULL. */
static inline void intern(struct buffer *block, unsigned table, struct label *label)
{
	if (label && !(label->announced & 1U << table))
		announce(block, table, label);
}

/* ---- Tracks. A main thread has its process's id, so their uuids differ in the last bit. */

static uint64_t process_uuid(uint32_t id)
{
	return 2 * (uint64_t)id + 1;
}

static uint64_t track_uuid(const struct track *track)
{
	return 2 * (uint64_t)track->id;
}

static void write_process(struct sink *sink, uint32_t id, struct label *name)
{
	struct buffer *block = &sink->block;
	size_t packet = open_packet(block);
	size_t descriptor = protobuf_open(block, PACKET_TRACK_DESCRIPTOR);

	protobuf_number(block, TRACK_UUID, process_uuid(id));
	size_t process = protobuf_open(block, TRACK_PROCESS);
	protobuf_number(block, PROCESS_PID, id);
	add_text(block, PROCESS_NAME, name);
	protobuf_close(block, process);
	protobuf_close(block, descriptor);
	protobuf_close(block, packet);
}

static void describe_counter(struct buffer *block, const struct track *track)
{
	protobuf_number(block, TRACK_PARENT_UUID, process_uuid(track->process));
	add_text(block, TRACK_NAME, track->name);
	size_t counter = protobuf_open(block, TRACK_COUNTER);
	add_text(block, COUNTER_UNIT_NAME, track->unit);
	protobuf_close(block, counter);
}

static void describe_thread(struct buffer *block, const struct track *track)
{
	size_t thread = protobuf_open(block, TRACK_THREAD);

	protobuf_number(block, THREAD_PID, track->process);
	protobuf_number(block, THREAD_TID, track->id);
	add_text(block, THREAD_NAME, track->name);
	protobuf_close(block, thread);
}

static void write_track(struct sink *sink, const struct track *track)
{
	struct buffer *block = &sink->block;
	size_t packet = open_packet(block);
	size_t descriptor = protobuf_open(block, PACKET_TRACK_DESCRIPTOR);

	protobuf_number(block, TRACK_UUID, track_uuid(track));
	if (track->is_counter)
		describe_counter(block, track);
	else
		describe_thread(block, track);
	protobuf_close(block, descriptor);
	protobuf_close(block, packet);
}

/* ---- Events */

static void add_argument(struct buffer *block, const struct argument *argument)
{
	size_t annotation = protobuf_open(block, TRACK_EVENT_ANNOTATION);

	protobuf_number(block, ANNOTATION_NAME_IID, argument->key->id);
	if (argument->text)
		protobuf_number(block, ANNOTATION_STRING_IID, argument->text->id);
	else
		protobuf_number(block, ANNOTATION_UINT, argument->number);
	protobuf_close(block, annotation);
}

static void add_event(struct buffer *block, const struct step *step)
{
	static const unsigned types[] = {
		[STEP_BEGIN] = TYPE_SLICE_BEGIN,
		[STEP_END] = TYPE_SLICE_END,
		[STEP_INSTANT] = TYPE_INSTANT,
		[STEP_COUNTER] = TYPE_COUNTER,
	};
	unsigned flow_field =
		step->type == STEP_END ? TRACK_EVENT_TERMINATING_FLOW_ID : TRACK_EVENT_FLOW_ID;
	size_t event = protobuf_open(block, PACKET_TRACK_EVENT);

	protobuf_number(block, TRACK_EVENT_TYPE, types[step->type]);
	protobuf_number(block, TRACK_EVENT_TRACK_UUID, track_uuid(step->track));
	if (step->name) {
		protobuf_number(block, TRACK_EVENT_NAME_IID, step->name->id);
		protobuf_number(block, TRACK_EVENT_CATEGORY_IID, step->category->id);
	}
	if (step->type == STEP_COUNTER)
		protobuf_double(block, TRACK_EVENT_DOUBLE_VALUE, step->value);
	for (unsigned i = 0; i < step->argument_count; i++)
		add_argument(block, &step->arguments[i]);
	for (unsigned i = 0; i < step->flow_count; i++)
		protobuf_fixed64(block, flow_field, step->flows[i]);
	protobuf_close(block, event);
}

static void write_step(struct sink *sink, const struct step *step)
{
	struct buffer *block = &sink->block;

	intern(block, INTERNED_EVENT_NAME, step->name);
	intern(block, INTERNED_CATEGORY, step->category);
	for (unsigned i = 0; i < step->argument_count; i++) {
		intern(block, INTERNED_ANNOTATION_NAME, step->arguments[i].key);
		intern(block, INTERNED_ANNOTATION_STRING, step->arguments[i].text);
	}

	size_t packet = open_packet(block);
	if (step->name || step->argument_count)
		protobuf_number(block, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
	protobuf_number(block, PACKET_TIMESTAMP, step->time);
	add_event(block, step);
	protobuf_close(block, packet);
}

bool export_perfetto(const struct export_request *request, GError **error)
{
	struct sink sink = {
		write_process, write_track, write_step, NULL, write_block, UINT64_MAX
	};
	size_t packet = open_packet(&sink.block);

	protobuf_number(&sink.block, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	protobuf_close(&sink.block, packet);
	return timeline_export(request, &sink, error);
}
