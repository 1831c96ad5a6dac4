/* libgomp's loops, sections, barriers and other waits, and critical sections. */
#include "wrappers/openmp/constructs.h"
#include "wrappers/openmp/gomp.h"

/* `before` and `after` may use `route`. */
#define WRAP(name, parameters, arguments, before, after)       \
	ENTRY_POINT(word, name, parameters)                    \
	{                                                      \
		struct route route = runtime_route(CALL_SITE); \
                                                               \
		if (!gomp_records(&route))                     \
			return ROUTED(route, name) arguments;  \
		before;                                        \
		word result = ROUTED(route, name) arguments;   \
		after;                                         \
		return result;                                 \
	}

/* `words` counts the arguments after the first. */
#define WRAP_WORK(name, words, call)                                 \
	WRAP(name, (word first WORDS_##words), (first PASS_##words), \
	     frames_enter(FRAME_WORK, &(call), route.code), )
/* The form for unsigned long long also takes the loop's direction, unless it is a doacross. */
#define WRAP_LOOP(schedule, words, long_words)              \
	WRAP_WORK(GOMP_loop_##schedule, words, openmp_loop) \
	WRAP_WORK(GOMP_loop_ull_##schedule, long_words, openmp_loop)

WRAP_LOOP(start, 8, 9)
WRAP_LOOP(static_start, 5, 6)
WRAP_LOOP(dynamic_start, 5, 6)
WRAP_LOOP(guided_start, 5, 6)
WRAP_LOOP(runtime_start, 4, 5)
WRAP_LOOP(nonmonotonic_dynamic_start, 5, 6)
WRAP_LOOP(nonmonotonic_guided_start, 5, 6)
WRAP_LOOP(nonmonotonic_runtime_start, 4, 5)
WRAP_LOOP(maybe_nonmonotonic_runtime_start, 4, 5)
WRAP_LOOP(ordered_start, 8, 9)
WRAP_LOOP(ordered_static_start, 5, 6)
WRAP_LOOP(ordered_dynamic_start, 5, 6)
WRAP_LOOP(ordered_guided_start, 5, 6)
WRAP_LOOP(ordered_runtime_start, 4, 5)
WRAP_LOOP(doacross_start, 7, 7)
WRAP_LOOP(doacross_static_start, 4, 4)
WRAP_LOOP(doacross_dynamic_start, 4, 4)
WRAP_LOOP(doacross_guided_start, 4, 4)
WRAP_LOOP(doacross_runtime_start, 3, 3)
WRAP_WORK(GOMP_sections_start, 0, openmp_sections)
WRAP_WORK(GOMP_sections2_start, 2, openmp_sections)

#define BEGIN_WAIT(call) frames_enter(FRAME_WAIT, &(call), route.code)
#define WRAP_WAIT(name, call) WRAP(name, (void), (), BEGIN_WAIT(call), frames_leave(FRAME_WAIT))
#define WRAP_WORK_END(name)                                         \
	WRAP(name, (void), (), BEGIN_WAIT(openmp_implicit_barrier), \
	     frames_close(frames_find(FRAME_WORK) ?: frames_find(FRAME_WAIT)))
#define WRAP_NOWAIT(name) WRAP(name, (void), (), , frames_leave(FRAME_WORK))

WRAP_WORK_END(GOMP_loop_end)
WRAP_WORK_END(GOMP_loop_end_cancel)
WRAP_WORK_END(GOMP_sections_end)
WRAP_WORK_END(GOMP_sections_end_cancel)
WRAP_NOWAIT(GOMP_loop_end_nowait)
WRAP_NOWAIT(GOMP_sections_end_nowait)
WRAP_WAIT(GOMP_barrier, openmp_barrier)
WRAP_WAIT(GOMP_barrier_cancel, openmp_barrier)
WRAP_WAIT(GOMP_ordered_start, openmp_ordered)
WRAP_WAIT(GOMP_taskwait, openmp_taskwait)
WRAP_WAIT(GOMP_taskgroup_end, openmp_taskgroup)
WRAP(GOMP_taskwait_depend, (word depend), (depend), BEGIN_WAIT(openmp_taskwait),
     frames_leave(FRAME_WAIT))

/* Its symbol names the lock of all critical sections that have no name. */
static char omp_critical;

WRAP(GOMP_critical_start, (void), (), critical_begin(&omp_critical, route.code),
     critical_acquired())
WRAP(GOMP_critical_name_start, (void *lock), (lock), critical_begin(lock, route.code),
     critical_acquired())
WRAP(GOMP_critical_end, (void), (), critical_end(), )
WRAP(GOMP_critical_name_end, (void *lock), (lock), critical_end(), )
