/* Converts the records of one chunk of a track. */
#pragma once

#include "tools/convert/core/track.h"

struct replay {
	struct track *track;
	struct spool_reader reader, spare_reader;
	const struct chunk *chunk; /* That `reader` is in. */
	GHashTable *jump_targets;  /* By the address of the jmp_buf. */
	guint next_chunk;
	uint64_t next_sequence;
	uint32_t max_depth;
	bool plain;     /* Nothing rules out replay_plain_calls(). */
	bool after_gap; /* The calls that are open are not known. */
	bool ended;
};

#define RUN_TRACK_HOOK(track, i, hook)                                                       \
	do {                                                                                 \
		if (translators[i]->hook)                                                    \
			translators[i]->hook((track)->process->conversion->state[i], track); \
	} while (0)

/* Replays the track's next chunk, and returns it. */
const struct chunk *replay_next_chunk(struct replay *replay);

/* Has the translators end what the track has open. */
void replay_interrupt(struct track *track);
