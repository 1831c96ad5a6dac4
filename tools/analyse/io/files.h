/* What is known of the I/O on each file, and at each place in the program. */
#pragma once

#include "tools/analyse/profile/share.h"

enum io_kind {
	IO_READ,
	IO_WRITE,
	IO_FLUSH,
	IO_OPEN,
	IO_KINDS
};

enum {
	IO_DIRECTIONS = IO_WRITE + 1,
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

struct io_amount {
	uint64_t operations, bytes, time;
};

struct io_totals {
	struct io_amount all, tiny;
};

/* One process's transfers on one file. */
struct io_user {
	uint32_t process;
	uint64_t bytes[IO_DIRECTIONS], time;
};

struct io_file {
	const char *path;
	uint32_t index;
	bool on_disk; /* Else a pipe, socket or device, where time may be waiting for a peer. */
	bool used_by_program; /* Else only by the MPI library, for its own ends. */
	struct io_layer_totals {
		struct io_totals of[IO_KINDS];
		uint64_t failures;
	} * layers[IO_LAYERS]; /* Each is NULL until it is used. */

	/* These leave out what is beneath MPI. */
	GArray *users;                       /* struct io_user, by rising process; or NULL. */
	uint64_t first_read, last_write;     /* UINT64_MAX and 0 without any. */
	uint64_t bytes_again[IO_DIRECTIONS]; /* By anyone; see repeats.h. */
};

/* Transfers or flushes of one kind at one call of the program's, on any files. */
struct io_site {
	const struct place *place;
	enum io_kind kind;
	bool on_disk;
	bool is_stream; /* Through stdio. */
	uint32_t index;
	struct io_totals totals; /* An asynchronous one has only the time that it held up a call. */
	struct io_amount piecemeal; /* Independent MPI-IO that is small or strided. */
	struct io_amount
		again; /* Reads of what the process had read, and nobody has written since. */
	const struct io_file *file; /* That of the longest operation. */
	bool has_other_files;
	struct moment longest;
};

/* One read, write or flush that has ended. */
struct io_operation {
	const struct io_handle *handle;
	struct io_file *file;
	enum io_kind kind;
	uint64_t offset, bytes; /* Either may be UNKNOWN. */
	struct moment moment;   /* Without what overlaps the thread's earlier ones. */
	bool is_scattered;
};

struct io_files {
	GPtrArray *files; /* struct io_file */
	GPtrArray *sites; /* struct io_site */

	/* Private: */
	GHashTable *by_path, *site_set;
	struct io_file **by_handle;
};

void io_files_init(struct io_files *files, const struct trace *trace);
void io_files_clear(struct io_files *files);

/* These find one, and add it if it is new. */
struct io_file *io_files_find(struct io_files *files, const struct io_handle *handle);
struct io_site *io_files_find_site(struct io_files *files, const struct place *place,
				   const struct io_operation *operation);

/* An operation of UNKNOWN bytes is a failure. */
void io_file_add(struct io_file *file, enum io_layer layer, const struct io_operation *operation);
void io_file_add_user(struct io_file *file, const struct process *process,
		      const struct io_operation *operation);
void io_site_add(struct io_site *site, const struct io_operation *operation, uint64_t time);

static inline void io_amount_add(struct io_amount *sum, struct io_amount part)
{
	sum->operations += part.operations;
	sum->bytes += part.bytes;
	sum->time += part.time;
}

/* A file's totals, in which what MPI-IO did is counted once. */
struct io_totals io_file_totals(const struct io_file *file, enum io_kind kind);
uint64_t io_file_failures(const struct io_file *file);

bool io_is_mostly_tiny(const struct io_totals *totals);
bool io_path_is_on_disk(const char *path);

/* Whether it holds data: the kernel makes up the files of /proc and /sys at each read. */
bool io_file_is_stored(const struct io_file *file);

static inline bool io_handle_is(const struct io_handle *handle, const char *interface)
{
	return g_str_equal(handle->interface, interface);
}

/* The call that the program itself made: `frame`, or the outermost of HDF5 around it. */
const struct frame *io_outer_call(const struct frame *frame);

/* Adds to the receiver's lists its own file and site for each of the sender's. */
void io_files_share(struct io_files *files, struct share *share, GPtrArray *own_files,
		    GPtrArray *own_sites);
