#include "tools/convert/interfaces/mpi/state.h"

static int compare_keys(const void *a, const void *b, void *unused)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

struct mpi_track *mpi_track(struct track *track)
{
	struct mpi_track *open = track->state[TRANSLATOR_mpi];

	if (!open) {
		open = track->state[TRANSLATOR_mpi] = g_new0(struct mpi_track, 1);
		open->transfers = g_tree_new_full(compare_keys, NULL, NULL, g_free);
		open->accesses = g_tree_new_full(compare_keys, NULL, NULL, NULL);
	}
	return open;
}

void mpi_track_free(struct track *track)
{
	struct mpi_track *open = g_steal_pointer(&track->state[TRANSLATOR_mpi]);

	if (!open)
		return;
	g_tree_destroy(open->transfers);
	g_tree_destroy(open->accesses);
	if (open->due_ends) {
		g_tree_destroy(open->due_ends);
		track->merge = open->other_merge;
	}
	g_free(open);
}
