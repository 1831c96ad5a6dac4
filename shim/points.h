/* Defines the points that the table lacks. */
#pragma once

#include "shim/point_table.h"

/* A wrapped call. Its address identifies it, so it must live as long as the process. */
struct call {
	const char *name;
	uint16_t interface;      /* enum interface */
	uint8_t role;            /* enum role */
	uint8_t flags;           /* enum call_flag */
	const char *description; /* Or NULL. */
};

/* These define the point if need be. They return NULL, having counted a loss, if that fails. */
const struct point *point_of_function(const void *function, const void *site, const void *hook);
const struct point *point_of_call(const struct call *call, const void *site);

/* Unless NULL, gives the return address that another may stand for. */
extern const void *(*point_true_site)(const void *site);
