/* Points the references that loaded objects have to optional libraries at redirects (redirect.h),
 * and does the same for what dlsym() finds. */
#include "shim/dynamic.h"
#include "shim/install.h"
#include "shim/objects.h"
#include "shim/process.h"
#include "shim/real.h"
#include "shim/redirect.h"
#include "shim/scope.h"
#include "shim/sys.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)
#define RELOCATION(x86_64, aarch64) R_X86_64_##x86_64
#else
#define RELOCATION(x86_64, aarch64) R_AARCH64_##aarch64
#endif

/* A wrapped name that an object refers to. */
struct import {
	const char *name;
	const struct optional_interface *interface;
	const void *row;
};

static void *stub_or_warning(const struct redirect *redirect)
{
	static bool warned;

	if (redirect)
		return redirect_stub(redirect);
	if (!warned)
		shim_warn("this process has loaded MPI or OpenMP libraries at too many addresses, "
			  "so calls of the next ones are not traced",
			  NULL);
	warned = true;
	return NULL;
}

/* The stub to call in place of `function`, or NULL if it is to be left alone. Wrappers know only a
 * function's default version, and give way to what they could not have hidden by preloading. */
static void *stub_for(const struct import *import, void *function, const char *version)
{
	const struct link_map *library = function ? object_map_at(function) : NULL;

	if (!library || scope_precedes_wrappers(library))
		return NULL;

	struct dynamic_tables tables = dynamic_tables_of(library);
	const ElfW(Sym) *usual = dynamic_definition(&tables, import->name, NULL);
	const ElfW(Sym) *wanted =
		version ? dynamic_definition(&tables, import->name, version) : usual;

	if (!usual || !wanted || wanted->st_value != usual->st_value ||
	    ELF64_ST_TYPE(usual->st_info) != STT_FUNC ||
	    library->l_addr + usual->st_value != (uintptr_t)function)
		return NULL;
	return stub_or_warning(redirect_get(import->interface, import->row, function));
}

static bool import_named(const char *name, struct import *import)
{
	import->name = name;
	import->interface = redirect_interface_of(name, &import->row);
	return import->interface;
}

static bool import_of(const struct dynamic_tables *user, const ElfW(Rela) * relocation,
		      struct import *import)
{
	uint32_t type = ELF64_R_TYPE(relocation->r_info);
	const ElfW(Sym) *symbol = &user->symbols[ELF64_R_SYM(relocation->r_info)];

	return (type == RELOCATION(JUMP_SLOT, JUMP_SLOT) ||
		type == RELOCATION(GLOB_DAT, GLOB_DAT) || type == RELOCATION(64, ABS64)) &&
	       ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT &&
	       import_named(user->names + symbol->st_name, import);
}

/* ---- Calls that the loader would bind only when they are first made
 *
 * It would then write over our stub, so we have to bind them in its place. */

/* `found` says whether any library in the user's scope has the name. */
static void *stub_for_lazy(const struct dynamic_tables *user, const ElfW(Rela) * relocation,
			   const struct import *import, bool *found)
{
	void *function = scope_find(user->map, import->name);
	const struct link_map *library = function ? object_map_at(function) : NULL;

	/* Before glibc 2.36, dlsym() may give another version than the default. */
	function = library ? real_find_in(library, import->name) : function;

	void *stub = stub_for(import, function,
			      dynamic_wanted_version(user, ELF64_R_SYM(relocation->r_info)));

	if (stub)
		scope_keep_for(user->map, object_map_at(function));
	*found = function;
	return stub;
}

/* While no library has the name, its slot leads here: one may yet be opened with RTLD_GLOBAL. The
 * row is the relocation, the target the slot, and the state what the loader had put in the slot. */
static void bind_late(void *argument)
{
	const struct redirect *redirect = argument;
	struct dynamic_tables user = dynamic_tables_of(object_map_at(redirect->target));
	struct import import;
	bool found;
	void *stub = import_of(&user, redirect->row, &import)
			     ? stub_for_lazy(&user, redirect->row, &import, &found)
			     : NULL;

	__atomic_store_n((void **)redirect->target, stub ?: redirect->state, __ATOMIC_RELEASE);
}

static void *enter_unbound(struct redirect *redirect)
{
	scope_run_locked(bind_late, redirect);
	return __atomic_load_n((void **)redirect->target, __ATOMIC_ACQUIRE);
}

static void *stub_for_unbound(const ElfW(Rela) * relocation, void **slot)
{
	static const struct optional_interface unbound = { .enter = enter_unbound };
	struct redirect *redirect = redirect_get(&unbound, relocation, slot);

	if (redirect)
		redirect->state = *slot;
	return stub_or_warning(redirect);
}

/* ---- One object */

struct patching {
	struct dynamic_tables tables;
	struct loaded_object object;
	uintptr_t sealed_start, sealed_end; /* What the loader has made read-only. */
	bool unsealed;
};

static bool protect(const struct patching *patching, int access)
{
	return !SYS(mprotect, patching->sealed_start, patching->sealed_end - patching->sealed_start,
		    access);
}

static bool make_writable(struct patching *patching, void **slot)
{
	const ElfW(Phdr) *loaded = object_segment_at(&patching->object, PT_LOAD, slot);
	const ElfW(Phdr) *sealed = object_segment_at(&patching->object, PT_GNU_RELRO, slot);

	if (!loaded || !(loaded->p_flags & PF_W) || (uintptr_t)slot % sizeof *slot)
		return false;
	if (!sealed || patching->unsealed)
		return true;

	uintptr_t start = patching->object.bias + sealed->p_vaddr, page = getauxval(AT_PAGESZ);
	patching->sealed_start = start & -page;
	patching->sealed_end = (start + sealed->p_memsz) & -page;
	return patching->unsealed = protect(patching, PROT_READ | PROT_WRITE);
}

/* Until it is bound, a slot leads back into its own object's procedure linkage table. */
static bool awaits_binding(const struct patching *patching, const ElfW(Rela) * relocation,
			   const struct import *import, const void *value)
{
	return ELF64_R_TYPE(relocation->r_info) == RELOCATION(JUMP_SLOT, JUMP_SLOT) &&
	       object_segment_at(&patching->object, PT_LOAD, value) &&
	       value != real_find_in(patching->tables.map, import->name);
}

static void patch_slots(struct patching *patching, const ElfW(Rela) * relocations, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		void **slot = (void **)(patching->object.bias + relocations[i].r_offset), *stub;
		struct import import;
		bool found = true;

		if (!import_of(&patching->tables, &relocations[i], &import) ||
		    !make_writable(patching, slot))
			continue;
		if (awaits_binding(patching, &relocations[i], &import, *slot))
			stub = stub_for_lazy(&patching->tables, &relocations[i], &import, &found);
		else
			stub = stub_for(&import, *slot, NULL);
		if (!found)
			stub = stub_for_unbound(&relocations[i], slot);
		if (stub)
			__atomic_store_n(slot, stub, __ATOMIC_RELEASE);
	}
}

/* Doing it again changes nothing. Returns false if the loader has not finished with the object. */
static bool patch_object(const struct link_map *map)
{
	struct patching patching = { .tables = dynamic_tables_of(map) };

	if (!patching.tables.eager_count && !patching.tables.lazy_count)
		return true;
	if (!object_at(map->l_ld, &patching.object))
		return false;
	patch_slots(&patching, patching.tables.eager, patching.tables.eager_count);
	patch_slots(&patching, patching.tables.lazy, patching.tables.lazy_count);
	if (patching.unsealed)
		protect(&patching, PROT_READ);
	return true;
}

/* ---- New objects */

static unsigned long long loads_seen;
static const struct link_map *newest_seen;
static unsigned unloads_seen;

static const struct link_map *newest_object(void)
{
	const struct link_map *map = _r_debug.r_map;

	while (map->l_next)
		map = map->l_next;
	return map;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
	*(unsigned long long *)loads = info->dlpi_adds;
	return 1;
}

/* The loader appends to its list, so whatever is new is among the last. */
static void patch_new_objects(void *unused)
{
	const struct link_map *map = newest_object();
	unsigned long long loads = 0;
	bool finished = true;

	if (!loads_seen)
		scope_note_start();
	dl_iterate_phdr(count_loads, &loads);
	for (unsigned long long left = loads - loads_seen; left && map; left--, map = map->l_prev)
		finished &= patch_object(map);
	if (finished || !loads_seen) {
		loads_seen = loads;
		newest_seen = newest_object();
		unloads_seen = real_unloads;
	}
}

/* Each object's start-up code calls this before its constructors, if any library defines it; it is
 * meant for gprof. Wrapping dlopen() would be too late for the constructors, and would change its
 * search path, which it takes from its caller. */
SHIM_EXPORT void __gmon_start__(void);
SHIM_EXPORT void __gmon_start__(void)
{
	int saved_errno = errno;

	scope_run_locked(patch_new_objects, NULL);
	hooks_run(HOOK_MODULE_STARTING);
	errno = saved_errno;
}

/* ---- dlsym() and dladdr() */

struct query {
	void *handle;
	const void *caller;
	struct import import;
	void *stub;
};

static void answer_query(void *argument)
{
	struct query *query = argument;
	const char *name = query->import.name;
	void *function;

	/* A program that is built for gprof has its own __gmon_start__(). */
	if (loads_seen && (newest_seen != newest_object() || unloads_seen != real_unloads))
		patch_new_objects(NULL);
	if (!query->import.interface)
		return;

	const struct link_map *user = object_map_at(query->caller) ?: _r_debug.r_map;
	if (query->handle == RTLD_NEXT)
		function = scope_find_next(user, name);
	else if (query->handle == RTLD_DEFAULT)
		function = scope_find_default(user, name);
	else
		function = REAL(dlsym)(query->handle, name);
	query->stub = stub_for(&query->import, function, NULL);
	if (query->stub && query->handle == RTLD_DEFAULT)
		scope_keep_for(user, object_map_at(function));
}

/* For dlsym.S, in two registers: the result, or else the function that is to give it. */
struct dlsym_answer {
	void *result, *real;
};

struct dlsym_answer imports_dlsym(void *handle, const char *name, const void *caller);
struct dlsym_answer imports_dlsym(void *handle, const char *name, const void *caller)
{
	struct query query = { handle, caller };

	if (import_named(name, &query.import) || (handle != RTLD_DEFAULT && handle != RTLD_NEXT)) {
		int saved_errno = errno;

		scope_run_locked(answer_query, &query);
		errno = saved_errno;
	}
	return (struct dlsym_answer){ query.stub, REAL(dlsym) };
}

/* Programs ask where a function lies to learn which library they have. */
SHIM_EXPORT int dladdr(const void *address, Dl_info *info)
{
	return REAL(dladdr)(redirect_target(address), info);
}

SHIM_EXPORT int dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
	return REAL(dladdr1)(redirect_target(address), info, extra, flags);
}
