/* A spool with no events, which stops conversion from starting before a process has recorded: the
 * launcher's own, or that of a preloaded process until it has made a real one. */
#pragma once

#include "shim/format.h"

#include <glib.h>

struct placeholder;

/* For the process `pid`, which is this one or an ancestor. Its host joins the job. */
struct placeholder *placeholder_open(const char *folder, uint32_t pid, enum spool_state state,
				     GError **error);

/* `kind` is DEFINE_CHILD_STARTED, with the ticks from before the start, or DEFINE_CHILD_ENDED. */
void placeholder_note_child(struct placeholder *placeholder, unsigned kind, uint32_t pid,
			    int wait_status, uint64_t ticks);

uint32_t placeholder_pid(const struct placeholder *placeholder);

/* A spool for the calling process as a collector, in the same folder and on the same clock; or
 * NULL. */
struct store *placeholder_open_store(const struct placeholder *beside);

uint64_t placeholder_ticks(const struct placeholder *placeholder);

void placeholder_mark_done(struct placeholder *placeholder);

void placeholder_free(struct placeholder *placeholder);

/* A spool on the same clock, for the process that `header` names. NULL, with errno set, on failure.
 */
struct spool_writer *placeholder_open_beside(const struct placeholder *beside,
					     struct spool_header header);
