/* The bytes that wait for a record in any stream, when all are flushed, left behind or inherited.
 */
#include "wrappers/io/file_call.h"

/* glibc's list of open streams, which it exports but declares in no header. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
FILE *_IO_iter_begin(void);

enum {
	MOST_STREAMS = 1 << 20 /* Ends a walk that another thread has led astray. */
};

static const struct call at_exit = { "streams at exit", INTERFACE_STDIO, ROLE_FILE_IO };

static bool is_in_use(const FILE *file)
{
	return file_has_descriptor(file) && file->_IO_buf_base;
}

/* Returns whether the stream had bytes waiting. Without a span, they go on waiting. */
static bool drain(struct span *span, FILE *file)
{
	struct file_call call = { .span = span ? *span : (struct span){ 0 } };

	file_call_begin(&call, file, FILE_UNLOCKED);

	bool found = file_call_has_waiting_bytes(&call);
	if (span)
		file_call_drain(&call);
	file_call_release(&call, 0);
	return found;
}

static bool visit_streams(struct span *span)
{
	bool found = false;

	_IO_list_lock();
	for (FILE *file = _IO_iter_begin(); file; file = file->_chain) {
		if (!is_in_use(file) || ftrylockfile(file))
			continue;
		found |= drain(span, file);
		funlockfile(file);
	}
	_IO_list_unlock();
	return found;
}

void file_drain_all(struct span *span)
{
	visit_streams(span);
}

/* exit() is about to flush the streams that are still open. */
__attribute__((destructor)) static void drain_at_exit(void)
{
	struct span span;

	if (!visit_streams(NULL))
		return;
	span_enter(&span, &at_exit, NULL);
	visit_streams(&span);
	span_finish(&span);
}

/* _exit(), exec and fork may come in a signal handler, so no lock can be taken. `visit` gets a copy
 * of each stream, since another thread may free it meanwhile. */
static void visit_copies(void (*visit)(FILE *copy, struct span *span), struct span *span)
{
	bool alone = &__libc_single_threaded && __libc_single_threaded;
	const FILE *file = file_any_used() ? _IO_iter_begin() : NULL;
	FILE copy; /* NOLINT(misc-non-copyable-objects): libc never sees it. */

	for (int count = 0; file && count < MOST_STREAMS; count++, file = copy._chain) {
		if (alone)
			memcpy(&copy, file, sizeof copy);
		else if (!memory_read(&copy, file, sizeof copy))
			return;
		if (is_in_use(&copy))
			visit(&copy, span);
	}
}

/* Output that is still in the buffer will never reach the file. */
static void drain_abandoned(FILE *copy, struct span *span)
{
	struct file_call call = { 0 };
	int64_t unwritten = copy->_mode > 0 ? 0 : copy->_IO_write_ptr - copy->_IO_write_base;

	file_call_begin(&call, copy, FILE_UNLOCKED);
	unwritten = file_call_withdraw(&call, IO_WRITE, unwritten);
	if (file_call_has_waiting_bytes(&call) && span->state == SPAN_OFF)
		span_enter(span, &at_exit, NULL);
	call.span = *span;
	file_call_drain(&call);
	/* An exec may fail. */
	file_call_withdraw(&call, IO_WRITE, -unwritten);
	file_call_release(&call, 0);
}

void file_abandon_all(void)
{
	struct span span = { .state = SPAN_OFF };

	visit_copies(drain_abandoned, &span);
	span_finish(&span);
}

static void drop_reads(FILE *copy, struct span *unused)
{
	struct file_call call = { 0 };

	file_call_begin(&call, copy, FILE_UNLOCKED);
	file_call_withdraw(&call, IO_READ, INT64_MAX);
	file_call_release(&call, 0);
}

/* The parent will report what it has read. Output that both flush is in fact written twice. */
static void forget_parents_reads(void)
{
	visit_copies(drop_reads, NULL);
}
SHIM_HOOK(HOOK_PROCESS_START, forget_parents_reads);
