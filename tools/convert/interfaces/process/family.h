/* Who started whom, which image followed which, and how each process ended. */
#pragma once

#include "shim/format/process.h"
#include "tools/convert/core/model.h"

struct family;

struct family *family_new(struct conversion *conversion);
void family_free(struct family *family);

/* Takes a DEFINE_CHILD_ definition of `parent`. */
void family_add(struct family *family, struct process *parent, unsigned kind,
		const struct child_definition *child);

/* Sets every process's creator, successor and wait status, and the end of those that were killed.
 */
void family_link(struct family *family);

/* The first image of the latest child that `parent` had started by `time`, with that `pid` unless
 * it is 0; or NULL. */
struct process *family_child(const struct family *family, const struct process *parent,
			     uint32_t pid, OTF2_TimeStamp time);
