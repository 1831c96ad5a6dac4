#include "wrappers/mpi/module/files.h"

#include "wrappers/mpi/module/world.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static struct map files;

static struct file *file_find(MPI_File handle)
{
	return handle_find(&files, (uintptr_t)handle);
}

struct file file_copy(const MPI_File *handle)
{
	const struct file *file = handle ? file_find(*handle) : NULL;

	return file ? *file : (struct file){ 0 };
}

/* Resolves the folder alone, since a deleted file is gone. */
static bool resolve(const char *path, char *resolved, size_t size)
{
	const char *slash = strrchr(path, '/');
	char *folder = slash ? strndup(path, slash - path + 1) : strdup(".");
	char *absolute = folder ? realpath(folder, NULL) : NULL;
	bool found = absolute;

	if (found)
		snprintf(resolved, size, "%s/%s", absolute[1] ? absolute : "",
			 slash ? slash + 1 : path);
	free(absolute);
	free(folder);
	return found;
}

/* A path may start with the name of a file system, as in "ufs:data". */
static uint32_t define_file(uint32_t id, const char *path, uint32_t comm)
{
	struct mpi_file_definition definition = { id, comm };
	size_t prefix = strspn(path, "abcdefghijklmnopqrstuvwxyz2");
	char resolved[PATH_MAX];

	if (path[prefix] == ':' && SYS(faccessat, AT_FDCWD, path, 0) != 0)
		path += prefix + 1;
	if (resolve(path, resolved, sizeof resolved))
		path = resolved;
	definition_put(DEFINE_MPI_FILE, &definition, sizeof definition, path, strlen(path) + 1);
	return definition.id;
}

static uint32_t stored_mode(int mode)
{
	static const struct {
		int given, stored;
	} flags[] = {
		{ MPI_MODE_RDONLY | MPI_MODE_RDWR, FILE_MODE_READ },
		{ MPI_MODE_WRONLY | MPI_MODE_RDWR, FILE_MODE_WRITE },
		{ MPI_MODE_CREATE, FILE_MODE_CREATE },
		{ MPI_MODE_EXCL, FILE_MODE_EXCLUSIVE },
		{ MPI_MODE_APPEND, FILE_MODE_APPEND },
		{ MPI_MODE_UNIQUE_OPEN, FILE_MODE_UNIQUE },
		{ MPI_MODE_SEQUENTIAL, FILE_MODE_SEQUENTIAL },
		{ MPI_MODE_DELETE_ON_CLOSE, FILE_MODE_DELETE_ON_CLOSE },
	};
	uint32_t stored = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (mode & flags[i].given)
			stored |= flags[i].stored;
	return stored;
}

static void put_change(struct mpi_call *call, unsigned kind, const struct file *file)
{
	struct mpi_file_change change = { file->id, file->mode };

	span_put(&call->span, kind, &change, sizeof change);
}

void file_opened(struct mpi_call *call, uint32_t id, MPI_Comm comm, const char *path, int mode,
		 MPI_File made)
{
	struct file opened = { define_file(id, path, comm_adopt(comm)->id), stored_mode(mode),
			       .unit = 1 };
	struct file *file = handle_claim(&files, (uintptr_t)made, sizeof *file);

	if ((mode & MPI_MODE_APPEND) && !(mode & MPI_MODE_SEQUENTIAL))
		PMPI(File_get_position)(made, &opened.position);
	if (file)
		*file = opened;
	put_change(call, EVENT_MPI_FILE_OPEN, &opened);
}

void file_closed(struct mpi_call *call, const struct file *file)
{
	put_change(call, EVENT_MPI_FILE_CLOSE, file);
}

void file_deleted(struct mpi_call *call, const char *path)
{
	if (span_recorded(&call->span))
		put_change(call, EVENT_MPI_FILE_DELETE,
			   &(struct file){ define_file(object_new_id(), path, 0) });
}

void file_viewed(MPI_File handle, MPI_Datatype unit, MPI_Datatype layout)
{
	struct file *file = file_find(handle);
	MPI_Count start, extent = 0, filled_extent = 0;

	if (!file)
		return;
	PMPI(Type_get_extent_x)(layout, &start, &extent);
	PMPI(Type_get_true_extent_x)(layout, &start, &filled_extent);
	file->position = 0;
	file->unit = type_bytes(1, unit) ?: 1;
	file->has_gaps =
		type_bytes(1, layout) < (uint64_t)(extent > filled_extent ? extent : filled_extent);
}

static uint64_t byte_offset(MPI_File handle, MPI_Offset offset)
{
	MPI_Offset bytes = -1;

	PMPI(File_get_byte_offset)(handle, offset, &bytes);
	return bytes < 0 ? BYTES_UNKNOWN : (uint64_t)bytes;
}

/* Reading the shared pointer would cost a locked file access. */
void file_sought(struct mpi_call *call, MPI_File handle, MPI_Offset offset, int whence, bool shared)
{
	struct file *file = file_find(handle);
	struct mpi_file_seek seek = { file ? file->id : 0, SEEK_SET, offset, BYTES_UNKNOWN };
	MPI_Offset position = offset;

	if (!file)
		return;
	if (whence != MPI_SEEK_SET)
		seek.whence = whence == MPI_SEEK_CUR ? SEEK_CUR : SEEK_END;
	if (whence != MPI_SEEK_SET && shared)
		position = -1;
	else if (whence == MPI_SEEK_CUR)
		position += file->position;
	else if (whence != MPI_SEEK_SET)
		PMPI(File_get_position)(handle, &position);
	if (!shared)
		file->position = position;
	if (position >= 0 && span_recorded(&call->span))
		seek.result = byte_offset(handle, position);
	span_put(&call->span, EVENT_MPI_FILE_SEEK, &seek, sizeof seek);
}

static uint32_t access_flags(const struct mpi_call *call)
{
	const char *name = call->function->call.name;

	return (strstr(name, "read") ? ACCESS_READ : 0) |
	       (strstr(name, "write") ? ACCESS_WRITE : 0) |
	       (strstr(name, "_all") || strstr(name, "_ordered") ? ACCESS_COLLECTIVE : 0) |
	       (call->request || strstr(name, "_begin") ? ACCESS_NON_BLOCKING : 0);
}

void access_begin(struct mpi_call *call, MPI_File handle, MPI_Count count, MPI_Datatype type)
{
	struct mpi_file_access *access = &call->operation.access;

	*access = (struct mpi_file_access){
		.file = file_copy(&handle).id,
		.request = requests_new_id(),
		.flags = access_flags(call),
		.bytes = BYTES_UNKNOWN,
		.offset = BYTES_UNKNOWN,
	};
	if ((access->flags & (ACCESS_READ | ACCESS_WRITE)) && world_is_running() &&
	    type_is_safe(type))
		access->bytes = type_bytes(count, type);
	call_announce(call, EVENT_MPI_ACCESS_BEGIN, sizeof *access);
}

static bool uses_shared_pointer(const struct mpi_call *call)
{
	const char *name = call->function->call.name;

	return strstr(name, "_shared") || strstr(name, "_ordered");
}

static void locate(struct mpi_file_access *access, MPI_File handle, const struct file *file,
		   MPI_Offset offset)
{
	MPI_Offset units = (MPI_Offset)(access->bytes / file->unit);

	access->offset = byte_offset(handle, offset);
	if (file->has_gaps && units > 1 &&
	    byte_offset(handle, offset + units - 1) - access->offset >= access->bytes)
		access->flags |= ACCESS_SCATTERED;
}

void access_accepted(struct mpi_call *call, MPI_File handle, const MPI_Offset *offset,
		     MPI_Count count, MPI_Datatype type)
{
	struct mpi_file_access *access = &call->operation.access;
	struct file *file = file_find(handle);
	bool uses_own_pointer = file && !offset && !uses_shared_pointer(call);

	access->bytes = type_bytes(count, type);
	if (span_recorded(&call->span)) {
		if (file && access->bytes && (offset || uses_own_pointer))
			locate(access, handle, file, offset ? *offset : file->position);
		call_amend(call, access);
	}
	if (uses_own_pointer)
		file->position += (MPI_Offset)(access->bytes / file->unit);
	if (!(access->flags & ACCESS_NON_BLOCKING))
		return;
	span_put(&call->span, EVENT_MPI_ACCESS_ISSUED, access, sizeof *access);
	if (call->request)
		call_add_request(call, REQUEST_ACCESS);
	else if (file)
		file->split_request = access->request;
}

void access_end(struct mpi_call *call, int result, const MPI_Status *status)
{
	struct mpi_file_access *access = &call->operation.access;

	if (result != MPI_SUCCESS)
		return;
	access->bytes = status ? status_bytes(status) : BYTES_UNKNOWN;
	span_put(&call->span, EVENT_MPI_ACCESS_DONE, access, sizeof *access);
}

void access_split_end(struct mpi_call *call, MPI_File handle, const MPI_Status *status)
{
	struct file file = file_copy(&handle);

	call->operation.access = (struct mpi_file_access){ file.id, file.split_request };
	access_end(call, MPI_SUCCESS, status);
}
