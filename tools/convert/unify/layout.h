/* The archive's hosts, location groups and locations: their ids, names and properties. */
#pragma once

#include "tools/convert/core/model.h"

/* Orders the processes, and gives them and their tracks their ids. */
void layout_number(struct conversion *conversion);

/* Names what has no name yet, and writes the definitions up to the locations. */
void layout_write(struct conversion *conversion, OTF2_GlobalDefWriter *writer);

/* For translators too: a property of a process. */
void layout_write_text(const struct process *process, OTF2_GlobalDefWriter *writer,
		       const char *name, const char *value);
void layout_write_number(const struct process *process, OTF2_GlobalDefWriter *writer,
			 const char *name, uint64_t value);
