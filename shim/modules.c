#include "shim/modules.h"

#include "shim/arena.h"
#include "shim/definitions.h"
#include "shim/job.h"
#include "shim/objects.h"
#include "shim/point_table.h"
#include "shim/process.h"
#include "shim/service.h"
#include "shim/sys.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum {
	MOST_MODULES = MODULE_OF_SCRIPTS - 1
};

/* Never freed, so that the list can be walked without the lock. */
struct module {
	struct module *next;
	uintptr_t bias;
	bool loaded, filter_known;
	struct service_output excluded; /* Sorted addresses in the file. */
	const char *loader_name;
	const char *path;
	struct module_definition definition; /* Its id is 0 until it is in this spool. */
};

static struct module *modules;
static uint32_t last_id;

static void modules_reset(void)
{
	last_id = 0;
	for (struct module *module = modules; module; module = module->next)
		module->definition.id = 0;
}
SHIM_HOOK(HOOK_RECORDER_RESET, modules_reset);

static bool is_same(const struct module *module, const struct loaded_object *object)
{
	const struct module_definition *known = &module->definition;
	uint8_t id[sizeof known->build_id];

	return known->start == object->start && known->end == object->end &&
	       !strcmp(module->loader_name, object->name) &&
	       object_build_id(object, id, sizeof id) == known->build_id_size &&
	       !memcmp(id, known->build_id, known->build_id_size);
}

static const char *keep_text(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = arena_take(size);

	return copy ? memcpy(copy, text, size) : "";
}

/* Under the lock, which guards the buffer: a thread's stack may be too small for it. */
static const char *absolute_path(const char *loader_name)
{
	static char buffer[PATH_MAX];
	struct text path = text_in(buffer, sizeof buffer);

	if (!loader_name[0]) {
		long length =
			SYS(readlinkat, AT_FDCWD, "/proc/self/exe", buffer, sizeof buffer - 1);

		text_shorten(&path, length > 0 ? (size_t)length : 0);
	} else if (loader_name[0] != '/' && SYS(getcwd, buffer, sizeof buffer) > 0) {
		path.length = strlen(buffer);
		text_add(&path, "/");
	}
	text_add(&path, loader_name);
	return keep_text(buffer);
}

static struct module *add_module(const struct loaded_object *object)
{
	struct module *module = arena_take(sizeof *module);
	struct stat status = { 0 };

	if (!module)
		return NULL;

	struct module_definition *definition = &module->definition;
	module->bias = object->bias;
	module->loader_name = keep_text(object->name);
	module->path = absolute_path(object->name);
	definition->start = object->start;
	definition->end = object->end;
	definition->build_id_size = (uint32_t)object_build_id(object, definition->build_id,
							      sizeof definition->build_id);
	SYS(newfstatat, AT_FDCWD, object->name[0] ? module->path : "/proc/self/exe", &status, 0);
	definition->file_size = (uint64_t)status.st_size;
	definition->modified_ns =
		status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
	module->next = modules;
	__atomic_store_n(&modules, module, __ATOMIC_RELEASE);
	return module;
}

/* Under the lock. */
static void forget(struct module *module)
{
	module->loaded = false;
	point_table_forget(module->definition.start, module->definition.end);
}

/* Those that lay where `object` now is. */
static void forget_replaced(const struct loaded_object *object)
{
	for (struct module *module = modules; module; module = module->next)
		if (module->loaded && module->definition.start < object->end &&
		    object->start < module->definition.end)
			forget(module);
}

struct module *module_at(const void *address)
{
	struct loaded_object object;

	if (!address || process_mode() != PROCESS_TRACED || !object_at(address, &object))
		return NULL;

	process_lock();
	struct module *module = modules;
	/* Without a build id, a file that is loaded again may have been rebuilt meanwhile. */
	while (module &&
	       !((module->loaded || module->definition.build_id_size) && is_same(module, &object)))
		module = module->next;
	if (!module || !module->loaded)
		forget_replaced(&object);
	if (module || (module = add_module(&object)))
		module->loaded = true;
	process_unlock();
	return module;
}

const char *module_path(const struct module *module)
{
	return module->path;
}

place_t module_place(struct module *module, const void *address)
{
	if (module && !__atomic_load_n(&module->definition.id, __ATOMIC_ACQUIRE)) {
		process_lock();
		struct module_definition definition = module->definition;
		if (!definition.id && last_id < MOST_MODULES) {
			definition.id = last_id + 1;
			if (definition_put(DEFINE_MODULE, &definition, sizeof definition,
					   module->path, strlen(module->path) + 1))
				__atomic_store_n(&module->definition.id, ++last_id,
						 __ATOMIC_RELEASE);
		}
		process_unlock();
	}
	if (!module || !module->definition.id)
		return place_make(0, (uintptr_t)address);
	return place_make(module->definition.id, (uintptr_t)address - module->bias);
}

bool module_excludes(struct module *module, const void *address)
{
	if (!module || !settings.filtered)
		return false;

	/* Names need libelf and a demangler, so `tracerun` matches them, once for each module. */
	process_lock();
	if (!module->filter_known)
		service_run(SERVICE_FILTER, job_folder(), module->path, &module->excluded);
	module->filter_known = true;
	process_unlock();

	const uint64_t *excluded = module->excluded.data;
	uint64_t wanted = (uintptr_t)address - module->bias;
	size_t count = module->excluded.size / sizeof *excluded, low = 0;

	for (size_t high = count; low < high;) {
		size_t middle = (low + high) / 2;

		if (excluded[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && excluded[low] == wanted;
}

void modules_forget_unloaded(void)
{
	struct module *module = __atomic_load_n(&modules, __ATOMIC_ACQUIRE);
	bool any = false;

	for (; module; module = module->next) {
		if (!module->loaded ||
		    object_is_loaded((const void *)module->definition.start, module->loader_name))
			continue;
		process_lock();
		forget(module);
		process_unlock();
		any = true;
	}
	if (any)
		hooks_run(HOOK_MODULE_UNLOADED);
}

place_t place_of(const void *address)
{
	return module_place(module_at(address), address);
}
