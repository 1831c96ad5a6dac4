/* The loader searches the global scope and then the local one, which is the library that dlopen()
 * was asked for and its dependencies. RTLD_DEEPBIND swaps the two. */
#include "shim/scope.h"

#include "shim/dynamic.h"
#include "shim/objects.h"
#include "shim/real.h"
#include "shim/text.h"

#include <dlfcn.h>

/* ---- The loader's lock
 *
 * glibc has no call that takes it for us. But dlsym() holds it while it runs the resolver of an
 * indirect function, so the work is done in one. */

struct locked_call {
	void (*function)(void *);
	void *argument;
};

static SHIM_THREAD_LOCAL struct locked_call pending;

__attribute__((used)) static void (*run_pending(void))(void)
{
	struct locked_call call = pending;

	pending.function = NULL;
	if (call.function)
		call.function(call.argument);
	return (void (*)(void))run_pending;
}

SHIM_EXPORT void tracerun_shim_locked(void) __attribute__((ifunc("run_pending")));

void scope_run_locked(void (*function)(void *), void *argument)
{
	pending = (struct locked_call){ function, argument };
	/* The result is used, or this would be a tail call and the search would start at our
	 * caller. */
	void *volatile resolved = REAL(dlsym)(RTLD_DEFAULT, "tracerun_shim_locked");
	(void)resolved;
}

/* ---- RTLD_DEEPBIND
 *
 * glibc does not tell which objects have it. But every library refers to __cxa_finalize, and only
 * one that looks in its own dependencies first finds libc's and not ours. */

SHIM_EXPORT void __cxa_finalize(void *object);
SHIM_EXPORT void __cxa_finalize(void *object)
{
	REAL(__cxa_finalize)(object);
}

static bool prefers_local_scope(const struct link_map *user)
{
	struct dynamic_tables tables = dynamic_tables_of(user);

	for (size_t i = 0; i < tables.eager_count; i++) {
		const ElfW(Sym) *symbol = &tables.symbols[ELF64_R_SYM(tables.eager[i].r_info)];

		if (text_equal(tables.names + symbol->st_name, "__cxa_finalize"))
			return *(void **)(user->l_addr + tables.eager[i].r_offset) ==
			       (void *)REAL(__cxa_finalize);
	}
	return false;
}

/* ---- Searching */

/* How many objects the program started with. They have only the global scope, and stay loaded. */
static size_t first_objects;

void scope_note_start(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		first_objects++;
}

static void *look_up(void *handle, const char *name)
{
	void *address = REAL(dlsym)(handle, name);

	if (!address)
		dlerror(); /* Our failure is not the program's. */
	return address;
}

/* The global scope, from `first` on. What comes before us is searched by hand, since dlsym() would
 * take a program's own stub for a function, which it has if it is not position-independent. */
static void *find_globally(const struct link_map *first, const char *name)
{
	for (const struct link_map *map = first; map && map != object_of_shim();
	     map = map->l_next) {
		void *address = real_find_in(map, name);

		if (address)
			return address;
	}
	return look_up(RTLD_NEXT, name);
}

static bool came_with_program(const struct link_map *map)
{
	size_t earlier = 0;

	while ((map = map->l_prev))
		earlier++;
	return earlier < first_objects;
}

/* Only the first file of a name can have been loaded because another object needs that name. */
static bool is_dependency(const struct link_map *map)
{
	bool needed = false;

	for (const struct link_map *earlier = map->l_prev; earlier; earlier = earlier->l_prev) {
		if (text_equal(text_base_name(earlier->l_name), text_base_name(map->l_name)))
			return false;
		needed = needed || dynamic_needs(earlier, map);
	}
	return needed;
}

/* The library that dlopen() was asked for when `map` came: its dependencies follow it in the list.
 */
static const struct link_map *opened_with(const struct link_map *map)
{
	while (is_dependency(map))
		map = map->l_prev;
	return map;
}

/* Opening any other library than that one would run its constructors out of turn. */
static void *find_locally(const struct link_map *user, const char *name)
{
	const struct link_map *root = opened_with(user);
	void *handle =
		came_with_program(root) ? NULL : dlopen(root->l_name, RTLD_LAZY | RTLD_NOLOAD);
	void *address = handle ? look_up(handle, name) : NULL;

	if (handle)
		REAL(dlclose)(handle);
	return address;
}

void *scope_find(const struct link_map *user, const char *name)
{
	/* This spares the searches that are sure to fail, which would allocate. */
	if (!real_find(name))
		return NULL;

	void *global = find_globally(_r_debug.r_map, name);
	if (came_with_program(user) || (global && !prefers_local_scope(user)))
		return global;
	return find_locally(user, name) ?: global;
}

void *scope_find_default(const struct link_map *user, const char *name)
{
	void *function = scope_find(user, name);
	void *first = function ? look_up(_r_debug.r_map, name) : NULL;

	return first && object_map_at(first) == _r_debug.r_map ? NULL : function;
}

void *scope_find_next(const struct link_map *user, const char *name)
{
	return scope_precedes_wrappers(user) && user != object_of_shim()
		       ? find_globally(user->l_next, name)
		       : NULL;
}

void scope_keep_for(const struct link_map *user, const struct link_map *library)
{
	if (!came_with_program(library) && !dynamic_needs(user, library) &&
	    opened_with(user) != opened_with(library))
		dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD); /* Never closed. */
}

bool scope_precedes_wrappers(const struct link_map *map)
{
	const struct link_map *earlier = object_of_shim();

	while (earlier && earlier != map)
		earlier = earlier->l_prev;
	return earlier;
}
