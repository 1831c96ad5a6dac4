#include "shim/arena.h"

#include "shim/memory.h"
#include "shim/process.h"

enum {
	ARENA_SIZE = 64 << 10
};

static char *arena;
static size_t arena_left;

void *arena_take(size_t size)
{
	void *block = NULL;

	size = (size + 15) & ~(size_t)15;
	if (size > ARENA_SIZE / 4)
		return memory_map(size);

	process_lock();
	if (size > arena_left) {
		arena = memory_map(ARENA_SIZE);
		arena_left = arena ? ARENA_SIZE : 0;
	}
	if (arena) {
		block = arena;
		arena += size;
		arena_left -= size;
	}
	process_unlock();
	return block;
}

/* The fork may have caught another thread halfway through arena_take(). */
static void forget_arena(void)
{
	arena_left = 0;
}
SHIM_HOOK(HOOK_RECORDER_RESET, forget_arena);
