/* The job's folder and options, encoded in one environment variable for ranks on other hosts. No
 * shell changes the word, and it also serves a host that cannot see the folder. */
#pragma once

#include <glib.h>

/* The entries that a job starter needs in its environment, to pass the job and `preload` on to the
 * ranks on other hosts. */
GStrv job_description_environment(const char *folder, const char *preload);

/* The job of this process: `folder`, or the one in `encoded` if that is NULL. If this host cannot
 * see the encoded job's folder, it makes its own at that path. Returns DIR, for the caller to free.
 */
char *job_description_adopt(const char *encoded, const char *folder, GError **error);
