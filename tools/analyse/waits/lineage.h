/* Who started each thread and process, and who waited for its end. */
#pragma once

#include "tools/analyse/analysis.h"

struct lineage *lineage_new(struct analysis *analysis);
void lineage_free(struct lineage *lineage);

/* Needs no ENTER. */
void lineage_add(struct lineage *lineage, const struct event *event);

struct creation {
	const struct location *creator; /* NULL if the events so far do not say. */
	bool is_inside_mpi;
};

struct creation lineage_creation(const struct lineage *lineage, const struct location *thread);

/* Once all is read: tells the critical path. */
void lineage_add_dependencies(struct lineage *lineage);
