#include "tools/export/details.h"

static const char *const key_names[DETAIL_COUNT] = {
	[DETAIL_CALL_SITE] = "call_site",
	[DETAIL_FILE] = "file",
	[DETAIL_OFFSET] = "offset",
	[DETAIL_BYTES] = "bytes",
	[DETAIL_PEER] = "peer",
	[DETAIL_TAG] = "tag",
	[DETAIL_MESSAGES] = "messages",
	[DETAIL_COMMUNICATOR] = "communicator",
	[DETAIL_ROOT] = "root",
	[DETAIL_BYTES_SENT] = "bytes_sent",
	[DETAIL_BYTES_RECEIVED] = "bytes_received",
	[DETAIL_LOCK] = "lock",
	[DETAIL_FLOW] = "flow",
	[DETAIL_INFERRED] = "inferred_end",
};

static void set_once(struct details *details, enum detail detail, const char *text, uint64_t number)
{
	if (details->known & 1U << detail)
		return;
	details->known |= 1U << detail;
	details->unwritten |= 1U << detail;
	details->values[detail].text = text;
	details->values[detail].number = number;
}

static void set_text(struct details *details, enum detail detail, const char *text)
{
	if (text && *text)
		set_once(details, detail, text, 0);
}

static void set_number(struct details *details, enum detail detail, uint64_t number)
{
	if (number != UNKNOWN)
		set_once(details, detail, NULL, number);
}

static void add_up(struct details *details, enum detail detail, uint64_t number)
{
	if (number == UNKNOWN)
		return;
	set_once(details, detail, NULL, 0);
	details->values[detail].number += number;
	details->unwritten |= 1U << detail;
}

static uint64_t rank_of(const struct process *process)
{
	return process && process->rank != NO_RANK ? (uint64_t)process->rank : UNKNOWN;
}

static void add_message(struct details *details, const struct event *event)
{
	set_number(details, DETAIL_PEER, rank_of(event->message.peer));
	set_number(details, DETAIL_TAG, event->message.tag);
	add_up(details, DETAIL_BYTES, event->message.bytes);
	if (++details->messages > 1)
		add_up(details, DETAIL_MESSAGES, details->messages == 2 ? 2 : 1);
}

static void add_collective(struct details *details, const struct event *event)
{
	if (event->collective.communicator)
		set_text(details, DETAIL_COMMUNICATOR, event->collective.communicator->name);
	set_number(details, DETAIL_ROOT, rank_of(event->collective.root));
	add_up(details, DETAIL_BYTES_SENT, event->collective.sent);
	add_up(details, DETAIL_BYTES_RECEIVED, event->collective.received);
}

static void add_transfer(struct details *details, const struct event *event)
{
	set_text(details, DETAIL_FILE, event->io.handle->path);
	if (event->kind == EVENT_IO_BEGIN)
		set_number(details, DETAIL_OFFSET, event->io.offset);
	else if (event->kind == EVENT_IO_COMPLETE)
		add_up(details, DETAIL_BYTES, event->io.bytes);
}

static void add_lock(struct details *details, const struct event *event)
{
	GHashTable *names = event->location->process->lock_names;

	set_once(details, DETAIL_LOCK, g_hash_table_lookup(names, GUINT_TO_POINTER(event->lock.id)),
		 event->lock.id);
}

void details_add(struct details *details, const struct event *event)
{
	switch (event->kind) {
	case EVENT_ENTER:
		set_text(details, DETAIL_CALL_SITE, event->frame->site);
		break;
	case EVENT_LEAVE:
		if (event->leave.path)
			set_text(details, DETAIL_FILE, event->leave.path);
		if (event->leave.inferred)
			set_text(details, DETAIL_INFERRED,
				 event->leave.inferred == INFERRED_CUT_OFF ? "cut off" : "unwound");
		break;
	case EVENT_SEND:
	case EVENT_RECEIVE:
		add_message(details, event);
		break;
	case EVENT_COPY:
		add_up(details, DETAIL_BYTES, event->copy.bytes);
		break;
	case EVENT_COLLECTIVE:
		add_collective(details, event);
		break;
	case EVENT_IO_OPEN:
	case EVENT_IO_BEGIN:
	case EVENT_IO_COMPLETE:
		add_transfer(details, event);
		break;
	case EVENT_LOCK_ACQUIRE:
	case EVENT_LOCK_RELEASE:
		add_lock(details, event);
		break;
	case EVENT_PARAMETER:
		set_once(details, DETAIL_FLOW, NULL, event->parameter.value);
		break;
	default:
		break;
	}
}

void details_name(struct canvas *canvas, struct label *keys[DETAIL_COUNT])
{
	for (int detail = 0; detail < DETAIL_COUNT; detail++)
		keys[detail] = canvas_label(canvas, key_names[detail]);
}

unsigned details_take(struct details *details, struct canvas *canvas, struct label *const *keys,
		      struct argument arguments[DETAIL_COUNT])
{
	unsigned count = 0;

	for (; details->unwritten; details->unwritten &= details->unwritten - 1) {
		int detail = __builtin_ctz(details->unwritten);
		const char *text = details->values[detail].text;

		arguments[count++] = (struct argument){
			.key = keys[detail],
			.text = text ? canvas_lasting_label(canvas, text) : NULL,
			.number = details->values[detail].number,
		};
	}
	return count;
}
