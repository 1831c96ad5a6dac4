#include "tools/match/overlaps.h"

#include <string.h>

struct open_meeting {
	GArray *calls;
	uint64_t first_left;
};

static void free_meeting(void *meeting)
{
	g_array_unref(((struct open_meeting *)meeting)->calls);
	g_free(meeting);
}

/* Drops the members that had left by the time of `call`. Returns whether there were any. */
static bool drop_departed(struct open_meeting *meeting, const struct attendance *call,
			  struct stay (*stay_of)(const void *record))
{
	size_t bytes = g_array_get_element_size(meeting->calls);
	guint kept = 0, count = meeting->calls->len;

	if (meeting->first_left > call->order)
		return false;
	meeting->first_left = UINT64_MAX;
	for (guint i = 0; i < count; i++) {
		const struct attendance *member = (const void *)(meeting->calls->data + i * bytes);

		if (member->member == call->member || stay_of(member).left < call->order)
			continue;
		meeting->first_left = MIN(meeting->first_left, stay_of(member).left);
		memmove(meeting->calls->data + kept++ * bytes, member, bytes);
	}
	g_array_set_size(meeting->calls, kept);
	return kept < count;
}

uint64_t overlaps_match(struct sorter *calls, size_t record_bytes,
			struct stay (*stay_of)(const void *record), meeting_handler *handle,
			void *data)
{
	g_autoptr(GHashTable) by_group = g_hash_table_new_full(NULL, NULL, NULL, free_meeting);
	uint64_t incomplete = 0;

	for (const struct attendance *call; (call = sorter_next(calls));) {
		void *group = GUINT_TO_POINTER(call->group);
		struct open_meeting *meeting = g_hash_table_lookup(by_group, group);

		if (!meeting) {
			meeting = g_new(struct open_meeting, 1);
			*meeting = (struct open_meeting){
				g_array_new(FALSE, FALSE, (guint)record_bytes), UINT64_MAX
			};
			g_hash_table_insert(by_group, group, meeting);
		}
		incomplete += drop_departed(meeting, call, stay_of);
		meeting->first_left = MIN(meeting->first_left, stay_of(call).left);
		g_array_append_vals(meeting->calls, call, 1);
		if (meeting->calls->len >= stay_of(call).size) {
			handle(meeting->calls->data, meeting->calls->len, data);
			g_hash_table_remove(by_group, group);
		}
	}
	return incomplete + g_hash_table_size(by_group);
}
