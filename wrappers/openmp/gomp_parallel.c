/* libgomp's parallel regions. Each member runs the region's body through a trampoline. */
#include "wrappers/openmp/constructs.h"
#include "wrappers/openmp/gomp.h"
#include "wrappers/openmp/ompt.h"
#include "wrappers/openmp/teams.h"

static unsigned ask(struct runtime *runtime, struct entry *query)
{
	return (unsigned)((int (*)(void))runtime_function(runtime, query))();
}

static void begin_member(struct fork *fork)
{
	team_begin(fork, ask(fork->runtime, ENTRY(omp_get_thread_num)),
		   ask(fork->runtime, ENTRY(omp_get_num_threads)));
}

static void run_member(void *data)
{
	struct fork *fork = data;

	begin_member(fork);
	fork->body(fork->data);
	team_arrive();
}

/* NULL if the call is to be passed on as it is. */
static struct fork *start(struct route route, body_function *body, void *data, unsigned threads,
			  const struct call *work)
{
	if (!gomp_records(&route)) {
		ompt_next_body = body;
		return NULL;
	}

	struct fork *fork =
		team_fork(body, threads ?: ask(route.runtime, ENTRY(omp_get_max_threads)));
	if (fork) {
		fork->body = body;
		fork->data = data;
		fork->runtime = route.runtime;
		fork->work = work;
	}
	return fork;
}

#define WRAP_FORK(name, words, work, then)                                              \
	ENTRY_POINT(void, name,                                                         \
		    (body_function * body, void *data, unsigned threads WORDS_##words)) \
	{                                                                               \
		struct route route = runtime_route(BODY_SITE(body));                    \
		struct fork *fork = start(route, body, data, threads, work);            \
                                                                                        \
		if (!fork) {                                                            \
			ROUTED(route, name)(body, data, threads PASS_##words);          \
			return;                                                         \
		}                                                                       \
		ROUTED(route, name)(run_member, fork, threads PASS_##words);            \
		then;                                                                   \
	}

#define WRAP_PARALLEL(name, words, work) WRAP_FORK(name, words, work, team_join())
/* Up to GCC 4.8, the master calls the body itself, and then GOMP_parallel_end(). */
#define WRAP_START(name, words, work) WRAP_FORK(name, words, work, begin_member(fork))

WRAP_PARALLEL(GOMP_parallel, 1, NULL)
WRAP_PARALLEL(GOMP_parallel_sections, 2, &openmp_sections)
WRAP_PARALLEL(GOMP_parallel_loop_static, 5, NULL)
WRAP_PARALLEL(GOMP_parallel_loop_dynamic, 5, &openmp_loop)
WRAP_PARALLEL(GOMP_parallel_loop_guided, 5, &openmp_loop)
WRAP_PARALLEL(GOMP_parallel_loop_runtime, 4, &openmp_loop)
WRAP_PARALLEL(GOMP_parallel_loop_nonmonotonic_dynamic, 5, &openmp_loop)
WRAP_PARALLEL(GOMP_parallel_loop_nonmonotonic_guided, 5, &openmp_loop)
WRAP_PARALLEL(GOMP_parallel_loop_nonmonotonic_runtime, 4, &openmp_loop)
WRAP_PARALLEL(GOMP_parallel_loop_maybe_nonmonotonic_runtime, 4, &openmp_loop)
WRAP_START(GOMP_parallel_start, 0, NULL)
WRAP_START(GOMP_parallel_sections_start, 1, &openmp_sections)
WRAP_START(GOMP_parallel_loop_static_start, 4, NULL)
WRAP_START(GOMP_parallel_loop_dynamic_start, 4, &openmp_loop)
WRAP_START(GOMP_parallel_loop_guided_start, 4, &openmp_loop)
WRAP_START(GOMP_parallel_loop_runtime_start, 3, &openmp_loop)

ENTRY_POINT(void, GOMP_parallel_end, (void))
{
	struct route route = runtime_route(CALL_SITE);

	if (!gomp_records(&route) || route.internal) {
		ROUTED(route, GOMP_parallel_end)();
		return;
	}
	team_arrive();
	ROUTED(route, GOMP_parallel_end)();
	team_join();
}

ENTRY_POINT(unsigned, GOMP_parallel_reductions,
	    (body_function * body, void *data, unsigned threads, unsigned flags))
{
	struct route route = runtime_route(BODY_SITE(body));
	struct fork *fork = start(route, body, data, threads, NULL);

	if (!fork)
		return ROUTED(route, GOMP_parallel_reductions)(body, data, threads, flags);
	fork->reductions = *(void **)data;

	unsigned size = ROUTED(route, GOMP_parallel_reductions)(run_member, fork, threads, flags);
	team_join();
	return size;
}
