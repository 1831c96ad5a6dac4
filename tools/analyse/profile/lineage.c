#include "tools/analyse/profile/lineage.h"

/* What became of thread `number` of a contingent. */
struct thread_life {
	const struct communicator *contingent;
	uint64_t number;
	struct point created;
	bool created_by_mpi;
	struct awaiting_call joined;
};

struct process_life {
	struct point started;
	struct awaiting_call awaited;
	const struct process *next_image; /* After an exec. */
};

struct lineage {
	struct run *run;
	GHashTable *threads;
	struct thread_life **by_location;
	struct process_life *processes;
};

static guint hash_life(const void *key)
{
	const struct thread_life *life = key;

	return life->contingent->index * 65599 + life->number;
}

static gboolean same_life(const void *left, const void *right)
{
	const struct thread_life *a = left, *b = right;

	return a->contingent == b->contingent && a->number == b->number;
}

struct lineage *lineage_new(struct run *run)
{
	const struct trace *trace = run->trace;
	struct lineage *lineage = g_new0(struct lineage, 1);

	lineage->run = run;
	lineage->threads = g_hash_table_new_full(hash_life, same_life, g_free, NULL);
	lineage->by_location = g_new0(struct thread_life *, trace->locations->len);
	lineage->processes = g_new0(struct process_life, trace->processes->len);
	for (guint i = 0; i < trace->processes->len; i++) {
		const struct process *process = trace->processes->pdata[i];

		if (process->is_exec)
			lineage->processes[process->parent->index].next_image = process;
	}
	return lineage;
}

void lineage_free(struct lineage *lineage)
{
	g_hash_table_unref(lineage->threads);
	g_free(lineage->by_location);
	g_free(lineage->processes);
	g_free(lineage);
}

static struct awaiting_call call_so_far(const struct event *event)
{
	const struct frame *frame = event->frame;

	return (struct awaiting_call){ { frame ? frame->entered : event->time, event->time,
					 event->location->index },
				       frame ? frame->tag : 0 };
}

static void add_thread_event(struct lineage *lineage, const struct event *event)
{
	struct thread_life wanted = { event->thread.group, event->thread.number };

	if (!wanted.contingent || wanted.number == UNKNOWN)
		return;

	struct thread_life *life = g_hash_table_lookup(lineage->threads, &wanted);
	if (!life) {
		life = g_memdup(&wanted, sizeof(wanted));
		g_hash_table_add(lineage->threads, life);
	}
	if (event->kind == EVENT_THREAD_CREATE) {
		life->created = (struct point){ event->location, event->time };
		life->created_by_mpi = run_node(lineage->run, event)->activity == ACTIVITY_MPI;
	} else if (event->kind == EVENT_THREAD_BEGIN) {
		lineage->by_location[event->location->index] = life;
	} else {
		life->joined = call_so_far(event);
	}
}

void lineage_add(struct lineage *lineage, const struct event *event)
{
	if (event->kind >= EVENT_THREAD_CREATE && event->kind <= EVENT_THREAD_WAIT)
		add_thread_event(lineage, event);
	if (event->kind != EVENT_LEAVE)
		return;
	if (event->leave.started)
		lineage->processes[event->leave.started->index].started =
			(struct point){ event->location, event->frame->entered };
	if (event->leave.awaited)
		lineage->processes[event->leave.awaited->index].awaited = call_so_far(event);
}

struct creation lineage_creation(const struct lineage *lineage, const struct location *thread)
{
	const struct thread_life *life = lineage->by_location[thread->index];

	return life ? (struct creation){ life->created.location, life->created_by_mpi }
		    : (struct creation){ 0 };
}

static const struct location *main_thread(const struct process *process)
{
	return process && process->locations->len ? process->locations->pdata[0] : NULL;
}

struct point lineage_origin(const struct lineage *lineage, const struct location *location)
{
	const struct thread_life *life = lineage->by_location[location->index];
	const struct process *process = location->process;
	struct point started = lineage->processes[process->index].started;

	if (location->thread == 0)
		return started.location
			       ? started
			       : (struct point){ main_thread(process->parent), UINT64_MAX };
	return life && life->created.location ? life->created
					      : (struct point){ main_thread(process), UINT64_MAX };
}

static const struct process *last_image(const struct lineage *lineage,
					const struct process *process)
{
	/* The count bounds a ring of parents in a damaged archive. */
	for (guint left = lineage->run->trace->processes->len;
	     left && lineage->processes[process->index].next_image; left--)
		process = lineage->processes[process->index].next_image;
	return process;
}

void lineage_each_end(const struct lineage *lineage, lineage_end_handler *take, void *data)
{
	const struct trace *trace = lineage->run->trace;

	for (guint i = 0; i < trace->locations->len; i++)
		if (lineage->by_location[i] && lineage->by_location[i]->joined.moment.end)
			take(lineage->by_location[i]->joined, trace->locations->pdata[i], data);
	for (guint i = 0; i < trace->processes->len; i++) {
		const struct location *last =
			lineage->processes[i].awaited.moment.end
				? main_thread(last_image(lineage, trace->processes->pdata[i]))
				: NULL;

		if (last)
			take(lineage->processes[i].awaited, last, data);
	}
}

static void share_thread(struct lineage *lineage, struct share *share,
			 const struct location *thread)
{
	const struct trace *trace = lineage->run->trace;
	struct thread_life **own = &lineage->by_location[thread->index], life;

	if (!delivery_next(&share->delivery, *own, &life, sizeof life))
		return;
	share_member(share, trace->communicators, life.contingent);
	share_member(share, trace->locations, life.created.location);
	share_node_id(share, &life.joined.node);
	if (!share_receives(share))
		return;
	if (!g_hash_table_contains(lineage->threads, &life))
		g_hash_table_add(lineage->threads, g_memdup(&life, sizeof life));
	*own = g_hash_table_lookup(lineage->threads, &life);
}

void lineage_share(struct lineage *lineage, struct share *share)
{
	const struct trace *trace = lineage->run->trace;

	for (const struct location *location = NULL;
	     (location = share_next_location(share, location));)
		share_thread(lineage, share, location);
	for (guint i = 0; i < trace->processes->len; i++) {
		struct process_life *own = &lineage->processes[i], life = *own;

		if (!packet_number(share->delivery.packet,
				   life.started.location || life.awaited.moment.end))
			continue;
		share_value(share, life);
		share_member(share, trace->locations, life.started.location);
		share_node_id(share, &life.awaited.node);
		own->started = life.started.location ? life.started : own->started;
		own->awaited = life.awaited.moment.end ? life.awaited : own->awaited;
	}
}
