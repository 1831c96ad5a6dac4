/* A conversion up to its events: the spools are opened, and their definitions loaded. */
#pragma once

#include "tools/convert/core/model.h"

/* `*all_read` says whether every spool could be opened. It has no archive yet. */
struct conversion *conversion_open(const struct convert_request *request, bool *all_read);

/* Gives it a new archive, with a registry. */
bool conversion_start_archive(struct conversion *conversion, GError **error);

/* Loads the definitions, for the archive and the symbols that it has been given. */
void conversion_load(struct conversion *conversion);

/* After that: unifies the processes, and numbers them. The tracks can then be replayed. */
void conversion_prepare(struct conversion *conversion);

/* Frees all that it still has, but for its archive. */
void conversion_free(struct conversion *conversion);
