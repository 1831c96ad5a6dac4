/* Builds OTF2 archives with exact times from a short script, for tests of what reads them.
 *
 * Statements end at a newline or a semicolon, and their words are quoted as in a shell.
 *
 *   rank | process [PARENT] | thread     Starts a process (they count from 0) or a further thread.
 *   note TEXT | lost N | lockname ID NAME | counted REGION N     Properties of the current one.
 *   world N | property NAME NUMBER | property NAME text TEXT     Likewise.
 *   repeat N STEP ... done               Repeats events, each round STEP later. Does not nest.
 *
 * Every other statement is an event, and starts with its time in milliseconds:
 *
 *   enter REGION [SITE] | leave [AWAITED_PROCESS] | cutoff | call REGION END [SITE]
 *   send PEER TAG BYTES [REQUEST] | sent REQUEST | posted REQUEST | recv PEER TAG BYTES [REQUEST]
 *   barrier | allreduce | bcast ROOT | reduce ROOT          The end of a collective over all ranks.
 *   acquire LOCK ORDER | release LOCK ORDER
 *   create N | begin N | end N | wait N                     Thread N of the process.
 *   fork | team | endteam | join                            A team of all the process's threads.
 *   read PATH BYTES END [INTERFACE] | write PATH BYTES END [INTERFACE]
 *   sample STACK | stackenter STACK | stackleave STACK      STACK is as main/solve/MPI_Send.
 *   metric NAME VALUE | off | on
 *
 * A region's name gives its kind: MPI_*, pthread_*, waitpid, sleep, read, write, "!$omp barrier"
 * and
 * "!$omp parallel". Any other is a function at app.c:10. */
#pragma once

#include <glib.h>

/* Writes FOLDER/traces.otf2 in the scratch folder. A mistake in the script aborts. */
void script_build(const char *folder, const char *format, ...) G_GNUC_PRINTF(2, 3);
