#include "tools/convert/interfaces/pthread/lock_properties.h"

#include "tools/base/text.h"
#include "tools/convert/core/track.h"
#include "tools/convert/unify/layout.h"
#include "tools/otf2/vocabulary.h"

enum {
	SMALLEST_PAGE = 4096
};

/* A lock in shared memory. Its place in a page is the same wherever that is mapped. */
struct shared_lock {
	const char *host;
	uint32_t mark, offset;
	uint32_t number, users;
};

/* The locks that the report shows as one row. */
struct group {
	uint32_t first;
	uint64_t lives, counted;
};

static guint hash_shared(const void *key)
{
	return ((const struct shared_lock *)key)->mark;
}

static gboolean same_shared(const void *left, const void *right)
{
	const struct shared_lock *a = left, *b = right;

	return a->mark == b->mark && a->offset == b->offset && g_str_equal(a->host, b->host);
}

static struct shared_lock key_of(const struct process *process, const struct stored_lock *stored)
{
	return (struct shared_lock){ process->host, stored->shared_mark,
				     stored->definition.address % SMALLEST_PAGE };
}

GHashTable *shared_locks_new(void)
{
	return g_hash_table_new_full(hash_shared, same_shared, g_free, NULL);
}

void shared_locks_add(GHashTable *shared, const struct process *process, const GArray *locks)
{
	for (guint i = 0; i < locks->len; i++) {
		struct shared_lock wanted =
			key_of(process, &g_array_index(locks, struct lock, i).stored);
		struct shared_lock *lock = g_hash_table_lookup(shared, &wanted);

		if (!wanted.mark)
			continue;
		if (!lock) {
			wanted.number = g_hash_table_size(shared) + 1;
			g_hash_table_add(shared, lock = g_memdup2(&wanted, sizeof wanted));
		}
		lock->users++;
	}
}

static void write_number(const struct process *process, OTF2_GlobalDefWriter *writer,
			 const char *property, uint32_t id, uint64_t value)
{
	g_autofree char *key = g_strdup_printf("%s%u", property, id);

	layout_write_number(process, writer, key, value);
}

/* NULL if the lock needs none. */
static char *name_of(const struct process *process, place_t address, uint64_t lives)
{
	struct source_place place = { 0 };
	GString *name = g_string_new(NULL);

	if (place_module(address))
		place = process_describe(process, address, SOURCE_NAME);
	if (lives > 1) {
		g_autofree char *count = text_count(lives);

		g_string_printf(name, "%s locks%s", count, place.symbol ? " in turn at " : "");
	}
	if (place.symbol)
		g_string_append(name, place.name);
	if (place.symbol && place.offset)
		g_string_append_printf(name, "+0x%" G_GINT64_MODIFIER "x", place.offset);
	return g_string_free(name, !name->len);
}

static void write_group(const struct process *process, OTF2_GlobalDefWriter *writer,
			const struct group *group, place_t address)
{
	g_autofree char *name = name_of(process, address, group->lives);

	if (name) {
		g_autofree char *key = g_strdup_printf(PROPERTY_LOCK_NAME "%u", group->first);

		layout_write_text(process, writer, key, name);
	}
	if (group->counted)
		write_number(process, writer, PROPERTY_COUNTED_ACQUISITIONS, group->first,
			     group->counted);
}

static bool has_counted_calls(const struct process *process)
{
	for (guint i = 0; i < process->tracks->len; i++)
		if (((const struct track *)process->tracks->pdata[i])->counted->len)
			return true;
	return false;
}

/* The first lock of the group that lock `id` is in. The series of one call site form a group,
 * unless they are at a symbol. `firsts` has those of the earlier locks. */
static uint32_t first_in_group(GHashTable *firsts, const struct stored_lock *stored, uint32_t id)
{
	void *site = GUINT_TO_POINTER(stored->series);

	if (!site || place_module(stored->definition.address))
		return id;
	if (!g_hash_table_contains(firsts, site))
		g_hash_table_insert(firsts, site, GUINT_TO_POINTER(id));
	return GPOINTER_TO_UINT(g_hash_table_lookup(firsts, site));
}

bool lock_properties_write(struct process *process, const GArray *locks, GHashTable *shared,
			   OTF2_GlobalDefWriter *writer)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	g_autofree struct group *groups = g_new0(struct group, locks->len + 1);
	bool throttled = has_counted_calls(process), complete = true;

	for (guint id = 1; id <= locks->len; id++) {
		const struct lock *lock = &g_array_index(locks, struct lock, id - 1);
		uint64_t acquisitions = lock->stored.definition.acquisitions;
		uint32_t first = first_in_group(firsts, &lock->stored, id);
		struct shared_lock key = key_of(process, &lock->stored);
		const struct shared_lock *common = g_hash_table_lookup(shared, &key);

		groups[first].first = first;
		groups[first].lives += lock->stored.lives;
		if (throttled && acquisitions > lock->recorded) {
			groups[first].counted += acquisitions - lock->recorded;
			complete = false;
		}
		if ((lock->stored.series || lock->stored.lives > 1) &&
		    (first == id || lock->recorded))
			write_number(process, writer, PROPERTY_LOCK_GROUP, id, first);
		if (common && common->users > 1)
			write_number(process, writer, PROPERTY_SHARED_LOCK, id, common->number);
	}
	for (guint id = 1; id <= locks->len; id++)
		if (groups[id].first)
			write_group(process, writer, &groups[id],
				    g_array_index(locks, struct lock, id - 1)
					    .stored.definition.address);
	return complete;
}
