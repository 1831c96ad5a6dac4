/* Notes when the constructors of the program's libraries are over. Those of MPI's transports may
 * take longer than MPI_Init, and must not pass for the program's code. */
#include "shim/shim.h"

/* The loader runs a preloaded library's constructors after those of all others, and before the
 * program's. If none of them made a traced call, the recording has not begun yet. */
__attribute__((constructor(101))) static void note_libraries_ready(void)
{
	if (this_thread.stream->id && !recording_paused())
		definition_put(DEFINE_LIBRARIES_READY, &(uint64_t){ clock_ticks() },
			       sizeof(uint64_t), NULL, 0);
}
