#include "tools/commands/commands.h"

#include <locale.h>

int main(int argc, char **argv)
{
	const struct command *command = argc > 1 ? command_find(argv[1]) : NULL;

	/* Only the character set: numbers in files and patterns must not follow the user's locale.
	 */
	setlocale(LC_CTYPE, "");
	return command ? command->run(argc - 1, argv + 1) : EXIT_BAD_USAGE;
}
