/* Relates hosts and their GPUs: a stream waits for a launch, and a host for the work that ends last
 * before its call returns. */
#pragma once

#include "tools/analyse/gpu/device_steps.h"
#include "tools/analyse/gpu/device_use.h"
#include "tools/analyse/profile/timeline.h"
#include "tools/analyse/waits/dependencies.h"
#include "tools/analyse/waits/waits.h"

struct devices {
	struct device_steps steps;
	struct device_uses uses; /* Filled by devices_finish(). */
};

struct devices *devices_new(const struct run *run);
void devices_free(struct devices *devices);

/* `timeline` may be NULL. */
bool devices_finish(struct devices *devices, struct waits *waits, struct dependencies *dependencies,
		    struct timeline *timeline, GError **error);
