/* --functions: has `tracerun` plan the patches of each object, before any of its code has run. */
#include "wrappers/patches/passage.h"
#include "wrappers/patches/returns.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

enum {
	MOST_AT_ONCE = 512,
	LONGEST_REQUEST = 100000, /* It is one argument of a command. */
	ARCH_SHADOW_STACK_STATUS = 0x5005,
};

struct request {
	char paths[LONGEST_REQUEST + PATH_MAX];
	struct text text;
	struct loaded_object objects[MOST_AT_ONCE];
	size_t count;
};

static void note_once(const char *sentence)
{
	static const char *latest;

	if (latest != sentence)
		definition_note(latest = sentence);
}

static const struct plan_item *after(const struct plan_item *item)
{
	return (const void *)((const char *)(item + 1) + item->size);
}

static void carry_out(const struct request *request, struct service_output plan)
{
	const struct plan_item *end = (const void *)((const char *)plan.data + plan.size);
	const struct loaded_object *object = NULL;

	for (const struct plan_item *item = plan.data, *next; item < end; item = next) {
		size_t count = 1;

		for (next = after(item);
		     item->kind == PLAN_PATCH && next < end && next->kind == PLAN_PATCH;
		     next = after(next))
			count++;
		if (item->kind == PLAN_OBJECT)
			object = &request->objects[*(const uint64_t *)(item + 1)];
		else if (item->kind == PLAN_NOTE)
			definition_note((const char *)(item + 1));
		else if (item->kind == PLAN_GLOB)
			definition_put(DEFINE_GLOB, item + 1, item->size, NULL, 0);
		else if (object && !trampolines_install(object, item, count))
			note_once(
				"--functions could not patch some of its code: the system forbids "
				"writing to code, or there was no free address near it");
	}
}

static void ask(struct request *request)
{
	struct service_output plan;

	process_lock();
	if (service_run(SERVICE_PATCHES, job_folder(), request->paths, &plan))
		carry_out(request, plan);
	else
		note_once("--functions could not read some of its code");
	process_unlock();
	memory_unmap(plan.data, plan.size);
	text_shorten(&request->text, request->count = 0);
}

/* Its module is defined, so that the converter can look there for names like a glob's. */
static void add_object(struct request *request, const struct link_map *map)
{
	struct module *module = module_at(map->l_ld);

	if (!module || strchr(module_path(module), '\n') ||
	    !object_at(map->l_ld, &request->objects[request->count]))
		return;
	module_place(module, map->l_ld);
	text_add(&request->text, module_path(module));
	text_add(&request->text, "\n");
	if (++request->count == MOST_AT_ONCE || request->text.length > LONGEST_REQUEST)
		ask(request);
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
	*(unsigned long long *)loads = info->dlpi_adds;
	return 1;
}

static void patch_latest(const struct link_map *map, unsigned long long count,
			 const struct link_map *older)
{
	struct request *request = memory_map(sizeof *request);

	if (!request)
		return;
	request->text = text_in(request->paths, sizeof request->paths);
	for (; count && map && map != older; count--, map = map->l_prev)
		add_object(request, map);
	if (request->count)
		ask(request);
	memory_unmap(request, sizeof *request);
}

/* The loader appends to its list. Its count includes loads that failed, and after an unloading the
 * entry that was last may be in use again. */
static void patch_objects_since_last(bool are_wanted)
{
	static unsigned long long loads_seen;
	static const struct link_map *last_seen;
	static unsigned unloads_seen;
	const struct link_map *last = _r_debug.r_map;
	unsigned long long loads = 0;

	dl_iterate_phdr(count_loads, &loads);
	while (last->l_next)
		last = last->l_next;
	if (are_wanted && loads != loads_seen)
		patch_latest(last, loads - loads_seen,
			     unloads_seen == real_unloads ? last_seen : NULL);
	loads_seen = loads;
	last_seen = last;
	unloads_seen = real_unloads;
}

static bool prepare(void)
{
#ifdef __x86_64__
	unsigned eax, ebx, ecx = 0, edx;
	uint64_t shadow_stack = 0;

	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	passage_has_xsave = ecx & bit_OSXSAVE;
	SYS(arch_prctl, ARCH_SHADOW_STACK_STATUS, &shadow_stack);
	if (shadow_stack)
		note_once("--functions patched nothing, since it has a shadow stack");
	else if (return_stubs_load())
		return true;
	else
		note_once(
			"--functions patched nothing: lib/tracerun/returns.so could not be loaded");
#endif
	return false;
}

/* The loader calls it, so one thread at a time. As for the unwinder, libc must have started. */
__attribute__((constructor)) static void patch_new_objects(void)
{
	static bool tried, ready;
	int saved_errno = errno;

	if (!environ || process_mode() != PROCESS_TRACED || !settings.patches_functions ||
	    !(settings.interfaces & INTERFACE_FUNCTIONS))
		return;

	struct mute earlier = span_mute(MUTE_ALL);
	if (!tried) {
		tried = true;
		ready = prepare();
	}
	/* MPI opens dozens of plug-ins for itself, and each request takes milliseconds. */
	if (ready)
		patch_objects_since_last(earlier.interfaces == MUTE_ALL ||
					 !(earlier.interfaces & INTERFACE_MPI));
	span_unmute(earlier);
	errno = saved_errno;
}
SHIM_HOOK(HOOK_MODULE_STARTING, patch_new_objects);
