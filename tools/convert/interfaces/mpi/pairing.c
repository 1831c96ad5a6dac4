#include "tools/convert/interfaces/mpi/pairing.h"

enum {
	/* A collective on more clocks ties each only to the first, or the work would be quadratic.
	 */
	MOST_CLOCKS_IN_PAIRS = 16
};

static bool same_key(const struct sort_key *a, const struct sort_key *b)
{
	return a->major == b->major && a->minor == b->minor;
}

/* ---- Messages */

struct timed {
	int64_t order, time;
};

/* One side of a channel. */
struct side {
	GArray *ends; /* struct timed */
	uint32_t clock, stream;
	bool many_threads;
};

static int in_order(const void *left, const void *right)
{
	const struct timed *a = left, *b = right;

	return (a->order > b->order) - (a->order < b->order);
}

static void side_add(struct side *side, const struct message_end *end)
{
	struct timed timed = { end->is_receive ? end->posted : end->time, end->time };

	side->many_threads = side->ends->len && (side->many_threads || side->stream != end->stream);
	side->clock = end->clock;
	side->stream = end->stream;
	g_array_append_val(side->ends, timed);
}

/* Threads race between reading the clock and posting. What holds then is only that the Nth receive
 * to end did so after N sends. */
static const struct timed *side_sort(struct side *side)
{
	struct timed *ends = (struct timed *)side->ends->data;

	for (guint i = 0; side->many_threads && i < side->ends->len; i++)
		ends[i].order = ends[i].time;
	g_array_sort(side->ends, in_order);
	return ends;
}

static void pair_channel(struct side *sender, struct side *receiver, struct evidence *evidence)
{
	const struct timed *sends = side_sort(sender), *receives = side_sort(receiver);

	for (guint i = 0; i < MIN(sender->ends->len, receiver->ends->len); i++)
		evidence_add(evidence, (struct reading){ sender->clock, sends[i].time },
			     (struct reading){ receiver->clock, receives[i].time });
	g_array_set_size(sender->ends, 0);
	g_array_set_size(receiver->ends, 0);
}

void pair_messages(struct sorter *ends, struct evidence *evidence)
{
	g_autoptr(GArray) sends = g_array_new(FALSE, FALSE, sizeof(struct timed));
	g_autoptr(GArray) receives = g_array_new(FALSE, FALSE, sizeof(struct timed));
	struct side sender = { sends }, receiver = { receives };
	struct sort_key channel = { 0 };

	for (const struct message_end *end; (end = sorter_next(ends));) {
		if (!same_key(&end->channel, &channel))
			pair_channel(&sender, &receiver, evidence);
		channel = end->channel;
		side_add(end->is_receive ? &receiver : &sender, end);
	}
	pair_channel(&sender, &receiver, evidence);
}

/* ---- Collectives */

/* Of one clock's members. */
struct attendance {
	uint32_t clock;
	int64_t last_to_give, first_to_leave; /* INT64_MIN and INT64_MAX for none. */
};

struct meeting {
	struct sort_key instance;
	uint16_t operation;
	bool confused;      /* Its members disagree on what it is. */
	GArray *attendance; /* In the order of arrival. */
	uint32_t *places;   /* By clock: 1 + its index in that, or 0. */
};

static void meeting_add(struct meeting *meeting, const struct collective_part *part)
{
	if (!meeting->attendance->len)
		meeting->operation = part->operation;
	meeting->confused |= part->operation != meeting->operation;
	if (!meeting->places[part->clock]) {
		struct attendance none = { part->clock, INT64_MIN, INT64_MAX };

		g_array_append_val(meeting->attendance, none);
		meeting->places[part->clock] = meeting->attendance->len;
	}

	struct attendance *own = &g_array_index(meeting->attendance, struct attendance,
						meeting->places[part->clock] - 1);
	if (part->gives)
		own->last_to_give = MAX(own->last_to_give, part->begin);
	if (part->takes)
		own->first_to_leave = MIN(own->first_to_leave, part->end);
}

static void order(const struct attendance *giver, const struct attendance *taker,
		  struct evidence *evidence)
{
	if (giver->last_to_give != INT64_MIN && taker->first_to_leave != INT64_MAX)
		evidence_add(evidence, (struct reading){ giver->clock, giver->last_to_give },
			     (struct reading){ taker->clock, taker->first_to_leave });
}

static void meeting_close(struct meeting *meeting, struct evidence *evidence)
{
	const struct attendance *all = (const struct attendance *)meeting->attendance->data;
	guint count = meeting->attendance->len;
	guint hubs = meeting->confused ? 0 : count <= MOST_CLOCKS_IN_PAIRS ? count : 1;

	for (guint hub = 0; hub < hubs; hub++) {
		for (guint other = hub + 1; other < count; other++) {
			order(&all[hub], &all[other], evidence);
			order(&all[other], &all[hub], evidence);
		}
	}
	for (guint i = 0; i < count; i++)
		meeting->places[all[i].clock] = 0;
	g_array_set_size(meeting->attendance, 0);
	meeting->confused = false;
}

void pair_collectives(struct sorter *parts, struct evidence *evidence)
{
	g_autoptr(GArray) attendance = g_array_new(FALSE, FALSE, sizeof(struct attendance));
	g_autofree uint32_t *places = g_new0(uint32_t, evidence->clocks);
	struct meeting meeting = { .attendance = attendance, .places = places };

	for (const struct collective_part *part; (part = sorter_next(parts));) {
		if (!same_key(&part->instance, &meeting.instance))
			meeting_close(&meeting, evidence);
		meeting.instance = part->instance;
		meeting_add(&meeting, part);
	}
	meeting_close(&meeting, evidence);
}
