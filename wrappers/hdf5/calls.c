/* The calls of HDF5 that may reach the file. Those that call back into the program are left alone,
 * since its time there is not I/O. */
#include "wrappers/hdf5/datasets.h"

#include <errno.h>

/* Every argument is a number or a pointer, and so is every result. No call has more than these. */
#define ANY long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k
#define SAME a, b, c, d, e, f, g, h, i, j, k

struct hdf5_call {
	struct span span;
	const struct hdf5_library *library;
	long (*real)(ANY);
};

/* `body` makes the real call, and gives its result. */
#define WRAP(name, role, body)                                                    \
	static long wrap_##name(ANY)                                              \
	{                                                                         \
		static const struct call shown = { #name, INTERFACE_HDF5, role }; \
		struct hdf5_call hdf5 = { .library = this_redirect->state,        \
					  .real = this_redirect->target };        \
                                                                                  \
		span_enter(&hdf5.span, &shown, CALL_SITE);                        \
		long result = body;                                               \
		span_leave(&hdf5.span);                                           \
		return result;                                                    \
	}                                                                         \
	NAMED_WRAPPER(hdf5_wrappers, name, wrap_##name);

#define REAL_CALL                                   \
	({                                          \
		long real_result = hdf5.real(SAME); \
		span_returned(&hdf5.span);          \
		real_result;                        \
	})

/* ---- Files and objects */

static long note_file(long file, long name)
{
	if (file >= 0)
		datasets_note_file((const char *)name);
	return file;
}

static long note_link(const struct hdf5_call *hdf5, long result, hdf5_id object)
{
	if ((int)result >= 0)
		datasets_note_link(hdf5->library, object);
	return result;
}

static long forget_ids(long result)
{
	datasets_forget_ids();
	return result;
}

#define METADATA(name) WRAP(name, ROLE_FILE_IO_METADATA, REAL_CALL)

/* An asynchronous form has three arguments in front, which say where it is called. */
WRAP(H5Fcreate, ROLE_FILE_IO_METADATA, note_file(REAL_CALL, a))
WRAP(H5Fopen, ROLE_FILE_IO_METADATA, note_file(REAL_CALL, a))
WRAP(H5Fcreate_async, ROLE_FILE_IO_METADATA, note_file(REAL_CALL, d))
WRAP(H5Fopen_async, ROLE_FILE_IO_METADATA, note_file(REAL_CALL, d))
WRAP(H5close, ROLE_FILE_IO_METADATA, forget_ids(REAL_CALL))
WRAP(H5Olink, ROLE_FILE_IO_METADATA, note_link(&hdf5, REAL_CALL, a))
METADATA(H5Fclose)
METADATA(H5Gcreate1)
METADATA(H5Gcreate2)
METADATA(H5Gopen1)
METADATA(H5Gopen2)
METADATA(H5Dcreate1)
METADATA(H5Dcreate2)
METADATA(H5Dcreate_anon)
METADATA(H5Dopen1)
METADATA(H5Dopen2)
METADATA(H5Dset_extent)
METADATA(H5Dclose)
METADATA(H5Oopen)
METADATA(H5Ocopy)
METADATA(H5Acreate2)
METADATA(H5Aread)
METADATA(H5Awrite)
WRAP(H5Fflush, ROLE_FILE_IO, REAL_CALL)
WRAP(H5Dflush, ROLE_FILE_IO, REAL_CALL)

/* ---- Transfers */

static void put_begin(struct hdf5_call *hdf5, struct hdf5_transfer transfer, bool writes)
{
	transfer.writes = writes;
	if (transfer.dataset)
		span_put(&hdf5->span, EVENT_HDF5_BEGIN, &transfer, sizeof transfer);
}

static void begin(struct hdf5_call *hdf5, bool writes, hdf5_id dataset, hdf5_id memory_space,
		  hdf5_id file_space)
{
	if (span_recorded(&hdf5->span))
		put_begin(hdf5, datasets_describe(hdf5->library, dataset, memory_space, file_space),
			  writes);
}

static void begin_chunk(struct hdf5_call *hdf5, bool writes, hdf5_id dataset, uint64_t bytes)
{
	if (span_recorded(&hdf5->span))
		put_begin(hdf5,
			  (struct hdf5_transfer){ datasets_find(hdf5->library, dataset),
						  .bytes = bytes },
			  writes);
}

static long end(struct hdf5_call *hdf5, long result)
{
	span_put_word(&hdf5->span, EVENT_HDF5_END, (int)result >= 0);
	return result;
}

/* Only success shows that the arrays can be read, so these transfers have no length. */
static long put_several(struct hdf5_call *hdf5, long result, bool writes, size_t count,
			const hdf5_id *datasets, const hdf5_id *memory_spaces,
			const hdf5_id *file_spaces)
{
	for (size_t n = 0; (int)result >= 0 && n < count; n++) {
		begin(hdf5, writes, datasets[n], memory_spaces[n], file_spaces[n]);
		end(hdf5, result);
	}
	return result;
}

static long put_chunk_read(struct hdf5_call *hdf5, long result, hdf5_id dataset,
			   const uint64_t *offset)
{
	int saved_errno = errno;
	uint64_t bytes = 0;

	if ((int)result < 0 || !span_recorded(&hdf5->span))
		return result;
	hdf5->library->H5Dget_chunk_storage_size(dataset, offset, &bytes);
	errno = saved_errno;
	begin_chunk(hdf5, false, dataset, bytes);
	return end(hdf5, result);
}

#define TRANSFER(name, writes, dataset, memory_space, file_space) \
	WRAP(name, ROLE_FILE_IO,                                  \
	     (begin(&hdf5, writes, dataset, memory_space, file_space), end(&hdf5, REAL_CALL)))
#define SEVERAL(name, writes, count, datasets, memory_spaces, file_spaces)                         \
	WRAP(name, ROLE_FILE_IO,                                                                   \
	     put_several(&hdf5, REAL_CALL, writes, count, (void *)datasets, (void *)memory_spaces, \
			 (void *)file_spaces))

TRANSFER(H5Dread, false, a, c, d)
TRANSFER(H5Dwrite, true, a, c, d)
TRANSFER(H5Dread_async, false, d, f, g)
TRANSFER(H5Dwrite_async, true, d, f, g)
SEVERAL(H5Dread_multi, false, a, b, d, e)
SEVERAL(H5Dwrite_multi, true, a, b, d, e)
SEVERAL(H5Dread_multi_async, false, d, e, g, h)
SEVERAL(H5Dwrite_multi_async, true, d, e, g, h)
WRAP(H5Dwrite_chunk, ROLE_FILE_IO, (begin_chunk(&hdf5, true, a, e), end(&hdf5, REAL_CALL)))
WRAP(H5Dread_chunk, ROLE_FILE_IO, put_chunk_read(&hdf5, REAL_CALL, a, (void *)c))

/* ---- Reaching them */

static const void *find_wrapper(const char *name)
{
	return text_starts_with(name, "H5") ? FIND_NAMED_WRAPPER(hdf5_wrappers, name) : NULL;
}

static void *enter_hdf5(struct redirect *redirect)
{
	const struct named_wrapper *wrapper = redirect->row;

	redirect->state = (void *)hdf5_library_of(redirect->target);
	return redirect->state ? redirect_with_details(redirect, wrapper->function)
			       : redirect_to(redirect, redirect->target);
}

OPTIONAL_INTERFACE(find_wrapper, enter_hdf5);
