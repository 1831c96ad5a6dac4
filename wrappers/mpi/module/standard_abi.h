/* What the module needs of MPI 5's standard ABI, which fixes these types and values. The build adds
 * another MPI's prototypes, so that the module needs no libmpi_abi to be installed. */
#pragma once

#include <stdint.h>

#define MPI_VERSION 5
#define MPI_ABI_VERSION 1

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset, MPI_Count;
typedef struct MPI_ABI_Comm *MPI_Comm;
typedef struct MPI_ABI_Datatype *MPI_Datatype;
typedef struct MPI_ABI_Errhandler *MPI_Errhandler;
typedef struct MPI_ABI_File *MPI_File;
typedef struct MPI_ABI_Group *MPI_Group;
typedef struct MPI_ABI_Info *MPI_Info;
typedef struct MPI_ABI_Message *MPI_Message;
typedef struct MPI_ABI_Op *MPI_Op;
typedef struct MPI_ABI_Request *MPI_Request;
typedef struct MPI_ABI_Session *MPI_Session;
typedef struct MPI_ABI_Win *MPI_Win;
typedef struct {
	int MPI_SOURCE, MPI_TAG, MPI_ERROR, private[5];
} MPI_Status;

#define MPI_NO_OP ((MPI_Op)0x3d)
#define MPI_COMM_NULL ((MPI_Comm)0x100)
#define MPI_COMM_WORLD ((MPI_Comm)0x101)
#define MPI_COMM_SELF ((MPI_Comm)0x102)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)0x129)
#define MPI_INFO_NULL ((MPI_Info)0x130)
#define MPI_REQUEST_NULL ((MPI_Request)0x180)
#define MPI_DATATYPE_NULL ((MPI_Datatype)0x200)
#define MPI_BYTE ((MPI_Datatype)0x247)
#define MPI_IN_PLACE ((void *)1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE MPI_STATUS_IGNORE

enum {
	MPI_ANY_SOURCE = -1,
	MPI_ANY_TAG = -2,
	MPI_PROC_NULL = -3,
	MPI_ROOT = -4,
	MPI_UNDEFINED = -32766,

	MPI_SUCCESS = 0,
	MPI_ERR_TRUNCATE = 15,
	MPI_ERR_PENDING = 18,
	MPI_ERR_IN_STATUS = 19,

	MPI_MODE_APPEND = 1 << 0,
	MPI_MODE_CREATE = 1 << 1,
	MPI_MODE_DELETE_ON_CLOSE = 1 << 2,
	MPI_MODE_EXCL = 1 << 3,
	MPI_MODE_RDONLY = 1 << 4,
	MPI_MODE_RDWR = 1 << 5,
	MPI_MODE_SEQUENTIAL = 1 << 6,
	MPI_MODE_UNIQUE_OPEN = 1 << 7,
	MPI_MODE_WRONLY = 1 << 8,

	MPI_MAX_OBJECT_NAME = 128,
	MPI_CART = 211,
	MPI_GRAPH = 212,
	MPI_DIST_GRAPH = 213,
	MPI_LOCK_EXCLUSIVE = 301,
	MPI_LOCK_SHARED = 302,
	MPI_SEEK_CUR = 401,
	MPI_SEEK_SET = 403,
	MPI_THREAD_SERIALIZED = 2048,
	MPI_THREAD_MULTIPLE = 4096,
};
