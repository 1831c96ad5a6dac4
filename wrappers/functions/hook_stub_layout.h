/* What hook_stub.S and hook_stubs.c agree on. */
#pragma once

#define STUB_SIZE 256
#define STUBS_PER_BLOCK 64
/* A block's code is followed by as much data, so each stub finds its own at this distance. */
#define STUB_TO_DATA (STUB_SIZE * STUBS_PER_BLOCK)

/* The entries of a stub. */
#define STUB_IGNORE_ENTER 0
#define STUB_IGNORE_EXIT 32
#define STUB_COUNT_ENTER 64
#define STUB_COUNT_EXIT 160

/* The members of struct stub_data. */
#define DATA_FUNCTION 0
#define DATA_TABLE 8
#define DATA_TABLE_ADDRESS 16
#define DATA_STREAM 24
#define DATA_PAGE 32
#define DATA_COUNTER 40
#define DATA_ENTER_HOOK 48
#define DATA_EXIT_HOOK 56
