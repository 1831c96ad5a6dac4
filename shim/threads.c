#include "shim/threads.h"

#include "shim/definitions.h"
#include "shim/memory.h"
#include "shim/process.h"
#include "shim/spool.h"
#include "shim/sys.h"

#include <errno.h>

enum {
	STREAMS_PER_SLAB = 96,
	/* Each holds a mapping, and the program needs its share of the kernel's 65,530. */
	MOST_STREAMS = 16384,
	GONE = INT32_MAX, /* A thread id that is never in use. */
};

static struct stream no_stream = { .epoch = STREAM_NO_EPOCH };

SHIM_THREAD_LOCAL struct thread this_thread = { .stream = &no_stream };

struct slab {
	struct slab *older;
	size_t used;
	struct stream streams[STREAMS_PER_SLAB];
};

static struct slab *slab;
static struct stream *unused, *ended_coroutines;
static size_t stream_count;
/* A queue of threads' streams, which is searched a little at each new one for threads that have
 * gone. A destructor would not do: a thread still runs instrumented code after the last. */
static struct stream *oldest, *newest;
static uint32_t last_id;

static void threads_reset(void)
{
	/* Where the kernel did not wipe it, such as under qemu-user. */
	if (this_thread.stream != &no_stream)
		*this_thread.stream = no_stream;
	stream_detach();
	this_thread.guarded = NULL;
	this_thread.in_vfork_child = this_thread.in_new_context = false;
	slab = NULL;
	unused = ended_coroutines = oldest = newest = NULL;
	stream_count = last_id = 0;
}
SHIM_HOOK(HOOK_RECORDER_RESET, threads_reset);

void stream_detach(void)
{
	this_thread.stream = &no_stream;
}

static void enqueue(struct stream *stream)
{
	stream->next = NULL;
	*(oldest ? &newest->next : &oldest) = stream;
	newest = stream;
}

static void free_oldest_if_gone(void)
{
	struct stream *stream = oldest;
	uint32_t thread_id = __atomic_load_n(&stream->thread_id, __ATOMIC_RELAXED);

	oldest = stream->next;
	if (!thread_id || SYS(tgkill, spool_header->identity.pid, thread_id, 0) != -ESRCH) {
		enqueue(stream);
		return;
	}
	stream_close(stream);
	stream->next = unused;
	unused = stream;
	stream_count--;
}

static struct stream *allocate(void)
{
	struct stream *stream = unused;

	if (stream) {
		unused = stream->next;
		return stream;
	}
	if (!slab || slab->used == STREAMS_PER_SLAB) {
		struct slab *added = memory_map_unshared(sizeof *added);

		if (!added)
			return NULL;
		added->older = slab;
		slab = added;
	}
	return &slab->streams[slab->used++];
}

bool streams_any(bool (*test)(struct stream *stream, const void *data), const void *data)
{
	for (struct slab *each = slab; each; each = each->older)
		for (size_t i = 0; i < each->used; i++)
			if (test(&each->streams[i], data))
				return true;
	return false;
}

struct stream *stream_new(enum stream_kind kind)
{
	struct stream *stream = NULL;

	process_lock();
	for (int tries = 0; tries < 2 && oldest; tries++)
		free_oldest_if_gone();
	if (kind == STREAM_COROUTINE && ended_coroutines) {
		stream = ended_coroutines;
		ended_coroutines = stream->next;
	} else if (stream_count < MOST_STREAMS && (stream = allocate())) {
		*stream =
			(struct stream){ .epoch = STREAM_NO_EPOCH, .id = ++last_id, .kind = kind };
		stream_count++;
		if (kind != STREAM_COROUTINE)
			enqueue(stream);
	}
	process_unlock();
	return stream;
}

void stream_discard(struct stream *stream)
{
	__atomic_store_n(&stream->thread_id, GONE, __ATOMIC_RELAXED);
}

void stream_recycle(struct stream *stream)
{
	process_lock();
	stream->next = ended_coroutines;
	ended_coroutines = stream;
	process_unlock();
}

static struct stream *attach(void)
{
	uint32_t thread_id = (uint32_t)SYS(gettid);
	enum stream_kind kind = this_thread.in_vfork_child                ? STREAM_VFORK
				: this_thread.in_new_context              ? STREAM_COROUTINE
				: thread_id == spool_header->identity.pid ? STREAM_MAIN
									  : STREAM_THREAD;

	process_lock();
	/* A signal handler may have got here first. */
	bool is_new = !this_thread.stream->id;
	struct stream *stream = is_new ? stream_new(kind) : this_thread.stream;
	if (stream) {
		stream->thread_id = stream->thread_id ?: thread_id;
		stream->suspension.resumed = clock_ticks();
		this_thread.stream = stream;
	}
	process_unlock();
	if (!stream)
		spool_count_loss(1);
	else if (is_new && kind == STREAM_THREAD)
		hooks_run(HOOK_THREAD_FOUND);
	return stream;
}

struct stream *stream_current(void)
{
	if (likely(this_thread.stream->id))
		return this_thread.stream;

	struct stream *guarded = this_thread.guarded;
	if (unlikely(guarded) && guarded->id)
		return guarded->thread_id == SYS(gettid) ? guarded : NULL;
	return process_mode() == PROCESS_TRACED && !process_locked() ? attach() : NULL;
}

void stream_guard(void)
{
	struct stream *stream = stream_current();

	if (!stream || stream == this_thread.guarded)
		return;
	stream->thread_id = (uint32_t)SYS(gettid);
	this_thread.guarded = stream;
	signal_fence();
	stream_detach();
	definition_note("a task that clone() started with its creator's memory and thread-local "
			"storage was not recorded");
}

void stream_set_name(const char *name)
{
	struct stream *stream = stream_current();

	if (stream)
		definition_put(DEFINE_STREAM_NAME, &stream->id, sizeof stream->id, name,
			       strlen(name) + 1);
}

bool process_in_vfork_child(void)
{
	return this_thread.in_vfork_child;
}
