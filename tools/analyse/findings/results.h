/* What the other parts have found out, for the findings to put into words. */
#pragma once

#include "tools/analyse/causes/causes.h"
#include "tools/analyse/gpu/devices.h"
#include "tools/analyse/io/io.h"
#include "tools/analyse/profile/gaps.h"
#include "tools/analyse/profile/profile.h"
#include "tools/analyse/profile/system.h"
#include "tools/analyse/waits/collectives.h"
#include "tools/analyse/waits/last_calls.h"
#include "tools/analyse/waits/traffic.h"

struct results {
	const struct run *run;
	const struct profile *profile;
	const struct io *io;
	const struct system *system;
	const struct gaps *gaps;
	const struct waits *waits;
	const struct traffic *traffic;
	const struct collectives *collectives;
	const struct locks *locks;
	const struct last_calls *last_calls;
	const struct device_uses *devices; /* Or NULL. */
	const GPtrArray *causes;           /* struct fix */
	uint64_t path_length;
};
