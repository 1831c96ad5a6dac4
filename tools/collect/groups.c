#include "tools/collect/groups.h"

#include "tools/base/message.h"
#include "tools/base/nearest.h"
#include "tools/collect/tracefs.h"

#include <sys/syscall.h>

const char *syscall_name(int64_t number)
{
	static const char *const names[] = {
#define SYSCALL(name) [__NR_##name] = #name,
#include "syscalls.def"
#undef SYSCALL
	};

	return (uint64_t)number < G_N_ELEMENTS(names) ? names[number] : NULL;
}

static const char *softirq_name(int64_t vector)
{
	static const char *const names[] = { "hi",       "timer",   "net_tx", "net_rx",  "block",
					     "irq_poll", "tasklet", "sched",  "hrtimer", "rcu" };

	return (uint64_t)vector < G_N_ELEMENTS(names) ? names[vector] : NULL;
}

#define PAIR(stem, first) stem first, stem "_exit"
#define VECTOR(name, event)                                             \
	{                                                               \
		"irq", name, PAIR("irq_vectors:" event, "_entry"), true \
	}
#define EXT4(name, event)                                              \
	{                                                              \
		"fs", "ext4 " name, PAIR("ext4:ext4_" event, "_enter") \
	}

/* A kernel may lack any of these. */
const struct probe_row probe_rows[] = {
	{ "sched", "switch", "sched:sched_switch", .detail = "next_comm", .role = PROBE_SWITCH },
	{ "sched", "wake-up", "sched:sched_waking", NULL, true, "pid", .role = PROBE_WAKE },
	{ "sched", "fork", "sched:sched_process_fork" },
	{ "sched", "exit", "sched:sched_process_exit" },
	{ "irq", "interrupt", PAIR("irq:irq_handler", "_entry"), true, "name" },
	{ "irq", "softirq", PAIR("irq:softirq", "_entry"), true, "vec", softirq_name },
	VECTOR("local timer", "local_timer"),
	VECTOR("reschedule", "reschedule"),
	VECTOR("call from another CPU", "call_function_single"),
	{ "syscalls", "", "raw_syscalls:sys_enter", "raw_syscalls:sys_exit", false, "id",
	  syscall_name },
	{ "timers", "hrtimer", PAIR("timer:hrtimer_expire", "_entry"), true },
	{ "timers", "timer", PAIR("timer:timer_expire", "_entry"), true },
	{ "net", "receive on", "net:netif_receive_skb", NULL, true, "name" },
	{ "net", "queue on", "net:net_dev_queue", NULL, true, "name" },
	{ "net", "send on", "net:net_dev_xmit", NULL, true, "name" },
	EXT4("sync", "sync_file"),
	EXT4("unlink", "unlink"),
	EXT4("truncate", "truncate"),
	EXT4("fallocate", "fallocate"),
	EXT4("map blocks", "ext_map_blocks"),
	{ "fs", "xfs sync", "xfs:xfs_file_fsync" },
	{ "fs", "btrfs sync", "btrfs:btrfs_sync_file" },
	{ "fs", "nfs sync", PAIR("nfs:nfs_fsync", "_enter") },
	{ "fs", "direct I/O", "iomap:iomap_dio_rw_begin" },
	{ "fs", "block request", "block:block_rq_issue", NULL, true },
	{ "fs", "block completion", "block:block_rq_complete", NULL, true },
	{ NULL },
};

const struct kernel_group kernel_groups[] = {
	{ "sched", "context switches, wake-ups, forks, exits and who took the CPU" },
	{ "irq", "interrupts and softirqs" },
	{ "syscalls", "system calls" },
	{ "timers", "timers as they expire" },
	{ "net", "packets" },
	{ "fs", "file system and block operations" },
	{ NULL },
};

static bool has_name(GPtrArray *names, const char *name)
{
	return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

/* Without tracefs a tracepoint cannot be checked; the collector then gives the remedy. */
static bool check(const char *word, const char *option, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	for (const struct kernel_group *group = kernel_groups; group->name; group++)
		g_ptr_array_add(names, g_strdup(group->name));
	if (has_name(names, word))
		return true;

	struct tracefs *tracefs = strpbrk(word, ":_") ? tracefs_open(NULL) : NULL;
	bool unchecked = !tracefs && strchr(word, ':');
	if (tracefs)
		tracefs_list(tracefs, names);
	tracefs_close(tracefs);
	if (unchecked || has_name(names, word))
		return true;

	g_autofree char *nearest = nearest_names(word, names);
	return fail(error,
		    "%s names no group or tracepoint \"%s\"; the nearest are %s. The groups are "
		    "sched, irq, syscalls, timers, net and fs, and a tracepoint is SYSTEM:EVENT",
		    option, word, nearest);
}

char *groups_parse(const char *text, const char *option, GError **error)
{
	g_auto(GStrv) words = g_strsplit_set(text, ", \t\r\n", -1);
	g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(g_free);

	for (char **word = words; *word; word++) {
		g_autofree char *name = g_ascii_strdown(*word, -1);

		if (!*name || has_name(chosen, name))
			continue;
		if (!check(name, option, error))
			return NULL;
		g_ptr_array_add(chosen, g_steal_pointer(&name));
	}
	g_ptr_array_add(chosen, NULL);
	return g_strjoinv(",", (char **)chosen->pdata);
}
