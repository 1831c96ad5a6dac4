/* Annotations for tracerun, in C and C++.
 *
 * There is nothing to link. In a program that is not being traced, a call costs one branch; with
 * TRACERUN_DISABLE defined, it costs nothing. Arguments are evaluated once in every case.
 *
 * Any thread or signal handler may call in, and errno is kept. Names are copied at once, and cut to
 * 1,000 bytes. String literals are the quickest. A category may be NULL. */
#ifndef TRACERUN_H
#define TRACERUN_H

/* A region of the calling thread. An end closes the latest open region of that name. */
#define tracerun_begin(name, category) TRACERUN_NAMED_(TRACERUN_BEGIN_, name, category, 0)
#define tracerun_end(name) TRACERUN_NAMED_(TRACERUN_END_, name, "", 0)

/* A region from here to the end of the enclosing block, however that is left. */
#define TRACERUN_SCOPE(name, category) TRACERUN_SCOPE_(name, category, __COUNTER__)

#define tracerun_instant(name, category) TRACERUN_NAMED_(TRACERUN_INSTANT_, name, category, 0)

/* Sets a counter of the process to `value`, a double. */
#define tracerun_counter(name, value) TRACERUN_NAMED_(TRACERUN_COUNTER_, name, "", value)

#define tracerun_thread_name(name) TRACERUN_PLAIN_(TRACERUN_THREAD_NAME_, name, 0)

/* An arrow between two threads of a process. Its id, a uint64_t, is free again once it has ended.
 */
#define tracerun_flow_begin(id) TRACERUN_PLAIN_(TRACERUN_FLOW_BEGIN_, "", id)
#define tracerun_flow_end(id) TRACERUN_PLAIN_(TRACERUN_FLOW_END_, "", id)

/* Stop and restart all recording in the process. They do not nest. */
#define tracerun_pause() TRACERUN_PLAIN_(TRACERUN_PAUSE_, "", 0)
#define tracerun_resume() TRACERUN_PLAIN_(TRACERUN_RESUME_, "", 0)

/* ---- The rest is private. */

#include <stdint.h>

/* Compiled programs hold these numbers and this signature, so they never change. */
enum {
	TRACERUN_BEGIN_ = 0,
	TRACERUN_END_ = 1,
	TRACERUN_INSTANT_ = 2,
	TRACERUN_SCOPE_BEGIN_ = 3,
	TRACERUN_SCOPE_END_ = 4,
	TRACERUN_COUNTER_ = 5,
	TRACERUN_THREAD_NAME_ = 6,
	TRACERUN_FLOW_BEGIN_ = 7,
	TRACERUN_FLOW_END_ = 8,
	TRACERUN_PAUSE_ = 9,
	TRACERUN_RESUME_ = 10
};

/* `site` is where the recorder may remember names that never change, or null. Returns whether
 * the annotation was recorded. */
typedef int tracerun_annotator_(int action, uint64_t *site, const char *name, const char *category,
				uint64_t id, double value);

#ifdef TRACERUN_DISABLE

#define TRACERUN_NAMED_(action, name, category, value) \
	((void)(name), (void)(category), (void)(value))
#define TRACERUN_PLAIN_(action, name, id) ((void)(name), (void)(id))
#define TRACERUN_SCOPE_(name, category, number) ((void)(name), (void)(category))

#else

#include <dlfcn.h>

#ifdef __cplusplus
#define TRACERUN_NULL_ __null
extern "C" {
#else
#define TRACERUN_NULL_ ((void *)0)
#endif

#define TRACERUN_INLINE_ static __inline__ __attribute__((always_inline, no_instrument_function))

/* One for each executable or library. */
struct tracerun_link_ {
	tracerun_annotator_ *annotate;
	int searched;
};
extern struct tracerun_link_ tracerun_linked_ __attribute__((weak, visibility("hidden")));
struct tracerun_link_ tracerun_linked_; /* NOLINT(misc-definitions-in-headers) */

/* A weak function would be simpler, but linkers bind it to null in a program that is not PIE. */
static __attribute__((constructor(101), no_instrument_function)) void tracerun_search_(void)
{
	void *found;

	if (tracerun_linked_.searched)
		return;
	tracerun_linked_.searched = 1;
	found = dlsym(TRACERUN_NULL_, "tracerun_annotate_v1");
	if (found)
		__builtin_memcpy(&tracerun_linked_.annotate, &found, sizeof found);
	else
		dlerror();
}

TRACERUN_INLINE_ int tracerun_call_(int action, uint64_t *site, const char *name,
				    const char *category, uint64_t id, double value)
{
	tracerun_annotator_ *annotate = tracerun_linked_.annotate;

	if (__builtin_expect(!annotate, 1))
		return 0;
	return annotate(action, site, name, category, id, value);
}

TRACERUN_INLINE_ void tracerun_leave_scope_(const int *recorded)
{
	if (*recorded)
		tracerun_call_(TRACERUN_SCOPE_END_, TRACERUN_NULL_, "", "", 0, 0);
}

#ifdef __cplusplus
}
#endif

/* Of pointers, only literals and null count as constant. */
#define TRACERUN_SITE_(site, name, category) \
	(__builtin_constant_p(name) && __builtin_constant_p(category) ? &site : TRACERUN_NULL_)

#define TRACERUN_NAMED_(action, name, category, value)                                       \
	do {                                                                                 \
		static uint64_t tracerun_site_;                                              \
		tracerun_call_(action, TRACERUN_SITE_(tracerun_site_, name, category), name, \
			       category, 0, value);                                          \
	} while (0)

#define TRACERUN_PLAIN_(action, name, id)                                \
	do {                                                             \
		tracerun_call_(action, TRACERUN_NULL_, name, "", id, 0); \
	} while (0)

#define TRACERUN_SCOPE_(name, category, number) TRACERUN_NUMBERED_SCOPE_(name, category, number)
#define TRACERUN_NUMBERED_SCOPE_(name, category, number)                                     \
	static uint64_t tracerun_site_##number;                                              \
	__attribute__((cleanup(tracerun_leave_scope_), unused))                              \
	const int tracerun_scope_##number =                                                  \
		tracerun_call_(TRACERUN_SCOPE_BEGIN_,                                        \
			       TRACERUN_SITE_(tracerun_site_##number, name, category), name, \
			       category, 0, 0)

#endif
#endif
