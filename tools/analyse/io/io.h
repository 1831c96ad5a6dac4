/* I/O by file, and by the place that does it. */
#pragma once

#include "tools/analyse/profile/run.h"
#include "tools/analyse/profile/share.h"
#include "tools/analyse/profile/sizes.h"

enum io_kind {
	IO_READ,
	IO_WRITE,
	IO_FLUSH,
	IO_OPEN,
	IO_KINDS
};

enum {
	IO_TINY_BYTES = 512, /* A transfer of fewer is tiny. */
	IO_MANY = 100        /* So many operations make a pattern. */
};

/* MPI-IO is carried out through the system's calls, so the last two may hold the same bytes. */
enum io_layer {
	LAYER_SYSTEM,
	LAYER_BENEATH_MPI,
	LAYER_MPI,
	IO_LAYERS
};

struct io_totals {
	uint64_t operations, bytes, time;
	uint64_t tiny_operations, tiny_bytes, tiny_time;
};

struct io_file {
	const char *path;
	bool on_disk; /* Else a pipe, socket or device, where time may be waiting for a peer. */
	struct io_totals totals[IO_LAYERS][IO_KINDS];
	uint64_t failures[IO_LAYERS];
	bool used_by_program; /* Else only by the MPI library, for its own ends. */
};

/* Operations of one kind at one place, on any files. Those inside MPI-IO are its own. */
struct io_site {
	const struct place *place;
	enum io_kind kind;
	bool on_disk;
	bool is_stream; /* Through stdio. */
	struct io_totals totals;
	const struct io_file *file; /* That of the longest operation. */
	bool has_other_files;
	struct moment longest;
};

struct io {
	GPtrArray *files; /* struct io_file */
	GPtrArray *sites; /* struct io_site */
	struct size_bucket sizes[IO_WRITE + 1][SIZE_BUCKETS];

	/* Private: */
	struct run *run;
	GHashTable *files_by_path, *site_set;
	struct io_file **files_by_handle;
	const struct location *location;
	GArray *begun;
	uint64_t system_busy_until, mpi_busy_until;
	struct {
		const struct io_handle *handle;
		uint64_t time;
	} last_open;
};

struct io *io_new(struct run *run);
void io_free(struct io *io);
void io_add(struct io *io, const struct event *event);

/* A file's totals, in which what MPI-IO did is counted once. */
struct io_totals io_file_totals(const struct io_file *file, enum io_kind kind);
uint64_t io_file_failures(const struct io_file *file);

bool io_is_mostly_tiny(const struct io_totals *totals);

void io_share(struct io *io, struct share *share);
