/* What tracerun asks of an MPI library. tools/mpi/ implements it once for each ABI, as a module
 * that is loaded only under a job starter. A call that fails ends all ranks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RANKS_DRIVER_SYMBOL "ranks_driver"

struct ranks_driver {
	/* Starts MPI, and returns the size of its world. */
	uint32_t (*start)(void);
	/* The ranks that give the same `work` form a group, in which all other calls act. */
	void (*form_group)(uint32_t work, uint32_t *rank, uint32_t *count, uint32_t *on_this_host);
	void (*stop)(void);

	/* Sends to one rank while it receives from another. Either may be NO_PEER. */
	void (*swap)(uint32_t to, const void *sent, size_t sent_size, uint32_t from, void *received,
		     size_t received_size);
	void (*broadcast)(uint32_t root, void *bytes, size_t size);
	uint64_t (*combine_bits)(uint64_t bits);
	/* Gives an OTF2_Archive the group's collective callbacks. */
	void (*share_archive)(void *archive);
};

#define NO_PEER UINT32_MAX
