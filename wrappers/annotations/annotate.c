/* The recorder's side of tracerun.h. A literal name is defined once and then costs one word. Any
 * other travels with its event, so the process keeps no table of names. */
#include "shim/format/annotations.h"
#include "shim/shim.h"

#define TRACERUN_DISABLE
#include "shim/tracerun.h"

SHIM_EXPORT tracerun_annotator_ tracerun_annotate_v1;

enum {
	LONGEST_TEXT = 1000
};

_Static_assert(EVENT_REGION_BEGIN + TRACERUN_END_ == EVENT_REGION_END &&
		       EVENT_REGION_BEGIN + TRACERUN_INSTANT_ == EVENT_INSTANT &&
		       EVENT_REGION_BEGIN + TRACERUN_SCOPE_BEGIN_ == EVENT_SCOPE_BEGIN &&
		       EVENT_REGION_BEGIN + TRACERUN_SCOPE_END_ == EVENT_SCOPE_END,
	       "these actions and their records are in one order");

/* A site holds a label in its low half, and in its high half the spool that defined it. */
static uint32_t spool_number, last_label;

static void forget_labels(void)
{
	spool_number++;
	last_label = 0;
}
SHIM_HOOK(HOOK_PROCESS_START, forget_labels);

/* 0 if the site has none yet. */
SHIM_INLINE uint32_t known_label(const uint64_t *site)
{
	uint64_t held = __atomic_load_n(site, __ATOMIC_ACQUIRE);

	return held >> 32 == spool_number ? (uint32_t)held : 0;
}

/* ---- Texts */

struct texts {
	const char *name, *category;
	size_t name_length, category_length;
};

static size_t kept_length(const char *text)
{
	size_t length = text ? strnlen(text, LONGEST_TEXT) : 0;

	/* Not in the middle of a UTF-8 character. */
	while (length > LONGEST_TEXT - 3 && (text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

static struct texts measure(const char *name, const char *category)
{
	return (struct texts){ name ?: "", category ?: "", kept_length(name),
			       kept_length(category) };
}

static size_t texts_size(const struct texts *texts)
{
	return texts->name_length + 1 + texts->category_length + 1;
}

static void copy_texts(char *to, const struct texts *texts)
{
	to = mempcpy(to, texts->name, texts->name_length);
	*to++ = '\0';
	to = mempcpy(to, texts->category, texts->category_length);
	*to = '\0';
}

/* Returns 0 if it could not be defined. */
static uint32_t define_label(uint64_t *site, const struct texts *texts)
{
	char joined[texts_size(texts)];

	copy_texts(joined, texts);
	process_lock();
	uint32_t label = known_label(site), next = last_label + 1;
	if (!label && next <= RECORD_MAX_ARGUMENT &&
	    definition_put(DEFINE_LABEL, &next, sizeof next, joined, sizeof joined)) {
		label = last_label = next;
		__atomic_store_n(site, (uint64_t)spool_number << 32 | label, __ATOMIC_RELEASE);
	}
	process_unlock();
	return label;
}

/* ---- Records */

static void put_named(struct stream *stream, unsigned kind, uint64_t *site, const char *name,
		      const char *category, double value)
{
	struct texts texts = measure(name, category);
	uint32_t label = site ? known_label(site) ?: define_label(site, &texts) : 0;

	if (label && !(kind & KIND_LONG)) {
		stream_put_word(stream, kind, label, clock_ticks());
		return;
	}

	size_t size = sizeof(struct annotation) + (label ? 0 : texts_size(&texts));
	_Alignas(struct annotation) char payload[size];
	memcpy(payload, &(struct annotation){ value, label }, sizeof(struct annotation));
	if (!label)
		copy_texts(payload + sizeof(struct annotation), &texts);

	uint64_t time = clock_ticks();
	if (stream_watcher)
		stream_watcher(stream, kind, time);
	stream_put(stream, kind | KIND_LONG, payload, size, time);
}

static void name_thread(const char *name)
{
	struct texts texts = measure(name, NULL);
	char kept[texts_size(&texts)];

	copy_texts(kept, &texts);
	if (*kept)
		stream_set_name(kept);
}

/* Regions that began before a pause still get their ends, and those that begin in it do not. */
static bool hidden_by_pause(int action)
{
	static SHIM_THREAD_LOCAL uint32_t counted_pause, hidden_regions;
	uint32_t pause = recording_paused();

	if (!pause || action == TRACERUN_SCOPE_END_)
		return false;
	if (counted_pause != pause) {
		counted_pause = pause;
		hidden_regions = 0;
	}
	if (action == TRACERUN_END_ && !hidden_regions)
		return false;
	hidden_regions += (action == TRACERUN_BEGIN_) - (action == TRACERUN_END_);
	return true;
}

static __attribute__((noinline)) int annotate_slowly(int action, uint64_t *site, const char *name,
						     const char *category, uint64_t id,
						     double value)
{
	struct stream *stream = gate_pass();

	if (!stream)
		return false;
	if (action == TRACERUN_PAUSE_)
		recording_pause();
	else if (action == TRACERUN_RESUME_)
		recording_resume();
	else if (action == TRACERUN_THREAD_NAME_)
		name_thread(name);
	else if (!(settings.interfaces & INTERFACE_ANNOTATIONS) || hidden_by_pause(action))
		return false;
	else if (action == TRACERUN_SCOPE_END_)
		stream_put_word(stream, EVENT_SCOPE_END, 0, clock_ticks());
	else if (action < TRACERUN_SCOPE_END_)
		put_named(stream, EVENT_REGION_BEGIN + action, site, name, category, 0);
	else if (action == TRACERUN_COUNTER_)
		put_named(stream, EVENT_COUNTER, site, name, NULL, value);
	else if (action == TRACERUN_FLOW_BEGIN_)
		stream_put(stream, EVENT_FLOW_BEGIN, &id, sizeof id, clock_ticks());
	else if (action == TRACERUN_FLOW_END_)
		stream_put(stream, EVENT_FLOW_END, &id, sizeof id, clock_ticks());
	return true;
}

int tracerun_annotate_v1(int action, uint64_t *site, const char *name, const char *category,
			 uint64_t id, double value)
{
	uint32_t label = site && action < TRACERUN_SCOPE_END_ ? known_label(site) : 0;
	uint32_t open = __atomic_load_n(&gate_open_interfaces, __ATOMIC_RELAXED);

	if (likely((label || action == TRACERUN_SCOPE_END_) && (open & INTERFACE_ANNOTATIONS))) {
		uint64_t word = word_make(EVENT_REGION_BEGIN + action, label, 0), taken;

		if (likely(stream_try_put_word(this_thread.stream, word, clock_counter(), &taken)))
			return true;
		stream_give_back(this_thread.stream, taken, 1);
	}
	return annotate_slowly(action, site, name, category, id, value);
}
