#include "tools/analyse/causes/fixes.h"

#include "tools/analyse/causes/gil.h"

/* A time loop is blamed only where no function beneath it explains this part of its loss. */
#define DRIVER_WEIGHT 0.2
/* A suspect gives way to a narrower one that explains this part: in general, of a stage, and of a
 * stage whose source the user may not have. */
#define NARROWER_SHARE 0.8
#define NARROWER_STAGE_SHARE 0.6
#define NARROWER_FOREIGN_SHARE 0.9
/* Totals that differ by less are of the same work. */
#define SAME_WORK 1.05

enum {
	MOST_LOCKS = 2
};

struct chooser {
	const struct mixes *mixes;
	const struct run *run;
	struct examiner *examiner;
	GPtrArray *suspects, *fixes;
	struct diagnosis *diagnoses; /* By suspect. */
	bool *taken;                 /* By portion. */
	double least_saving;
};

static void free_fix(void *data)
{
	struct fix *fix = data;

	g_free(fix->change.removed);
	g_free(fix->change.is_sharer);
	g_free(fix->if_spread.removed);
	g_free(fix->if_spread.is_sharer);
	g_clear_pointer(&fix->reliefs, g_ptr_array_unref);
	g_free(fix);
}

static guint portion_at(const struct suspect *suspect, guint position)
{
	return g_array_index(suspect->portions, guint, position);
}

static const struct mix *mix_of(const struct chooser *chooser, guint portion)
{
	return mixes_at(chooser->mixes, mixes_portion(chooser->mixes, portion)->mix);
}

static double time_of(const struct chooser *chooser, guint portion)
{
	return chooser->taken[portion] ? 0
				       : (double)mix_of(chooser, portion)->total *
						 mixes_portion(chooser->mixes, portion)->share;
}

/* ---- Which of the functions on one call path to blame */

/* Their lists of portions rise. */
static double time_in_both(const struct chooser *chooser, const struct suspect *a,
			   const struct suspect *b)
{
	double time = 0;

	for (guint i = 0, n = 0; i < a->portions->len && n < b->portions->len;) {
		guint left = portion_at(a, i), right = portion_at(b, n);

		time += left == right ? time_of(chooser, left) : 0;
		i += left <= right;
		n += right <= left;
	}
	return time;
}

static bool is_same_work(const struct chooser *chooser, guint one, guint other)
{
	double a = chooser->diagnoses[one].total, b = chooser->diagnoses[other].total;

	return a <= SAME_WORK * b && b <= SAME_WORK * a;
}

/* Of two that hold the same work, the inner is where the time goes, if it has a name. */
static bool is_narrower(const struct chooser *chooser, guint one, guint other)
{
	const struct suspect *a = chooser->suspects->pdata[one],
			     *b = chooser->suspects->pdata[other];

	if (!is_same_work(chooser, one, other))
		return chooser->diagnoses[one].total < chooser->diagnoses[other].total;
	if (a->function && b->function &&
	    suspects_is_unnamed(a->function) != suspects_is_unnamed(b->function))
		return suspects_is_unnamed(b->function);
	return a->depth > b->depth;
}

/* An address in somebody else's program says less than that the whole stage is slow. */
static bool explains_enough(const struct chooser *chooser, guint narrow, guint wide)
{
	const struct region *function =
		((struct suspect *)chooser->suspects->pdata[narrow])->function;
	double share = chooser->diagnoses[narrow].estimate / chooser->diagnoses[wide].estimate;

	if (!remedy_removes_all(chooser->diagnoses[wide].remedy))
		return share >= NARROWER_SHARE;
	if (!function || *function->file)
		return share >= NARROWER_STAGE_SHARE;
	return share >= NARROWER_FOREIGN_SHARE && !suspects_is_unnamed(function);
}

static guint narrow_down(const struct chooser *chooser, guint first)
{
	const struct diagnosis *wide = &chooser->diagnoses[first];
	guint best = first;

	for (guint i = 0; i < chooser->suspects->len; i++) {
		const struct diagnosis *diagnosis = &chooser->diagnoses[i];

		if (diagnosis->remedy && explains_enough(chooser, i, first) &&
		    is_narrower(chooser, i, best) &&
		    time_in_both(chooser, chooser->suspects->pdata[i],
				 chooser->suspects->pdata[first]) >=
			    MIN(diagnosis->total, wide->total) / 2)
			best = i;
	}
	return best;
}

/* The index of the suspect, or -1. */
static int pick(const struct chooser *chooser, double least)
{
	double most = 0;
	int best = -1;

	for (guint i = 0; i < chooser->suspects->len; i++) {
		const struct diagnosis *diagnosis = &chooser->diagnoses[i];
		bool yields = ((const struct suspect *)chooser->suspects->pdata[i])->drives &&
			      diagnosis->remedy != REMEDY_SPEED_UP;
		double score = diagnosis->estimate * (yields ? DRIVER_WEIGHT : 1);

		if (diagnosis->remedy && diagnosis->estimate >= least && score > most) {
			most = score;
			best = (int)i;
		}
	}
	return best < 0 ? -1 : (int)narrow_down(chooser, best);
}

/* The outermost function short of a time loop that holds the same work, and so names its purpose.
 */
static const struct region *find_caller(const struct chooser *chooser, guint picked)
{
	const struct suspect *own = chooser->suspects->pdata[picked], *best = own;

	for (guint i = 0; i < chooser->suspects->len; i++) {
		const struct suspect *other = chooser->suspects->pdata[i];

		if (other->function && !other->drives && !suspects_is_unnamed(other->function) &&
		    other->depth < best->depth && is_same_work(chooser, i, picked) &&
		    time_in_both(chooser, other, own) >= chooser->diagnoses[picked].total / 2)
			best = other;
	}
	return best == own ? NULL : best->function;
}

/* ---- Making a fix */

static void add_to(GHashTable *times, const void *key, double time)
{
	if (key)
		g_hash_table_insert(
			times, (void *)key,
			GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(times, key)) +
					 (size_t)time));
}

static const void *key_with_most(GHashTable *times, double least)
{
	const void *best = NULL;
	GHashTableIter entries;

	g_hash_table_iter_init(&entries, times);
	for (void *key, *time; g_hash_table_iter_next(&entries, &key, &time);) {
		if ((double)GPOINTER_TO_SIZE(time) > least) {
			least = (double)GPOINTER_TO_SIZE(time);
			best = key;
		}
	}
	return best;
}

static struct fix *add_fix(struct chooser *chooser, const struct suspect *suspect,
			   struct diagnosis diagnosis)
{
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
	struct fix *fix = g_new(struct fix, 1);
	double total = 0;

	for (guint i = 0; suspect->portions && i < suspect->portions->len; i++) {
		guint portion = portion_at(suspect, i);
		const struct call_node *node = mixes_portion(chooser->mixes, portion)->node;

		if (mix_of(chooser, portion)->location != diagnosis.culprit)
			continue;

		const struct call_node *function = suspects_function_of(node);
		total += time_of(chooser, portion);
		add_to(functions, function ? function->region : NULL, time_of(chooser, portion));
		add_to(calls, node->is_own_code ? NULL : node->place, time_of(chooser, portion));
	}
	*fix = (struct fix){ diagnosis,
			     suspect->function,
			     suspect->place,
			     key_with_most(functions, total / 4),
			     key_with_most(calls, total / 2),
			     .change.removed = g_new0(float, chooser->mixes->all->len),
			     .most_saving = UINT64_MAX };
	if (fix->inner_function == fix->function)
		fix->inner_function = NULL;
	g_ptr_array_add(chooser->fixes, fix);
	return fix;
}

static void set_sharers(const struct chooser *chooser, struct change *change, uint32_t peers)
{
	change->sharers = peers;
	change->is_sharer = g_new(bool, chooser->run->trace->locations->len);
	for (guint i = 0; i < chooser->run->trace->locations->len; i++)
		change->is_sharer[i] = examiner_is_peer(chooser->examiner, i);
}

static void fix_work(struct chooser *chooser, guint picked)
{
	const struct suspect *suspect = chooser->suspects->pdata[picked];
	struct diagnosis diagnosis = examiner_diagnose(chooser->examiner, suspect, chooser->taken);
	struct fix *fix = add_fix(chooser, suspect, diagnosis);

	fix->caller = find_caller(chooser, picked);
	if (diagnosis.remedy == REMEDY_SPREAD)
		set_sharers(chooser, &fix->change, diagnosis.peers);
	if (diagnosis.remedy == REMEDY_LEVEL) {
		fix->if_spread.removed = g_new0(float, chooser->mixes->all->len);
		set_sharers(chooser, &fix->if_spread, diagnosis.peers);
	}
	for (guint i = 0; i < suspect->portions->len; i++) {
		guint index = portion_at(suspect, i);
		const struct portion *portion = mixes_portion(chooser->mixes, index);

		if (chooser->taken[index])
			continue;
		chooser->taken[index] = true;
		fix->change.removed[portion->mix] +=
			portion->share *
			(float)examiner_part_removed(chooser->examiner,
						     mix_of(chooser, index)->location);
		if (fix->if_spread.removed)
			fix->if_spread.removed[portion->mix] += portion->share;
	}
}

/* ---- Locks */

static struct diagnosis diagnose_hold(const struct chooser *chooser, const struct suspect *suspect,
				      const struct lock *lock)
{
	struct diagnosis diagnosis = { REMEDY_UNLOCK, .culprit = lock->worst->holder };

	for (guint i = 0; i < suspect->portions->len; i++) {
		guint portion = portion_at(suspect, i);

		diagnosis.total += time_of(chooser, portion);
		diagnosis.estimate +=
			mix_of(chooser, portion)->lock == lock ? time_of(chooser, portion) : 0;
	}
	return diagnosis;
}

/* Where no work fills the holds, it is the taking itself that costs. */
static void fix_lock(struct chooser *chooser, const struct lock *lock, uint64_t path_length)
{
	for (guint i = 0; i < chooser->suspects->len; i++)
		chooser->diagnoses[i] = diagnose_hold(chooser, chooser->suspects->pdata[i], lock);

	int picked = pick(chooser, MAX((double)lock->holding / 4, 1));
	struct suspect taking = { .place = lock->worst->holder_place ?: lock->worst->place };
	struct diagnosis diagnosis =
		picked < 0 ? (struct diagnosis){ REMEDY_UNLOCK, .culprit = lock->worst->holder }
			   : chooser->diagnoses[picked];
	struct fix *fix = add_fix(chooser, picked < 0 ? &taking : chooser->suspects->pdata[picked],
				  diagnosis);
	double still_held = picked < 0 ? 0 : MAX((double)lock->holding - diagnosis.estimate, 0);

	fix->change.lock = lock;
	fix->most_saving = (uint64_t)MAX((double)path_length - still_held, 0);
	for (guint i = 0; i < chooser->mixes->portions->len; i++)
		chooser->taken[i] |= mix_of(chooser, i)->lock == lock;
}

static int most_awaited_first(const void *left, const void *right)
{
	const struct lock *a = *(struct lock *const *)left, *b = *(struct lock *const *)right;

	return (a->waiting < b->waiting) - (a->waiting > b->waiting);
}

static void fix_locks(struct chooser *chooser, const struct locks *locks, uint64_t path_length)
{
	g_autoptr(GPtrArray) contended = g_ptr_array_new();

	for (guint i = 0; i < locks->all->len; i++)
		if ((double)((const struct lock *)locks->all->pdata[i])->waiting >=
		    chooser->least_saving)
			g_ptr_array_add(contended, locks->all->pdata[i]);
	g_ptr_array_sort(contended, most_awaited_first);
	for (guint i = 0; i < MIN(contended->len, MOST_LOCKS); i++)
		fix_lock(chooser, contended->pdata[i], path_length);
}

static void fix_gil(struct chooser *chooser, const struct waits *waits, uint64_t path_length)
{
	struct gil_blame blame = gil_blame(chooser->run, waits);

	if ((double)blame.waiting < chooser->least_saving)
		return;

	struct fix *fix = add_fix(
		chooser, &(struct suspect){ blame.function, blame.place },
		(struct diagnosis){ REMEDY_FREE_GIL, .total = (double)blame.waiting,
				    .culprit = blame.holder, .most = (double)blame.for_function });
	fix->change.frees_gil = true;
	fix->most_saving = path_length - MIN(blame.shortest_run, path_length);
}

/* Where threads take turns at the GIL, any of their work looks as if it held the others back. Only
 * the comparison of a rank with other ranks still means something. */
static struct diagnosis diagnose(const struct chooser *chooser, guint suspect,
				 const bool *takes_turns)
{
	struct diagnosis diagnosis = examiner_diagnose(
		chooser->examiner, chooser->suspects->pdata[suspect], chooser->taken);
	const struct process *process =
		diagnosis.remedy ? run_location(chooser->run, diagnosis.culprit)->process : NULL;

	if (process && takes_turns[process->index] &&
	    !(diagnosis.remedy == REMEDY_LEVEL && process->rank != NO_RANK))
		diagnosis.remedy = REMEDY_NONE;
	return diagnosis;
}

GPtrArray *fixes_choose(const struct run *run, const struct mixes *mixes, const struct locks *locks,
			const struct waits *waits, uint64_t path_length, uint64_t least_saving)
{
	g_autoptr(GPtrArray) suspects = suspects_find(run, mixes, least_saving);
	g_autofree struct diagnosis *diagnoses = g_new0(struct diagnosis, suspects->len);
	g_autofree bool *taken = g_new0(bool, mixes->portions->len);
	g_autofree bool *takes_turns = gil_find_bound(run, waits, path_length);
	struct chooser chooser = { mixes,
				   run,
				   examiner_new(run, mixes, locks->dependencies, path_length),
				   suspects,
				   g_ptr_array_new_with_free_func(free_fix),
				   diagnoses,
				   taken,
				   (double)MAX(least_saving, 1) };

	fix_gil(&chooser, waits, path_length);
	fix_locks(&chooser, locks, path_length);
	while (chooser.fixes->len < MOST_FIXES) {
		for (guint i = 0; i < suspects->len; i++)
			diagnoses[i] = diagnose(&chooser, i, takes_turns);

		int picked = pick(&chooser, chooser.least_saving);
		if (picked < 0)
			break;
		fix_work(&chooser, picked);
	}
	examiner_free(chooser.examiner);
	return chooser.fixes;
}
