#include "tools/convert/interfaces/process/family.h"

#include "tools/base/collections.h"

struct child_note {
	struct process *parent;
	unsigned kind;
	struct child_definition child;
};

struct birth {
	OTF2_TimeStamp time;
	struct process *child;
};

struct family {
	struct conversion *conversion;
	GArray *notes;
	GHashTable *images; /* For each pid of each host, a GPtrArray by start. */
	GHashTable *births; /* For each parent, a GArray by time. */
};

struct family *family_new(struct conversion *conversion)
{
	struct family *family = g_new(struct family, 1);

	*family = (struct family){
		conversion,
		g_array_new(FALSE, FALSE, sizeof(struct child_note)),
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)g_ptr_array_unref),
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
	};
	return family;
}

void family_free(struct family *family)
{
	g_array_unref(family->notes);
	g_hash_table_unref(family->images);
	g_hash_table_unref(family->births);
	g_free(family);
}

void family_add(struct family *family, struct process *parent, unsigned kind,
		const struct child_definition *child)
{
	struct child_note note = { parent, kind, *child };

	g_array_append_val(family->notes, note);
}

static char *key_of(const struct process *neighbour, uint32_t pid)
{
	return g_strdup_printf("%u %" G_GINT64_MODIFIER "x %s", pid,
			       neighbour->header->identity.pid_space, neighbour->host);
}

/* The first image with `pid` that started at or after `time`, or the last that started before. */
static struct process *find_image(const struct family *family, const struct process *neighbour,
				  uint32_t pid, OTF2_TimeStamp time, bool after)
{
	g_autofree char *key = key_of(neighbour, pid);
	const GPtrArray *images = g_hash_table_lookup(family->images, key);
	struct process *before = NULL;

	for (guint i = 0; images && i < images->len; i++) {
		struct process *image = images->pdata[i];

		if (image->start >= time)
			return after ? image : before;
		before = image;
	}
	return after ? NULL : before;
}

static void add_image(struct family *family, struct process *process)
{
	const struct process_identity *identity = &process->header->identity;
	char *key = key_of(process, identity->pid);
	GPtrArray *images = g_hash_table_lookup(family->images, key);

	if (images) {
		struct process *previous = images->pdata[images->len - 1];

		if (previous->header->identity.start_time == identity->start_time) {
			previous->successor = process;
			process->creator = previous;
		}
		g_free(key);
	} else {
		g_hash_table_insert(family->images, key, images = g_ptr_array_new());
	}
	g_ptr_array_add(images, process);
}

static void add_birth(struct family *family, struct process *parent, struct process *child,
		      OTF2_TimeStamp time)
{
	GArray *births = g_hash_table_lookup(family->births, parent);
	struct birth birth = { time, child };

	if (!births)
		g_hash_table_insert(family->births, parent,
				    births = g_array_new(FALSE, FALSE, sizeof birth));
	g_array_append_val(births, birth);
	child->creator = parent;
}

static void apply_note(struct family *family, const struct child_note *note)
{
	OTF2_TimeStamp time = process_time(note->parent, note->child.ticks);
	bool started = note->kind == DEFINE_CHILD_STARTED;
	struct process *child = find_image(family, note->parent, note->child.pid, time, started);

	if (!child || child == note->parent)
		return;
	if (started) {
		if (!child->creator &&
		    child_definition_fits(&note->child, child->header->identity.start_time))
			add_birth(family, note->parent, child, time);
	} else if (child->wait_status < 0 && (!child->running || child->unseen)) {
		child->wait_status = note->child.wait_status & 0xffff;
		/* Its open calls lasted until it died, which was at the latest now. */
		if (child->header->state == SPOOL_RUNNING)
			child->end = MAX(child->end, time);
	}
}

static int compare_births(const void *left, const void *right)
{
	const struct birth *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

static void sort_births(void *parent, void *births, void *unused)
{
	g_array_sort(births, compare_births);
}

void family_link(struct family *family)
{
	g_autoptr(GPtrArray) processes = g_ptr_array_new();

	list_extend(processes, family->conversion->everyone);
	g_ptr_array_sort(processes, process_compare_starts);
	for (guint i = 0; i < processes->len; i++)
		if (((struct process *)processes->pdata[i])->traced)
			add_image(family, processes->pdata[i]);
	for (guint i = 0; i < family->notes->len; i++)
		apply_note(family, &g_array_index(family->notes, struct child_note, i));
	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];
		struct process *parent =
			process->creator || !process->traced
				? NULL
				: find_image(family, process, process->header->identity.parent_pid,
					     process->start, false);

		if (parent)
			add_birth(family, parent, process, process->start);
		if (process->creator && (process->creator->header->flags & SPOOL_PLACEHOLDER))
			process->creator = NULL;
	}
	g_hash_table_foreach(family->births, sort_births, NULL);
}

struct process *family_child(const struct family *family, const struct process *parent,
			     uint32_t pid, OTF2_TimeStamp time)
{
	const GArray *births = g_hash_table_lookup(family->births, parent);
	guint after = 0;

	for (guint high = births ? births->len : 0; after < high;) {
		guint middle = (after + high) / 2;

		if (g_array_index(births, struct birth, middle).time <= time)
			after = middle + 1;
		else
			high = middle;
	}
	while (after--) {
		struct process *child = g_array_index(births, struct birth, after).child;

		if (!pid || child->header->identity.pid == pid)
			return child;
	}
	return NULL;
}
