/* The tracepoints that a run takes, as this kernel has them. */
#pragma once

#include "tools/collect/groups.h"
#include "tools/collect/rings.h"
#include "tools/collect/store.h"
#include "tools/collect/tracefs.h"

struct probe {
	struct probe_row row;
	struct tep_event *begin, *end;
	const struct tep_format_field *detail;
	GPtrArray *fields;  /* An instant's numbers, which are stored with it. */
	GHashTable *labels; /* By the detail's value, if that is a number. */
};

/* Adds those of a group or the one tracepoint in `word`, which must outlive them. Fails if the
 * kernel has none of them. The array frees them. */
GPtrArray *probes_new(void);
bool probes_add(GPtrArray *probes, struct tracefs *tracefs, const char *word, GError **error);

bool probe_open(const struct probe *probe, struct rings *rings, pid_t pid, GError **error);

/* The label for a record of the probe's `begin`. */
uint32_t probe_label(struct probe *probe, struct store *store, const struct ring_record *record);
