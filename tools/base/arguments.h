/* The one parser of command lines. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum flag_kind {
	FLAG_SWITCH, /* Sets a bool. */
	FLAG_TEXT,   /* Sets a char *, for the caller to free. */
	FLAG_TEXTS,  /* Adds to a GStrv. */
	FLAG_NUMBER, /* Sets an int. */
	/* These go to the parser's `take`. */
	FLAG_TAKEN,
	FLAG_TAKEN_SWITCH,   /* Its value is "on", unless one follows an equals sign. */
	FLAG_TAKEN_OPTIONAL, /* The next word is its value too, if that is on, off or a number. */
};

struct flag {
	const char *name; /* NULL at the end of a list. */
	char letter;
	enum flag_kind kind;
	void *value;
	const char *help;
	const char *argument; /* What the help calls the value. */
};

struct parser {
	const struct flag *flags;
	bool stops_at_operand; /* What follows the first is not ours. */
	void (*take)(const struct flag *flag, const char *text, void *data);
	void *data;
	bool wants_help; /* Set at --help, which ends the parsing. */
};

/* Moves the operands to the end of `argv`, and returns the index of the first; or -1. */
int arguments_parse(struct parser *parser, int argc, char **argv, GError **error);

/* A line for each, and for --help, on stdout. */
void arguments_print_help(const struct flag *flags);
