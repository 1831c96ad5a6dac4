/* A signal reaches the launcher's command once, whoever it was sent to. */
#include "tests/support/build.h"
#include "tests/support/expect.h"

static const char *received(const char *how)
{
	build_plain("launch/count_signals.c", "");
	return must_run("python3 \"$PROGRAMS/launch/send_signals.py\" %s", how).out;
}

Test(signals, one_to_the_group_arrives_once_and_one_to_the_launcher_is_forwarded)
{
	cr_assert_str_eq(received("group,launcher,group"),
			 "got 10\ngot 10\ngot 10\ngot 34\ngot 34\ngot 34\nend\n");
}

Test(signals, one_to_the_group_follows_a_command_that_has_left_it)
{
	cr_assert_str_eq(received("group leave"), "got 10\ngot 34\nend\n");
}

Test(signals, the_terminal_interrupts_stops_and_continues_the_command)
{
	cr_assert_str_eq(received("terminal"), "2 1\n");
}
