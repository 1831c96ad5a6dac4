/* Defines groups by the ranks that their members have in the world, without a message. Processes of
 * other worlds are named by the link through which we met them. Any thread may call in. */
#pragma once

#include "wrappers/mpi/module/objects.h"

/* The id of a valid group, which is the same for the same members; or 0 if one is a stranger. */
uint32_t group_define(MPI_Group group);

/* Defines `link`, and returns the id of its far side. Takes over `far`. */
uint32_t group_define_link(struct mpi_link_definition link, MPI_Group far);

/* Frees the groups that links have kept, before MPI ends. */
void groups_release(void);
