#include "tools/convert/unify/definitions.h"

#include <string.h>

/* What each word of a row refers to: a letter of `letters`, or a dot for a plain number. The last
 * one stands for all further words. */
static const char *const layouts[DEFINITION_KINDS] = {
	[DEFINED_EVENT_STRINGS] = "s",     [DEFINED_REGIONS] = "ssss.", [DEFINED_ATTRIBUTES] = "s.",
	[DEFINED_PARAMETERS] = "s.",       [DEFINED_GROUPS] = ".",      [DEFINED_COMMS] = "sggc.",
	[DEFINED_METRIC_MEMBERS] = "sss.", [DEFINED_METRICS] = "..m",   [DEFINED_FILES] = "s",
	[DEFINED_HANDLES] = "sfch.",       [DEFINED_CONTEXTS] = "rx",
};

static const char letters[DEFINITION_KINDS] = {
	[DEFINED_STRINGS] = 's', [DEFINED_REGIONS] = 'r',        [DEFINED_GROUPS] = 'g',
	[DEFINED_COMMS] = 'c',   [DEFINED_METRIC_MEMBERS] = 'm', [DEFINED_FILES] = 'f',
	[DEFINED_HANDLES] = 'h', [DEFINED_CONTEXTS] = 'x',
};

static guint hash_row(const void *key)
{
	const struct definition *definition = key;
	guint hash = 0;

	for (size_t i = 0; i < definition->size / sizeof *definition->words; i++)
		hash = hash * 1000003 + definition->words[i];
	return hash;
}

static gboolean same_row(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return a->size == b->size && !memcmp(a->words, b->words, a->size);
}

void definitions_init(struct definitions *definitions)
{
	for (int kind = 0; kind < DEFINITION_KINDS; kind++) {
		definitions->rows[kind] = g_ptr_array_new_with_free_func(g_free);
		definitions->known[kind] = g_hash_table_new(hash_row, same_row);
	}
}

void definitions_clear(struct definitions *definitions)
{
	for (int kind = 0; kind < DEFINITION_KINDS; kind++) {
		g_hash_table_unref(definitions->known[kind]);
		g_ptr_array_unref(definitions->rows[kind]);
	}
}

uint32_t definitions_add(struct definitions *definitions, enum definition_kind kind,
			 const void *row, size_t size, const void *user)
{
	g_autofree struct definition *added = g_malloc(sizeof *added + size);
	GPtrArray *rows = definitions->rows[kind];

	*added = (struct definition){ user, rows->len, (uint32_t)size };
	memcpy(added->words, row, size);

	struct definition *known = g_hash_table_lookup(definitions->known[kind], added);
	if (known) {
		known->user = known->user == user ? user : NULL;
		return known->id;
	}
	g_hash_table_add(definitions->known[kind], added);
	g_ptr_array_add(rows, g_steal_pointer(&added));
	return rows->len - 1;
}

void id_tables_init(struct id_tables *tables)
{
	for (int kind = 0; kind < DEFINITION_KINDS; kind++)
		tables->ids[kind] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

void id_tables_clear(struct id_tables *tables)
{
	for (int kind = 0; kind < DEFINITION_KINDS; kind++)
		g_array_unref(tables->ids[kind]);
}

uint32_t id_tables_map(const struct id_tables *tables, enum definition_kind kind, uint32_t id)
{
	return id < tables->ids[kind]->len ? g_array_index(tables->ids[kind], uint32_t, id) : id;
}

void definitions_pack(const struct definitions *definitions, struct archive *archive,
		      struct packet *packet)
{
	GPtrArray *strings = archive_strings(archive);

	packet_number(packet, strings->len);
	for (guint id = 0; id < strings->len; id++)
		packet_text(packet, (char **)&strings->pdata[id]);
	for (int kind = DEFINED_STRINGS + 1; kind < DEFINITION_KINDS; kind++) {
		const GPtrArray *rows = definitions->rows[kind];

		packet_number(packet, rows->len);
		for (guint id = 0; id < rows->len; id++) {
			struct definition *definition = rows->pdata[id];

			packet_bytes(packet, definition->words,
				     packet_number(packet, definition->size));
		}
	}
}

static void map_row(const struct id_tables *tables, const char *layout, uint32_t *words,
		    size_t count)
{
	for (size_t i = 0; i < count; i++, layout += layout[1] != '\0') {
		const char *kind = memchr(letters, *layout, sizeof letters);

		if (kind)
			words[i] = id_tables_map(tables, kind - letters, words[i]);
	}
}

void definitions_merge(struct definitions *definitions, struct archive *archive,
		       struct packet *packet, struct id_tables *tables)
{
	for (uint64_t left = packet_number(packet, 0); left; left--) {
		g_autofree char *text = NULL;

		packet_text(packet, &text);

		uint32_t id = archive_string(archive, text);
		g_array_append_val(tables->ids[DEFINED_STRINGS], id);
	}
	for (int kind = DEFINED_STRINGS + 1; kind < DEFINITION_KINDS; kind++) {
		for (uint64_t left = packet_number(packet, 0); left; left--) {
			size_t size = packet_number(packet, 0);
			g_autofree uint32_t *words = g_malloc(size);

			packet_bytes(packet, words, size);
			map_row(tables, layouts[kind], words, size / sizeof *words);

			uint32_t id = definitions_add(definitions, kind, words, size, NULL);
			g_array_append_val(tables->ids[kind], id);
		}
	}
}
