#include "tools/report/catalogue.h"

const struct table_kind *const catalogue[] = {
	&summary_table,       &findings_table,
	&stacks_table,        &tree_table,
	&regions_table,       &kernels_table,
	&devices_table,       &wait_sites_table,
	&waits_table,         &late_work_table,
	&messages_table,      &message_sizes_table,
	&locks_table,         &lock_waits_table,
	&files_table,         &datasets_table,
	&folders_table,       &io_sizes_table,
	&io_bandwidth_table,  &counters_table,
	&metrics_table,       &metric_values_table,
	&heap_table,          &heap_sites_table,
	&leaks_table,         &efficiency_table,
	&launches_table,      &noise_table,
	&off_cpu_table,       &kernel_table,
	&critical_path_table, &threads_table,
	&notes_table,         NULL,
};

void catalogue_rank(struct table *table, const struct analysis *analysis,
		    const struct process *process)
{
	if (analysis->parts.run->trace->ranks->len == 0)
		table_count(table, process->index);
	else if (process->rank != NO_RANK)
		table_count(table, process->rank);
	else
		table_empty(table, 1);
}

void catalogue_launch(struct table *table, uint32_t launch)
{
	if (launch)
		table_count(table, launch);
	else
		table_empty(table, 1);
}

const char *activity_key(enum activity activity)
{
	static const char *const keys[ACTIVITY_COUNT] = { "compute", "mpi", "sync",  "io",
							  "sleep",   "gpu", "other", "unknown" };

	return keys[activity];
}

void catalogue_sizes(struct table *table, const struct size_bucket (*buckets)[SIZE_BUCKETS],
		     int series)
{
	for (unsigned bucket = 0; bucket < SIZE_BUCKETS; bucket++) {
		uint64_t count = 0;

		for (int i = 0; i < series; i++)
			count += buckets[i][bucket].count;
		if (!count)
			continue;
		if (bucket < SIZE_BUCKETS - 1)
			table_count(table, sizes_limit(bucket));
		else
			table_empty(table, 1);
		for (int i = 0; i < series; i++) {
			table_count(table, buckets[i][bucket].count);
			table_count(table, buckets[i][bucket].bytes);
		}
	}
}
