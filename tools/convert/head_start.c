#include "tools/convert/head_start.h"

#include "tools/base/descriptors.h"
#include "tools/base/own_files.h"
#include "tools/convert/clocks/clocks.h"
#include "tools/convert/conversion.h"
#include "tools/convert/core/replay.h"
#include "tools/convert/core/takeover.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHORTEST_PAUSE_SECONDS 0.005
#define LONGEST_PAUSE_SECONDS 60.0
#define GIVE_UP (-1.0)

enum {
	PAUSE_PER_LOAD = 4, /* So loading takes at most a fifth of the time. */
	/* Each track that is begun holds a descriptor and 4 MiB until the end. */
	MOST_TRACKS = 16,
};

struct head_start {
	struct conversion *latest; /* The last round's, with the archive; or NULL. */
	struct symbols *symbols;   /* While no conversion has them. They outlast a fresh start. */
	int draft;                 /* The archive's folder, or -1. */
	double pause_after_fresh_start;
};

struct head_start *head_start_new(void)
{
	struct head_start *head_start = g_new(struct head_start, 1);

	*head_start = (struct head_start){ .draft = -1,
					   .pause_after_fresh_start = SHORTEST_PAUSE_SECONDS };
	return head_start;
}

bool head_start_has_draft(const struct head_start *head_start)
{
	struct stat status;

	return !fstat(head_start->draft, &status) && status.st_nlink;
}

static void close_draft(struct head_start *head_start)
{
	if (head_start->draft >= 0)
		close(head_start->draft);
	head_start->draft = -1;
}

void head_start_drop(struct head_start *head_start)
{
	struct conversion *latest = g_steal_pointer(&head_start->latest);

	if (!latest)
		return;
	replay_abandon(latest);
	archive_abandon(latest->archive);
	close_draft(head_start);
	head_start->symbols = g_steal_pointer(&latest->symbols);
	conversion_free(latest);
}

/* Returns false, with the earlier round as it was, if the two do not agree. */
static bool take_over(struct head_start *head_start, struct conversion *conversion)
{
	struct conversion *earlier = head_start->latest;

	conversion->archive = earlier->archive;
	conversion->registry = earlier->registry;
	conversion->symbols = earlier->symbols;
	conversion_load(conversion);

	bool agrees = !archive_failed(earlier->archive) && takeover(conversion, earlier);
	struct conversion *loser = agrees ? earlier : conversion;

	loser->archive = NULL;
	loser->registry = NULL;
	loser->symbols = NULL;
	if (agrees) {
		conversion_free(earlier);
		head_start->latest = conversion;
		conversion_prepare(conversion);
	}
	return agrees;
}

static bool start_afresh(struct head_start *head_start, struct conversion *conversion)
{
	g_autofree char *draft =
		g_build_filename(conversion->request->output, ARCHIVE_DRAFT_FOLDER, NULL);

	if (!conversion_start_archive(conversion, NULL)) {
		conversion_free(conversion);
		return false;
	}
	head_start->draft = open(draft, O_PATH | O_CLOEXEC);
	head_start->latest = conversion;
	conversion->symbols = g_steal_pointer(&head_start->symbols) ?: symbols_new();
	conversion_load(conversion);
	if (conversion->needs_whole_job)
		return false;
	conversion_prepare(conversion);
	return true;
}

/* A ring overwrites its chunks, and a collector's events come to be merged in only later. */
static bool can_start_early(const struct conversion *conversion)
{
	const GPtrArray *lists[] = { conversion->everyone, conversion->placeholders };

	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
		for (guint i = 0; i < lists[list]->len; i++)
			if (((const struct process *)lists[list]->pdata[i])->header->flags &
			    (SPOOL_RING | SPOOL_COLLECTOR))
				return false;
	return conversion->everyone->len;
}

static double wait_longer_each_time(struct head_start *head_start)
{
	return head_start->pause_after_fresh_start =
		       MIN(2 * head_start->pause_after_fresh_start, LONGEST_PAUSE_SECONDS);
}

static double advance(struct head_start *head_start, const struct convert_request *request,
		      const _Atomic bool *may_go_on)
{
	g_autoptr(GTimer) timer = g_timer_new();
	bool all_read;
	struct conversion *conversion = conversion_open(request, &all_read);

	if (!all_read || !can_start_early(conversion)) {
		conversion_free(conversion);
		return GIVE_UP;
	}
	if (head_start->latest && !take_over(head_start, conversion)) {
		bool has_failed = archive_failed(head_start->latest->archive);

		conversion_free(conversion);
		head_start_drop(head_start);
		return has_failed ? GIVE_UP : wait_longer_each_time(head_start);
	}
	if (!head_start->latest && !start_afresh(head_start, conversion))
		return GIVE_UP;

	double load = g_timer_elapsed(timer, NULL);
	replay_ahead(conversion, descriptors_for_threads(MOST_TRACKS), may_go_on);
	if (conversion->needs_whole_job)
		return GIVE_UP;
	return MAX(0, SHORTEST_PAUSE_SECONDS + (1 + PAUSE_PER_LOAD) * load -
			      g_timer_elapsed(timer, NULL));
}

double head_start_advance(struct head_start *head_start, const struct convert_request *request,
			  const _Atomic bool *may_go_on)
{
	double pause = advance(head_start, request, may_go_on);

	if (pause < 0)
		head_start_drop(head_start);
	return pause;
}

bool head_start_hand_over(struct head_start *head_start, struct conversion *conversion)
{
	if (!head_start_has_draft(head_start) || !can_start_early(conversion) ||
	    !take_over(head_start, conversion)) {
		head_start_drop(head_start);
		return false;
	}
	head_start->latest = NULL;
	close_draft(head_start);
	return true;
}
