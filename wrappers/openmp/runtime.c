#include "wrappers/openmp/runtime.h"

#include "wrappers/openmp/frames.h"

static struct runtime *runtimes;
static unsigned last_index;

/* The linker puts libshim.so's code between this and its dynamic section. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

/* A function that every runtime has, in the library at `address`. */
static void *landmark_at(const void *address)
{
	const struct link_map *map = object_map_at(address);

	return map ? real_find_in(map, "GOMP_barrier") ?: real_find_in(map, "__kmpc_fork_call")
		   : NULL;
}

/* NULL if `function` lies in no runtime, but in a library of stubs. */
static struct runtime *runtime_of(const void *function)
{
	const void *landmark = landmark_at(function);
	struct loaded_object object;

	if (!landmark || !object_at(function, &object))
		return NULL;

	bool has_ompt = real_find_in(object_map_at(function), "__kmpc_fork_call");
	process_lock();
	struct runtime *runtime = runtimes;
	while (runtime && runtime->landmark != landmark)
		runtime = runtime->next;
	if (!runtime && (runtime = arena_take(sizeof *runtime))) {
		*runtime = (struct runtime){ object.start, object.end, landmark,
					     real_unloads, has_ompt,   runtimes };
		__atomic_store_n(&runtimes, runtime, __ATOMIC_RELEASE);
	}
	process_unlock();
	return runtime;
}

static const void *find_wrapper(const char *name)
{
	return text_starts_with(name, "GOMP_") || text_starts_with(name, "omp") ||
			       text_starts_with(name, "__kmpc_")
		       ? FIND_NAMED_WRAPPER(openmp_wrappers, name)
		       : NULL;
}

/* A tool's ompt_start_tool() is the one wrapped name that need not lie in a runtime. */
static void *enter_openmp(struct redirect *redirect)
{
	const struct named_wrapper *wrapper = redirect->row;

	redirect->state = runtime_of(redirect->target);
	return redirect->state || text_equal(wrapper->name, "ompt_start_tool")
		       ? redirect_with_details(redirect, wrapper->function)
		       : redirect_to(redirect, redirect->target);
}

OPTIONAL_INTERFACE(find_wrapper, enter_openmp);

static void *find_function(struct runtime *runtime, struct entry *entry)
{
	void *function = real_find_in(object_map_at(runtime->landmark), entry->name);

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

/* `code` must be in use. */
static bool is_in_runtime(const void *code)
{
	unsigned unloads = __atomic_load_n(&real_unloads, __ATOMIC_RELAXED);
	struct runtime *runtime = __atomic_load_n(&runtimes, __ATOMIC_ACQUIRE);

	for (; runtime; runtime = runtime->next) {
		if ((uintptr_t)code - runtime->start >= runtime->end - runtime->start)
			continue;
		if (__atomic_load_n(&runtime->unloads, __ATOMIC_RELAXED) == unloads)
			return true;
		if (landmark_at(code) == runtime->landmark) {
			__atomic_store_n(&runtime->unloads, unloads, __ATOMIC_RELAXED);
			return true;
		}
	}
	return false;
}

/* A body that ends in a jump to the runtime returns to our trampoline, or to the runtime. */
static const void *code_of(const char *call, bool in_runtime)
{
	bool in_shim = call >= __ehdr_start && call < (const char *)_DYNAMIC;
	const struct frame *top = in_shim || in_runtime ? frames_top() : NULL;

	return top && top->code ? top->code : call;
}

const void *runtime_code(const void *site)
{
	const char *call = site ? (const char *)site - 1 : NULL;

	return code_of(call, !call || is_in_runtime(call));
}

struct route runtime_route(const void *site)
{
	const struct redirect *redirect = this_redirect;
	const char *call = (const char *)site - 1;
	bool internal = is_in_runtime(call);

	return (struct route){ redirect->target, redirect->state, code_of(call, internal),
			       internal };
}
