/* The tracerun processes that a job starter runs side by side, sharing one piece of work.
 *
 * They meet in a hidden folder on the file system that the work is on anyway, so they need no MPI.
 * Rank 0 leads. It depends on nobody: it does itself what a helper does not deliver, and it alone
 * speaks to the user. Every function takes NULL for a process that works alone. */
#pragma once

#include "tools/base/packet.h"

struct crew;

/* What a job starter says of a process. */
struct crew_post {
	uint32_t rank, ranks;
	uint32_t ranks_on_host;
	const char *key; /* The same in all of them, and for no other work. */
};

/* Waits for the others, in `folder` or else in `spare`, which may be NULL. Returns NULL if this
 * process must work alone. */
struct crew *crew_form(struct crew_post post, const char *folder, const char *spare);

/* A helper returns only once the leader has left too. */
void crew_leave(struct crew *crew);

typedef struct crew joined_crew;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(joined_crew, crew_leave)
#define AUTO_CREW g_autoptr(joined_crew)

bool crew_leads(const struct crew *crew);

/* Members are numbered from the leader's 0. One who came too late has no number below the size. */
uint32_t crew_size(const struct crew *crew);
uint32_t crew_member(const struct crew *crew);

/* How many threads this process should run. */
unsigned crew_threads(const struct crew *crew);

/* A helper's own folder, which goes with the crew. */
const char *crew_scratch(const struct crew *crew);

/* Runs `carry` to pack in the leader, and to unpack in each helper. Returns false in a helper that
 * has nothing more to do. */
bool crew_announce(struct crew *crew, const char *topic, void (*carry)(struct packet *, void *),
		   void *data);

/* From a helper to the leader. The leader gets NULL if that member has given up or died. */
void crew_report(struct crew *crew, const char *topic, const struct packet *packet);
struct packet *crew_collect(struct crew *crew, const char *topic, uint32_t member);
