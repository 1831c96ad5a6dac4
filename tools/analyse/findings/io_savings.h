/* Turns time in I/O calls that a fix would do away with into elapsed time. It is taken to be on
 * the critical path as much as the rest of those calls' time. */
#pragma once

#include "tools/analyse/findings/finder.h"

struct io_savings {
	struct finder *finder;
	struct place_times {
		uint64_t all, critical, promised;
	} * by_place; /* With all that is beneath each. */
};

struct io_savings io_savings_begin(struct finder *finder);
void io_savings_end(struct io_savings *savings);

/* Adds to the finding's saving what `time` at `place` is worth, beyond earlier findings. */
void io_savings_add(struct io_savings *savings, struct finding *finding, const struct place *place,
		    uint64_t time);

/* Names `place` as the cause. Returns " `fix` the run would end ... sooner.", or "" without a
 * saving. */
const char *io_savings_tell(struct io_savings *savings, struct finding *finding,
			    const struct place *place, const char *fix);

/* "PATH", or "PATH and other files". */
const char *io_files_named(struct finder *finder, const struct io_file *file, bool has_others);
