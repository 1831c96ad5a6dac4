#include "tools/base/arguments.h"

#include "tools/base/message.h"

#include <getopt.h>
#include <stdio.h>

enum {
	FIRST_UNLETTERED = 256
};

static const struct flag help_flag = { "help", 'h', FLAG_SWITCH, .help = "Show this help" };

static bool needs_value(const struct flag *flag)
{
	return flag->kind != FLAG_SWITCH && flag->kind < FLAG_TAKEN_SWITCH;
}

/* What getopt_long() returns for the flag at `index`. */
static int code_of(const struct flag *flags, size_t index)
{
	return flags[index].letter ?: FIRST_UNLETTERED + (int)index;
}

static GArray *describe_flags(const struct parser *parser, GString *letters)
{
	GArray *options = g_array_new(TRUE, TRUE, sizeof(struct option));
	struct option help = { help_flag.name, no_argument, NULL, help_flag.letter };

	g_string_append(letters, parser->stops_at_operand ? "+:h" : ":h");
	g_array_append_val(options, help);
	for (size_t i = 0; parser->flags && parser->flags[i].name; i++) {
		const struct flag *flag = &parser->flags[i];
		struct option option = { flag->name,
					 needs_value(flag)           ? required_argument
					 : flag->kind == FLAG_SWITCH ? no_argument
								     : optional_argument,
					 NULL, code_of(parser->flags, i) };

		g_array_append_val(options, option);
		if (flag->letter)
			g_string_append_printf(letters, "%c%s", flag->letter,
					       needs_value(flag) ? ":" : "");
	}
	return options;
}

static const struct flag *flag_with_code(const struct flag *flags, int code)
{
	for (size_t i = 0; flags && flags[i].name; i++)
		if (code_of(flags, i) == code)
			return &flags[i];
	return NULL;
}

static bool looks_like_value(const char *word)
{
	return word && g_regex_match_simple("^(on|off|[0-9.]+(e[0-9]+)?[km]?)$", word,
					    G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_text(GStrv *texts, const char *text)
{
	guint count = *texts ? g_strv_length(*texts) : 0;

	*texts = g_renew(char *, *texts, count + 2);
	(*texts)[count] = g_strdup(text);
	(*texts)[count + 1] = NULL;
}

static bool store(const struct parser *parser, const struct flag *flag, const char *text,
		  GError **error)
{
	gint64 number;

	if (flag->kind == FLAG_SWITCH) {
		*(bool *)flag->value = true;
	} else if (flag->kind == FLAG_TEXT) {
		g_free(*(char **)flag->value);
		*(char **)flag->value = g_strdup(text);
	} else if (flag->kind == FLAG_TEXTS) {
		add_text(flag->value, text);
	} else if (flag->kind != FLAG_NUMBER) {
		parser->take(flag, text ?: "on", parser->data);
	} else if (g_ascii_string_to_signed(text, 10, -G_MAXINT, G_MAXINT, &number, NULL)) {
		*(int *)flag->value = (int)number;
	} else {
		return fail(error, "--%s takes a whole number, not \"%s\"", flag->name, text);
	}
	return true;
}

static bool take_flag(const struct parser *parser, int code, char **argv, GError **error)
{
	bool refused = code == '?' || code == ':';
	const struct flag *flag = flag_with_code(parser->flags, refused ? optopt : code);
	const char *text = refused ? NULL : optarg;

	if (!flag && optopt)
		return fail(error, "unknown option -%c", optopt);
	if (!flag)
		return fail(error, "unknown option %s", argv[optind - 1]);
	if (code == '?')
		return fail(error, "--%s takes no value", flag->name);
	if (code == ':' || (flag->kind >= FLAG_TAKEN && text && !*text))
		return fail(error, "--%s needs a value: %s", flag->name,
			    flag->argument ?: "on or off");
	if (flag->kind == FLAG_TAKEN_OPTIONAL && !text && looks_like_value(argv[optind]))
		text = argv[optind++];
	return store(parser, flag, text, error);
}

int arguments_parse(struct parser *parser, int argc, char **argv, GError **error)
{
	g_autoptr(GString) letters = g_string_new(NULL);
	g_autoptr(GArray) options = describe_flags(parser, letters);

	optind = 0;
	for (int code;
	     (code = getopt_long(argc, argv, letters->str, (void *)options->data, NULL)) >= 0;) {
		if ((parser->wants_help = code == help_flag.letter))
			break;
		if (!take_flag(parser, code, argv, error))
			return -1;
	}
	return optind;
}

static void print_flag(const struct flag *flag)
{
	g_autofree char *usage =
		g_strdup_printf("%c%c%c --%s %s", flag->letter ? '-' : ' ', flag->letter ?: ' ',
				flag->letter ? ',' : ' ', flag->name, flag->argument ?: "");

	printf("  %-31s %s\n", usage, flag->help);
}

void arguments_print_help(const struct flag *flags)
{
	for (; flags && flags->name; flags++)
		print_flag(flags);
	print_flag(&help_flag);
}
