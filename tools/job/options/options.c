#include "tools/job/options/options.h"

#include "tools/base/message.h"

#include <string.h>

const struct option_row option_rows[OPTION_COUNT] = {
#define OPTION(id, ...) { __VA_ARGS__ },
#include "tools/job/options/options.def"
#undef OPTION
};

static void clear_value(void *data)
{
	struct option_value *value = data;

	g_free(value->text);
	g_free(value->source);
}

GArray *options_new(void)
{
	GArray *options = g_array_new(FALSE, FALSE, sizeof(struct option_value));

	g_array_set_clear_func(options, clear_value);
	return options;
}

void options_add(GArray *options, enum option_id id, const char *text, const char *source)
{
	struct option_value value = { id, g_strdup(text), g_strdup(source) };

	g_array_append_val(options, value);
}

const struct option_value *options_find(const GArray *options, enum option_id id)
{
	for (guint i = options->len; i--;)
		if (g_array_index(options, struct option_value, i).id == id)
			return &g_array_index(options, struct option_value, i);
	return NULL;
}

char *option_variable(enum option_id id)
{
	g_autofree char *name = g_strconcat("TRACERUN_", option_rows[id].name, NULL);

	return g_strdelimit(g_ascii_strup(name, -1), "-", '_');
}

void options_add_environment(GArray *options)
{
	/* Each goes to the front, so that the command line has the last word among patterns. */
	for (enum option_id id = OPTION_COUNT; id--;) {
		g_autofree char *variable = option_variable(id);
		const char *text = g_getenv(variable);

		if (text && *text && !options_find(options, id)) {
			struct option_value value = { id, g_strdup(text),
						      g_steal_pointer(&variable) };

			g_array_prepend_val(options, value);
		}
	}
}

/* Finds the option that `word` starts with, and sets `*attached` to a value in the same word. */
static enum option_id recognise(const char *word, const char **attached)
{
	enum option_id id = 0;

	for (; id < OPTION_COUNT; id++) {
		const struct option_row *row = &option_rows[id];
		size_t end = 2 + strlen(row->name);

		if (word[1] == '-' && g_str_has_prefix(word + 2, row->name) &&
		    (!word[end] || word[end] == '=')) {
			*attached = word[end] ? word + end + 1 : NULL;
			break;
		}
		if (word[1] == row->letter) {
			*attached = word[2] ? word + 2 : NULL;
			break;
		}
	}
	return id;
}

/* --throttle alone switches it on, so the next word may be the command. */
static bool takes_next_word(enum option_id id, const char *next)
{
	if (id == OPTION_throttle)
		return next &&
		       (!g_ascii_strcasecmp(next, "on") || !g_ascii_strcasecmp(next, "off"));
	return option_rows[id].argument;
}

int options_add_arguments(GArray *options, int argc, char **argv, char *request, GError **error)
{
	g_autofree char *rest = NULL; /* Of a cluster of letters, such as -qf. */
	int next = 1;

	while (rest || (next < argc && argv[next][0] == '-' && argv[next][1])) {
		g_autofree char *word = rest ? g_steal_pointer(&rest) : g_strdup(argv[next++]);
		const char *value = NULL;

		if (g_str_equal(word, "--"))
			break;
		if (g_str_equal(word, "--help") || g_str_equal(word, "-h"))
			*request = 'h';
		else if (g_str_equal(word, "--version") || g_str_equal(word, "-V"))
			*request = 'V';
		if (*request)
			break;

		enum option_id id = recognise(word, &value);
		if (id == OPTION_COUNT) {
			fail(error, "unknown option %s; see `tracerun --help`", word);
			return -1;
		}

		g_autofree char *source = g_strconcat("--", option_rows[id].name, NULL);
		if (value && word[1] != '-' && !option_rows[id].argument)
			rest = g_strconcat("-", g_steal_pointer(&value), NULL);
		if (!value)
			value = takes_next_word(id, argv[next]) ? argv[next++] : "1";
		if (!value || !*value) {
			fail(error, "%s needs a value: %s", source,
			     option_rows[id].argument ?: "on or off");
			return -1;
		}
		options_add(options, id, value, source);
	}
	return next;
}

void options_print_help(FILE *out)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		const struct option_row *row = &option_rows[id];
		g_autofree char *usage = g_strdup_printf(
			"%c%c%c --%s %s", row->letter ? '-' : ' ', row->letter ?: ' ',
			row->letter ? ',' : ' ', row->name, row->argument ?: "");

		fprintf(out, "  %-31s %s\n", usage, row->help);
	}
}
