#include "tools/analyse/io/io.h"

/* An operation that has not completed yet. */
struct begun {
	const struct io_handle *handle;
	uint64_t id, time;
	enum io_kind kind;
	const struct call_node *node;
};

static guint hash_site(const void *key)
{
	const struct io_site *site = key;

	return site->place->index * IO_KINDS + site->kind;
}

static gboolean same_site(const void *left, const void *right)
{
	const struct io_site *a = left, *b = right;

	return a->place == b->place && a->kind == b->kind && a->on_disk == b->on_disk;
}

struct io *io_new(struct run *run)
{
	struct io *io = g_new0(struct io, 1);

	io->run = run;
	io->files = g_ptr_array_new_with_free_func(g_free);
	io->sites = g_ptr_array_new_with_free_func(g_free);
	io->files_by_path = g_hash_table_new(g_str_hash, g_str_equal);
	io->site_set = g_hash_table_new(hash_site, same_site);
	io->files_by_handle = g_new0(struct io_file *, run->trace->io_handles->len);
	io->begun = g_array_new(FALSE, FALSE, sizeof(struct begun));
	return io;
}

void io_free(struct io *io)
{
	g_hash_table_unref(io->files_by_path);
	g_hash_table_unref(io->site_set);
	g_ptr_array_unref(io->files);
	g_ptr_array_unref(io->sites);
	g_array_unref(io->begun);
	g_free(io->files_by_handle);
	g_free(io);
}

static bool is_on_disk(const char *path)
{
	return path[0] == '/' &&
	       (!g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/dev/shm/"));
}

static struct io_file *file_at(struct io *io, const char *path)
{
	struct io_file *file = g_hash_table_lookup(io->files_by_path, path);

	if (!file) {
		file = g_memdup(&(struct io_file){ path, is_on_disk(path) }, sizeof *file);
		g_ptr_array_add(io->files, file);
		g_hash_table_insert(io->files_by_path, (void *)path, file);
	}
	return file;
}

static struct io_file *file_of(struct io *io, const struct io_handle *handle)
{
	struct io_file **file = &io->files_by_handle[handle->index];

	return *file = *file ?: file_at(io, handle->path);
}

static struct io_site *site_like(struct io *io, struct io_site wanted)
{
	struct io_site *site = g_hash_table_lookup(io->site_set, &wanted);

	if (!site) {
		g_ptr_array_add(io->sites, site = g_memdup(&wanted, sizeof wanted));
		g_hash_table_add(io->site_set, site);
	}
	return site;
}

static void add_totals(struct io_totals *sum, const struct io_totals *part)
{
	sum->operations += part->operations;
	sum->bytes += part->bytes;
	sum->time += part->time;
	sum->tiny_operations += part->tiny_operations;
	sum->tiny_bytes += part->tiny_bytes;
	sum->tiny_time += part->tiny_time;
}

static void add_operation(struct io_totals *totals, enum io_kind kind, uint64_t bytes,
			  uint64_t time)
{
	totals->operations++;
	totals->bytes += bytes;
	totals->time += time;
	if (kind <= IO_WRITE && bytes < IO_TINY_BYTES) {
		totals->tiny_operations++;
		totals->tiny_bytes += bytes;
		totals->tiny_time += time;
	}
}

static void add_to_site(struct io *io, const struct begun *begun, const struct io_file *file,
			uint64_t bytes, struct moment moment)
{
	struct io_site *site =
		site_like(io, (struct io_site){ begun->node->place, begun->kind, file->on_disk,
						g_str_equal(begun->handle->interface, "ISOC"),
						.file = file });

	add_operation(&site->totals, begun->kind, bytes, moment.end - moment.begin);
	site->has_other_files |= site->file != file;
	if (moment_keep_longest(&site->longest, moment))
		site->file = file;
}

static bool is_mpi_io(const struct io_handle *handle)
{
	return g_str_equal(handle->interface, "MPI-IO");
}

static enum io_layer layer_of(const struct begun *begun)
{
	if (is_mpi_io(begun->handle))
		return LAYER_MPI;
	return begun->node->activity == ACTIVITY_MPI ? LAYER_BENEATH_MPI : LAYER_SYSTEM;
}

static void complete(struct io *io, const struct begun *begun, const struct event *event)
{
	const struct selection *selection = io->run->selection;
	enum io_layer layer = layer_of(begun);
	uint64_t *busy_until = layer == LAYER_MPI ? &io->mpi_busy_until : &io->system_busy_until;
	/* Operations overlap when they are asynchronous or parts of one call: count time once. */
	struct moment moment = { selection_clamp(selection, MAX(begun->time, *busy_until)),
				 selection_clamp(selection, event->time), event->location->index };
	uint64_t bytes = begun->kind <= IO_WRITE ? event->io.bytes : 0;

	*busy_until = event->time;
	if (!selection_covers(selection, event->time))
		return;

	struct io_file *file = file_of(io, begun->handle);

	file->used_by_program |= layer != LAYER_BENEATH_MPI;
	if (bytes == UNKNOWN) {
		file->failures[layer] += !event->io.has_no_result;
		return;
	}
	add_operation(&file->totals[layer][begun->kind], begun->kind, bytes,
		      moment.end - moment.begin);
	if (layer == LAYER_BENEATH_MPI)
		return;
	add_to_site(io, begun, file, bytes, moment);
	if (begun->kind <= IO_WRITE)
		sizes_add(io->sizes[begun->kind], bytes);
}

/* A new handle is no further open if it is a stream on a descriptor that was open already, or the
 * second that one call makes: fopen makes a descriptor and a stream, and pipe two ends. */
static bool opens_file(const struct io *io, const struct event *event)
{
	const struct io_handle *handle = event->io.handle, *last = io->last_open.handle;
	const struct frame *call = event->frame;
	bool in_call = call && call->region->activity == ACTIVITY_IO;

	if (in_call && g_str_equal(call->region->name, "fdopen"))
		return false;
	return !last || is_mpi_io(handle) || !g_str_equal(last->path, handle->path) ||
	       io->last_open.time < (in_call ? call->entered + 1 : event->time);
}

static void add_open(struct io *io, struct begun *begun, const struct event *event)
{
	if (!opens_file(io, event))
		return;
	io->last_open.handle = event->io.handle;
	io->last_open.time = event->time;
	if (event->frame && event->frame->region->role == OTF2_REGION_ROLE_FILE_IO_METADATA)
		begun->time = event->frame->entered;
	complete(io, begun, event);
}

static void find_and_complete(struct io *io, const struct event *event)
{
	for (guint i = io->begun->len; i-- > 0;) {
		const struct begun *begun = &g_array_index(io->begun, struct begun, i);

		if (begun->handle == event->io.handle && begun->id == event->io.id) {
			complete(io, begun, event);
			g_array_remove_index_fast(io->begun, i);
			return;
		}
	}
}

void io_add(struct io *io, const struct event *event)
{
	if (event->kind < EVENT_IO_OPEN || event->kind > EVENT_IO_COMPLETE ||
	    !io->run->threads[event->location->index].selected)
		return;
	if (io->location != event->location) {
		io->location = event->location;
		io->system_busy_until = io->mpi_busy_until = 0;
		io->last_open.handle = NULL;
		g_array_set_size(io->begun, 0);
	}

	struct begun begun = { event->io.handle, event->io.id, event->time, IO_OPEN,
			       run_node(io->run, event) };
	if (event->kind == EVENT_IO_COMPLETE) {
		find_and_complete(io, event);
	} else if (event->kind == EVENT_IO_BEGIN) {
		begun.kind = event->io.mode == OTF2_IO_OPERATION_MODE_READ    ? IO_READ
			     : event->io.mode == OTF2_IO_OPERATION_MODE_WRITE ? IO_WRITE
									      : IO_FLUSH;
		g_array_append_val(io->begun, begun);
	} else {
		add_open(io, &begun, event);
	}
}

/* Where the trace has the program's own MPI-IO calls, the library's calls beneath them add nothing:
 * it may open a file many times, and read it in order to write. */
static enum io_layer layer_for_mpi(const struct io_file *file, enum io_kind kind)
{
	const struct io_totals *mpi = file->totals[LAYER_MPI];

	return mpi[kind].operations || mpi[IO_READ].operations || mpi[IO_WRITE].operations
		       ? LAYER_MPI
		       : LAYER_BENEATH_MPI;
}

struct io_totals io_file_totals(const struct io_file *file, enum io_kind kind)
{
	struct io_totals totals = file->totals[LAYER_SYSTEM][kind];

	add_totals(&totals, &file->totals[layer_for_mpi(file, kind)][kind]);
	return totals;
}

uint64_t io_file_failures(const struct io_file *file)
{
	return file->failures[LAYER_SYSTEM] +
	       (file->failures[LAYER_MPI] ?: file->failures[LAYER_BENEATH_MPI]);
}

bool io_is_mostly_tiny(const struct io_totals *totals)
{
	return totals->tiny_operations >= IO_MANY &&
	       totals->tiny_operations > totals->operations / 2;
}

static void merge_file(struct io_file *file, const struct io_file *part)
{
	file->used_by_program |= part->used_by_program;
	for (int layer = 0; layer < IO_LAYERS; layer++) {
		file->failures[layer] += part->failures[layer];
		for (int kind = 0; kind < IO_KINDS; kind++)
			add_totals(&file->totals[layer][kind], &part->totals[layer][kind]);
	}
}

static void merge_site(struct io *io, const struct io_site *part, const struct io_file *file)
{
	struct io_site *site =
		site_like(io, (struct io_site){ part->place, part->kind, part->on_disk,
						part->is_stream, .file = file });

	add_totals(&site->totals, &part->totals);
	site->has_other_files |= part->has_other_files || site->file != file;
	if (moment_keep_longest(&site->longest, part->longest))
		site->file = file;
}

void io_share(struct io *io, struct share *share)
{
	struct io_file file;
	struct io_site site;

	for (guint i = 0; delivery_item(&share->delivery, io->files, i, &file, sizeof file); i++) {
		share_text(share, &file.path);
		if (share_receives(share))
			merge_file(file_at(io, file.path), &file);
	}
	for (guint i = 0; delivery_item(&share->delivery, io->sites, i, &site, sizeof site); i++) {
		const char *path = share_receives(share) ? NULL : site.file->path;

		share_place(share, &site.place);
		share_text(share, &path);
		if (share_receives(share))
			merge_site(io, &site, file_at(io, path));
	}
	for (int kind = 0; kind <= IO_WRITE; kind++) {
		for (int i = 0; i < SIZE_BUCKETS; i++) {
			packet_sum(share->delivery.packet, &io->sizes[kind][i].count);
			packet_sum(share->delivery.packet, &io->sizes[kind][i].bytes);
		}
	}
}
