/* Has the names of a Python whose version is not known. */
#include <time.h>

const unsigned long Py_Version = 0x036300f0;
char runtime[64] __asm__("_PyRuntime");
void evaluate(void) __asm__("_PyEval_EvalFrameDefault");

void evaluate(void)
{
	while (clock() < CLOCKS_PER_SEC / 5)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

int main(void)
{
	evaluate();
	return 0;
}
