/* The groups that --kernel takes, and the tracepoints in each. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum probe_role {
	PROBE_PLAIN,
	PROBE_SWITCH, /* Tells who gets the CPU next. */
	PROBE_WAKE,   /* Belongs to the thread that is woken. */
};

/* A tracepoint, or a pair around something that takes time. */
struct probe_row {
	const char *group;
	const char *name;
	const char *begin, *end; /* `end` is NULL for an instant. */
	bool host_wide;          /* Else it is taken only in the job's own threads. */
	const char *detail;      /* The field whose value completes the name, or NULL. */
	const char *(*describe)(int64_t value); /* Names that value, or gives NULL. */
	enum probe_role role;
};

struct kernel_group {
	const char *name, *description;
};

/* Both end with a row of NULLs. */
extern const struct probe_row probe_rows[];
extern const struct kernel_group kernel_groups[];

/* Checks what the user gave to `option`, and returns it as lower-case groups and tracepoints with
 * commas between, for the caller to free. NULL on failure. */
char *groups_parse(const char *text, const char *option, GError **error);

/* NULL if this build knows no such number. */
const char *syscall_name(int64_t number);
