/* NVTX, whose header opens the library that NVTX_INJECTION64_PATH names, and lets it fill in tables
 * of functions. Pushed ranges and marks become annotations, with their domain as the category. A
 * started range may end in any thread and in any order, so it has records of its own. */
#include "shim/format/gpu.h"
#include "wrappers/gpu/injection.h"
#include "wrappers/gpu/names.h"

#define TRACERUN_DISABLE
#include "shim/tracerun.h"

#include <pthread.h>
#include <wchar.h>

SHIM_EXPORT tracerun_annotator_ tracerun_annotate_v1;

enum {
	/* What a push or pop returns where no tool listens. */
	NO_DEPTH = -2,
	DEEPEST = 1023,
	LONGEST_WIDE_NAME = 1000,
};

enum message_type {
	MESSAGE_TEXT = 1,
	MESSAGE_WIDE,
	MESSAGE_REGISTERED,
};

struct attributes {
	uint8_t unread[32];
	int32_t message_type;
	const void *message;
};

/* A domain's handle, like a registered string's, is a struct gpu_name. */
typedef const struct gpu_name *domain_handle;

static struct gpu_name *plain_name(domain_handle domain, const char *text)
{
	return gpu_name_find(text && *text ? text : "(unnamed)", domain);
}

/* Not wcstombs(), which goes by the program's locale. */
static struct gpu_name *wide_name(domain_handle domain, const wchar_t *wide)
{
	char text[LONGEST_WIDE_NAME + 4], *end = text;

	for (; wide && *wide && end < text + LONGEST_WIDE_NAME; wide++) {
		uint32_t code = (uint32_t)*wide & 0x1fffff;
		unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

		*end++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
		while (more--)
			*end++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	}
	*end = '\0';
	return plain_name(domain, text);
}

static struct gpu_name *name_in(domain_handle domain, const struct attributes *attributes)
{
	enum message_type type = attributes ? attributes->message_type : 0;
	struct gpu_name *registered =
		type == MESSAGE_REGISTERED ? (void *)attributes->message : NULL;

	if (registered)
		return registered->domain == domain ? registered
						    : plain_name(domain, registered->text);
	return type == MESSAGE_WIDE
		       ? wide_name(domain, attributes->message)
		       : plain_name(domain, type == MESSAGE_TEXT ? attributes->message : NULL);
}

static void annotate(int action, struct gpu_name *name)
{
	if (name)
		tracerun_annotate_v1(action, &name->site, name->text,
				     name->domain ? name->domain->text : NULL, 0, 0);
}

/* ---- Pushed ranges. Each domain has a stack in each thread; here they lie in one. */

struct pushed {
	uint32_t count, too_deep;
	struct gpu_name *names[DEEPEST];
};

static SHIM_THREAD_LOCAL struct pushed *pushed;

static void free_pushed_ranges(void)
{
	if (pushed)
		memory_unmap(pushed, sizeof *pushed);
	pushed = NULL;
}
SHIM_HOOK(HOOK_THREAD_END, free_pushed_ranges);

static int push(struct gpu_name *name)
{
	if (!name || !(pushed = pushed ?: memory_map(sizeof *pushed)))
		return NO_DEPTH;
	if (pushed->count == DEEPEST) {
		pushed->too_deep++;
		return NO_DEPTH;
	}
	pushed->names[pushed->count++] = name;
	annotate(TRACERUN_BEGIN_, name);
	return NO_DEPTH;
}

static int pop_in(domain_handle domain)
{
	uint32_t above = pushed ? pushed->count : 0;

	if (above && pushed->too_deep) {
		pushed->too_deep--;
		return NO_DEPTH;
	}
	while (above && pushed->names[above - 1]->domain != domain)
		above--;
	if (!above)
		return NO_DEPTH;
	annotate(TRACERUN_END_, pushed->names[above - 1]);
	memmove(&pushed->names[above - 1], &pushed->names[above],
		(pushed->count-- - above) * sizeof(struct gpu_name *));
	return NO_DEPTH;
}

static int pop(void)
{
	return pop_in(NULL);
}

/* ---- Started ranges, and marks */

static uint64_t start(struct gpu_name *name)
{
	static uint64_t last_id;
	struct stream *stream = gate_pass();
	struct gpu_range range = { __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED) };

	if (stream && (settings.interfaces & INTERFACE_ANNOTATIONS) && !recording_paused() &&
	    (range.name = gpu_name_id(name)))
		stream_put(stream, EVENT_GPU_RANGE_START, &range, sizeof range, clock_ticks());
	return range.id;
}

static void end(uint64_t id)
{
	struct stream *stream = gate_pass();

	if (stream && (settings.interfaces & INTERFACE_ANNOTATIONS))
		stream_put(stream, EVENT_GPU_RANGE_END, &(struct gpu_range){ id },
			   sizeof(struct gpu_range), clock_ticks());
}

static void end_in(domain_handle domain, uint64_t id)
{
	end(id);
}

static int mark(struct gpu_name *name)
{
	annotate(TRACERUN_INSTANT_, name);
	return 0;
}

/* Each takes its name in four ways. */
#define FORMS(type, action)                                                                \
	static type action##_in(domain_handle domain, const struct attributes *attributes) \
	{                                                                                  \
		return action(name_in(domain, attributes));                                \
	}                                                                                  \
	static type action##_described(const struct attributes *attributes)                \
	{                                                                                  \
		return action(name_in(NULL, attributes));                                  \
	}                                                                                  \
	static type action##_plain(const char *text)                                       \
	{                                                                                  \
		return action(plain_name(NULL, text));                                     \
	}                                                                                  \
	static type action##_wide(const wchar_t *text)                                     \
	{                                                                                  \
		return action(wide_name(NULL, text));                                      \
	}

FORMS(int, mark)
FORMS(int, push)
FORMS(uint64_t, start)

/* ---- Names */

static domain_handle create_plain(const char *text)
{
	return plain_name(NULL, text);
}

static domain_handle create_wide(const wchar_t *text)
{
	return wide_name(NULL, text);
}

/* Only a thread's own name can be set. */
static void name_thread(uint32_t thread, const char *text)
{
	if (text && (thread == (uint32_t)SYS(gettid) || thread == (uint32_t)pthread_self()))
		tracerun_annotate_v1(TRACERUN_THREAD_NAME_, NULL, text, NULL, 0, 0);
}

/* ---- Being called in */

struct callback_tables {
	size_t size;
	int (*get)(int module, void ****table, unsigned *size);
};

static void fill(const struct callback_tables *tables, int module, void *const *functions,
		 unsigned count)
{
	void ***table;
	unsigned size;

	if (!tables->get(module, &table, &size))
		return;
	for (unsigned id = 0; id < count && id < size; id++)
		if (functions[id] && table[id])
			*table[id] = functions[id];
}

bool nvtx_injected(nvtx_table_getter *get_table)
{
	enum {
		TABLE_OF_CALLBACKS = 1,
		MODULE_CORE = 1,
		MODULE_DOMAINS = 5
	};
	/* By NVTX's ids. It makes the others do nothing. */
	static void *const core[] = {
		[1] = mark_described, mark_plain, mark_wide, start_described,
		start_plain,          start_wide, end,       push_described,
		push_plain,           push_wide,  pop,       [14] = name_thread,
	};
	static void *const domains[] = {
		[1] = mark_in,     start_in,  end_in,       push_in,     pop_in,
		[10] = plain_name, wide_name, create_plain, create_wide,
	};
	const struct callback_tables *tables = get_table(TABLE_OF_CALLBACKS);

	if (!tables || process_mode() != PROCESS_TRACED)
		return false;
	fill(tables, MODULE_CORE, core, sizeof core / sizeof *core);
	fill(tables, MODULE_DOMAINS, domains, sizeof domains / sizeof *domains);
	return true;
}
