/* MPI-IO. Every access that begins on a track also ends there. */
#include "tools/convert/interfaces/mpi/state.h"

#include <stdio.h>

/* Keeps our ids apart from those of the POSIX calls inside. */
#define ACCESS_ID(request) (UINT64_C(1) << 32 | (request))

static OTF2_IoHandleRef handle_of(const struct track *track, uint32_t id)
{
	const struct mpi_view *view = mpi_track_view(track, id, MPI_OBJECT_FILE);

	return view ? view->object->ref : OTF2_UNDEFINED_IO_HANDLE;
}

static void put_open(struct track *track, OTF2_IoHandleRef handle, uint32_t mode)
{
	OTF2_IoAccessMode access = OTF2_IO_ACCESS_MODE_READ_ONLY;
	OTF2_IoCreationFlag creation =
		(mode & FILE_MODE_CREATE ? OTF2_IO_CREATION_FLAG_CREATE : 0) |
		(mode & FILE_MODE_EXCLUSIVE ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0) |
		(mode & FILE_MODE_UNIQUE ? OTF2_IO_CREATION_FLAG_UNIQUE : 0) |
		(mode & FILE_MODE_SEQUENTIAL ? OTF2_IO_CREATION_FLAG_NO_SEEK : 0);
	OTF2_IoStatusFlag status =
		(mode & FILE_MODE_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0) |
		(mode & FILE_MODE_DELETE_ON_CLOSE ? OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE : 0);

	if (mode & FILE_MODE_WRITE)
		access = mode & FILE_MODE_READ ? OTF2_IO_ACCESS_MODE_READ_WRITE
					       : OTF2_IO_ACCESS_MODE_WRITE_ONLY;
	OTF2_EvtWriter_IoCreateHandle(track->writer, NULL, track->now, handle, access, creation,
				      status);
}

void mpi_put_file_change(struct track *track, unsigned kind, const struct mpi_file_change *change)
{
	const struct mpi_view *view = mpi_track_view(track, change->file, MPI_OBJECT_FILE);

	if (!view)
		return;

	const struct mpi_object *file = view->object;

	if (kind == EVENT_MPI_FILE_DELETE ||
	    (kind == EVENT_MPI_FILE_CLOSE && (change->mode & FILE_MODE_DELETE_ON_CLOSE)))
		OTF2_EvtWriter_IoDeleteFile(track->writer, NULL, track->now, IO_PARADIGM_MPI,
					    file->file);
	if (file->parent && kind == EVENT_MPI_FILE_OPEN)
		put_open(track, file->ref, change->mode);
	else if (file->parent && kind == EVENT_MPI_FILE_CLOSE)
		OTF2_EvtWriter_IoDestroyHandle(track->writer, NULL, track->now, file->ref);
}

void mpi_put_seek(struct track *track, const struct mpi_file_seek *seek)
{
	OTF2_IoHandleRef handle = handle_of(track, seek->file);
	OTF2_IoSeekOption whence = OTF2_IO_SEEK_FROM_START;

	if (seek->whence != SEEK_SET)
		whence = seek->whence == SEEK_CUR ? OTF2_IO_SEEK_FROM_CURRENT
						  : OTF2_IO_SEEK_FROM_END;
	if (handle != OTF2_UNDEFINED_IO_HANDLE)
		OTF2_EvtWriter_IoSeek(track->writer, NULL, track->now, handle, seek->offset, whence,
				      seek->result);
}

/* ---- Accesses, which are known by a key: the handle above the request */

static void complete(struct track *track, uint64_t key, uint64_t bytes)
{
	OTF2_EvtWriter_IoOperationComplete(track->writer, NULL, track->now, key >> 32, bytes,
					   ACCESS_ID((uint32_t)key));
}

void mpi_end_access(struct track *track, uint64_t key, uint64_t bytes)
{
	if (g_tree_remove(mpi_track(track)->accesses, GSIZE_TO_POINTER(key)))
		complete(track, key, bytes);
}

static void cut_off(struct track *track, const struct unfinished *begun)
{
	complete(track, begun->data[0], OTF2_UNDEFINED_UINT64);
}

static void begin(const struct mpi_state *state, struct track *track, uint64_t key,
		  const struct mpi_file_access *access)
{
	OTF2_IoOperationMode mode = OTF2_IO_OPERATION_MODE_FLUSH;
	OTF2_IoOperationFlag flags =
		(access->flags & ACCESS_COLLECTIVE ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0) |
		(access->flags & ACCESS_NON_BLOCKING ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : 0);

	if (g_tree_lookup_extended(mpi_track(track)->accesses, GSIZE_TO_POINTER(key), NULL, NULL))
		return;
	if (access->flags & (ACCESS_READ | ACCESS_WRITE))
		mode = access->flags & ACCESS_READ ? OTF2_IO_OPERATION_MODE_READ
						   : OTF2_IO_OPERATION_MODE_WRITE;
	track_expect(track, (struct unfinished){ cut_off, { key } });
	if (access->offset != BYTES_UNKNOWN)
		OTF2_AttributeList_AddUint64(track->attributes, state->offset_attribute,
					     access->offset);
	if (access->flags & ACCESS_SCATTERED)
		OTF2_AttributeList_AddUint8(track->attributes, state->scattered_attribute, 1);
	OTF2_EvtWriter_IoOperationBegin(track->writer, track->attributes, track->now, key >> 32,
					mode, flags, access->bytes, ACCESS_ID((uint32_t)key));
}

void mpi_put_access(const struct mpi_state *state, struct track *track, unsigned kind,
		    const struct mpi_file_access *access)
{
	OTF2_IoHandleRef handle = handle_of(track, access->file);
	uint64_t key = (uint64_t)handle << 32 | access->request;

	if (handle == OTF2_UNDEFINED_IO_HANDLE)
		return;
	if (kind == EVENT_MPI_ACCESS_BEGIN) {
		begin(state, track, key, access);
		return;
	}

	GTree *issued = mpi_track(track)->accesses;
	const struct unfinished *begun = track_take_expected(track, cut_off);

	if (begun && kind == EVENT_MPI_ACCESS_ISSUED) {
		key = begun->data[0];
		g_tree_insert(issued, GSIZE_TO_POINTER(key), NULL);
		OTF2_EvtWriter_IoOperationIssued(track->writer, NULL, track->now, key >> 32,
						 ACCESS_ID((uint32_t)key));
		mpi_await_foreign_end(track, key);
	} else if (begun) {
		complete(track, begun->data[0], access->bytes);
	} else if (kind == EVENT_MPI_ACCESS_DONE) {
		mpi_end_access(track, key, access->bytes);
	}
}

static gboolean abandon(void *key, void *unused, void *track)
{
	complete(track, GPOINTER_TO_SIZE(key), OTF2_UNDEFINED_UINT64);
	return FALSE;
}

void mpi_abandon_accesses(struct track *track)
{
	const struct mpi_track *open = track->state[TRANSLATOR_mpi];

	if (open)
		g_tree_foreach(open->accesses, abandon, track);
}
