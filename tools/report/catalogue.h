/* The tables of a report. */
#pragma once

#include "tools/report/table.h"

/* In the order in which they are shown. Ends with NULL. */
extern const struct table_kind *const catalogue[];

/* tables_overview.c */
extern const struct table_kind summary_table, findings_table, stacks_table, threads_table,
	notes_table;
/* tables_launches.c */
extern const struct table_kind efficiency_table, launches_table;
/* tables_system.c */
extern const struct table_kind noise_table, off_cpu_table, kernel_table;
/* tables_calls.c */
extern const struct table_kind regions_table, tree_table, critical_path_table;
/* tables_waits.c */
extern const struct table_kind wait_sites_table, waits_table, late_work_table, locks_table,
	lock_waits_table;
/* tables_counters.c */
extern const struct table_kind counters_table, metrics_table, metric_values_table;
/* tables_heap.c */
extern const struct table_kind heap_table, heap_sites_table, leaks_table;
/* tables_messages.c */
extern const struct table_kind messages_table, message_sizes_table;
/* tables_devices.c */
extern const struct table_kind kernels_table, devices_table;
/* tables_io.c */
extern const struct table_kind files_table, datasets_table, folders_table, io_sizes_table,
	io_bandwidth_table;

/* Appends the number that --ranks knows `process` by, or an empty cell if it has none. */
void catalogue_rank(struct table *table, const struct analysis *analysis,
		    const struct process *process);

/* Appends the number of a launch, or an empty cell for none. */
void catalogue_launch(struct table *table, uint32_t launch);

/* Appends a row for each size class. `buckets` holds `series` histograms, which become pairs of
 * columns. */
void catalogue_sizes(struct table *table, const struct size_bucket (*buckets)[SIZE_BUCKETS],
		     int series);

/* As JSON spells it, such as "compute". */
const char *activity_key(enum activity activity);
