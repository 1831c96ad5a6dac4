/* Passes the launcher's signals on to its command, so that each arrives once. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* What the command must find as it would have untraced. */
struct signal_state {
	sigset_t mask;
	struct sigaction child_action;
};

/* Blocks the signals that are forwarded. Those of job control keep their effect. */
struct signal_state signals_take_over(void);
void signals_give_back(const struct signal_state *state);

struct forwarder;

/* For the child that has just been forked. `arguments` is the tail of main()'s argv. */
struct forwarder *forwarder_start(pid_t child, char **arguments);

/* Forwards signals until the child ends, or for about `seconds` unless that is negative. Returns
 * whether it has ended, and then sets its wait status. */
bool forwarder_wait(struct forwarder *forwarder, double seconds, int *status);

void forwarder_stop(struct forwarder *forwarder);
