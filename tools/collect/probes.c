#include "tools/collect/probes.h"

#include "tools/base/message.h"

static void free_probe(void *data)
{
	struct probe *probe = data;

	g_ptr_array_unref(probe->fields);
	g_hash_table_unref(probe->labels);
	g_free(probe);
}

GPtrArray *probes_new(void)
{
	return g_ptr_array_new_with_free_func(free_probe);
}

static bool is_taken(const GPtrArray *probes, const struct tep_event *event)
{
	for (guint i = 0; i < probes->len; i++) {
		const struct probe *probe = probes->pdata[i];

		if (probe->begin->id == event->id || (probe->end && probe->end->id == event->id))
			return true;
	}
	return false;
}

/* Returns whether the kernel has it. */
static bool add_row(GPtrArray *probes, struct tracefs *tracefs, struct probe_row row)
{
	struct probe probe = { row, tracefs_event(tracefs, row.begin),
			       row.end ? tracefs_event(tracefs, row.end) : NULL };

	if (!probe.begin || (row.end && !probe.end))
		return false;
	if (is_taken(probes, probe.begin) || (probe.end && is_taken(probes, probe.end)))
		return true;
	probe.detail = row.detail ? tep_find_field(probe.begin, row.detail) : NULL;
	probe.fields = g_ptr_array_new();
	probe.labels = g_hash_table_new(NULL, NULL);
	/* Addresses would give the kernel's layout away to whoever reads the trace. */
	for (struct tep_format_field *field = probe.begin->format.fields; field && !row.end;
	     field = field->next)
		if (!(field->flags &
		      (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_POINTER | TEP_FIELD_IS_DYNAMIC)) &&
		    probe.fields->len < MOST_TRACEPOINT_FIELDS)
			g_ptr_array_add(probe.fields, field);
	g_ptr_array_add(probes, g_memdup(&probe, sizeof probe));
	return true;
}

bool probes_add(GPtrArray *probes, struct tracefs *tracefs, const char *word, GError **error)
{
	/* Our own system calls, to store the records, would make more of them. */
	bool host_wide = !strstr(word, "syscalls:");
	bool any = strchr(word, ':') &&
		   add_row(probes, tracefs,
			   (struct probe_row){ "tracepoint", word, word, NULL, host_wide });

	for (const struct probe_row *row = probe_rows; row->group; row++)
		if (g_str_equal(row->group, word))
			any |= add_row(probes, tracefs, *row);
	return any || fail(error, "this kernel has no such tracepoints; use one that has");
}

static bool open_tracepoint(const struct tep_event *tracepoint, struct rings *rings, pid_t pid,
			    GError **error)
{
	struct perf_event_attr event = { .type = PERF_TYPE_TRACEPOINT,
					 .config = (uint64_t)tracepoint->id,
					 .sample_period = 1,
					 .sample_type = PERF_SAMPLE_RAW };

	return rings_add(rings, event, pid, error);
}

bool probe_open(const struct probe *probe, struct rings *rings, pid_t pid, GError **error)
{
	return (!probe->end || open_tracepoint(probe->end, rings, pid, error)) &&
	       open_tracepoint(probe->begin, rings, pid, error);
}

static uint32_t define_label(const struct probe *probe, struct store *store, const char *detail)
{
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%s: %s%s%s", probe->row.group, probe->row.name,
			*probe->row.name && *detail ? " " : "", detail);
	g_strdelimit(text->str, "\n", ' ');
	for (guint i = 0; i < probe->fields->len; i++)
		g_string_append_printf(text, "\n%s",
				       ((struct tep_format_field *)probe->fields->pdata[i])->name);
	return store_label(store, LABEL_TRACEPOINT, text->str);
}

uint32_t probe_label(struct probe *probe, struct store *store, const struct ring_record *record)
{
	if (probe->detail && tracefs_is_text(probe->detail)) {
		g_autofree char *detail = tracefs_text(probe->detail, record->body, record->size);

		return define_label(probe, store, detail);
	}

	int64_t value =
		probe->row.describe ? tracefs_number(probe->detail, record->body, record->size) : 0;
	uint32_t label =
		GPOINTER_TO_UINT(g_hash_table_lookup(probe->labels, GSIZE_TO_POINTER(value)));
	if (!label) {
		g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, value);

		label = define_label(probe, store,
				     probe->row.describe ? probe->row.describe(value) ?: number
							 : "");
		g_hash_table_insert(probe->labels, GSIZE_TO_POINTER(value),
				    GUINT_TO_POINTER(label));
	}
	return label;
}
