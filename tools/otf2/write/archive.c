#include "tools/otf2/write/archive.h"

#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/otf2/write/placement.h"

#include <errno.h>
#include <otf2/OTF2_Pthread_Locks.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
	/* A group of all locations must fit in one chunk of definitions. */
	DEFINITION_BYTES_PER_LOCATION = 10,
};

struct archive {
	char *folder, *draft;
	OTF2_Archive *otf2;
	OTF2_GlobalDefWriter *definitions;

	GMutex lock; /* For the next three. */
	GArray *locations;
	GPtrArray *strings;
	GHashTable *string_ids;

	char *_Atomic failure; /* The cause of the first error. */
};

/* ---- Errors */

/* The library has one error callback for the process, which its readers may replace meanwhile. */
static struct archive *_Atomic current;

static void note_failure(struct archive *archive, char *cause)
{
	char *none = NULL;

	if (!atomic_compare_exchange_strong(&archive->failure, &none, cause))
		g_free(cause);
}

static OTF2_ErrorCode catch_error(void *data, const char *file, uint64_t line, const char *function,
				  OTF2_ErrorCode code, const char *format, va_list args)
{
	struct archive *archive = current;

	if (!archive || code == OTF2_WARNING || code == OTF2_DEPRECATED)
		return code;

	g_autofree char *detail = g_strdup_vprintf(format ? format : "", args);
	note_failure(archive, g_strdup_printf("%s (%s)", OTF2_Error_GetDescription(code), detail));
	return code;
}

bool archive_failed(const struct archive *archive)
{
	return atomic_load_explicit(&archive->failure, memory_order_relaxed) != NULL;
}

/* ---- Buffers: refusing a second chunk makes the library flush the first and ask again. */

struct chunk {
	bool in_use;
	_Alignas(16) char bytes[];
};

static void *chunk_take(void *data, OTF2_FileType type, OTF2_LocationRef location, void **slot,
			uint64_t size)
{
	struct chunk *chunk = *slot;

	if (chunk && chunk->in_use)
		return NULL;
	if (!chunk)
		*slot = chunk = g_malloc(sizeof *chunk + size);
	chunk->in_use = true;
	return chunk->bytes;
}

static void chunk_return(void *data, OTF2_FileType type, OTF2_LocationRef location, void **slot,
			 bool final)
{
	struct chunk *chunk = *slot;

	if (final)
		g_clear_pointer(slot, g_free);
	else if (chunk)
		chunk->in_use = false;
}

static OTF2_FlushType flush_unless_failed(void *archive, OTF2_FileType type,
					  OTF2_LocationRef location, void *writer, bool final)
{
	return archive_failed(archive) ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

/* ---- The archive */

static void start_library(struct archive *archive)
{
	static const OTF2_FlushCallbacks flushing = { .otf2_pre_flush = flush_unless_failed };
	static const OTF2_MemoryCallbacks memory = { chunk_take, chunk_return };

	/* The smallest chunks, since the library clears the rest of each location's last one. */
	archive->otf2 = OTF2_Archive_Open(archive->draft, ARCHIVE_EVENTS, OTF2_FILEMODE_WRITE,
					  OTF2_CHUNK_SIZE_MIN, OTF2_UNDEFINED_UINT64,
					  OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
	OTF2_Archive_SetFlushCallbacks(archive->otf2, &flushing, archive);
	OTF2_Archive_SetMemoryCallbacks(archive->otf2, &memory, NULL);
	OTF2_Pthread_Archive_SetLockingCallbacks(archive->otf2, NULL);
	OTF2_Archive_SetSerialCollectiveCallbacks(archive->otf2);
	OTF2_Archive_SetCreator(archive->otf2, "tracerun " TRACERUN_VERSION);
	OTF2_Archive_OpenEvtFiles(archive->otf2);
}

struct archive *archive_open(const char *folder, GError **error)
{
	if (!placement_is_clear(folder, error))
		return NULL;

	struct archive *archive = g_new0(struct archive, 1);

	archive->folder = g_strdup(folder);
	archive->draft = g_build_filename(folder, ARCHIVE_DRAFT_FOLDER, NULL);
	g_mutex_init(&archive->lock);
	archive->locations = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef));
	archive->strings = g_ptr_array_new_with_free_func(g_free);
	archive->string_ids = g_hash_table_new(g_str_hash, g_str_equal);
	archive_string(archive, "");

	current = archive;
	OTF2_Error_RegisterCallback(catch_error, NULL);
	if (placement_prepare(folder))
		start_library(archive);
	else
		note_failure(archive, g_strdup(g_strerror(errno)));
	if (!archive_failed(archive))
		return archive;
	archive_commit(archive, error);
	return NULL;
}

void archive_take_events(struct archive *archive, OTF2_LocationRef location)
{
	g_mutex_lock(&archive->lock);
	g_array_append_val(archive->locations, location);
	g_mutex_unlock(&archive->lock);
}

OTF2_EvtWriter *archive_events_open(struct archive *archive, OTF2_LocationRef location)
{
	if (archive_failed(archive))
		return NULL;
	archive_take_events(archive, location);
	return OTF2_Archive_GetEvtWriter(archive->otf2, location);
}

uint64_t archive_events_close(struct archive *archive, OTF2_EvtWriter *writer)
{
	uint64_t events = 0;

	if (!writer || archive_failed(archive))
		return 0;
	OTF2_EvtWriter_GetNumberOfEvents(writer, &events);
	OTF2_Archive_CloseEvtWriter(archive->otf2, writer);
	return events;
}

bool archive_give_events(struct archive *archive, const char *folder)
{
	for (guint i = 0; i < archive->locations->len && !archive_failed(archive); i++) {
		g_autofree char *name =
			g_strdup_printf(ARCHIVE_EVENTS "/%" G_GUINT64_FORMAT ".evt",
					g_array_index(archive->locations, uint64_t, i));
		g_autofree char *from = g_build_filename(archive->draft, name, NULL);
		g_autofree char *to = g_build_filename(folder, ARCHIVE_DRAFT_FOLDER, name, NULL);

		if (!own_rename_to_free_name(from, to))
			return false;
	}
	return !archive_failed(archive);
}

uint64_t archive_strings_hash(const struct archive *archive)
{
	uint64_t hash = 0;

	for (guint id = 0; id < archive->strings->len; id++)
		hash = hash * 1000003 + g_str_hash(archive->strings->pdata[id]);
	return hash;
}

static char *cut_string(const char *text)
{
	size_t length = strnlen(text, ARCHIVE_LONGEST_STRING);
	const char *character = g_utf8_find_prev_char(text, text + length + 1);

	return g_strndup(text, text[length] && character ? (size_t)(character - text) : length);
}

OTF2_StringRef archive_string(struct archive *archive, const char *text)
{
	g_autofree char *kept = cut_string(text ? text : "");
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&archive->lock);
	void *known;

	if (g_hash_table_lookup_extended(archive->string_ids, kept, NULL, &known))
		return GPOINTER_TO_UINT(known);

	OTF2_StringRef id = archive->strings->len;
	if (archive->definitions)
		OTF2_GlobalDefWriter_WriteString(archive->definitions, id, kept);
	g_hash_table_insert(archive->string_ids, kept, GUINT_TO_POINTER(id));
	g_ptr_array_add(archive->strings, g_steal_pointer(&kept));
	return id;
}

static char *local_definitions_path(const struct archive *archive, guint index)
{
	return g_strdup_printf("%s/" ARCHIVE_EVENTS "/%" G_GUINT64_FORMAT ".def", archive->draft,
			       g_array_index(archive->locations, uint64_t, index));
}

/* All are as empty as the first, and the library would search its locations for each. */
static void copy_local_definitions(struct archive *archive)
{
	g_autofree char *first = local_definitions_path(archive, 0), *bytes = NULL;
	g_autoptr(GError) error = NULL;
	size_t size;

	g_file_get_contents(first, &bytes, &size, &error);
	for (guint i = 1; i < archive->locations->len && !error; i++) {
		g_autofree char *path = local_definitions_path(archive, i);
		FILE *file = fopen(path, "wxe");
		bool written = file && fwrite(bytes, 1, size, file) == size;

		if (!file || fclose(file) || !written)
			fail(&error, "%s", g_strerror(errno));
	}
	if (error)
		note_failure(archive, g_strdup(error->message));
}

/* These wait until the number of locations, and with it the size of their chunks, is known. */
static void write_local_definitions(struct archive *archive)
{
	uint64_t needed = (uint64_t)(archive->locations->len + 100) * DEFINITION_BYTES_PER_LOCATION;

	OTF2_Archive_SetDefChunkSize(archive->otf2,
				     CLAMP(needed, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX));
	OTF2_Archive_OpenDefFiles(archive->otf2);
	if (archive->locations->len) {
		OTF2_LocationRef first = g_array_index(archive->locations, OTF2_LocationRef, 0);

		OTF2_Archive_CloseDefWriter(archive->otf2,
					    OTF2_Archive_GetDefWriter(archive->otf2, first));
		copy_local_definitions(archive);
	}
	OTF2_Archive_CloseDefFiles(archive->otf2);
}

OTF2_GlobalDefWriter *archive_definitions(struct archive *archive, struct archive_clock clock)
{
	if (archive_failed(archive))
		return NULL;

	OTF2_Archive_CloseEvtFiles(archive->otf2);
	write_local_definitions(archive);
	archive->definitions = OTF2_Archive_GetGlobalDefWriter(archive->otf2);
	OTF2_GlobalDefWriter_WriteClockProperties(archive->definitions, clock.ticks_per_second,
						  clock.first, clock.last - clock.first,
						  clock.unix_ns);
	for (guint id = 0; id < archive->strings->len; id++)
		OTF2_GlobalDefWriter_WriteString(archive->definitions, id,
						 archive->strings->pdata[id]);
	return archive_failed(archive) ? NULL : archive->definitions;
}

void archive_set_flag(struct archive *archive, const char *name, bool value)
{
	OTF2_Archive_SetBoolProperty(archive->otf2, name, value, true);
}

bool archive_commit(struct archive *archive, GError **error)
{
	/* Files may have come into the folder since it was opened. */
	if (!archive_failed(archive) && !placement_is_clear(archive->folder, error)) {
		archive_abandon(archive);
		return false;
	}
	if (!archive_failed(archive))
		OTF2_Archive_Close(g_steal_pointer(&archive->otf2));
	if (!archive_failed(archive) && !placement_commit(archive->folder))
		note_failure(archive, g_strdup(g_strerror(errno)));

	bool complete = !archive_failed(archive);
	if (!complete)
		fail(error,
		     "cannot write the archive in %s: %s; check the folder's free space, quota and "
		     "permissions, and `ulimit -a`",
		     archive->folder, archive->failure);
	archive_abandon(archive);
	return complete;
}

void archive_abandon(struct archive *archive)
{
	g_autofree char *anchor = g_build_filename(archive->draft, ARCHIVE_ANCHOR, NULL);

	/* After a failed write the library is left open: closing would free its buffer twice. */
	if (archive->otf2 && !archive_failed(archive)) {
		note_failure(archive, g_strdup("abandoned"));
		OTF2_Archive_Close(archive->otf2);
		/* It would pass for that of an archive which was half moved into place. */
		own_remove(anchor);
	}
	current = NULL;
	placement_clean_up(archive->folder);
	g_hash_table_unref(archive->string_ids);
	g_ptr_array_unref(archive->strings);
	g_array_unref(archive->locations);
	g_mutex_clear(&archive->lock);
	g_free(archive->failure);
	g_free(archive->draft);
	g_free(archive->folder);
	g_free(archive);
}
