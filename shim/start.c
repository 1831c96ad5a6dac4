/* Starts the recorder in a process: joins the job, opens the spool, and tells the wrappers. */
#include "shim/gate.h"
#include "shim/install.h"
#include "shim/job.h"
#include "shim/process.h"
#include "shim/spool.h"
#include "shim/starters.h"
#include "shim/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

static enum process_mode program_mode; /* Decided once, for this program and its forks. */
static uint32_t program_flags;

static enum process_mode choose_program_mode(void)
{
	static char path[PATH_MAX];

	SYS(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
	const char *name = strrchr(path, '/') ?: "/";

	install_locate();
	if (!strcmp(++name, "tracerun") || !job_join())
		return PROCESS_UNTRACED;
	program_flags = starter_flags(name);
	return program_flags & SPOOL_PLACEHOLDER ? PROCESS_PLACEHOLDER : PROCESS_TRACED;
}

static void report_no_spool(int error)
{
	if (parent_spool_header && parent_spool_header->identity.pid == SYS(getppid))
		__atomic_add_fetch(&parent_spool_header->untraced_children, 1, __ATOMIC_RELAXED);
	else
		shim_warn("cannot create a spool in ", job_folder(),
			  error == -ENOSPC || error == -EDQUOT ? ": the disk is full"
			  : error == -EFBIG                    ? ": `ulimit -f` is too low"
							       : "",
			  "; this process runs untraced", NULL);
}

static void start(void)
{
	if (!program_mode)
		program_mode = choose_program_mode();
	if (program_mode == PROCESS_UNTRACED)
		return;

	int error = spool_open(program_flags | (settings.ring_size ? SPOOL_RING : 0));
	if (error) {
		report_no_spool(error);
		return;
	}
	process_set_mode(program_mode);
	if (program_mode == PROCESS_TRACED) {
		gate_reset();
		hooks_run(HOOK_PROCESS_START);
	}
}
SHIM_HOOK(HOOK_RECORDER_START, start);
