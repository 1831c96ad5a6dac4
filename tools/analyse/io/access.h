/* Where in its file each transfer lies, and the pattern that those of one thread make. */
#pragma once

#include "tools/analyse/io/files.h"

enum {
	ACCESS_PAGE_BITS = 12,
	ACCESS_ALIGNMENT_BITS = 20, /* The usual stripe of Lustre. No more is told apart. */
};

enum access_class {
	ACCESS_NOT_KNOWN,
	ACCESS_SEQUENTIAL,
	ACCESS_STRIDED,
	ACCESS_RANDOM,
};

struct access *access_new(const struct trace *trace);
void access_free(struct access *access);

/* Positions hold only within one thread, and up to a gap in its events. */
void access_forget_positions(struct access *access);

/* `position` may be UNKNOWN. */
void access_move(struct access *access, const struct io_handle *handle, uint64_t position);

/* Gives a transfer that names no offset that of its handle, if it is known, and moves that on. */
void access_locate(struct access *access, struct io_operation *transfer);

/* In the order in which the thread issued them. Returns whether it keeps to a stride. */
bool access_add(struct access *access, const struct io_operation *transfer);

enum access_class access_class_of(const struct access *access, const struct io_file *file);

/* "sequential", "strided", "random" or NULL. */
const char *access_class_key(enum access_class class);

/* The largest power of two that divides nine in ten of the offsets; 0 if none is known. */
uint64_t access_alignment(const struct access *access, const struct io_file *file);

/* The part of the offsets that lie inside a page; NaN if none is known. */
double access_unaligned_share(const struct access *access, const struct io_file *file);

/* `files` has the receiver's for each of the sender's. */
void access_share(struct access *access, struct share *share, const GPtrArray *files);
