#include "tools/analyse/io/files.h"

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

static void free_file(void *data)
{
	struct io_file *file = data;

	for (int layer = 0; layer < IO_LAYERS; layer++)
		g_free(file->layers[layer]);
	g_clear_pointer(&file->users, g_array_unref);
	g_free(file);
}

void io_files_init(struct io_files *files, const struct trace *trace)
{
	*files = (struct io_files){ g_ptr_array_new_with_free_func(free_file),
				    g_ptr_array_new_with_free_func(g_free),
				    g_hash_table_new(g_str_hash, g_str_equal),
				    g_hash_table_new(hash_site, same_site),
				    g_new0(struct io_file *, trace->io_handles->len) };
}

void io_files_clear(struct io_files *files)
{
	g_hash_table_unref(files->by_path);
	g_hash_table_unref(files->site_set);
	g_ptr_array_unref(files->files);
	g_ptr_array_unref(files->sites);
	g_free(files->by_handle);
}

bool io_path_is_on_disk(const char *path)
{
	return path[0] == '/' &&
	       (!g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/dev/shm/"));
}

bool io_file_is_stored(const struct io_file *file)
{
	return file->on_disk && !g_str_has_prefix(file->path, "/proc/") &&
	       !g_str_has_prefix(file->path, "/sys/");
}

static struct io_file *file_at(struct io_files *files, const char *path)
{
	struct io_file *file = g_hash_table_lookup(files->by_path, path);

	if (!file) {
		struct io_file made = { path, files->files->len, io_path_is_on_disk(path),
					.first_read = UINT64_MAX };

		g_ptr_array_add(files->files, file = g_memdup(&made, sizeof made));
		g_hash_table_insert(files->by_path, (void *)path, file);
	}
	return file;
}

struct io_file *io_files_find(struct io_files *files, const struct io_handle *handle)
{
	struct io_file **file = &files->by_handle[handle->index];

	return *file = *file ?: file_at(files, handle->path);
}

static struct io_site *site_like(struct io_files *files, const struct io_site *like,
				 const struct io_file *file)
{
	struct io_site *site = g_hash_table_lookup(files->site_set, like);

	if (!site) {
		struct io_site made = { like->place,     like->kind,        like->on_disk,
					like->is_stream, files->sites->len, .file = file };

		g_ptr_array_add(files->sites, site = g_memdup(&made, sizeof made));
		g_hash_table_add(files->site_set, site);
	}
	return site;
}

struct io_site *io_files_find_site(struct io_files *files, const struct place *place,
				   const struct io_operation *operation)
{
	struct io_site like = { place, operation->kind, operation->file->on_disk,
				io_handle_is(operation->handle, "ISOC") };

	return site_like(files, &like, operation->file);
}

static void add_totals(struct io_totals *sum, const struct io_totals *part)
{
	io_amount_add(&sum->all, part->all);
	io_amount_add(&sum->tiny, part->tiny);
}

static void add_operation(struct io_totals *totals, const struct io_operation *operation,
			  uint64_t time)
{
	struct io_amount one = { 1, operation->bytes, time };

	io_amount_add(&totals->all, one);
	if (operation->kind <= IO_WRITE && operation->bytes < IO_TINY_BYTES)
		io_amount_add(&totals->tiny, one);
}

static struct io_layer_totals *layer_of(struct io_file *file, enum io_layer layer)
{
	return file->layers[layer] = file->layers[layer] ?: g_new0(struct io_layer_totals, 1);
}

void io_file_add(struct io_file *file, enum io_layer layer, const struct io_operation *operation)
{
	struct io_layer_totals *totals = layer_of(file, layer);

	if (operation->bytes == UNKNOWN)
		totals->failures++;
	else
		add_operation(&totals->of[operation->kind], operation,
			      operation->moment.end - operation->moment.begin);
}

static GArray *users_of(struct io_file *file)
{
	return file->users = file->users ?: g_array_new(FALSE, FALSE, sizeof(struct io_user));
}

void io_file_add_user(struct io_file *file, const struct process *process,
		      const struct io_operation *operation)
{
	GArray *users = users_of(file);

	if (!users->len ||
	    g_array_index(users, struct io_user, users->len - 1).process != process->index)
		g_array_append_vals(users, &(struct io_user){ process->index }, 1);

	struct io_user *user = &g_array_index(users, struct io_user, users->len - 1);
	user->time += operation->moment.end - operation->moment.begin;
	if (operation->kind <= IO_WRITE)
		user->bytes[operation->kind] += operation->bytes;
	if (operation->kind == IO_READ && operation->bytes)
		file->first_read = MIN(file->first_read, operation->moment.end);
	else if (operation->kind == IO_WRITE)
		file->last_write = MAX(file->last_write, operation->moment.end);
}

void io_site_add(struct io_site *site, const struct io_operation *operation, uint64_t time)
{
	struct moment moment = operation->moment;

	moment.begin = moment.end - time;
	add_operation(&site->totals, operation, time);
	site->has_other_files |= site->file != operation->file;
	if (moment_keep_longest(&site->longest, moment))
		site->file = operation->file;
}

static const struct io_layer_totals *totals_in(const struct io_file *file, enum io_layer layer)
{
	static const struct io_layer_totals none;

	return file->layers[layer] ?: &none;
}

/* Where the trace has the program's own MPI-IO calls, the library's calls beneath them add nothing:
 * it may open a file many times, and read it in order to write. */
static enum io_layer layer_for_mpi(const struct io_file *file, enum io_kind kind)
{
	const struct io_totals *mpi = totals_in(file, LAYER_MPI)->of;

	return mpi[kind].all.operations || mpi[IO_READ].all.operations ||
			       mpi[IO_WRITE].all.operations
		       ? LAYER_MPI
		       : LAYER_BENEATH_MPI;
}

struct io_totals io_file_totals(const struct io_file *file, enum io_kind kind)
{
	struct io_totals totals = totals_in(file, LAYER_SYSTEM)->of[kind];

	add_totals(&totals, &totals_in(file, layer_for_mpi(file, kind))->of[kind]);
	return totals;
}

uint64_t io_file_failures(const struct io_file *file)
{
	return totals_in(file, LAYER_SYSTEM)->failures +
	       (totals_in(file, LAYER_MPI)->failures
			?: totals_in(file, LAYER_BENEATH_MPI)->failures);
}

bool io_is_mostly_tiny(const struct io_totals *totals)
{
	return totals->tiny.operations >= IO_MANY &&
	       totals->tiny.operations > totals->all.operations / 2;
}

const struct frame *io_outer_call(const struct frame *frame)
{
	const struct frame *outer = frame;

	for (; frame && frame->depth && frame[-1].region->activity != ACTIVITY_COMPUTE; frame--)
		if (frame[-1].region->activity == ACTIVITY_IO &&
		    g_str_has_prefix(frame[-1].region->name, "H5"))
			outer = frame - 1;
	return outer;
}

/* `file` is the sender's as it was carried, and `own` this side's. */
static void share_file(struct share *share, const struct io_file *file, struct io_file *own)
{
	struct packet *packet = share->delivery.packet;
	g_autoptr(GArray) users = g_array_new(FALSE, FALSE, sizeof(struct io_user));

	for (int layer = 0; layer < IO_LAYERS; layer++) {
		struct io_layer_totals part = *totals_in(own, layer);

		if (!file->layers[layer])
			continue;
		packet_value(packet, part);
		for (int kind = 0; share_receives(share) && kind < IO_KINDS; kind++)
			add_totals(&layer_of(own, layer)->of[kind], &part.of[kind]);
		own->layers[layer]->failures += share_receives(share) ? part.failures : 0;
	}
	if (file->users)
		packet_array(packet, share_receives(share) ? users : own->users);
	if (users->len)
		g_array_append_vals(users_of(own), users->data, users->len);
	own->used_by_program |= file->used_by_program;
	own->first_read = MIN(own->first_read, file->first_read);
	own->last_write = MAX(own->last_write, file->last_write);
}

static struct io_site *merge_site(struct io_files *files, const struct io_site *part,
				  const struct io_file *file)
{
	struct io_site *site = site_like(files, part, file);

	add_totals(&site->totals, &part->totals);
	io_amount_add(&site->piecemeal, part->piecemeal);
	site->has_other_files |= part->has_other_files || site->file != file;
	if (moment_keep_longest(&site->longest, part->longest))
		site->file = file;
	return site;
}

void io_files_share(struct io_files *files, struct share *share, GPtrArray *own_files,
		    GPtrArray *own_sites)
{
	struct io_file file;
	struct io_site site;

	for (guint i = 0; delivery_item(&share->delivery, files->files, i, &file, sizeof file);
	     i++) {
		share_text(share, &file.path);
		g_ptr_array_add(own_files, file_at(files, file.path));
		share_file(share, &file, own_files->pdata[i]);
	}
	for (guint i = 0; delivery_item(&share->delivery, files->sites, i, &site, sizeof site);
	     i++) {
		share_place(share, &site.place);
		share_member(share, own_files, site.file);
		if (share_receives(share))
			g_ptr_array_add(own_sites, merge_site(files, &site, site.file));
	}
}
