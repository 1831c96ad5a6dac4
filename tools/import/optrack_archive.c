#include "tools/import/optrack_archive.h"

#include "tools/base/message.h"
#include "tools/import/optrack_calls.h"
#include "tools/import/optrack_map.h"
#include "tools/otf2/vocabulary.h"
#include "tools/otf2/write/archive.h"

#include <inttypes.h>

enum {
	INFERRED_ATTRIBUTE,
	MACHINE_NODE = 0,
	HOST_NODE = 1,
};

/* What one log became. */
struct session {
	struct optrack_archive *owner;
	unsigned index;
	GArray *segment_events;
	uint64_t first, last;

	OTF2_EvtWriter *writer;
	OTF2_AttributeList *attributes;
	uint32_t *regions; /* By function: its region plus 1, or 0 before the first call. */
};

struct optrack_archive {
	struct archive *archive;
	const GPtrArray *logs;
	struct session *sessions;

	GMutex lock;
	GArray *region_names;
	GHashTable *region_of_name; /* From a string id. */
};

/* ---- Events */

static OTF2_LocationRef segment_location(const struct session *session, unsigned segment)
{
	return (uint64_t)segment * session->owner->logs->len + session->index;
}

static OTF2_RegionRef named_region(struct optrack_archive *import, const char *name)
{
	OTF2_StringRef string = archive_string(import->archive, name);
	void *region;

	g_mutex_lock(&import->lock);
	if (!g_hash_table_lookup_extended(import->region_of_name, GUINT_TO_POINTER(string), NULL,
					  &region)) {
		region = GUINT_TO_POINTER(import->region_names->len);
		g_array_append_val(import->region_names, string);
		g_hash_table_insert(import->region_of_name, GUINT_TO_POINTER(string), region);
	}
	g_mutex_unlock(&import->lock);
	return GPOINTER_TO_UINT(region);
}

static OTF2_RegionRef function_region(struct session *session, uint16_t function)
{
	if (!session->regions[function]) {
		const struct optrack_log *log = session->owner->logs->pdata[session->index];
		const char *name = optrack_map_name(log->map, function);
		g_autofree char *number = g_strdup_printf("function %u", function);

		session->regions[function] = named_region(session->owner, name ? name : number) + 1;
	}
	return session->regions[function] - 1;
}

static void end_segment(struct session *session)
{
	if (!session->writer)
		return;

	uint64_t events = archive_events_close(session->owner->archive, session->writer);
	g_array_append_val(session->segment_events, events);
}

static void start_segment(void *data)
{
	struct session *session = data;

	end_segment(session);
	session->writer = archive_events_open(
		session->owner->archive, segment_location(session, session->segment_events->len));
}

static void enter(void *data, uint64_t ns, uint16_t function)
{
	struct session *session = data;

	session->first = MIN(session->first, ns);
	if (!archive_failed(session->owner->archive))
		OTF2_EvtWriter_Enter(session->writer, NULL, ns, function_region(session, function));
}

static void leave(void *data, uint64_t ns, uint16_t function, uint8_t inferred)
{
	struct session *session = data;

	session->last = MAX(session->last, ns);
	if (archive_failed(session->owner->archive))
		return;
	if (inferred)
		OTF2_AttributeList_AddUint8(session->attributes, INFERRED_ATTRIBUTE, inferred);
	OTF2_EvtWriter_Leave(session->writer, session->attributes, ns,
			     function_region(session, function));
}

void optrack_archive_add(struct optrack_archive *import, unsigned index)
{
	static const struct optrack_call_sink sink = { start_segment, enter, leave };
	struct session *session = &import->sessions[index];

	session->attributes = OTF2_AttributeList_New();
	session->regions = g_new0(uint32_t, OPTRACK_FUNCTION_IDS);
	optrack_calls_read(import->logs->pdata[index], &sink, session);
	end_segment(session);
	g_free(session->regions);
	OTF2_AttributeList_Delete(session->attributes);
}

/* ---- Definitions */

static void define_process(struct archive *archive, OTF2_GlobalDefWriter *writer,
			   OTF2_LocationGroupRef group, uint64_t pid)
{
	g_autofree char *name = g_strdup_printf("Process %" PRIu64, pid);

	OTF2_GlobalDefWriter_WriteLocationGroup(
		writer, group, archive_string(archive, pid ? name : "Process"),
		OTF2_LOCATION_GROUP_TYPE_PROCESS, HOST_NODE, OTF2_UNDEFINED_LOCATION_GROUP);
	if (pid)
		OTF2_GlobalDefWriter_WriteLocationGroupProperty(
			writer, group, archive_string(archive, PROPERTY_PID), OTF2_TYPE_UINT64,
			(OTF2_AttributeValue){ .uint64 = pid });
}

static char *segment_name(const struct optrack_log *log, unsigned segment)
{
	g_autofree char *name = log->pid ? g_strdup_printf("Session %" PRIu64, log->session)
					 : g_path_get_basename(log->path);

	if (!segment)
		return g_strdup_printf("%s (%s)", name, optrack_log_kind(log));
	return g_strdup_printf("%s (stale tail %u)", name, segment);
}

static void define_session(const struct session *session, OTF2_GlobalDefWriter *writer,
			   OTF2_LocationGroupRef group)
{
	struct archive *archive = session->owner->archive;
	const struct optrack_log *log = session->owner->logs->pdata[session->index];
	g_autofree char *file = g_path_get_basename(log->path);

	for (unsigned segment = 0; segment < session->segment_events->len; segment++) {
		g_autofree char *name = segment_name(log, segment);

		OTF2_GlobalDefWriter_WriteLocation(
			writer, segment_location(session, segment), archive_string(archive, name),
			OTF2_LOCATION_TYPE_CPU_THREAD,
			g_array_index(session->segment_events, uint64_t, segment), group);
	}
	for (unsigned i = 0; i < log->remarks->len; i++) {
		g_autofree char *note = g_strjoin(" ", file, log->remarks->pdata[i], NULL);

		OTF2_GlobalDefWriter_WriteLocationGroupProperty(
			writer, group, archive_string(archive, PROPERTY_NOTE), OTF2_TYPE_STRING,
			(OTF2_AttributeValue){ .stringRef = archive_string(archive, note) });
	}
}

/* The logs of one process are neighbours. */
static void define_sessions(const struct optrack_archive *import, OTF2_GlobalDefWriter *writer)
{
	const struct optrack_log *previous = NULL;
	unsigned groups = 0;

	for (unsigned i = 0; i < import->logs->len; i++) {
		const struct optrack_log *log = import->logs->pdata[i];

		if (!import->sessions[i].segment_events->len)
			continue;
		if (!previous || previous->pid != log->pid || previous->map != log->map)
			define_process(import->archive, writer, groups++, log->pid);
		define_session(&import->sessions[i], writer, groups - 1);
		previous = log;
	}
}

static void define_all(const struct optrack_archive *import, OTF2_GlobalDefWriter *writer)
{
	struct archive *archive = import->archive;
	OTF2_StringRef machine = archive_string(archive, "machine");

	OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, MACHINE_NODE, machine, machine,
						 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, HOST_NODE,
						 archive_string(archive, "unknown host"),
						 archive_string(archive, "node"), MACHINE_NODE);
	define_sessions(import, writer);
	for (OTF2_RegionRef region = 0; region < import->region_names->len; region++) {
		OTF2_StringRef name = g_array_index(import->region_names, OTF2_StringRef, region);

		OTF2_GlobalDefWriter_WriteRegion(writer, region, name, name, 0,
						 OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER,
						 OTF2_REGION_FLAG_NONE, 0, 0, 0);
	}
	OTF2_GlobalDefWriter_WriteAttribute(writer, INFERRED_ATTRIBUTE,
					    archive_string(archive, ATTRIBUTE_INFERRED), 0,
					    OTF2_TYPE_UINT8);
}

/* ---- The archive */

struct optrack_archive *optrack_archive_open(const char *folder, const GPtrArray *logs,
					     GError **error)
{
	struct archive *archive = archive_open(folder, NULL, error);

	if (!archive)
		return NULL;

	struct optrack_archive *import = g_new0(struct optrack_archive, 1);
	import->archive = archive;
	import->logs = logs;
	import->sessions = g_new(struct session, logs->len);
	for (unsigned i = 0; i < logs->len; i++)
		import->sessions[i] =
			(struct session){ import, i, g_array_new(FALSE, FALSE, sizeof(uint64_t)),
					  .first = UINT64_MAX };
	g_mutex_init(&import->lock);
	import->region_names = g_array_new(FALSE, FALSE, sizeof(OTF2_StringRef));
	import->region_of_name = g_hash_table_new(NULL, NULL);
	return import;
}

static void free_import(struct optrack_archive *import)
{
	for (unsigned i = 0; i < import->logs->len; i++)
		g_array_unref(import->sessions[i].segment_events);
	g_free(import->sessions);
	g_mutex_clear(&import->lock);
	g_array_unref(import->region_names);
	g_hash_table_unref(import->region_of_name);
	g_free(import);
}

bool optrack_archive_commit(struct optrack_archive *import, GError **error)
{
	/* The seconds in a log's header have no matching tick, so they date nothing. */
	struct archive_clock clock = { 1000000000, UINT64_MAX, 0, OTF2_UNDEFINED_TIMESTAMP };
	struct archive *archive = import->archive;

	for (unsigned i = 0; i < import->logs->len; i++) {
		clock.first = MIN(clock.first, import->sessions[i].first);
		clock.last = MAX(clock.last, import->sessions[i].last);
	}
	if (clock.first > clock.last) {
		free_import(import);
		archive_abandon(archive);
		return fail(error, "no log holds a call that can be read, so there is no archive");
	}

	OTF2_GlobalDefWriter *writer = archive_definitions(archive, clock);
	if (writer)
		define_all(import, writer);
	free_import(import);
	return archive_commit(archive, error);
}
