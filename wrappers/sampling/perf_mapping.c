#include "wrappers/sampling/perf_mapping.h"

#include "shim/shim.h"

#include <fcntl.h>
#include <sys/mman.h>

struct request {
	const struct perf_event_attr *attributes;
	size_t size;
	int signal;
	pid_t thread;
	void *mapping;
};

static bool sends_signal(long fd, const struct request *request)
{
	struct f_owner_ex owner = { F_OWNER_TID, request->thread };

	return !SYS(fcntl, fd, F_SETSIG, request->signal) && !SYS(fcntl, fd, F_SETOWN_EX, &owner) &&
	       !SYS(fcntl, fd, F_SETFL, O_ASYNC);
}

static void open_and_map(void *data)
{
	struct request *request = data;
	long fd = SYS(perf_event_open, request->attributes, request->thread, -1, -1,
		      PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return;
	if (!request->signal || sends_signal(fd, request)) {
		long address = SYS(mmap, NULL, request->size, PROT_READ, MAP_SHARED, fd);

		request->mapping = sys_failed(address) ? NULL : (void *)address;
	}
	SYS(close, fd);
}

const struct perf_event_mmap_page *perf_mapping_open(const struct perf_event_attr *attributes,
						     size_t pages, int signal)
{
	struct request request = { attributes, pages * spool_page_size(), signal,
				   (pid_t)SYS(gettid) };

	helper_task_with_own_descriptors(open_and_map, &request);
	return request.mapping;
}

void perf_mapping_close(const struct perf_event_mmap_page *mapping, size_t pages)
{
	memory_unmap((void *)mapping, pages * spool_page_size());
}
