/* Gives regions one identity and an activity, however their writer labelled them. */
#include "tools/otf2/read/input.h"

#include <string.h>

static guint hash_region(const void *key)
{
	const struct region *region = key;

	return g_str_hash(region->name) + region->line;
}

static gboolean same_region(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return a->line == b->line && a->role == b->role && g_str_equal(a->name, b->name) &&
	       g_str_equal(a->file, b->file) && g_str_equal(a->description, b->description);
}

GHashTable *regions_table_new(void)
{
	return g_hash_table_new(hash_region, same_region);
}

/* EZTrace calls every region a user function, and repeats its name as the description. */
static bool is_unlabelled(const struct region *region)
{
	return region->paradigm == OTF2_PARADIGM_USER &&
	       region->role == OTF2_REGION_ROLE_FUNCTION &&
	       g_str_equal(region->name, region->description);
}

static enum activity activity_by_name(const char *name)
{
	static const char *const io_calls[] = { "open",   "open64", "close",  "read",
						"write",  "pread",  "pwrite", "readv",
						"writev", "lseek",  "fsync",  "fopen",
						"fclose", "fread",  "fwrite", NULL };

	if (g_ascii_strncasecmp(name, "MPI_", strlen("MPI_")) == 0)
		return ACTIVITY_MPI;
	if (g_str_has_prefix(name, "pthread_") || g_str_has_prefix(name, "sem_"))
		return ACTIVITY_SYNC;
	return g_strv_contains(io_calls, name) ? ACTIVITY_IO : ACTIVITY_COMPUTE;
}

static bool is_kernel(const struct region *region)
{
	enum {
		ROLE_KERNEL = 39 /* From OTF2 3.1 on. Before it, the file's name tells. */
	};

	return region->role == ROLE_KERNEL || g_str_has_suffix(region->file, "_KERNEL");
}

static enum activity activity_by_role(const struct region *region)
{
	if (region->paradigm == OTF2_PARADIGM_MPI)
		return ACTIVITY_MPI;
	if (region->paradigm == OTF2_PARADIGM_PTHREAD)
		return ACTIVITY_SYNC;
	if (paradigm_is_of_gpu(region->paradigm))
		return is_kernel(region) ? ACTIVITY_COMPUTE : ACTIVITY_GPU;

	switch (region->role) {
	case OTF2_REGION_ROLE_FILE_IO:
	case OTF2_REGION_ROLE_FILE_IO_METADATA:
		return ACTIVITY_IO;
	case OTF2_REGION_ROLE_BARRIER:
	case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
	case OTF2_REGION_ROLE_CRITICAL:
	case OTF2_REGION_ROLE_ORDERED:
	case OTF2_REGION_ROLE_TASK_WAIT:
	case OTF2_REGION_ROLE_THREAD_CREATE:
	case OTF2_REGION_ROLE_THREAD_WAIT:
	case OTF2_REGION_ROLE_WRAPPER:
		return ACTIVITY_SYNC;
	default:
		return ACTIVITY_COMPUTE;
	}
}

/* By convention, wrapped calls have the name of their interface as their file. */
static bool is_source_file(const char *file)
{
	return strpbrk(file, "./") != NULL;
}

struct region *regions_unify(struct trace *trace, GHashTable *known, struct region region)
{
	bool unlabelled = is_unlabelled(&region);

	region.activity = unlabelled ? activity_by_name(region.name) : activity_by_role(&region);
	if (region.role == OTF2_REGION_ROLE_WRAPPER && g_str_has_suffix(region.name, "sleep"))
		region.activity = ACTIVITY_SLEEP;
	if (unlabelled || !is_source_file(region.file))
		region.file = "";
	if (!*region.file || region.line == OTF2_UNDEFINED_UINT32)
		region.line = 0;

	struct region *unified = g_hash_table_lookup(known, &region);
	if (unified)
		return unified;

	unified = input_allocate(trace->input, sizeof(*unified));
	*unified = region;
	unified->index = trace->regions->len;
	g_ptr_array_add(trace->regions, unified);
	g_hash_table_add(known, unified);
	return unified;
}

struct region *regions_add_stand_in(struct trace *trace, const char *name, enum activity activity)
{
	struct region *region = input_allocate(trace->input, sizeof(*region));

	*region = (struct region){
		.index = trace->regions->len,
		.name = name,
		.linker_name = "",
		.description = "",
		.file = "",
		.role = OTF2_REGION_ROLE_ARTIFICIAL,
		.paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM,
		.activity = activity,
	};
	g_ptr_array_add(trace->regions, region);
	return region;
}
