/* What a program's file says about how it can be traced. */
#pragma once

#include <stdbool.h>

struct elf_traits {
	bool is_elf;
	bool is_static, is_foreign, uses_musl, is_go;
	bool has_hooks; /* Of -finstrument-functions. */
	bool has_names, has_lines;
};

/* All false for a file that cannot be read. */
struct elf_traits elf_traits_of(const char *path);
