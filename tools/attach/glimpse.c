#include "tools/attach/glimpse.h"

#include "tools/base/message.h"
#include "tools/collect/rings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	RING_SIZE = 32 << 10,
	/* From rax to rip, and r8 to r15. */
	PERF_REGISTERS = 0xff01ff,
	STALE_PERIODS = 3, /* Of its CPU time. */
	LONGEST_LINE = 256,
};

struct glimpser {
	uint32_t pid, thread;
	struct perf_event_mmap_page *ring; /* NULL until it is seen running. */
	bool was_refused;
	struct glimpse asleep, sampled, other;
	const struct glimpse *latest;
	char asleep_line[LONGEST_LINE];
	uint64_t cpu_ns, waited_ns, sampled_at_ns;
};

/* What the sample type below gives. */
struct sample {
	struct perf_event_header header;
	uint64_t abi, registers[REGISTER_COUNT];
	uint64_t room;
	uint8_t stack[GLIMPSED_STACK];
	uint64_t stack_size;
};

/* Returns false, with errno set, if it cannot be read. */
static bool read_line(uint32_t pid, uint32_t thread, const char *name, char line[LONGEST_LINE])
{
	g_autofree char *path = g_strdup_printf("/proc/%u/task/%u/%s", pid, thread, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, line, LONGEST_LINE - 1);
	int cause = errno;

	if (fd >= 0)
		close(fd);
	line[MAX(size, 0)] = '\0';
	errno = cause;
	return size > 0;
}

/* Time in the kernel shows too, where the user may see it. */
static int open_event(uint32_t thread, uint64_t period_ns)
{
	struct perf_event_attr event = { .size = sizeof event,
					 .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_TASK_CLOCK,
					 .sample_period = period_ns,
					 .sample_type =
						 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
					 .sample_regs_user = PERF_REGISTERS,
					 .sample_stack_user = GLIMPSED_STACK,
					 .exclude_hv = true };
	long fd = syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);

	event.exclude_kernel = true;
	return (int)(fd >= 0 ? fd
			     : syscall(SYS_perf_event_open, &event, thread, -1, -1,
				       PERF_FLAG_FD_CLOEXEC));
}

static bool explain_denial(uint32_t pid, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%u", pid), *scope = NULL;
	struct stat status;

	if (!stat(path, &status) && status.st_uid != geteuid() && geteuid())
		return fail(error, "it belongs to another user, or has made itself private; attach "
				   "as its owner or as root");
	if (g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL) &&
	    *scope != '0')
		return fail(error,
			    "kernel.yama.ptrace_scope is %c; attach as root, or have root run "
			    "`sysctl kernel.yama.ptrace_scope=0`",
			    *scope);
	return fail(error, "the system denies the right to ptrace it; attach as root, and give a "
			   "container CAP_SYS_PTRACE");
}

bool glimpse_is_allowed(uint32_t pid, GError **error)
{
	char line[LONGEST_LINE];

	if (!read_line(pid, pid, "syscall", line) && (errno == EPERM || errno == EACCES))
		return explain_denial(pid, error);

	int fd = open_event(pid, UINT32_MAX);
	if (fd < 0)
		return errno == ESRCH || rings_explain_failure(error, errno, 2);
	close(fd);
	return true;
}

struct glimpser *glimpser_new(uint32_t pid, uint32_t thread)
{
	struct glimpser *glimpser = g_new0(struct glimpser, 1);

	glimpser->pid = pid;
	glimpser->thread = thread;
	return glimpser;
}

void glimpser_free(struct glimpser *glimpser)
{
	if (glimpser->ring)
		munmap(glimpser->ring, getpagesize() + RING_SIZE);
	g_free(glimpser);
}

bool glimpser_was_refused(const struct glimpser *glimpser)
{
	return glimpser->was_refused;
}

/* The mapping keeps the event alive, and both go with this process however it ends. */
static void start_sampling(struct glimpser *glimpser, uint64_t period_ns)
{
	int fd = open_event(glimpser->thread, period_ns);
	void *ring =
		mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	glimpser->ring = ring == MAP_FAILED ? NULL : ring;
	glimpser->was_refused = !glimpser->ring && (fd >= 0 || errno != ESRCH);
	if (fd >= 0)
		close(fd);
}

static void copy_from_ring(const struct perf_event_mmap_page *ring, uint64_t at, void *copy,
			   size_t size)
{
	const char *data = (const char *)ring + getpagesize();
	size_t before_wrap = MIN(size, RING_SIZE - at % RING_SIZE);

	memcpy(mempcpy(copy, data + at % RING_SIZE, before_wrap), data, size - before_wrap);
}

static void take_sample(struct glimpse *glimpse, const struct sample *sample)
{
	static const uint8_t perfs_place[REGISTER_COUNT] = { 0,  3,  2,  1,  4,  5,  6,  7, 9,
							     10, 11, 12, 13, 14, 15, 16, 8 };

	glimpse->kind =
		(sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL
			? GLIMPSE_IN_KERNEL
			: GLIMPSE_RUNNING;
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		glimpse->registers[i] = sample->registers[perfs_place[i]];
	glimpse->stack_size = MIN(sample->stack_size, GLIMPSED_STACK);
	memcpy(glimpse->stack, sample->stack, glimpse->stack_size);
	glimpse->is_new = true;
}

/* Keeps the latest. */
static void empty_ring(struct glimpser *glimpser)
{
	struct perf_event_mmap_page *ring = glimpser->ring;
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	struct sample sample;

	for (uint64_t at = ring->data_tail; at < head; at += sample.header.size) {
		copy_from_ring(ring, at, &sample.header, sizeof sample.header);
		if (sample.header.type != PERF_RECORD_SAMPLE || sample.header.size != sizeof sample)
			continue;
		copy_from_ring(ring, at, &sample, sizeof sample);
		take_sample(&glimpser->sampled, &sample);
		glimpser->sampled_at_ns = glimpser->cpu_ns;
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

/* The line has the call's number, its arguments if it is one, the stack pointer and the address. */
static struct glimpse *see_asleep(struct glimpser *glimpser, const char *line, bool has_run)
{
	struct glimpse *glimpse = &glimpser->asleep;
	g_auto(GStrv) words = g_strsplit(line, " ", -1);
	guint count = g_strv_length(words);

	glimpse->is_new = has_run || strcmp(line, glimpser->asleep_line) != 0;
	g_strlcpy(glimpser->asleep_line, line, sizeof glimpser->asleep_line);
	glimpse->system_call = g_ascii_strtoll(line, NULL, 10);
	glimpse->registers[REGISTER_STACK] =
		count > 2 ? g_ascii_strtoull(words[count - 2], NULL, 16) : 0;
	glimpse->registers[REGISTER_ADDRESS] =
		count > 2 ? g_ascii_strtoull(words[count - 1], NULL, 16) : 0;
	/* A zombie has no stack. */
	glimpse->kind = glimpse->registers[REGISTER_STACK] ? GLIMPSE_ASLEEP : GLIMPSE_GONE;
	return glimpse;
}

const struct glimpse *glimpser_look(struct glimpser *glimpser, uint64_t period_ns)
{
	uint64_t earlier_cpu = glimpser->cpu_ns, earlier_waited = glimpser->waited_ns;
	struct glimpse *glimpse = &glimpser->other;
	char line[LONGEST_LINE], *rest;

	if (read_line(glimpser->pid, glimpser->thread, "schedstat", line)) {
		glimpser->cpu_ns = g_ascii_strtoull(line, &rest, 10);
		glimpser->waited_ns = g_ascii_strtoull(rest, NULL, 10);
	}
	glimpser->sampled.is_new = false;
	if (glimpser->ring)
		empty_ring(glimpser);
	if (!read_line(glimpser->pid, glimpser->thread, "syscall", line))
		glimpse->kind = GLIMPSE_GONE;
	else if (!g_str_has_prefix(line, "running"))
		glimpse =
			see_asleep(glimpser, line, glimpser->cpu_ns != earlier_cpu || !earlier_cpu);
	else if (glimpser->sampled.kind &&
		 glimpser->cpu_ns - glimpser->sampled_at_ns <= STALE_PERIODS * period_ns)
		glimpse = &glimpser->sampled;
	else
		glimpse->kind = GLIMPSE_UNKNOWN;
	if (glimpse->kind == GLIMPSE_UNKNOWN && !glimpser->ring && !glimpser->was_refused)
		start_sampling(glimpser, period_ns);
	glimpse->is_new |= glimpse != glimpser->latest;
	glimpse->waited_ns = glimpser->latest ? glimpser->waited_ns - earlier_waited : 0;
	return glimpser->latest = glimpse;
}
