#include "tools/convert/interfaces/annotations/nesting.h"

enum {
	/* Keeps a loop that forgets its ends from costing more with each round. */
	MOST_CARRIED = 16,
	/* A function that returns this soon after a begin only began the region for its caller. */
	HELPER_NS = 100000,
	/* A region is not carried on into so short a rest of its thread. */
	EXIT_NS = 10000000,
};

struct entry {
	struct label *label;
	bool is_scope, ended, carried;
	size_t depth;
	uint64_t serial;
};

void nesting_init(struct nesting *nesting, struct track *track)
{
	*nesting = (struct nesting){ track, g_array_new(FALSE, FALSE, sizeof(struct entry)),
				     g_array_new(FALSE, FALSE, sizeof(struct entry)) };
}

void nesting_clear(struct nesting *nesting)
{
	g_array_unref(nesting->open);
	g_array_unref(nesting->waiting);
}

bool nesting_idle(const struct nesting *nesting)
{
	return !nesting->open->len && !nesting->waiting->len;
}

/* ---- The open regions */

/* `above` is 0 for the innermost. */
static struct entry *open_entry(const struct nesting *nesting, size_t above)
{
	return &g_array_index(nesting->open, struct entry, nesting->open->len - 1 - above);
}

static size_t *open_count(struct nesting *nesting, const struct entry *entry)
{
	return entry->is_scope ? &nesting->open_scopes : &entry->label->name->open;
}

static void push(struct nesting *nesting, struct entry entry)
{
	track_enter(nesting->track, entry.label->region);
	entry.depth = track_depth(nesting->track);
	entry.serial = track_frame_serial(nesting->track, entry.depth);
	++*open_count(nesting, &entry);
	g_array_append_val(nesting->open, entry);
}

static struct entry forget_innermost(struct nesting *nesting)
{
	struct entry entry = *open_entry(nesting, 0);

	*open_count(nesting, &entry) -= !entry.ended;
	g_array_set_size(nesting->open, nesting->open->len - 1);
	return entry;
}

/* Forgets the regions that a jump or an exception has closed, and closes those that have ended. */
static void settle(struct nesting *nesting)
{
	struct track *track = nesting->track;

	while (nesting->open->len) {
		const struct entry *entry = open_entry(nesting, 0);

		if (track_frame_serial(track, entry->depth) == entry->serial) {
			if (!entry->ended || entry->depth < track_depth(track))
				return;
			track_leave(track, entry->label->region);
		}
		forget_innermost(nesting);
	}
}

/* Closes the innermost frame, which must be a region's, to open it again after the next leave. */
static void carry_innermost(struct nesting *nesting)
{
	struct entry entry = forget_innermost(nesting);

	track_unwind(nesting->track, entry.depth - 1);
	entry.carried = true;
	if (!entry.ended && nesting->waiting->len < MOST_CARRIED)
		g_array_prepend_val(nesting->waiting, entry);
}

/* ---- Between records */

static void open_waiting(struct nesting *nesting, bool thread_ends_soon)
{
	for (guint i = 0; i < nesting->waiting->len; i++) {
		struct entry entry = g_array_index(nesting->waiting, struct entry, i);

		if (!entry.carried || !thread_ends_soon)
			push(nesting, entry);
	}
	g_array_set_size(nesting->waiting, 0);
}

/* The number of regions at the top of the stack, if they lie directly on `function`; else 0. */
static size_t regions_in_the_way(const struct nesting *nesting, OTF2_RegionRef function)
{
	size_t depth = track_depth(nesting->track), count = 0;

	while (count < nesting->open->len && open_entry(nesting, count)->depth == depth - count &&
	       !open_entry(nesting, count)->is_scope)
		count++;
	return count && track_frame_region(nesting->track, depth - count) == function ? count : 0;
}

void nesting_step(struct nesting *nesting, const struct record *record, OTF2_RegionRef returning)
{
	struct track *track = nesting->track;
	OTF2_TimeStamp now = track->now, elapsed = now - nesting->since;
	bool returns = returning != OTF2_UNDEFINED_REGION;

	/* First what became due with the previous record, at its time. */
	track->now = nesting->since;
	settle(nesting);
	if (nesting->waiting->len && (!returns || elapsed > HELPER_NS))
		open_waiting(nesting,
			     (!record || record->kind == EVENT_ENDED) && elapsed < EXIT_NS);
	nesting->since = track->now = now;

	for (size_t count = returns ? regions_in_the_way(nesting, returning) : 0; count; count--)
		carry_innermost(nesting);
}

/* ---- Annotations */

void nesting_begin(struct nesting *nesting, struct label *label, bool is_scope)
{
	struct entry entry = { label, is_scope };

	nesting->since = nesting->track->now;
	if (is_scope)
		push(nesting, entry);
	else
		g_array_append_val(nesting->waiting, entry);
}

static bool ends(const struct entry *entry, const struct label_name *name)
{
	return !entry->ended &&
	       (name ? !entry->is_scope && entry->label->name == name : entry->is_scope);
}

bool nesting_end(struct nesting *nesting, const struct label_name *name)
{
	size_t above = 0;

	if (!(name ? name->open : nesting->open_scopes))
		return false;
	while (!ends(open_entry(nesting, above), name))
		above++;

	struct entry *entry = open_entry(nesting, above);
	entry->ended = true;
	--*open_count(nesting, entry);
	if (entry->depth + above == track_depth(nesting->track))
		while (above--)
			carry_innermost(nesting);
	settle(nesting);
	return true;
}
