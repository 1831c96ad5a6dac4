/* Decides where the calls of each of MPI's names go. Every call is passed on to the function that
 * the loader bound it to, so that a PMPI tool still sees its calls. */
#include "wrappers/mpi/provider.h"

enum binding {
	BINDING_C,
	BINDING_PROFILING,
	BINDING_FORTRAN,
	BINDING_FORTRAN_REAL,
};

/* The names are kept as offsets into one text: pointers would cost every process relocations. */
static const struct names {
#define SYMBOL(name, function, binding) char name[sizeof #name], of_##name[sizeof #function];
#include "mpi/symbols.def"
#undef SYMBOL
	char end;
} names = {
#define SYMBOL(name, function, binding) #name, #function,
#include "mpi/symbols.def"
#undef SYMBOL
	0
};

/* Sorted by name. */
static const struct symbol {
	uint32_t name, function;
	enum binding binding;
} symbols[] = {
#define SYMBOL(name, function, binding) \
	{ offsetof(struct names, name), offsetof(struct names, of_##name), binding },
#include "mpi/symbols.def"
#undef SYMBOL
	{ 0 }
};

SHIM_THREAD_LOCAL struct mpi_detour mpi_detour;

static const char *text_at(uint32_t offset)
{
	return (const char *)&names + offset;
}

static const void *find_symbol(const char *name)
{
	const char *plain = name + (name[0] == 'P');
	size_t low = 0, high = ARRAY_SIZE(symbols) - 1;

	if (!text_starts_with(plain, "MPI") && !text_starts_with(name, "mpi"))
		return NULL;
	while (low < high) {
		size_t middle = (low + high) / 2;
		int order = text_compare(name, text_at(symbols[middle].name));

		if (!order)
			return &symbols[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

static struct mpi_function *wanted_function(const struct mpi_module *module, const char *name)
{
	for (struct mpi_function *function = module->functions; function->call.name; function++) {
		if (strcmp(function->call.name, name) != 0)
			continue;
		if (function->call.interface == INTERFACE_MPI_QUERIES &&
		    !(settings.interfaces & INTERFACE_MPI_QUERIES))
			break;
		return function;
	}
	return NULL;
}

static void *wrapper_for(const struct symbol *symbol, const struct mpi_module *module,
			 const struct mpi_function *function)
{
	return symbol->binding == BINDING_FORTRAN        ? module->fortran_wrapper
	       : symbol->binding == BINDING_FORTRAN_REAL ? module->fortran_real_wrapper
							 : function->wrapper;
}

/* A wrapper serves a function's MPI_ and PMPI_ names. If a tool makes them differ, the one that
 * comes second needs a detour at each call, as every Fortran name does. */
static bool needs_no_detour(struct mpi_function *function, const void *wrapper, void *target)
{
	void *first = NULL;

	return wrapper == function->wrapper &&
	       (__atomic_compare_exchange_n(&function->next, &first, target, false,
					    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
		first == target);
}

/* A redirect that needs a detour stays unsettled, with its function as its state. */
static void *enter_mpi(struct redirect *redirect)
{
	const struct symbol *symbol = redirect->row;
	struct mpi_function *function = __atomic_load_n(&redirect->state, __ATOMIC_ACQUIRE);

	if (!function) {
		const struct mpi_module *module =
			provider_module(text_at(symbol->name), redirect->target);

		function = module ? wanted_function(module, text_at(symbol->function)) : NULL;
		if (!function)
			return redirect_to(redirect, redirect->target);

		void *wrapper = wrapper_for(symbol, module, function);
		if (needs_no_detour(function, wrapper, redirect->target))
			return redirect_to(redirect, wrapper);
		__atomic_store_n(&redirect->wrapper, wrapper, __ATOMIC_RELAXED);
		__atomic_store_n(&redirect->state, function, __ATOMIC_RELEASE);
	}
	mpi_detour = (struct mpi_detour){ redirect->target, function };
	return redirect->wrapper;
}

OPTIONAL_INTERFACE(find_symbol, enter_mpi);
