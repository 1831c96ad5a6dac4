/* Tables of the heap. Its accounts are of the whole run, whatever --from and --to say. */
#include "tools/report/catalogue.h"

static void add_site(struct heap_site *sum, const struct heap_site *part)
{
	sum->allocations += part->allocations;
	sum->frees += part->frees;
	sum->allocated_bytes += part->allocated_bytes;
	sum->bytes_at_peak += part->bytes_at_peak;
	sum->leaked_blocks += part->leaked_blocks;
	sum->leaked_bytes += part->leaked_bytes;
}

static void fill_heap(struct table *table, const struct analysis *analysis)
{
	for (guint i = 0; i < analysis->parts.run->trace->processes->len; i++) {
		const struct process *process = analysis->parts.run->trace->processes->pdata[i];
		struct heap_site sum = { 0 };

		if (!process->heap_sites->len ||
		    !selection_has(analysis->parts.run->selection, process))
			continue;
		for (guint n = 0; n < process->heap_sites->len; n++)
			add_site(&sum, &g_array_index(process->heap_sites, struct heap_site, n));
		table_count(table, process->heap_peak);
		table_count(table, sum.allocations);
		table_count(table, sum.frees);
		table_count(table, sum.allocated_bytes);
		table_count(table, sum.leaked_bytes);
		catalogue_rank(table, analysis, process);
		table_text(table, process->label);
	}
}

const struct table_kind heap_table = {
	.name = "heap",
	.title = "Heap by process",
	.columns =
		(const struct column[]){
			{ "peak_bytes", "peak", CELL_BYTES },
			{ "allocations", "allocations", CELL_COUNT },
			{ "frees", "frees", CELL_COUNT },
			{ "allocated_bytes", "allocated", CELL_BYTES },
			{ "leaked_bytes", "leaked", CELL_BYTES },
			{ "rank", NULL, CELL_INTEGER },
			{ NULL, "process", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_heap,
	.order = "peak_bytes",
};

/* Of struct heap_site, summed over the selected processes. */
static GPtrArray *merge_sites(const struct analysis *analysis)
{
	g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *sums = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < analysis->parts.run->trace->processes->len; i++) {
		const struct process *process = analysis->parts.run->trace->processes->pdata[i];

		if (!selection_has(analysis->parts.run->selection, process))
			continue;
		for (guint n = 0; n < process->heap_sites->len; n++) {
			const struct heap_site *site =
				&g_array_index(process->heap_sites, struct heap_site, n);
			struct heap_site *sum = g_hash_table_lookup(by_text, site->text);

			if (sum) {
				add_site(sum, site);
				continue;
			}
			g_ptr_array_add(sums, sum = g_memdup(site, sizeof *site));
			g_hash_table_insert(by_text, (char *)site->text, sum);
		}
	}
	return sums;
}

/* Two cells: the site and its caller. */
static void add_places(struct table *table, const struct heap_site *site)
{
	size_t length = strcspn(site->text, "\t");

	table_take_text(table, g_strndup(site->text, length));
	table_text(table,
		   site->text[length] && site->text[length + 1] ? site->text + length + 1 : NULL);
}

static void fill_heap_sites(struct table *table, const struct analysis *analysis)
{
	g_autoptr(GPtrArray) sites = merge_sites(analysis);

	for (guint i = 0; i < sites->len; i++) {
		const struct heap_site *site = sites->pdata[i];

		table_count(table, site->bytes_at_peak);
		table_count(table, site->allocations);
		table_count(table, site->frees);
		table_count(table, site->allocated_bytes);
		add_places(table, site);
	}
}

const struct table_kind heap_sites_table = {
	.name = "heap_sites",
	.title = "Heap by call site",
	.explanation = "What each site held when its process's heap was largest, summed over "
		       "processes.",
	.columns =
		(const struct column[]){
			{ "bytes_at_peak", "at the peak", CELL_BYTES },
			{ "allocations", "allocations", CELL_COUNT },
			{ "frees", NULL, CELL_COUNT },
			{ "allocated_bytes", "allocated", CELL_BYTES },
			{ "site", "site", CELL_TEXT },
			{ "caller", "called from", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_heap_sites,
	.order = "bytes_at_peak",
};

static void fill_leaks(struct table *table, const struct analysis *analysis)
{
	g_autoptr(GPtrArray) sites = merge_sites(analysis);

	for (guint i = 0; i < sites->len; i++) {
		const struct heap_site *site = sites->pdata[i];

		if (!site->leaked_blocks)
			continue;
		table_count(table, site->leaked_bytes);
		table_count(table, site->leaked_blocks);
		add_places(table, site);
	}
}

const struct table_kind leaks_table = {
	.name = "leaks",
	.title = "Leaks",
	.explanation = "Blocks that were still allocated at exit, whether or not they were in use.",
	.columns =
		(const struct column[]){
			{ "bytes", "leaked", CELL_BYTES },
			{ "blocks", "blocks", CELL_COUNT },
			{ "site", "site", CELL_TEXT },
			{ "caller", "called from", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_leaks,
	.order = "bytes",
};
