#include "tools/convert/convert.h"

#include "tools/base/descriptors.h"
#include "tools/base/message.h"
#include "tools/convert/clocks/clocks.h"
#include "tools/convert/conversion.h"
#include "tools/convert/core/missing.h"
#include "tools/convert/core/replay.h"
#include "tools/convert/core/translator.h"
#include "tools/convert/head_start.h"
#include "tools/convert/summary.h"
#include "tools/convert/unify/layout.h"
#include "tools/convert/unify/mapping.h"
#include "tools/convert/unify/registry_write.h"
#include "tools/convert/unify/share.h"
#include "tools/spool/reader.h"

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
	replay_tracks(conversion);
	*whole = ranks_all(conversion->ranks, describe(conversion) && *whole);
	unify_results(conversion);
	write_definitions(conversion);

	bool written = archive_commit(g_steal_pointer(&conversion->archive), error);
	if (written && !conversion->request->quiet && ranks_lead(conversion->ranks))
		summary_print(conversion);
	return written;
}

static bool start_afresh(struct conversion *conversion, bool whole, GError **error)
{
	if (!conversion->everyone->len)
		return fail(error,
			    whole ? "no process was traced, so there is no archive in %s"
				  : "no spool could be read, so there is no archive in %s",
			    conversion->request->output);
	if (!conversion_start_archive(conversion, error))
		return false;
	conversion->symbols = symbols_new();
	conversion_load(conversion);
	conversion_prepare(conversion);
	return true;
}

bool convert(const struct convert_request *request, bool *whole, GError **error)
{
	g_autoptr(GError) scarcity = NULL;

	descriptors_suffice(DESCRIPTORS_TO_CONVERT, &scarcity);
	if (!ranks_succeed(request->ranks, scarcity, error))
		return false;

	struct conversion *conversion = conversion_open(request, whole);
	bool goes_on = request->head_start && head_start_hand_over(request->head_start, conversion);

	if (!goes_on && conversion->clocks) {
		conversion_free(conversion);
		conversion = conversion_open(request, whole);
	}

	bool written = (goes_on || start_afresh(conversion, *whole, error)) &&
		       write_archive(conversion, whole, error);
	conversion_free(conversion);
	return written;
}
