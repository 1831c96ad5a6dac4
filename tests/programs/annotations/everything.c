/* Every annotation, from two threads, with literal names and names built at run time. */
#include "shim/tracerun.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

static char name[16];

static void *consume(void *unused)
{
	tracerun_thread_name("consumer");
	TRACERUN_SCOPE("consume", "queue");
	tracerun_flow_end(7);
	tracerun_counter("queued", 0);
	return NULL;
}

/* One place in the code, whose names change. */
static void step(const char *text)
{
	tracerun_begin(text, NULL);
	tracerun_end(text);
	tracerun_instant(name, "marks");
}

int main(void)
{
	int evaluations = 0;

	errno = EDOM;
	tracerun_begin("all", "phase");
	for (int i = 0; i < 2; i++) {
		snprintf(name, sizeof name, "step %d", i);
		TRACERUN_SCOPE(name, "loop");
		step(i ? "odd" : "even");
		name[0] = '\0';
	}
	int kept_errno = errno == EDOM;

	for (int i = 0; i < 2; i++) {
		pthread_t consumer;

		tracerun_counter("queued", ++evaluations + 0.5);
		tracerun_flow_begin(7);
		pthread_create(&consumer, NULL, consume, NULL);
		pthread_join(consumer, NULL);
	}
	tracerun_end("all");
	printf("%d %d\n", kept_errno, evaluations);
	return 0;
}
