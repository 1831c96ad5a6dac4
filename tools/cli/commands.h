/* The subcommands. Each gets its own name as argv[0] and returns the exit status. */
#pragma once

#include "tools/job/options/options.h"

#include <glib.h>
#include <stdbool.h>

enum {
	EXIT_BAD_INPUT = 1,
	EXIT_BAD_USAGE = 2
};

#define COMMAND(name, arguments, summary) int command_##name(int argc, char **argv);
#include "tools/cli/commands.def"
#undef COMMAND

struct command {
	const char *name, *arguments, *summary;
	int (*run)(int argc, char **argv);
};

/* Ends with a row whose name is NULL. */
extern const struct command commands[];

/* Returns NULL if there is none. */
const struct command *command_find(const char *name);

/* Parses a subcommand's options and serves --help. Returns the operands, of which there must be
 * `least` to `most`, or NULL after telling the user what is wrong. */
GStrv command_parse(int argc, char **argv, const struct flag *flags, unsigned least, unsigned most);

/* Likewise where some of the flags are recording options, which go into `values`. */
GStrv command_parse_taking(int argc, char **argv, const struct flag *flags, GArray *values,
			   unsigned least, unsigned most);

/* Likewise for a subcommand that takes `count` of the recording options, which go into `values`. */
GStrv command_parse_recording(int argc, char **argv, const enum option_id *ids, size_t count,
			      GArray *values, unsigned least, unsigned most);

/* Tells the user about `error` and returns EXIT_BAD_INPUT. */
int command_failed(const GError *error);
