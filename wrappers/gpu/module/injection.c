/* What CUDA's driver and NVTX open, once a program uses them. libshim.so cannot have these names
 * itself: it would hide those of CUPTI and of other tools. */
#include "wrappers/gpu/injection.h"

/* Weak, since a program that is not traced may have inherited the variables that lead here. */
__attribute__((weak)) __typeof__(cuda_injected) cuda_injected;
__attribute__((weak)) __typeof__(nvtx_injected) nvtx_injected;

SHIM_EXPORT int InitializeInjection(void);
SHIM_EXPORT int InitializeInjection(void)
{
	if (cuda_injected)
		cuda_injected();
	return true;
}

SHIM_EXPORT int InitializeInjectionNvtx2(nvtx_table_getter *get_table);
SHIM_EXPORT int InitializeInjectionNvtx2(nvtx_table_getter *get_table)
{
	return nvtx_injected && nvtx_injected(get_table);
}
