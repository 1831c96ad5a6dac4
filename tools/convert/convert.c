#include "tools/convert/convert.h"

#include "tools/base/descriptors.h"
#include "tools/base/message.h"
#include "tools/convert/clocks/clocks.h"
#include "tools/convert/core/load.h"
#include "tools/convert/core/missing.h"
#include "tools/convert/core/processes.h"
#include "tools/convert/core/replay.h"
#include "tools/convert/core/translator.h"
#include "tools/convert/summary.h"
#include "tools/convert/unify/layout.h"
#include "tools/convert/unify/mapping.h"
#include "tools/convert/unify/registry_write.h"
#include "tools/convert/unify/share.h"
#include "tools/spool/reader.h"

#define RUN_HOOK(conversion, hook, ...)            \
	for (int i = 0; i < TRANSLATOR_COUNT; i++) \
		if (translators[i]->hook)          \
	translators[i]->hook((conversion)->state[i], ##__VA_ARGS__)

static void for_each(const struct conversion *conversion, bool outlines_too,
		     void (*act)(struct process *process))
{
	const GPtrArray *lists[] = { conversion->placeholders, conversion->everyone };

	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
		for (guint i = 0; i < lists[list]->len; i++) {
			struct process *process = lists[list]->pdata[i];

			if (process->spool || outlines_too)
				act(process);
		}
	}
}

static void align_clocks(struct conversion *conversion)
{
	struct evidence *evidence = clocks_want_evidence(conversion->clocks);

	if (!evidence)
		return;
	RUN_HOOK(conversion, order_events, evidence);
	clocks_correct(conversion, evidence);
}

static void load(struct conversion *conversion)
{
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		conversion->state[i] =
			translators[i]->start ? translators[i]->start(conversion) : conversion;
	clocks_start(conversion);
	conversion_sort(conversion, process_compare_starts);
	for_each(conversion, false, load_definitions);
	share_definitions(conversion);
	for_each(conversion, true, load_job_definitions);
	RUN_HOOK(conversion, unify);
	align_clocks(conversion);
	for_each(conversion, false, load_times);
	share_extents(conversion);
	layout_number(conversion);
	RUN_HOOK(conversion, prepare);
}

/* Returns whether there was any. */
static bool report_damage(const GPtrArray *processes)
{
	bool any = false;

	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];
		const struct spool *spool = process->spool;

		if (!process_is_own(process) || !spool || !spool->damage)
			continue;
		message("%s %s; the archive holds all that could be read of it", spool->path,
			spool->damage);
		process_note(process, "its spool %s, so events may be missing", spool->damage);
		process->conversion->partial = UINT32_MAX;
		any = true;
	}
	return any;
}

static struct archive_clock clock_of(const struct conversion *conversion)
{
	struct archive_clock clock = { .ticks_per_second = 1000000000, .first = UINT64_MAX };

	for (guint i = 0; i < conversion->everyone->len; i++) {
		const struct process *process = conversion->everyone->pdata[i];

		clock.first = MIN(clock.first, process->start);
		clock.last = MAX(clock.last, process->end);
	}
	clock.unix_ns = conversion->unix_ns + clock.first;
	return clock;
}

static void write_definitions(struct conversion *conversion)
{
	static const struct {
		const char *name;
		uint32_t interface;
	} promises[] = {
		{ "OTF2::MPI_COMMUNICATION_COMPLETE", INTERFACE_MPI },
		{ "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE", INTERFACE_OPENMP },
		{ "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", INTERFACE_PTHREAD },
	};
	OTF2_GlobalDefWriter *writer =
		archive_definitions(conversion->archive, clock_of(conversion));

	if (!writer)
		return;
	registry_write_paradigms(conversion->registry, writer);
	layout_write(conversion, writer);
	registry_write(conversion->registry, writer);
	RUN_HOOK(conversion, write_definitions, writer);
	for (size_t i = 0; i < G_N_ELEMENTS(promises); i++)
		archive_set_flag(conversion->archive, promises[i].name,
				 !(conversion->partial & promises[i].interface));
}

/* Returns whether all spools were whole. */
static bool describe(struct conversion *conversion)
{
	bool damaged = report_damage(conversion->processes);

	damaged |= report_damage(conversion->placeholders);
	missing_report(conversion);
	conversion->partial = (uint32_t)ranks_combine(conversion->ranks, conversion->partial);
	for (guint i = 0; i < conversion->processes->len; i++) {
		layout_describe(conversion->processes->pdata[i]);
		clocks_describe(conversion->processes->pdata[i]);
	}
	RUN_HOOK(conversion, describe);
	return !damaged;
}

static void unify_results(struct conversion *conversion)
{
	struct id_tables tables;

	id_tables_init(&tables);
	mapping_unify(conversion, &tables);
	share_results(conversion, &tables);
	id_tables_clear(&tables);
}

static bool write_archive(struct conversion *conversion, bool *whole, GError **error)
{
	conversion->registry = registry_new(conversion->archive);
	conversion->symbols = symbols_new();
	load(conversion);
	replay_tracks(conversion);
	*whole = ranks_all(conversion->ranks, describe(conversion) && *whole);
	unify_results(conversion);
	write_definitions(conversion);

	bool written = archive_commit(g_steal_pointer(&conversion->archive), error);
	if (written && !conversion->request->quiet && ranks_lead(conversion->ranks))
		summary_print(conversion);
	RUN_HOOK(conversion, finish);
	clocks_free(conversion->clocks);
	symbols_free(conversion->symbols);
	registry_free(conversion->registry);
	return written;
}

/* Returns whether all could be read. */
static bool open_spools(struct conversion *conversion)
{
	g_autoptr(GPtrArray) paths = share_spools(conversion->request);
	g_autoptr(GPtrArray) opened = g_ptr_array_new();
	bool all_read = load_headers(conversion, paths, opened);

	share_headers(conversion, opened);
	return ranks_all(conversion->ranks, all_read);
}

bool convert(const struct convert_request *request, bool *whole, GError **error)
{
	g_autoptr(GPtrArray) processes = g_ptr_array_new();
	struct conversion conversion = { .request = request,
					 .ranks = request->ranks,
					 .processes = processes,
					 .partial = request->rules.skipped_interfaces };
	g_autoptr(GPtrArray) everyone = conversion.everyone =
		g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
	G_GNUC_UNUSED g_autoptr(GPtrArray) placeholders = conversion.placeholders =
		g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
	g_autoptr(GError) scarcity = NULL;

	descriptors_suffice(DESCRIPTORS_TO_CONVERT, &scarcity);
	if (!ranks_succeed(request->ranks, scarcity, error))
		return false;
	*whole = open_spools(&conversion);
	if (!everyone->len)
		return fail(error,
			    *whole ? "no process was traced, so there is no archive in %s"
				   : "no spool could be read, so there is no archive in %s",
			    request->output);
	conversion.archive = archive_open(request->output, request->ranks, error);
	return conversion.archive && write_archive(&conversion, whole, error);
}
