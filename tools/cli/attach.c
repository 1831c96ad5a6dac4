#include "tools/job/run/attach.h"

#include "tools/base/descriptors.h"
#include "tools/cli/commands.h"
#include "tools/job/options/values.h"

int command_attach(int argc, char **argv)
{
	g_autoptr(GArray) options = options_new();
	g_autofree char *time = NULL;
	const struct flag flags[] = {
		option_flag(OPTION_output),
		option_flag(OPTION_force),
		option_flag(OPTION_quiet),
		{ "for", 0, FLAG_TEXT, &time,
		  "End after TIME, such as 30s or 5m (default: at Ctrl-C)", "TIME" },
		{ 0 },
	};
	g_auto(GStrv) operands = command_parse_taking(argc, argv, flags, options, 1, UINT_MAX);
	g_autoptr(GError) error = NULL;
	AUTO_PLAN plan = { 0 };
	uint64_t duration = 0;

	if (!operands)
		return EXIT_BAD_USAGE;
	descriptors_lift_limit();
	if (!plan_make(&plan, options, &error) ||
	    (time && !value_read_duration(&(struct option_value){ .text = time, .source = "--for" },
					  1e9, &duration, &error)) ||
	    !attach(&plan, operands, duration, &error))
		return command_failed(error);
	return 0;
}
