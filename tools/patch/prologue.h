/* Moves a function's first instructions aside, to make room for a jump. */
#pragma once

#include "shim/format/patches.h"
#include "tools/patch/code.h"

/* Fills in `patch`. Returns NULL, or else why it is not safe, to follow "since". */
const char *prologue_move(struct code *code, uint64_t function, struct patch *patch);
