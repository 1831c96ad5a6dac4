#include "tools/job/run/page_allocator.h"

#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

void page_allocator_serve(const char *folder, struct prime_request request)
{
	g_autofree char *name = g_strdup_printf("%s-%u-%u" SPOOL_SUFFIX, procfs_host(), request.pid,
						(unsigned)request.spool_number);
	g_autofree char *path = job_path(folder, name);
	int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	void *chunk = fd < 0 ? MAP_FAILED
			     : mmap(NULL, CHUNK_MAX_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
				    (off_t)request.chunk * CHUNK_MAX_SIZE);

	if (chunk != MAP_FAILED) {
		madvise(chunk, CHUNK_MAX_SIZE, MADV_RANDOM);
		madvise(chunk, CHUNK_MAX_SIZE, MADV_HUGEPAGE);
		madvise(chunk, CHUNK_MAX_SIZE, MADV_POPULATE_WRITE);
		munmap(chunk, CHUNK_MAX_SIZE);
	}
	if (fd >= 0)
		close(fd);
}
