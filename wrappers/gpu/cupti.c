#include "wrappers/gpu/cupti.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

struct cupti cupti;

struct search {
	bool (*works)(void);
	unsigned found;
	char runtime_toolkit[PATH_MAX];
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

	if (!name || name - object->dlpi_name >= PATH_MAX - (long)sizeof "/..")
		return false;
	memcpy(mempcpy(search->runtime_toolkit, object->dlpi_name,
		       (size_t)(name - object->dlpi_name)),
	       "/..", sizeof "/..");
	search->has_runtime_12 = strstr(name, ".so.12");
	return true;
}

static bool try_folder(struct search *search, const char *folder, const char *below, int flags)
{
	const char *const names[] = { "libcupti.so.13", "libcupti.so.12" };

	return try_file(search, folder, below, names[search->has_runtime_12], flags) ||
	       try_file(search, folder, below, names[!search->has_runtime_12], flags);
}

/* NVIDIA's installer, conda and pip each lay it out in their own way. */
static bool try_toolkit(struct search *search, const char *folder)
{
	return folder && *folder &&
	       (try_folder(search, folder, "/lib64/", 0) ||
		try_folder(search, folder, "/lib/", 0) ||
		try_folder(search, folder, "/extras/CUPTI/lib64/", 0) ||
		try_folder(search, folder, "/../cuda_cupti/lib/", 0));
}

unsigned cupti_find(bool (*works)(void))
{
	static struct search search;

	search = (struct search){ works };
	dl_iterate_phdr(note_runtime, &search);
	/* A process can have only one at work, so one that the program has loaded decides. */
	if (!try_folder(&search, "", "", RTLD_NOLOAD) && !search.found &&
	    !try_toolkit(&search, search.runtime_toolkit) &&
	    !try_toolkit(&search, getenv("CUDA_HOME")) &&
	    !try_toolkit(&search, getenv("CUDA_PATH")) && !try_folder(&search, "", "", 0))
		try_toolkit(&search, "/usr/local/cuda");
	dlerror();
	return search.found;
}
