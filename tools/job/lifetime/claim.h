/* A lock for file systems that have no flock: a file that only one process can create. Nothing
 * removes it if that process is killed, so it says who has it, and is touched while it is held. */
#pragma once

#include <stdbool.h>

struct claim;

/* Returns false if another process has it. `*claim` is NULL if the file cannot be made. */
bool claim_try(const char *path, struct claim **claim);
void claim_release(struct claim *claim);
