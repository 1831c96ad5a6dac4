#include "tools/export/kernel.h"

struct group_track {
	struct track track;
	uint64_t end; /* Of its latest slice. */
};

static struct group_track *track_of(struct kernel_tracks *tracks, const struct location *location,
				    struct label *group)
{
	if (!tracks->by_group)
		tracks->by_group = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	struct group_track *own = g_hash_table_lookup(tracks->by_group, group);
	if (own)
		return own;

	g_autofree char *name = g_strdup_printf("%s (%s)", location->name, group->text);
	own = g_new0(struct group_track, 1);
	own->track.process = canvas_process_id(location->process);
	own->track.name = canvas_label(tracks->canvas, name);
	own->end = tracks->earliest;
	canvas_add_track(tracks->canvas, &own->track);
	g_hash_table_insert(tracks->by_group, group, own);
	return own;
}

/* Events come as they end, so one that had another inside it is drawn from that one's end. */
static void draw(struct kernel_tracks *tracks, const struct location *location, const char *name,
		 struct step step, uint64_t end)
{
	g_autofree char *group = g_strndup(name, strcspn(name, ":"));
	const char *what = name + strlen(group);

	step.category = canvas_label(tracks->canvas, group);
	step.name = canvas_lasting_label(tracks->canvas, what + strspn(what, ": "));

	struct group_track *own = track_of(tracks, location, step.category);
	step.track = &own->track;
	step.time = CLAMP(step.time, own->end, end);
	own->end = end;
	canvas_draw(tracks->canvas, &step);
	if (step.type == STEP_BEGIN)
		canvas_draw(tracks->canvas, &(struct step){ STEP_END, &own->track, end });
}

static void end_state(struct kernel_tracks *tracks)
{
	const struct event *change = &tracks->change;
	struct argument successor = { 0 };

	if (!change->location || event_cpu_state(change) == CPU_RUNNING)
		return;
	if (change->metric.successor)
		successor = (struct argument){ canvas_lasting_label(tracks->canvas, "next task"),
					       canvas_lasting_label(tracks->canvas,
								    change->metric.successor) };
	draw(tracks, change->location, cpu_state_name(event_cpu_state(change)),
	     (struct step){ STEP_BEGIN, .time = change->time, .arguments = &successor,
			    .argument_count = successor.key != NULL },
	     tracks->latest);
}

bool kernel_tracks_add(struct kernel_tracks *tracks, const struct event *event)
{
	tracks->latest = event->time;
	if (event_kernel_name(event)) {
		uint64_t length = MIN(event->parameter.value, event->time);

		draw(tracks, event->location, event_kernel_name(event),
		     (struct step){ length ? STEP_BEGIN : STEP_INSTANT,
				    .time = event->time - length },
		     event->time);
		return true;
	}
	if (!event_is_cpu_state(event))
		return false;
	end_state(tracks);
	tracks->change = *event;
	return true;
}

void kernel_tracks_finish(struct kernel_tracks *tracks)
{
	end_state(tracks);
	g_clear_pointer(&tracks->by_group, g_hash_table_unref);
}
