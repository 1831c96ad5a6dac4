/* What the module shows libshim.so. */
#include "wrappers/mpi/module/fortran.h"
#include "wrappers/mpi/module/hooks.h"

SHIM_EXPORT const struct mpi_module tracerun_mpi_module = {
	.version = TRACERUN_VERSION,
	.attach = library_attach,
	.functions = mpi_functions,
	.fortran_wrapper = fortran_wrapper,
	.fortran_real_wrapper = fortran_real_wrapper,
};
