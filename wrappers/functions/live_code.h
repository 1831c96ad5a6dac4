/* Changes x86-64 code that other threads may be running. They see the old bytes or the new, and may
 * go on with the old for a while. Under the process's lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False once the system has refused a change, or very many have been made. */
bool live_code_may_change(void);

/* Rises with each change. */
unsigned live_code_changes(void);

void live_code_set_byte(uint8_t *code, uint8_t byte);

/* Points the five-byte call or jump at `code` to `target`, unless a thread might see half of it. */
void live_code_set_target(uint8_t *code, const uint8_t *target);
