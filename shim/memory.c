#include "shim/memory.h"

#include "shim/sys.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>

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

/* This call reads its argument before it refuses the request. */
bool memory_is_readable(uintptr_t address)
{
	return address && SYS(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool memory_read(void *copy, const void *address, size_t size)
{
	struct iovec to = { copy, size }, from = { (void *)address, size };

	return SYS(process_vm_readv, SYS(gettid), &to, 1, &from, 1, 0) == (long)size;
}
