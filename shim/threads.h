/* Gives each thread and coroutine its stream, and takes it back once the thread is gone. */
#pragma once

#include "shim/stream.h"

/* The calling thread's stream, made if need be. NULL if this process records no events. */
struct stream *stream_current(void) SHIM_API(stream_current);

/* Names the calling thread. */
void stream_set_name(const char *name) SHIM_API(stream_set_name);

/* A stream for a thread that is about to start, or NULL. It is freed some time after the thread
 * with its `thread_id` has gone: set that, or call stream_discard(). */
struct stream *stream_new(enum stream_kind kind);
void stream_discard(struct stream *stream);

/* Whether `test` holds for any stream, even one of a thread that has gone. Under the process's
 * lock. */
bool streams_any(bool (*test)(struct stream *stream, const void *data), const void *data);

/* Leaves the calling thread with no stream, so that its next event makes one. */
void stream_detach(void);

/* Before the calling thread shares its thread-local storage with another task. From then on, each
 * event asks the kernel which of them it is in, and only this thread's are recorded. */
void stream_guard(void);

/* Keeps the stream of a coroutine that has ended for the next one. */
void stream_recycle(struct stream *stream);

/* Whether the calling thread is the child of a vfork: it has its parent's memory, but descriptors
 * of its own. */
bool process_in_vfork_child(void) SHIM_API(process_in_vfork_child);
