/* Decides who gets the time that a sampled thread spends in its own code, outside wrapped calls.
 *
 * A sample gets no more than the CPU time that it stands for. What the thread's CPU clock shows it
 * to have spent preempted goes to the trace's `preempted` region, or if it may have slept to
 * `off_cpu`, and a long stretch that no sample explains to `not_sampled`. Short remainders stay
 * with the call that they were measured in.
 */
#pragma once

#include "tools/analyse/profile/calltree.h"
#include "tools/otf2/read/events.h"

/* Decisions go by real time; what is handed out is the part that counts for the caller. */
struct duration {
	uint64_t real, counted;
};

/* Gives `time` to `node` or, if `stand_in` is not NULL, to that child of it. */
typedef void time_receiver(void *data, struct call_node *node, const struct region *stand_in,
			   uint64_t time);

struct sampled_time {
	const struct trace *trace;
	time_receiver *receive;
	void *data;

	struct call_node *home; /* The innermost call that is the program's own code. */
	struct duration recent; /* In `home`, since the latest sample. */
	struct duration spare;  /* In `home`, beyond what earlier samples stood for. */
	GArray *left;           /* Since the latest sample, in earlier homes. */
	uint64_t since_sample;  /* In all homes. */
	uint64_t period;
	bool knows_cpu_time;
};

void sampled_time_begin(struct sampled_time *time, const struct trace *trace,
			struct call_node *root, time_receiver *receive, void *data);
void sampled_time_end(struct sampled_time *time);

static inline void sampled_time_pass(struct sampled_time *time, struct duration elapsed)
{
	time->recent.real += elapsed.real;
	time->recent.counted += elapsed.counted;
	time->since_sample += elapsed.real;
}

/* The thread enters a call of its own code, or returns to one from another. */
void sampled_time_move(struct sampled_time *time, struct call_node *home);

/* `node` is that of the sample; NULL if it fell in a wrapped call. */
void sampled_time_sample(struct sampled_time *time, const struct event *event,
			 struct call_node *node);

/* Hands out all time so far. */
void sampled_time_settle(struct sampled_time *time);
