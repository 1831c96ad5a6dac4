#include "tools/analyse/profile/sampled_time.h"

enum {
	/* In periods: the longest that a running thread is likely to go without a sample, */
	LONGEST_SILENCE = 8,
	/* and the most that is kept for later samples, since they fall in own code by chance. */
	MOST_SPARE = 32,
	/* A stay in a call that is shorter than this part of a period is the call's own. */
	SHORTEST_STAY_PART = 4,
	MOST_STAYS = 4096,
	LONGEST_JIFFY_NS = 10000000,
};

struct stay {
	struct call_node *node;
	struct duration time;
};

void sampled_time_begin(struct sampled_time *time, const struct trace *trace,
			struct call_node *root, time_receiver *receive, void *data)
{
	*time = (struct sampled_time){
		.trace = trace,
		.receive = receive,
		.data = data,
		.home = root,
		.left = g_array_new(FALSE, FALSE, sizeof(struct stay)),
		.period = trace->sample_period,
	};
}

static struct duration take(struct duration *from, uint64_t real)
{
	struct duration part = *from;

	if (real < from->real)
		part = (struct duration){ real, (uint64_t)((unsigned __int128)from->counted * real /
							   from->real) };
	from->real -= part.real;
	from->counted -= part.counted;
	return part;
}

static void give(const struct sampled_time *time, struct call_node *node,
		 const struct region *stand_in, struct duration part)
{
	if (part.counted)
		time->receive(time->data, node, stand_in, part.counted);
}

/* Of the time since the latest sample, gives what exceeds `running` to `stand_in`. Nothing says in
 * which stay it fell, so each bears its share. */
static void set_aside(struct sampled_time *time, uint64_t running, const struct region *stand_in)
{
	struct stay *stays = (struct stay *)time->left->data;
	uint64_t excess = time->since_sample - MIN(running, time->since_sample);
	uint64_t held = time->recent.real;

	for (guint i = 0; i < time->left->len; i++)
		held += stays[i].time.real;

	double share = excess < held ? (double)excess / (double)held : 1;
	for (guint i = 0; i < time->left->len; i++) {
		struct stay *stay = &stays[i];

		give(time, stay->node, stand_in,
		     take(&stay->time, (uint64_t)((double)stay->time.real * share)));
		give(time, stay->node, NULL, stay->time);
	}
	give(time, time->home, stand_in,
	     take(&time->recent, (uint64_t)((double)time->recent.real * share)));
	g_array_set_size(time->left, 0);
	time->since_sample = 0;
}

static void set_silence_aside(struct sampled_time *time, uint64_t weight)
{
	set_aside(time, weight + LONGEST_SILENCE * time->period, time->trace->not_sampled);
}

/* A thread is preempted in the midst of its work, so the sample's function is the likeliest. */
static void set_preemption_aside(struct sampled_time *time, uint64_t running,
				 struct call_node *sampled)
{
	struct call_node *home = time->home;

	time->home = sampled ?: home;
	set_aside(time, running, time->trace->preempted);
	time->home = home;
}

/* Without a CPU clock, it may as well have been spent asleep. */
static void give_spare(struct sampled_time *time)
{
	give(time, time->home, time->knows_cpu_time ? NULL : time->trace->not_sampled,
	     take(&time->spare, UINT64_MAX));
}

void sampled_time_move(struct sampled_time *time, struct call_node *home)
{
	if (time->left->len == MOST_STAYS)
		set_silence_aside(time, 0);
	if (time->spare.real)
		give_spare(time);

	struct stay stay = { time->home, take(&time->recent, UINT64_MAX) };
	if (stay.time.real > time->period / SHORTEST_STAY_PART)
		g_array_append_val(time->left, stay);
	else
		give(time, stay.node, NULL, stay.time);
	time->home = home;
}

void sampled_time_sample(struct sampled_time *time, const struct event *event,
			 struct call_node *node)
{
	uint64_t weight = MIN(event->sample.weight, INT64_MAX);

	if (!time->trace->sample_period)
		time->period = weight;
	time->knows_cpu_time = event->sample.cpu_time != UNKNOWN;
	if (time->knows_cpu_time && event->sample.state == STATE_PREEMPTED)
		set_preemption_aside(time, event->sample.cpu_time, node);
	else if (time->knows_cpu_time)
		set_aside(time, event->sample.cpu_time, time->trace->off_cpu);
	else
		set_silence_aside(time, weight);

	if (node) {
		struct duration own = take(&time->recent, weight);

		give(time, node, NULL, own);
		give(time, node, NULL, take(&time->spare, weight - own.real));
	}

	struct duration rest = take(&time->recent, UINT64_MAX);
	time->spare.real += rest.real;
	time->spare.counted += rest.counted;

	/* Samples of time in the kernel come a jiffy at a time. */
	uint64_t most = MOST_SPARE * time->period + (time->knows_cpu_time ? LONGEST_JIFFY_NS : 0);
	if (time->spare.real > most)
		give(time, time->home, time->trace->not_sampled,
		     take(&time->spare, time->spare.real - most));
}

void sampled_time_settle(struct sampled_time *time)
{
	set_silence_aside(time, 0);
	give(time, time->home, NULL, take(&time->recent, UINT64_MAX));
	give_spare(time);
}

void sampled_time_end(struct sampled_time *time)
{
	sampled_time_settle(time);
	g_clear_pointer(&time->left, g_array_unref);
}
