/* Closes the fast path while every event needs a second look: in a pause, while a library is being
 * unloaded, and while the archive is written at exit. */
#pragma once

#include "shim/stream.h"

/* Stop and restart the recording of events, in all threads. Definitions go on. */
void recording_pause(void) SHIM_API(recording_pause);
void recording_resume(void) SHIM_API(recording_resume);

/* 0 while recording; else a number that tells this pause from earlier ones. */
uint32_t recording_paused(void) SHIM_API(recording_paused);

/* The interfaces whose events may take a fast path now, for those that have no points. */
extern uint32_t gate_open_interfaces;

/* Around a dlclose(). */
void gate_begin_unloading(void);
void gate_end_unloading(void);
bool gate_is_unloading(void);

/* Other threads stop at their next event until gate_release(). Untraced they would be gone by now,
 * and what they use has been destroyed. */
void gate_hold(void);
void gate_release(void);

/* Where every slow path starts: the calling thread's stream, or NULL if it records no events. */
struct stream *gate_pass(void);

/* In a new traced process, under the lock. A pause carries over a fork. */
void gate_reset(void);
