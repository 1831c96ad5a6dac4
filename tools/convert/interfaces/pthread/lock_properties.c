#include "tools/convert/interfaces/pthread/lock_properties.h"

#include "tools/base/text.h"
#include "tools/convert/core/catalogue.h"
#include "tools/convert/core/track.h"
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

static void add_users(GHashTable *shared, struct shared_lock wanted, uint32_t users)
{
	struct shared_lock *lock = g_hash_table_lookup(shared, &wanted);

	if (!lock)
		g_hash_table_add(shared, lock = g_memdup(&wanted, sizeof wanted));
	lock->users += users;
}

void shared_locks_add(GHashTable *shared, const struct process *process, const GArray *locks)
{
	for (guint i = 0; i < locks->len; i++) {
		const struct stored_lock *stored = &g_array_index(locks, struct lock, i).stored;

		if (stored->shared_mark)
			add_users(shared, key_of(process, stored), 1);
	}
}

struct lock_exchange {
	GHashTable *shared;
	GArray *own; /* As they were before any came from other converters. */
};

static void carry_locks(struct packet *packet, uint32_t from, void *data)
{
	const struct lock_exchange *exchange = data;
	uint64_t count = packet_number(packet, exchange->own->len);

	for (guint i = 0; i < count; i++) {
		struct shared_lock lock = { 0 };

		if (!packet->received)
			lock = g_array_index(exchange->own, struct shared_lock, i);

		g_autofree char *host = g_strdup(lock.host);
		packet_text(packet, &host);
		packet_value(packet, lock);
		if (packet->received)
			add_users(exchange->shared,
				  (struct shared_lock){ g_intern_string(host), lock.mark,
							lock.offset },
				  lock.users);
	}
}

static int compare_shared(const void *left, const void *right)
{
	const struct shared_lock *a = left, *b = right;

	if (a->mark != b->mark)
		return a->mark < b->mark ? -1 : 1;
	return a->offset != b->offset ? (int)(a->offset - b->offset) : strcmp(a->host, b->host);
}

static void copy_lock(void *lock, void *same, void *copies)
{
	g_array_append_vals(copies, lock, 1);
}

void shared_locks_number(GHashTable *shared, const struct ranks *ranks)
{
	g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct shared_lock));
	uint32_t number = 0;

	g_hash_table_foreach(shared, copy_lock, own);
	ranks_share(ranks, carry_locks, &(struct lock_exchange){ shared, own });

	g_autoptr(GList) all = g_list_sort(g_hash_table_get_keys(shared), compare_shared);
	for (const GList *item = all; item; item = item->next)
		((struct shared_lock *)item->data)->number = ++number;
}

static void set_number(struct process *process, const char *property, uint32_t id, uint64_t value)
{
	g_autofree char *key = g_strdup_printf("%s%u", property, id);

	process_set_number(process, key, value);
}

/* NULL if the lock needs none. */
static char *name_of(const struct process *process, place_t address, uint64_t lives)
{
	g_autofree char *variable = process_name_variable(process, address);
	g_autofree char *count = text_count(lives);

	if (lives <= 1)
		return g_steal_pointer(&variable);
	return g_strconcat(count, " locks", variable ? " in turn at " : "", variable, NULL);
}

static void describe_group(struct process *process, const struct group *group, place_t address)
{
	g_autofree char *name = name_of(process, address, group->lives);

	if (name) {
		g_autofree char *key = g_strdup_printf(PROPERTY_LOCK_NAME "%u", group->first);

		process_set_text(process, key, name);
	}
	if (group->counted)
		set_number(process, PROPERTY_COUNTED_ACQUISITIONS, group->first, group->counted);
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

bool locks_describe(struct process *process, const GArray *locks, GHashTable *shared)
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
			set_number(process, PROPERTY_LOCK_GROUP, id, first);
		if (common && common->users > 1)
			set_number(process, PROPERTY_SHARED_LOCK, id, common->number);
	}
	for (guint id = 1; id <= locks->len; id++)
		if (groups[id].first)
			describe_group(process, &groups[id],
				       g_array_index(locks, struct lock, id - 1)
					       .stored.definition.address);
	return complete;
}
