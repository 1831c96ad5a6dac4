#include "tools/convert/unify/layout.h"

#include "tools/convert/core/catalogue.h"
#include "tools/convert/core/processes.h"
#include "tools/convert/core/track.h"
#include "tools/otf2/vocabulary.h"

enum {
	MACHINE_NODE = 0
};

/* Ranks, other processes by their start, and then what stands for hosts. */
static int ranks_first(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	if (a->rank != b->rank)
		return (uint64_t)a->rank < (uint64_t)b->rank ? -1 : 1;
	return a->traced != b->traced ? b->traced - a->traced : process_compare_starts(left, right);
}

void layout_number(struct conversion *conversion)
{
	const GPtrArray *processes = conversion->everyone;

	conversion_sort(conversion, ranks_first);
	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];

		process->group = i;
		/* ViTE needs a main thread's id to be its rank, and pipit ids below 2^32. */
		for (guint j = 0; process_is_own(process) && j < process->tracks->len; j++)
			((struct track *)process->tracks->pdata[j])->location =
				(uint64_t)j * processes->len + i;
	}
}

static void name_process(struct process *process)
{
	static const char *const kinds[] = { "Master thread", "Pthread thread", "Coroutine",
					     "Children before exec" };
	unsigned counts[G_N_ELEMENTS(kinds)] = { 0 };

	if (!process->name)
		process->name =
			process->rank >= 0
				? g_strdup_printf("MPI Rank %" G_GINT64_FORMAT, process->rank)
				: g_strdup_printf("%s (%u)", process_program(process),
						  process->header->identity.pid);
	for (guint i = 0; i < process->tracks->len; i++) {
		struct track *track = process->tracks->pdata[i];
		unsigned number = ++counts[track->kind];

		if (!track->name)
			track->name =
				track->kind == STREAM_MAIN
					? g_strdup(kinds[track->kind])
					: g_strdup_printf("%s %u", kinds[track->kind], number);
	}
}

static void write_node(struct archive *archive, OTF2_GlobalDefWriter *writer,
		       OTF2_SystemTreeNodeRef id, const char *name)
{
	bool root = id == MACHINE_NODE;
	OTF2_StringRef class = archive_string(archive, root ? "machine" : "node");

	OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, id, archive_string(archive, name), class,
						 root ? OTF2_UNDEFINED_SYSTEM_TREE_NODE
						      : MACHINE_NODE);
	OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
		writer, id,
		root ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
}

static void write_system_tree(struct conversion *conversion, OTF2_GlobalDefWriter *writer)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);

	write_node(conversion->archive, writer, MACHINE_NODE, "Linux");
	for (guint i = 0; i < conversion->everyone->len; i++) {
		struct process *process = conversion->everyone->pdata[i];

		process->node = GPOINTER_TO_UINT(g_hash_table_lookup(nodes, process->host));
		if (process->node)
			continue;
		process->node = g_hash_table_size(nodes) + 1;
		g_hash_table_insert(nodes, (char *)process->host, GUINT_TO_POINTER(process->node));
		write_node(conversion->archive, writer, process->node, process->host);
	}
}

static void write_property(const struct process *process, OTF2_GlobalDefWriter *writer,
			   const struct property *property)
{
	struct archive *archive = process->conversion->archive;
	OTF2_AttributeValue value = { .uint64 = property->number };

	if (property->text)
		value.stringRef = archive_string(archive, property->text);
	OTF2_GlobalDefWriter_WriteLocationGroupProperty(
		writer, process->group, archive_string(archive, property->name),
		property->text ? OTF2_TYPE_STRING : OTF2_TYPE_UINT64, value);
}

static void describe_left_out(struct process *process)
{
	static const struct {
		uint32_t interface;
		const char *time;
	} groups[] = {
#define CALL_GROUP(NAME, bit, words, paradigm, file, time) { INTERFACE_##NAME, time },
#include "shim/interfaces.def"
	};
	static const char *const kinds[] = { LEFT_OUT_MPI, LEFT_OUT_SYNC, LEFT_OUT_IO,
					     LEFT_OUT_SLEEP, LEFT_OUT_GPU };
	uint32_t left_out = process->catalogue->left_out |
			    process->conversion->request->rules.skipped_interfaces;

	for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
		bool is_hidden = false;

		for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
			is_hidden |= (left_out & groups[i].interface) &&
				     strstr(groups[i].time, kinds[kind]);
		if (is_hidden)
			process_set_text(process, PROPERTY_LEFT_OUT, kinds[kind]);
	}
}

static void describe_constructors(struct process *process)
{
	OTF2_TimeStamp ready = process_time(process, process->catalogue->libraries_ready);

	if (process->catalogue->libraries_ready && ready > process->start)
		process_set_number(process, PROPERTY_CONSTRUCTORS, ready - process->start);
}

void layout_describe(struct process *process)
{
	name_process(process);
	if (process->traced) {
		describe_left_out(process);
		describe_constructors(process);
	}
}

static void write_group(const struct process *process, OTF2_GlobalDefWriter *writer)
{
	/* A definition may name only earlier ones, so a rank's parent shows only by its pid. */
	bool creator_defined = process->creator && process->creator->group < process->group;

	OTF2_GlobalDefWriter_WriteLocationGroup(
		writer, process->group, archive_string(process->conversion->archive, process->name),
		OTF2_LOCATION_GROUP_TYPE_PROCESS, process->node,
		creator_defined ? process->creator->group : OTF2_UNDEFINED_LOCATION_GROUP);
	for (guint i = 0; i < process->notes->len; i++)
		write_property(process, writer,
			       &(struct property){ PROPERTY_NOTE, process->notes->pdata[i] });
	for (guint i = 0; i < process->properties->len; i++)
		write_property(process, writer,
			       &g_array_index(process->properties, struct property, i));
}

/* Each context of a process is a group of its own, whose id it gets in `groups`. */
static void write_contexts(const struct process *process, OTF2_GlobalDefWriter *writer,
			   GHashTable *groups, OTF2_LocationGroupRef *next)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < process->tracks->len; i++) {
		struct track *track = process->tracks->pdata[i];

		if (!track->context)
			continue;
		if (!g_hash_table_contains(by_name, track->context)) {
			g_hash_table_insert(by_name, track->context, GUINT_TO_POINTER(*next));
			OTF2_GlobalDefWriter_WriteLocationGroup(
				writer, (*next)++,
				archive_string(process->conversion->archive, track->context),
				OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, process->node,
				process->group);
		}
		g_hash_table_insert(groups, track, g_hash_table_lookup(by_name, track->context));
	}
}

static void write_location(const struct track *track, OTF2_GlobalDefWriter *writer,
			   GHashTable *groups)
{
	struct archive *archive = track->process->conversion->archive;

	OTF2_GlobalDefWriter_WriteLocation(
		writer, track->location, archive_string(archive, track->name), track->type,
		track->events,
		track->context ? GPOINTER_TO_UINT(g_hash_table_lookup(groups, track))
			       : track->process->group);
	if (track->started_by_mpi || track->started_by_driver)
		OTF2_GlobalDefWriter_WriteLocationProperty(
			writer, track->location,
			archive_string(archive, track->started_by_mpi ? PROPERTY_MPI_THREAD
								      : PROPERTY_DRIVER_THREAD),
			OTF2_TYPE_UINT64, (OTF2_AttributeValue){ .uint64 = 1 });
	if (track->device)
		OTF2_GlobalDefWriter_WriteLocationProperty(
			writer, track->location, archive_string(archive, PROPERTY_DEVICE),
			OTF2_TYPE_STRING,
			(OTF2_AttributeValue){ .stringRef =
						       archive_string(archive, track->device) });
	for (guint i = 0; i < track->counted->len; i++) {
		const struct counted_calls *counted =
			&g_array_index(track->counted, struct counted_calls, i);
		g_autofree char *name =
			g_strdup_printf(PROPERTY_COUNTED_CALLS "%u", counted->region);

		OTF2_GlobalDefWriter_WriteLocationProperty(
			writer, track->location, archive_string(archive, name), OTF2_TYPE_UINT64,
			(OTF2_AttributeValue){ .uint64 = counted->calls });
	}
}

void layout_write(struct conversion *conversion, OTF2_GlobalDefWriter *writer)
{
	const GPtrArray *processes = conversion->everyone;
	g_autoptr(GHashTable) context_groups = g_hash_table_new(NULL, NULL);
	OTF2_LocationGroupRef next_group = processes->len;

	write_system_tree(conversion, writer);
	for (guint i = 0; i < processes->len; i++)
		write_group(processes->pdata[i], writer);
	for (guint i = 0; i < processes->len; i++)
		write_contexts(processes->pdata[i], writer, context_groups, &next_group);
	for (guint i = 0; i < processes->len; i++) {
		const struct process *process = processes->pdata[i];

		for (guint j = 0; j < process->tracks->len; j++)
			write_location(process->tracks->pdata[j], writer, context_groups);
	}
}
