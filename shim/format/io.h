/* The records of POSIX I/O and stdio. Flags and `whence` have the values of Linux. */
#pragma once

#include "shim/format/record.h"

/* A size or offset that is not known, and the result of a call that failed. */
#define IO_UNKNOWN UINT64_MAX

/* The ids of files, and those of handles, count from 1. An id fits a short record's argument. */
enum io_definition_kind {
	DEFINE_IO_FILE = KIND_LONG | KINDS_IO,
	DEFINE_IO_HANDLE,
	DEFINE_IO_UNSEEN,
	/* Empty. Some asynchronous operation was finished by another thread than its issuer. */
	DEFINE_IO_HANDED_OVER,
	DEFINE_IO_CHANNEL,
};

/* The file is a pipe or a connected socket. */
struct io_channel_definition {
	uint32_t file;
	uint32_t key; /* The same at both ends, and never 0. */
};

struct io_file_definition {
	uint32_t id;
	char name[]; /* An absolute path, or else a label such as "pipe:[1234]". */
};

enum io_layer {
	IO_LAYER_POSIX,
	IO_LAYER_STDIO,
};

/* A descriptor or stream on a file. Opening the same again reuses the definition. */
struct io_handle_definition {
	uint32_t id;
	uint32_t file;
	uint32_t stream; /* The handle of the stream that opened this descriptor, or 0. */
	uint32_t parent; /* The key of a higher layer's handle, or 0: see wrappers/io/parent.h. */
	int32_t descriptor;
	uint32_t found_flags; /* As from F_GETFL, if it was found open. */
	uint16_t layer;
	uint16_t
		found_open; /* Its opening was not seen, so neither that nor its end is recorded. */
};

/* Bytes that the kernel counted for the process beyond those that passed through its wrappers. */
struct io_unseen_definition {
	uint64_t read, written;
};

enum io_event_kind {
	EVENT_IO_DESTROY = KINDS_IO, /* Argument: a handle. */
	EVENT_IO_END,                /* Argument: the bytes moved by what this call began. */
	EVENT_IO_BEGIN_READ,  /* Argument: handle << IO_SMALL_BITS | requested. It has no offset. */
	EVENT_IO_BEGIN_WRITE, /* The same. */
	EVENT_IO_PATH,        /* Argument: the file or folder that a metadata call named. */
	EVENT_IO_PATH_FAILED, /* The same, where it failed. */

	EVENT_IO_END_LONG = KIND_LONG | KINDS_IO, /* uint64_t: the same, or IO_UNKNOWN. */
	EVENT_IO_BEGIN,                           /* struct io_begin; `offset` may be left off. */
	EVENT_IO_BEGIN_COPY,                      /* struct io_copy */
	EVENT_IO_CREATE,                          /* struct io_create */
	EVENT_IO_SEEK,                            /* struct io_seek */
	EVENT_IO_DELETE,                          /* struct io_delete */
	EVENT_IO_ISSUE,                           /* struct io_issue */
	EVENT_IO_FINISH,                          /* struct io_finish */
};

enum {
	IO_SMALL_BITS = 12
};

enum io_mode {
	IO_READ,
	IO_WRITE,
	IO_FLUSH,
};

struct io_begin {
	uint32_t handle;
	uint32_t mode;
	uint64_t requested;
	uint64_t offset;
};

/* A read and a write of the same bytes. */
struct io_copy {
	struct io_begin from, to;
};

struct io_create {
	uint32_t handle;
	uint32_t original; /* The handle that this one duplicates, or 0. */
	uint32_t flags;
};

struct io_seek {
	uint32_t handle;
	uint32_t whence;
	int64_t requested;
	uint64_t result;
};

struct io_delete {
	uint32_t file;
	uint32_t layer;
};

/* An asynchronous operation. Its key is the address of its control block. */
struct io_issue {
	uint64_t key;
	struct io_begin operation;
};

/* It repeats the handle and mode, since another thread may have issued the operation. */
struct io_finish {
	uint64_t key;
	uint32_t handle;
	uint16_t mode;
	uint16_t cancelled;
	uint64_t bytes;
	uint64_t issued_elsewhere; /* 1 or 0. It may be left off. */
};
