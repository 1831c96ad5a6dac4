#include "tools/convert/unify/mapping.h"

#include "tools/convert/core/track.h"

/* The kinds that events refer to. */
static const struct {
	enum definition_kind kind;
	OTF2_MappingType type;
} mapped_kinds[] = {
	{ DEFINED_EVENT_STRINGS, OTF2_MAPPING_STRING },
	{ DEFINED_REGIONS, OTF2_MAPPING_REGION },
	{ DEFINED_ATTRIBUTES, OTF2_MAPPING_ATTRIBUTE },
	{ DEFINED_PARAMETERS, OTF2_MAPPING_PARAMETER },
	{ DEFINED_GROUPS, OTF2_MAPPING_GROUP },
	{ DEFINED_COMMS, OTF2_MAPPING_COMM },
	{ DEFINED_METRICS, OTF2_MAPPING_METRIC },
	{ DEFINED_FILES, OTF2_MAPPING_IO_FILE },
	{ DEFINED_HANDLES, OTF2_MAPPING_IO_HANDLE },
	{ DEFINED_CONTEXTS, OTF2_MAPPING_CALLING_CONTEXT },
};

/* An id that is another in the leader. */
struct change {
	OTF2_MappingType type;
	uint32_t local, global;
};

static void carry_tables(struct packet *packet, struct id_tables *tables)
{
	for (int kind = 0; kind < DEFINITION_KINDS; kind++)
		packet_array(packet, tables->ids[kind]);
}

static void merge_from(struct conversion *conversion, uint32_t converter)
{
	AUTO_PACKET definitions = ranks_receive(conversion->ranks, converter);
	AUTO_PACKET reply = packet_new();
	struct id_tables tables;

	id_tables_init(&tables);
	definitions_merge(&conversion->registry->definitions, conversion->archive, definitions,
			  &tables);
	carry_tables(reply, &tables);
	ranks_send(conversion->ranks, converter, reply);
	id_tables_clear(&tables);
}

static void ask_leader(struct conversion *conversion, struct id_tables *tables)
{
	AUTO_PACKET definitions = packet_new();

	definitions_pack(&conversion->registry->definitions, conversion->archive, definitions);
	ranks_send(conversion->ranks, 0, definitions);

	AUTO_PACKET reply = ranks_receive(conversion->ranks, 0);
	carry_tables(reply, tables);
}

/* For each process that is a definition's only user, and for NULL, an array of struct change. */
static GHashTable *list_changes(const struct definitions *definitions,
				const struct id_tables *tables)
{
	GHashTable *by_user =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < G_N_ELEMENTS(mapped_kinds); i++) {
		enum definition_kind kind = mapped_kinds[i].kind;
		bool strings = kind == DEFINED_EVENT_STRINGS;

		for (guint id = 0; id < tables->ids[kind]->len; id++) {
			const struct definition *row = definitions->rows[kind]->pdata[id];
			struct change change = { mapped_kinds[i].type,
						 strings ? row->words[0] : id };
			GArray *changes = g_hash_table_lookup(by_user, row->user);

			change.global = id_tables_map(tables, strings ? DEFINED_STRINGS : kind,
						      change.local);
			if (change.global == change.local)
				continue;
			if (!changes)
				g_hash_table_insert(
					by_user, (void *)row->user,
					changes = g_array_new(FALSE, FALSE, sizeof change));
			g_array_append_val(changes, change);
		}
	}
	return by_user;
}

static void add_changes(OTF2_IdMap **maps, const GArray *changes)
{
	for (guint i = 0; changes && i < changes->len; i++) {
		const struct change *change = &g_array_index(changes, struct change, i);

		if (!maps[change->type])
			maps[change->type] =
				OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, changes->len - i);
		OTF2_IdMap_AddIdPair(maps[change->type], change->local, change->global);
	}
}

static void map_process(const struct process *process, GHashTable *by_user)
{
	OTF2_IdMap *maps[OTF2_MAPPING_MAX] = { 0 };

	add_changes(maps, g_hash_table_lookup(by_user, NULL));
	add_changes(maps, g_hash_table_lookup(by_user, process));
	for (guint i = 0; i < process->tracks->len; i++)
		archive_map_ids(process->conversion->archive,
				((const struct track *)process->tracks->pdata[i])->location, maps);
	for (int type = 0; type < OTF2_MAPPING_MAX; type++)
		g_clear_pointer(&maps[type], OTF2_IdMap_Free);
}

static void note_length(void *user, void *changes, void *longest)
{
	*(uint64_t *)longest = MAX(*(uint64_t *)longest, ((GArray *)changes)->len);
}

/* The most items that a group of locations, or one of this converter's tables, may have. */
static uint64_t longest_list(const struct conversion *conversion, GHashTable *by_user)
{
	uint64_t changes = 0, threads = 0;

	g_hash_table_foreach(by_user, note_length, &changes);
	for (guint i = 0; i < conversion->everyone->len; i++)
		threads += ((const struct process *)conversion->everyone->pdata[i])->track_count;
	return MAX(2 * changes, threads);
}

void mapping_unify(struct conversion *conversion, struct id_tables *tables)
{
	if (!ranks_lead(conversion->ranks))
		ask_leader(conversion, tables);
	for (uint32_t other = 1;
	     ranks_lead(conversion->ranks) && other < ranks_count(conversion->ranks); other++)
		merge_from(conversion, other);

	g_autoptr(GHashTable) by_user = list_changes(&conversion->registry->definitions, tables);
	if (!archive_end_events(conversion->archive, longest_list(conversion, by_user)))
		return;
	for (guint i = 0; g_hash_table_size(by_user) && i < conversion->processes->len; i++)
		map_process(conversion->processes->pdata[i], by_user);
}
