#include "tools/convert/clocks/clocks.h"

#include "tools/base/collections.h"
#include "tools/base/message.h"
#include "tools/base/text.h"
#include "tools/convert/clocks/fit.h"
#include "tools/otf2/vocabulary.h"

#include <math.h>

/* The processes that read one clock share one timeline, so that no message between them can seem to
 * arrive before it left. */
struct clock {
	struct clock_pair origin; /* The earliest. */
	uint64_t span_ticks;      /* The longest over which the rate was measured. */
	uint64_t last_ticks;
	double ns_per_tick;
	bool traced; /* Not only placeholders read it. */
};

struct clocks {
	GArray *all;                          /* struct clock */
	struct clock_correction *corrections; /* One for each, or NULL. */
	double slack;                         /* By how much a message may still arrive early. */
	double largest_shift;                 /* Of a clock, from where its wall clock put it. */
};

static struct clock *clock_at(const struct clocks *clocks, uint32_t index)
{
	return &g_array_index(clocks->all, struct clock, index);
}

static uint32_t find_clock(struct clocks *clocks, GHashTable *indices,
			   const struct process *process)
{
	const struct spool_header *header = process->header;
	g_autofree char *key =
		g_strdup_printf("%u %" G_GUINT64_FORMAT " %s", header->clock_kind,
				header->clock_space, header->clock_space ? "" : process->host);
	void *index;

	if (g_hash_table_lookup_extended(indices, key, NULL, &index))
		return GPOINTER_TO_UINT(index);

	struct clock clock = { header->first_pair, .ns_per_tick = 1 };
	g_hash_table_insert(indices, g_steal_pointer(&key), GUINT_TO_POINTER(clocks->all->len));
	g_array_append_val(clocks->all, clock);
	return clocks->all->len - 1;
}

static void measure(struct clock *clock, const struct spool_header *header)
{
	struct clock_pair first = header->first_pair,
			  last = header->latest_pairs[header->latest_pair];
	uint64_t span = last.ticks - first.ticks;

	clock->traced |= !(header->flags & SPOOL_PLACEHOLDER);
	clock->last_ticks = MAX(clock->last_ticks, MAX(first.ticks, last.ticks));
	if (first.ticks < clock->origin.ticks)
		clock->origin = first;
	if (last.ticks <= first.ticks || span <= clock->span_ticks)
		return;

	double ns_per_tick = (double)(last.raw_ns - first.raw_ns) / (double)span;
	/* Counters run at 1 MHz to 100 GHz; anything else is damage. */
	if (ns_per_tick >= 0.01 && ns_per_tick <= 1000) {
		clock->span_ticks = span;
		clock->ns_per_tick = ns_per_tick;
	}
}

static GPtrArray *list_all(const struct conversion *conversion)
{
	GPtrArray *all = g_ptr_array_new();

	list_extend(all, conversion->everyone);
	list_extend(all, conversion->placeholders);
	return all;
}

static void set_timelines(const struct conversion *conversion)
{
	const struct clocks *clocks = conversion->clocks;
	g_autoptr(GPtrArray) everyone = list_all(conversion);

	for (guint i = 0; i < everyone->len; i++) {
		struct process *process = everyone->pdata[i];
		const struct clock *clock = clock_at(clocks, process->clock);

		if (!process->traced)
			continue;
		process->timeline = (struct timeline){
			.origin_ticks = clock->origin.ticks,
			.scale = (uint64_t)(clock->ns_per_tick * 0x1p32),
		};
		if (clocks->corrections)
			process->timeline.correction = &clocks->corrections[process->clock];
		else
			process->timeline.origin = clock->origin.unix_ns - conversion->unix_ns;
		process->start = process_time(process, process->header->first_pair.ticks);
	}
}

/* ---- Several clocks */

static double wall_offset(const struct clocks *clocks, uint32_t index, uint32_t reference)
{
	return (double)(int64_t)(clock_at(clocks, index)->origin.unix_ns -
				 clock_at(clocks, reference)->origin.unix_ns);
}

static int64_t longest_duration(const struct clocks *clocks)
{
	double longest = 0;

	for (guint i = 0; i < clocks->all->len; i++) {
		const struct clock *clock = clock_at(clocks, i);

		longest = MAX(longest, (double)(clock->last_ticks - clock->origin.ticks) *
					       clock->ns_per_tick);
	}
	return (int64_t)MIN(longest, 0x1p60);
}

/* Moves all clocks alike, so that the earliest starts at 0. */
static void start_at_zero(struct conversion *conversion, uint32_t reference)
{
	struct clocks *clocks = conversion->clocks;
	double earliest = 0;

	for (guint i = 0; i < clocks->all->len; i++)
		earliest = MIN(earliest, floor(correction_apply(&clocks->corrections[i], 0)));
	for (guint i = 0; i < clocks->all->len; i++) {
		clocks->corrections[i].offset -= earliest;
		clocks->corrections[i].first_bend -= earliest;
	}
	conversion->unix_ns =
		clock_at(clocks, reference)->origin.unix_ns - (uint64_t)MIN(-earliest, 0x1p63);
}

/* That of the lowest rank, or else of the first process. */
static uint32_t reference_clock(const struct conversion *conversion)
{
	const struct process *best = NULL;

	for (guint i = 0; i < conversion->everyone->len; i++) {
		const struct process *process = conversion->everyone->pdata[i];

		if (process->traced && (!best || (uint64_t)process->rank < (uint64_t)best->rank))
			best = process;
	}
	return best ? best->clock : 0;
}

static void fit(struct conversion *conversion, struct evidence *evidence)
{
	struct clocks *clocks = conversion->clocks;
	uint32_t reference = reference_clock(conversion);

	evidence_finish(evidence);
	for (guint i = 0; i < clocks->all->len; i++)
		clocks->corrections[i].offset = wall_offset(clocks, i, reference);
	clocks->slack = clocks_fit(evidence, reference, clocks->corrections);
	for (guint i = 0; i < clocks->all->len; i++)
		clocks->largest_shift =
			MAX(clocks->largest_shift, fabs(clocks->corrections[i].offset -
							wall_offset(clocks, i, reference)));
	start_at_zero(conversion, reference);
}

static void carry_fit(struct packet *packet, uint32_t from, void *data)
{
	struct conversion *conversion = data;

	packet_value(packet, conversion->unix_ns);
	for (guint i = 0; i < conversion->clocks->all->len; i++) {
		struct clock_correction *correction = &conversion->clocks->corrections[i];

		packet_value(packet, correction->offset);
		packet_value(packet, correction->rate);
		packet_value(packet, correction->first_bend);
		packet_value(packet, correction->bend_step);
		packet_value(packet, correction->uncertainty);
		packet_array(packet, correction->bends);
	}
}

void clocks_correct(struct conversion *conversion, struct evidence *evidence)
{
	struct clocks *clocks = conversion->clocks;

	clocks->corrections = g_new(struct clock_correction, clocks->all->len);
	for (guint i = 0; i < clocks->all->len; i++)
		clocks->corrections[i] = (struct clock_correction){
			.rate = 1, .bends = g_array_new(FALSE, FALSE, sizeof(double))
		};
	ranks_gather(conversion->ranks, evidence_carry, evidence);
	if (ranks_lead(conversion->ranks))
		fit(conversion, evidence);
	evidence_free(evidence);
	ranks_broadcast(conversion->ranks, 0, carry_fit, conversion);
	set_timelines(conversion);
}

static unsigned count_traced(const struct clocks *clocks)
{
	unsigned count = 0;

	for (guint i = 0; i < clocks->all->len; i++)
		count += clock_at(clocks, i)->traced;
	return count;
}

bool clocks_are_several(const struct clocks *clocks)
{
	return count_traced(clocks) > 1;
}

struct evidence *clocks_want_evidence(const struct clocks *clocks)
{
	return clocks_are_several(clocks) ? evidence_new(clocks->all->len, longest_duration(clocks))
					  : NULL;
}

void clocks_start(struct conversion *conversion)
{
	struct clocks *clocks = conversion->clocks = g_new0(struct clocks, 1);
	g_autoptr(GHashTable) indices =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) everyone = list_all(conversion);

	clocks->all = g_array_new(FALSE, FALSE, sizeof(struct clock));
	for (guint i = 0; i < everyone->len; i++) {
		struct process *process = everyone->pdata[i];

		process->clock = find_clock(clocks, indices, process);
		measure(clock_at(clocks, process->clock), process->header);
	}

	conversion->unix_ns = UINT64_MAX;
	for (guint i = 0; i < clocks->all->len; i++)
		conversion->unix_ns = MIN(conversion->unix_ns, clock_at(clocks, i)->origin.unix_ns);
	set_timelines(conversion);
}

void clocks_free(struct clocks *clocks)
{
	for (guint i = 0; clocks->corrections && i < clocks->all->len; i++)
		g_array_unref(clocks->corrections[i].bends);
	g_free(clocks->corrections);
	g_array_unref(clocks->all);
	g_free(clocks);
}

/* ---- Reporting */

void clocks_describe(struct process *process)
{
	const struct clock_correction *correction = process->timeline.correction;

	if (correction)
		process_set_number(process, PROPERTY_CLOCK_UNCERTAINTY,
				   correction->uncertainty < 0x1p63
					   ? (uint64_t)ceil(correction->uncertainty)
					   : UINT64_MAX);
}

void clocks_print(const struct clocks *clocks)
{
	unsigned aligned = 0, loose = 0;
	double uncertainty = 0, drift = 0;

	for (guint i = 0; clocks->corrections && i < clocks->all->len; i++) {
		const struct clock_correction *correction = &clocks->corrections[i];

		if (!isfinite(correction->uncertainty)) {
			loose += clock_at(clocks, i)->traced;
			continue;
		}
		aligned++;
		uncertainty = MAX(uncertainty, correction->uncertainty);
		drift = MAX(drift, fabs(correction->rate - 1));
	}

	g_autofree char *within = text_seconds(uncertainty / 1e9);
	g_autofree char *shift = text_seconds(clocks->largest_shift / 1e9);
	g_autofree char *slack = text_seconds(clocks->slack / 1e9);
	if (aligned > 1)
		message("aligned %u clocks by their messages, to within %s; wall clocks were off "
			"by up "
			"to %s, and drifted by up to %.1f ppm",
			aligned, within, shift, drift * 1e6);
	if (loose)
		message("%u of %u clocks exchanged no messages with the others both ways, and are "
			"only "
			"as well aligned as the hosts' wall clocks",
			loose, count_traced(clocks));
	if (clocks->slack > 0)
		message("the clocks ran unevenly, so a message may seem to arrive up to %s early",
			slack);
}
