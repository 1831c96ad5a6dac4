#include "shim/spool.h"

#include "shim/job.h"
#include "shim/process.h"
#include "shim/spool_file.h"
#include "shim/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* Under `ulimit -v`, address space is the program's to spend. */
enum {
	FRUGAL_CHUNK_SIZE = 64 << 10
};

struct spool_header *spool_header, *parent_spool_header;

static struct spool_file file;
static char *spare_page; /* At file offset spool_header->used. */
static size_t page_size;

size_t spool_page_size(void)
{
	return page_size;
}

/* Has the file system commit the pages now. On a full disk a plain store would be a SIGBUS. */
static int populate(char *start, size_t size)
{
	long error = SYS(madvise, start, size, MADV_POPULATE_WRITE);

	/* Before Linux 5.14, a system call that stores to each page does the same. */
	if (error == -EINVAL) {
		error = 0;
		for (size_t at = page_size; at <= size && !error; at += page_size) {
			uint64_t *last_word = (uint64_t *)(start + at) - 1;

			if (!(error = SYS(rt_sigprocmask, SIG_BLOCK, NULL, last_word, 8)))
				*last_word = 0;
		}
	}
	return error == -EFAULT ? -ENOSPC : (int)error;
}

int spool_open(uint32_t flags)
{
	/* A forked child still has its parent's header, unless that parent had none. */
	parent_spool_header =
		page_size ? spool_header : spool_file_map_header((uint32_t)SYS(getppid));
	bool forked = page_size != 0;

	spool_header = NULL;
	page_size = getauxval(AT_PAGESZ);

	int error = spool_file_create(&file, page_size);
	if (error)
		return error;
	/* Chunks inherit these from the spare page. Reading ahead would only zero unused pages. */
	SYS(madvise, file.mapping, 2 * page_size, MADV_RANDOM);
	SYS(madvise, file.mapping, 2 * page_size, MADV_DONTDUMP);
	if ((error = populate(file.mapping, page_size))) {
		SYS(munmap, file.mapping, 2 * page_size);
		SYS(unlinkat, AT_FDCWD, file.path, 0);
		return error;
	}

	struct spool_header *header = (struct spool_header *)file.mapping;
	header->version = SPOOL_VERSION;
	header->used = header->first_chunk = (uint32_t)page_size;
	header->flags = flags;
	header->clock_kind = settings.clock_kind;
	header->first_pair = clock_read_pair(settings.clock_kind);
	spool_file_describe(header);
	if (forked && parent_spool_header)
		header->identity.parent_pid = parent_spool_header->identity.pid;
	header->latest_pairs[0] = clock_read_pair(settings.clock_kind);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	memcpy(header->magic, SPOOL_MAGIC, sizeof header->magic);

	spare_page = file.mapping + page_size;
	spool_header = header;
	job_take_bytes(page_size);
	return 0;
}

void spool_note_clock(void)
{
	process_lock();
	uint32_t turn = !spool_header->latest_pair;
	spool_header->latest_pairs[turn] = clock_read_pair(settings.clock_kind);
	__atomic_store_n(&spool_header->latest_pair, turn, __ATOMIC_RELEASE);
	process_unlock();
}

void spool_count_loss(uint64_t events)
{
	if (spool_header)
		__atomic_add_fetch(&spool_header->lost_events, events, __ATOMIC_RELAXED);
}

static void stop(int error)
{
	uint32_t none = 0;

	__atomic_compare_exchange_n(&spool_header->stop_error, &none, (uint32_t)-error, false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* Maps the next `size` bytes of the file. Returns their address or a negative errno. */
static long map_next(size_t size)
{
	/* An aligned chunk of the largest size can be one huge page, at a quarter of the cost. */
	size_t gap = size == CHUNK_MAX_SIZE ? -spool_header->used % CHUNK_MAX_SIZE : 0;

	if (spool_header->used + gap + size > file.size)
		return -EFBIG;
	if (!job_take_bytes(size))
		return -EDQUOT;

	/* mlockall() may have locked the spare page, and the chunk would inherit that. */
	SYS(munlock, spare_page, page_size);
	long address = SYS(mremap, spare_page, page_size, gap + size + page_size, MREMAP_MAYMOVE);
	if (sys_failed(address)) {
		job_take_bytes(-size);
		return address;
	}
	if (gap)
		SYS(munmap, address, gap);
	spare_page = (char *)address + gap + size;
	spool_header->used += gap + size;
	return address + (long)gap;
}

static size_t whole_pages(size_t size)
{
	return (size + page_size - 1) & -page_size;
}

bool spool_is_frugal(void)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	SYS(prlimit64, 0, RLIMIT_AS, NULL, &limit);
	return limit.rlim_cur != RLIM_INFINITY;
}

static size_t affordable(size_t size)
{
	return size > FRUGAL_CHUNK_SIZE && spool_is_frugal() ? FRUGAL_CHUNK_SIZE : size;
}

bool spool_has_stopped(void)
{
	return __atomic_load_n(&spool_header->stop_error, __ATOMIC_RELAXED);
}

void spool_publish(struct chunk_header *chunk, struct chunk_header header, size_t size)
{
	header.magic = 0;
	header.size = (uint32_t)size;
	*chunk = header;
	__atomic_store_n(&chunk->magic, CHUNK_MAGIC, __ATOMIC_RELEASE);
	__atomic_add_fetch(&spool_header->chunk_count, 1, __ATOMIC_SEQ_CST);
}

/* Maps `*size` bytes, or fewer down to `least`, so that the last of the room is used too. */
static long map_what_fits(size_t *size, size_t least)
{
	long address;

	process_lock();
	while (sys_failed(address = map_next(*size)) && *size > least)
		*size = *size / 4 > least ? whole_pages(*size / 4) : least;
	process_unlock();
	return address;
}

/* Returns the address of `*size` bytes that are in memory, or a negative errno. */
static long take_pages(size_t *size, size_t least)
{
	least = whole_pages(least);
	*size = whole_pages(affordable(*size));
	if (*size < least)
		*size = least;
	if (*size > FRUGAL_CHUNK_SIZE && spool_file_removed(&file))
		stop(-ENOENT);
	if (spool_has_stopped())
		return -ECANCELED;

	long address = map_what_fits(size, least);
	if (sys_failed(address))
		return address;
	if (*size == CHUNK_MAX_SIZE)
		SYS(madvise, address, *size, MADV_HUGEPAGE);

	int error = populate((char *)address, *size);
	if (error) {
		SYS(munmap, address, *size);
		stop(error);
		return error;
	}
	if (*size == CHUNK_MAX_SIZE && !settings.ring_size)
		job_request_priming((struct prime_request){
			spool_header->identity.pid, file.number,
			(uint32_t)((spool_header->used + CHUNK_MAX_SIZE - 1) / CHUNK_MAX_SIZE) });
	return address;
}

struct chunk_header *spool_take(struct chunk_header header, size_t least)
{
	size_t size = header.size;
	long address = take_pages(&size, least);

	if (sys_failed(address)) {
		stop((int)address);
		return NULL;
	}
	spool_publish((struct chunk_header *)address, header, size);
	return (struct chunk_header *)address;
}

char *spool_take_area(size_t least, size_t *size)
{
	size_t taken = CHUNK_MAX_SIZE;
	long address = take_pages(&taken, least);

	if (sys_failed(address))
		return NULL;
	*size = taken;
	return (char *)address;
}

bool spool_reuse(struct chunk_header *chunk, struct chunk_header header)
{
	size_t size = chunk->size;

	__atomic_store_n(&chunk->kind, CHUNK_DROPPED, __ATOMIC_SEQ_CST);

	int error = populate((char *)chunk, size);
	if (error) {
		stop(error);
		return false;
	}
	memset(chunk + 1, 0, size - sizeof *chunk);
	/* For a moment it will have no magic. */
	__atomic_sub_fetch(&spool_header->chunk_count, 1, __ATOMIC_SEQ_CST);
	spool_publish(chunk, header, size);
	return true;
}

void spool_rest(struct chunk_header *chunk)
{
	SYS(madvise, chunk, chunk->size, MADV_DONTNEED);
}

void spool_release(struct chunk_header *chunk)
{
	SYS(munmap, chunk, chunk->size);
}

void spool_set_flag(uint32_t flag)
{
	if (process_mode() != PROCESS_UNTRACED)
		__atomic_or_fetch(&spool_header->flags, flag, __ATOMIC_RELAXED);
}
