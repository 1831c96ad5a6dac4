/* The check that `make lint` runs on the project's includes. */
#include "tests/support/expect.h"

static const char *objection_to(const char *user, const char *used)
{
	must_run("rm -rf shim wrappers tools && cp -r \"$SOURCE\"/{shim,wrappers,tools} . &&"
		 "python3 tools/check-layers.py && echo '#include \"%s\"' >>%s",
		 used, user);

	struct outcome check = shell_run("python3 tools/check-layers.py 2>&1");
	assert_count(check.status, 1);
	return check.out;
}

Test(layers, a_wrong_include_is_refused)
{
	need_command("python3");
	assert_contains(objection_to("tools/base/text.c", "tools/report/table.h"),
			"tools/report/ is not below tools/base/");
	assert_contains(objection_to("wrappers/pthread/threads.c", "shim/stream.h"),
			"through shim/shim.h alone");
	assert_contains(objection_to("tools/analyse/parts.c", "tools/analyse/analysis.h"),
			"circle");
}
