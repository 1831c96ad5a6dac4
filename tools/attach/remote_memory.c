#include "tools/attach/remote_memory.h"

#include <string.h>
#include <sys/uio.h>

bool remote_read(uint32_t pid, uint64_t address, void *copy, size_t size)
{
	struct iovec to = { copy, size }, from = { (void *)address, size };

	return process_vm_readv((pid_t)pid, &to, 1, &from, 1, 0) == (ssize_t)size;
}

bool remote_stack_read(struct remote_stack *stack, uint64_t address, uint64_t *word)
{
	uint64_t offset = address % REMOTE_PAGE;

	if (address % sizeof *word || address < REMOTE_PAGE)
		return false;
	if (address >= stack->top && address - stack->top + sizeof *word <= stack->copy_size) {
		memcpy(word, stack->copy + (address - stack->top), sizeof *word);
		return true;
	}
	if (stack->page_address != address - offset &&
	    !remote_read(stack->pid, address - offset, stack->page, sizeof stack->page))
		return false;
	stack->page_address = address - offset;
	memcpy(word, stack->page + offset, sizeof *word);
	return true;
}
