#include "shim/memory.h"

#include "shim/process.h"
#include "shim/sys.h"

#include <sys/mman.h>
#include <sys/uio.h>

enum {
	ARENA_SIZE = 64 << 10
};

static char *arena;
static size_t arena_left;

void *memory_map(size_t size)
{
	long address =
		SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	if (sys_failed(address))
		return NULL;
	/* After mlockall(MCL_FUTURE) it would use up the program's allowance. */
	SYS(munlock, address, size);
	return (void *)address;
}

void memory_unmap(void *memory, size_t size)
{
	if (memory)
		SYS(munmap, memory, size);
}

void *memory_map_unshared(size_t size)
{
	void *memory = memory_map(size);

	if (memory)
		SYS(madvise, memory, size, MADV_WIPEONFORK);
	return memory;
}

void *memory_keep(size_t size)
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

bool memory_read(void *copy, const void *address, size_t size)
{
	struct iovec to = { copy, size }, from = { (void *)address, size };

	return SYS(process_vm_readv, SYS(gettid), &to, 1, &from, 1, 0) == (long)size;
}

void memory_reset(void)
{
	arena_left = 0;
}
