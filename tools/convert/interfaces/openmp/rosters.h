/* Works out one process's OpenMP teams from the seats that their members defined. */
#pragma once

#include "shim/format/openmp.h"
#include "tools/convert/core/translator.h"

struct rosters;

struct rosters *rosters_new(void);
void rosters_free(struct rosters *rosters);

void rosters_add_seat(struct rosters *rosters, const struct seat_definition *seat);

/* Names the workers, and registers a communicator for each list of members. */
void rosters_register(struct rosters *rosters, const struct process *process);

/* The team, or undefined if `stream` is not known to be in it. Any thread may call these two. */
OTF2_CommRef rosters_team(const struct rosters *rosters, const struct team_begin *begin,
			  uint32_t stream);

/* When the master saw the team end, if it was the last in that seat. Else 0. */
uint64_t rosters_ended(const struct rosters *rosters, const struct team_begin *begin);
