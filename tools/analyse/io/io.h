/* Pairs the beginning and the end of each I/O operation, and hands it to the parts that sum it up.
 */
#pragma once

#include "tools/analyse/io/access.h"
#include "tools/analyse/io/bandwidth.h"
#include "tools/analyse/io/datasets.h"
#include "tools/analyse/io/folders.h"
#include "tools/analyse/io/openings.h"
#include "tools/analyse/profile/sizes.h"

enum {
	IO_LARGE_BYTES = 1 << 20
};

struct io {
	struct io_files files;
	struct access *access;
	struct bandwidth bandwidth;
	struct datasets datasets;
	struct folders folders;
	struct openings openings;
	struct size_bucket sizes[IO_DIRECTIONS][SIZE_BUCKETS];
	struct io_amount large[IO_DIRECTIONS]; /* Transfers on files of at least IO_LARGE_BYTES. */

	/* Private: */
	struct run *run;
	struct repeats *repeats;
	const struct location *location;
	GArray *begun;
	uint64_t system_busy_until, mpi_busy_until;
	uint32_t open_datasets; /* Transfers of HDF5 that are under way. */
	struct {
		const struct io_handle *handle;
		uint64_t time;
	} last_open;
};

struct io *io_new(struct run *run);
void io_free(struct io *io);
void io_add(struct io *io, const struct event *event);
void io_share(struct io *io, struct share *share);

/* Once all is read. */
bool io_find_repeats(struct io *io, GError **error);
