/* Runs `tracerun` for the work that libc alone cannot do. The program sees no descriptor, child or
 * SIGCHLD of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct service_output {
	void *data; /* Mapped; free it with memory_unmap(). NULL if it printed nothing. */
	size_t size;
};

/* Notes the environment for later requests, once, before threads can change it. */
void service_prepare(void);

/* Waits for one of the SERVICE_ requests. `second` may be NULL. Returns whether it succeeded. */
bool service_run(const char *request, const char *first, const char *second,
		 struct service_output *output);
