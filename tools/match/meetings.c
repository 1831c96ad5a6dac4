#include "tools/match/meetings.h"

#include "tools/base/router.h"

#include <string.h>

struct meetings {
	const struct ranks *ranks;
	size_t record_bytes;
	struct sorter *by_member;
	struct router *by_meeting;
};

struct meetings *meetings_new(const struct ranks *ranks, size_t record_bytes)
{
	struct meetings meetings = { ranks, record_bytes, sorter_new(record_bytes),
				     router_new(ranks, record_bytes) };

	return g_memdup(&meetings, sizeof meetings);
}

void meetings_free(struct meetings *meetings)
{
	sorter_free(meetings->by_member);
	router_free(meetings->by_meeting);
	g_free(meetings);
}

void meetings_add(struct meetings *meetings, struct attendance *record)
{
	record->key =
		(struct sort_key){ (uint64_t)record->group << 32 | record->member, record->order };
	sorter_add(meetings->by_member, record);
}

static void number_calls(struct meetings *meetings)
{
	g_autofree struct attendance *numbered = g_malloc(meetings->record_bytes);
	uint64_t member = UINT64_MAX, number = 0;

	for (const struct attendance *call; (call = sorter_next(meetings->by_member));) {
		number = call->key.major == member ? number + 1 : 0;
		member = call->key.major;
		if (call->begins_round)
			number = (number | UINT32_MAX) + 1;
		memcpy(numbered, call, meetings->record_bytes);
		numbered->key = (struct sort_key){ call->group, number };
		router_add(meetings->by_meeting,
			   (uint32_t)((call->group + number) % ranks_count(meetings->ranks)),
			   numbered);
	}
}

bool meetings_match(struct meetings *meetings, meeting_handler *handle, void *data, GError **error)
{
	g_autoptr(GArray) present = g_array_new(FALSE, FALSE, (guint)meetings->record_bytes);
	const struct attendance *call;

	number_calls(meetings);

	struct sorter *calls = router_deliver(meetings->by_meeting);
	do {
		call = sorter_next(calls);
		if (present->len && (!call || memcmp(present->data, call, sizeof call->key) != 0)) {
			handle(present->data, present->len, data);
			g_array_set_size(present, 0);
		}
	} while (call && g_array_append_vals(present, call, 1));
	return sorter_check(meetings->by_member, error) &&
	       router_check(meetings->by_meeting, error);
}
