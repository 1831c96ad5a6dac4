#include "tests/support/build.h"

#include "tests/support/expect.h"

void build_plain(const char *source, const char *flags)
{
	must_run("%s -O1 -g -D_GNU_SOURCE -pthread \"$PROGRAMS/%s\" -o app %s",
		 g_str_has_suffix(source, ".cpp") ? "g++" : "gcc", source, flags);
}

void build_instrumented(const char *source, const char *flags)
{
	g_autofree char *all = g_strconcat("-finstrument-functions ", flags, NULL);

	build_plain(source, all);
}
