#include "tools/job/options/options.h"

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

struct flag option_flag(enum option_id id)
{
	const struct option_row *row = &option_rows[id];
	enum flag_kind kind = !row->argument                                 ? FLAG_TAKEN_SWITCH
			      : id == OPTION_throttle || id == OPTION_sample ? FLAG_TAKEN_OPTIONAL
									     : FLAG_TAKEN;

	return (struct flag){ row->name, row->letter, kind, (void *)row, row->help, row->argument };
}

void options_take(const struct flag *flag, const char *text, void *options)
{
	g_autofree char *source = g_strconcat("--", flag->name, NULL);

	options_add(options, (const struct option_row *)flag->value - option_rows, text, source);
}
