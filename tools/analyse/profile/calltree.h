/* The call paths of a whole job, and the places in the source that they share. */
#pragma once

#include "tools/otf2/read/trace.h"

/* What the analyses need to know of a call beyond its activity. */
enum call_kind {
	CALL_PLAIN,
	CALL_MPI_INIT,
	CALL_MPI_FINALIZE,
	CALL_CONSTRUCTORS, /* Of an MPI program's libraries. */
	CALL_SUSPENSION,   /* Its time belongs to other coroutines. */
	CALL_MPI_POLL,     /* Never waits, but a loop of them does. */
	CALL_MPI_POST_RECEIVE,
	CALL_MPI_FILE_ALONE, /* An access that involves no other rank. */
	CALL_DESCRIPTOR_POLL,
	CALL_CONDITION_WAIT, /* Waits for news, which is not contention. */
	CALL_LOCK,
	CALL_TEAM_BARRIER,
	CALL_THREAD_BARRIER,
	CALL_DEVICE_START, /* Of a driver, which the program cannot do without. */
	/* From the second on, these may wait for the GPU. */
	CALL_DEVICE_LAUNCH,
	CALL_DEVICE_COPY,
	CALL_DEVICE_WAIT,
	CALL_DEVICE_POLL,
	CALL_DEVICE_FREE,
};

/* Time and calls. All are sums, so that the totals of parts of a job add up to the whole. */
struct call_totals {
	uint64_t calls, exclusive;
	uint64_t before;  /* Time outside all calls that ended by entering this one. */
	uint64_t waiting; /* The part of `exclusive` spent in wait states. */
	uint64_t critical, critical_before; /* The parts on the critical path. */
};

/* One call at one line, by whatever path it was reached. */
struct place {
	const struct region *region;
	const char *site; /* The caller, with file and line where known. Else the call's name. */
	enum activity activity;
	enum call_kind kind;
	bool may_wait_unseen; /* It may wait for others in a way that no wait state shows. */
	uint32_t index;
	struct call_totals totals; /* Set by calltree_finish(). */
};

struct call_node {
	const struct call_node *parent; /* NULL at the root, which is the time outside all calls. */
	const struct region *region;    /* NULL at the root. */
	const char *site;               /* As recorded, or NULL. */
	uint32_t id;            /* Greater than its parent's. Frames carry it as their tag. */
	enum activity activity; /* All that happens inside an MPI call is MPI. */
	bool is_own_code;       /* Its activity is COMPUTE. */
	bool is_sampled; /* The same, but samples that nobody asked for leave out instrumented
			    functions. */
	struct place *place;
	/* What its time is put down to: itself, or the outer call if it is a library's own doing,
	 * such as a read beneath MPI_Init. */
	const struct call_node *owner;

	struct call_totals totals;
	struct call_totals pending; /* The thread being read: see attribution.h. */
	bool has_pending;

	/* Set by calltree_finish(): */
	uint64_t inclusive;
	struct call_node *first_child, *next_sibling; /* The longest first. */
};

enum {
	CALLTREE_RECENT = 1 << 12
};

struct calltree {
	GPtrArray *nodes; /* By id. The root is first. */
	GPtrArray *places;
	GHashTable *node_set, *place_set;
	GPtrArray *context_nodes;
	GStringChunk *sites;
	bool is_sampled_by_default;
	struct call_node *recent[CALLTREE_RECENT];
};

struct calltree *calltree_new(const struct trace *trace);
void calltree_free(struct calltree *tree);

static inline struct call_node *calltree_node(const struct calltree *tree, uint32_t id)
{
	return tree->nodes->pdata[id];
}

/* These find a node, and add it if it is new. A NULL context is the root. */
struct call_node *calltree_child(struct calltree *tree, const struct call_node *parent,
				 const struct region *region, const char *site);
struct call_node *calltree_context(struct calltree *tree, const struct calling_context *context);

/* Once all totals are in: works out inclusive times, children and the places' totals. */
void calltree_finish(struct calltree *tree);

/* Depth first, without recursion. Returns the node after `node`, or NULL; skips its children
 * unless `descend`. Keeps `depth` up to date. */
const struct call_node *calltree_next(const struct call_node *node, bool descend, uint32_t *depth);

/* Once finished: whether much of its time may be waiting that no wait state shows. */
static inline bool place_hides_waiting(const struct place *place)
{
	return place->may_wait_unseen && place->totals.waiting < place->totals.exclusive / 2;
}

/* "NAME at FILE:LINE", or "NAME". The caller frees it. */
char *region_describe(const struct region *region);
