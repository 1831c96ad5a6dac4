/* An archive's files among the others in its folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether an archive can go into `folder` with no file in its way but an earlier archive of
 * tracerun's. Others' files in traces/ are in the way only if they are named like an archive's. */
bool placement_is_clear(const char *folder, GError **error);

/* For a folder that the user has chosen, before any work: the same, but a traces/ that is not
 * tracerun's is refused too, and an earlier archive unless `force`. */
bool placement_check_choice(const char *folder, bool force, GError **error);

/* Removes what a killed attempt has left, and makes the draft folder. Else see errno. */
bool placement_prepare(const char *folder);

/* Moves the complete draft into `folder`, anchor last, in place of any earlier archive. Else see
 * errno. */
bool placement_commit(const char *folder);

/* Removes the draft. */
void placement_clean_up(const char *folder);

/* Moves tracerun's archive, if there is one, to another folder. Else see errno. */
bool placement_move(const char *from, const char *to);
