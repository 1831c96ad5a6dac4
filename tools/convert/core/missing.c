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

void missing_report(struct conversion *conversion)
{
	const struct convert_request *request = conversion->request;
	const GPtrArray *processes = conversion->everyone;
	g_autoptr(GString) list = g_string_new(NULL);
	unsigned missing = 0, ranks = 0, ranges = 0;

	/* The ranks come first, in order. */
	for (guint i = 0; i < processes->len; i++) {
		ranks += ((const struct process *)processes->pdata[i])->rank >= 0;
		if (!is_missing(processes, i))
			continue;
		missing++;
		process_note(processes->pdata[i], "it left no spool, so its events are missing");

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
