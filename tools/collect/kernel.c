#include "tools/collect/kernel.h"

#include "shim/format/identity.h"
#include "tools/base/text.h"
#include "tools/collect/probes.h"
#include "tools/otf2/vocabulary.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
	SWITCHES_BUFFER = 256 << 10,
	TRACEPOINTS_BUFFER = 4 << 20,
	SETTLING_NS = 2000000,
};

#define FIRST_PID_NAMESPACE 0xeffffffcU

/* One of the job's. */
struct thread {
	enum cpu_state state;
	uint32_t successor;
};

/* Something that has begun, in a thread or on an idle CPU. */
struct opening {
	uint64_t key;
	uint64_t time;
	uint32_t label;
};

struct kernel {
	struct store *store;
	GStrv words;
	struct rings *rings;
	struct tracefs *tracefs;
	GPtrArray *probes;
	GHashTable *probe_of_event, *threads, *openings;
	GHashTable *noted; /* Groups whose failure the user has been told of. */
	bool wants_switches;
	bool has_global_ids; /* Tracepoints name threads as the first pid namespace does. */
};

static void note_lack(struct kernel *kernel, const char *group, const GError *error)
{
	if (g_hash_table_add(kernel->noted, (char *)group))
		store_note(kernel->store, "--kernel %s is left out: %s", group, error->message);
}

/* For an ordinary user, `sched` is whole without its tracepoints. */
static void note_probe_lack(struct kernel *kernel, const char *group, const GError *error)
{
	if (!g_str_equal(group, "sched"))
		note_lack(kernel, group, error);
}

static void open_probes(struct kernel *kernel, pid_t pid)
{
	for (guint i = 0; i < kernel->probes->len; i++) {
		struct probe *probe = kernel->probes->pdata[i];
		g_autoptr(GError) error = NULL;

		if (probe->row.host_wide != (pid == WHOLE_HOST))
			continue;
		if (!probe_open(probe, kernel->rings, pid, &error))
			note_probe_lack(kernel,
					strchr(probe->row.name, ':') ? probe->row.name
								     : probe->row.group,
					error);
		g_hash_table_insert(kernel->probe_of_event, GINT_TO_POINTER(probe->begin->id),
				    probe);
		if (probe->end)
			g_hash_table_insert(kernel->probe_of_event, GINT_TO_POINTER(probe->end->id),
					    probe);
	}
}

static void find_probes(struct kernel *kernel)
{
	g_autoptr(GError) unreadable = NULL;

	kernel->tracefs = tracefs_open(&unreadable);
	for (char **word = kernel->words; *word; word++) {
		g_autoptr(GError) error = NULL;

		if (unreadable || !probes_add(kernel->probes, kernel->tracefs, *word, &error))
			note_probe_lack(kernel, *word, unreadable ?: error);
	}
}

struct kernel *kernel_start(const char *groups, uint64_t buffer_size, struct store *store)
{
	uint64_t usual_size = g_str_equal(groups, "sched") ? SWITCHES_BUFFER : TRACEPOINTS_BUFFER;
	g_autoptr(GError) error = NULL;
	struct rings *rings = rings_new(buffer_size ?: usual_size, &error);
	struct stat namespace;

	if (!rings) {
		store_note(store, "--kernel %s is left out: %s", groups, error->message);
		return NULL;
	}
	if (2 * rings_size(rings) <= buffer_size) {
		g_autofree char *size = text_bytes(rings_size(rings));

		store_note(store, "--kernel-buffer is cut to %s; for more, raise `ulimit -l`",
			   size);
	}

	struct kernel *kernel = g_new0(struct kernel, 1);
	*kernel = (struct kernel){ store, g_strsplit(groups, ",", -1), rings, NULL, probes_new() };
	kernel->probe_of_event = g_hash_table_new(NULL, NULL);
	kernel->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	kernel->openings = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	kernel->noted = g_hash_table_new(g_str_hash, g_str_equal);
	kernel->wants_switches = g_strv_contains((const char *const *)kernel->words, "sched");
	kernel->has_global_ids =
		!stat(PID_NAMESPACE_PATH, &namespace) && namespace.st_ino == FIRST_PID_NAMESPACE;
	find_probes(kernel);
	open_probes(kernel, WHOLE_HOST);
	return kernel;
}

static struct thread *thread_of(const struct kernel *kernel, uint32_t id)
{
	return g_hash_table_lookup(kernel->threads, GUINT_TO_POINTER(id));
}

static void add_thread(struct kernel *kernel, uint32_t id)
{
	g_hash_table_insert(kernel->threads, GUINT_TO_POINTER(id), g_new0(struct thread, 1));
}

void kernel_follow(struct kernel *kernel, pid_t pid)
{
	struct perf_event_attr life = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.exclude_kernel = 1,
					.task = 1,
					.context_switch = kernel->wants_switches };
	g_autoptr(GError) error = NULL;

	/* It may have inherited the events already. */
	kernel_read(kernel, true);
	if (thread_of(kernel, (uint32_t)pid))
		return;
	add_thread(kernel, (uint32_t)pid);
	if (rings_add(kernel->rings, life, pid, &error))
		open_probes(kernel, pid);
	else
		note_lack(kernel, kernel->words[0], error);
}

int kernel_descriptor(const struct kernel *kernel)
{
	return rings_descriptor(kernel->rings);
}

static void change_state(struct kernel *kernel, uint32_t id, enum cpu_state state,
			 const struct ring_record *record)
{
	struct thread *thread = thread_of(kernel, id);

	if (!thread)
		return;

	struct cpu_state_change change = { state, (uint16_t)record->cpu,
					   state == CPU_RUNNING ? 0 : thread->successor };
	*thread = (struct thread){ state };
	store_event(kernel->store, id, record->time, EVENT_CPU_STATE, &change, sizeof change);
}

static uint32_t stream_of(const struct kernel *kernel, const struct ring_record *record)
{
	return thread_of(kernel, record->thread) ? record->thread : STREAM_OF_CPU(record->cpu);
}

static void store_hit(struct kernel *kernel, const struct probe *probe,
		      const struct ring_record *record, uint32_t label, uint64_t nanoseconds)
{
	struct tracepoint_hit head = { label, 0, nanoseconds };
	int64_t words[sizeof head / sizeof(int64_t) + MOST_TRACEPOINT_FIELDS];
	int64_t *fields = mempcpy(words, &head, sizeof head);

	for (guint i = 0; i < probe->fields->len; i++)
		fields[i] = tracefs_number(probe->fields->pdata[i], record->body, record->size);
	store_event(kernel->store, stream_of(kernel, record), record->time, EVENT_TRACEPOINT, words,
		    sizeof head + probe->fields->len * sizeof *fields);
}

static void take_half(struct kernel *kernel, struct probe *probe, bool begins,
		      const struct ring_record *record)
{
	bool has_id = record->thread && record->thread != UINT32_MAX;
	uint64_t key = (uint64_t)probe->begin->id << 32 |
		       (has_id ? record->thread : STREAM_OF_CPU(record->cpu));
	const struct opening *opening = g_hash_table_lookup(kernel->openings, &key);

	if (begins) {
		struct opening opened = { key, record->time,
					  probe_label(probe, kernel->store, record) };

		g_hash_table_add(kernel->openings, g_memdup(&opened, sizeof opened));
	} else if (opening) {
		store_hit(kernel, probe, record, opening->label,
			  record->time - MIN(opening->time, record->time));
		g_hash_table_remove(kernel->openings, &key);
	}
}

static void take_switch(struct kernel *kernel, const struct probe *probe,
			const struct ring_record *record)
{
	struct thread *thread = thread_of(kernel, record->thread);

	if (thread && probe->detail) {
		g_autofree char *name = tracefs_text(probe->detail, record->body, record->size);

		thread->successor = store_label(kernel->store, LABEL_TASK, name);
	}
}

static void take_wake_up(struct kernel *kernel, const struct probe *probe,
			 const struct ring_record *record)
{
	uint32_t id = (uint32_t)tracefs_number(probe->detail, record->body, record->size);
	const struct thread *woken = kernel->has_global_ids ? thread_of(kernel, id) : NULL;

	if (woken && woken->state == CPU_SLEEPING)
		change_state(kernel, id, CPU_WOKEN, record);
}

static void take_sample(struct kernel *kernel, const struct ring_record *record)
{
	int id = *(const uint16_t *)record->body;
	struct probe *probe = g_hash_table_lookup(kernel->probe_of_event, GINT_TO_POINTER(id));

	if (!probe)
		return;
	if (probe->row.role == PROBE_SWITCH)
		take_switch(kernel, probe, record);
	else if (probe->row.role == PROBE_WAKE)
		take_wake_up(kernel, probe, record);
	else if (probe->end)
		take_half(kernel, probe, id == probe->begin->id, record);
	else
		store_hit(kernel, probe, record, probe_label(probe, kernel->store, record), 0);
}

static void take_record(const struct ring_record *record, void *data)
{
	struct kernel *kernel = data;
	const struct {
		uint32_t process, parent_process, thread;
	} *task = record->body;

	if (record->type == PERF_RECORD_SAMPLE) {
		take_sample(kernel, record);
	} else if (record->type == PERF_RECORD_SWITCH) {
		/* The record of its fork may have been lost. */
		if (!thread_of(kernel, record->thread))
			add_thread(kernel, record->thread);
		change_state(kernel, record->thread,
			     !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)        ? CPU_RUNNING
			     : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? CPU_PREEMPTED
										  : CPU_SLEEPING,
			     record);
	} else if (record->type == PERF_RECORD_FORK) {
		add_thread(kernel, task->thread);
	} else if (record->type == PERF_RECORD_EXIT &&
		   g_hash_table_remove(kernel->threads, GUINT_TO_POINTER(task->thread))) {
		store_event(kernel->store, task->thread, record->time, EVENT_THREAD_GONE, "", 0);
	}
}

void kernel_read(struct kernel *kernel, bool all)
{
	uint64_t now = store_read_clock(kernel->store);

	rings_read(kernel->rings, all ? now : now - SETTLING_NS, take_record, kernel);
}

void kernel_describe(const struct kernel *kernel, struct collector_definition *collector)
{
	collector->has_switches = kernel->wants_switches;
	collector->lost_records = rings_lost(kernel->rings);
}
