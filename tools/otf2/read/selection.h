/* The part of a trace that --from, --to and --ranks choose. */
#pragma once

#include "tools/base/arguments.h"
#include "tools/otf2/read/trace.h"

/* The options' texts, each NULL if not given. */
struct selection_options {
	char *from, *to, *ranks;
};

/* Rows for a command's table of flags. */
/* clang-format off */
#define SELECTION_OPTION_ENTRIES(options) \
	{ "from", 0, FLAG_TEXT, &(options).from, \
	  "Start this long after the trace does: seconds, or a time such as 250ms", "TIME" }, \
	{ "to", 0, FLAG_TEXT, &(options).to, \
	  "End this long after the trace starts", "TIME" }, \
	{ "ranks", 0, FLAG_TEXT, &(options).ranks, \
	  "Only these MPI ranks, such as 0,4-7; without MPI, these processes", "LIST" }
/* clang-format on */

struct selection {
	uint64_t from, to; /* Both included. `to` is UINT64_MAX if not given. */
	const bool *only;  /* By process index, a further restriction; or NULL. */
	GArray *ranks;     /* Private. NULL for all. */
	bool by_rank;      /* Private. */
};

#define SELECTION_ALL ((struct selection){ .to = UINT64_MAX })

/* Fails on bad syntax, which is bad usage. Frees the options' texts. */
bool selection_parse(struct selection *selection, struct selection_options *options,
		     GError **error);

/* Call before selection_has(). Fails if nothing of `trace` is selected, which is bad input. */
bool selection_bind(struct selection *selection, const struct trace *trace, GError **error);

void selection_clear(struct selection *selection);

bool selection_has(const struct selection *selection, const struct process *process);

static inline bool selection_covers(const struct selection *selection, uint64_t time)
{
	return time >= selection->from && time <= selection->to;
}

/* The selected time nearest to `time`. */
static inline uint64_t selection_clamp(const struct selection *selection, uint64_t time)
{
	return CLAMP(time, selection->from, selection->to);
}

/* How much of the time from `begin` to `end` is selected. */
static inline uint64_t selection_overlap(const struct selection *selection, uint64_t begin,
					 uint64_t end)
{
	return end > begin ? selection_clamp(selection, end) - selection_clamp(selection, begin)
			   : 0;
}
