/* The archive's hosts, location groups and locations: their ids, names and properties. */
#pragma once

#include "tools/convert/core/model.h"

/* Orders the processes, and gives them and their tracks their ids. */
void layout_number(struct conversion *conversion);

/* Names what has no name yet in one of this converter's processes, and says what it left out. */
void layout_describe(struct process *process);

/* In the leader: writes the definitions up to the locations. */
void layout_write(struct conversion *conversion, OTF2_GlobalDefWriter *writer);
