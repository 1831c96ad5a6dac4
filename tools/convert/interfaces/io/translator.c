/* Turns the records of shim/format/io.h into OTF2's I/O events. */
#include "tools/convert/interfaces/io/flags.h"
#include "tools/convert/interfaces/io/operations.h"
#include "tools/otf2/vocabulary.h"

#include <unistd.h>

static bool only_adds(unsigned kind)
{
	return kind != DEFINE_IO_HANDED_OVER;
}

static void prepare(void *state)
{
	struct io_state *io = state;

	io_register_handles(io);
	io->offset_attribute =
		registry_attribute(io->conversion->registry, ATTRIBUTE_OFFSET, OTF2_TYPE_UINT64);
	io->channel_attribute =
		registry_attribute(io->conversion->registry, ATTRIBUTE_CHANNEL, OTF2_TYPE_UINT64);
	io->inferred_attribute =
		registry_attribute(io->conversion->registry, ATTRIBUTE_INFERRED, OTF2_TYPE_UINT8);
	io->path_attribute =
		registry_attribute(io->conversion->registry, ATTRIBUTE_PATH, OTF2_TYPE_IO_FILE);
	io->failed_path_attribute = registry_attribute(io->conversion->registry,
						       ATTRIBUTE_FAILED_PATH, OTF2_TYPE_IO_FILE);
}

static void on_begin(struct track *track, const struct record *record)
{
	struct io_begin begin = { .offset = IO_UNKNOWN };

	memcpy(&begin, record->payload, MIN(record->size, sizeof begin));
	io_begin_operation(track, &begin);
}

static void on_small_begin(struct track *track, enum io_mode mode, uint32_t argument)
{
	io_begin_operation(track,
			   &(struct io_begin){ argument >> IO_SMALL_BITS, mode,
					       argument % (1 << IO_SMALL_BITS), IO_UNKNOWN });
}

static void on_create(struct track *track, const struct io_create *create)
{
	OTF2_IoHandleRef handle = io_handle_of(track->process, create->handle);
	OTF2_IoHandleRef original = io_handle_of(track->process, create->original);

	if (handle == OTF2_UNDEFINED_IO_HANDLE)
		return;
	if (original != OTF2_UNDEFINED_IO_HANDLE)
		OTF2_EvtWriter_IoDuplicateHandle(track->writer, NULL, track->now, original, handle,
						 io_status_flags(create->flags));
	else
		OTF2_EvtWriter_IoCreateHandle(
			track->writer, NULL, track->now, handle, io_access_mode(create->flags),
			io_creation_flags(create->flags), io_status_flags(create->flags));
}

static void on_destroy(struct track *track, uint32_t id)
{
	OTF2_IoHandleRef handle = io_handle_of(track->process, id);

	if (handle != OTF2_UNDEFINED_IO_HANDLE)
		OTF2_EvtWriter_IoDestroyHandle(track->writer, NULL, track->now, handle);
}

static void on_seek(struct track *track, const struct io_seek *seek)
{
	static const OTF2_IoSeekOption options[] = {
		[SEEK_SET] = OTF2_IO_SEEK_FROM_START, [SEEK_CUR] = OTF2_IO_SEEK_FROM_CURRENT,
		[SEEK_END] = OTF2_IO_SEEK_FROM_END,   [SEEK_DATA] = OTF2_IO_SEEK_DATA,
		[SEEK_HOLE] = OTF2_IO_SEEK_HOLE,
	};
	OTF2_IoHandleRef handle = io_handle_of(track->process, seek->handle);

	if (handle != OTF2_UNDEFINED_IO_HANDLE && seek->whence < G_N_ELEMENTS(options))
		OTF2_EvtWriter_IoSeek(track->writer, NULL, track->now, handle, seek->requested,
				      options[seek->whence], seek->result);
}

static void on_delete(struct track *track, const struct io_delete *deletion)
{
	OTF2_IoFileRef file = io_file_of(track->process, deletion->file);

	if (file != OTF2_UNDEFINED_IO_FILE && deletion->layer <= IO_LAYER_STDIO)
		OTF2_EvtWriter_IoDeleteFile(track->writer, NULL, track->now, deletion->layer, file);
}

static void on_path(struct track *track, OTF2_AttributeRef attribute, uint32_t id)
{
	OTF2_IoFileRef file = io_file_of(track->process, id);

	if (file != OTF2_UNDEFINED_IO_FILE && track_depth(track) &&
	    !OTF2_AttributeList_TestAttributeByID(track->leave_attributes, attribute))
		OTF2_AttributeList_AddIoFileRef(track->leave_attributes, attribute, file);
}

static void on_long_end(struct track *track, const uint64_t *bytes)
{
	io_end_operation(track, *bytes);
}

static void event(void *state, struct track *track, const struct record *record)
{
	const struct io_state *io = state;

#define ON(kind, type, handler)                          \
	case kind:                                       \
		if (record_as(record, type))             \
			handler(track, record->payload); \
		break

	switch (record->kind) {
	case EVENT_IO_BEGIN:
		on_begin(track, record);
		break;
	case EVENT_IO_BEGIN_READ:
		on_small_begin(track, IO_READ, record->argument);
		break;
	case EVENT_IO_BEGIN_WRITE:
		on_small_begin(track, IO_WRITE, record->argument);
		break;
	case EVENT_IO_END:
		io_end_operation(track, record->argument);
		break;
	case EVENT_IO_ISSUE:
		if (record_as(record, struct io_issue))
			io_issue_operation(track, record->payload, record->ticks);
		break;
	case EVENT_IO_FINISH:
		io_finish_operation(track, record);
		break;
	case EVENT_IO_PATH:
		on_path(track, io->path_attribute, record->argument);
		break;
	case EVENT_IO_PATH_FAILED:
		on_path(track, io->failed_path_attribute, record->argument);
		break;
	case EVENT_IO_DESTROY:
		on_destroy(track, record->argument);
		break;
		ON(EVENT_IO_END_LONG, uint64_t, on_long_end);
		ON(EVENT_IO_BEGIN_COPY, struct io_copy, io_begin_copy);
		ON(EVENT_IO_CREATE, struct io_create, on_create);
		ON(EVENT_IO_SEEK, struct io_seek, on_seek);
		ON(EVENT_IO_DELETE, struct io_delete, on_delete);
	}
}

const struct translator io_translator = {
	.start = io_start,
	.define = io_define,
	.only_adds = only_adds,
	.prepare = prepare,
	.event = event,
	.interrupt_track = io_abandon_operations,
	.end_track = io_end_track,
	.finish = io_finish,
};
