#include "wrappers/io/unseen.h"

#include "wrappers/io/names.h"

#include <fcntl.h>
#include <sys/resource.h>

enum {
	/* The loader, locales and name services read less than this in an ordinary process. */
	UNREMARKABLE_BYTES = 256 << 10,
	UNREMARKABLE_MAPPINGS = 1 << 20,
	/* The descriptors that are searched for an io_uring as the process ends. */
	SEARCHED_DESCRIPTORS = 64,
	STRIPES = 16,
};

SHIM_THREAD_LOCAL uint64_t unseen_batch[IO_FLUSH + 1];

/* Threads on different descriptors mostly keep to different cache lines. */
static struct {
	_Alignas(64) uint64_t bytes[IO_FLUSH + 1];
} seen_bytes[STRIPES];

static struct {
	uint64_t kernel_at_start[2]; /* An exec keeps the kernel's totals. */
	uint64_t mapped_bytes;
	struct map watched_rings; /* By descriptor plus 1. */
	bool noted_io_uring, noted_mappings, noted_totals;
} state;

void unseen_add_batch(int fd, enum io_mode mode)
{
	uint64_t bytes = unseen_batch[mode];

	unseen_batch[mode] = 0;
	__atomic_fetch_add(&seen_bytes[(unsigned)fd % STRIPES].bytes[mode], bytes,
			   __ATOMIC_RELAXED);
}

static void add_last_batches(void)
{
	unseen_add_batch(0, IO_READ);
	unseen_add_batch(0, IO_WRITE);
}
SHIM_HOOK(HOOK_THREAD_END, add_last_batches);

static void note_once(bool *noted, const char *sentence)
{
	if (process_mode() == PROCESS_TRACED && !__atomic_exchange_n(noted, true, __ATOMIC_RELAXED))
		definition_note(sentence);
}

void unseen_note_io_uring(void)
{
	note_once(
		&state.noted_io_uring,
		"it set up io_uring and drove it without the shared liburing 2, so those reads and "
		"writes cannot be seen and are not in the trace");
}

void unseen_watch_io_uring(int fd, bool is_watched)
{
	if (fd >= 0)
		map_set(&state.watched_rings, (uintptr_t)fd + 1, is_watched);
}

void unseen_check_for_io_uring(int fd)
{
	if (fd >= 0 && !state.noted_io_uring && !map_get(&state.watched_rings, (uintptr_t)fd + 1) &&
	    name_is_io_uring(fd))
		unseen_note_io_uring();
}

void unseen_note_mapping(uint64_t bytes)
{
	if (__atomic_add_fetch(&state.mapped_bytes, bytes, __ATOMIC_RELAXED) >=
	    UNREMARKABLE_MAPPINGS)
		note_once(&state.noted_mappings,
			  "it mapped files with mmap; bytes that moved through those mappings are "
			  "not counted");
}

/* Reads the first two numbers of the file: the bytes read and written through system calls. */
static bool read_kernel_totals(const char *path, uint64_t totals[2])
{
	char text[64] = "";
	long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	long length = SYS(read, fd, text, sizeof text - 1);
	SYS(close, fd);
	totals[IO_READ] = totals[IO_WRITE] = 0;
	for (long i = 0, line = 0; i < length && line < 2; i++) {
		if (text[i] >= '0' && text[i] <= '9')
			totals[line] = totals[line] * 10 + (uint64_t)(text[i] - '0');
		line += text[i] == '\n';
	}
	return length > 0;
}

static void start_counting(void)
{
	memset(&state, 0, sizeof state);
	memset(unseen_batch, 0, sizeof unseen_batch);
	memset(seen_bytes, 0, sizeof seen_bytes);
	read_kernel_totals("/proc/self/io", state.kernel_at_start);
}
SHIM_HOOK(HOOK_PROCESS_START, start_counting);

/* The bytes that the kernel counted and the wrappers did not, or 0 if they are few. */
static uint64_t missing_bytes(const uint64_t kernel[2], enum io_mode mode)
{
	uint64_t explained = state.kernel_at_start[mode];

	for (int stripe = 0; stripe < STRIPES; stripe++)
		explained += seen_bytes[stripe].bytes[mode];
	if (kernel[mode] < explained + explained / 100 + UNREMARKABLE_BYTES)
		return 0;
	return kernel[mode] - explained;
}

struct totals_request {
	char path[48];
	uint64_t *totals;
	bool read;
};

static void read_requested_totals(void *data)
{
	struct totals_request *request = data;

	request->read = read_kernel_totals(request->path, request->totals);
}

/* Other threads may be opening files, and must get the descriptors that they would untraced. */
static bool read_totals_unnoticed(bool of_thread, uint64_t totals[2])
{
	struct totals_request request = { .totals = totals };
	struct text path = text_in(request.path, sizeof request.path);

	text_add(&path, "/proc/self");
	if (of_thread) {
		text_add(&path, "/task/");
		text_add_number(&path, (uint64_t)SYS(gettid));
	}
	text_add(&path, "/io");
	helper_task_with_own_descriptors(read_requested_totals, &request);
	return request.read;
}

static void compare_with_kernel(void)
{
	struct rusage children = { 0 };
	uint64_t kernel[2];

	/* A process's totals include those of the children that it has waited for. One thread's do
	 * not, and are a lower bound. */
	SYS(getrusage, RUSAGE_CHILDREN, &children);
	if (!read_totals_unnoticed(children.ru_maxrss, kernel))
		return;

	struct io_unseen_definition unseen = { missing_bytes(kernel, IO_READ),
					       missing_bytes(kernel, IO_WRITE) };
	if ((unseen.read || unseen.written) && !state.noted_totals)
		state.noted_totals =
			definition_put(DEFINE_IO_UNSEEN, &unseen, sizeof unseen, NULL, 0);
}

void unseen_look_for_any(void)
{
	if (!(settings.interfaces & INTERFACE_IO) || process_in_vfork_child())
		return;
	for (int fd = 3; fd < SEARCHED_DESCRIPTORS; fd++)
		unseen_check_for_io_uring(fd);
	add_last_batches();
	compare_with_kernel();
}
