#include "wrappers/counters/usage.h"

#include "shim/format/observations.h"
#include "shim/shim.h"
#include "wrappers/counters/held_fd.h"

#include <sys/stat.h>

enum {
	INTERVAL_NS = 10000000
};

static int statm = -1;
static struct stat statm_identity;
static uint64_t last_interval;

static bool holds_statm(void)
{
	struct stat now = { 0 };

	return !SYS(fstat, statm, &now) && now.st_dev == statm_identity.st_dev &&
	       now.st_ino == statm_identity.st_ino;
}

static void open_statm(void)
{
	statm = held_fd_from(SYS(openat, AT_FDCWD, "/proc/self/statm", O_RDONLY | O_CLOEXEC));
	SYS(fstat, statm, &statm_identity);
}

void usage_start(void)
{
	if (holds_statm())
		SYS(close, statm); /* The parent's. */
	open_statm();
	last_interval = 0;
	definition_put(DEFINE_USAGE_WANTED, "", 0, NULL, 0);
}

static uint64_t resident_bytes(void)
{
	char text[128] = "";
	uint64_t pages = 0;

	if (statm >= 0 && !holds_statm()) {
		process_lock();
		if (!holds_statm())
			open_statm();
		process_unlock();
	}
	held_fd_did_read(statm, SYS(pread64, statm, text, sizeof text - 1, 0));

	/* It is the second number. */
	const char *at = strchr(text, ' ');
	while (at && *++at >= '0' && *at <= '9')
		pages = 10 * pages + (uint64_t)(*at - '0');
	return pages * spool_page_size();
}

void usage_record(struct stream *stream, uint64_t time)
{
	struct usage usage = { clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID), resident_bytes() };

	stream_put(stream, EVENT_USAGE, &usage, sizeof usage, time);
}

void usage_record_if_due(struct stream *stream, uint64_t time)
{
	uint64_t interval = clock_nanoseconds(CLOCK_MONOTONIC_COARSE) / INTERVAL_NS;

	if (__atomic_load_n(&last_interval, __ATOMIC_RELAXED) != interval &&
	    __atomic_exchange_n(&last_interval, interval, __ATOMIC_RELAXED) != interval)
		usage_record(stream, time);
}
