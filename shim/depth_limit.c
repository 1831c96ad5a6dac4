#include "shim/depth_limit.h"

#include "shim/memory.h"
#include "shim/process.h"

struct open_call {
	uint32_t point;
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

bool depth_limit_enter(struct depth_limit **own, uint32_t point, uintptr_t frame)
{
	if (!*own && !(*own = memory_map(memory_size())))
		return true;

	struct depth_limit *limit = *own;
	size_t depth = limit->depth;

	for (; depth && limit->calls[depth - 1].frame < frame; depth--)
		limit->excess = 0;
	if (depth == settings.max_depth) {
		limit->excess++;
		return false;
	}
	limit->calls[depth] = (struct open_call){ point, frame };
	limit->depth = depth + 1;
	return true;
}

bool depth_limit_leave(struct depth_limit **own, uint32_t point, uintptr_t frame)
{
	struct depth_limit *limit = *own;

	if (!limit || !limit->depth)
		return true;

	/* The last call within the limit leaves at its own frame, and so does a callee that ends in
	 * a jump to the hook. */
	struct open_call last = limit->calls[limit->depth - 1];
	bool is_last = frame == last.frame && point == last.point && limit->excess != 1;
	if (limit->excess && frame <= last.frame && !is_last) {
		limit->excess--;
		return false;
	}
	limit->excess = 0;
	for (size_t depth = limit->depth; depth--;) {
		if (limit->calls[depth].point == point) {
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
