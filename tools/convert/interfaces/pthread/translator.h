/* The pthread translator keeps all of a process's locks, so that their ids are one series. */
#pragma once

#include "tools/convert/core/translator.h"

/* These take records laid out as EVENT_LOCK_ACQUIRE and EVENT_LOCK_RELEASE. */
void pthread_write_acquire(struct track *track, OTF2_Paradigm paradigm,
			   const struct record *record);
void pthread_write_release(struct track *track, OTF2_Paradigm paradigm,
			   const struct record *record);
