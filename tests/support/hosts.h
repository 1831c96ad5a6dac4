/* Jobs across two hosts that are made of namespaces, as tests/programs/cluster/with-hosts says. */
#pragma once

#include "tests/support/mpi.h"

/* Runs a script that must succeed. In it, $ACROSS starts one rank on each host. After mpi_choose(),
 * ./app is exchange.c. */
struct outcome on_hosts(const char *script);
