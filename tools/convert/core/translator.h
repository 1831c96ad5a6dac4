/* A translator turns one interface's records into OTF2.
 *
 * Every hook is optional, and gets what start() returned as `state`. All but the track hooks
 * run in one thread, in an order that depends only on the spools. The track hooks run for many
 * tracks at once, so they may only read what is shared.
 *
 * Where ranks share the work, each runs the hooks, for its own `conversion->processes`. */
#pragma once

#include "tools/convert/clocks/evidence.h"
#include "tools/convert/core/model.h"
#include "tools/convert/core/open_regions.h"
#include "tools/convert/unify/registry.h"
#include "tools/spool/record.h"

struct translator {
	void *(*start)(struct conversion *conversion);
	/* Each definition of each process, in the order written. Times are not final yet. */
	void (*define)(void *state, struct process *process, const struct record *record);
	/* Whether a definition matters beyond its process. Every converter then gets it, after the
	 * others, and perhaps with the outline of a process. */
	bool (*is_job_wide)(unsigned kind);
	/* Whether a definition leaves earlier events as they were converted. Any other that appears
	 * while a job runs undoes its head start (head_start.h). */
	bool (*only_adds)(unsigned kind);
	/* After the definitions, if a head start has begun the process's tracks: moves over what
	 * they have left in its earlier state, which is then freed. A track's own must not point
	 * there. */
	void (*take_over)(void *state, struct process *process, void *earlier_state,
			  struct process *earlier);
	/* After all definitions. The last chance to add processes or to give them ranks. */
	void (*unify)(void *state);
	/* In a job with several clocks: adds what is known to have happened in order. */
	void (*order_events)(void *state, struct evidence *evidence);
	/* Processes and tracks now have their OTF2 ids: register groups and communicators. */
	void (*prepare)(void *state);

	void (*begin_track)(void *state, struct track *track);
	/* An event, which happened at `track->now`. */
	void (*event)(void *state, struct track *track, const struct record *record);
	/* After its last event, while `track->now` is still that event's time. */
	void (*settle_track)(void *state, struct track *track);
	/* Before the track's open regions are closed, at its end or at a gap in its events. */
	void (*interrupt_track)(void *state, struct track *track);
	/* After they are closed, at its end. Free the track's state here. */
	void (*end_track)(void *state, struct track *track);

	/* After all tracks: gives the processes their properties. */
	void (*describe)(void *state);
	/* In the leader, for job-wide definitions that the registry has no kind for. Not called if
	 * the conversion has failed. */
	void (*write_definitions)(void *state, OTF2_GlobalDefWriter *writer);
	/* Frees everything, the processes' state included. */
	void (*finish)(void *state);
};

#define RECORD_KINDS(name, ...) extern const struct translator name##_translator;
#include "shim/interfaces.def"

extern const struct translator *const translators[TRANSLATOR_COUNT];

#define RUN_HOOK(conversion, hook, ...)            \
	for (int i = 0; i < TRANSLATOR_COUNT; i++) \
		if (translators[i]->hook)          \
	translators[i]->hook((conversion)->state[i], ##__VA_ARGS__)

/* The index of the translator that owns a kind of record, or -1. */
int translator_of_kind(unsigned kind);
