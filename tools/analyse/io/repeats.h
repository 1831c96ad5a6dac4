/* Finds the bytes that are read, or written, more than once. The transfers go through a sorter, so
 * that random access takes no memory. */
#pragma once

#include "tools/analyse/io/files.h"

struct repeats *repeats_new(void);
void repeats_free(struct repeats *repeats);

/* For a transfer whose offset is known. */
void repeats_add(struct repeats *repeats, const struct io_operation *transfer,
		 const struct process *process, const struct io_site *site);

/* Sets the `bytes_again` of each file, and the `again` of each site. */
bool repeats_finish(struct repeats *repeats, const struct io_files *files,
		    const struct trace *trace, GError **error);

/* The lists have the receiver's for each of the sender's. */
void repeats_share(struct repeats *repeats, struct share *share, const GPtrArray *files,
		   const GPtrArray *sites);
