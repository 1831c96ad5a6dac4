#include "tools/analyse/gpu/devices.h"

#include "tools/analyse/gpu/launch_book.h"

enum {
	/* In ns. A launch costs about as much as such a kernel, */
	TINY_KERNEL = 10000,
	/* and a longer gap before one is the host's own work. */
	LONGEST_LAUNCH_GAP = 50000,
};

/* The part of a host's wait that one kernel, or kind of copy, on one stream accounts for. */
struct part {
	uint32_t stream, node;
	uint64_t time;
};

struct host {
	uint64_t since; /* Of its open wait. */
	GArray *parts;
	uint32_t launches;              /* Since its latest wait, */
	uint64_t wait_end;              /* which ended then, */
	const struct place *eager_wait; /* and was this, if it was for a single launch. */
};

struct stream {
	uint64_t begin, end; /* Of its latest work. */
	struct launch launch;
	struct moment gap;    /* Before that work, with nothing on any stream. */
	uint64_t bare_before; /* `bare_copying` as it began. */
};

struct relater {
	struct run *run;
	struct device_uses *uses;
	struct waits *waits;
	struct dependencies *dependencies;
	struct timeline *timeline;
	struct host *hosts; /* By location, as are these. */
	struct stream *streams;

	/* Of the process in hand: */
	struct launch_book book;
	GPtrArray *waiting;   /* struct host */
	struct moment latest; /* The work that has ended last; and its node and launch. */
	uint32_t latest_node;
	uint64_t latest_launched;
	uint32_t kernels, copies;    /* That are running. */
	uint64_t time, bare_copying; /* The second is shared among the copies. */
};

struct devices *devices_new(const struct run *run)
{
	struct devices *devices = g_new(struct devices, 1);

	device_steps_init(&devices->steps, run);
	device_uses_init(&devices->uses, run);
	return devices;
}

void devices_free(struct devices *devices)
{
	device_steps_clear(&devices->steps);
	device_uses_clear(&devices->uses);
	g_free(devices);
}

static const struct call_node *node_of(const struct relater *relater,
				       const struct device_step *step)
{
	return calltree_node(relater->run->tree, step->node);
}

/* ---- Hosts */

static void launch(struct relater *relater, const struct device_step *step)
{
	struct host *host = &relater->hosts[step->location];

	launch_book_add(&relater->book,
			(struct launch){ step->launch, relater->time, step->location,
					 node_of(relater, step)->place,
					 relater->time - MIN(host->wait_end, relater->time),
					 host->launches ? NULL : host->eager_wait });
	host->launches++;
}

static void begin_wait(struct relater *relater, const struct device_step *step)
{
	struct host *host = &relater->hosts[step->location];

	host->since = relater->time;
	host->parts = host->parts ?: g_array_new(FALSE, FALSE, sizeof(struct part));
	g_array_set_size(host->parts, 0);
	g_ptr_array_add(relater->waiting, host);
}

static void add_part(struct host *host, struct part part)
{
	for (guint i = 0; i < host->parts->len; i++) {
		struct part *known = &g_array_index(host->parts, struct part, i);

		if (known->stream == part.stream && known->node == part.node) {
			known->time += part.time;
			return;
		}
	}
	g_array_append_val(host->parts, part);
}

static void charge_parts(struct relater *relater, const struct host *host, struct wait wait)
{
	wait.moment.end = wait.moment.begin;
	for (guint i = 0; i < host->parts->len; i++) {
		const struct part *part = &g_array_index(host->parts, struct part, i);

		if (part->stream != wait.cause)
			continue;
		wait.moment.begin = wait.moment.end;
		wait.moment.end += part->time;
		wait.cause_node = part->node;
		wait.object_name = calltree_node(relater->run->tree, part->node)->region->name;
		waits_add(relater->waits, &wait);
	}
}

/* Only a synchronisation is known to need work that was over before it. A copy call that has not
 * seen its own work end did not block. */
static void end_wait(struct relater *relater, const struct device_step *step)
{
	struct host *host = &relater->hosts[step->location];
	const struct place *place = node_of(relater, step)->place;
	struct wait wait = { WAIT_FOR_DEVICE,
			     { host->since, relater->latest.end, step->location },
			     step->node,
			     relater->latest.location,
			     relater->latest_node };
	bool has_waited = wait.moment.end > wait.moment.begin;

	g_ptr_array_remove_fast(relater->waiting, host);
	if (!relater->latest.end || (!has_waited && place->kind != CALL_DEVICE_WAIT) ||
	    (place->kind == CALL_DEVICE_COPY && relater->latest_launched < host->since))
		return;
	dependencies_add(relater->dependencies, &wait);
	if (has_waited)
		charge_parts(relater, host, wait);
	host->eager_wait = place->kind == CALL_DEVICE_WAIT && host->launches == 1 ? place : NULL;
	host->wait_end = relater->time;
	host->launches = 0;
}

/* ---- Streams */

/* Beyond its launch, it may have needed another stream's work, or the room that this took. */
static void add_needs(struct relater *relater, uint32_t location, const struct stream *stream)
{
	const struct launch *launch = &stream->launch;
	uint64_t ready = MAX(stream->end, launch->time);

	if (launch->place)
		dependencies_add(relater->dependencies,
				 &(struct wait){ WAIT_FOR_LAUNCH,
						 { stream->end, launch->time, location },
						 .cause = launch->location });
	if (relater->latest.end > ready && launch->place &&
	    relater->latest_launched <= launch->time)
		dependencies_add(relater->dependencies,
				 &(struct wait){ WAIT_FOR_DEVICE,
						 { ready, relater->latest.end, location },
						 .cause = relater->latest.location });
}

static void begin_work(struct relater *relater, const struct device_step *step)
{
	struct stream *stream = &relater->streams[step->location];
	struct thread_summary *thread = &relater->run->threads[step->location];
	bool is_copy = region_is_copy(node_of(relater, step)->region);
	const struct launch *launch = launch_book_take(&relater->book, step->launch, is_copy);
	bool is_idle = relater->latest.end && !relater->kernels && !relater->copies;

	stream->launch = launch ? *launch : (struct launch){ .time = relater->time };
	stream->begin = relater->time;
	stream->gap = (struct moment){ is_idle ? relater->latest.end : relater->time, relater->time,
				       step->location };
	stream->bare_before = relater->bare_copying;
	thread->work_begin = MIN(thread->work_begin, stream->launch.time);
	add_needs(relater, step->location, stream);
	device_uses_begin(relater->uses, step->location, stream->launch.time, relater->time);
	if (launch && relater->timeline)
		timeline_add_launch(relater->timeline, launch->location, launch->time,
				    step->location, relater->time);
	++*(is_copy ? &relater->copies : &relater->kernels);
}

static void judge_habits(struct relater *relater, const struct stream *stream, struct moment work,
			 bool is_copy)
{
	const struct launch *launch = &stream->launch;
	uint64_t gap = stream->gap.end - stream->gap.begin, length = work.end - work.begin;

	if (!launch->place)
		return;
	if (is_copy)
		device_uses_lose(relater->uses, HABIT_BARE_COPIES, launch->place, work,
				 relater->bare_copying - stream->bare_before, length);
	if (launch->eager_wait && launch->time >= stream->gap.begin)
		device_uses_lose(relater->uses, HABIT_EAGER_WAITS, launch->eager_wait, stream->gap,
				 gap - MIN(launch->own_time, gap), length);
	else if (!is_copy && length < TINY_KERNEL)
		device_uses_lose(relater->uses, HABIT_TINY_LAUNCHES, launch->place, stream->gap,
				 gap <= LONGEST_LAUNCH_GAP ? gap : 0, length);
}

static void end_work(struct relater *relater, const struct device_step *step)
{
	struct stream *stream = &relater->streams[step->location];
	const struct region *region = node_of(relater, step)->region;
	struct moment work = { stream->begin, relater->time, step->location };

	for (guint i = 0; i < relater->waiting->len; i++) {
		struct host *host = relater->waiting->pdata[i];

		add_part(host, (struct part){ step->location, step->node,
					      work.end - MAX(host->since, stream->end) });
	}
	judge_habits(relater, stream, work, region_is_copy(region));
	device_uses_end(relater->uses, work, region, step->bytes);
	stream->end = work.end;
	relater->latest = work;
	relater->latest_node = step->node;
	relater->latest_launched = stream->launch.time;
	--*(region_is_copy(region) ? &relater->copies : &relater->kernels);
}

/* ---- In order of time */

static void pass_time(struct relater *relater, const struct device_step *step)
{
	uint64_t time = device_step_time(step);

	if (relater->copies && !relater->kernels)
		relater->bare_copying += (time - relater->time) / relater->copies;
	else if (relater->kernels && !relater->copies &&
		 relater->run->threads[step->location].selected)
		relater->uses->bare_kernel_time +=
			selection_overlap(relater->run->selection, relater->time, time);
	relater->time = time;
}

static void take(struct relater *relater, const struct device_step *step)
{
	static void (*const actions[DEVICE_STEP_TYPES])(struct relater *,
							const struct device_step *) = {
		[DEVICE_WORK_ENDS] = end_work,     [DEVICE_WAIT_ENDS] = end_wait,
		[DEVICE_WAIT_BEGINS] = begin_wait, [DEVICE_LAUNCH] = launch,
		[DEVICE_WORK_BEGINS] = begin_work, [DEVICE_INSTANT_WORK_ENDS] = end_work,
	};

	pass_time(relater, step);
	actions[device_step_type(step)](relater, step);
}

bool devices_finish(struct devices *devices, struct waits *waits, struct dependencies *dependencies,
		    struct timeline *timeline, GError **error)
{
	guint locations = waits->run->trace->locations->len;
	g_autofree struct host *hosts = g_new0(struct host, locations);
	g_autofree struct stream *streams = g_new0(struct stream, locations);
	g_autoptr(GPtrArray) waiting = g_ptr_array_new();
	const struct device_step *step = sorter_next(devices->steps.sorter);

	while (step) {
		struct relater relater = {
			waits->run, &devices->uses, waits,   dependencies,
			timeline,   hosts,          streams, .waiting = waiting
		};

		launch_book_init(&relater.book);
		for (uint64_t process = step->key.major; step && step->key.major == process;
		     step = sorter_next(devices->steps.sorter))
			take(&relater, step);
		launch_book_clear(&relater.book);
	}
	for (guint i = 0; i < locations; i++)
		g_clear_pointer(&hosts[i].parts, g_array_unref);
	return sorter_check(devices->steps.sorter, error);
}
