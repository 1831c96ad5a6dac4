#include "shim/job.h"

#include "shim/environment.h"
#include "shim/install.h"
#include "shim/memory.h"
#include "shim/process.h"
#include "shim/service.h"
#include "shim/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

/* An empty folder tells children that there is no job, and that the user already knows. */
static char variable[sizeof JOB_VARIABLE + PATH_MAX];
static struct utsname system_names;
static struct job_file *job;
static bool spools_locally;

const char *job_folder(void)
{
	return variable + sizeof JOB_VARIABLE;
}

const char *job_host(void)
{
	return system_names.nodename;
}

char *job_variable(void)
{
	return variable[0] ? variable : NULL;
}

void job_add_host_path(struct text *path)
{
	text_add(path, spools_locally ? job->local_folder : job_folder());
	text_add(path, "/" JOB_RAW_FOLDER "/");
	text_add(path, job_host());
}

bool job_leave_local_storage(void)
{
	return __atomic_exchange_n(&spools_locally, false, __ATOMIC_RELAXED);
}

static void set_folder(const char *folder)
{
	struct text text = text_in(variable, sizeof variable);

	text_add(&text, JOB_VARIABLE "=");
	text_add(&text, folder);
}

/* Returns 0 or a negative errno. */
static long map_file(const char *path)
{
	long fd = SYS(openat, AT_FDCWD, path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0)
		return fd;

	long address = -EINVAL;
	if (SYS(lseek, fd, 0, SEEK_END) == sizeof *job)
		address = SYS(mmap, NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	SYS(close, fd);
	if (sys_failed(address))
		return address;
	job = (struct job_file *)address;
	return strncmp(job->version, TRACERUN_VERSION, sizeof job->version) != 0 ? -EINVAL : 0;
}

static long map_job_file(void)
{
	char buffer[PATH_MAX];
	struct text path = text_in(buffer, sizeof buffer);

	text_add(&path, job_folder());
	text_add(&path, "/" JOB_RAW_FOLDER "/" JOB_HOSTS_FOLDER "/");
	text_add(&path, job_host());
	text_add(&path, JOB_SUFFIX);

	long error = map_file(buffer);
	if (error || !(spools_locally = *job->local_folder))
		return error;

	text_shorten(&path, 0);
	text_add(&path, job->local_folder);
	text_add(&path, "/" JOB_LOCAL_FILE);
	SYS(munmap, job, sizeof *job);
	return map_file(buffer);
}

static bool ask_for_job(void)
{
	char pid[24];
	struct text text = text_in(pid, sizeof pid);
	struct service_output folder;

	text_add_number(&text, (uint64_t)SYS(getpid));
	if (!service_run(SERVICE_JOIN, pid, NULL, &folder) || !folder.data)
		return false;
	set_folder(folder.data);
	memory_unmap(folder.data, folder.size);
	return true;
}

bool job_join(void)
{
	const char *folder = environment_get(environment_current(), JOB_VARIABLE);

	SYS(uname, &system_names);
	for (char *slash; (slash = strchr(system_names.nodename, '/'));)
		*slash = '_';
	service_prepare();
	set_folder(folder ?: "");
	if (folder && !*folder)
		return false;

	long error = folder ? map_job_file() : -ENOENT;
	if (error == -ENOENT) {
		if (!ask_for_job()) {
			set_folder("");
			return false;
		}
		error = map_job_file();
	}
	if (error) {
		shim_warn("cannot join the job in ", job_folder(),
			  error == -EINVAL   ? ", which another version of tracerun started"
			  : error == -EACCES ? ", which belongs to another user"
					     : ", whose files cannot be mapped there",
			  "; this process runs untraced", NULL);
		set_folder("");
		return false;
	}
	settings = job->settings;
	return true;
}

bool job_take_bytes(uint64_t bytes)
{
	if (__atomic_add_fetch(&job->spool_bytes, bytes, __ATOMIC_RELAXED) <= settings.max_size)
		return true;
	__atomic_sub_fetch(&job->spool_bytes, bytes, __ATOMIC_RELAXED);
	return false;
}

void job_request_priming(struct prime_request request)
{
	const uint64_t margin = 64 << 20;

	if (!job->priming ||
	    __atomic_load_n(&job->spool_bytes, __ATOMIC_RELAXED) + margin > settings.max_size)
		return;
	__atomic_store(&job->prime_request, &request, __ATOMIC_RELAXED);
	__atomic_add_fetch(&job->prime_count, 1, __ATOMIC_RELEASE);
	SYS(futex, &job->prime_count, FUTEX_WAKE, 1);
}
