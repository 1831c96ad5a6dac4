#include "tools/analyse/io/folders.h"

#include <stdio.h>
#include <string.h>

static guint hash_use(const void *key)
{
	const struct folder_use *use = key;

	return g_direct_hash(use->folder) * 31 + use->place->index;
}

static gboolean same_use(const void *left, const void *right)
{
	const struct folder_use *a = left, *b = right;

	return a->folder == b->folder && a->place == b->place;
}

void folders_init(struct folders *folders)
{
	*folders = (struct folders){ g_ptr_array_new_with_free_func(g_free),
				     g_hash_table_new(hash_use, same_use),
				     g_string_chunk_new(BUFSIZ), g_string_new(NULL) };
}

void folders_clear(struct folders *folders)
{
	g_hash_table_unref(folders->set);
	g_ptr_array_unref(folders->uses);
	g_string_chunk_free(folders->names);
	g_string_free(folders->scratch, TRUE);
}

static struct folder_use *use_of(struct folders *folders, const char *folder,
				 const struct place *place)
{
	struct folder_use wanted = { g_string_chunk_insert_const(folders->names, folder), place };
	struct folder_use *use = g_hash_table_lookup(folders->set, &wanted);

	if (!use) {
		g_ptr_array_add(folders->uses, use = g_memdup(&wanted, sizeof wanted));
		g_hash_table_add(folders->set, use);
	}
	return use;
}

void folder_use_add(struct folder_use *sum, const struct folder_use *part)
{
	sum->calls += part->calls;
	sum->failures += part->failures;
	sum->time += part->time;
	sum->processes = MAX(sum->processes, part->processes);
	moment_keep_longest(&sum->longest, part->longest);
}

void folders_add(struct folders *folders, const struct run *run, const struct event *event,
		 const char *path, bool failed)
{
	if (!io_path_is_on_disk(path) || !selection_covers(run->selection, event->time))
		return;
	g_string_truncate(folders->scratch, 0);
	g_string_append_len(folders->scratch, path, MAX(strrchr(path, '/') - path, 1));

	const struct place *place =
		calltree_node(run->tree, io_outer_call(event->frame)->tag)->place;
	struct folder_use *use = use_of(folders, folders->scratch->str, place);
	struct moment moment = { selection_clamp(run->selection, event->frame->entered),
				 event->time, event->location->index };
	uint32_t process = event->location->process->index;

	use->processes += !use->processes || use->latest_process != process;
	use->latest_process = process;
	folder_use_add(use,
		       &(struct folder_use){
			       .calls = 1, failed, moment.end - moment.begin, .longest = moment });
}

void folders_share(struct folders *folders, struct share *share)
{
	struct folder_use part;

	for (guint i = 0; delivery_item(&share->delivery, folders->uses, i, &part, sizeof part);
	     i++) {
		share_text(share, &part.folder);
		share_place(share, &part.place);
		if (!share_receives(share))
			continue;

		struct folder_use *use = use_of(folders, part.folder, part.place);
		part.processes += use->processes;
		folder_use_add(use, &part);
	}
}
