/* Decides where each of the names in jumps.S leads. Every name is passed on to the next definition
 * of the same name, so that a PMPI tool still sees its calls. */
#include "wrappers/mpi/provider.h"

#include <errno.h>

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

struct route {
	void *next;
	void *wrapper; /* NULL to go straight to `next`. */
	struct mpi_function *function;
	bool global;
};

enum {
	KNOWN_CALLERS = 1024,
	ERROR_NO_MPI = 16,
};

void *mpi_jumps[ARRAY_SIZE(symbols)];
SHIM_THREAD_LOCAL struct mpi_detour mpi_detour;
void *mpi_dispatch(unsigned index, const void *caller);

/* The first route that each symbol took, and the callers that are known to take a local one. */
static const struct route *routes[ARRAY_SIZE(symbols)];
static uint64_t known_callers[KNOWN_CALLERS];

static const char *text_at(uint32_t offset)
{
	return (const char *)&names + offset;
}

/* ---- Answers for a program that probes for MPI, and has none */

static int answer_false(int *flag)
{
	if (flag)
		*flag = 0;
	return 0;
}

static void answer_false_in_fortran(int *flag, int *error)
{
	answer_false(flag);
	answer_false(error);
}

static int answer_error(void)
{
	return ERROR_NO_MPI;
}

static double answer_zero(void)
{
	return 0;
}

static void *answer_without_mpi(const struct symbol *symbol)
{
	const char *function = text_at(symbol->function);

	if (strcmp(function, "MPI_Wtime") == 0 || strcmp(function, "MPI_Wtick") == 0)
		return answer_zero;
	if (strcmp(function, "MPI_Initialized") != 0 && strcmp(function, "MPI_Finalized") != 0)
		return answer_error;
	return symbol->binding == BINDING_FORTRAN ? (void *)answer_false_in_fortran
						  : (void *)answer_false;
}

/* ---- Routes */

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

static struct route find_route(const struct symbol *symbol, const void *caller)
{
	int saved_errno = errno;
	struct provider provider = provider_find(text_at(symbol->name), caller);
	struct route route = { .next = provider.address, .global = provider.global };

	errno = saved_errno;
	if (provider.module)
		route.function = wanted_function(provider.module, text_at(symbol->function));
	if (!route.function)
		return route;
	if (symbol->binding == BINDING_FORTRAN)
		route.wrapper = provider.module->fortran_wrapper;
	else if (symbol->binding == BINDING_FORTRAN_REAL)
		route.wrapper = provider.module->fortran_real_wrapper;
	else
		route.wrapper = route.function->wrapper;
	return route;
}

/* A wrapper serves a function's MPI_ and PMPI_ names. If a tool makes them differ, the one that
 * comes second needs a detour at each call, as every Fortran name does. */
static bool needs_no_detour(const struct route *route)
{
	void *first = NULL;

	return route->wrapper == route->function->wrapper &&
	       (__atomic_compare_exchange_n(&route->function->next, &first, route->next, false,
					    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
		first == route->next);
}

/* Returns whether `route` is now the symbol's stored one. */
static bool remember(unsigned index, const struct route *route)
{
	if (route->global && (!route->wrapper || needs_no_detour(route))) {
		__atomic_store_n(&mpi_jumps[index], route->wrapper ?: route->next,
				 __ATOMIC_RELEASE);
		return false;
	}

	const struct route *stored = __atomic_load_n(&routes[index], __ATOMIC_ACQUIRE);

	if (stored)
		return stored->next == route->next;

	struct route *copy = memory_keep(sizeof *copy);

	if (!copy)
		return false;
	*copy = *route;
	return __atomic_compare_exchange_n(&routes[index], &stored, copy, false, __ATOMIC_RELEASE,
					   __ATOMIC_RELAXED);
}

static void *follow(const struct route *route)
{
	if (!route->wrapper)
		return route->next;
	mpi_detour = (struct mpi_detour){ route->next, route->function };
	return route->wrapper;
}

/* Returns the address to jump to. The absence of MPI is never remembered: it may be loaded later.
 */
void *mpi_dispatch(unsigned index, const void *caller)
{
	const struct route *stored = __atomic_load_n(&routes[index], __ATOMIC_ACQUIRE);
	uint64_t key = (uintptr_t)caller ^ (uint64_t)index << 48;
	uint64_t *known = &known_callers[((uintptr_t)caller + index) % KNOWN_CALLERS];

	if (stored && (stored->global || __atomic_load_n(known, __ATOMIC_RELAXED) == key))
		return follow(stored);

	struct route route = find_route(&symbols[index], caller);

	if (!route.next)
		return answer_without_mpi(&symbols[index]);
	if (remember(index, &route))
		__atomic_store_n(known, key, __ATOMIC_RELAXED);
	return follow(&route);
}
