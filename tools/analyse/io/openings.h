/* What it costs each place in the program to open its files, and to close them again. */
#pragma once

#include "tools/analyse/io/files.h"

struct opening_site {
	const struct place *place;
	uint64_t opens, time;
	uint64_t reopens;   /* Of a file that the process had opened before. */
	uint64_t creations; /* The other opens that may create a file, and that are not collective.
			     */
	uint32_t processes, latest_process;
	const struct io_file *file; /* That of the longest call. */
	bool has_other_files;
	struct moment longest;
};

struct openings {
	GPtrArray *sites; /* struct opening_site */

	/* Private: */
	GHashTable *by_place;
	GArray *latest; /* By file. */
	struct {
		struct opening_site
			*site; /* NULL unless a call that opens or closes is under way. */
		const struct io_file *file;
		uint32_t depth;
	} call;
};

void openings_init(struct openings *openings);
void openings_clear(struct openings *openings);

/* For an EVENT_IO_OPEN or EVENT_IO_CLOSE on `file`. */
void openings_add(struct openings *openings, const struct run *run, const struct event *event,
		  const struct io_file *file);

/* For each EVENT_LEAVE while `call.site` is set. */
void openings_leave(struct openings *openings, const struct run *run, const struct event *event);

/* `files` has the receiver's for each of the sender's. */
void openings_share(struct openings *openings, struct share *share, const GPtrArray *files);
