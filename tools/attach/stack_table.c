#include "tools/attach/stack_table.h"

#include "shim/format/observations.h"

#include <string.h>

struct stack_table {
	struct spool_writer *writer;
	GHashTable *stacks, *regions, *points; /* Ids. */
	uint32_t last_module, last_function;
};

struct stack_table *stack_table_new(struct spool_writer *writer)
{
	struct stack_table table = { writer, g_hash_table_new(NULL, NULL),
				     g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
				     .last_function = STACK_FUNCTION_FIRST - 1 };

	return g_memdup(&table, sizeof table);
}

void stack_table_free(struct stack_table *table)
{
	g_hash_table_unref(table->stacks);
	g_hash_table_unref(table->regions);
	g_hash_table_unref(table->points);
	g_free(table);
}

/* Returns whether `key` is new. Ids count from 1. */
static bool find_or_add(GHashTable *ids, uint64_t key, uint32_t *id)
{
	if ((*id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, GSIZE_TO_POINTER(key)))))
		return false;
	*id = g_hash_table_size(ids) + 1;
	return g_hash_table_insert(ids, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(*id));
}

static place_t place_in(struct stack_table *table, const struct live_object *object,
			uint64_t address)
{
	if (!object->identity->id && table->last_module + 1 < MODULE_OF_SCRIPTS) {
		object->identity->id = ++table->last_module;
		spool_writer_define(table->writer, DEFINE_MODULE, object->identity,
				    sizeof *object->identity, object->path);
	}
	return place_make(object->identity->id, address);
}

static uint32_t function_of(struct stack_table *table, struct live_frame *frame)
{
	if (!frame->object)
		return STACK_FUNCTION_UNKNOWN;
	if (!frame->id) {
		struct stack_function_definition function = {
			frame->id = ++table->last_function, 0,
			place_in(table, frame->object, frame->function),
			place_in(table, frame->object, frame->address)
		};

		spool_writer_define(table->writer, DEFINE_STACK_FUNCTION, &function,
				    sizeof function, NULL);
	}
	return frame->id;
}

static uint32_t stack_with(struct stack_table *table, uint32_t parent, uint32_t function)
{
	struct stack_definition stack = { 0, parent, function };

	/* GLib hashes only the low half of a key. */
	if (find_or_add(table->stacks, (uint64_t)function << 32 | (parent ^ function << 16),
			&stack.id))
		spool_writer_define(table->writer, DEFINE_STACK, &stack, sizeof stack, NULL);
	return stack.id;
}

static bool is_in_libc(const struct live_frame *frame)
{
	return frame->object && frame->object->is_libc;
}

uint32_t stack_table_stack(struct stack_table *table, const GPtrArray *frames, guint skipped,
			   bool is_whole)
{
	uint32_t stack = is_whole ? 0 : stack_with(table, 0, STACK_FUNCTION_MISSING);
	guint end = frames->len;

	/* Those that only start the program or the thread are left out. */
	while (is_whole && end > 1 && (end == frames->len || is_in_libc(frames->pdata[end - 1])))
		end--;
	for (guint i = end; i > skipped; i--)
		stack = stack_with(table, stack, function_of(table, frames->pdata[i - 1]));
	return stack;
}

uint32_t stack_table_point(struct stack_table *table, const GPtrArray *frames,
			   const struct seen_call *call)
{
	struct live_frame *caller = call->depth < frames->len ? frames->pdata[call->depth] : NULL;
	struct call_definition region = { 0, call->interface, call->role };
	struct point_definition point = { .site = caller && caller->object
							  ? place_in(table, caller->object,
								     caller->address + 1)
							  : 0 };

	if (find_or_add(table->regions, (uintptr_t)call->name, &region.region))
		spool_writer_define(table->writer, DEFINE_CALL, &region, sizeof region, call->name);
	point.region = region.region;
	if (find_or_add(table->points,
			(uint64_t)region.region << 32 | (caller ? function_of(table, caller) : 0),
			&point.id))
		spool_writer_define(table->writer, DEFINE_POINT, &point, sizeof point, NULL);
	return point.id;
}
