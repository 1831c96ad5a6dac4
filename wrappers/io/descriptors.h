/* The handle behind each descriptor of this process.
 *
 * Every wrapper that opens or closes one reports here whether or not its span is recorded. What is
 * not recorded is forgotten, and looked up again at its next recorded use. The child of a vfork
 * has descriptors of its own, so it never reads or changes the table. All of this keeps errno. */
#pragma once

#include "wrappers/io/fd_array.h"
#include "wrappers/io/identity.h"
#include "wrappers/io/wrapper.h"

enum descriptor_kind {
	DESCRIPTOR_UNCHECKED,
	DESCRIPTOR_STORAGE,
	DESCRIPTOR_CHANNEL, /* A pipe, socket, terminal or the like. */
};

struct descriptor {
	uint32_t handles[2]; /* By enum io_layer; 0 while unknown. */
	uint32_t file;
	uint32_t flags;
	uint32_t identity; /* Of that file; see identity.h. */
	bool created[2];   /* Whether the handle's creation was recorded. */
	uint8_t kind;
};

extern struct fd_array descriptors;

uint32_t descriptor_discover(const struct span *span, int fd, enum io_layer layer);
bool descriptor_is_channel(int fd);

/* span_enter() for a call on `fd`. A library that hides its waiting and its sockets, as MPI does,
 * also hides the reads and writes that it makes on them. */
SHIM_INLINE bool descriptor_enter(struct span *span, const struct call *call, const void *site,
				  int fd)
{
	if (unlikely(span_muted(INTERFACE_WAIT)) && descriptor_is_channel(fd)) {
		*span = (struct span){ .state = SPAN_OFF };
		return false;
	}
	return span_enter(span, call, site);
}

/* In a recorded span: the handle, or 0 if `fd` is not open. */
SHIM_INLINE uint32_t descriptor_handle(const struct span *span, int fd, enum io_layer layer)
{
	const struct descriptor *known = fd_array_peek(&descriptors, fd, sizeof(*known));
	uint32_t handle = likely(known) ? known->handles[layer] : 0;

	if (likely(handle && span->time < identity_check_due && span->stream->kind != STREAM_VFORK))
		return handle;
	return descriptor_discover(span, fd, layer);
}

/* How a descriptor came to be. */
struct opening {
	int flags;
	int folder;
	const char *path; /* Or NULL. */
	bool by_stream;   /* A stream was opened with it. */
};

/* These follow the real call, and do nothing if it gave a negative `fd`. */
void descriptor_opened(struct span *span, int fd, struct opening opening);
void descriptor_duplicated(struct span *span, int fd, int original);
void descriptor_connected(const struct span *span, int fd, const void *peer);
void descriptor_gained_stream(struct span *span, int fd);

/* These precede the real call: after it, another thread may already have the same numbers. */
void descriptor_closing(struct span *span, int fd);
void descriptors_closing(struct span *span, unsigned first, unsigned last);

/* The same for a call that has no span. */
void descriptors_lost(unsigned first, unsigned last);
