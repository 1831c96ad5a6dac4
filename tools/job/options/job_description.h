/* A ticket takes a job to other hosts. It holds the folder and the options in one word that no
 * shell changes, so that it also serves a host that cannot see the folder. */
#pragma once

#include <glib.h>

/* The entries that a job starter needs in its environment, to pass the job and `preload` on to the
 * ranks on other hosts. */
GStrv ticket_environment(const char *folder, const char *preload);

/* The job of this process: `folder`, or the ticket's if that is NULL. If the job is that of the
 * ticket but this host cannot see it, it gets an outpost here. Returns DIR, for the caller to free.
 */
char *ticket_redeem(const char *ticket, const char *folder, GError **error);
