/* Has the threads of SIGEV_THREAD notifications recorded from their start. */
#pragma once

#include <signal.h>

/* What to give libc in place of `request`, which may be NULL: that itself, or `copy` filled in. */
struct sigevent *notification_relayed(const struct sigevent *request, struct sigevent *copy);
