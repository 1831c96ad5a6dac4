#include "tools/analyse/waits/wakes.h"

#include "shim/format/waits.h"

#include <string.h>

enum {
	SMALLEST_PAGE = 4096,
	SHORTEST_WAIT = 1000,
	/* Of a thread's wakes of one object within this many ns, the first stands for all. */
	WAKE_GRAIN = 5000,
	MOST_UNUSED_POSTS = 1024,
	REMEMBERED_RELEASES = 64,
};

enum space {
	SPACE_PRIVATE, /* The scope is a process, and the object an address. */
	SPACE_SHARED,  /* A host, and a place in a page, which is the same wherever that is mapped.
			*/
	SPACE_READABLE,
	SPACE_WRITABLE,
	SPACE_EPOCH, /* A window, and the two processes. */
	SPACE_WINDOW_LOCK,
	SPACE_TASK_MADE, /* A process. */
	SPACE_TASK_DONE,
};

struct object {
	uint32_t space, scope;
	uint64_t number;
};

/* The entry of a call that wakes, or the end of one that waited. */
struct signal {
	struct sort_key key; /* Its time, and whether it is a wait. */
	struct object object;
	uint64_t since;
	const char *name;
	uint32_t location, node;
	uint8_t kind;
	bool met_end_of_file;
};

struct wake {
	uint64_t time;
	uint32_t location, node;
};

struct object_state {
	struct object object;
	struct wake latest, earlier; /* By two different threads. A time of 0 is none. */
	GQueue posts; /* Of a semaphore, those that no wait has used; of the GIL, the latest. */
};

struct wakes {
	const struct run *run;
	struct waits *waits;
	struct dependencies *dependencies;
	struct sorter *signals;
	GHashTable *states;

	/* The thread being read: */
	struct signal latest_wake;
	struct wake latest_task_end;
	GArray *open_waits; /* struct signal, of the call that is open. */
};

static guint hash_object(const void *key)
{
	const struct object *object = key;

	return (guint)((object->number + object->scope * 65599U + object->space) *
			       UINT64_C(0x9e3779b97f4a7c15) >>
		       32);
}

static gboolean same_object(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct object)) == 0;
}

static void free_state(void *state)
{
	g_list_free_full(((struct object_state *)state)->posts.head, g_free);
	g_free(state);
}

struct wakes *wakes_new(struct waits *waits, struct dependencies *dependencies)
{
	struct wakes wakes = { waits->run,
			       waits,
			       dependencies,
			       sorter_new(sizeof(struct signal)),
			       g_hash_table_new_full(hash_object, same_object, free_state, NULL),
			       .open_waits = g_array_new(FALSE, FALSE, sizeof(struct signal)) };

	return g_memdup(&wakes, sizeof wakes);
}

void wakes_free(struct wakes *wakes)
{
	sorter_free(wakes->signals);
	g_hash_table_unref(wakes->states);
	g_array_unref(wakes->open_waits);
	g_free(wakes);
}

/* ---- Collecting */

static void add_wake(struct wakes *wakes, const struct event *event, enum wait_kind kind,
		     struct object object)
{
	const struct signal *latest = &wakes->latest_wake;
	struct signal wake = { { event->frame->entered },
			       object,
			       .location = event->location->index,
			       .node = event->frame->tag,
			       .kind = kind };

	if (kind == WAIT_CHANNEL && latest->location == wake.location &&
	    same_object(&latest->object, &object) &&
	    wake.key.major < latest->key.major + WAKE_GRAIN)
		return;
	wakes->latest_wake = wake;
	sorter_add(wakes->signals, &wake);
}

static void open_wait(struct wakes *wakes, const struct event *event, enum wait_kind kind,
		      struct object object, const char *name)
{
	struct signal wait = { { 0, 1 },
			       object,
			       event->frame->waiting_since,
			       name,
			       event->location->index,
			       frame_waiting_tag(event->frame),
			       kind };

	g_array_append_val(wakes->open_waits, wait);
}

static void close_waits(struct wakes *wakes, const struct event *event)
{
	for (guint i = 0; i < wakes->open_waits->len; i++) {
		struct signal *wait = &g_array_index(wakes->open_waits, struct signal, i);
		uint64_t shortest = wait->kind == WAIT_SEMAPHORE ? 0
				    : wait->kind == WAIT_CHANNEL ? SHORTEST_BLOCKED_TRANSFER
								 : SHORTEST_WAIT;

		wait->key.major = event->time;
		if (event->time - wait->since >= shortest && !event->leave.inferred)
			sorter_add(wakes->signals, wait);
	}
	g_array_set_size(wakes->open_waits, 0);
}

static void add_thread_call(struct wakes *wakes, const struct event *event)
{
	const struct process *process = event->location->process;
	struct wait_object wait = event->leave.wait;
	const char *call = event->frame->region->name;
	struct object object = { SPACE_PRIVATE, process->index, wait.object };
	enum wait_kind kind =
		g_str_has_prefix(call, "sem_")    ? WAIT_SEMAPHORE
		: g_str_has_prefix(call, "futex") ? WAIT_FUTEX
		: g_str_equal(call, CALL_GIL_WAIT) || g_str_equal(call, CALL_GIL_RELEASE)
			? WAIT_GIL
			: WAIT_CONDITION;

	if (wait.wakes)
		add_wake(wakes, event, kind, object);
	else if (!wait.failed && !wait.barrier_threads)
		open_wait(wakes, event, kind, object,
			  kind == WAIT_GIL ? "the GIL"
					   : g_hash_table_lookup(process->object_names,
								 GSIZE_TO_POINTER(wait.object)));
}

/* A write makes a channel readable, and a read makes room. */
static void add_transfer(struct wakes *wakes, const struct event *event)
{
	bool reads = event->io.mode == OTF2_IO_OPERATION_MODE_READ;
	struct object readable = { SPACE_READABLE, 0, event->io.channel },
		      writable = { SPACE_WRITABLE, 0, event->io.channel };

	add_wake(wakes, event, WAIT_CHANNEL, reads ? writable : readable);
	open_wait(wakes, event, WAIT_CHANNEL, reads ? readable : writable, event->io.handle->path);
}

static void end_transfer(struct wakes *wakes, const struct event *event)
{
	GArray *open = wakes->open_waits;
	struct signal *wait = &g_array_index(open, struct signal, open->len - 1);

	wait->met_end_of_file = !event->io.bytes && wait->object.space == SPACE_READABLE;
	if (event->io.bytes == UNKNOWN)
		g_array_set_size(open, open->len - 1);
}

/* MPI may do the waiting in the call that opens an epoch or a lock, or in the one that closes it.
 */
static void add_window_sync(struct wakes *wakes, const struct event *event)
{
	uint64_t self = event->location->process->index, partner = event->window.partner->index;
	struct object lock = { SPACE_WINDOW_LOCK, event->window.id, partner };

	if (event->window.kind == WINDOW_EPOCH) {
		add_wake(wakes, event, WAIT_FOR_EPOCH,
			 (struct object){ SPACE_EPOCH, event->window.id, self << 32 | partner });
		open_wait(wakes, event, WAIT_FOR_EPOCH,
			  (struct object){ SPACE_EPOCH, event->window.id, partner << 32 | self },
			  NULL);
		return;
	}
	if (event->window.kind == WINDOW_UNLOCK)
		add_wake(wakes, event, WAIT_WINDOW_LOCK, lock);
	open_wait(wakes, event, WAIT_WINDOW_LOCK, lock, NULL);
}

/* When the thread began to idle in `call`: tasks that it ran meanwhile were no waiting. */
static uint64_t idle_since(const struct wakes *wakes, const struct event *event,
			   const struct frame *call)
{
	bool is_own = wakes->latest_task_end.location == event->location->index;

	return MAX(call->entered, is_own ? wakes->latest_task_end.time : 0);
}

/* The trace does not say which tasks a thread needs, so it is taken to be the latest. */
static void leave_task_construct(struct wakes *wakes, const struct event *event)
{
	const struct frame *frame = event->frame;
	struct object made = { SPACE_TASK_MADE, event->location->process->index },
		      done = { SPACE_TASK_DONE, made.scope };
	struct signal wake = { { event->time },
			       done,
			       .location = event->location->index,
			       .node = frame->tag,
			       .kind = WAIT_FOR_TASKS },
		      wait = wake;

	if (frame->region->role == OTF2_REGION_ROLE_TASK_CREATE) {
		add_wake(wakes, event, WAIT_FOR_START, made);
	} else if (frame->region->role == OTF2_REGION_ROLE_TASK_WAIT) {
		wait.key.minor = 1;
		wait.since = idle_since(wakes, event, frame);
	} else if (region_is_task(frame->region)) {
		if (frame->depth && frame[-1].region->activity == ACTIVITY_SYNC)
			wait = (struct signal){ { frame->entered, 1 },
						made,
						idle_since(wakes, event, frame - 1),
						NULL,
						wake.location,
						frame[-1].tag,
						WAIT_FOR_START };
		wakes->latest_task_end = (struct wake){ event->time, wake.location };
		sorter_add(wakes->signals, &wake);
	}
	if (wait.key.minor && wait.key.major >= wait.since + SHORTEST_WAIT)
		sorter_add(wakes->signals, &wait);
}

void wakes_add(struct wakes *wakes, const struct event *event)
{
	if (!event->frame)
		return;
	if (event->kind == EVENT_LEAVE && event->leave.wait.object)
		add_thread_call(wakes, event);
	if (event->kind == EVENT_LEAVE && event->frame->region->paradigm == OTF2_PARADIGM_OPENMP)
		leave_task_construct(wakes, event);
	if (event->kind == EVENT_LEAVE && wakes->open_waits->len)
		close_waits(wakes, event);
	else if (event->kind == EVENT_IO_BEGIN && event->io.channel)
		add_transfer(wakes, event);
	else if (event->kind == EVENT_IO_COMPLETE && wakes->open_waits->len)
		end_transfer(wakes, event);
	else if (event->kind == EVENT_WINDOW_SYNC && event->window.partner)
		add_window_sync(wakes, event);
}

/* ---- Pairing */

static bool is_shared(struct object object)
{
	return object.space == SPACE_PRIVATE && (object.number & OBJECT_SHARED_BIT);
}

static struct object as_shared(const struct wakes *wakes, const struct signal *signal)
{
	return (struct object){
		SPACE_SHARED, g_str_hash(run_location(wakes->run, signal->location)->process->host),
		signal->object.number % SMALLEST_PAGE
	};
}

static struct object_state *note_wake(struct wakes *wakes, struct object object, struct wake wake)
{
	struct object_state *state = g_hash_table_lookup(wakes->states, &object);

	if (!state) {
		state = g_new0(struct object_state, 1);
		state->object = object;
		g_hash_table_add(wakes->states, state);
	}
	if (state->latest.location != wake.location)
		state->earlier = state->latest;
	state->latest = wake;
	return state;
}

static void take_wake(struct wakes *wakes, const struct signal *signal)
{
	struct wake wake = { signal->key.major, signal->location, signal->node };
	struct object_state *state = note_wake(wakes, signal->object, wake);

	if (is_shared(signal->object))
		note_wake(wakes, as_shared(wakes, signal), wake);
	else if (signal->kind == WAIT_GIL ||
		 (signal->kind == WAIT_SEMAPHORE && state->posts.length < MOST_UNUSED_POSTS))
		g_queue_push_tail(&state->posts, g_memdup(&wake, sizeof wake));
	if (signal->kind == WAIT_GIL && state->posts.length > REMEMBERED_RELEASES)
		g_free(g_queue_pop_head(&state->posts));
}

/* The latest wake of `object` by another thread than the waiter. */
static struct wake find_wake(const struct wakes *wakes, struct object object,
			     const struct signal *wait)
{
	const struct object_state *state = g_hash_table_lookup(wakes->states, &object);

	if (!state)
		return (struct wake){ 0 };
	return state->latest.location != wait->location ? state->latest : state->earlier;
}

static struct wake find_cause(struct wakes *wakes, const struct signal *wait)
{
	struct object_state *state = wait->kind == WAIT_SEMAPHORE
					     ? g_hash_table_lookup(wakes->states, &wait->object)
					     : NULL;
	g_autofree struct wake *oldest_post = state ? g_queue_pop_head(&state->posts) : NULL;
	struct wake wake = find_wake(wakes, wait->object, wait);

	if (wake.time <= wait->since && is_shared(wait->object)) {
		wake = find_wake(wakes, as_shared(wakes, wait), wait);
		if (run_location(wakes->run, wake.location)->process->index == wait->object.scope)
			wake.time = 0;
	}
	/* The writer closes its end, at the latest, as it exits. */
	if (wake.time && wait->met_end_of_file)
		wake.time = MIN(wakes->run->threads[wake.location].end, wait->key.major);
	if (wake.time > wait->since)
		return wake;
	return oldest_post ? *oldest_post : (struct wake){ 0 };
}

/* The GIL may pass through several threads during one wait. Each had it since the release before.
 */
static void blame_longest_hold(const struct wakes *wakes, const struct signal *signal,
			       struct wait *wait)
{
	const struct object_state *state = g_hash_table_lookup(wakes->states, &signal->object);
	uint64_t taken = signal->since, longest = 0;

	for (const GList *item = state->posts.head; item; item = item->next) {
		const struct wake *release = item->data;

		if (release->time > taken + longest && release->location != signal->location) {
			longest = release->time - taken;
			wait->cause = release->location;
			wait->cause_node = release->node;
		}
		taken = MAX(taken, release->time);
	}
}

static void take_wait(struct wakes *wakes, const struct signal *signal)
{
	struct wake cause = find_cause(wakes, signal);
	struct wait wait = { signal->kind,
			     { signal->since, cause.time, signal->location },
			     signal->node,
			     cause.location,
			     cause.node,
			     signal->name,
			     signal->object.space == SPACE_PRIVATE ? signal->object.number : 0 };

	if (!cause.time || cause.location == signal->location)
		return;
	dependencies_add(wakes->dependencies, &wait);
	if (wait.kind == WAIT_GIL)
		blame_longest_hold(wakes, signal, &wait);
	if (wait.kind != WAIT_FOR_START)
		waits_offer(wakes->waits, &wait);
}

bool wakes_finish(struct wakes *wakes, GError **error)
{
	for (const struct signal *signal; (signal = sorter_next(wakes->signals));) {
		if (wakes->run->threads[signal->location].is_helper)
			continue;
		if (signal->key.minor)
			take_wait(wakes, signal);
		else
			take_wake(wakes, signal);
	}
	return sorter_check(wakes->signals, error);
}

void wakes_share(struct wakes *wakes, struct share *share)
{
	struct signal signal;

	while (delivery_next_of(&share->delivery, wakes->signals, &signal, sizeof signal)) {
		share_text(share, &signal.name);
		share_node_id(share, &signal.node);
		if (share_receives(share))
			sorter_add(wakes->signals, &signal);
	}
}
