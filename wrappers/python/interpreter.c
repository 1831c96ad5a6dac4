#include "wrappers/python/interpreter.h"

#include <fcntl.h>
#include <limits.h>

struct interpreter interpreter;

static const struct link_map *last_searched;
static unsigned unloads_at_search;
static bool is_unknown;

/* A program may have its own copy of a library's variable. */
static uintptr_t address_of(const struct link_map *map, const char *name)
{
	return (uintptr_t)(real_find_in(_r_debug.r_map, name) ?: real_find_in(map, name));
}

/* 0 if it is not known. Before 3.11, only the functions that came with a version show it. */
static unsigned minor_version(const struct link_map *map)
{
	const unsigned long *version = real_find_in(map, "Py_Version");

	if (real_find_in(map, "_Py_DecRefShared")) /* Free-threaded. */
		return 0;
	if (version)
		return *version >> 24 == 3 ? (uint8_t)(*version >> 16) : 0;
	return real_find_in(map, "PyAIter_Check")     ? 10
	       : real_find_in(map, "PyFrame_GetBack") ? 9
						      : 0;
}

static bool is_only_python(const struct link_map *map)
{
	static char path[PATH_MAX];

	if (map->l_name[0])
		return text_starts_with(text_base_name(map->l_name), "libpython");
	SYS(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
	return strstr(text_base_name(path), "python");
}

static void note_if_unknown(void)
{
	if (is_unknown)
		definition_note(
			"only native frames are shown of its Python, which is free-threaded "
			"or not one of 3.9 to 3.15");
}

static bool adopt(const struct link_map *map, void *evaluator)
{
	struct dynamic_tables tables = dynamic_tables_of(map);
	const ElfW(Sym) *runtime = dynamic_definition(&tables, "_PyRuntime", NULL);
	struct loaded_object object;

	if (!runtime || !object_at(evaluator, &object))
		return false;

	struct interpreter found = {
		.runtime = address_of(map, "_PyRuntime"),
		.layout = python_layout_of(minor_version(map)),
		.start = object.start,
		.end = object.end,
		.is_whole_object = is_only_python(map),
		.is_library = map->l_name[0],
		.evaluator = (uintptr_t)evaluator,
		.code_type = address_of(map, "PyCode_Type"),
		.text_type = address_of(map, "PyUnicode_Type"),
		.bytes_type = address_of(map, "PyBytes_Type"),
		.thread_state = real_find_in(map, "PyGILState_GetThisThreadState"),
		.is_initialized = real_find_in(map, "Py_IsInitialized"),
		.line_at = real_find_in(map, "PyCode_Addr2Line"),
	};
	if (!found.layout || !found.thread_state || !found.is_initialized || !found.line_at)
		return false;
	interpreter = found;
	__atomic_store_n(&interpreter.runtime_size, runtime->st_size, __ATOMIC_RELEASE);
	return true;
}

/* The loader calls it, so one thread at a time. */
static void search_new_objects(void)
{
	if (unloads_at_search != real_unloads)
		last_searched = NULL;
	unloads_at_search = real_unloads;
	for (const struct link_map *map = last_searched ? last_searched->l_next : _r_debug.r_map;
	     map && !interpreter_is_known() && !is_unknown; map = map->l_next) {
		void *evaluator = real_find_in(map, "_PyEval_EvalFrameDefault");

		last_searched = map;
		if (evaluator && !adopt(map, evaluator)) {
			is_unknown = true;
			note_if_unknown();
		}
	}
}
SHIM_HOOK(HOOK_MODULE_STARTING, search_new_objects);
SHIM_HOOK(HOOK_PROCESS_START, note_if_unknown);

static void forget_if_unloaded(void)
{
	if (interpreter_is_known() && !object_exists_at((const void *)interpreter.evaluator))
		__atomic_store_n(&interpreter.runtime_size, 0, __ATOMIC_RELEASE);
}
SHIM_HOOK(HOOK_UNLOADING_ENDS, forget_if_unloaded);
