#include "wrappers/openmp/teams.h"

#include "wrappers/openmp/constructs.h"

/* See shim/format/openmp.h. Each seat is written only by the thread that sits in it. */
struct roster {
	struct roster *next;
	uint32_t id, level, size;
	struct seat {
		uint32_t stream;
		struct seat_definition *definition;
	} seats[];
};

static uint32_t last_roster;

static void forget_rosters(void)
{
	last_roster = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_rosters);

static struct roster *find_roster(struct openmp_thread *master, uint32_t level, uint32_t size)
{
	struct roster *roster = __atomic_load_n(&master->rosters, __ATOMIC_ACQUIRE);

	while (roster && (roster->level != level || roster->size != size))
		roster = roster->next;
	return roster;
}

static struct roster *roster_of(const struct fork *fork, uint32_t size)
{
	struct openmp_thread *master = fork->master;
	/* A recursion may nest teams of one without end, and they are all the same. */
	uint32_t level = size > 1 ? fork->level : 0;
	struct roster *roster = find_roster(master, level, size);

	if (likely(roster))
		return roster;

	size_t bytes = sizeof *roster + size * sizeof *roster->seats;
	process_lock();
	if (!(roster = find_roster(master, level, size)) &&
	    (roster = bytes < SPOOL_UNIT ? arena_take(bytes) : memory_map(bytes))) {
		*roster = (struct roster){ master->rosters, ++last_roster, level, size };
		__atomic_store_n(&master->rosters, roster, __ATOMIC_RELEASE);
	}
	process_unlock();
	return roster;
}

struct fork *team_fork(const void *code, unsigned requested)
{
	struct openmp_thread *self = openmp_thread();
	struct fork *fork = self ? self->spare_forks ?: arena_take(sizeof *fork) : NULL;

	if (!fork)
		return NULL;
	self->spare_forks = fork->next;
	*fork = (struct fork){ .code = code,
			       .master = self,
			       .stream = openmp_stream(),
			       .number = ++self->last_fork,
			       .level = self->team_depth,
			       .next = self->open_forks };
	self->open_forks = fork;
	if (fork->stream)
		stream_put_word(fork->stream, EVENT_OPENMP_FORK, requested & RECORD_MAX_ARGUMENT,
				clock_ticks());
	return fork;
}

static void take_seat(struct frame *frame, struct fork *fork, unsigned size)
{
	struct stream *stream = gate_pass();
	struct roster *roster = stream && frame->number < size ? roster_of(fork, size) : NULL;

	if (!roster)
		return;

	struct seat *seat = &roster->seats[frame->number];
	if (unlikely(seat->stream != stream->id)) {
		struct seat_definition definition = { roster->id, frame->number, stream->id,
						      .first_fork = fork->number };

		*seat = (struct seat){ stream->id, definition_put(DEFINE_OPENMP_SEAT, &definition,
								  sizeof definition, NULL, 0) };
	}
	if (!frame->number)
		fork->roster = roster;
	frame->team.stream = stream;
	frame->team.seat = seat->definition;
	frame->team.fork = fork->number;

	struct team_begin begin = { roster->id, frame->number, fork->number };
	stream_put(stream, EVENT_OPENMP_TEAM_BEGIN, &begin, sizeof begin, clock_ticks());
}

void team_begin(struct fork *fork, unsigned number, unsigned size)
{
	if (number)
		frames_catch_up();

	struct frame *frame = frames_push(FRAME_TEAM);
	if (!frame)
		return;
	frame->code = fork->code;
	frame->number = number;
	if (fork->stream)
		take_seat(frame, fork, size);
	frame_enter(frame, &openmp_parallel, fork->code);
	if (fork->work)
		frames_enter(FRAME_WORK, fork->work, fork->code);
}

void team_arrive(void)
{
	struct frame *team = frames_find(FRAME_TEAM);

	if (!team)
		return;
	/* A cancellation jumps to the end of the region from within its constructs. */
	if (team != frames_top())
		frames_close(team + 1);
	frames_enter(FRAME_WAIT, &openmp_implicit_barrier, team->code);
}

void team_join(void)
{
	struct openmp_thread *self = openmp_self;
	struct fork *fork = self ? self->open_forks : NULL;
	uint64_t time = clock_ticks();

	if (!fork)
		return;
	for (uint32_t number = 1; fork->roster && number < fork->roster->size; number++) {
		struct seat_definition *seat = fork->roster->seats[number].definition;

		if (seat) {
			seat->ended_ticks = time;
			__atomic_store_n(&seat->ended_fork, fork->number, __ATOMIC_RELEASE);
		}
	}
	while (self->team_depth > fork->level)
		frames_close_at(frames_find(FRAME_TEAM), time);
	if (fork->stream)
		stream_put_word(fork->stream, EVENT_OPENMP_JOIN, 0, time);
	self->open_forks = fork->next;
	fork->next = self->spare_forks;
	self->spare_forks = fork;
}
