#include "wrappers/mpi/module/errors.h"

#include "wrappers/mpi/module/running.h"

enum {
	MOST_HANDLERS = 64 /* Different functions. Further ones go to MPI as they are. */
};

/* The arguments after `error` are MPI's own choice: a message and a null. */
#define HANDLER_PARAMETERS void *object, int *error, void *first, void *second

bool errors_seen;
static void *handlers[MOST_HANDLERS];
static __thread int handled_error;

static void relay(unsigned number, HANDLER_PARAMETERS)
{
	void (*handler)(void *, int *, ...) = __atomic_load_n(&handlers[number], __ATOMIC_ACQUIRE);
	int given = *error;

	handler(object, error, first, second);
	/* Only now, since a handler that throws leaves no wrapper to take it. */
	if (span_muted(INTERFACE_MPI)) {
		handled_error = given;
		__atomic_store_n(&errors_seen, true, __ATOMIC_RELAXED);
	}
}

/* A handler is given no argument of ours, so each needs a function of its own. They are numbered
 * in octal. */
#define EIGHT(X, high) \
	X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_NUMBER(X) \
	EIGHT(X, 00)   \
	EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
#define DEFINE_RELAY(number)                                 \
	static void relay_##number(HANDLER_PARAMETERS)       \
	{                                                    \
		relay(number, object, error, first, second); \
	}
#define NAME_RELAY(number) relay_##number,

EACH_NUMBER(DEFINE_RELAY)

void *errors_watch(void *handler)
{
	static void *const relays[MOST_HANDLERS] = { EACH_NUMBER(NAME_RELAY) };

	for (int i = 0; handler && i < MOST_HANDLERS; i++) {
		void *held = NULL;

		if (__atomic_compare_exchange_n(&handlers[i], &held, handler, false,
						__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
		    held == handler)
			return relays[i];
	}
	return handler;
}

__attribute__((noinline)) int errors_take(void)
{
	int error = handled_error;

	handled_error = MPI_SUCCESS;
	return error;
}

__attribute__((noinline)) int errors_class(int error)
{
	int class = error;

	if (error != MPI_SUCCESS && world_is_running())
		PMPI(Error_class)(error, &class);
	return class;
}
