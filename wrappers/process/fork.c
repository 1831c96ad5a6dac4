/* The calls that copy a process. */
#include "shim/shim.h"
#include "wrappers/newer/libc.h"
#include "wrappers/process/children.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <sched.h>
#include <stdarg.h>
#include <unistd.h>

static pid_t after_fork(struct birth *birth, pid_t pid)
{
	if (pid == 0)
		process_forked();
	else
		birth_end(birth, pid);
	return pid;
}

#define WRAP_FORK(name, parameters, arguments)                   \
	SHIM_EXPORT pid_t name parameters                        \
	{                                                        \
		PROCESS_CALL(name);                              \
		struct birth birth;                              \
                                                                 \
		birth_begin(&birth, &call, CALL_SITE);           \
		return after_fork(&birth, REAL(name) arguments); \
	}

WRAP_FORK(fork, (void), ())
WRAP_FORK(forkpty,
	  (int *master, char *name, const struct termios *modes, const struct winsize *size),
	  (master, name, modes, size))
WRAP_FORK(_Fork, (void), ())

/* libc's own would fork and exit out of our sight, and the job would seem to be over. */
SHIM_EXPORT int daemon(int keep_directory, int keep_descriptors)
{
	pid_t pid = fork();

	if (pid > 0)
		_exit(0);
	if (pid < 0 || setsid() < 0)
		return -1;
	if (!keep_directory)
		SYS(chdir, "/");
	if (keep_descriptors)
		return 0;

	int null = open("/dev/null", O_RDWR);
	for (int fd = 0; null >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	if (null > STDERR_FILENO)
		close(null);
	return null < 0 ? -1 : 0;
}

/* A vfork's child borrows the thread, and would overwrite anything that we kept on its stack. */
static SHIM_THREAD_LOCAL struct {
	struct birth birth;
	struct thread parent;
	struct stream *child_stream; /* One for all of this thread's children. */
} borrowed;

static void lend_thread(void)
{
	struct stream *own = stream_current();

	if (own && !(borrowed.child_stream && borrowed.child_stream->id) &&
	    (borrowed.child_stream = stream_new(STREAM_VFORK)))
		borrowed.child_stream->thread_id = (uint32_t)SYS(gettid);
	borrowed.parent = this_thread;
}

static void enter_borrowed_thread(void)
{
	this_thread.in_vfork_child = true;
	if (borrowed.child_stream)
		this_thread.stream = borrowed.child_stream;
}

static void take_thread_back(void)
{
	this_thread = borrowed.parent;
	if (borrowed.child_stream && borrowed.child_stream->chunk)
		stream_put_word(borrowed.child_stream, EVENT_ENDED, 0, clock_ticks());
}

/* qemu-user makes a vfork a fork, and takes any advice, MADV_WIPEONFORK too, without following it.
 */
static bool is_emulated(void)
{
	return SYS(madvise, NULL, 0, -1) == 0;
}

/* These two are called from vfork.S. */
void vfork_before(const void *site);
pid_t vfork_after(long result);

void vfork_before(const void *site)
{
	PROCESS_CALL(vfork);

	birth_begin(&borrowed.birth, &call, site);
	lend_thread();
}

pid_t vfork_after(long result)
{
	if (result == 0) {
		if (is_emulated())
			process_forked();
		else
			enter_borrowed_thread();
		return 0;
	}
	take_thread_back();
	birth_end(&borrowed.birth, (pid_t)result);
	if (result < 0)
		errno = (int)-result;
	return result < 0 ? -1 : (pid_t)result;
}

struct clone_start {
	int (*function)(void *);
	void *argument;
	bool borrows_thread;
};

static int run_clone(void *data)
{
	struct clone_start start = *(struct clone_start *)data;

	if (start.borrows_thread)
		enter_borrowed_thread();
	else
		process_forked();

	int status = start.function(start.argument);
	lifetime_exit(status, false);
	return status;
}

SHIM_EXPORT int clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
	PROCESS_CALL(clone);
	struct clone_start start = { function, argument, (flags & CLONE_VM) != 0 };
	bool shares_tls = (flags & CLONE_VM) && !(flags & CLONE_SETTLS);
	bool like_vfork = shares_tls && (flags & CLONE_VFORK);
	struct birth birth;
	va_list rest;

	va_start(rest, argument);
	pid_t *parent_tid = va_arg(rest, pid_t *);
	void *tls = va_arg(rest, void *);
	pid_t *child_tid = va_arg(rest, pid_t *);
	va_end(rest);

	birth_begin(&birth, &call, CALL_SITE);
	if (function && (like_vfork || !(flags & (CLONE_VM | CLONE_SETTLS | CLONE_FILES)))) {
		function = run_clone;
		argument = &start;
	}
	if (like_vfork)
		lend_thread();
	else if (shares_tls)
		stream_guard();

	int pid = REAL(clone)(function, stack, flags, argument, parent_tid, tls, child_tid);
	if (like_vfork)
		take_thread_back();
	birth_end(&birth, flags & CLONE_THREAD ? -1 : pid);
	return pid;
}
