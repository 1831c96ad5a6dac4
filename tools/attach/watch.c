#include "tools/attach/watch.h"

#include "shim/format/observations.h"
#include "tools/attach/stack_table.h"

#include <stdlib.h>

struct thread {
	struct glimpser *glimpser;
	uint32_t stream;
	uint64_t seen;            /* In ticks, */
	gint64 seen_microseconds; /* and by the monotonic clock. */
	uint64_t waited_ns;       /* For a CPU, and not yet in a sample. */
	bool is_classified;
	uint32_t point, stack; /* Its open call, or 0; and that call's stack, or its own code's. */
};

struct watch {
	struct spool_writer *writer;
	uint64_t period_ns;
	struct unwinder *unwinder;
	struct stack_table *table;
	GHashTable *threads; /* By id. NULL for one that has gone. */
	GPtrArray *frames;
	uint32_t last_stream;
	bool has_noted_refusal;
};

static void free_thread(void *data)
{
	struct thread *thread = data;

	if (thread)
		glimpser_free(thread->glimpser);
	g_free(thread);
}

static void note(struct watch *watch, const char *sentence)
{
	spool_writer_define(watch->writer, DEFINE_NOTE, "", 0, sentence);
}

struct watch *watch_new(struct spool_writer *writer, uint32_t hz, GHashTable *files)
{
	struct stacks_wanted wanted = { hz, STACKS_KEEP_PLAIN_CALLS | STACKS_BY_DEFAULT };
	struct watch watch = { writer,
			       1000000000 / hz,
			       unwinder_new(writer->header.identity.pid, files),
			       stack_table_new(writer),
			       g_hash_table_new_full(NULL, NULL, NULL, free_thread),
			       g_ptr_array_new() };

	spool_writer_define(writer, DEFINE_STACKS_WANTED, &wanted, sizeof wanted, NULL);
	spool_writer_define(writer, DEFINE_PARTIAL, &(uint32_t){ UINT32_MAX }, sizeof(uint32_t),
			    NULL);
	note(&watch, "it was sampled from outside, so its calls have times but no counts, messages "
		     "or bytes");
	return g_memdup(&watch, sizeof watch);
}

void watch_flush(struct watch *watch)
{
	struct spool_header *header = &watch->writer->header;

	header->latest_pairs[0] = clock_read_pair(header->clock_kind);
	spool_writer_flush(watch->writer);
}

void watch_free(struct watch *watch)
{
	g_hash_table_unref(watch->threads);
	g_ptr_array_unref(watch->frames);
	stack_table_free(watch->table);
	unwinder_free(watch->unwinder);
	spool_writer_free(watch->writer);
	g_free(watch);
}

static void put_word(struct watch *watch, const struct thread *thread, unsigned kind,
		     uint32_t argument)
{
	spool_writer_put_word(watch->writer, thread->stream, thread->seen, kind, argument);
}

static struct thread *add_thread(struct watch *watch, uint32_t id, uint64_t now)
{
	uint32_t pid = watch->writer->header.identity.pid;
	struct stream_definition stream = { ++watch->last_stream,
					    id == pid ? STREAM_MAIN : STREAM_THREAD, id };
	struct thread thread = { glimpser_new(pid, id), stream.id, now, g_get_monotonic_time() };

	spool_writer_define(watch->writer, DEFINE_STREAM, &stream, sizeof stream, NULL);
	put_word(watch, &thread, EVENT_BEGAN, 0);
	return g_memdup(&thread, sizeof thread);
}

/* As of the look before. */
static void move_to(struct watch *watch, struct thread *thread, uint32_t point, uint32_t stack)
{
	if (point == thread->point && stack == thread->stack)
		return;
	if (thread->point)
		put_word(watch, thread, EVENT_LEAVE, thread->point);
	if (point)
		put_word(watch, thread, EVENT_ENTER, point);
	if (point && stack)
		put_word(watch, thread, EVENT_LONG_CALL_STACK, stack);
	thread->point = point;
	thread->stack = stack;
}

static void follow(struct watch *watch, struct thread *thread, const struct glimpse *glimpse,
		   bool is_main)
{
	bool is_whole = unwinder_walk(watch->unwinder, glimpse, watch->frames);
	struct seen_call call =
		calls_find(watch->frames, glimpse,
			   glimpse->kind == GLIMPSE_IN_KERNEL &&
				   unwinder_is_after_system_call(watch->unwinder, glimpse));

	if (is_whole && !is_main && !thread->is_classified && calls_are_mpis_own(watch->frames))
		spool_writer_define(watch->writer, DEFINE_MPI_THREAD, &thread->stream,
				    sizeof thread->stream, NULL);
	thread->is_classified |= is_whole;
	move_to(watch, thread,
		call.name ? stack_table_point(watch->table, watch->frames, &call) : 0,
		stack_table_stack(watch->table, watch->frames, call.depth, is_whole));
}

/* The kernel adds a wait for a CPU to its sum only once that is over. */
static void put_sample(struct watch *watch, struct thread *thread, uint64_t now,
		       uint64_t elapsed_ns)
{
	uint64_t waited = MIN(thread->waited_ns, elapsed_ns - MIN(elapsed_ns, 1));
	struct weighted_sample sample = { thread->stack, waited ? SAMPLE_PREEMPTED : 0,
					  elapsed_ns - waited, elapsed_ns - waited };

	thread->waited_ns -= waited;
	spool_writer_put(watch->writer, thread->stream, now, EVENT_WEIGHTED_SAMPLE, &sample,
			 sizeof sample);
}

/* Returns false if it is gone. */
static bool look_at(struct watch *watch, struct thread *thread, uint64_t now, bool is_main)
{
	const struct glimpse *glimpse = glimpser_look(thread->glimpser, watch->period_ns);
	gint64 microseconds = g_get_monotonic_time();

	if (glimpse->kind <= GLIMPSE_UNKNOWN)
		move_to(watch, thread, 0, 0);
	else if (glimpse->is_new)
		follow(watch, thread, glimpse, is_main);
	thread->waited_ns = thread->point ? 0 : thread->waited_ns + glimpse->waited_ns;
	if (!thread->point && thread->stack)
		put_sample(watch, thread, now,
			   1000 * (uint64_t)(microseconds - thread->seen_microseconds));
	if (glimpse->kind == GLIMPSE_GONE)
		put_word(watch, thread, EVENT_ENDED, 0);
	thread->seen = now;
	thread->seen_microseconds = microseconds;
	if (glimpser_was_refused(thread->glimpser) && !watch->has_noted_refusal) {
		note(watch, "a thread could not be sampled while it ran; raise `ulimit -l`");
		watch->has_noted_refusal = true;
	}
	return glimpse->kind != GLIMPSE_GONE;
}

static void add_new_threads(struct watch *watch, uint64_t now)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%u/task", watch->writer->header.identity.pid);
	g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);

	for (const char *name; tasks && (name = g_dir_read_name(tasks));) {
		uint32_t id = (uint32_t)strtoul(name, NULL, 10);

		if (!g_hash_table_contains(watch->threads, GUINT_TO_POINTER(id)))
			g_hash_table_insert(watch->threads, GUINT_TO_POINTER(id),
					    add_thread(watch, id, now));
	}
}

unsigned watch_look(struct watch *watch)
{
	struct spool_header *header = &watch->writer->header;
	uint64_t now = clock_read(header->clock_kind);
	unsigned alive = 0;
	GHashTableIter each;

	if (header->exit_status)
		return 0;
	add_new_threads(watch, now);
	g_hash_table_iter_init(&each, watch->threads);
	for (void *id, *thread; g_hash_table_iter_next(&each, &id, &thread);) {
		bool is_main = GPOINTER_TO_UINT(id) == header->identity.pid;

		/* A main thread that has left stays listed while the others run. */
		if (thread && look_at(watch, thread, now, is_main))
			alive++;
		else if (is_main)
			g_hash_table_iter_replace(&each, NULL);
		else
			g_hash_table_iter_remove(&each);
	}
	header->end_ticks = now;
	header->exit_status = !alive;
	return alive;
}
