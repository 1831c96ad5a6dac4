#include "tools/analyse/waits/wait.h"

static const struct {
	const char *key, *title;
} words[WAIT_KINDS] = {
#define KIND(name, key, title) { key, title },
	WAIT_KIND_LIST(KIND)
#undef KIND
};

const char *wait_kind_key(enum wait_kind kind)
{
	return words[kind].key;
}

const char *wait_kind_title(enum wait_kind kind)
{
	return words[kind].title;
}

bool wait_kind_is_meeting(enum wait_kind kind)
{
	return kind == WAIT_AT_BARRIER || kind == WAIT_AT_NXN || kind == WAIT_AT_CREATE ||
	       kind == WAIT_AT_FILE || kind == WAIT_AT_FENCE || kind == WAIT_OPENMP_BARRIER ||
	       kind == WAIT_THREAD_BARRIER || kind == WAIT_AT_FINALIZE;
}

uint64_t wait_clock_doubt(const struct run *run, uint32_t one, uint32_t other)
{
	const struct process *a = run_location(run, one)->process;
	const struct process *b = run_location(run, other)->process;

	if (a->clock_uncertainty == b->clock_uncertainty && g_str_equal(a->host, b->host))
		return 0;
	return MIN(a->clock_uncertainty, INT64_MAX / 2) + MIN(b->clock_uncertainty, INT64_MAX / 2);
}
