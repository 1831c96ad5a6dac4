#pragma once

/* Calls `function` on the stack that grows down from `top`, which is aligned to 16 bytes. */
void call_on_stack(void (*function)(void), void *top);
