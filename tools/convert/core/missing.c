#include "tools/convert/core/missing.h"

#include "tools/base/message.h"

enum {
	MOST_RANGES = 50
};

static bool is_missing(const GPtrArray *processes, guint index)
{
	const struct process *process = index < processes->len ? processes->pdata[index] : NULL;

	return process && process->rank >= 0 && !process->traced;
}

/* Whoever attaches sees only one host's ranks, and may choose among those. */
static bool was_attached(const GPtrArray *processes)
{
	for (guint i = 0; i < processes->len; i++)
		if (((const struct process *)processes->pdata[i])->header->flags & SPOOL_ATTACHED)
			return true;
	return false;
}

void missing_report(struct conversion *conversion)
{
	const struct convert_request *request = conversion->request;
	const GPtrArray *processes = conversion->everyone;
	g_autoptr(GString) list = g_string_new(NULL);
	unsigned missing = 0, ranks = 0, ranges = 0;
	bool is_attached = was_attached(processes);

	/* The ranks come first, in order. */
	for (guint i = 0; i < processes->len; i++) {
		ranks += ((const struct process *)processes->pdata[i])->rank >= 0;
		if (!is_missing(processes, i))
			continue;
		missing += !is_attached;
		process_note(processes->pdata[i],
			     is_attached ? "it was not attached to"
					 : "it left no spool, so its events are missing");

		bool first = !is_missing(processes, i - 1), last = !is_missing(processes, i + 1);
		ranges += first;
		if (ranges <= MOST_RANGES && (first || last))
			g_string_append_printf(list, "%s%u",
					       !first      ? "-"
					       : list->len ? ", "
							   : "",
					       i);
	}
	if (request->lacks_ranks)
		*request->lacks_ranks = missing;
	if (missing && !request->quiet && ranks_lead(conversion->ranks))
		message("%u of %u ranks %s missing: %s%s. If there are spools in other folders, "
			"give them all to `tracerun convert`",
			missing, ranks, missing == 1 ? "is" : "are", list->str,
			ranges > MOST_RANGES ? " and more" : "");
}
