#include "tools/analyse/profile/slice_list.h"

enum {
	LEAST_ROOM = 4
};

struct slice_list slice_list_new(guint room)
{
	return (struct slice_list){ g_array_new(FALSE, FALSE, sizeof(struct slice)),
				    MAX(room, LEAST_ROOM), .step = 1 };
}

void slice_list_clear(struct slice_list *slices)
{
	g_array_unref(slices->kept);
}

static void drop_shortest(struct slice_list *slices, guint most)
{
	struct slice *all = (struct slice *)slices->kept->data;

	while (slices->kept->len > most) {
		guint kept = 0;

		slices->shortest += slices->shortest / 2 + 1;
		for (guint i = 0; i < slices->kept->len; i++)
			if (all[i].end - all[i].begin >= slices->shortest)
				all[kept++] = all[i];
		g_array_set_size(slices->kept, kept);
	}
}

void slice_list_add(struct slice_list *slices, struct slice slice)
{
	if (slice.end - slice.begin < slices->shortest)
		return;
	g_array_append_val(slices->kept, slice);
	/* Making more room than is needed keeps this rare. */
	if (slices->kept->len > slices->room)
		drop_shortest(slices, slices->room / 4 * 3);
}

void slice_list_halve(struct slice_list *slices)
{
	drop_shortest(slices, (slices->kept->len + 1) / 2);
}

/* A fixed choice would keep step with a program that takes turns between two functions. */
static struct slice join(struct slice first, struct slice second)
{
	uint64_t weight = first.end - first.begin, both = weight + second.end - second.begin;
	double lot = (double)(second.end * UINT64_C(0x9e3779b97f4a7c15)) / 0x1p64;

	return (struct slice){ second.end - MIN(both, second.end), second.end,
			       lot * (double)both < (double)weight ? first.owner : second.owner,
			       first.detail + second.detail };
}

void slice_list_halve_samples(struct slice_list *slices)
{
	struct slice *all = (struct slice *)slices->kept->data;
	guint count = slices->kept->len;

	for (guint i = 0; i < count; i += 2)
		all[i / 2] = i + 1 < count ? join(all[i], all[i + 1]) : all[i];
	g_array_set_size(slices->kept, (count + 1) / 2);
	slices->step *= 2;
}

void slice_list_add_sample(struct slice_list *slices, struct slice sample)
{
	struct slice *last = slices->kept->len ? &g_array_index(slices->kept, struct slice,
								slices->kept->len - 1)
					       : NULL;

	sample.detail = 1;
	if (last && last->detail < slices->step)
		*last = join(*last, sample);
	else
		g_array_append_val(slices->kept, sample);
	if (slices->kept->len > slices->room)
		slice_list_halve_samples(slices);
}
