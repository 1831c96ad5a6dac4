/* What --kernel and --sensors can give this user on this machine. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct support {
	char *name; /* Such as "--kernel irq" or "--sensors energy". */
	bool available;
	char *detail; /* What it gives; or else the cause and the remedy. Never NULL. */
};

/* One struct support for each kernel group and kind of sensor, in an array that owns them. Each is
 * really tried. `sysfs` is the root to look for sensors in, or NULL for /sys. */
GPtrArray *collect_support(const char *sysfs);
