/* OpenMP's lock routines, for C and Fortran and in every runtime: OMPT tells of a release only
 * afterwards, when the next thread may already hold the lock. */
#include "wrappers/openmp/constructs.h"
#include "wrappers/openmp/gomp.h"
#include "wrappers/pthread/holds.h"

#define CALL(name) \
	static const struct call call = { #name, INTERFACE_OPENMP, ROLE_WRAPPER, CALL_MAY_THROTTLE }

/* Gives 0 if the lock is taken, else how often this thread now holds it. */
typedef int test_function(void *lock);

static void note_acquired(struct span *span, void *lock, int depth, bool contended)
{
	hold_begin(span, EVENT_OPENMP_ACQUIRE, lock, depth > 1 ? HOLD_AGAIN : HOLD_EXCLUSIVE,
		   contended);
}

/* It tries the lock first where that tells something: whether a throttled call has to wait, and
 * whether a nestable lock is already this thread's. */
#define WRAP_SET(name, suffix, test, nestable)                                                   \
	ENTRY_POINT(void, name##suffix, (void *lock))                                            \
	{                                                                                        \
		CALL(name);                                                                      \
		struct route route = runtime_route(CALL_SITE);                                   \
		struct span span;                                                                \
                                                                                                 \
		span_enter(&span, &call, (const char *)route.code + 1);                          \
		bool tries = span.state == SPAN_COUNTED || ((nestable) && span_recorded(&span)); \
		test_function *try =                                                             \
			tries ? runtime_function(route.runtime, ENTRY(test##suffix)) : NULL;     \
		int depth = try ? try(lock) : 0;                                                 \
		if (!depth) {                                                                    \
			span_keep(&span, clock_ticks());                                         \
			ROUTED(route, name##suffix)(lock);                                       \
		}                                                                                \
		span_returned(&span);                                                            \
		note_acquired(&span, lock, (nestable) ? depth : 1, try && !depth);               \
		span_leave(&span);                                                               \
	}

#define WRAP_TEST(name, suffix, nestable)                                          \
	ENTRY_POINT(int, name##suffix, (void *lock))                               \
	{                                                                          \
		CALL(name);                                                        \
		struct route route = runtime_route(CALL_SITE);                     \
		struct span span;                                                  \
                                                                                   \
		span_enter(&span, &call, (const char *)route.code + 1);            \
		int depth = ROUTED(route, name##suffix)(lock);                     \
		span_returned(&span);                                              \
		if (depth)                                                         \
			note_acquired(&span, lock, (nestable) ? depth : 1, false); \
		span_leave(&span);                                                 \
		return depth;                                                      \
	}

#define WRAP_UNSET(name, suffix)                                        \
	ENTRY_POINT(void, name##suffix, (void *lock))                   \
	{                                                               \
		CALL(name);                                             \
		struct route route = runtime_route(CALL_SITE);          \
		struct span span;                                       \
                                                                        \
		span_enter(&span, &call, (const char *)route.code + 1); \
		hold_end(&span, EVENT_OPENMP_RELEASE, lock, false);     \
		ROUTED(route, name##suffix)(lock);                      \
		span_finish(&span);                                     \
	}

/* These are not recorded. They show that a lock is not the last one at its address. */
#define WRAP_INIT(name, suffix)                                                         \
	ENTRY_POINT(void, name##suffix, (void *lock))                                   \
	{                                                                               \
		lock_made(lock);                                                        \
		ROUTED(runtime_route(CALL_SITE), name##suffix)(lock);                   \
	}                                                                               \
	ENTRY_POINT(void, name##_with_hint##suffix, (void *lock, word hint))            \
	{                                                                               \
		lock_made(lock);                                                        \
		ROUTED(runtime_route(CALL_SITE), name##_with_hint##suffix)(lock, hint); \
	}

#define WRAP_LOCKS(suffix)                                            \
	WRAP_INIT(omp_init_lock, suffix)                              \
	WRAP_INIT(omp_init_nest_lock, suffix)                         \
	WRAP_SET(omp_set_lock, suffix, omp_test_lock, false)          \
	WRAP_SET(omp_set_nest_lock, suffix, omp_test_nest_lock, true) \
	WRAP_TEST(omp_test_lock, suffix, false)                       \
	WRAP_TEST(omp_test_nest_lock, suffix, true)                   \
	WRAP_UNSET(omp_unset_lock, suffix)                            \
	WRAP_UNSET(omp_unset_nest_lock, suffix)

WRAP_LOCKS()
WRAP_LOCKS(_)

/* libomp's end of a critical section, for the same reason. Its GOMP entry points call this too. */
ENTRY_POINT(void, __kmpc_end_critical, (word place, word thread, word lock))
{
	struct route route = runtime_route(CALL_SITE);

	critical_end();
	ROUTED(route, __kmpc_end_critical)(place, thread, lock);
}
