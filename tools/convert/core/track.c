#include "tools/convert/core/track.h"

#include "tools/spool/reader.h"

struct track *track_new(struct process *process, enum stream_kind kind)
{
	struct track *track = g_new0(struct track, 1);

	track->process = process;
	track->kind = kind;
	track->type = OTF2_LOCATION_TYPE_CPU_THREAD;
	track->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
	track->counters = g_array_new(FALSE, FALSE, sizeof(struct chunk));
	track->counted = g_array_new(FALSE, FALSE, sizeof(struct counted_calls));
	track->inside = track->inside_function = OTF2_UNDEFINED_REGION;
	return track;
}

void track_free(struct track *track)
{
	g_array_unref(track->chunks);
	g_array_unref(track->counters);
	g_array_unref(track->counted);
	g_free(track->name);
	g_free(track->context);
	g_free(track->device);
	g_free(track);
}
