#include "wrappers/mpi/module/freed.h"

#include "wrappers/mpi/module/messages.h"

#include <stdlib.h>

static struct freed {
	struct freed *next;
	struct mpi_message posted;
} * freed;

void freed_add(const struct mpi_message *posted)
{
	struct freed *receive = calloc(1, sizeof *receive);

	if (!receive)
		return;
	receive->posted = *posted;
	while (!__atomic_compare_exchange_n(&freed, &receive->next, receive, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		continue;
}

void freed_report(struct mpi_call *call)
{
	struct freed *receive = __atomic_exchange_n(&freed, NULL, __ATOMIC_ACQUIRE);

	while (receive) {
		struct freed *next = receive->next;

		receive_put_incomplete(&call->span, EVENT_MPI_RECEIVE_FREED, receive->posted);
		free(receive);
		receive = next;
	}
}
