#include "tools/convert/convert.h"

#include "tools/base/descriptors.h"
#include "tools/base/message.h"
#include "tools/convert/clocks/clocks.h"
#include "tools/convert/core/load.h"
#include "tools/convert/core/missing.h"
#include "tools/convert/core/translator.h"
#include "tools/convert/summary.h"
#include "tools/convert/unify/layout.h"
#include "tools/convert/unify/share.h"
#include "tools/spool/reader.h"

#define RUN_HOOK(conversion, hook, ...)            \
	for (int i = 0; i < TRANSLATOR_COUNT; i++) \
		if (translators[i]->hook)          \
	translators[i]->hook((conversion)->state[i], ##__VA_ARGS__)

static int earliest_first(const void *left, const void *right)
{
	OTF2_TimeStamp a = (*(struct process *const *)left)->start;
	OTF2_TimeStamp b = (*(struct process *const *)right)->start;

	return (a > b) - (a < b);
}

static void load(struct conversion *conversion)
{
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		conversion->state[i] =
			translators[i]->start ? translators[i]->start(conversion) : conversion;
	clocks_align(conversion);
	g_ptr_array_sort(conversion->processes, earliest_first);
	for (guint i = 0; i < conversion->placeholders->len; i++)
		load_process(conversion->placeholders->pdata[i]);
	for (guint i = 0; i < conversion->processes->len; i++)
		load_process(conversion->processes->pdata[i]);
	RUN_HOOK(conversion, unify);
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

		if (!spool || !spool->damage)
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

	for (guint i = 0; i < conversion->processes->len; i++) {
		const struct process *process = conversion->processes->pdata[i];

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
	clocks_write(conversion, writer);
	registry_write(conversion->registry, writer);
	RUN_HOOK(conversion, write_definitions, writer);
	for (size_t i = 0; i < G_N_ELEMENTS(promises); i++)
		archive_set_flag(conversion->archive, promises[i].name,
				 !(conversion->partial & promises[i].interface));
}

static bool complete_archive(struct conversion *conversion, bool *whole, GError **error)
{
	if (report_damage(conversion->processes))
		*whole = false;
	if (report_damage(conversion->placeholders))
		*whole = false;
	missing_report(conversion);
	write_definitions(conversion);

	bool written = archive_commit(g_steal_pointer(&conversion->archive), error);
	if (written && !conversion->request->quiet)
		summary_print(conversion);
	return written;
}

static bool write_archive(struct conversion *conversion, bool *whole, GError **error)
{
	bool written = true;

	conversion->registry = registry_new(conversion->archive);
	conversion->symbols = symbols_new();
	load(conversion);
	share_replay(conversion);
	if (crew_leads(conversion->request->crew))
		written = complete_archive(conversion, whole, error);
	else
		archive_abandon(g_steal_pointer(&conversion->archive));
	RUN_HOOK(conversion, finish);
	clocks_free(conversion->clocks);
	symbols_free(conversion->symbols);
	registry_free(conversion->registry);
	return written;
}

bool convert(const struct convert_request *request, bool *whole, GError **error)
{
	g_autoptr(GPtrArray) processes =
		g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
	g_autoptr(GPtrArray) placeholders =
		g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
	g_autoptr(GPtrArray) spools = share_spools(request);
	struct conversion conversion = { .request = request,
					 .processes = processes,
					 .placeholders = placeholders,
					 .partial = request->rules.skipped_interfaces };

	if (!descriptors_suffice(DESCRIPTORS_TO_CONVERT, error))
		return false;
	*whole = load_headers(&conversion, spools);
	if (!processes->len)
		return fail(error,
			    *whole ? "no process was traced, so there is no archive in %s"
				   : "no spool could be read, so there is no archive in %s",
			    request->output);
	conversion.archive = archive_open(
		crew_leads(request->crew) ? request->output : crew_scratch(request->crew), error);
	return conversion.archive && write_archive(&conversion, whole, error);
}
