#include "tools/otf2/read/events.h"

#include "tools/otf2/read/stream.h"

enum {
	RECORDS_PER_BATCH = 1 << 18,
	USUAL_RECORD_BYTES = 12,
	EMPTY_FILE_BYTES = 20 /* A chunk header and the end marks. */
};

static char *file_of(const struct input *input, const struct location *location,
		     const char *extension)
{
	return g_strdup_printf("%s/%" G_GUINT64_FORMAT ".%s", input->stem, location->id, extension);
}

/* They hold the clock offsets and id mappings that OTF2 applies to the events. */
static bool read_local_definitions(struct input *input, const struct location *location,
				   GError **error)
{
	g_autofree char *path = file_of(input, location, "def");
	uint64_t bytes, count = 0;

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return true;
	if (!input_check_file(path, &bytes, error))
		return false;
	if (bytes <= EMPTY_FILE_BYTES)
		return true;

	OTF2_DefReader *reader = OTF2_Reader_GetDefReader(input->reader, location->id);
	bool whole =
		reader && !OTF2_DefReader_ReadDefinitions(reader, bytes, &count) && count < bytes;
	if (reader)
		OTF2_Reader_CloseDefReader(input->reader, reader);
	return whole || input_damaged(path, error);
}

static bool read_records(OTF2_EvtReader *reader, uint64_t file_bytes, struct progress *bar,
			 uint64_t *total)
{
	uint64_t count, bytes_left = file_bytes;

	do {
		if (OTF2_EvtReader_ReadEvents(reader, MIN(RECORDS_PER_BATCH, file_bytes), &count))
			return false;
		*total += count;

		uint64_t bytes = MIN(count * USUAL_RECORD_BYTES, bytes_left);
		progress_add(bar, bytes);
		bytes_left -= bytes;
	} while (count == RECORDS_PER_BATCH && *total < file_bytes);
	progress_add(bar, bytes_left);
	return *total < file_bytes;
}

static bool stream_events(struct stream *stream, struct progress *bar, uint64_t *total)
{
	const struct location *location = stream->event.location;
	OTF2_Reader *input_reader = stream->input->reader;
	OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(input_reader, location->id);

	if (!reader)
		return false;

	OTF2_EvtReaderCallbacks *callbacks = records_callbacks_new();
	bool whole = !OTF2_EvtReader_SetCallbacks(reader, callbacks, stream) &&
		     read_records(reader, location->file_bytes, bar, total);
	OTF2_EvtReaderCallbacks_Delete(callbacks);
	OTF2_Reader_CloseEvtReader(input_reader, reader);
	frames_unwind(stream, 0, INFERRED_CUT_OFF);
	g_free(stream->stack);
	return whole;
}

static bool renew_reader(struct input *input, GError **error)
{
	g_autofree char *anchor = g_strconcat(input->stem, ".otf2", NULL);
	OTF2_Reader *reader = OTF2_Reader_Open(anchor);

	if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader)) {
		OTF2_Reader_Close(reader);
		return input_damaged(anchor, error);
	}
	OTF2_Reader_Close(input->reader);
	input->reader = reader;
	g_hash_table_remove_all(input->selected);
	return true;
}

/* OTF2 searches a reader's locations one by one, so no reader gets many. */
static bool select_location(struct input *input, const struct location *location, GError **error)
{
	enum {
		LOCATIONS_PER_READER = 512
	};

	if (g_hash_table_contains(input->selected, location))
		return true;
	if (g_hash_table_size(input->selected) == LOCATIONS_PER_READER &&
	    !renew_reader(input, error))
		return false;
	OTF2_Reader_SelectLocation(input->reader, location->id);
	if (!g_hash_table_size(input->selected)) {
		OTF2_Reader_OpenDefFiles(input->reader);
		OTF2_Reader_OpenEvtFiles(input->reader);
	}
	g_hash_table_add(input->selected, (void *)location);
	return read_local_definitions(input, location, error);
}

bool events_read(struct trace *trace, const struct location *location, event_handler *handle,
		 void *data, struct progress *bar, uint64_t *records, GError **error)
{
	struct stream stream = {
		trace->input, handle, data, { .location = location }, .trace = trace
	};
	uint64_t total = 0;

	if (!unrecorded_find_pauses(trace, location, error) ||
	    !select_location(trace->input, location, error))
		return false;
	if (location->file_bytes && !stream_events(&stream, bar, &total)) {
		g_autofree char *path = file_of(trace->input, location, "evt");

		return input_damaged(path, error);
	}
	if (records)
		*records = total;
	return true;
}
