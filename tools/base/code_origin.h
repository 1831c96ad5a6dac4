/* Tells the user's own code from the libraries beneath it, by the files that it lies in. */
#pragma once

#include <stdbool.h>

/* The lower, the more a user can do about it. */
enum code_origin {
	CODE_OWN,
	CODE_INSTALLED, /* A package's program or library. */
	CODE_RUNTIME,   /* Of a language, of MPI, or the like: it only works for its caller. */
};

/* `path` is that of an ELF file. A bare name is never the user's own. */
enum code_origin code_origin_of_module(const char *path);

bool code_is_system_header(const char *path);
