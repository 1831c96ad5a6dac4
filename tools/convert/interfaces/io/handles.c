#include "tools/convert/interfaces/io/handles.h"

#include "tools/base/text.h"
#include "tools/convert/interfaces/io/flags.h"

/* A file as one spool defines it. */
struct own_file {
	OTF2_IoFileRef ref; /* Undefined for what has no path, such as a pipe. */
	uint32_t channel;
	char label[];
};

struct own_handle {
	struct process *process;
	struct io_handle_definition stored;
	OTF2_IoHandleRef ref;
	const struct own_file *file;
	const struct own_handle *stream;
};

/* The first two by the spool's ids; `parents` holds handle ids, plus 1, by key. */
struct process_io {
	GHashTable *files, *handles, *parents;
};

static struct process_io *tables_of(struct process *process)
{
	struct process_io *tables = process->state[TRANSLATOR_io];

	if (!tables) {
		tables = process->state[TRANSLATOR_io] = g_new(struct process_io, 1);
		tables->files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		tables->handles = g_hash_table_new(NULL, NULL);
		tables->parents = g_hash_table_new(NULL, NULL);
	}
	return tables;
}

static void *look_up(GHashTable *table, uint32_t id)
{
	return g_hash_table_lookup(table, GUINT_TO_POINTER(id));
}

void *io_start(struct conversion *conversion)
{
	struct io_state *io = g_new(struct io_state, 1);

	*io = (struct io_state){
		.conversion = conversion,
		.own_handles = g_ptr_array_new_with_free_func(g_free),
		.handing_over = g_hash_table_new(NULL, NULL),
	};
	return io;
}

void io_finish(void *state)
{
	struct io_state *io = state;
	GPtrArray *processes = io->conversion->processes;

	for (unsigned i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];
		g_autofree struct process_io *tables =
			g_steal_pointer(&process->state[TRANSLATOR_io]);

		if (!tables)
			continue;
		g_hash_table_unref(tables->files);
		g_hash_table_unref(tables->handles);
		g_hash_table_unref(tables->parents);
	}
	g_ptr_array_unref(io->own_handles);
	g_hash_table_unref(io->handing_over);
	g_free(io);
}

/* ---- Registering */

void io_bind_parent(struct process *process, uint32_t key, OTF2_IoHandleRef parent)
{
	g_hash_table_insert(tables_of(process)->parents, GUINT_TO_POINTER(key),
			    GUINT_TO_POINTER(parent + 1));
}

static void define_file(struct process *process, const struct record *record)
{
	const struct io_file_definition *stored = record_as(record, struct io_file_definition);
	const char *name = record_text(record, offsetof(struct io_file_definition, name));
	GHashTable *files = tables_of(process)->files;

	if (!stored || look_up(files, stored->id))
		return;

	bool is_path = g_path_is_absolute(name);
	const char *label = is_path ? "" : name;
	struct own_file *file = g_malloc(sizeof(*file) + strlen(label) + 1);

	file->ref = is_path ? registry_file(process->conversion->registry, name, process)
			    : OTF2_UNDEFINED_IO_FILE;
	file->channel = 0;
	g_stpcpy(file->label, label);
	g_hash_table_insert(files, GUINT_TO_POINTER(stored->id), file);
}

static void define_handle(struct io_state *io, struct process *process, const struct record *record)
{
	const struct io_handle_definition *stored = record_as(record, struct io_handle_definition);
	struct process_io *tables = tables_of(process);
	const struct own_file *file = stored ? look_up(tables->files, stored->file) : NULL;

	if (!file || !stored->id || stored->layer > IO_LAYER_STDIO ||
	    look_up(tables->handles, stored->id))
		return;

	struct own_handle *handle = g_new(struct own_handle, 1);
	*handle = (struct own_handle){ process, *stored, OTF2_UNDEFINED_IO_HANDLE, file,
				       look_up(tables->handles, stored->stream) };
	g_ptr_array_add(io->own_handles, handle);
	g_hash_table_insert(tables->handles, GUINT_TO_POINTER(stored->id), handle);
}

/* Those that have lost their number share one definition, so their keys cannot be told apart. */
static void define_channel(struct process *process, const struct io_channel_definition *channel)
{
	struct own_file *file = channel ? look_up(tables_of(process)->files, channel->file) : NULL;

	if (file && (!*file->label || strchr(file->label, ':')))
		file->channel = channel->key;
}

static void note_unseen(struct process *process, uint64_t bytes, const char *verb,
			const char *causes)
{
	g_autofree char *amount = text_bytes(bytes);

	if (bytes)
		process_note(process, "the kernel counted %s more %s than the trace could see: %s",
			     amount, verb, causes);
}

void io_define(void *state, struct process *process, const struct record *record)
{
	const struct io_unseen_definition *unseen = record_as(record, struct io_unseen_definition);

	if (record->kind == DEFINE_IO_FILE)
		define_file(process, record);
	if (record->kind == DEFINE_IO_HANDLE)
		define_handle(state, process, record);
	if (record->kind == DEFINE_IO_CHANNEL)
		define_channel(process, record_as(record, struct io_channel_definition));
	if (record->kind == DEFINE_IO_HANDED_OVER) {
		g_hash_table_add(((struct io_state *)state)->handing_over, process);
		process->conversion->needs_whole_job = true;
	}
	if (record->kind == DEFINE_IO_UNSEEN && unseen) {
		note_unseen(process, unseen->read, "read", "raw system calls or libc's own reads");
		note_unseen(process, unseen->written, "written",
			    "raw system calls or libc's own writes");
	}
}

/* ---- Looking up */

OTF2_IoHandleRef io_handle_of(const struct process *process, uint32_t id)
{
	const struct process_io *tables = process->state[TRANSLATOR_io];
	const struct own_handle *handle = tables ? look_up(tables->handles, id) : NULL;

	return handle ? handle->ref : OTF2_UNDEFINED_IO_HANDLE;
}

OTF2_IoFileRef io_file_of(const struct process *process, uint32_t id)
{
	const struct process_io *tables = process->state[TRANSLATOR_io];
	const struct own_file *file = tables ? look_up(tables->files, id) : NULL;

	return file ? file->ref : OTF2_UNDEFINED_IO_FILE;
}

/* All eventfds have one name, so each is known by its process and descriptor. */
uint64_t io_channel_of(const struct process *process, uint32_t id)
{
	const struct process_io *tables = process->state[TRANSLATOR_io];
	const struct own_handle *handle = tables ? look_up(tables->handles, id) : NULL;

	if (handle && *handle->file->label == 'a' &&
	    g_str_equal(handle->file->label, "anon_inode:[eventfd]"))
		return (uint64_t)(process->group + 1) << 32 | (uint32_t)handle->stored.descriptor;
	return handle ? handle->file->channel : 0;
}

/* ---- Numbering */

static const char *name_of(const struct own_handle *handle)
{
	static const char *const standard[][3] = {
		[IO_LAYER_POSIX] = { "STDIN_FILENO", "STDOUT_FILENO", "STDERR_FILENO" },
		[IO_LAYER_STDIO] = { "stdin", "stdout", "stderr" },
	};
	const struct io_handle_definition *stored = &handle->stored;

	if (stored->found_open && (uint32_t)stored->descriptor < G_N_ELEMENTS(*standard))
		return standard[stored->layer][stored->descriptor];
	return handle->file->label;
}

static OTF2_IoHandleRef parent_of(const struct own_handle *handle)
{
	uint32_t bound = GPOINTER_TO_UINT(
		look_up(tables_of(handle->process)->parents, handle->stored.parent));

	if (handle->stream)
		return handle->stream->ref;
	return bound && handle->stored.parent ? bound - 1 : OTF2_UNDEFINED_IO_HANDLE;
}

static void register_handle(struct own_handle *handle)
{
	const struct io_handle_definition *stored = &handle->stored;
	struct handle_row row = {
		.file = handle->file->ref,
		.comm = OTF2_UNDEFINED_COMM,
		.parent = parent_of(handle),
		.paradigm = stored->layer,
		.flags = stored->found_open ? OTF2_IO_HANDLE_FLAG_PRE_CREATED : 0,
		.access_mode = io_access_mode(stored->found_flags),
		.status_flags = io_status_flags(stored->found_flags),
		.key = { handle->process->group, stored->id },
	};

	handle->ref = registry_handle(handle->process->conversion->registry, name_of(handle), row,
				      handle->process);
}

void io_register_handles(struct io_state *io)
{
	for (unsigned i = 0; i < io->own_handles->len; i++)
		register_handle(io->own_handles->pdata[i]);
}
