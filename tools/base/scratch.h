/* An unlinked file in $TMPDIR, which is made at the first write. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct scratch {
	int fd;
	int failure; /* An errno, or 0. After one, nothing more is written. */
	off_t bytes;
};

#define SCRATCH_EMPTY ((struct scratch){ .fd = -1 })

void scratch_append(struct scratch *scratch, const void *bytes, size_t count);
bool scratch_read(struct scratch *scratch, void *bytes, size_t count, off_t offset);

/* Whether it has worked so far. */
bool scratch_check(const struct scratch *scratch, GError **error);
void scratch_close(struct scratch *scratch);
