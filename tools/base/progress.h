/* A progress bar on stderr. It shows only on a terminal, and only after a second of work. */
#pragma once

#include <stdint.h>

struct progress;

/* `label` must outlive the bar. */
struct progress *progress_start(const char *label, uint64_t total);

/* Any thread may call this. It reads the clock, so add work in batches. NULL is ignored. */
void progress_add(struct progress *bar, uint64_t done);

/* Erases and frees the bar. NULL is ignored. */
void progress_finish(struct progress *bar);
