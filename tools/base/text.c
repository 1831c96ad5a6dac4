#include "tools/base/text.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

char *text_printable(const char *raw)
{
	g_autofree char *valid = g_utf8_make_valid(raw, -1);
	GString *shown = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (g_unichar_iscntrl(c))
			g_string_append_printf(shown, "\\x%02x", c);
		else
			g_string_append_unichar(shown, c);
	}
	return g_string_free(shown, FALSE);
}

char *text_count(uint64_t count)
{
	GString *digits = g_string_new(NULL);

	g_string_printf(digits, "%" G_GUINT64_FORMAT, count);
	for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
		g_string_insert_c(digits, at, ',');
	return g_string_free(digits, FALSE);
}

char *text_bytes(uint64_t bytes)
{
	return g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
}

char *text_seconds(double seconds)
{
	static const char *const units[] = { "s", "ms", "us", "ns" };
	size_t unit = 0;

	if (seconds == 0)
		return g_strdup("0 s");
	for (; fabs(seconds) < 0.9995 && unit + 1 < G_N_ELEMENTS(units); unit++)
		seconds *= 1000;

	int decimals = fabs(seconds) < 9.995 ? 2 : fabs(seconds) < 99.95;
	return g_strdup_printf("%.*f %s", decimals, seconds, units[unit]);
}

char *text_shell_word(const char *raw)
{
	bool plain = *raw && !raw[strspn(raw, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_")];

	return plain ? g_strdup(raw) : g_shell_quote(raw);
}

char *text_ranges(const uint32_t *numbers, size_t count, size_t most)
{
	GString *text = g_string_new(NULL);
	size_t first = 0;

	for (size_t last = 0; first < count && most; first = ++last, most--) {
		while (last + 1 < count && numbers[last + 1] == numbers[last] + 1)
			last++;
		g_string_append_printf(text, "%s%u", first ? "," : "", numbers[first]);
		if (last > first)
			g_string_append_printf(text, "-%u", numbers[last]);
	}
	if (first < count)
		g_string_append_printf(text, " and %zu more", count - first);
	return g_string_free(text, FALSE);
}

char *text_short_name(const char *text)
{
	/* Brackets that follow a name, with all inside them; the result type before a template; and
	 * what tells only overloads apart. An operator keeps its own signs. */
	static const char pattern[] = "operator(?:\\(\\)|[<>=-]+)(*SKIP)(*FAIL)|\\(anonymous "
				      "namespace\\)::|\\[abi:\\w+\\]| \\[clone [^]]*\\]"
				      "|^(?:void|auto|bool|int|long|float|double) (?=[\\w:]+<)"
				      "|(?<=[\\w)\\]=>+*-])(<(?:[^<>]++|(?1))*>)|(?<=[\\w)\\]=<>+*-"
				      "])(\\((?:[^()]++|(?2))*\\))(?: const)?";
	static GRegex *noise;

	if (g_once_init_enter(&noise))
		g_once_init_leave(&noise, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
	return g_regex_replace_literal(noise, text, -1, 0, "", 0, NULL) ?: g_strdup(text);
}
