#include "tools/job/options/values.h"

#include "tools/base/message.h"
#include "tools/base/text.h"

#include <math.h>

struct unit {
	const char *suffix;
	double factor;
};

static char *normalised(const struct option_value *value)
{
	return g_strstrip(g_ascii_strdown(value->text, -1));
}

bool value_choice(const GArray *options, enum option_id id, const char *const *choices,
		  unsigned *result, GError **error)
{
	const struct option_value *value = options_find(options, id);

	if (!value)
		return true;

	g_autofree char *text = normalised(value);
	for (unsigned i = 0; choices[i]; i++) {
		if (g_str_equal(text, choices[i])) {
			*result = i;
			return true;
		}
	}

	g_autofree char *list = g_strjoinv(", ", (char **)choices);
	return fail(error, "%s cannot be \"%s\"; give one of %s", value->source, value->text, list);
}

bool value_flag(const GArray *options, enum option_id id, bool *result, GError **error)
{
	static const char *const words[] = { "off", "on",    "0",    "1", "no",
					     "yes", "false", "true", NULL };
	unsigned index = *result;

	if (!value_choice(options, id, words, &index, error))
		return false;
	*result = index % 2;
	return true;
}

/* NAN unless it is a number and then one of `units`, which end with a NULL suffix. */
static double quantity(const struct option_value *value, const struct unit *units)
{
	g_autofree char *text = normalised(value);
	char *suffix;
	double number = g_ascii_strtod(text, &suffix);

	for (; suffix != text && units->suffix; units++)
		if (g_str_equal(g_strchug(suffix), units->suffix))
			return number * units->factor;
	return NAN;
}

bool value_count(const GArray *options, enum option_id id, uint64_t least, uint64_t most,
		 uint64_t *result, GError **error)
{
	static const struct unit units[] = {
		{ "", 1 }, { "k", 1e3 }, { "m", 1e6 }, { "g", 1e9 }, { 0 }
	};
	const struct option_value *value = options_find(options, id);

	if (!value)
		return true;

	double count = quantity(value, units);
	if (count >= (double)least && count <= (double)most && count == floor(count)) {
		*result = (uint64_t)count;
		return true;
	}
	return fail(error,
		    "%s cannot be \"%s\"; give a whole number from %" G_GUINT64_FORMAT
		    " to %" G_GUINT64_FORMAT,
		    value->source, value->text, least, most);
}

#define BINARY_UNIT(letter, factor)                 \
	{ letter, factor }, { letter "b", factor }, \
	{                                           \
		letter "ib", factor                 \
	}

bool value_size(const GArray *options, enum option_id id, uint64_t least, uint64_t most,
		uint64_t *result, GError **error)
{
	static const struct unit units[] = {
		{ "", 1 },
		{ "b", 1 },
		BINARY_UNIT("k", 0x1p10),
		BINARY_UNIT("m", 0x1p20),
		BINARY_UNIT("g", 0x1p30),
		BINARY_UNIT("t", 0x1p40),
		{ 0 },
	};
	const struct option_value *value = options_find(options, id);

	if (!value)
		return true;

	double bytes = quantity(value, units);
	if (bytes >= (double)least && bytes <= (double)most) {
		*result = (uint64_t)bytes;
		return true;
	}

	g_autofree char *from = text_bytes(least), *to = text_bytes(most);
	return fail(error, "%s cannot be \"%s\"; give a size such as 64M or 2G, from %s to %s",
		    value->source, value->text, from, to);
}

bool value_read_duration(const struct option_value *value, double bare_unit, uint64_t *result,
			 GError **error)
{
	const struct unit units[] = { { "ns", 1 },          { "us", 1e3 },
				      { "\xc2\xb5s", 1e3 }, { "ms", 1e6 },
				      { "s", 1e9 },         { "m", 60e9 },
				      { "min", 60e9 },      { "h", 3600e9 },
				      { "", bare_unit },    { 0 } };
	double ns = quantity(value, units);

	if (ns >= 1 && ns <= 1e15) {
		*result = (uint64_t)ns;
		return true;
	}
	return fail(error, "%s cannot be \"%s\"; give a time with its unit, such as %s",
		    value->source, value->text, bare_unit ? "30s, 5m or 1h" : "500ns, 2us or 1ms");
}

bool value_duration(const GArray *options, enum option_id id, uint64_t *result, GError **error)
{
	const struct option_value *value = options_find(options, id);

	return !value || value_read_duration(value, 0, result, error);
}
