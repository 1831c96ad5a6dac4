#include "tools/convert/clocks/evidence.h"

enum {
	/* Larger jobs get fewer stretches, which bounds the memory. */
	STRETCHES_OF_ALL_CLOCKS = 1 << 17,
	MOST_STRETCHES = 1024,
	FEWEST_STRETCHES = 16,
	FIRST_THINNING = 16,
};

static guint hash_route(const void *key)
{
	const struct route *route = key;

	return route->from * 65599 + route->to;
}

static gboolean same_route(const void *left, const void *right)
{
	const struct route *a = left, *b = right;

	return a->from == b->from && a->to == b->to;
}

static void free_stretch(void *stretch)
{
	g_array_unref(((struct stretch *)stretch)->passages);
	g_free(stretch);
}

static void free_route(void *data)
{
	struct route *route = data;

	g_hash_table_unref(route->stretches);
	g_array_unref(route->passages);
	g_free(route);
}

struct evidence *evidence_new(uint32_t clocks, int64_t duration)
{
	struct evidence *evidence = g_new(struct evidence, 1);
	uint32_t stretches =
		CLAMP(STRETCHES_OF_ALL_CLOCKS / clocks, FEWEST_STRETCHES, MOST_STRETCHES);

	*evidence = (struct evidence){ clocks, stretches, duration / stretches + 1,
				       g_ptr_array_new_with_free_func(free_route),
				       g_hash_table_new(hash_route, same_route) };
	return evidence;
}

void evidence_free(struct evidence *evidence)
{
	g_hash_table_unref(evidence->route_set);
	g_ptr_array_unref(evidence->routes);
	g_free(evidence);
}

struct route *evidence_route(const struct evidence *evidence, uint32_t from, uint32_t to)
{
	return g_hash_table_lookup(evidence->route_set, &(struct route){ from, to });
}

static int first_to_leave_first(const void *left, const void *right)
{
	const struct passage *a = left, *b = right;

	if (a->left != b->left)
		return a->left < b->left ? -1 : 1;
	return (a->arrived > b->arrived) - (a->arrived < b->arrived);
}

static bool is_below_line(struct passage middle, struct passage first, struct passage last)
{
	return (__int128)(middle.arrived - first.arrived) * (last.left - first.left) <
	       (__int128)(last.arrived - first.arrived) * (middle.left - first.left);
}

static void thin(GArray *array)
{
	struct passage *passages = (struct passage *)array->data;
	guint kept = 0;

	g_array_sort(array, first_to_leave_first);
	for (guint i = 0; i < array->len; i++) {
		if (kept && passages[kept - 1].left == passages[i].left)
			continue;
		while (kept >= 2 &&
		       !is_below_line(passages[kept - 1], passages[kept - 2], passages[i]))
			kept--;
		passages[kept++] = passages[i];
	}
	g_array_set_size(array, kept);
}

static struct route *add_route(struct evidence *evidence, uint32_t from, uint32_t to)
{
	struct route *route = g_new(struct route, 1);

	*route = (struct route){ from, to, g_hash_table_new_full(NULL, NULL, NULL, free_stretch),
				 g_array_new(FALSE, FALSE, sizeof(struct passage)) };
	g_ptr_array_add(evidence->routes, route);
	g_hash_table_add(evidence->route_set, route);
	return route;
}

static struct stretch *stretch_at(struct route *route, int64_t time, int64_t length)
{
	if (route->latest && time >= route->latest->begin && time < route->latest->end)
		return route->latest;

	void *key = GSIZE_TO_POINTER(time / length);
	if (!(route->latest = g_hash_table_lookup(route->stretches, key))) {
		int64_t begin = time - time % length;

		route->latest = g_new(struct stretch, 1);
		*route->latest =
			(struct stretch){ begin, begin + length,
					  g_array_new(FALSE, FALSE, sizeof(struct passage)),
					  FIRST_THINNING };
		g_hash_table_insert(route->stretches, key, route->latest);
	}
	return route->latest;
}

void evidence_add(struct evidence *evidence, struct reading before, struct reading after)
{
	if (before.clock == after.clock)
		return;

	struct route *route = evidence_route(evidence, before.clock, after.clock)
				      ?: add_route(evidence, before.clock, after.clock);
	struct stretch *stretch = stretch_at(route, after.time, evidence->stretch_length);
	struct passage passage = { before.time, after.time };

	g_array_append_val(stretch->passages, passage);
	if (stretch->passages->len >= stretch->next_thinning) {
		thin(stretch->passages);
		stretch->next_thinning = MAX(FIRST_THINNING, 2 * stretch->passages->len);
	}
}

static void add_to_route(void *key, void *stretch, void *route)
{
	GArray *passages = ((struct stretch *)stretch)->passages;

	thin(passages);
	g_array_append_vals(((struct route *)route)->passages, passages->data, passages->len);
}

static int compare_routes(const void *left, const void *right)
{
	const struct route *a = *(struct route *const *)left, *b = *(struct route *const *)right;

	if (a->from != b->from)
		return a->from < b->from ? -1 : 1;
	return (a->to > b->to) - (a->to < b->to);
}

void evidence_finish(struct evidence *evidence)
{
	/* The fit must not depend on which converter found a route first. */
	g_ptr_array_sort(evidence->routes, compare_routes);
	for (guint i = 0; i < evidence->routes->len; i++) {
		struct route *route = evidence->routes->pdata[i];

		g_hash_table_foreach(route->stretches, add_to_route, route);
		thin(route->passages);
	}
}

static void pack_stretch(void *key, void *stretch, void *packet)
{
	GArray *passages = ((struct stretch *)stretch)->passages;

	thin(passages);
	packet_array(packet, passages);
}

static void pack_route(struct packet *packet, const struct route *route)
{
	packet_number(packet, route->from);
	packet_number(packet, route->to);
	packet_number(packet, g_hash_table_size(route->stretches));
	g_hash_table_foreach(route->stretches, pack_stretch, packet);
}

static void add_packed_route(struct packet *packet, struct evidence *evidence)
{
	g_autoptr(GArray) passages = g_array_new(FALSE, FALSE, sizeof(struct passage));
	uint32_t from = (uint32_t)packet_number(packet, 0), to = (uint32_t)packet_number(packet, 0);

	for (uint64_t stretches = packet_number(packet, 0); stretches; stretches--) {
		packet_array(packet, passages);
		for (guint i = 0; i < passages->len; i++) {
			struct passage passage = g_array_index(passages, struct passage, i);

			evidence_add(evidence, (struct reading){ from, passage.left },
				     (struct reading){ to, passage.arrived });
		}
	}
}

void evidence_carry(struct packet *packet, uint32_t converter, void *data)
{
	struct evidence *evidence = data;
	uint64_t routes = packet_number(packet, evidence->routes->len);

	for (guint i = 0; i < routes; i++) {
		if (packet->received)
			add_packed_route(packet, evidence);
		else
			pack_route(packet, evidence->routes->pdata[i]);
	}
}
