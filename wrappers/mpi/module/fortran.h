/* Fortran's bindings translate their arguments and call MPI's C functions, where the call is
 * recorded. These wrappers around the bindings lend that call the program's call site, and hide the
 * others that a binding makes. mpi_detour tells them which binding they stand for. */
#pragma once

/* Every argument is an address or a length. No binding has more than these, and one that has fewer
 * ignores the rest. */
#define FORTRAN_PARAMETERS                                                                        \
	void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j, \
		void *k, void *l, void *m, void *n, void *o, void *p
#define FORTRAN_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p

void *fortran_wrapper(FORTRAN_PARAMETERS);
double fortran_real_wrapper(void);
