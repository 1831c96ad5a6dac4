/* Reads the options of --kernel and --sensors. */
#pragma once

#include "tools/collect/collection.h"
#include "tools/job/options/options.h"

bool collector_read_options(const GArray *options, struct collection_settings *settings,
			    GError **error);
