/* Filter files in Score-P's format. */
#pragma once

#include "tools/filter/filter.h"

/* Adds the file's rules to `filter`. The error names the line and the cause. */
bool scorep_filter_read(struct filter *filter, const char *path, GError **error);
