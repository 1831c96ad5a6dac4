#include "tools/job/run/page_allocator.h"

#include "tools/job/hosts/host.h"
#include "tools/job/lifetime/job.h"
#include "tools/job/lifetime/procfs.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

struct page_allocator {
	struct job_file *job;
	char *spool_folder;
	long cores;
	GThread *thread;
};

static bool has_idle_core(const struct page_allocator *allocator)
{
	g_autofree char *load = NULL;
	g_auto(GStrv) fields = g_file_get_contents("/proc/loadavg", &load, NULL, NULL)
				       ? g_strsplit(load, " ", 5)
				       : NULL;

	/* The fourth field starts with the number of runnable threads, this one included. */
	return fields && g_strv_length(fields) > 3 &&
	       g_ascii_strtoll(fields[3], NULL, 10) <= allocator->cores;
}

/* It changes no byte, so a request that is stale or races with the process is harmless. */
static void prime(const struct page_allocator *allocator, struct prime_request request)
{
	g_autofree char *name = g_strdup_printf("%s-%u-%u" SPOOL_SUFFIX, procfs_host(), request.pid,
						(unsigned)request.spool_number);
	g_autofree char *path = job_path(allocator->spool_folder, name);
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

static void *serve(void *data)
{
	const struct page_allocator *allocator = data;
	struct job_file *job = allocator->job;

	for (uint32_t seen = 0; __atomic_load_n(&job->priming, __ATOMIC_ACQUIRE);) {
		uint32_t count = __atomic_load_n(&job->prime_count, __ATOMIC_ACQUIRE);
		struct prime_request request;

		__atomic_load(&job->prime_request, &request, __ATOMIC_RELAXED);
		if (count == seen)
			syscall(SYS_futex, &job->prime_count, FUTEX_WAIT, seen, NULL);
		else if (has_idle_core(allocator))
			prime(allocator, request);
		seen = count;
	}
	return NULL;
}

struct page_allocator *page_allocator_start(const char *folder)
{
	g_autofree char *path = host_job_file(folder);
	cpu_set_t allowed;
	int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	void *job = mmap(NULL, sizeof(struct job_file), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (fd >= 0)
		close(fd);
	if (job == MAP_FAILED)
		return NULL;

	struct page_allocator *allocator = g_new0(struct page_allocator, 1);
	allocator->job = job;
	allocator->spool_folder = host_local_folder(folder) ?: g_strdup(folder);
	allocator->cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
	allocator->job->priming = allocator->cores > 1;
	allocator->thread = g_thread_try_new("page-allocator", serve, allocator, NULL);
	return allocator;
}

void page_allocator_stop(struct page_allocator *allocator)
{
	if (!allocator)
		return;
	__atomic_store_n(&allocator->job->priming, false, __ATOMIC_RELEASE);
	__atomic_add_fetch(&allocator->job->prime_count, 1, __ATOMIC_RELEASE);
	syscall(SYS_futex, &allocator->job->prime_count, FUTEX_WAKE, 1);
	if (allocator->thread)
		g_thread_join(allocator->thread);
	munmap(allocator->job, sizeof *allocator->job);
	g_free(allocator->spool_folder);
	g_free(allocator);
}
