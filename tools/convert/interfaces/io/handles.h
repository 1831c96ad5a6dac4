/* The files and handles of each process. */
#pragma once

#include "shim/format/io.h"
#include "tools/convert/core/translator.h"

struct io_state {
	struct conversion *conversion;
	GPtrArray *own_handles;
	GHashTable *handing_over; /* The processes that have a DEFINE_IO_HANDED_OVER. */
	OTF2_AttributeRef offset_attribute, inferred_attribute, channel_attribute;
	OTF2_AttributeRef path_attribute, failed_path_attribute;
};

void *io_start(struct conversion *conversion);
void io_define(void *state, struct process *process, const struct record *record);
void io_register_handles(struct io_state *io);
void io_finish(void *state);

/* For the translator of a library above POSIX, which prepares first: makes its handle `parent` the
 * parent of what `process` opened under `key`. See wrappers/io/parent.h. */
void io_bind_parent(struct process *process, uint32_t key, OTF2_IoHandleRef parent);

/* The archive's id for one of the spool's. It is undefined if the spool lacks the definition. */
OTF2_IoHandleRef io_handle_of(const struct process *process, uint32_t id);
OTF2_IoFileRef io_file_of(const struct process *process, uint32_t id);

/* The handle's ATTRIBUTE_CHANNEL, or 0. */
uint64_t io_channel_of(const struct process *process, uint32_t id);
