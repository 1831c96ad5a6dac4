/* Puts all processes on one timeline of nanoseconds, which starts with the first of them. */
#pragma once

#include "tools/convert/core/model.h"

/* Sets each process's timeline and start, placeholders' too, and the conversion's Unix time. With
 * several clocks, it reads the messages of all spools. Their timelines last until clocks_free(). */
void clocks_align(struct conversion *conversion);
void clocks_free(struct clocks *clocks);

/* Gives each process the uncertainty of its clock, if there are several. */
void clocks_write(const struct conversion *conversion, OTF2_GlobalDefWriter *writer);

/* Says in the summary how the clocks were aligned, if there are several. */
void clocks_print(const struct clocks *clocks);
