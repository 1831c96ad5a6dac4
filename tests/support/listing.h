/* Exported timelines as text, decoded by json-c and by protoc, in one form for both formats:
 *
 *	process 1 rank 0
 *	thread 1/1 Master thread
 *	B 1 1000 MPI_Send [mpi] peer=1 starts:7         track, nanoseconds, name, category, ...
 *	E 1 2000 ends:8
 *	C 1500 depth 2.5
 *
 * A file that breaks its format's rules fails the test. Results are never freed. */
#pragma once

char *listing_of_json(const char *path);
char *listing_of_perfetto(const char *path);

/* Exports `trace` both ways with `options`, checks that they agree, and returns the listing. */
char *listing_of_exports(const char *trace, const char *options);
