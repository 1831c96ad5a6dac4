/* Puts all processes on one timeline of nanoseconds, which starts with the first of them. */
#pragma once

#include "tools/convert/model.h"

/* Sets each process's timeline and start, bystanders' too, and the conversion's Unix time. */
void clocks_align(struct conversion *conversion);
