#include "tools/convert/interfaces/openmp/rosters.h"

/* A roster's members, from one fork on. */
struct seating {
	uint32_t roster;
	uint64_t first_fork;
	OTF2_CommRef team;
	GHashTable *streams; /* Shared by the seatings of one team. */
};

struct rosters {
	GArray *seats;     /* By roster, then fork. */
	GArray *seatings;  /* Likewise. */
	GHashTable *teams; /* By communicator: the first seating with those members. */
};

static void free_seating(void *seating)
{
	g_hash_table_unref(((struct seating *)seating)->streams);
	g_free(seating);
}

struct rosters *rosters_new(void)
{
	struct rosters *rosters = g_new(struct rosters, 1);

	rosters->seats = g_array_new(FALSE, FALSE, sizeof(struct seat_definition));
	rosters->seatings = g_array_new(FALSE, FALSE, sizeof(struct seating));
	rosters->teams = g_hash_table_new_full(NULL, NULL, NULL, free_seating);
	return rosters;
}

void rosters_free(struct rosters *rosters)
{
	g_array_unref(rosters->seats);
	g_array_unref(rosters->seatings);
	g_hash_table_unref(rosters->teams);
	g_free(rosters);
}

void rosters_add_seat(struct rosters *rosters, const struct seat_definition *seat)
{
	g_array_append_vals(rosters->seats, seat, 1);
}

static int compare_forks(uint32_t roster_a, uint64_t fork_a, uint32_t roster_b, uint64_t fork_b)
{
	if (roster_a != roster_b)
		return roster_a < roster_b ? -1 : 1;
	return (fork_a > fork_b) - (fork_a < fork_b);
}

static int compare_seats(const void *left, const void *right)
{
	const struct seat_definition *a = left, *b = right;

	return compare_forks(a->roster, a->first_fork, b->roster, b->first_fork);
}

static void name_workers(const struct rosters *rosters, const struct process *process)
{
	g_autoptr(GHashTable) workers = g_hash_table_new(NULL, NULL);
	unsigned worker_count = 0;

	for (guint i = 0; i < rosters->seats->len; i++) {
		const struct seat_definition *seat =
			&g_array_index(rosters->seats, struct seat_definition, i);

		if (seat->number)
			g_hash_table_add(workers, GUINT_TO_POINTER(seat->stream));
	}
	for (guint i = 0; i < process->tracks->len; i++) {
		struct track *track = process->tracks->pdata[i];
		void *stream = GUINT_TO_POINTER(track->stream);

		if (g_hash_table_contains(workers, stream) && !track->name)
			track->name = g_strdup_printf("OMP thread %u", ++worker_count);
	}
}

static gboolean list_stream(void *number, void *stream, void *list)
{
	g_ptr_array_add(list, stream);
	return FALSE;
}

/* A process that died as a team started leaves seats empty, or with their earlier threads. */
static void add_seating(struct rosters *rosters, const struct process *process,
			GTree *stream_of_number, const struct seat_definition *latest)
{
	g_autoptr(GHashTable) streams = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GPtrArray) seated = g_ptr_array_new();

	g_tree_foreach(stream_of_number, list_stream, seated);
	for (guint i = 0; i < seated->len; i++) {
		void *stream = seated->pdata[i];
		const struct track *track = process_track(process, GPOINTER_TO_UINT(stream));

		if (track && g_hash_table_add(streams, stream))
			g_array_append_val(members, track->location);
	}
	if (!members->len)
		return;

	OTF2_CommRef team = registry_thread_comm(process->conversion->registry,
						 OTF2_PARADIGM_OPENMP, members, process);
	struct seating *first = g_hash_table_lookup(rosters->teams, GUINT_TO_POINTER(team));
	if (!first) {
		first = g_new0(struct seating, 1);
		first->team = team;
		first->streams = g_steal_pointer(&streams);
		g_hash_table_insert(rosters->teams, GUINT_TO_POINTER(team), first);
	}

	struct seating seating = { latest->roster, latest->first_fork, first->team,
				   first->streams };
	g_array_append_val(rosters->seatings, seating);
}

static int compare_numbers(const void *left, const void *right)
{
	return (left > right) - (left < right);
}

void rosters_register(struct rosters *rosters, const struct process *process)
{
	const struct seat_definition *seats = (const void *)rosters->seats->data;
	g_autoptr(GTree) stream_of_number = g_tree_new(compare_numbers);

	g_array_sort(rosters->seats, compare_seats);
	name_workers(rosters, process);
	for (guint i = 0; i < rosters->seats->len; i++) {
		if (i && seats[i].roster != seats[i - 1].roster) {
			g_tree_unref(stream_of_number);
			stream_of_number = g_tree_new(compare_numbers);
		}
		g_tree_insert(stream_of_number, GUINT_TO_POINTER(seats[i].number),
			      GUINT_TO_POINTER(seats[i].stream));
		if (i + 1 == rosters->seats->len || compare_seats(&seats[i], &seats[i + 1]))
			add_seating(rosters, process, stream_of_number, &seats[i]);
	}
}

OTF2_CommRef rosters_team(const struct rosters *rosters, const struct team_begin *begin,
			  uint32_t stream)
{
	const struct seating *seatings = (const void *)rosters->seatings->data;
	guint after = 0;

	for (guint high = rosters->seatings->len; after < high;) {
		guint middle = (after + high) / 2;

		if (compare_forks(seatings[middle].roster, seatings[middle].first_fork,
				  begin->roster, begin->fork) <= 0)
			after = middle + 1;
		else
			high = middle;
	}
	if (!after || seatings[after - 1].roster != begin->roster ||
	    !g_hash_table_contains(seatings[after - 1].streams, GUINT_TO_POINTER(stream)))
		return OTF2_UNDEFINED_COMM;
	return seatings[after - 1].team;
}

uint64_t rosters_ended(const struct rosters *rosters, const struct team_begin *begin)
{
	for (guint i = rosters->seats->len; i--;) {
		const struct seat_definition *seat =
			&g_array_index(rosters->seats, struct seat_definition, i);

		if (seat->roster == begin->roster && seat->number == begin->number &&
		    seat->ended_fork == begin->fork)
			return seat->ended_ticks;
	}
	return 0;
}
