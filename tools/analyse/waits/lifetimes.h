/* Dependencies on starts and ends: of threads, of processes, and of MPI. */
#pragma once

#include "tools/analyse/profile/lineage.h"
#include "tools/analyse/profile/share.h"
#include "tools/analyse/waits/meeting.h"

struct lifetimes *lifetimes_new(struct waits *waits, struct dependencies *dependencies);
void lifetimes_free(struct lifetimes *lifetimes);

/* Takes the LEAVEs of wrapped calls. */
void lifetimes_add(struct lifetimes *lifetimes, const struct event *event);

void lifetimes_finish(struct lifetimes *lifetimes, const struct lineage *lineage);

void lifetimes_share(struct lifetimes *lifetimes, struct share *share);
