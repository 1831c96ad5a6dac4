/* The MPI side of tools/base/ranks_driver.h. */
#include "tools/base/ranks_driver.h"

#include <mpi.h>
#include <otf2/OTF2_MPI_Collectives.h>
#include <unistd.h>

enum {
	LARGEST_PIECE = 1 << 30, /* MPI counts in an int. */
	POLLS_BEFORE_NAPPING = 200,
	NAP_MICROSECONDS = 200,
};

static MPI_Comm group;

/* MPI_Wait would spin, on a core that the rank which is awaited may need. */
static void await(MPI_Request *request)
{
	int done = 0;

	for (unsigned polls = 0; !done; polls++) {
		if (polls > POLLS_BEFORE_NAPPING)
			usleep(NAP_MICROSECONDS);
		MPI_Request_get_status(*request, &done, MPI_STATUS_IGNORE);
	}
	MPI_Wait(request, MPI_STATUS_IGNORE);
}

static uint32_t size_of(MPI_Comm comm)
{
	int size;

	MPI_Comm_size(comm, &size);
	return (uint32_t)size;
}

static uint32_t start(void)
{
	int provided;

	MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
	return size_of(MPI_COMM_WORLD);
}

static void form_group(uint32_t work, uint32_t *rank, uint32_t *count, uint32_t *on_this_host)
{
	MPI_Comm host;
	int own;

	MPI_Comm_split(MPI_COMM_WORLD, (int)(work >> 1), 0, &group);
	MPI_Comm_split_type(group, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
	MPI_Comm_rank(group, &own);
	*rank = (uint32_t)own;
	*count = size_of(group);
	*on_this_host = size_of(host);
	MPI_Comm_free(&host);
}

static void stop(void)
{
	MPI_Request request;

	MPI_Ibarrier(MPI_COMM_WORLD, &request);
	await(&request);
	MPI_Finalize();
}

static int piece_at(size_t offset, size_t size)
{
	size_t left = size > offset ? size - offset : 0;

	return left < LARGEST_PIECE ? (int)left : LARGEST_PIECE;
}

static void swap(uint32_t to, const void *sent, size_t sent_size, uint32_t from, void *received,
		 size_t received_size)
{
	for (size_t at = 0; at < sent_size || at < received_size; at += LARGEST_PIECE) {
		bool sends = to != NO_PEER && at < sent_size;
		bool receives = from != NO_PEER && at < received_size;
		MPI_Request sending, receiving;

		MPI_Irecv(receives ? (char *)received + at : NULL,
			  receives ? piece_at(at, received_size) : 0, MPI_BYTE,
			  receives ? (int)from : MPI_PROC_NULL, 0, group, &receiving);
		MPI_Isend(sends ? (const char *)sent + at : NULL,
			  sends ? piece_at(at, sent_size) : 0, MPI_BYTE,
			  sends ? (int)to : MPI_PROC_NULL, 0, group, &sending);
		await(&receiving);
		await(&sending);
	}
}

static void broadcast(uint32_t root, void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += LARGEST_PIECE) {
		MPI_Request request;

		MPI_Ibcast((char *)bytes + at, piece_at(at, size), MPI_BYTE, (int)root, group,
			   &request);
		await(&request);
	}
}

static uint64_t combine_bits(uint64_t bits)
{
	uint64_t combined;
	MPI_Request request;

	MPI_Iallreduce(&bits, &combined, 1, MPI_UINT64_T, MPI_BOR, group, &request);
	await(&request);
	return combined;
}

static void share_archive(void *archive)
{
	OTF2_MPI_Archive_SetCollectiveCallbacks(archive, group, MPI_COMM_NULL);
}

const struct ranks_driver ranks_driver = {
	start, form_group, stop, swap, broadcast, combine_bits, share_archive,
};
