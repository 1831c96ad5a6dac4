#include "wrappers/mpi/module/messages.h"

#include "wrappers/mpi/module/expected.h"

static struct map probed_comms;

static bool is_real(uint32_t peer)
{
	return (int)peer != MPI_PROC_NULL;
}

/* Records are made from local values: to load whole what was just stored in pieces would stall. */
void send_begin(struct mpi_call *call, MPI_Count count, MPI_Datatype type, int dest, int tag,
		MPI_Comm comm)
{
	call_uses(call, comm);

	bool sends = is_real(dest) && !call->persistent;
	uint32_t id = call->comm->id;
	uint32_t request = is_real(dest) && call->request ? requests_new_id() : 0;
	uint64_t bytes = sends && id && type_is_safe(type) ? type_bytes(count, type) : 0;

	call->operation.message = (struct mpi_message){ id, request, dest, tag, bytes };
	if (sends)
		message_put(&call->span, call->request ? EVENT_MPI_SEND_START : EVENT_MPI_SEND,
			    (struct mpi_message){ id, request, dest, tag, bytes }, true);
}

static void settle_size(struct mpi_call *call, MPI_Count count, MPI_Datatype type)
{
	struct mpi_message *message = &call->operation.message;

	if (likely(message->bytes) || !message->comm || !is_real(message->peer))
		return;
	message->bytes = type_bytes(count, type);
	call_amend(call, message.bytes);
}

void send_end(struct mpi_call *call, MPI_Count count, MPI_Datatype type)
{
	settle_size(call, count, type);
	if (call->request)
		call_add_request(call, is_real(call->operation.message.peer) ? REQUEST_SEND
									     : REQUEST_OTHER);
}

static void post_receive(struct mpi_call *call)
{
	const struct mpi_message *message = &call->operation.message;
	uint32_t request = requests_new_id();

	call->operation.step.request = request;
	if (call->persistent)
		return;
	step_put(&call->span, EVENT_MPI_RECEIVE_START, (struct mpi_step){ message->comm, request });
	expected_begin(call, request, (int)message->peer, (int)message->tag);
}

void receive_started(struct mpi_call *call, int source, int tag)
{
	call->operation.message.peer = source;
	call->operation.message.tag = tag;
	if (is_real(source))
		post_receive(call);
	call_add_request(call, is_real(source) ? REQUEST_RECEIVE : REQUEST_OTHER);
}

void receive_end(struct mpi_call *call, const MPI_Status *status)
{
	receive_put(call, EVENT_MPI_RECEIVE, call->operation.step, status);
}

__attribute__((noinline)) void receive_put_incomplete(struct span *span, unsigned kind,
						      struct mpi_message posted)
{
	static bool defined;

	if (span_recorded(span) && !__atomic_exchange_n(&defined, true, __ATOMIC_RELAXED))
		definition_put(DEFINE_MPI_INCOMPLETE_RECEIVES, "", 0, NULL, 0);
	if ((int)posted.peer == MPI_ANY_SOURCE)
		posted.peer = MESSAGE_ANY;
	if ((int)posted.tag == MPI_ANY_TAG)
		posted.tag = MESSAGE_ANY;
	posted.bytes = BYTES_UNKNOWN;
	span_put(span, kind, &posted, sizeof posted);
}

void exchange_started(struct mpi_call *call, MPI_Count count, MPI_Datatype type, int source,
		      int tag)
{
	struct mpi_message *message = &call->operation.message;

	settle_size(call, count, type);
	call->operation.exchange.send_request = message->request;
	*message = (struct mpi_message){ message->comm, 0, source, tag };
	if (is_real(source))
		post_receive(call);
	call_add_request(call, REQUEST_EXCHANGE);
}

void probe_matched(struct mpi_call *call, MPI_Message message)
{
	call_keep(call);
	if (message == MPI_MESSAGE_NO_PROC)
		return;

	uint32_t *comm = handle_claim(&probed_comms, (uintptr_t)message, sizeof *comm);

	if (comm)
		*comm = call->comm->id;
}

int probe_claim(struct mpi_call *call, const MPI_Message *message)
{
	const uint32_t *comm = message ? handle_find(&probed_comms, (uintptr_t)*message) : NULL;

	if (!comm)
		return MPI_PROC_NULL;
	call->operation.step.object = *comm;
	return MPI_ANY_SOURCE;
}
