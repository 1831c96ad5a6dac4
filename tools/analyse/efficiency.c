#include "tools/analyse/efficiency.h"

struct efficiency efficiency_of(const struct analysis *analysis, enum efficiency_scope scope)
{
	bool is_mpi = analysis->trace->ranks->len > 0;
	uint64_t begin = UINT64_MAX, end = 0, sum = 0, most = 0;
	uint32_t members = 0;

	for (guint i = 0; i < analysis->trace->locations->len; i++) {
		const struct thread_summary *thread = &analysis->threads[i];
		bool is_main = thread->location->thread == 0;
		uint64_t useful = useful_time(thread->work_spent);

		if (!thread->selected || !thread->has_events || thread->is_helper)
			continue;
		if (scope == EFFICIENCY_OF_RANKS && !(is_mpi && is_main))
			continue;
		if (scope == EFFICIENCY_OF_RANKS)
			useful += thread->work_spent[ACTIVITY_SYNC];
		if (is_main || !is_mpi) {
			begin = MIN(begin, thread->work_begin);
			end = MAX(end, thread->work_end);
		}
		sum += useful;
		most = MAX(most, useful);
		members++;
	}

	uint64_t elapsed = MAX(most, selection_overlap(analysis->selection, begin, end));
	struct efficiency efficiency = {
		.load_balance = most ? (double)sum / members / (double)most : 1,
		.communication = elapsed ? (double)most / (double)elapsed : 1,
		.members = members,
	};
	efficiency.parallel = efficiency.load_balance * efficiency.communication;
	return efficiency;
}
