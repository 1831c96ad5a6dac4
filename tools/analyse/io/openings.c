#include "tools/analyse/io/openings.h"

/* A file's latest opening. */
struct latest {
	struct opening_site *site;
	uint32_t process;
};

void openings_init(struct openings *openings)
{
	*openings = (struct openings){ g_ptr_array_new_with_free_func(g_free),
				       g_hash_table_new(NULL, NULL),
				       g_array_new(FALSE, TRUE, sizeof(struct latest)) };
}

void openings_clear(struct openings *openings)
{
	g_ptr_array_unref(openings->sites);
	g_hash_table_unref(openings->by_place);
	g_array_unref(openings->latest);
}

static struct opening_site *site_at(struct openings *openings, const struct place *place,
				    const struct io_file *file)
{
	struct opening_site *site = g_hash_table_lookup(openings->by_place, place);

	if (!site) {
		site = g_memdup(&(struct opening_site){ place, .file = file }, sizeof *site);
		g_ptr_array_add(openings->sites, site);
		g_hash_table_insert(openings->by_place, (void *)place, site);
	}
	site->has_other_files |= site->file != file;
	return site;
}

static void count_open(struct opening_site *site, const struct event *event, bool is_again)
{
	const struct communicator *group = event->io.handle->communicator;
	uint32_t process = event->location->process->index;

	site->opens++;
	site->reopens += is_again;
	site->creations +=
		!is_again && event->io.creates && (!group || group->is_self || group->size == 1);
	site->processes += !site->processes || site->latest_process != process;
	site->latest_process = process;
}

void openings_add(struct openings *openings, const struct run *run, const struct event *event,
		  const struct io_file *file)
{
	const struct frame *call = io_outer_call(event->frame);
	uint32_t process = event->location->process->index;

	if (openings->call.site || !call ||
	    call->region->role != OTF2_REGION_ROLE_FILE_IO_METADATA ||
	    !selection_covers(run->selection, event->time))
		return;
	if (file->index >= openings->latest->len)
		g_array_set_size(openings->latest, file->index + 1);

	struct latest *latest = &g_array_index(openings->latest, struct latest, file->index);
	if (latest->process != process)
		*latest = (struct latest){ NULL, process };
	if (event->kind == EVENT_IO_OPEN) {
		bool is_again = latest->site;

		latest->site = site_at(openings, calltree_node(run->tree, call->tag)->place, file);
		count_open(latest->site, event, is_again);
	}
	openings->call.site = latest->site;
	openings->call.file = file;
	openings->call.depth = call->depth;
}

void openings_leave(struct openings *openings, const struct run *run, const struct event *event)
{
	if (event->frame->depth > openings->call.depth)
		return;

	struct opening_site *site = g_steal_pointer(&openings->call.site);
	struct moment moment = { selection_clamp(run->selection, event->frame->entered),
				 selection_clamp(run->selection, event->time),
				 event->location->index };

	site->time += moment.end - moment.begin;
	if (moment_keep_longest(&site->longest, moment))
		site->file = openings->call.file;
}

void openings_share(struct openings *openings, struct share *share, const GPtrArray *files)
{
	struct opening_site part;

	for (guint i = 0; delivery_item(&share->delivery, openings->sites, i, &part, sizeof part);
	     i++) {
		share_place(share, &part.place);
		share_member(share, files, part.file);
		if (!share_receives(share))
			continue;

		struct opening_site *site = site_at(openings, part.place, part.file);
		site->opens += part.opens;
		site->time += part.time;
		site->reopens += part.reopens;
		site->creations += part.creations;
		site->processes += part.processes;
		site->has_other_files |= part.has_other_files;
		if (moment_keep_longest(&site->longest, part.longest))
			site->file = part.file;
	}
}
