/* Two clocks that exchanged messages both ways leave a range of drifts open. Each clock's rate
 * comes from the reference by the way on which those ranges are narrowest. */
#include "tools/convert/clocks/drift.h"

#include <math.h>

#define LARGEST_DRIFT 0.02
/* What quartz does. It stands for the doubt where messages leave more. */
#define USUAL_DRIFT 100e-6
/* Of a wide range, the smallest drift is taken that is this far inside it. */
#define SAFE_DISTANCE 20e-6

enum {
	SEARCH_STEPS = 70
};

struct exchange {
	const struct route *there, *back;
	double drift; /* The far clock's rate over the near one's, less 1. */
	double doubt;
};

double passages_least_offset(const GArray *passages, double sender_rate, double receiver_rate)
{
	double least = -INFINITY;

	for (guint i = 0; i < passages->len; i++) {
		const struct passage *passage = &g_array_index(passages, struct passage, i);

		least = MAX(least, sender_rate * (double)passage->left -
					   receiver_rate * (double)passage->arrived);
	}
	return least;
}

/* The shortest way there plus the shortest way back. It is concave in the drift. */
static double round_trip(const struct exchange *exchange, double drift)
{
	return -passages_least_offset(exchange->there->passages, 1, 1 + drift) -
	       passages_least_offset(exchange->back->passages, 1 + drift, 1);
}

static double roomiest_drift(const struct exchange *exchange)
{
	double low = -LARGEST_DRIFT, high = LARGEST_DRIFT;

	for (int step = 0; step < SEARCH_STEPS; step++) {
		double third = (high - low) / 3;

		if (round_trip(exchange, low + third) < round_trip(exchange, high - third))
			low += third;
		else
			high -= third;
	}
	return (low + high) / 2;
}

/* The last drift on the way from `inside` to `outside` that leaves room. */
static double edge_of_range(const struct exchange *exchange, double inside, double outside)
{
	for (int step = 0; step < SEARCH_STEPS / 2; step++) {
		double middle = (inside + outside) / 2;

		*(round_trip(exchange, middle) >= 0 ? &inside : &outside) = middle;
	}
	return inside;
}

static void measure(struct exchange *exchange)
{
	double best = roomiest_drift(exchange);
	double low = edge_of_range(exchange, best, -LARGEST_DRIFT);
	double high = edge_of_range(exchange, best, LARGEST_DRIFT);
	double distance = MIN((high - low) / 2, SAFE_DISTANCE);

	exchange->drift = CLAMP(0, low + distance, high - distance);
	exchange->doubt = MAX(exchange->drift - low, high - exchange->drift);
}

/* Returns whether `to` is now known better. */
static bool carry_rate(struct clock_correction *corrections, double *doubts, uint32_t from,
		       uint32_t to, double ratio, double doubt)
{
	if (!(doubts[from] + doubt < doubts[to]))
		return false;
	doubts[to] = doubts[from] + doubt;
	corrections[to].rate = corrections[from].rate * ratio;
	return true;
}

void clocks_fit_drift(const struct evidence *evidence, uint32_t reference,
		      struct clock_correction *corrections, double *doubts)
{
	g_autoptr(GArray) exchanges = g_array_new(FALSE, FALSE, sizeof(struct exchange));

	for (guint i = 0; i < evidence->routes->len; i++) {
		const struct route *route = evidence->routes->pdata[i];
		struct exchange exchange = { route,
					     evidence_route(evidence, route->to, route->from) };

		if (!exchange.back || route->from > route->to)
			continue;
		measure(&exchange);
		g_array_append_val(exchanges, exchange);
	}
	for (uint32_t clock = 0; clock < evidence->clocks; clock++)
		doubts[clock] = clock == reference ? 0 : INFINITY;
	for (bool improved = true; improved;) {
		improved = false;
		for (guint i = 0; i < exchanges->len; i++) {
			const struct exchange *exchange =
				&g_array_index(exchanges, struct exchange, i);
			uint32_t near = exchange->there->from, far = exchange->there->to;

			improved |= carry_rate(corrections, doubts, near, far, 1 + exchange->drift,
					       exchange->doubt);
			improved |= carry_rate(corrections, doubts, far, near,
					       1 / (1 + exchange->drift), exchange->doubt);
		}
	}
	for (uint32_t clock = 0; clock < evidence->clocks; clock++)
		doubts[clock] =
			MIN(doubts[clock], MAX(USUAL_DRIFT, fabs(corrections[clock].rate - 1)));
}
