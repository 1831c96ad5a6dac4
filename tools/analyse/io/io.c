#include "tools/analyse/io/io.h"

#include "tools/analyse/io/repeats.h"

enum {
	SMALL_MPI_BYTES = 64 << 10
};

/* An operation that has not completed yet. */
struct begun {
	struct io_operation operation;
	uint64_t id;
	enum io_layer layer;
	const struct place *place; /* Of the program's own call. */
	bool is_dataset, is_collective, is_non_blocking;
	bool is_in_pattern, is_strided;
};

struct io *io_new(struct run *run)
{
	struct io *io = g_new0(struct io, 1);

	io->run = run;
	io_files_init(&io->files, run->trace);
	io->access = access_new(run->trace);
	bandwidth_init(&io->bandwidth, run);
	datasets_init(&io->datasets);
	folders_init(&io->folders);
	openings_init(&io->openings);
	io->repeats = repeats_new();
	io->begun = g_array_new(FALSE, FALSE, sizeof(struct begun));
	return io;
}

void io_free(struct io *io)
{
	io_files_clear(&io->files);
	access_free(io->access);
	datasets_clear(&io->datasets);
	folders_clear(&io->folders);
	openings_clear(&io->openings);
	repeats_free(io->repeats);
	g_array_unref(io->begun);
	g_free(io);
}

static enum io_layer layer_of(const struct io *io, const struct event *event)
{
	if (io_handle_is(event->io.handle, "MPI-IO"))
		return LAYER_MPI;
	return run_node(io->run, event)->activity == ACTIVITY_MPI ? LAYER_BENEATH_MPI
								  : LAYER_SYSTEM;
}

/* Operations overlap when they are asynchronous or parts of one call: count time once. */
static struct moment own_moment(struct io *io, enum io_layer layer, uint64_t begin,
				const struct event *event)
{
	const struct selection *selection = io->run->selection;
	uint64_t *busy_until = layer == LAYER_MPI ? &io->mpi_busy_until : &io->system_busy_until;
	struct moment moment = { selection_clamp(selection, MAX(begin, *busy_until)),
				 selection_clamp(selection, event->time), event->location->index };

	*busy_until = event->time;
	return moment;
}

/* ---- Transfers and flushes */

static bool is_stored_transfer(const struct begun *begun)
{
	const struct io_operation *operation = &begun->operation;

	return begun->layer != LAYER_BENEATH_MPI && !begun->is_dataset &&
	       operation->kind <= IO_WRITE && operation->bytes && operation->bytes != UNKNOWN &&
	       io_file_is_stored(operation->file);
}

static void begin(struct io *io, const struct event *event)
{
	const struct frame *call = io_outer_call(event->frame);
	enum io_kind kind = event->io.mode == OTF2_IO_OPERATION_MODE_READ    ? IO_READ
			    : event->io.mode == OTF2_IO_OPERATION_MODE_WRITE ? IO_WRITE
									     : IO_FLUSH;
	struct begun begun = {
		.operation = { event->io.handle,
			       io_files_find(&io->files, event->io.handle),
			       kind,
			       event->io.offset,
			       event->io.bytes,
			       { event->time },
			       event->io.is_scattered },
		.id = event->io.id,
		.layer = layer_of(io, event),
		.place = calltree_node(io->run->tree, call ? call->tag : 0)->place,
		.is_dataset = kind <= IO_WRITE && io_handle_is(event->io.handle, "HDF5"),
		.is_collective = event->io.is_collective,
		.is_non_blocking = event->io.is_non_blocking,
	};

	/* They may complete in any order. */
	begun.is_in_pattern = begun.is_non_blocking && event->io.offset != UNKNOWN &&
			      is_stored_transfer(&begun) &&
			      selection_covers(io->run->selection, event->time);
	if (begun.is_in_pattern)
		begun.is_strided = access_add(io->access, &begun.operation);
	io->open_datasets += begun.is_dataset;
	g_array_append_val(io->begun, begun);
}

static void add_stored_transfer(struct io *io, const struct begun *begun, struct io_site *site,
				uint64_t since, uint64_t held_up)
{
	const struct io_operation *transfer = &begun->operation;
	bool is_strided =
		begun->is_in_pattern ? begun->is_strided : access_add(io->access, transfer);
	bool is_piecemeal = transfer->is_scattered ||
			    transfer->bytes < (is_strided ? IO_LARGE_BYTES : SMALL_MPI_BYTES);
	struct io_amount amount = { 1, transfer->bytes, held_up };

	bandwidth_add(&io->bandwidth, transfer, selection_clamp(io->run->selection, since));
	if (transfer->offset != UNKNOWN && !transfer->is_scattered)
		repeats_add(io->repeats, transfer, io->location->process, site);
	if (begun->layer == LAYER_MPI && !begun->is_collective && is_piecemeal)
		io_amount_add(&site->piecemeal, amount);
	else if (transfer->bytes >= IO_LARGE_BYTES && !begun->is_non_blocking)
		io_amount_add(&io->large[transfer->kind], amount);
}

/* What the program asked for, as opposed to what MPI does to that end. */
static void add_own_operation(struct io *io, const struct begun *begun, const struct event *event,
			      uint64_t since)
{
	const struct io_operation *operation = &begun->operation;
	struct io_site *site = io_files_find_site(&io->files, begun->place, operation);
	uint64_t blocked_since = begun->is_non_blocking && event->frame ? event->frame->entered : 0;
	uint64_t held_up = operation->moment.end -
			   CLAMP(blocked_since, operation->moment.begin, operation->moment.end);

	if (!io->open_datasets)
		io_site_add(site, operation, held_up);
	if (begun->is_dataset)
		return;
	io_file_add_user(operation->file, io->location->process, operation);
	if (operation->kind <= IO_WRITE)
		sizes_add(io->sizes[operation->kind], operation->bytes);
	if (is_stored_transfer(begun))
		add_stored_transfer(io, begun, site, since, held_up);
}

static void complete(struct io *io, struct begun *begun, const struct event *event)
{
	const struct selection *selection = io->run->selection;
	struct io_operation *operation = &begun->operation;
	uint64_t since = operation->moment.begin;

	operation->bytes = operation->kind <= IO_WRITE ? event->io.bytes : 0;
	operation->moment = begun->is_dataset
				    ? (struct moment){ selection_clamp(selection, since),
						       event->time, event->location->index }
				    : own_moment(io, begun->layer, since, event);
	io->open_datasets -= begun->is_dataset;
	if (is_stored_transfer(begun))
		access_locate(io->access, operation);
	if (!selection_covers(selection, event->time))
		return;

	operation->file->used_by_program |= begun->layer != LAYER_BENEATH_MPI;
	if (operation->bytes == UNKNOWN && event->io.has_no_result)
		return;
	if (begun->is_dataset)
		datasets_add(&io->datasets, operation, io->location->process);
	else
		io_file_add(operation->file, begun->layer, operation);
	if (operation->bytes != UNKNOWN && begun->layer != LAYER_BENEATH_MPI)
		add_own_operation(io, begun, event, since);
}

static void find_and_complete(struct io *io, const struct event *event)
{
	for (guint i = io->begun->len; i-- > 0;) {
		struct begun *begun = &g_array_index(io->begun, struct begun, i);

		if (begun->operation.handle == event->io.handle && begun->id == event->io.id) {
			complete(io, begun, event);
			g_array_remove_index_fast(io->begun, i);
			return;
		}
	}
}

/* ---- Metadata */

static bool adopts_descriptor(const struct event *event)
{
	return event->frame && g_str_equal(event->frame->region->name, "fdopen");
}

/* A new handle is no further open if it is a stream on a descriptor that was open already, or the
 * second that one call makes: fopen makes a descriptor and a stream, and pipe two ends. */
static bool opens_file(const struct io *io, const struct event *event)
{
	const struct io_handle *handle = event->io.handle, *last = io->last_open.handle;
	const struct frame *call = event->frame;
	bool in_call = call && call->region->activity == ACTIVITY_IO;

	if (adopts_descriptor(event))
		return false;
	return !last || io_handle_is(handle, "MPI-IO") || !g_str_equal(last->path, handle->path) ||
	       io->last_open.time < (in_call ? call->entered + 1 : event->time);
}

/* Whether the program has asked for the innermost call, and not MPI or a constructor. */
static bool is_programs_call(const struct io *io, const struct event *event)
{
	const struct call_node *node = run_node(io->run, event);

	return event->frame && node->parent->activity != ACTIVITY_MPI && node->owner == node;
}

static void add_open(struct io *io, const struct event *event)
{
	access_move(io->access, event->io.handle,
		    event->io.appends || adopts_descriptor(event) ? UNKNOWN : 0);
	if (!opens_file(io, event))
		return;
	io->last_open.handle = event->io.handle;
	io->last_open.time = event->time;

	enum io_layer layer = layer_of(io, event);
	bool in_call =
		event->frame && event->frame->region->role == OTF2_REGION_ROLE_FILE_IO_METADATA;
	struct io_operation open = {
		.kind = IO_OPEN,
		.moment =
			own_moment(io, layer, in_call ? event->frame->entered : event->time, event)
	};

	if (!selection_covers(io->run->selection, event->time))
		return;

	struct io_file *file = io_files_find(&io->files, event->io.handle);
	file->used_by_program |= layer != LAYER_BENEATH_MPI;
	io_file_add(file, layer, &open);
	if (in_call && file->on_disk && is_programs_call(io, event)) {
		folders_add(&io->folders, io->run, event, file->path, false);
		openings_add(&io->openings, io->run, event, file);
	}
}

static void add_close(struct io *io, const struct event *event)
{
	if (io_path_is_on_disk(event->io.handle->path) && is_programs_call(io, event) &&
	    selection_covers(io->run->selection, event->time))
		openings_add(&io->openings, io->run, event,
			     io_files_find(&io->files, event->io.handle));
}

static void leave_call(struct io *io, const struct event *event)
{
	if (event->leave.path && is_programs_call(io, event))
		folders_add(&io->folders, io->run, event, event->leave.path,
			    event->leave.path_failed);
	if (io->openings.call.site)
		openings_leave(&io->openings, io->run, event);
	if (event->frame->region == io->run->trace->unrecorded)
		access_forget_positions(io->access);
}

static void begin_thread(struct io *io, const struct location *location)
{
	io->location = location;
	io->system_busy_until = io->mpi_busy_until = io->open_datasets = 0;
	io->last_open.handle = NULL;
	g_array_set_size(io->begun, 0);
	access_forget_positions(io->access);
}

void io_add(struct io *io, const struct event *event)
{
	if (!io->run->threads[event->location->index].selected)
		return;
	if (io->location != event->location)
		begin_thread(io, event->location);

	switch (event->kind) {
	case EVENT_LEAVE:
		leave_call(io, event);
		break;
	case EVENT_IO_OPEN:
		add_open(io, event);
		break;
	case EVENT_IO_CLOSE:
		add_close(io, event);
		break;
	case EVENT_IO_SEEK:
		access_move(io->access, event->io.handle, event->io.offset);
		break;
	case EVENT_IO_BEGIN:
		begin(io, event);
		break;
	case EVENT_IO_COMPLETE:
		find_and_complete(io, event);
		break;
	default:
		break;
	}
}

bool io_find_repeats(struct io *io, GError **error)
{
	return repeats_finish(io->repeats, &io->files, io->run->trace, error);
}

void io_share(struct io *io, struct share *share)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new();
	g_autoptr(GPtrArray) sites = g_ptr_array_new();

	io_files_share(&io->files, share, files, sites);
	access_share(io->access, share, files);
	repeats_share(io->repeats, share, files, sites);
	bandwidth_share(&io->bandwidth, share);
	datasets_share(&io->datasets, share);
	folders_share(&io->folders, share);
	openings_share(&io->openings, share, files);
	for (int kind = 0; kind < IO_DIRECTIONS; kind++) {
		packet_sum(share->delivery.packet, &io->large[kind].operations);
		packet_sum(share->delivery.packet, &io->large[kind].bytes);
		packet_sum(share->delivery.packet, &io->large[kind].time);
		for (int i = 0; i < SIZE_BUCKETS; i++) {
			packet_sum(share->delivery.packet, &io->sizes[kind][i].count);
			packet_sum(share->delivery.packet, &io->sizes[kind][i].bytes);
		}
	}
}
