/* The kernel's descriptions of its tracepoints. One thread at a time. */
#pragma once

#include <event-parse.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct tracefs;

/* Where none is mounted, root gets one that no other process sees. NULL if it cannot be read. */
struct tracefs *tracefs_open(GError **error);
void tracefs_close(struct tracefs *tracefs);

/* `name` is "system:event". The result belongs to `tracefs`; NULL if there is no such event. */
struct tep_event *tracefs_event(struct tracefs *tracefs, const char *name);

/* Appends the names of all tracepoints, for the array to free. */
void tracefs_list(struct tracefs *tracefs, GPtrArray *names);

/* A field of a record of `size` bytes. What lies outside it is 0 or "". */
int64_t tracefs_number(const struct tep_format_field *field, const void *record, size_t size);
char *tracefs_text(const struct tep_format_field *field, const void *record, size_t size);

static inline bool tracefs_is_text(const struct tep_format_field *field)
{
	return field->flags & TEP_FIELD_IS_STRING;
}
