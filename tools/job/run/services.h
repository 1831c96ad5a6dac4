/* What libshim.so asks of `tracerun`: the SERVICE_ requests of shim/format/job.h. */
#pragma once

/* Returns the exit status, or -1 if argv[1] is no such request. */
int service_serve(int argc, char **argv);
