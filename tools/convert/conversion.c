#include "tools/convert/conversion.h"

#include "tools/convert/clocks/clocks.h"
#include "tools/convert/core/load.h"
#include "tools/convert/core/processes.h"
#include "tools/convert/core/translator.h"
#include "tools/convert/unify/layout.h"
#include "tools/convert/unify/share.h"

struct conversion *conversion_open(const struct convert_request *request, bool *all_read)
{
	struct conversion *conversion = g_new(struct conversion, 1);
	g_autoptr(GPtrArray) paths = share_spools(request);
	g_autoptr(GPtrArray) opened = g_ptr_array_new();

	*conversion = (struct conversion){
		.request = request,
		.ranks = request->ranks,
		.everyone = g_ptr_array_new_with_free_func((GDestroyNotify)process_free),
		.processes = g_ptr_array_new(),
		.placeholders = g_ptr_array_new_with_free_func((GDestroyNotify)process_free),
		.partial = request->rules.skipped_interfaces,
	};
	*all_read = load_headers(conversion, paths, opened);
	share_headers(conversion, opened);
	*all_read = ranks_all(conversion->ranks, *all_read);
	return conversion;
}

bool conversion_start_archive(struct conversion *conversion, GError **error)
{
	conversion->archive = archive_open(conversion->request->output, conversion->ranks, error);
	if (conversion->archive)
		conversion->registry = registry_new(conversion->archive);
	return conversion->archive;
}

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

void conversion_load(struct conversion *conversion)
{
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		conversion->state[i] =
			translators[i]->start ? translators[i]->start(conversion) : conversion;
	clocks_start(conversion);
	conversion->needs_whole_job = clocks_are_several(conversion->clocks);
	conversion_sort(conversion, process_compare_starts);
	for_each(conversion, false, load_definitions);
	share_definitions(conversion);
	for_each(conversion, true, load_job_definitions);
}

void conversion_prepare(struct conversion *conversion)
{
	RUN_HOOK(conversion, unify);
	align_clocks(conversion);
	for_each(conversion, false, load_times);
	share_extents(conversion);
	layout_number(conversion);
	RUN_HOOK(conversion, prepare);
}

void conversion_free(struct conversion *conversion)
{
	if (conversion->clocks) {
		RUN_HOOK(conversion, finish);
		clocks_free(conversion->clocks);
	}
	g_clear_pointer(&conversion->symbols, symbols_free);
	g_clear_pointer(&conversion->registry, registry_free);
	g_ptr_array_unref(conversion->placeholders);
	g_ptr_array_unref(conversion->everyone);
	g_ptr_array_unref(conversion->processes);
	g_free(conversion);
}
