#include "shim/environment.h"

#include <string.h>
#include <unistd.h>

/* Points at argc, above which the kernel put the arguments and then the environment. */
extern void *__libc_stack_end;

char **environment_arguments(void)
{
	return (char **)__libc_stack_end + 1;
}

char **environment_current(void)
{
	const long *argc = __libc_stack_end;

	return environ ? environ : (char **)(argc + 1) + *argc + 1;
}

const char *environment_value(const char *entry, const char *name)
{
	size_t length = strlen(name);

	return !strncmp(entry, name, length) && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *environment_get(char *const *environment, const char *name)
{
	const char *value = NULL;

	/* Of repeated entries, the loader takes the last. */
	for (; environment && *environment; environment++)
		value = environment_value(*environment, name) ?: value;
	return value;
}
