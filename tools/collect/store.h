/* The collector's spool. What is added reaches the file at store_flush(), where a converter may
 * read it at any moment. After a failed write or at the size limit, events are only counted. */
#pragma once

#include "shim/format.h"
#include "shim/format/collected.h"

#include <glib.h>
#include <stdbool.h>

struct store;

/* Takes `fd`, an empty file. `header` needs only its identity and clock. */
struct store *store_new(int fd, const struct spool_header *header, uint64_t max_size);
void store_free(struct store *store);

/* Reads the clocks, for store_event(). Returns CLOCK_MONOTONIC_RAW. */
uint64_t store_read_clock(struct store *store);

/* `raw_ns` is a recent time of CLOCK_MONOTONIC_RAW. */
void store_event(struct store *store, uint32_t stream, uint64_t raw_ns, unsigned kind,
		 const void *payload, size_t size);

/* `text` follows `head`, with its null. */
void store_define(struct store *store, unsigned kind, const void *head, size_t size,
		  const char *text);

/* The id of a label, which is defined if need be. */
uint32_t store_label(struct store *store, enum label_kind kind, const char *text);

/* A sentence for the user on what the trace lacks. */
void store_note(struct store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The notes so far, a line each. */
const char *store_notes(const struct store *store);

void store_flush(struct store *store);
