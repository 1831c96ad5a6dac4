/* All that one host's collector takes: the kernel's events and the sensors. */
#pragma once

#include "tools/collect/store.h"

#include <sys/types.h>

/* The options, in a form that travels to other hosts. */
struct collection_settings {
	char kernel[512];        /* From groups_parse(). */
	char sensor_files[1024]; /* For sensors_add_files(). */
	char sysfs[256];
	uint64_t kernel_buffer; /* Bytes for each CPU; 0 to have it chosen. */
	uint32_t sensor_hz;
	bool sensors;
};

struct collection;

/* Takes `store`, and the first readings. */
struct collection *collection_start(const struct collection_settings *settings,
				    struct store *store);

/* Adds a process, and all that it starts from now on. */
void collection_follow(struct collection *collection, pid_t pid);

/* Collects until `fd` is readable, which it then returns true for, or for about `seconds`. */
bool collection_run(struct collection *collection, int fd, double seconds);

/* Completes the spool. What is left to free takes the kernel long, so exit instead. */
void collection_finish(struct collection *collection);
