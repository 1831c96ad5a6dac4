/* Records a thread from its first instruction to its last, whichever interface starts it. */
#pragma once

#include "shim/format/pthread.h"
#include "shim/shim.h"

#include <pthread.h>

/* In the creating call: the stream of a thread that is to run `routine`, or NULL if it cannot be
 * recorded. Start the thread at one of the two functions below, with that stream as its argument;
 * if that fails, call stream_discard(). */
struct stream *thread_prepare(struct span *span, void *routine, void *argument);

/* For a routine that returns a pointer, and for one of C11 that returns an int. */
void *thread_run(void *stream);
int thread_run_c11(void *stream);

/* After the real call: leaves the span of a join. */
void thread_finish_join(struct span *span, pthread_t thread, bool joined);
