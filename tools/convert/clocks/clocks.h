/* Puts all processes on one timeline of nanoseconds, which starts with the first of them. */
#pragma once

#include "tools/convert/core/model.h"

/* Sets each process's timeline and start, placeholders' too, and the conversion's Unix time, by the
 * wall clocks. The timelines last until clocks_free(). */
void clocks_start(struct conversion *conversion);
void clocks_free(struct clocks *clocks);

bool clocks_are_several(const struct clocks *clocks);

/* Empty evidence to fill, or NULL if the job has one clock. */
struct evidence *clocks_want_evidence(const struct clocks *clocks);

/* Sets those times again, by the evidence of all converters. Frees it. */
void clocks_correct(struct conversion *conversion, struct evidence *evidence);

/* Gives a process the uncertainty of its clock, if there are several. */
void clocks_describe(struct process *process);

/* Says in the summary how the clocks were aligned, if there are several. */
void clocks_print(const struct clocks *clocks);
