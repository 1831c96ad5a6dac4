/* Builds the programs that tests trace. */
#pragma once

/* Builds ./app from a file in tests/programs, with -finstrument-functions and `flags`. */
void build_instrumented(const char *source, const char *flags);

/* The same, without the function hooks. */
void build_plain(const char *source, const char *flags);
