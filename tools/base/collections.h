/* Operations on GLib's containers that its oldest supported version lacks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

static inline void list_extend(GPtrArray *list, const GPtrArray *more)
{
	for (guint i = 0; i < more->len; i++)
		g_ptr_array_add(list, more->pdata[i]);
}

/* The same, but takes over the items and frees `more`. */
static inline void list_absorb(GPtrArray *list, GPtrArray *more)
{
	list_extend(list, more);
	g_free(g_ptr_array_free(more, FALSE));
}

/* Frees a list of texts, and returns them as one that ends in NULL. */
static inline char **list_to_texts(GPtrArray *list)
{
	g_ptr_array_add(list, NULL);
	return (char **)g_ptr_array_free(list, FALSE);
}

/* Removes an entry without freeing it. `stored_key` and `value` may be NULL. */
static inline bool hash_take(GHashTable *table, const void *key, void **stored_key, void **value)
{
	return g_hash_table_lookup_extended(table, key, stored_key, value) &&
	       g_hash_table_steal(table, key);
}
