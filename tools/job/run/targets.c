#include "tools/job/run/targets.h"

#include "tools/attach/glimpse.h"
#include "tools/base/message.h"
#include "tools/job/lifetime/procfs.h"

#include <stdlib.h>
#include <unistd.h>

static struct target describe(const struct process_identity *identity)
{
	size_t size = 0;
	g_autofree char *text = procfs_read(identity->pid, "environ", &size);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	struct target target = { *identity };

	for (size_t at = 0; at < size; at += strlen(text + at) + 1)
		g_ptr_array_add(entries, text + at);
	g_ptr_array_add(entries, NULL);
	target.rank = starter_rank_in((char **)entries->pdata, &target.launch);
	return target;
}

static bool has_mpi(uint32_t pid)
{
	g_autofree char *maps = procfs_read(pid, "maps", NULL);

	return maps && strstr(maps, "/libmpi");
}

static GArray *list_processes(void)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct process_identity));
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
	struct process_identity identity;

	for (const char *name; proc && (name = g_dir_read_name(proc));)
		if (g_ascii_isdigit(*name) &&
		    procfs_identify((uint32_t)strtoul(name, NULL, 10), &identity))
			g_array_append_val(all, identity);
	return all;
}

/* A script that starts a rank has its variables too, and so have the rank's own children. */
static void add_ranks_beneath(GArray *targets, const GArray *all, uint32_t parent)
{
	g_autoptr(GArray) parents =
		g_array_append_val(g_array_new(FALSE, FALSE, sizeof parent), parent);

	for (guint next = 0; next < parents->len; next++) {
		for (guint i = 0; i < all->len; i++) {
			const struct process_identity *child =
				&g_array_index(all, struct process_identity, i);

			if (child->parent_pid != g_array_index(parents, uint32_t, next))
				continue;

			struct target target = describe(child);
			if (target.rank.ranks && has_mpi(child->pid))
				g_array_append_val(targets, target);
			else
				g_array_append_val(parents, child->pid);
		}
	}
}

static bool add_named(GArray *targets, const GArray *all, const char *word, GError **error)
{
	g_autofree char *number = g_strstrip(g_strdup(word));
	struct process_identity identity;
	guint earlier = targets->len;
	guint64 pid;

	if (!g_ascii_string_to_unsigned(number, 10, 1, INT32_MAX, &pid, NULL))
		return fail(error, "\"%s\" is no process id; `pgrep -u $USER NAME` finds one",
			    word);
	if (!procfs_identify((uint32_t)pid, &identity) || pid == (guint64)getpid())
		return fail(error, "there is no process %s on this host", number);

	g_autofree char *status = procfs_read(identity.pid, "status", NULL),
			*name = procfs_read(identity.pid, "comm", NULL);
	const char *group = status ? strstr(status, "\nTgid:") : NULL;
	if (group)
		procfs_identify((uint32_t)strtoul(group + strlen("\nTgid:"), NULL, 10), &identity);

	struct target target = describe(&identity);
	if (!target.rank.ranks || !has_mpi(identity.pid))
		add_ranks_beneath(targets, all, identity.pid);
	if (targets->len > earlier)
		return true;
	if (!g_strcmp0(name, "srun\n"))
		return fail(error, "the ranks of srun are not its children; give their own ids, "
				   "which `scontrol listpids` lists on their host");
	g_array_append_val(targets, target);
	return true;
}

static int by_pid(const void *left, const void *right)
{
	return (int)(((const struct target *)left)->identity.pid -
		     ((const struct target *)right)->identity.pid);
}

GArray *targets_find(char *const *words, GError **error)
{
	g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(struct target)),
			  all = list_processes();

	for (; *words; words++)
		if (!add_named(targets, all, *words, error))
			return NULL;
	g_array_sort(targets, by_pid);
	for (guint i = targets->len; i--;) {
		const struct target *target = &g_array_index(targets, struct target, i);

		if (i && !by_pid(target - 1, target)) {
			g_array_remove_index(targets, i);
		} else if (!glimpse_is_allowed(target->identity.pid, error)) {
			g_prefix_error(error,
				       "cannot attach to process %u: ", target->identity.pid);
			return NULL;
		}
	}
	return g_steal_pointer(&targets);
}
