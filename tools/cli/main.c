#include "tools/base/descriptors.h"
#include "tools/cli/commands.h"
#include "tools/job/run/services.h"

#include <locale.h>

int main(int argc, char **argv)
{
	descriptors_guard_standard();

	const struct command *command = argc > 1 ? command_find(argv[1]) : NULL;
	int status = service_serve(argc, argv);

	if (status >= 0)
		return status;
	/* Only the character set: numbers in files and patterns must not follow the user's locale.
	 */
	(void)setlocale(LC_CTYPE, "");
	return command ? command->run(argc - 1, argv + 1) : command_record(argc, argv);
}
