/* What the parts of the I/O translator share. */
#pragma once

#include "shim/format/io.h"
#include "tools/convert/core/translator.h"
#include "tools/convert/interfaces/io/handles.h"

struct io_state {
	struct conversion *conversion;
	GHashTable *file_ids;     /* By path, plus 1. */
	GPtrArray *paths;         /* By id. */
	GArray *upper_handles;    /* struct upper_handle, from other translators. */
	GPtrArray *own_handles;   /* struct own_handle. Their ids follow those. */
	GHashTable *handing_over; /* The processes that have a DEFINE_IO_HANDED_OVER. */
	OTF2_AttributeRef offset_attribute, inferred_attribute;
};

void *io_start(struct conversion *conversion);
void io_define(void *state, struct process *process, const struct record *record);
void io_write_definitions(void *state, OTF2_GlobalDefWriter *writer);
void io_finish(void *state);

/* The archive's id for one of the spool's. It is undefined if the spool lacks the definition. */
OTF2_IoHandleRef io_handle_of(const struct process *process, uint32_t id);
OTF2_IoFileRef io_file_of(const struct process *process, uint32_t id);

/* The flags of open(2) in OTF2's terms. */
OTF2_IoAccessMode io_access_mode(uint32_t flags);
OTF2_IoCreationFlag io_creation_flags(uint32_t flags);
OTF2_IoStatusFlag io_status_flags(uint32_t flags);

/* Reads, writes and flushes. */
void io_begin_operation(struct track *track, const struct io_begin *begin);
void io_begin_copy(struct track *track, const struct io_copy *copy);
void io_end_operation(struct track *track, uint64_t bytes);
void io_issue_operation(struct track *track, const struct io_issue *issue, uint64_t ticks);
void io_finish_operation(struct track *track, const struct record *record);
/* Ends, with no result, the issued operations whose end this track will not show. */
void io_abandon_operations(void *state, struct track *track);
void io_end_track(void *state, struct track *track);
