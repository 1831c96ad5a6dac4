#include "wrappers/counters/counters.h"

#include "shim/format/observations.h"
#include "shim/shim.h"
#include "wrappers/counters/held_fd.h"
#include "wrappers/sampling/cpu_timer.h"
#include "wrappers/sampling/perf_mapping.h"

#include <errno.h>
#include <linux/perf_event.h>

/* Opening a descriptor changes those that other threads get, so the kernel's software events do
 * without. */
enum counter_source {
	SOURCE_DESCRIPTOR,
	SOURCE_CPU_CLOCK,
	SOURCE_RING, /* Each event adds an empty record to it, and its head never wraps. */
};

enum {
	RING_PAGES = 2
};

struct counter {
	enum counter_source source;
	const struct perf_event_mmap_page *ring;
	uint64_t clock_at_start;
	int fd;
	uint64_t id;      /* The kernel's, which tells it from whatever else gets the descriptor. */
	uint64_t earlier; /* Counted by descriptors that the program has closed. */
	uint64_t latest;
};

/* They are not grouped, so that the kernel can share out the hardware among any number. */
static SHIM_THREAD_LOCAL struct counter counters[JOB_MAX_COUNTERS];
static SHIM_THREAD_LOCAL uint32_t counter_count;
static bool told_of_failure;

static void open_counter(size_t index)
{
	struct counter *counter = &counters[index];
	struct perf_event_attr attributes = job_counter_attributes(&settings.counters[index]);

	counter->earlier = counter->latest;
	counter->fd =
		held_fd_from(SYS(perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
	if (counter->fd >= 0)
		SYS(ioctl, counter->fd, PERF_EVENT_IOC_ID, &counter->id);
	else if (!__atomic_exchange_n(&told_of_failure, true, __ATOMIC_RELAXED))
		definition_note(counter->fd == -EMFILE
					? "some threads lack counters; raise `ulimit -n`"
					: "some threads lack counters, which its host refused; run "
					  "`tracerun doctor` there");
}

static bool is_intact(const struct counter *counter)
{
	uint64_t id = 0;

	return !SYS(ioctl, counter->fd, PERF_EVENT_IOC_ID, &id) && id == counter->id;
}

static void start_counter(size_t index)
{
	struct counter *counter = &counters[index];
	struct perf_event_attr attributes = job_counter_attributes(&settings.counters[index]);
	bool is_software = attributes.type == PERF_TYPE_SOFTWARE;

	*counter = (struct counter){ .fd = -1 };
	attributes.sample_period = 1;
	if (is_software && (attributes.config == PERF_COUNT_SW_TASK_CLOCK ||
			    attributes.config == PERF_COUNT_SW_CPU_CLOCK)) {
		counter->source = SOURCE_CPU_CLOCK;
		counter->clock_at_start = cpu_clock_read(CPU_CLOCK_EXACT);
	} else if (is_software && (counter->ring = perf_mapping_open(&attributes, RING_PAGES, 0))) {
		counter->source = SOURCE_RING;
	} else {
		open_counter(index);
	}
}

void counters_start_thread(void)
{
	for (size_t i = 0; i < settings.counter_count; i++)
		start_counter(i);
	signal_fence();
	counter_count = settings.counter_count;
}

/* A forked child inherits the descriptors, but not the rings. */
static void stop_counters(bool has_rings)
{
	size_t count = counter_count;

	counter_count = 0;
	signal_fence();
	for (size_t i = 0; i < count; i++) {
		if (counters[i].source == SOURCE_RING && has_rings)
			perf_mapping_close(counters[i].ring, RING_PAGES);
		else if (counters[i].fd >= 0 && is_intact(&counters[i]))
			SYS(close, counters[i].fd);
	}
}

void counters_stop_thread(void)
{
	stop_counters(true);
}

void counters_start_process(void)
{
	told_of_failure = false;
	for (size_t i = 0; i < settings.counter_count; i++) {
		const struct job_counter *counter = &settings.counters[i];
		struct counter_definition head = { counter->in_nanoseconds };

		definition_put(DEFINE_COUNTER, &head, sizeof head, counter->name,
			       strlen(counter->name) + 1);
	}
	stop_counters(false); /* They count the parent. */
	counters_start_thread();
}

static uint64_t read_counter(size_t index)
{
	struct counter *counter = &counters[index];
	struct counter_reading reading = { 0 };

	if (counter->source == SOURCE_CPU_CLOCK)
		return cpu_clock_read(CPU_CLOCK_EXACT) - counter->clock_at_start;
	if (counter->source == SOURCE_RING)
		return __atomic_load_n(&counter->ring->data_head, __ATOMIC_RELAXED) /
		       sizeof(struct perf_event_header);
	if (counter->fd >= 0 && unlikely(!is_intact(counter))) {
		uint64_t mask = signals_block();

		if (!is_intact(counter))
			open_counter(index);
		signals_restore(mask);
	}
	if (counter->fd >= 0 &&
	    held_fd_did_read(counter->fd, SYS(read, counter->fd, &reading, sizeof reading)) ==
		    sizeof reading)
		counter->latest = counter->earlier + counter_estimate(reading);
	return counter->latest;
}

void counters_record(struct stream *stream, unsigned kind, uint64_t time)
{
	uint64_t values[JOB_MAX_COUNTERS];
	size_t count = counter_count;

	for (size_t i = 0; i < count; i++)
		values[i] = read_counter(i);
	if (count)
		stream_put(stream, kind, values, count * sizeof *values, time);
}
