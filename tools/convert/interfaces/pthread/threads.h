/* The pthread translator's part for the life of threads. */
#pragma once

#include "shim/format/pthread.h"
#include "tools/convert/core/translator.h"

/* One process's. */
struct threads;

struct threads *threads_new(void);
void threads_free(struct threads *threads);

void threads_define(struct threads *threads, const struct record *record);

/* Both have the same threads. */
void threads_take_over(struct threads *threads, const struct threads *earlier);

/* Numbers the process's threads and makes their contingent. */
void threads_prepare(struct threads *threads, struct process *process);

void threads_begin_track(const struct threads *threads, struct track *track);
void threads_event(const struct threads *threads, struct track *track, const struct record *record);
void threads_end_track(const struct threads *threads, struct track *track);
