#include "tools/analyse/profile/lanes.h"

/* The start or the end of a thread's work. */
struct edge {
	uint64_t time;
	guint thread;
	bool begins;
};

static int earliest_first(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
				  : a->begins - b->begins;
}

static int lowest_first(const void *left, const void *right, void *unused)
{
	return GPOINTER_TO_INT(left) - GPOINTER_TO_INT(right);
}

/* A rank's main thread keeps its lane throughout. */
static GArray *list_edges(const GPtrArray *threads)
{
	GArray *edges = g_array_new(FALSE, FALSE, sizeof(struct edge));

	for (guint i = 0; i < threads->len; i++) {
		const struct thread_summary *thread = threads->pdata[i];
		struct edge both[] = {
			{ thread_is_rank(thread) ? 0 : thread->work_begin, i, true },
			{ thread_is_rank(thread) ? UINT64_MAX : thread->work_end, i, false },
		};

		if (both[0].time < both[1].time)
			g_array_append_vals(edges, both, 2);
	}
	g_array_sort(edges, earliest_first);
	return edges;
}

uint32_t *lanes_assign(const GPtrArray *threads, uint32_t *lane_count)
{
	g_autoptr(GArray) edges = list_edges(threads);
	g_autoptr(GSequence) vacant = g_sequence_new(NULL);
	uint32_t *lane_of = g_new0(uint32_t, threads->len);

	*lane_count = 0;
	for (guint i = 0; i < edges->len; i++) {
		struct edge edge = g_array_index(edges, struct edge, i);
		uint32_t *lane = &lane_of[edge.thread];

		if (!edge.begins) {
			g_sequence_insert_sorted(vacant, GUINT_TO_POINTER(*lane), lowest_first,
						 NULL);
		} else if (g_sequence_is_empty(vacant)) {
			*lane = (*lane_count)++;
		} else {
			*lane = GPOINTER_TO_UINT(g_sequence_get(g_sequence_get_begin_iter(vacant)));
			g_sequence_remove(g_sequence_get_begin_iter(vacant));
		}
	}
	*lane_count = MAX(*lane_count, threads->len > 0);
	return lane_of;
}
