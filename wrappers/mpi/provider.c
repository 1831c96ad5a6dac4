#include "wrappers/mpi/provider.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

/* Each ABI has a symbol that its mpi.h makes programs refer to. */
static const struct abi {
	const char *symbol, *module;
} abis[] = {
	{ "ompi_mpi_comm_world", "tracerun/mpi-openmpi.so" },
	{ "MPIR_Dup_fn", "tracerun/mpi-mpich.so" },
};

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

/* A scope that includes libshim.so would lead back to us. */
static void *find_in(void *scope, const char *name)
{
	void *address = dlsym(scope, name);

	return address && path_of(address) != path_of(abis) ? address : NULL;
}

struct object_search {
	unsigned skip;
	char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *object, size_t size, void *data)
{
	struct object_search *search = data;

	if (!object->dlpi_name[0] || search->skip-- > 0)
		return 0;
	snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
	return 1;
}

/* Looks in the object at `path` and its dependencies. Also gives the MPI library among them. */
static void *find_from(const char *path, const char *name, void **init)
{
	void *scope = open_loaded(path);

	if (!scope)
		return NULL;
	void *address = find_in(scope, name);

	*init = address ? find_in(scope, "PMPI_Init") : NULL;
	REAL(dlclose)(scope);
	return address;
}

/* A tail call hides the caller, so any object may have to answer. The loader's list is not held
 * while one is opened, which would invert its lock order. */
static void *find_locally(const char *name, const void *caller, void **init)
{
	void *address = find_from(path_of(caller), name, init);

	if (address || !real_find(name))
		return address;
	for (unsigned index = 0; !address; index++) {
		struct object_search search = { .skip = index };

		if (!dl_iterate_phdr(copy_nth_path, &search))
			break;
		address = find_from(search.path, name, init);
	}
	return address;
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

static const struct abi *abi_of(void *library)
{
	for (size_t i = 0; library && i < ARRAY_SIZE(abis); i++)
		if (dlsym(library, abis[i].symbol))
			return &abis[i];
	return NULL;
}

static const struct mpi_module *load_module(const struct abi *abi)
{
	char path[PATH_MAX];

	if (!install_path(path, sizeof path, abi->module))
		return NULL;
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct mpi_module *module = handle ? dlsym(handle, MPI_MODULE_SYMBOL) : NULL;

	return module && strcmp(module->version, TRACERUN_VERSION) == 0 ? module : NULL;
}

/* `init` is the PMPI_Init that goes with `address`, which may itself lie in a PMPI tool. */
static const struct mpi_module *module_for(const void *address, const void *init)
{
	void *library = open_loaded(path_of(init));
	const struct abi *abi = abi_of(library);
	void *first = NULL;

	if (!abi)
		return refuse(address, "it is neither Open MPI nor of the MPICH family");
	if (!__atomic_compare_exchange_n(&traced_library, &first, library, false, __ATOMIC_ACQ_REL,
					 __ATOMIC_ACQUIRE) &&
	    first != library)
		return refuse(address, "the process already uses another MPI");

	const struct mpi_module *module = load_module(abi);

	if (!module)
		return refuse(address, "build tracerun with `make MPICC=` and that MPI's mpicc");
	module->attach(library);
	return module;
}

struct provider provider_find(const char *name, const void *caller)
{
	struct provider provider = { .address = dlsym(RTLD_NEXT, name) };
	void *init = NULL;

	provider.global = provider.address;
	if (provider.global)
		init = dlsym(RTLD_NEXT, "PMPI_Init");
	else
		provider.address = find_locally(name, caller, &init);

	if (provider.address) {
		open_loaded(path_of(provider.address)); /* Never closed: we keep the address. */
		if (process_mode() == PROCESS_TRACED)
			provider.module = module_for(provider.address, init);
	}
	dlerror(); /* Our failed look-ups are not the program's. */
	return provider;
}
