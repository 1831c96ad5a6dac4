/* phases NAME: sleeps within a region of that name. */
#include "shim/tracerun.h"
#include <unistd.h>

int main(int argc, char **argv)
{
	tracerun_begin(argv[1], "phase");
	usleep(1000);
	tracerun_end(argv[1]);
	return 0;
}
