#include "wrappers/mpi/module/fortran.h"

#include "wrappers/mpi/module/call.h"

struct binding {
	const struct mpi_function *awaited; /* NULL once the binding has called it. */
	const void *site;
	struct mute outer_mute;
};

static __thread struct binding binding;

/* A binding may serve a call with the function's large-count form. */
static bool same_function(const struct mpi_function *a, const struct mpi_function *b)
{
	if (a == b)
		return true;

	size_t length = strlen(a->call.name);

	return strncmp(a->call.name, b->call.name, length) == 0 &&
	       strcmp(b->call.name + length, "_c") == 0;
}

__attribute__((noinline)) const void *fortran_claim(const struct mpi_function *function)
{
	if (!binding.awaited || !same_function(binding.awaited, function))
		return NULL;
	binding.awaited = NULL;
	span_unmute(binding.outer_mute);
	return binding.site;
}

/* Returns the binding to call, and sets whether this is the outermost call. */
SHIM_INLINE void *binding_begin(const void *site, bool *outermost)
{
	struct mpi_detour detour = mpi_detour;

	mpi_detour.next = NULL;
	*outermost = !call_is_nested(CALL_FRAME);
	if (*outermost)
		binding = (struct binding){ detour.function, site, span_mute(MUTED_IN_MPI) };
	return detour.next;
}

/* Some bindings, such as those for attributes, do their work without the C function. */
static void binding_end(void)
{
	span_unmute(binding.outer_mute);
	if (binding.awaited) {
		struct span span;

		span_enter(&span, &binding.awaited->call, binding.site);
		span_finish(&span);
		binding.awaited = NULL;
	}
}

void *fortran_wrapper(FORTRAN_PARAMETERS)
{
	bool outermost;
	void *(*next)(FORTRAN_PARAMETERS) = binding_begin(CALL_SITE, &outermost);
	void *result = next(FORTRAN_ARGUMENTS);

	if (outermost)
		binding_end();
	return result;
}

double fortran_real_wrapper(void)
{
	bool outermost;
	double (*next)(void) = binding_begin(CALL_SITE, &outermost);
	double result = next();

	if (outermost)
		binding_end();
	return result;
}
