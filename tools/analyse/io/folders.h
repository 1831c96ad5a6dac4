/* The program's opens and other metadata calls, by the folder of what they name. */
#pragma once

#include "tools/analyse/io/files.h"

/* The calls at one place on what is directly in one folder. */
struct folder_use {
	const char *folder;
	const struct place *place;
	uint64_t calls, failures, time;
	uint32_t processes, latest_process;
	struct moment longest;
};

struct folders {
	GPtrArray *uses; /* struct folder_use */

	/* Private: */
	GHashTable *set;
	GStringChunk *names; /* One pointer for each. */
	GString *scratch;
};

void folders_init(struct folders *folders);
void folders_clear(struct folders *folders);

/* For the innermost call of `event`, which ends about now. */
void folders_add(struct folders *folders, const struct run *run, const struct event *event,
		 const char *path, bool failed);

/* Adds `part` to a sum over places or folders, whose processes are at least those of any part. */
void folder_use_add(struct folder_use *sum, const struct folder_use *part);

void folders_share(struct folders *folders, struct share *share);
