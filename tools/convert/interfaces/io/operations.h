/* Reads, writes and flushes. Whatever the spool lacks, each that begins on a track ends on it. */
#pragma once

#include "tools/convert/interfaces/io/handles.h"

void io_begin_operation(struct track *track, const struct io_begin *begin);
void io_begin_copy(struct track *track, const struct io_copy *copy);
void io_end_operation(struct track *track, uint64_t bytes);
void io_issue_operation(struct track *track, const struct io_issue *issue, uint64_t ticks);
void io_finish_operation(struct track *track, const struct record *record);
/* Ends, with no result, the issued operations whose end this track will not show. */
void io_abandon_operations(void *state, struct track *track);
void io_end_track(void *state, struct track *track);
