/* The calls that start a program. Each passes tracing on, whatever environment it is given. */
#include "shim/shim.h"
#include "wrappers/io/file_call.h"
#include "wrappers/newer/libc.h"
#include "wrappers/process/children.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* On the stack: nothing else would be freed in the parent of a vfork. */
#define COMPLETED(environment)             \
	(process_mode(),                   \
	 environment_complete(environment, \
			      alloca(environment_room(environment) * sizeof(char *) + 1)))

static int exec_failed(int result)
{
	lifetime_exec_failed();
	return result;
}

#define EXEC(real_call) (lifetime_exec(), exec_failed(real_call))

static int exec_path(const char *path, char *const argv[], char *const envp[])
{
	char *const *completed = COMPLETED(envp);

	return EXEC(REAL(execve)(path, argv, completed));
}

static int exec_search(const char *file, char *const argv[], char *const envp[])
{
	char *const *completed = COMPLETED(envp);

	return EXEC(REAL(execvpe)(file, argv, completed));
}

SHIM_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return exec_path(path, argv, envp);
}

SHIM_EXPORT int execv(const char *path, char *const argv[])
{
	return exec_path(path, argv, environ);
}

SHIM_EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec_search(file, argv, envp);
}

SHIM_EXPORT int execvp(const char *file, char *const argv[])
{
	return exec_search(file, argv, environ);
}

SHIM_EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	char *const *completed = COMPLETED(envp);

	return EXEC(REAL(fexecve)(fd, argv, completed));
}

SHIM_EXPORT int execveat(int folder, const char *path, char *const argv[], char *const envp[],
			 int flags)
{
	char *const *completed = COMPLETED(envp);

	return EXEC(REAL(execveat)(folder, path, argv, completed, flags));
}

/* The list ends with NULL, and then with the environment if `own_environment`. */
static int exec_list(int (*exec)(const char *, char *const[], char *const[]), const char *path,
		     const char *first, va_list rest, bool own_environment)
{
	size_t count = 0;
	va_list copy;

	va_copy(copy, rest);
	for (const char *argument = first; argument; argument = va_arg(copy, const char *))
		count++;
	va_end(copy);

	char **argv = alloca((count + 1) * sizeof *argv);
	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(rest, char *);
	return exec(path, argv, own_environment ? va_arg(rest, char **) : environ);
}

#define WRAP_EXEC_LIST(name, exec, own_environment)                               \
	SHIM_EXPORT int name(const char *path, const char *first, ...)            \
	{                                                                         \
		va_list rest;                                                     \
                                                                                  \
		va_start(rest, first);                                            \
		int result = exec_list(exec, path, first, rest, own_environment); \
		va_end(rest);                                                     \
		return result;                                                    \
	}

WRAP_EXEC_LIST(execl, exec_path, false)
WRAP_EXEC_LIST(execle, exec_path, true)
WRAP_EXEC_LIST(execlp, exec_search, false)

#define WRAP_SPAWN(symbol, name, real)                                                       \
	SHIM_EXPORT __typeof__(name) symbol;                                                 \
	SHIM_EXPORT int symbol(                                                              \
		pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,     \
		const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) \
	{                                                                                    \
		PROCESS_CALL(name);                                                          \
		char *const *completed = COMPLETED(envp);                                    \
		struct birth birth;                                                          \
		pid_t own_pid;                                                               \
                                                                                             \
		pid = pid ?: &own_pid;                                                       \
		birth_begin(&birth, &call, CALL_SITE);                                       \
		int error = real(pid, path, actions, attributes, argv, completed);           \
		birth_end(&birth, error ? -1 : *pid);                                        \
		return error;                                                                \
	}

WRAP_SPAWN(posix_spawn, posix_spawn, REAL(posix_spawn))
WRAP_SPAWN(posix_spawnp, posix_spawnp, REAL(posix_spawnp))

#ifdef __x86_64__
/* The first version gives a file that is no program to the shell. */
#define SPAWN_VERSIONS(name)                                                       \
	WRAP_SPAWN(tracerun_first_##name, name, REAL_VERSION(name, "GLIBC_2.2.5")) \
	EARLIER_VERSION(tracerun_first_##name, name, "GLIBC_2.2.5");               \
	CURRENT_VERSION(name, "GLIBC_2.15")

SPAWN_VERSIONS(posix_spawn);
SPAWN_VERSIONS(posix_spawnp);
#endif

SHIM_EXPORT int system(const char *command)
{
	PROCESS_CALL(system);
	struct span span;

	span_enter(&span, &call, CALL_SITE);
	struct lent_environment lent = environment_lend();
	int status = REAL(system)(command);
	environment_take_back(lent);
	span_returned(&span);
	if (command && status != -1)
		child_reaped(&span, 0, status);
	span_leave(&span);
	return status;
}

SHIM_EXPORT FILE *popen(const char *command, const char *mode)
{
	PROCESS_CALL(popen);
	struct span span;

	span_enter(&span, &call, CALL_SITE);
	struct lent_environment lent = environment_lend();
	FILE *pipe = REAL(popen)(command, mode);
	environment_take_back(lent);
	span_returned(&span);
	file_opened(settings.interfaces & INTERFACE_STDIO ? &span : &(struct span){ 0 }, pipe, NULL,
		    mode);
	span_leave(&span);
	return pipe;
}
