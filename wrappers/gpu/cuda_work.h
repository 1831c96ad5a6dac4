/* CUDA's kernels, copies and memsets, which CUPTI delivers later in buffers of ours. */
#pragma once

#include <stdbool.h>

/* Returns 0, or CUPTI's error. */
int cuda_work_start(void);

/* Delivers even what is not complete, and stops. */
void cuda_work_stop(void);

/* Has the complete buffers delivered, if that has not been done just now or `is_urgent`. */
void cuda_work_flush(bool is_urgent);
