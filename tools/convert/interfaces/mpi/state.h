/* What the parts of the MPI translator share. Definitions become worlds, then objects that are the
 * same for all ranks, then OTF2 ids; events only look these up. */
#pragma once

#include "shim/format/mpi.h"
#include "tools/convert/core/translator.h"

struct mpi_state {
	struct conversion *conversion;
	GPtrArray *ranks;           /* struct mpi_rank, of every process with MPI definitions. */
	GPtrArray *ranked;          /* struct process, by rank. Worlds follow one another. */
	GPtrArray *objects;         /* struct mpi_object, parents first. */
	GHashTable *by_identity;    /* The objects other than groups. */
	GHashTable *groups;         /* By their members. */
	GHashTable *groups_by_runs; /* Spares every rank the expansion of the same runs. */
	GHashTable *pending;        /* struct mpi_pending_receives, by process. */
	OTF2_AttributeRef offset_attribute, scattered_attribute;
};

/* One process, as state[TRANSLATOR_mpi]. */
struct mpi_rank {
	struct process *process;
	struct mpi_world_definition world; /* Its size is 0 if it has none. */
	uint32_t first_of_world;
	GArray *clock_marks; /* struct mpi_clock_mark */
	GArray *definitions; /* struct record, with a copy of the payload. */
	unsigned resolved;   /* How many of them. */
	GHashTable *
		views; /* struct mpi_view, by the process's id. NULL unless it is converted here. */
	GHashTable *made; /* How many objects it has made that differ only in their order. */
	bool has_incomplete_receives;
	GHashTable *deduced;      /* See deduce.c. NULL if nothing was. */
	GHashTable *foreign_ends; /* See access_ends.c. NULL until it is needed. */
};

enum mpi_object_type {
	MPI_OBJECT_GROUP,
	MPI_OBJECT_LINK,
	MPI_OBJECT_COMM,
	MPI_OBJECT_WINDOW,
	MPI_OBJECT_FILE,
};

/* Objects are named by `serial`, and none by 0. */
struct mpi_identity {
	uint32_t type;
	uint32_t origin, tag;
	uint32_t parent;
	uint32_t groups[2];
	uint32_t order;
};

struct mpi_object {
	struct mpi_identity identity;
	uint32_t serial;
	uint32_t ref; /* In the archive. */
	char *name;   /* For a file, its path. */
	const struct mpi_rank *named_by;
	struct mpi_object *parent;    /* For a window or a file, its communicator. */
	struct mpi_object *groups[2]; /* For a link, its own side and the far one. */

	GArray *members;        /* Of a group: ranks, as uint64_t. */
	GHashTable *member_set; /* The same. */
	GArray *dimensions;     /* Of a communicator: struct mpi_dimension, or NULL. */
	OTF2_IoFileRef file;
	struct mpi_meeting *meeting; /* Of a link, until it is settled. */
};

/* An object as one rank sees it. */
struct mpi_view {
	struct mpi_object *object;
	uint32_t peers; /* How many ranks a message or transfer may name. */
};

/* One thread's operations under way, as state[TRANSLATOR_mpi]. */
struct mpi_track {
	GTree *transfers;
	uint64_t transfer_count;
	GTree *accesses;
	GTree *due_ends; /* Of its accesses that other threads complete, by time. Or NULL. */
	void (*other_merge)(struct track *track, OTF2_TimeStamp until);
	uint32_t void_events; /* See mpi_skip_void(). */
};

/* ---- worlds.c: gives ranks to the processes, and adds those that left no spool. */
void mpi_form_worlds(struct mpi_state *state);

/* ---- objects.c */

/* A table that owns its keys, which are GBytes. */
GHashTable *mpi_table_by_bytes(GDestroyNotify free_value);

struct mpi_object *mpi_object_new(struct mpi_state *state, enum mpi_object_type type);
void mpi_object_free(void *object);

/* The object that is the rank's next with this identity, apart from `order`. */
struct mpi_object *mpi_object_join(struct mpi_state *state, struct mpi_rank *rank,
				   struct mpi_identity identity);

void mpi_view_add(struct mpi_rank *rank, uint32_t id, struct mpi_object *object, uint32_t peers);

/* These give NULL if the id is unknown or of another type. `rank` may be NULL. */
const struct mpi_view *mpi_view(const struct mpi_rank *rank, uint32_t id,
				enum mpi_object_type type);
struct mpi_object *mpi_object(const struct mpi_rank *rank, uint32_t id, enum mpi_object_type type);

static inline const struct mpi_view *mpi_track_view(const struct track *track, uint32_t id,
						    enum mpi_object_type type)
{
	return mpi_view(track->process->state[TRANSLATOR_mpi], id, type);
}

/* The process that `rank` calls `peer` on a communicator, or NULL. */
const struct process *mpi_peer(const struct mpi_state *state, const struct mpi_rank *rank,
			       const struct mpi_view *comm, uint32_t peer);

/* ---- scan.c: reading events ahead of their conversion */

/* Calls `visit` with each of MPI's events in a traced process, one stream after another. */
void mpi_scan(const struct process *process,
	      void (*visit)(void *data, uint32_t stream, const struct record *record), void *data);

/* Whether events were overwritten or lost, other than at the end. */
bool mpi_lacks_events(const struct process *process);

/* ---- deduce.c: what MPI did not tell of a receive follows from the sends. */
void mpi_deduce_receives(struct mpi_state *state);

/* Completes `message`, which `record` holds. Returns false if its sender or tag stays unknown. */
bool mpi_complete_receive(const struct track *track, const struct record *record,
			  struct mpi_message *message);

/* ---- pending.c: gives each process the receives that it never ended, as properties. */
void mpi_describe_pending(void *state);

/* ---- access_ends.c */

/* If another thread completes the access that the track has just issued, has it ended then. */
void mpi_await_foreign_end(struct track *track, uint64_t key);

/* Ends those that are left: at their times while the thread lives, and else with it. */
void mpi_settle_foreign_ends(void *state, struct track *track);

/* ---- groups.c */
void mpi_resolve_group(struct mpi_state *state, struct mpi_rank *rank, const struct record *record);
bool mpi_group_has(const struct mpi_object *group, uint64_t rank);

/* ---- links.c */

/* Returns false if the rank must wait until the link is settled; it then joins `waiting`. */
bool mpi_resolve_link(struct mpi_state *state, struct mpi_rank *rank, const struct record *record,
		      GSequence *waiting);

/* Settles one or two of the waiting links, and adds their ranks to `ready`. */
void mpi_settle_links(GSequence *waiting, GQueue *ready);

/* ---- resolve.c: turns all ranks' definitions into objects. */
void mpi_resolve_objects(struct mpi_state *state);

/* ---- definitions.c */
const char *mpi_comm_name(const struct mpi_object *comm); /* NULL if it has none. */
void mpi_register_objects(void *state);
void mpi_write_definitions(void *state, OTF2_GlobalDefWriter *writer);

/* ---- Events, in messages.c, collectives.c, windows.c and files.c */

/* Whether to skip one of MPI's events as part of a failed MPI_Startall. `*left` starts as 0. */
bool mpi_skip_void(uint32_t *left, const struct record *record);

struct mpi_message mpi_read_message(const struct record *record);
void mpi_put_message(struct track *track, const struct record *record);
void mpi_put_step(struct track *track, unsigned kind, const struct mpi_step *step);
void mpi_put_collective(struct track *track, const struct record *record);

void mpi_put_transfer(struct track *track, unsigned kind, const struct mpi_transfer *transfer);
void mpi_put_transfers_done(struct track *track, const struct mpi_transfers_done *done);
void mpi_put_sync(struct track *track, const struct mpi_sync *sync);
void mpi_end_window_collective(struct track *track, OTF2_RmaWinRef window,
			       OTF2_CollectiveOp operation, bool succeeded);

void mpi_put_file_change(struct track *track, unsigned kind, const struct mpi_file_change *change);
void mpi_put_seek(struct track *track, const struct mpi_file_seek *seek);
void mpi_put_access(const struct mpi_state *state, struct track *track, unsigned kind,
		    const struct mpi_file_access *access);
/* Ends the issued access with this key, which has the request in its low half, if it is open. */
void mpi_end_access(struct track *track, uint64_t key, uint64_t bytes);
/* Ends the accesses whose end is not known, with an unknown size. */
void mpi_abandon_accesses(struct track *track);

/* ---- track.c */
struct mpi_track *mpi_track(struct track *track);
void mpi_track_free(struct track *track);
