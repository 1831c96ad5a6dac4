#include "shim/depth_limit.h"

#include "shim/memory.h"
#include "shim/process.h"

struct open_call {
	const void *function;
	uintptr_t frame;
};

struct depth_limit {
	size_t depth;
	size_t excess; /* Calls that are open beyond the limit. */
	struct open_call calls[];
};

static size_t memory_size(void)
{
	return sizeof(struct depth_limit) + settings.max_depth * sizeof(struct open_call);
}

bool depth_limit_enter(struct stream *stream, const void *function, uintptr_t frame)
{
	if (!stream->depth_limit && !(stream->depth_limit = memory_map(memory_size())))
		return true;

	struct depth_limit *limit = stream->depth_limit;
	size_t depth = limit->depth;

	for (; depth && limit->calls[depth - 1].frame < frame; depth--)
		limit->excess = 0;
	if (depth == settings.max_depth) {
		limit->excess++;
		return false;
	}
	limit->calls[depth] = (struct open_call){ function, frame };
	limit->depth = depth + 1;
	return true;
}

bool depth_limit_leave(struct stream *stream, const void *function, uintptr_t frame)
{
	struct depth_limit *limit = stream->depth_limit;

	if (!limit || !limit->depth)
		return true;
	if (limit->excess && frame <= limit->calls[limit->depth - 1].frame) {
		limit->excess--;
		return false;
	}
	limit->excess = 0;
	for (size_t depth = limit->depth; depth--;) {
		if (limit->calls[depth].function == function) {
			limit->depth = depth;
			break;
		}
	}
	return true;
}

void depth_limit_free(struct depth_limit *limit)
{
	memory_unmap(limit, memory_size());
}
