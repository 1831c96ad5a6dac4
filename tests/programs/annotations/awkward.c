/* Annotations that are wrong or do not nest. The first argument chooses the case. */
#include "shim/tracerun.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void work(void)
{
}

static void mistakes(void)
{
	static char huge[3 << 20];

	memset(huge, 'x', sizeof huge - 1);
	/* A character of two bytes, across the place of the cut. */
	huge[999] = '\xc3';
	huge[1000] = '\xa9';
	tracerun_end("stray");
	tracerun_begin(NULL, NULL);
	tracerun_end(NULL);
	tracerun_begin(huge, huge);
	tracerun_end(huge);
	tracerun_instant(NULL, NULL);
	tracerun_counter(NULL, 1);
	tracerun_thread_name(NULL);
	tracerun_thread_name(huge);
	tracerun_flow_end(1);
}

static void start_phase(void)
{
	tracerun_begin("phase", NULL);
}

static void start_and_work(void)
{
	tracerun_begin("long", NULL);
	work();
}

static void stop(const char *name)
{
	tracerun_end(name);
}

static void helpers(void)
{
	start_phase();
	work();
	stop("phase");
	start_and_work();
	work();
	tracerun_end("long");
}

static void overlap(void)
{
	tracerun_begin("a", NULL);
	tracerun_begin("b", NULL);
	tracerun_end("a");
	work();
	tracerun_end("b");
}

static void forgetful(void)
{
	for (int i = 0; i < 2000; i++)
		start_and_work();
}

static void many(void)
{
	for (int i = 0; i < 65540; i++) {
		char name[16];

		snprintf(name, sizeof name, "f%d", i);
		tracerun_instant(name, NULL);
	}
}

static jmp_buf target;

static void jump_out(void)
{
	TRACERUN_SCOPE("inner", NULL);
	longjmp(target, 1);
}

static void jump(void)
{
	TRACERUN_SCOPE("outer", NULL);
	if (!setjmp(target))
		jump_out();
	work();
}

static void round_of(const char *name)
{
	TRACERUN_SCOPE("round", NULL);
	tracerun_instant(name, NULL);
}

static void pauses(void)
{
	round_of("first");
	tracerun_resume();
	tracerun_begin("a", NULL);
	tracerun_pause();
	tracerun_begin("a", NULL);
	round_of("hidden");
	tracerun_end("a");
	tracerun_resume();
	round_of("last");
	tracerun_pause();
	tracerun_end("a");
	tracerun_resume();
}

static void forks(void)
{
	round_of("parent");
	if (!fork()) {
		tracerun_instant("other", NULL);
		round_of("child");
		_exit(0);
	}
	wait(NULL);
}

static void killed(void)
{
	tracerun_begin("doomed", NULL);
	raise(SIGKILL);
}

static volatile sig_atomic_t alarms;

static void on_alarm(int signal)
{
	round_of("alarm");
	alarms++;
}

static void signals(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	for (int i = 0; i < 50000; i++) {
		tracerun_begin("busy", NULL);
		tracerun_end("busy");
	}
	signal(SIGALRM, SIG_IGN);
	printf("%d\n", alarms);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "mistakes", mistakes },   { "helpers", helpers }, { "overlap", overlap },
		{ "forgetful", forgetful }, { "many", many },       { "jump", jump },
		{ "pauses", pauses },       { "forks", forks },     { "killed", killed },
		{ "signals", signals },
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
		if (strcmp(argv[1], cases[i].name) == 0)
			cases[i].run();
	return 0;
}
