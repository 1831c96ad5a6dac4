#include "tools/otf2/write/archive.h"

#include "tools/base/message.h"
#include "tools/base/own_files.h"
#include "tools/otf2/write/library.h"
#include "tools/otf2/write/placement.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
	/* A group or a mapping table must fit in one chunk of definitions. */
	BYTES_PER_LIST_ITEM = 10,
};

struct archive {
	char *folder, *draft;
	const struct ranks *ranks;
	struct library *library;
	bool events_ended;
	GHashTable *mapped; /* The locations whose local definitions are written. */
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

/* Makes one rank's failure that of all. Returns whether there is none. */
static bool agree(struct archive *archive)
{
	char *problem = g_strdup(archive->failure);

	ranks_share_problem(archive->ranks, &problem);
	if (problem)
		note_failure(archive, problem);
	return !problem;
}

/* ---- Events and strings */

/* The leader's verdict on the folder holds for all. */
static bool is_clear(const char *folder, const struct ranks *ranks, GError **error)
{
	return ranks_all(ranks, !ranks_lead(ranks) || placement_is_clear(folder, error));
}

struct archive *archive_open(const char *folder, const struct ranks *ranks, GError **error)
{
	if (!is_clear(folder, ranks, error))
		return NULL;

	struct archive *archive = g_new0(struct archive, 1);

	archive->ranks = ranks;
	archive->folder = g_strdup(folder);
	archive->draft = g_build_filename(folder, ARCHIVE_DRAFT_FOLDER, NULL);
	g_mutex_init(&archive->lock);
	archive->locations = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef));
	archive->mapped = g_hash_table_new(NULL, NULL);
	archive->strings = g_ptr_array_new_with_free_func(g_free);
	archive->string_ids = g_hash_table_new(g_str_hash, g_str_equal);
	archive_string(archive, "");

	current = archive;
	OTF2_Error_RegisterCallback(catch_error, NULL);
	if (ranks_lead(ranks) && !placement_prepare(folder))
		note_failure(archive, g_strdup(g_strerror(errno)));
	if (agree(archive))
		archive->library = library_open(archive->draft, ranks, &archive->failure);
	if (agree(archive))
		return archive;
	archive_commit(archive, error);
	return NULL;
}

OTF2_EvtWriter *archive_events_open(struct archive *archive, OTF2_LocationRef location)
{
	if (archive_failed(archive))
		return NULL;
	g_mutex_lock(&archive->lock);
	g_array_append_val(archive->locations, location);
	g_mutex_unlock(&archive->lock);
	return library_open_events(archive->library, location);
}

uint64_t archive_events_close(struct archive *archive, OTF2_EvtWriter *writer)
{
	uint64_t events = 0;

	if (!writer || archive_failed(archive))
		return 0;
	OTF2_EvtWriter_GetNumberOfEvents(writer, &events);
	library_close_events(archive->library, writer);
	return events;
}

GPtrArray *archive_strings(const struct archive *archive)
{
	return archive->strings;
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

/* ---- Definitions */

bool archive_end_events(struct archive *archive, uint64_t longest_list)
{
	/* Bits that are combined give at least the largest. */
	uint64_t needed = (ranks_combine(archive->ranks, longest_list) + 100) * BYTES_PER_LIST_ITEM;

	archive->events_ended = true;
	if (agree(archive))
		library_end_events(archive->library,
				   CLAMP(needed, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX));
	return agree(archive);
}

void archive_map_ids(struct archive *archive, OTF2_LocationRef location,
		     OTF2_IdMap *const maps[OTF2_MAPPING_MAX])
{
	if (archive_failed(archive))
		return;

	OTF2_DefWriter *writer = library_open_definitions(archive->library, location);
	for (OTF2_MappingType type = 0; maps && type < OTF2_MAPPING_MAX; type++)
		if (maps[type])
			OTF2_DefWriter_WriteMappingTable(writer, type, maps[type]);
	library_close_definitions(archive->library, writer);
	g_hash_table_add(archive->mapped, GSIZE_TO_POINTER(location));
}

static char *local_definitions_path(const struct archive *archive, OTF2_LocationRef location)
{
	return g_strdup_printf("%s/" ARCHIVE_EVENTS "/%" G_GUINT64_FORMAT ".def", archive->draft,
			       location);
}

/* The library writes the first. The others are copies, since it would clear a chunk for each. */
static void write_empty_local_definitions(struct archive *archive)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *bytes = NULL;
	size_t size;

	for (guint i = 0; i < archive->locations->len && !error && !archive_failed(archive); i++) {
		OTF2_LocationRef location = g_array_index(archive->locations, OTF2_LocationRef, i);
		g_autofree char *path = local_definitions_path(archive, location);

		if (g_hash_table_contains(archive->mapped, GSIZE_TO_POINTER(location)))
			continue;
		if (!bytes) {
			archive_map_ids(archive, location, NULL);
			g_file_get_contents(path, &bytes, &size, &error);
			continue;
		}

		FILE *file = fopen(path, "wxe");
		bool written = file && fwrite(bytes, 1, size, file) == size;
		if (!file || fclose(file) || !written)
			fail(&error, "%s", g_strerror(errno));
	}
	if (error)
		note_failure(archive, g_strdup(error->message));
}

OTF2_GlobalDefWriter *archive_definitions(struct archive *archive, struct archive_clock clock)
{
	if (!archive->events_ended)
		archive_end_events(archive, archive->locations->len);
	write_empty_local_definitions(archive);
	if (!agree(archive) || !ranks_lead(archive->ranks))
		return NULL;

	archive->definitions = OTF2_Archive_GetGlobalDefWriter(library_main(archive->library));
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
	OTF2_Archive_SetBoolProperty(library_main(archive->library), name, value, true);
}

bool archive_commit(struct archive *archive, GError **error)
{
	/* Files may have come into the folder since it was opened. */
	if (agree(archive) && !is_clear(archive->folder, archive->ranks, error)) {
		archive_abandon(archive);
		return false;
	}
	if (agree(archive))
		library_close(archive->library);
	if (agree(archive) && ranks_lead(archive->ranks) && !placement_commit(archive->folder))
		note_failure(archive, g_strdup(g_strerror(errno)));

	bool complete = agree(archive);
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

	if (agree(archive) && library_main(archive->library)) {
		note_failure(archive, g_strdup("abandoned"));
		library_close(archive->library);
		/* It would pass for that of an archive which was half moved into place. */
		if (ranks_lead(archive->ranks))
			own_remove(anchor);
	}
	current = NULL;
	if (ranks_lead(archive->ranks))
		placement_clean_up(archive->folder);
	g_clear_pointer(&archive->library, library_free);
	g_hash_table_unref(archive->string_ids);
	g_ptr_array_unref(archive->strings);
	g_hash_table_unref(archive->mapped);
	g_array_unref(archive->locations);
	g_mutex_clear(&archive->lock);
	g_free(archive->failure);
	g_free(archive->draft);
	g_free(archive->folder);
	g_free(archive);
}
