#include "tools/otf2/read/selection.h"

#include "tools/base/message.h"
#include "tools/base/text.h"

#include <math.h>

struct rank_range {
	uint64_t first, last;
};

static bool parse_time(const char *option, const char *text, uint64_t *time, GError **error)
{
	static const struct {
		const char *suffix;
		double nanoseconds;
	} units[] = { { "", 1e9 }, { "s", 1e9 },    { "ms", 1e6 },  { "us", 1e3 },
		      { "ns", 1 }, { "min", 60e9 }, { "h", 3600e9 } };
	char *suffix;

	if (!text)
		return true;

	double number = g_ascii_strtod(text, &suffix);
	bool has_number = suffix != text;
	while (*suffix == ' ')
		suffix++;
	for (size_t i = 0; has_number && i < G_N_ELEMENTS(units); i++) {
		double nanoseconds = number * units[i].nanoseconds;

		if (!g_ascii_strcasecmp(suffix, units[i].suffix) && nanoseconds >= 0 &&
		    nanoseconds < 0x1p62) {
			*time = llround(nanoseconds);
			return true;
		}
	}
	return fail(error,
		    "%s %s is not a time; give seconds since the start, such as 1.5 or 250ms",
		    option, text);
}

static bool parse_range(const char *text, struct rank_range *range)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);

	return ends[0] &&
	       g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, INT_MAX, &range->first,
					  NULL) &&
	       g_ascii_string_to_unsigned(ends[1] ? g_strstrip(ends[1]) : ends[0], 10, range->first,
					  INT_MAX, &range->last, NULL);
}

static bool parse_ranks(struct selection *selection, const char *text, GError **error)
{
	if (!text)
		return true;

	g_auto(GStrv) parts = g_strsplit(text, ",", -1);
	bool valid = parts[0] != NULL;

	selection->ranks = g_array_new(FALSE, FALSE, sizeof(struct rank_range));
	for (char **part = parts; valid && *part; part++) {
		struct rank_range range = { 0 };

		valid = parse_range(*part, &range);
		g_array_append_val(selection->ranks, range);
	}
	return valid || fail(error, "--ranks %s is not a list of ranks such as 0,4-7", text);
}

bool selection_parse(struct selection *selection, struct selection_options *options, GError **error)
{
	g_autofree char *from = g_steal_pointer(&options->from);
	g_autofree char *to = g_steal_pointer(&options->to);
	g_autofree char *ranks = g_steal_pointer(&options->ranks);

	*selection = SELECTION_ALL;
	if (!parse_time("--from", from, &selection->from, error) ||
	    !parse_time("--to", to, &selection->to, error))
		return false;
	if (selection->from >= selection->to)
		return fail(error, "--to %s must be later than --from %s", to, from ? from : "0");
	return parse_ranks(selection, ranks, error);
}

bool selection_bind(struct selection *selection, const struct trace *trace, GError **error)
{
	selection->by_rank = trace->ranks->len > 0;
	if (trace->duration && selection->from > trace->duration) {
		g_autofree char *length = text_seconds(trace->duration / NANOSECONDS_PER_SECOND);

		return fail(error, "--from is after the end of %s, which lasts %s", trace->path,
			    length);
	}
	if (!selection->ranks)
		return true;
	for (guint i = 0; i < trace->processes->len; i++)
		if (selection_has(selection, trace->processes->pdata[i]))
			return true;
	return fail(error, "--ranks selects nothing: %s has %s 0 to %d", trace->path,
		    selection->by_rank ? "ranks" : "no MPI ranks, but processes",
		    (int)(selection->by_rank ? trace->ranks : trace->processes)->len - 1);
}

void selection_clear(struct selection *selection)
{
	g_clear_pointer(&selection->ranks, g_array_unref);
}

bool selection_has(const struct selection *selection, const struct process *process)
{
	if (selection->only && !selection->only[process->index])
		return false;
	if (!selection->ranks)
		return true;

	uint64_t number = selection->by_rank ? (uint64_t)process->rank : process->index;
	for (guint i = 0; i < selection->ranks->len; i++) {
		const struct rank_range *range =
			&g_array_index(selection->ranks, struct rank_range, i);

		if (number >= range->first && number <= range->last)
			return true;
	}
	return false;
}
