#include "wrappers/gpu/cupti.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

struct cupti cupti;

struct search {
	bool (*works)(void);
	unsigned found;
	char runtime_folder[PATH_MAX];
	bool has_runtime_12;
};

static bool try_file(struct search *search, const char *folder, const char *below, const char *name,
		     int flags)
{
	static char path[PATH_MAX];
	struct text text = text_in(path, sizeof path);
	struct link_map *map = NULL;

	text_add(&text, folder);
	text_add(&text, below);
	text_add(&text, name);

	void *library = dlopen(path, RTLD_NOW | flags);
	bool is_whole = library && !dlinfo(library, RTLD_DI_LINKMAP, &map);

	/* Not dlsym(), which would give our own wrappers. */
#define FUNCTION(name, parameters) is_whole = is_whole && (cupti.name = real_find_in(map, #name));
	CUPTI_FUNCTIONS(FUNCTION)
#undef FUNCTION
	search->found += is_whole;
	return is_whole && search->works();
}

static int note_runtime(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;
	const char *name = strstr(object->dlpi_name, "/libcudart.so");

	if (!name || name - object->dlpi_name >= PATH_MAX)
		return false;
	memcpy(search->runtime_folder, object->dlpi_name, (size_t)(name - object->dlpi_name));
	search->has_runtime_12 = strstr(name, ".so.12");
	return true;
}

/* Beside the runtime, as conda and pip lay it out; on the loader's path; and in the toolkit. */
static bool try_places(struct search *search, const char *name)
{
	const char *const toolkits[] = { getenv("CUDA_HOME"), getenv("CUDA_PATH"),
					 "/usr/local/cuda" };
	const char *beside = search->runtime_folder;

	if (*beside && (try_file(search, beside, "/", name, 0) ||
			try_file(search, beside, "/../../cuda_cupti/lib/", name, 0) ||
			try_file(search, beside, "/../extras/CUPTI/lib64/", name, 0)))
		return true;
	if (try_file(search, "", "", name, 0))
		return true;
	for (size_t i = 0; i < sizeof toolkits / sizeof *toolkits; i++)
		if (toolkits[i] && *toolkits[i] &&
		    (try_file(search, toolkits[i], "/lib64/", name, 0) ||
		     try_file(search, toolkits[i], "/extras/CUPTI/lib64/", name, 0)))
			return true;
	return false;
}

unsigned cupti_find(bool (*works)(void))
{
	static struct search search;
	const char *const names[] = { "libcupti.so.13", "libcupti.so.12" };

	search = (struct search){ works };
	dl_iterate_phdr(note_runtime, &search);

	const char *first = names[search.has_runtime_12], *second = names[!search.has_runtime_12];
	/* A process can have only one at work, so one that the program has loaded decides. */
	if (!try_file(&search, "", "", first, RTLD_NOLOAD) &&
	    !try_file(&search, "", "", second, RTLD_NOLOAD) && !search.found &&
	    !try_places(&search, first))
		try_places(&search, second);
	dlerror();
	return search.found;
}
