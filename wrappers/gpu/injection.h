/* Where module/injection.c passes its calls on. */
#pragma once

#include "shim/shim.h"

typedef const void *nvtx_table_getter(uint32_t id);

void cuda_injected(void) SHIM_API(cuda_injected);

/* Returns whether NVTX is recorded. */
bool nvtx_injected(nvtx_table_getter *get_table) SHIM_API(nvtx_injected);
