#include "tools/otf2/write/library.h"

#include "tools/base/collections.h"
#include "tools/base/own_files.h"

#include <otf2/OTF2_Pthread_Locks.h>

enum {
	LOCATIONS_PER_BATCH = 512
};

struct batch {
	OTF2_Archive *handle;
	unsigned opened, closed; /* Writers. */
};

struct library {
	const char *draft;
	char *_Atomic *failure;
	uint64_t definition_chunk_size; /* Undefined while events are written. */
	GMutex lock;
	struct batch main, *latest;
	GHashTable *batch_of_writer;
};

/* ---- Buffers: refusing a second chunk makes the library flush the first and ask again. */

struct chunk {
	bool in_use;
	_Alignas(16) char bytes[];
};

static void *chunk_take(void *data, OTF2_FileType type, OTF2_LocationRef location, void **slot,
			uint64_t size)
{
	struct chunk *chunk = *slot;

	if (chunk && chunk->in_use)
		return NULL;
	if (!chunk)
		*slot = chunk = g_malloc(sizeof *chunk + size);
	chunk->in_use = true;
	return chunk->bytes;
}

static void chunk_return(void *data, OTF2_FileType type, OTF2_LocationRef location, void **slot,
			 bool final)
{
	struct chunk *chunk = *slot;

	if (final)
		g_clear_pointer(slot, g_free);
	else if (chunk)
		chunk->in_use = false;
}

static OTF2_FlushType flush_unless_failed(void *library, OTF2_FileType type,
					  OTF2_LocationRef location, void *writer, bool final)
{
	return *((struct library *)library)->failure ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

/* ---- A later batch poses as the second of two ranks, which makes no folder and writes no anchor.
 * It would hear from the first only that the folder is there. */

static OTF2_CallbackCode count_two(void *data, OTF2_CollectiveContext *context, uint32_t *size)
{
	*size = 2;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode come_second(void *data, OTF2_CollectiveContext *context, uint32_t *rank)
{
	*rank = 1;
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode pass_barrier(void *data, OTF2_CollectiveContext *context)
{
	return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode hear_success(void *data, OTF2_CollectiveContext *context, void *status,
				      uint32_t count, OTF2_Type type, uint32_t root)
{
	if (count != 1 || type != OTF2_TYPE_INT64)
		return OTF2_CALLBACK_ERROR;
	*(int64_t *)status = OTF2_SUCCESS;
	return OTF2_CALLBACK_SUCCESS;
}

/* These must be given, but only SIONlib's files use them. */
static OTF2_CallbackCode refuse(void *data, OTF2_CollectiveContext *context, const void *in,
				void *out, uint32_t count, OTF2_Type type, uint32_t root)
{
	return OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode refuse_gather(void *data, OTF2_CollectiveContext *context, const void *in,
				       uint32_t count, void *out, const uint32_t *counts,
				       OTF2_Type type, uint32_t root)
{
	return OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode refuse_scatter(void *data, OTF2_CollectiveContext *context, const void *in,
					const uint32_t *counts, void *out, uint32_t count,
					OTF2_Type type, uint32_t root)
{
	return OTF2_CALLBACK_ERROR;
}

static const OTF2_CollectiveCallbacks as_second_rank = {
	.otf2_get_size = count_two,
	.otf2_get_rank = come_second,
	.otf2_barrier = pass_barrier,
	.otf2_bcast = hear_success,
	.otf2_gather = refuse,
	.otf2_gatherv = refuse_gather,
	.otf2_scatter = refuse,
	.otf2_scatterv = refuse_scatter,
};

/* ---- Handles */

static OTF2_Archive *open_handle(struct library *library)
{
	static const OTF2_FlushCallbacks flushing = { .otf2_pre_flush = flush_unless_failed };
	static const OTF2_MemoryCallbacks memory = { chunk_take, chunk_return };
	/* The smallest chunks, since the library clears the rest of each location's last one. */
	OTF2_Archive *handle = OTF2_Archive_Open(
		library->draft, ARCHIVE_EVENTS, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
		library->definition_chunk_size, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

	OTF2_Archive_SetFlushCallbacks(handle, &flushing, library);
	OTF2_Archive_SetMemoryCallbacks(handle, &memory, NULL);
	OTF2_Pthread_Archive_SetLockingCallbacks(handle, NULL);
	return handle;
}

struct library *library_open(const char *draft, const struct ranks *ranks, char *_Atomic *failure)
{
	struct library *library = g_new(struct library, 1);

	*library =
		(struct library){ draft, failure, OTF2_UNDEFINED_UINT64, .latest = &library->main,
				  .batch_of_writer = g_hash_table_new(NULL, NULL) };
	g_mutex_init(&library->lock);

	OTF2_Archive *handle = library->main.handle = open_handle(library);
	if (ranks)
		ranks->driver->share_archive(handle);
	else
		OTF2_Archive_SetSerialCollectiveCallbacks(handle);
	OTF2_Archive_SetCreator(handle, "tracerun " TRACERUN_VERSION);
	OTF2_Archive_OpenEvtFiles(handle);
	return library;
}

OTF2_Archive *library_main(const struct library *library)
{
	return library->main.handle;
}

static void retire_if_done(struct library *library, struct batch *batch)
{
	if (batch == &library->main || batch == library->latest || batch->closed < batch->opened)
		return;
	if (!*library->failure)
		OTF2_Archive_Close(batch->handle);
	g_free(batch);
}

static void set_latest(struct library *library, struct batch *batch)
{
	struct batch *previous = library->latest;

	library->latest = batch;
	retire_if_done(library, previous);
}

/* The batch for one more location. */
static struct batch *take_place(struct library *library)
{
	if (library->latest->opened >= LOCATIONS_PER_BATCH) {
		struct batch batch = { open_handle(library) };

		OTF2_Archive_SetCollectiveCallbacks(batch.handle, &as_second_rank, NULL, NULL,
						    NULL);
		OTF2_Archive_OpenEvtFiles(batch.handle);
		if (library->definition_chunk_size != OTF2_UNDEFINED_UINT64)
			OTF2_Archive_OpenDefFiles(batch.handle);
		set_latest(library, g_memdup(&batch, sizeof batch));
	}
	library->latest->opened++;
	return library->latest;
}

OTF2_EvtWriter *library_open_events(struct library *library, OTF2_LocationRef location)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&library->lock);
	struct batch *batch = take_place(library);
	OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(batch->handle, location);

	g_hash_table_insert(library->batch_of_writer, writer, batch);
	return writer;
}

void library_close_events(struct library *library, OTF2_EvtWriter *writer)
{
	struct batch *batch;

	g_mutex_lock(&library->lock);
	hash_take(library->batch_of_writer, writer, NULL, (void **)&batch);
	g_mutex_unlock(&library->lock);

	OTF2_Archive_CloseEvtWriter(batch->handle, writer);

	g_mutex_lock(&library->lock);
	batch->closed++;
	retire_if_done(library, batch);
	g_mutex_unlock(&library->lock);
}

void library_end_events(struct library *library, uint64_t definition_chunk_size)
{
	set_latest(library, &library->main);
	library->main.opened = 0;
	library->definition_chunk_size = definition_chunk_size;
	OTF2_Archive_CloseEvtFiles(library->main.handle);
	OTF2_Archive_SetDefChunkSize(library->main.handle, definition_chunk_size);
	OTF2_Archive_OpenDefFiles(library->main.handle);
}

OTF2_DefWriter *library_open_definitions(struct library *library, OTF2_LocationRef location)
{
	return OTF2_Archive_GetDefWriter(take_place(library)->handle, location);
}

void library_close_definitions(struct library *library, OTF2_DefWriter *writer)
{
	OTF2_Archive_CloseDefWriter(library->latest->handle, writer);
	library->latest->closed++;
}

void library_close(struct library *library)
{
	set_latest(library, &library->main);
	if (library->definition_chunk_size != OTF2_UNDEFINED_UINT64)
		OTF2_Archive_CloseDefFiles(library->main.handle);
	OTF2_Archive_Close(g_steal_pointer(&library->main.handle));
}

void library_free(struct library *library)
{
	set_latest(library, &library->main);
	g_hash_table_unref(library->batch_of_writer);
	g_mutex_clear(&library->lock);
	g_free(library);
}
