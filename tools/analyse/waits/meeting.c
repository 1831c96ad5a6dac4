#include "tools/analyse/waits/meeting.h"

#include <stdlib.h>

struct meeting {
	struct waits *waits;
	struct dependencies *dependencies;
	const struct arrival *arrivals; /* The earliest first. */
	guint count;
};

static int earliest_first(const void *left, const void *right)
{
	const struct arrival *a = left, *b = right;

	return (a->arrived > b->arrived) - (a->arrived < b->arrived);
}

static bool has_one_source(enum wait_kind kind)
{
	return kind == WAIT_LATE_BROADCAST || kind == WAIT_FOR_START;
}

static bool is_needed(const struct arrival *member)
{
	if (has_one_source(member->kind))
		return member->is_root;
	return member->sends && (member->kind != WAIT_EARLY_REDUCE || !member->is_root);
}

static bool needs_others(const struct arrival *member)
{
	if (has_one_source(member->kind))
		return member->receives && !member->is_root;
	return member->receives && (member->kind != WAIT_EARLY_REDUCE || member->is_root);
}

/* If not, the member did not need it, the clocks disagree, or a gap in the trace has paired the
 * calls of different meetings. */
static bool came_in_time(const struct meeting *meeting, const struct arrival *cause,
			 const struct arrival *member)
{
	return cause->arrived <= member->left + wait_clock_doubt(meeting->waits->run,
								 member->location, cause->location);
}

static struct wait wait_of(const struct meeting *meeting, const struct arrival *member,
			   const struct arrival *cause)
{
	const struct process *process =
		run_location(meeting->waits->run, member->location)->process;

	return (struct wait){
		.kind = member->kind,
		.moment = { member->since, MIN(cause->arrived, member->left), member->location },
		.node = member->node,
		.cause = cause->location,
		.cause_node = cause->posting_node,
		.object_name = member->object
				       ? g_hash_table_lookup(process->object_names,
							     GSIZE_TO_POINTER(member->object))
				       : NULL,
		.object = member->object,
	};
}

/* The trace does not say whom it needed, but it could leave once that one had come. */
static void wait_for_some(const struct meeting *meeting, const struct arrival *member)
{
	guint after = 0;

	for (guint high = meeting->count; after < high;) {
		guint middle = (after + high) / 2;

		if (meeting->arrivals[middle].arrived <= member->left)
			after = middle + 1;
		else
			high = middle;
	}
	if (!after || meeting->arrivals[after - 1].arrived <= member->since)
		return;

	struct wait wait = wait_of(meeting, member, &meeting->arrivals[after - 1]);
	waits_add(meeting->waits, &wait);
	dependencies_add(meeting->dependencies, &wait);
}

/* The root of a reduction needs the last of the others, but is at work from the first on. */
static void wait_for_all(const struct meeting *meeting, const struct arrival *member, uint64_t hub,
			 const struct arrival *first, const struct arrival *last)
{
	struct wait wait = wait_of(meeting, member, last);

	dependencies_add_on_hub(meeting->dependencies, hub, &wait);
	if (member->kind == WAIT_EARLY_REDUCE)
		wait = wait_of(meeting, member, first);
	if (member->kind < WAIT_LOCK)
		waits_add(meeting->waits, &wait);
}

void meeting_judge(struct waits *waits, struct dependencies *dependencies, struct arrival *arrivals,
		   guint count)
{
	const struct meeting meeting = { waits, dependencies, arrivals, count };
	const struct arrival *first = NULL, *last = NULL, *end = arrivals + count;
	uint32_t uses = 0;

	qsort(arrivals, count, sizeof *arrivals, earliest_first);
	for (const struct arrival *member = arrivals; member < end; member++) {
		dependencies_join_group(dependencies, arrivals->location, member->location);
		last = is_needed(member) ? member : last;
		first = first ?: last;
	}
	if (!last)
		return;

	uint64_t hub = dependencies_new_hub(dependencies);
	for (const struct arrival *member = arrivals; member < end; member++) {
		if (needs_others(member) && came_in_time(&meeting, last, member)) {
			wait_for_all(&meeting, member, hub, first, last);
			uses++;
		} else if (member->needs_only_some) {
			wait_for_some(&meeting, member);
		}
	}
	for (const struct arrival *member = arrivals; uses && member < end; member++)
		if (is_needed(member))
			dependencies_release_hub(dependencies, hub, uses, member->location,
						 member->arrived);
}
