#include "tools/cli/doctor/doctor.h"

#include "tools/cli/commands.h"

int command_doctor(int argc, char **argv)
{
	/* The command's own options are not ours. */
	int own = argc > 1 && argv[1][0] == '-' ? 2 : 1;
	char **command = argv + own;
	g_auto(GStrv) nothing = own == 2 && !g_str_equal(argv[1], "--")
					? command_parse(own, argv, NULL, 0, 0)
					: g_new0(char *, 1);

	if (!nothing)
		return EXIT_BAD_USAGE;

	bool traceable = doctor_examine_host();
	if (*command && !doctor_examine_command(command))
		traceable = false;
	return traceable ? 0 : EXIT_BAD_INPUT;
}
