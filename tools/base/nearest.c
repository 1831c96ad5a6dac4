#include "tools/base/nearest.h"

#include <string.h>

enum {
	MOST_NAMES = 3,
	LONGEST_WORD = 200
};

struct candidate {
	const char *name;
	size_t distance;
};

/* The fewest letters to add, drop or change. */
static size_t edit_distance(const char *word, const char *name)
{
	size_t length = MIN(strlen(word), LONGEST_WORD), row[LONGEST_WORD + 1];

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *name; name++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t changed =
				diagonal + (g_ascii_tolower(word[i - 1]) != g_ascii_tolower(*name));

			diagonal = row[i];
			row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

static int nearest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return (a->distance > b->distance) - (a->distance < b->distance)
		       ?: strcmp(a->name, b->name);
}

char *nearest_names(const char *word, const GPtrArray *names)
{
	g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < names->len; i++) {
		struct candidate candidate = { names->pdata[i],
					       edit_distance(word, names->pdata[i]) };

		/* A part of a name is nearly as good as the whole. */
		if (strcasestr(candidate.name, word))
			candidate.distance = MIN(candidate.distance, 2);
		g_array_append_val(candidates, candidate);
	}
	g_array_sort(candidates, nearest_first);

	guint count = MIN(candidates->len, MOST_NAMES);
	for (guint i = 0; i < count; i++) {
		g_string_append(text, !i ? "" : i + 1 < count ? ", " : " or ");
		g_string_append(text, g_array_index(candidates, struct candidate, i).name);
	}
	return g_string_free(text, FALSE);
}
