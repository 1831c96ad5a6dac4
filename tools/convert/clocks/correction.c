#include "tools/convert/clocks/correction.h"

double correction_apply(const struct clock_correction *correction, double time)
{
	const GArray *bends = correction->bends;

	time = correction->offset + correction->rate * time;
	if (!bends->len)
		return time;

	double place =
		CLAMP((time - correction->first_bend) / correction->bend_step, 0, bends->len - 1);
	guint index = MIN((guint)place, bends->len - 2);
	const double *around = &g_array_index(bends, double, index);
	return time + around[0] + (around[1] - around[0]) * (place - index);
}
