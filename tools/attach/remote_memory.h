/* Reads the memory of another process, which goes on running. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool remote_read(uint32_t pid, uint64_t address, void *copy, size_t size);

enum {
	REMOTE_PAGE = 4096
};

/* What lies beyond the copy is read as it is now: outer frames seldom change. */
struct remote_stack {
	uint32_t pid;
	uint64_t top;
	const uint8_t *copy; /* From `top` on. */
	size_t copy_size;
	uint64_t page_address; /* Of what was read last, or 0. */
	uint8_t page[REMOTE_PAGE];
};

bool remote_stack_read(struct remote_stack *stack, uint64_t address, uint64_t *word);
