#include "tools/analyse/causes/causes.h"

enum {
	LEAST_SAVING_PART = 100, /* Of the critical path. */
	LEAST_SAVING = 100000,   /* In ns. Less is lost in the noise of any run. */
	LEAST_STALL_PART = 8,    /* Of the usual relief. */
};

static int largest_saving_first(const void *left, const void *right)
{
	const struct fix *a = *(struct fix *const *)left, *b = *(struct fix *const *)right;

	return (a->saving < b->saving) - (a->saving > b->saving);
}

static void keep_the_worthwhile(GPtrArray *fixes, uint64_t least)
{
	g_ptr_array_sort(fixes, largest_saving_first);
	while (fixes->len && ((const struct fix *)fixes->pdata[fixes->len - 1])->saving < least)
		g_ptr_array_remove_index(fixes, fixes->len - 1);
}

struct trial {
	const struct run *run;
	const struct mixes *mixes;
	const struct critical_path *path;
	struct change changes[MOST_SCENARIOS];
	struct scenario scenarios[MOST_SCENARIOS];
};

static bool run_trial(struct trial *trial, guint count, GError **error)
{
	return !count || replay(trial->run, trial->mixes, trial->path, trial->changes,
				trial->scenarios, count, error);
}

static bool try_each_alone(struct trial trial, const GPtrArray *fixes, GError **error)
{
	guint count = 0;

	for (guint i = 0; i < fixes->len; i++) {
		const struct fix *fix = fixes->pdata[i];

		trial.changes[count++] = fix->change;
		if (fix->if_spread.removed)
			trial.changes[count++] = fix->if_spread;
	}
	for (guint i = 0; i < count; i++)
		trial.scenarios[i].changes = 1U << i;
	if (!run_trial(&trial, count, error))
		return false;

	const struct scenario *next = trial.scenarios;
	for (guint i = 0; i < fixes->len; i++) {
		struct fix *fix = fixes->pdata[i];

		fix->least_stall = next->usual_relief / LEAST_STALL_PART + 1;
		fix->saving = MIN(next->saving, fix->most_saving);
		next++;
		if (fix->if_spread.removed)
			fix->saving_if_spread = next++->saving;
	}
	return true;
}

/* Each also runs alone once more, to list whom it holds up. */
static bool try_them_in_turn(struct trial trial, const GPtrArray *fixes, GError **error)
{
	struct scenario *alone = trial.scenarios, *in_turn = alone + fixes->len;
	uint64_t promised = 0;

	for (guint i = 0; i < fixes->len; i++) {
		const struct fix *fix = fixes->pdata[i];

		trial.changes[i] = fix->change;
		alone[i] = (struct scenario){ 1U << i, fix->least_stall, fix->diagnosis.culprit };
		in_turn[i].changes = (2U << i) - 1;
	}

	bool whole = run_trial(&trial, 2 * fixes->len, error);
	for (guint i = 0; i < fixes->len; i++) {
		struct fix *fix = fixes->pdata[i];
		uint64_t saving =
			MIN(fix->saving, in_turn[i].saving - MIN(promised, in_turn[i].saving));

		fix->saving_if_spread = (uint64_t)((double)fix->saving_if_spread * (double)saving /
						   (double)fix->saving);
		fix->saving = saving;
		fix->reliefs = alone[i].reliefs;
		promised += saving;
	}
	return whole;
}

GPtrArray *causes_find(const struct run *run, const struct mixes *mixes, const struct locks *locks,
		       const struct waits *waits, const struct critical_path *path, GError **error)
{
	uint64_t least = MAX(path->length / LEAST_SAVING_PART, LEAST_SAVING);
	g_autoptr(GPtrArray) fixes = fixes_choose(run, mixes, locks, waits, path->length, least);
	const struct trial trial = { run, mixes, path };

	if (!try_each_alone(trial, fixes, error))
		return NULL;
	keep_the_worthwhile(fixes, least);
	if (!try_them_in_turn(trial, fixes, error))
		return NULL;
	keep_the_worthwhile(fixes, least);
	return g_steal_pointer(&fixes);
}
