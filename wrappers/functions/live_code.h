/* Changes x86-64 code that other threads may be running. They see the old bytes or the new, and may
 * go on with the old for a while. Under the process's lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False once the system has refused a change, or very many have been made. */
bool live_code_may_change(void);

/* Rises with each change. */
unsigned live_code_changes(void);

/* These return whether the byte is set. The second undoes the first, however many changes have been
 * made. */
bool live_code_set_byte(uint8_t *code, uint8_t byte);
bool live_code_restore_byte(uint8_t *code, uint8_t byte);

/* Whether `code` is mapped and holds these bytes. For a process of one thread. */
bool live_code_reads(const uint8_t *code, const uint8_t *bytes, size_t size);

/* Points the five-byte call or jump at `code` to `target`, unless a thread might see half of it. */
void live_code_set_target(uint8_t *code, const uint8_t *target);
