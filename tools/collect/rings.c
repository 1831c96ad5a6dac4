#include "tools/collect/rings.h"

#include "tools/base/message.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What starts a sample and ends any other record. */
struct identity {
	uint32_t process, thread;
	uint64_t time;
	uint32_t cpu, reserved;
};

struct ring {
	int cpu, fd;
	struct perf_event_mmap_page *page;
	GByteArray *records; /* Taken out, but not yet passed on. */
};

struct rings {
	GArray *rings, *events;
	uint64_t size, lost;
	int epoll;
};

static int open_event(struct perf_event_attr event, pid_t pid, int cpu)
{
	event.size = sizeof event;
	event.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	event.sample_id_all = event.use_clockid = event.exclude_hv = 1;
	event.clockid = CLOCK_MONOTONIC_RAW;
	return (int)syscall(SYS_perf_event_open, &event, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool rings_explain_failure(GError **error, int cause, int paranoid_level)
{
	if (cause == EACCES || cause == EPERM)
		return fail(
			error,
			"the kernel denies it; run as root or with CAP_PERFMON, or have root run "
			"`sysctl kernel.perf_event_paranoid=%d`. In a container, also allow "
			"perf_event_open",
			paranoid_level);
	if (cause == EMFILE)
		return fail(error, "it needs more descriptors; raise `ulimit -Hn`");
	return fail(error, "perf_event_open fails (%s); use a kernel that has perf events",
		    g_strerror(cause));
}

static size_t mapped_size(const struct rings *rings)
{
	return rings->size + (size_t)getpagesize();
}

static void clear_ring(struct rings *rings, struct ring *ring)
{
	if (ring->page != MAP_FAILED)
		munmap(ring->page, mapped_size(rings));
	close(ring->fd);
	g_byte_array_unref(ring->records);
}

static void close_rings(struct rings *rings)
{
	for (guint i = 0; i < rings->rings->len; i++)
		clear_ring(rings, &g_array_index(rings->rings, struct ring, i));
	g_array_set_size(rings->rings, 0);
}

/* A ring belongs to an event of our own that records nothing, and so outlives the program's. */
static bool open_rings(struct rings *rings, bool *lacks_memory, GError **error)
{
	struct perf_event_attr owner = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .exclude_kernel = 1 };

	for (int cpu = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
		struct ring ring = { cpu, open_event(owner, 0, cpu) };

		if (ring.fd < 0 && errno == ENODEV)
			continue;
		if (ring.fd < 0)
			return rings_explain_failure(error, errno, 2);
		ring.page = mmap(NULL, mapped_size(rings), PROT_READ | PROT_WRITE, MAP_SHARED,
				 ring.fd, 0);
		ring.records = g_byte_array_new();
		g_array_append_val(rings->rings, ring);
		if ((*lacks_memory = ring.page == MAP_FAILED))
			return fail(error, "its buffers cannot be locked in memory; raise `ulimit "
					   "-l`, or have root raise kernel.perf_event_mlock_kb");
		epoll_ctl(rings->epoll, EPOLL_CTL_ADD, ring.fd, &(struct epoll_event){ EPOLLIN });
	}
	return true;
}

struct rings *rings_new(uint64_t size, GError **error)
{
	struct rings *rings = g_new0(struct rings, 1);
	uint64_t page = (uint64_t)getpagesize();

	rings->rings = g_array_new(FALSE, FALSE, sizeof(struct ring));
	rings->events = g_array_new(FALSE, FALSE, sizeof(int));
	rings->epoll = epoll_create1(EPOLL_CLOEXEC);
	for (rings->size = page; 2 * rings->size <= size;)
		rings->size *= 2;
	for (bool lacks_memory = false; !open_rings(rings, &lacks_memory, error);
	     lacks_memory = false) {
		if (!lacks_memory || rings->size == page) {
			rings_free(rings);
			return NULL;
		}
		g_clear_error(error);
		close_rings(rings);
		rings->size /= 2;
	}
	return rings;
}

void rings_free(struct rings *rings)
{
	for (guint i = 0; i < rings->events->len; i++)
		close(g_array_index(rings->events, int, i));
	close_rings(rings);
	close(rings->epoll);
	g_array_unref(rings->events);
	g_array_unref(rings->rings);
	g_free(rings);
}

uint64_t rings_size(const struct rings *rings)
{
	return rings->size;
}

uint64_t rings_lost(const struct rings *rings)
{
	return rings->lost;
}

int rings_descriptor(const struct rings *rings)
{
	return rings->epoll;
}

bool rings_add(struct rings *rings, struct perf_event_attr event, pid_t pid, GError **error)
{
	event.inherit = pid != WHOLE_HOST;
	for (guint i = 0; i < rings->rings->len; i++) {
		const struct ring *ring = &g_array_index(rings->rings, struct ring, i);
		int fd = open_event(event, pid, ring->cpu);

		if (fd < 0 && errno == ENODEV)
			continue;
		if (fd >= 0)
			g_array_append_val(rings->events, fd);
		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return rings_explain_failure(error, errno, event.exclude_kernel ? 2 : -1);
	}
	return true;
}

static void take_out(const struct rings *rings, struct ring *ring)
{
	const guint8 *data = (const guint8 *)ring->page + getpagesize();
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t start = ring->page->data_tail % rings->size, size = head - ring->page->data_tail;
	uint64_t before_wrap = MIN(size, rings->size - start);

	g_byte_array_append(ring->records, data + start, (guint)before_wrap);
	g_byte_array_append(ring->records, data, (guint)(size - before_wrap));
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

static struct ring_record decode(const struct perf_event_header *header)
{
	bool is_sample = header->type == PERF_RECORD_SAMPLE;
	const char *body = (const char *)(header + 1), *end = (const char *)header + header->size;
	const struct identity *identity = (const void *)(is_sample ? body : end - sizeof *identity);

	if (is_sample)
		body += sizeof *identity + sizeof(uint32_t);
	else
		end = (const char *)identity;
	return (struct ring_record){ identity->time,      header->type,  header->misc,
				     identity->thread,    identity->cpu, body,
				     (size_t)(end - body) };
}

/* Lists the ring's records up to the first that is later than `until`, and returns their size. */
static guint list_due(const struct ring *ring, uint64_t until, GArray *due)
{
	guint at = 0;

	while (at < ring->records->len) {
		const struct perf_event_header *header = (const void *)(ring->records->data + at);
		struct ring_record record = decode(header);

		if (record.time > until)
			break;
		g_array_append_val(due, record);
		at += header->size;
	}
	return at;
}

static int earliest_first(const void *left, const void *right)
{
	const struct ring_record *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

void rings_read(struct rings *rings, uint64_t until,
		void (*take)(const struct ring_record *record, void *data), void *data)
{
	struct ring *all = (struct ring *)rings->rings->data;
	g_autoptr(GArray) due = g_array_new(FALSE, FALSE, sizeof(struct ring_record));
	g_autofree guint *sizes = g_new0(guint, rings->rings->len);

	for (guint i = 0; i < rings->rings->len; i++) {
		take_out(rings, &all[i]);
		sizes[i] = list_due(&all[i], until, due);
	}
	g_array_sort(due, earliest_first);
	for (guint i = 0; i < due->len; i++) {
		const struct ring_record *record = &g_array_index(due, struct ring_record, i);

		if (record->type == PERF_RECORD_LOST)
			rings->lost += ((const uint64_t *)record->body)[1];
		else
			take(record, data);
	}
	for (guint i = 0; i < rings->rings->len; i++)
		if (sizes[i])
			g_byte_array_remove_range(all[i].records, 0, sizes[i]);
}
