/* What one rank has read of a trace, on its way to the leader.
 *
 * Each rank reads a range of the processes. Each part then has a function, run on both sides, that
 * carries what it has collected and merges it into the leader's. Merged in order, the shares give
 * just what one reader of all processes has. */
#pragma once

#include "tools/analyse/profile/run.h"
#include "tools/base/delivery.h"

/* The processes from `first` up to `end`. */
struct process_range {
	guint first, end;
};

struct share {
	struct run *run;
	struct process_range range;
	struct delivery delivery;

	/* Private: this side's node and place for each of the sender's. */
	GPtrArray *nodes, *places;
};

/* Whether a range can be read without the others. */
bool shares_are_possible(const struct trace *trace);

/* A struct share for each of `count` ranks, in order, with about as many events each. */
GArray *shares_new(struct run *run, uint32_t count);

static inline bool share_receives(const struct share *share)
{
	return delivery_receives(&share->delivery);
}

/* The first carries the call paths that are new, and the second their totals and the threads. Both
 * come before any part. */
void share_paths(struct share *share);
void share_run(struct share *share);

/* Replaces the receiver's value. */
#define share_value(share, value) packet_value((share)->delivery.packet, value)

/* The rest make right, in the receiver, a field of a value that has been carried as bytes. */
static inline void share_node_id(const struct share *share, uint32_t *id)
{
	*id = ((const struct call_node *)share->nodes->pdata[*id])->id;
}

void share_text(struct share *share, const char **text);
void share_node(struct share *share, const struct call_node **node);
void share_place(struct share *share, const struct place **place);

/* For a pointer to something with an `index`. `list` has this side's for each index. */
void *share_look_up(struct share *share, const GPtrArray *list, uint64_t index_plus_one);
#define share_member(share, list, pointer) \
	((pointer) = share_look_up(        \
		 share, list, !share_receives(share) && (pointer) ? (pointer)->index + 1 : 0))

/* Hands over the locations of the range, starting from NULL, and then NULL. */
const struct location *share_next_location(const struct share *share, const struct location *last);

/* Starts a walk over the sender's `table`. Each step gives both sides its key and value as numbers.
 */
struct share_entries {
	GHashTableIter entries;
	void *key, *value;
};
struct share_entries share_entries(GHashTable *table);
bool share_next_entry(struct share *share, struct share_entries *walk);
