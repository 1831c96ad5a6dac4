#include "wrappers/io/uring.h"

#include "wrappers/io/unseen.h"
#include "wrappers/io/uring_requests.h"

struct watched {
	struct watched *next; /* All that were ever made. They are used again, and never freed. */
	bool is_open, is_locked;
	struct liburing ring; /* A copy: the program may move its own. */
	uint32_t next_request, next_completion;
	struct uring_requests requests;
};

static struct watched *all;
static struct map by_queue; /* By the address of the completions' head. */
static SHIM_THREAD_LOCAL bool is_inside;

/* One thread may submit while another reaps. Neither holds the lock for long. */
static struct watched *lock(struct watched *watched)
{
	if (!watched || is_inside)
		return NULL;
	is_inside = true;
	signal_fence();
	while (__atomic_exchange_n(&watched->is_locked, true, __ATOMIC_ACQUIRE))
		SYS(sched_yield);
	return watched;
}

static void unlock(struct watched *watched)
{
	__atomic_store_n(&watched->is_locked, false, __ATOMIC_RELEASE);
	signal_fence();
	is_inside = false;
}

static uint32_t load(const uint32_t *counter)
{
	return __atomic_load_n(counter, __ATOMIC_ACQUIRE);
}

/* Under the process's lock. */
static struct watched *take_unused(void)
{
	struct watched *watched = all;

	while (watched && __atomic_load_n(&watched->is_open, __ATOMIC_ACQUIRE))
		watched = watched->next;
	if (!watched && (watched = memory_map(sizeof *watched))) {
		watched->next = all;
		__atomic_store_n(&all, watched, __ATOMIC_RELEASE);
	}
	return watched;
}

static struct watched *find(const struct liburing *ring)
{
	return ring->completions.head
		       ? (struct watched *)map_get(&by_queue, (uintptr_t)ring->completions.head)
		       : NULL;
}

static struct watched *watch(const struct liburing *ring)
{
	if (ring->flags >= URING_FIRST_UNKNOWN_FLAG) {
		unseen_note_io_uring();
		return NULL;
	}
	process_lock();

	struct watched *watched = find(ring) ?: take_unused();
	if (watched && !watched->is_open) {
		watched->ring = *ring;
		watched->next_request = load(ring->requests.tail);
		watched->next_completion = load(ring->completions.tail);
		watched->is_open =
			map_set(&by_queue, (uintptr_t)ring->completions.head, (uintptr_t)watched);
		unseen_watch_io_uring(ring->fd, true);
	}
	process_unlock();
	return watched;
}

/* A forked child, or a program that maps its ring itself, has one whose opening was not seen. */
static struct watched *lock_ring(const struct liburing *ring)
{
	return lock(find(ring) ?: watch(ring));
}

static void reap(struct watched *watched, struct span *span)
{
	const struct liburing *ring = &watched->ring;
	uint32_t mask = *ring->completions.mask, tail = load(ring->completions.tail);
	unsigned width = ring->flags & URING_WIDE_COMPLETIONS ? 2 : 1;

	for (; watched->next_completion != tail; watched->next_completion++) {
		struct uring_completion completion =
			ring->completions
				.entries[(size_t)(watched->next_completion & mask) * width];

		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (load(ring->completions.tail) - watched->next_completion > mask + 1) {
			uring_requests_abandon(&watched->requests); /* It has been overwritten. */
			watched->next_completion = tail;
			return;
		}
		uring_requests_complete(&watched->requests, span, &completion);
	}
}

static void stop_watching(struct watched *watched)
{
	uring_requests_abandon(&watched->requests);
	map_forget(&watched->requests.slots, NULL);
	process_lock();
	unseen_watch_io_uring(watched->ring.fd, false);
	map_set(&by_queue, (uintptr_t)watched->ring.completions.head, 0);
	__atomic_store_n(&watched->is_open, false, __ATOMIC_RELEASE);
	process_unlock();
}

void uring_opened(const struct liburing *ring)
{
	struct watched *earlier = lock(find(ring)); /* Unmapped behind the library's back. */

	if (earlier) {
		stop_watching(earlier);
		unlock(earlier);
	}
	watch(ring);
}

static void check_for_raw_requests(struct watched *watched)
{
	uint32_t tail = load(watched->ring.requests.tail);

	if ((int32_t)(tail - watched->next_request) <= 0)
		return;
	unseen_note_io_uring();
	watched->next_request = tail;
}

void uring_closing(struct span *span, const struct liburing *ring)
{
	struct watched *watched = lock(find(ring));

	if (!watched)
		return;
	reap(watched, span);
	check_for_raw_requests(watched);
	stop_watching(watched);
	unlock(watched);
}

void uring_submitting(struct span *span, const struct liburing *ring)
{
	struct watched *watched = lock_ring(ring);
	unsigned width = ring->flags & URING_WIDE_REQUESTS ? 2 : 1;

	if (!watched)
		return;
	reap(watched, span);
	check_for_raw_requests(watched);
	for (; (int32_t)(ring->requests.prepared - watched->next_request) > 0;
	     watched->next_request++)
		uring_requests_add(
			&watched->requests, span,
			&ring->requests
				 .entries[(size_t)(watched->next_request & *ring->requests.mask) *
					  width]);
	unlock(watched);
}

void uring_submitted(struct span *span, const struct liburing *ring)
{
	struct watched *watched = lock_ring(ring);

	if (!watched)
		return;
	/* On older kernels, the library adds a request of its own for a time limit. */
	watched->next_request = ring->requests.prepared;
	reap(watched, span);
	unlock(watched);
}

void uring_reap(struct span *span, const struct liburing *ring)
{
	struct watched *watched = lock_ring(ring);

	if (!watched)
		return;
	reap(watched, span);
	unlock(watched);
}

void uring_registered(const struct liburing *ring, uint32_t first, const int *fds, uint32_t count)
{
	struct watched *watched = fds ? lock_ring(ring) : NULL;

	if (!watched)
		return;
	uring_requests_register(&watched->requests, first, fds, count);
	unlock(watched);
}

void uring_unregistered(const struct liburing *ring)
{
	struct watched *watched = lock_ring(ring);

	if (!watched)
		return;
	map_forget(&watched->requests.slots, NULL);
	unlock(watched);
}

void uring_finish_all(void)
{
	static const struct call call = { "io_uring at exit", INTERFACE_IO, ROLE_FILE_IO };

	for (struct watched *watched = __atomic_load_n(&all, __ATOMIC_ACQUIRE); watched;
	     watched = watched->next) {
		if (!lock(watched))
			return;
		if (watched->is_open &&
		    memory_is_readable((uintptr_t)watched->ring.completions.head)) {
			struct span span = { .state = SPAN_OFF };

			if (watched->requests.count)
				span_enter(&span, &call, NULL);
			reap(watched, &span);
			span_finish(&span);
			check_for_raw_requests(watched);
		}
		uring_requests_abandon(&watched->requests);
		unlock(watched);
	}
}

static void forget_parents_rings(void)
{
	all = NULL;
	by_queue = (struct map){ 0 };
	is_inside = false;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_rings);
