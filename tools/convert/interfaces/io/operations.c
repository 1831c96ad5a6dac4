#include "tools/convert/interfaces/io/operations.h"

#include "tools/base/collections.h"
#include "tools/otf2/vocabulary.h"
#include "tools/spool/reader.h"

/* Above what Linux lets a process have in flight. Past it, operations are shown as they finish. */
enum {
	MOST_ISSUED = 1 << 17
};

/* The fields of a struct unfinished. */
enum {
	FIRST_HANDLE,
	SECOND_HANDLE,
	FIRST_ID
};

struct issued {
	uint64_t key; /* First, for g_int64_hash(). */
	uint64_t id;
	OTF2_IoHandleRef handle;
	uint32_t mode;
};

struct track_io {
	GHashTable *issued;      /* A set. */
	GHashTable *handed_over; /* A set of issue_number(); or NULL if the process has none. */
	uint32_t last_serial;
};

/* Ids must differ among a handle's open operations, in any thread, and small ones take less room.
 * A call's come from its depth. A copy also takes the next. */
static uint64_t blocking_id(const struct track *track)
{
	uint64_t depth = track_depth(track);

	return (depth / 128) << 32 | (uint64_t)(track->stream % (1 << 24)) << 8 | depth % 128 * 2;
}

static uint64_t next_issued_id(const struct track *track, struct track_io *own)
{
	return UINT64_C(1) << 62 | (uint64_t)(track->stream % (1 << 24)) << 32 | ++own->last_serial;
}

/* The operation's handle, which is undefined if the record makes no sense. */
static OTF2_IoHandleRef handle_for(const struct track *track, uint32_t handle, uint32_t mode)
{
	if (mode > IO_FLUSH || !track_depth(track))
		return OTF2_UNDEFINED_IO_HANDLE;
	return io_handle_of(track->process, handle);
}

static void write_begin(struct track *track, OTF2_IoHandleRef handle, const struct io_begin *begin,
			OTF2_IoOperationFlag flags, uint64_t id)
{
	static const OTF2_IoOperationMode modes[] = {
		[IO_READ] = OTF2_IO_OPERATION_MODE_READ,
		[IO_WRITE] = OTF2_IO_OPERATION_MODE_WRITE,
		[IO_FLUSH] = OTF2_IO_OPERATION_MODE_FLUSH,
	};
	const struct io_state *io = track->process->conversion->state[TRANSLATOR_io];
	uint64_t channel = io_channel_of(track->process, begin->handle);

	if (begin->offset != IO_UNKNOWN)
		OTF2_AttributeList_AddUint64(track->attributes, io->offset_attribute,
					     begin->offset);
	if (channel)
		OTF2_AttributeList_AddUint64(track->attributes, io->channel_attribute, channel);
	OTF2_EvtWriter_IoOperationBegin(track->writer, track->attributes, track->now, handle,
					modes[begin->mode], flags, begin->requested, id);
}

/* The operation has not failed: its end was never seen. */
static void write_unknown_end(struct track *track, OTF2_IoHandleRef handle, uint64_t id)
{
	const struct io_state *io = track->process->conversion->state[TRANSLATOR_io];

	OTF2_AttributeList_AddUint8(track->attributes, io->inferred_attribute, INFERRED_CUT_OFF);
	OTF2_EvtWriter_IoOperationComplete(track->writer, track->attributes, track->now, handle,
					   OTF2_UNDEFINED_UINT64, id);
}

/* ---- Within one call */

static void write_ends(struct track *track, const struct unfinished *call, uint64_t bytes)
{
	for (int side = FIRST_HANDLE; side <= SECOND_HANDLE; side++)
		if (call->data[side] != OTF2_UNDEFINED_IO_HANDLE)
			OTF2_EvtWriter_IoOperationComplete(track->writer, NULL, track->now,
							   call->data[side], bytes,
							   call->data[FIRST_ID] + side);
}

static void end_unrecorded(struct track *track, const struct unfinished *call)
{
	for (int side = FIRST_HANDLE; side <= SECOND_HANDLE; side++)
		if (call->data[side] != OTF2_UNDEFINED_IO_HANDLE)
			write_unknown_end(track, call->data[side], call->data[FIRST_ID] + side);
}

static void expect_end(struct track *track, OTF2_IoHandleRef first, OTF2_IoHandleRef second)
{
	track_expect(track,
		     (struct unfinished){ end_unrecorded, { first, second, blocking_id(track) } });
}

void io_begin_operation(struct track *track, const struct io_begin *begin)
{
	OTF2_IoHandleRef handle = handle_for(track, begin->handle, begin->mode);

	if (handle == OTF2_UNDEFINED_IO_HANDLE)
		return;
	expect_end(track, handle, OTF2_UNDEFINED_IO_HANDLE);
	write_begin(track, handle, begin, OTF2_IO_OPERATION_FLAG_NONE, blocking_id(track));
}

void io_begin_copy(struct track *track, const struct io_copy *copy)
{
	OTF2_IoHandleRef from = handle_for(track, copy->from.handle, copy->from.mode);
	OTF2_IoHandleRef to = handle_for(track, copy->to.handle, copy->to.mode);

	if (from == OTF2_UNDEFINED_IO_HANDLE || to == OTF2_UNDEFINED_IO_HANDLE)
		return;
	expect_end(track, from, to);
	write_begin(track, from, &copy->from, OTF2_IO_OPERATION_FLAG_NONE, blocking_id(track));
	write_begin(track, to, &copy->to, OTF2_IO_OPERATION_FLAG_NONE, blocking_id(track) + 1);
}

void io_end_operation(struct track *track, uint64_t bytes)
{
	const struct unfinished *call = track_take_expected(track, end_unrecorded);

	if (call)
		write_ends(track, call, bytes);
}

/* ---- Issued in one call and finished in another */

/* Returns whether the record is a whole EVENT_IO_FINISH. */
static bool read_finish(const struct record *record, struct io_finish *finish)
{
	*finish = (struct io_finish){ 0 };
	if (record->kind != EVENT_IO_FINISH ||
	    record->size < offsetof(struct io_finish, issued_elsewhere))
		return false;
	memcpy(finish, record->payload, MIN(record->size, sizeof *finish));
	return true;
}

/* Tells an issue from the track's others. */
static void *issue_number(const struct io_issue *issue, uint64_t ticks)
{
	return GSIZE_TO_POINTER(ticks * UINT64_C(0x9e3779b97f4a7c15) + issue->key);
}

/* Reads ahead for the issues that this track does not finish. Readers pair records within a
 * location, so those are shown whole in the thread that does. */
static GHashTable *find_handed_over(const struct track *track)
{
	g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL); /* Numbers, by key. */
	GHashTable *unfinished = g_hash_table_new(NULL, NULL);
	struct spool_reader reader = spool_reader_open(track->process->spool);

	for (guint i = 0; i < track->chunks->len; i++) {
		spool_reader_load(&reader, &g_array_index(track->chunks, struct chunk, i));
		for (struct record record; spool_reader_next(&reader, &record);) {
			const struct io_issue *issue = record_as(&record, struct io_issue);
			struct io_finish finish;
			void *number;

			if (record.kind == EVENT_IO_ISSUE && issue) {
				number = issue_number(issue, record.ticks);
				g_hash_table_insert(open, GSIZE_TO_POINTER(issue->key), number);
				g_hash_table_add(unfinished, number);
			} else if (read_finish(&record, &finish) && !finish.issued_elsewhere &&
				   hash_take(open, GSIZE_TO_POINTER(finish.key), NULL, &number)) {
				g_hash_table_remove(unfinished, number);
			}
		}
	}
	spool_reader_close(&reader);
	return unfinished;
}

static struct track_io *own_state(struct track *track)
{
	const struct io_state *io = track->process->conversion->state[TRANSLATOR_io];
	struct track_io *own = track->state[TRANSLATOR_io];

	if (!own) {
		own = track->state[TRANSLATOR_io] = g_new0(struct track_io, 1);
		own->issued = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
		if (g_hash_table_contains(io->handing_over, track->process))
			own->handed_over = find_handed_over(track);
	}
	return own;
}

static gboolean abandon(void *key, void *value, void *track)
{
	const struct issued *issued = key;

	write_unknown_end(track, issued->handle, issued->id);
	return TRUE;
}

static struct issued *take_issued(struct track_io *own, uint64_t key)
{
	void *issued = NULL;

	hash_take(own->issued, &key, &issued, NULL);
	return issued;
}

static struct issued write_issue(struct track *track, OTF2_IoHandleRef handle,
				 const struct io_issue *issue)
{
	struct issued issued = { issue->key, next_issued_id(track, own_state(track)), handle,
				 issue->operation.mode };

	write_begin(track, handle, &issue->operation, OTF2_IO_OPERATION_FLAG_NON_BLOCKING,
		    issued.id);
	OTF2_EvtWriter_IoOperationIssued(track->writer, NULL, track->now, handle, issued.id);
	return issued;
}

void io_issue_operation(struct track *track, const struct io_issue *issue, uint64_t ticks)
{
	OTF2_IoHandleRef handle = handle_for(track, issue->operation.handle, issue->operation.mode);
	struct track_io *own = own_state(track);
	g_autofree struct issued *earlier = take_issued(own, issue->key);

	if (earlier)
		abandon(earlier, NULL, track);
	if (own->handed_over && g_hash_table_contains(own->handed_over, issue_number(issue, ticks)))
		return;
	if (handle == OTF2_UNDEFINED_IO_HANDLE || g_hash_table_size(own->issued) >= MOST_ISSUED)
		return;

	struct issued issued = write_issue(track, handle, issue);
	g_hash_table_add(own->issued, g_memdup(&issued, sizeof issued));
}

static void write_finish(struct track *track, const struct io_finish *finish)
{
	OTF2_IoHandleRef handle = handle_for(track, finish->handle, finish->mode);

	if (handle == OTF2_UNDEFINED_IO_HANDLE)
		return;

	g_autofree struct issued *here = take_issued(own_state(track), finish->key);
	bool matches = here && !finish->issued_elsewhere && here->handle == handle &&
		       here->mode == finish->mode;
	struct io_issue elsewhere = { finish->key, { 0, finish->mode, IO_UNKNOWN, IO_UNKNOWN } };

	if (here && !matches)
		abandon(here, NULL, track);

	struct issued issued = matches ? *here : write_issue(track, handle, &elsewhere);
	if (finish->cancelled)
		OTF2_EvtWriter_IoOperationCancelled(track->writer, NULL, track->now, handle,
						    issued.id);
	else
		OTF2_EvtWriter_IoOperationComplete(track->writer, NULL, track->now, handle,
						   finish->bytes, issued.id);
}

void io_finish_operation(struct track *track, const struct record *record)
{
	struct io_finish finish;

	if (read_finish(record, &finish))
		write_finish(track, &finish);
}

void io_abandon_operations(void *state, struct track *track)
{
	const struct track_io *own = track->state[TRANSLATOR_io];

	if (own)
		g_hash_table_foreach_remove(own->issued, abandon, track);
}

void io_end_track(void *state, struct track *track)
{
	io_abandon_operations(state, track);

	g_autofree struct track_io *own = g_steal_pointer(&track->state[TRANSLATOR_io]);
	if (own) {
		g_hash_table_unref(own->issued);
		g_clear_pointer(&own->handed_over, g_hash_table_unref);
	}
}
