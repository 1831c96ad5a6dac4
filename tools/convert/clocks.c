#include "tools/convert/clocks.h"

/* The processes that read one clock. They share one timeline, so that no message between them can
 * seem to arrive before it left. */
struct clock_domain {
	struct clock_pair origin; /* The earliest. */
	uint64_t span_ticks;      /* The longest over which the rate was measured. */
	double ns_per_tick;
};

static struct clock_domain *domain_of(GHashTable *domains, const struct process *process)
{
	char *key = g_strdup_printf("%u %s", process->header->clock_kind, process->host);
	struct clock_domain *domain = g_hash_table_lookup(domains, key);

	if (!domain) {
		domain = g_new0(struct clock_domain, 1);
		domain->origin = process->header->first_pair;
		domain->ns_per_tick = 1;
		g_hash_table_insert(domains, g_steal_pointer(&key), domain);
	}
	g_free(key);
	return domain;
}

static void measure(struct clock_domain *domain, const struct spool_header *header)
{
	struct clock_pair first = header->first_pair,
			  last = header->latest_pairs[header->latest_pair];
	uint64_t span = last.ticks - first.ticks;

	if (first.ticks < domain->origin.ticks)
		domain->origin = first;
	if (last.ticks <= first.ticks || span <= domain->span_ticks)
		return;

	double ns_per_tick = (double)(last.raw_ns - first.raw_ns) / (double)span;
	/* Counters run at 1 MHz to 100 GHz; anything else is damage. */
	if (ns_per_tick >= 0.01 && ns_per_tick <= 1000) {
		domain->span_ticks = span;
		domain->ns_per_tick = ns_per_tick;
	}
}

void clocks_align(struct conversion *conversion)
{
	g_autoptr(GHashTable) domains =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GPtrArray) everyone = g_ptr_array_new();

	g_ptr_array_extend(everyone, conversion->processes, NULL, NULL);
	g_ptr_array_extend(everyone, conversion->bystanders, NULL, NULL);
	for (guint i = 0; i < everyone->len; i++) {
		const struct process *process = everyone->pdata[i];

		measure(domain_of(domains, process), process->header);
	}

	conversion->unix_ns = UINT64_MAX;
	for (guint i = 0; i < everyone->len; i++)
		conversion->unix_ns = MIN(conversion->unix_ns,
					  domain_of(domains, everyone->pdata[i])->origin.unix_ns);

	for (guint i = 0; i < everyone->len; i++) {
		struct process *process = everyone->pdata[i];
		const struct clock_domain *domain = domain_of(domains, process);

		process->timeline = (struct timeline){
			.origin_ticks = domain->origin.ticks,
			.origin = domain->origin.unix_ns - conversion->unix_ns,
			.scale = (uint64_t)(domain->ns_per_tick * 0x1p32),
		};
		process->start = process_time(process, process->header->first_pair.ticks);
	}
}
