#include "wrappers/mpi/provider.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* A process has one traced MPI: the first that it calls. */
static void *traced_library;

static void *open_loaded(const char *path)
{
	return path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static const char *path_of(const void *address)
{
	Dl_info object;

	return address && dladdr(address, &object) ? object.dli_fname : NULL;
}

/* The PMPI_Init that goes with `function`, which may itself lie in a PMPI tool. A library that was
 * opened privately has it among its own dependencies. */
static void *init_beside(const char *name, const void *function)
{
	void *library = open_loaded(path_of(function)); /* Never closed: we keep the address. */
	bool global = REAL(dlsym)(RTLD_NEXT, name) == function;

	return global || library ? REAL(dlsym)(global ? RTLD_NEXT : library, "PMPI_Init") : NULL;
}

/* All ranks would say the same. */
static bool speaks_for_job(void)
{
	static const char *const ranks[] = { "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
					     "SLURM_PROCID" };

	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++) {
		const char *rank = getenv(ranks[i]);

		if (rank)
			return strcmp(rank, "0") == 0;
	}
	return true;
}

static const struct mpi_module *refuse(const void *address, const char *reason)
{
	static bool warned;
	char sentence[512];

	if (__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
		return NULL;
	snprintf(sentence, sizeof sentence, "MPI calls to %.300s are not traced: %s",
		 path_of(address), reason);
	definition_note(sentence);
	if (speaks_for_job())
		shim_warn(sentence, NULL);
	return NULL;
}

/* The standard ABI fixes its library's name. The others have a symbol that their mpi.h makes
 * programs refer to. */
static const char *module_of_abi(void *library, const char *path)
{
	if (strstr(path, "/libmpi_abi."))
		return "tracerun/mpi-standard.so";
	if (dlsym(library, "ompi_mpi_comm_world"))
		return "tracerun/mpi-openmpi.so";
	return dlsym(library, "MPIR_Dup_fn") ? "tracerun/mpi-mpich.so" : NULL;
}

static const struct mpi_module *load_module(const char *name)
{
	char path[PATH_MAX];

	if (!install_path(path, sizeof path, name))
		return NULL;
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct mpi_module *module = handle ? dlsym(handle, MPI_MODULE_SYMBOL) : NULL;

	return module && strcmp(module->version, TRACERUN_VERSION) == 0 ? module : NULL;
}

static const struct mpi_module *module_for(const void *address, const void *init)
{
	void *library = open_loaded(path_of(init));
	const char *name = library ? module_of_abi(library, path_of(init)) : NULL;
	void *first = NULL;

	if (!name)
		return refuse(address, "it is neither Open MPI nor of the MPICH family, and lacks "
				       "the standard ABI");
	if (!__atomic_compare_exchange_n(&traced_library, &first, library, false, __ATOMIC_ACQ_REL,
					 __ATOMIC_ACQUIRE) &&
	    first != library)
		return refuse(address, "the process already uses another MPI");

	const struct mpi_module *module = load_module(name);

	if (!module)
		return refuse(address, "build tracerun with `make MPICC=` and that MPI's mpicc");
	module->attach(library);
	return module;
}

const struct mpi_module *provider_module(const char *name, const void *function)
{
	if (process_mode() != PROCESS_TRACED)
		return NULL;

	struct mute earlier = span_mute(MUTE_ALL);
	const struct mpi_module *module = module_for(function, init_beside(name, function));
	dlerror(); /* Our failed look-ups are not the program's. */
	span_unmute(earlier);
	return module;
}
