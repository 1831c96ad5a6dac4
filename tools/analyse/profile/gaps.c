#include "tools/analyse/profile/gaps.h"

void gaps_add(struct gaps *gaps, const struct run *run, const struct event *event)
{
	bool is_inferred = event->kind == EVENT_LEAVE && event->leave.inferred;

	if ((!is_inferred && event->kind != EVENT_RECORDING_OFF) ||
	    !run->threads[event->location->index].selected ||
	    !selection_covers(run->selection, event->time))
		return;

	if (!is_inferred)
		gaps->pauses++;
	else if (event->leave.inferred == INFERRED_CUT_OFF)
		gaps->cut_off++;
	else
		gaps->unwound++;
}

void gaps_share(struct gaps *gaps, struct share *share)
{
	packet_sum(share->delivery.packet, &gaps->unwound);
	packet_sum(share->delivery.packet, &gaps->cut_off);
	packet_sum(share->delivery.packet, &gaps->pauses);
}
