/* The bundle where there is nothing but glibc 2.28. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#include <unistd.h>

#define IN_ROOT                                                                                  \
	"unshare --mount sh -c 'mount -t proc none root/proc && mount --rbind /dev root/dev && " \
	"exec "                                                                                  \
	"chroot --userspec=65534:65534 root \"$@\"' - /home/tracerun/bin/tracerun "

Test(bare_root, an_ordinary_user_traces_threads_and_gets_the_page)
{
	if (geteuid())
		cr_skip_test("only root can make a root");
	must_run("mkdir -p root/{proc,dev,home,tmp} && chmod 777 root/{home,tmp} &&"
		 "cp -rL \"$CONDA\"/old-glibc/x86_64-conda-linux-gnu/sysroot/lib64 root/lib64 &&"
		 "\"$CONDA\"/old-glibc/bin/x86_64-conda-linux-gnu-gcc -O2 -g -w -pthread "
		 "\"$PROGRAMS/causes/threads.c\" -o root/home/app &&"
		 "setpriv --reuid=65534 --regid=65534 --clear-groups tar xz -C root/home "
		 "--transform 's|^[^/]*|tracerun|' <\"$BUNDLE\"");

	struct outcome run = must_run(IN_ROOT "-o /home/trace /home/app barrier");
	assert_lacks(run.err, "libunwind");
	must_run(IN_ROOT "report -o /home/report.html /home/trace && grep -q 'culprit (scenario.h' "
			 "root/home/report.html");

	struct facts *facts = must_be_sound("root/home/trace");
	assert_count(facts->locations->len, 2);
	assert_count(facts_calls(facts, "pthread_barrier_wait"), 20);
	assert_contains(must_run("tracerun report --tree root/home/trace").out, "late_side");
}

Test(bare_root, openmp_is_traced_on_the_old_glibc)
{
	must_run("$CASES_CC -O2 -g -w -fopenmp \"$PROGRAMS/causes/team.c\" -o app && tracerun -o "
		 "trace ./app critical");
	assert_count(facts_records(must_be_sound("trace"), "ThreadAcquireLock"), 20);
}

Test(bare_root, nothing_that_is_carried_enters_the_program)
{
	const char *maps = must_run("tracerun -o trace cat /proc/self/maps").out;

	assert_contains(maps, "libshim.so");
	assert_lacks(maps, "libexec");
	assert_lacks(maps, "libunwind");
	assert_lacks(must_run("env -u LD_LIBRARY_PATH tracerun -o again env").out,
		     "LD_LIBRARY_PATH");
}

Test(bare_root, a_newer_function_of_glibc_is_traced_where_it_is_and_missing_where_it_is_not)
{
	must_run("cc \"$PROGRAMS/threads/newer_libc.c\" -o new && $CASES_CC "
		 "\"$PROGRAMS/threads/newer_libc.c\" -o old");
	cr_assert_str_eq(must_run("tracerun -o on-old ./old").out, "lacks it\n");
	cr_assert_str_eq(must_run("tracerun -o on-new ./new").out, "has it\n");
	assert_count(facts_calls(must_be_sound("on-new"), "pthread_cond_clockwait"), 1);
}
