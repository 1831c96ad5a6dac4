/* The transfers of HDF5, by dataset. Their bytes reach the files through other layers. */
#pragma once

#include "tools/analyse/io/files.h"

struct dataset {
	const char *path, *name;
	struct io_amount amounts[IO_DIRECTIONS];
	uint64_t failures;
	uint32_t processes, latest_process;
};

struct datasets {
	GPtrArray *all;  /* struct dataset */
	GHashTable *set; /* Private. */
};

void datasets_init(struct datasets *datasets);
void datasets_clear(struct datasets *datasets);

/* One of UNKNOWN bytes is a failure. */
void datasets_add(struct datasets *datasets, const struct io_operation *transfer,
		  const struct process *process);

void datasets_share(struct datasets *datasets, struct share *share);
