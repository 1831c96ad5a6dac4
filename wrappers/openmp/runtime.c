#include "wrappers/openmp/runtime.h"

#include "shim/objects.h"
#include "wrappers/openmp/frames.h"
#include "wrappers/openmp/imports.h"

/* The runtime that the code in one loaded object uses. Never freed. */
struct binding {
	uintptr_t start, end;
	unsigned unloads; /* It holds while real_unloads has this value. */
	struct runtime *runtime;
	bool is_runtime, is_shim;
	struct binding *next;
};

static struct runtime stubs;
static struct runtime *runtimes;
static struct binding *bindings;
static unsigned last_index;
/* A runtime that the program starts with is in the global scope, where everyone finds it. */
static const struct link_map *global_runtime;

static void *landmark_of(const struct link_map *map)
{
	return map == object_of_shim() ? NULL : real_find_in(map, "GOMP_barrier") ?:
		real_find_in(map, "__kmpc_fork_call");
}

static const struct link_map *next_runtime(const struct link_map *map)
{
	while (map && (map = map->l_next) && !landmark_of(map))
		continue;
	return map;
}

__attribute__((constructor)) static void note_global_runtime(void)
{
	global_runtime = next_runtime(object_of_shim());
}

static const struct link_map *runtime_map_for(const struct link_map *caller)
{
	const struct link_map *first = next_runtime(object_of_shim());

	if (!caller || first == global_runtime || !next_runtime(first))
		return first;
	for (const struct link_map *map = first; map; map = next_runtime(map))
		if (map == caller || imports_bound_to(caller, map))
			return map;
	for (const struct link_map *map = first; map; map = next_runtime(map))
		if (imports_need(caller, map))
			return map;
	return first;
}

/* Under the process's lock. */
static struct runtime *runtime_of(const struct link_map *map)
{
	const void *landmark = map ? landmark_of(map) : NULL;
	struct runtime *runtime = runtimes;

	while (runtime && (runtime->map != map || runtime->landmark != landmark))
		runtime = runtime->next;
	if (!runtime && map && (runtime = memory_keep(sizeof *runtime))) {
		*runtime = (struct runtime){ map, landmark, real_find_in(map, "__kmpc_fork_call"),
					     runtimes };
		runtimes = runtime;
	}
	return runtime ?: &stubs;
}

static const struct link_map *map_of(const struct loaded_object *object)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && (map->l_name != object->name || map->l_addr != object->bias))
		map = map->l_next;
	return map;
}

static void remember(const struct binding *found)
{
	struct binding *binding = bindings;

	while (binding && !(binding->start == found->start && binding->end == found->end &&
			    binding->runtime == found->runtime))
		binding = binding->next;
	if (binding) {
		__atomic_store_n(&binding->unloads, found->unloads, __ATOMIC_RELAXED);
	} else if ((binding = memory_keep(sizeof *binding))) {
		*binding = *found;
		binding->next = bindings;
		__atomic_store_n(&bindings, binding, __ATOMIC_RELEASE);
	}
}

static struct binding bind(const void *site, unsigned unloads)
{
	/* Code from a just-in-time compiler lies in no object. */
	uintptr_t page = (uintptr_t)site & -(uintptr_t)SPOOL_UNIT;
	struct loaded_object object;
	bool loaded = object_at(site, &object);
	const struct link_map *caller = loaded ? map_of(&object) : NULL;
	const struct link_map *map = runtime_map_for(caller);
	struct binding binding = { .start = loaded ? object.start : page,
				   .end = loaded ? object.end : page + SPOOL_UNIT,
				   .unloads = unloads,
				   .is_runtime = caller && caller == map,
				   .is_shim = caller == object_of_shim() };

	process_lock();
	binding.runtime = runtime_of(map);
	remember(&binding);
	process_unlock();
	return binding;
}

SHIM_INLINE struct binding binding_at(const void *site)
{
	unsigned unloads = __atomic_load_n(&real_unloads, __ATOMIC_RELAXED);
	const struct binding *binding = __atomic_load_n(&bindings, __ATOMIC_ACQUIRE);

	for (; binding; binding = binding->next)
		if ((uintptr_t)site - binding->start < binding->end - binding->start &&
		    __atomic_load_n(&binding->unloads, __ATOMIC_RELAXED) == unloads)
			return *binding;
	return bind(site, unloads);
}

static void *find_function(struct runtime *runtime, struct entry *entry)
{
	void *function = runtime->map ? real_find_in(runtime->map, entry->name) : NULL;

	if (!function)
		return real_find(entry->name);
	process_lock();
	if (!entry->index && last_index + 1 < MOST_ENTRIES)
		__atomic_store_n(&entry->index, ++last_index, __ATOMIC_RELAXED);
	if (entry->index)
		__atomic_store_n(&runtime->functions[entry->index], function, __ATOMIC_RELAXED);
	process_unlock();
	return function;
}

void *runtime_function(struct runtime *runtime, struct entry *entry)
{
	unsigned index = __atomic_load_n(&entry->index, __ATOMIC_RELAXED);

	return __atomic_load_n(&runtime->functions[index], __ATOMIC_RELAXED)
		       ?: find_function(runtime, entry);
}

/* A body that ends in a jump to the runtime returns to our trampoline, or to the runtime. */
static const void *code_of(const void *call, const struct binding *binding)
{
	const struct frame *top = binding->is_shim || binding->is_runtime ? frames_top() : NULL;

	return top && top->code ? top->code : call;
}

const void *runtime_code(const void *site)
{
	if (!site)
		return code_of(NULL, &(struct binding){ .is_runtime = true });

	const void *call = (const char *)site - 1;
	struct binding binding = binding_at(call);
	return code_of(call, &binding);
}

struct route runtime_route(struct entry *entry, const void *site)
{
	const void *call = (const char *)site - 1;
	struct binding binding = binding_at(call);
	const void *code = code_of(call, &binding);
	struct runtime *runtime = binding.is_shim ? binding_at(code).runtime : binding.runtime;

	return (struct route){ runtime_function(runtime, entry), runtime, code,
			       binding.is_runtime };
}
