#include "wrappers/hdf5/datasets.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum {
	LONGEST_DATASET_NAME = 1024,
	RECENT_IDS = 256,
	H5S_ALL = 0,
};

struct dataset {
	const struct hdf5_library *library;
	hdf5_id handle;
	uint32_t id;
	bool is_anonymous;
	uint64_t element_size;
};

/* All of these are under the process's lock. The maps' keys are hashes of texts. */
static struct dataset recent[RECENT_IDS];
static struct map paths;       /* By a file's name as it was given. Never freed. */
static struct map definitions; /* The spool's ids, by both names. */
static uint32_t last_id;

static uintptr_t key_of(const char *text, size_t size)
{
	return table_hash_bytes(text, size) >> 1 | 1;
}

void datasets_note_file(const char *name)
{
	int saved_errno = errno;
	const char *prefix_end = strchr(name, ':'); /* Of MPI-IO's "ufs:data.h5". */
	char path[PATH_MAX];

	if (realpath(name, path) || (prefix_end && realpath(prefix_end + 1, path))) {
		uintptr_t key = key_of(name, strlen(name));

		process_lock();
		char *known = (char *)map_get(&paths, key);
		if ((!known || strcmp(known, path) != 0) && (known = arena_take(strlen(path) + 1)))
			map_set(&paths, key, (uintptr_t)memcpy(known, path, strlen(path) + 1));
		process_unlock();
	}
	errno = saved_errno;
}

/* An anonymous dataset gets an id of its own, which it keeps once it is named. */
static uint32_t define(const char *file, const char *dataset, uint32_t anonymous_id)
{
	static char names[PATH_MAX + LONGEST_DATASET_NAME];

	process_lock();
	const char *path = (const char *)map_get(&paths, key_of(file, strlen(file))) ?: file;
	size_t size =
		stpcpy(stpcpy(names, path) + 1, *dataset ? dataset : "(anonymous)") + 1 - names;
	uint32_t id = *dataset ? (uint32_t)map_get(&definitions, key_of(names, size)) : 0,
		 next = last_id + 1;

	if (anonymous_id)
		definition_put(DEFINE_HDF5_DATASET_ANEW, &anonymous_id, sizeof anonymous_id, names,
			       size);
	else if (!id && definition_put(DEFINE_HDF5_DATASET, &next, sizeof next, names, size))
		map_set(&definitions, key_of(names, size), id = last_id = next);
	process_unlock();
	return anonymous_id ?: id;
}

static struct dataset ask_about(const struct hdf5_library *library, hdf5_id handle,
				uint32_t anonymous_id)
{
	char file[PATH_MAX] = "", name[LONGEST_DATASET_NAME] = "";
	hdf5_id type = library->H5Dget_type(handle);
	struct dataset dataset = { library, handle };

	if (type < 0)
		return dataset;
	dataset.element_size = library->H5Tget_size(type);
	library->H5Tclose(type);
	library->H5Fget_name(handle, file, sizeof file - 1);
	library->H5Iget_name(handle, name, sizeof name - 1);
	dataset.id = define(file, name, anonymous_id);
	dataset.is_anonymous = !*name;
	return dataset;
}

/* Empty if it is not among the recent. */
static struct dataset recall(const struct hdf5_library *library, hdf5_id handle)
{
	process_lock();
	struct dataset dataset = recent[(uint64_t)handle % RECENT_IDS];
	process_unlock();
	return dataset.library == library && dataset.handle == handle ? dataset
								      : (struct dataset){ 0 };
}

static struct dataset remember(struct dataset dataset)
{
	process_lock();
	recent[(uint64_t)dataset.handle % RECENT_IDS] = dataset;
	process_unlock();
	return dataset;
}

static struct dataset dataset_of(const struct hdf5_library *library, hdf5_id handle)
{
	if (!hdf5_is(library, handle, HDF5_DATASET))
		return (struct dataset){ 0 };

	struct dataset known = recall(library, handle);
	return known.id ? known : remember(ask_about(library, handle, 0));
}

void datasets_note_link(const struct hdf5_library *library, hdf5_id handle)
{
	int saved_errno = errno;
	struct dataset known = recall(library, handle);

	if (known.is_anonymous)
		remember(ask_about(library, handle, known.id));
	errno = saved_errno;
}

/* Negative if it is not known. Both spaces select as many, where both are given. */
static int64_t count_elements(const struct hdf5_library *library, hdf5_id dataset,
			      hdf5_id memory_space, hdf5_id file_space)
{
	if (hdf5_is(library, file_space, HDF5_DATASPACE))
		return library->H5Sget_select_npoints(file_space);
	if (hdf5_is(library, memory_space, HDF5_DATASPACE))
		return library->H5Sget_select_npoints(memory_space);

	hdf5_id whole = file_space == H5S_ALL ? library->H5Dget_space(dataset) : -1;
	if (whole < 0)
		return -1;

	int64_t count = library->H5Sget_select_npoints(whole);
	library->H5Sclose(whole);
	return count;
}

struct hdf5_transfer datasets_describe(const struct hdf5_library *library, hdf5_id handle,
				       hdf5_id memory_space, hdf5_id file_space)
{
	int saved_errno = errno;
	struct dataset dataset = dataset_of(library, handle);
	int64_t count = dataset.id ? count_elements(library, handle, memory_space, file_space) : -1;

	errno = saved_errno;
	if (count < 0)
		return (struct hdf5_transfer){ 0 };
	return (struct hdf5_transfer){ dataset.id,
				       .bytes = (uint64_t)count * dataset.element_size };
}

uint32_t datasets_find(const struct hdf5_library *library, hdf5_id handle)
{
	int saved_errno = errno;
	uint32_t id = dataset_of(library, handle).id;

	errno = saved_errno;
	return id;
}

void datasets_forget_ids(void)
{
	process_lock();
	memset(recent, 0, sizeof recent);
	process_unlock();
}

static void forget_parents_datasets(void)
{
	if (last_id)
		memset(recent, 0, sizeof recent);
	definitions = (struct map){ 0 };
	last_id = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_datasets);
