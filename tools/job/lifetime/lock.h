/* Locks between tracerun processes, also on different hosts. A lock is a file, since NFS locks a
 * folder only against its own host. The file is there only while somebody holds it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct lock;

/* Waits for the lock `name` in `folder`. Returns NULL, and so excludes nobody, if the file cannot
 * be made. */
struct lock *lock_take(const char *folder, const char *name);

/* The same, but returns false if another process has it. */
bool lock_try(const char *folder, const char *name, struct lock **lock);

void lock_release(struct lock *lock);

typedef struct lock held_lock;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(held_lock, lock_release)
#define AUTO_LOCK G_GNUC_UNUSED g_autoptr(held_lock)
