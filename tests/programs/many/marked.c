/* Annotations, function hooks and jumps. Build it with -finstrument-functions. */
#include "many.h"

#include "shim/tracerun.h"
#include <setjmp.h>

static jmp_buf target;

__attribute__((noinline)) static void leaf(int jumps)
{
	void *volatile block = malloc(64);

	free(block);
	if (jumps)
		longjmp(target, 1);
}

__attribute__((noinline)) static void branch(int jumps)
{
	CALL(leaf, jumps);
}

static void annotate(int round)
{
	TRACERUN_SCOPE("scope", "many");

	tracerun_begin("region", "many");
	tracerun_instant("instant", "many");
	tracerun_counter("counter", round);
	tracerun_flow_begin(round);
	tracerun_flow_end(round);
	tracerun_end("region");
	EXPECT("calls scope", 1);
	EXPECT("calls region", 1);
	EXPECT("calls instant", 1);
	EXPECT("values counter", 1);
}

static void call_and_jump(int round)
{
	if (!setjmp(target))
		CALL(branch, round % 2);
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		CALL(annotate, round);
		CALL(call_and_jump, round);
	}
	return write_expectations();
}
