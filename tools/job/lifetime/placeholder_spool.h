/* A spool with no events, which tracerun writes itself. It keeps the job open and stands for a
 * rank: the launcher's own, or that of a preloaded process until it has made a real one. */
#pragma once

#include "shim/format.h"

#include <glib.h>

struct bystander;

/* For the process `pid`, which is this one or an ancestor. Its host joins the job. */
struct bystander *bystander_open(const char *folder, uint32_t pid, enum spool_state state,
				 GError **error);

/* `kind` is DEFINE_CHILD_STARTED, with the ticks from before the start, or DEFINE_CHILD_ENDED. */
void bystander_note_child(struct bystander *bystander, unsigned kind, uint32_t pid, int wait_status,
			  uint64_t ticks);

uint32_t bystander_pid(const struct bystander *bystander);

/* A spool for the calling process as a collector, in the same folder and on the same clock; or
 * NULL. */
struct store *bystander_open_store(const struct bystander *beside);

uint64_t bystander_ticks(const struct bystander *bystander);

void bystander_mark_done(struct bystander *bystander);

void bystander_free(struct bystander *bystander);
