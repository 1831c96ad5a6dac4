#include "shim/child_environment.h"

#include "shim/environment.h"
#include "shim/install.h"
#include "shim/job.h"
#include "shim/memory.h"
#include "shim/process.h"
#include "shim/text.h"

#include <string.h>
#include <unistd.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"

static bool lacks_heap_module(char *const *environment)
{
	return settings.heap &&
	       !strstr(environment_get(environment, PRELOAD_VARIABLE) ?: "", HEAP_MODULE);
}

static bool lacks_preload(char *const *environment)
{
	const char *preload = environment_get(environment, PRELOAD_VARIABLE);

	return !preload || !strstr(preload, install_shim_path()) || lacks_heap_module(environment);
}

static size_t count_entries(char *const *environment)
{
	size_t count = 0;

	while (environment && environment[count])
		count++;
	return count;
}

static size_t preload_entry_size(char *const *environment)
{
	return sizeof PRELOAD_VARIABLE "=::" HEAP_MODULE + 2 * strlen(install_shim_path()) +
	       strlen(environment_get(environment, PRELOAD_VARIABLE) ?: "");
}

/* One that the user has set stays. */
static const char *const injection_variables[] = { CUDA_INJECTION_VARIABLE,
						   NVTX_INJECTION_VARIABLE };

enum {
	INJECTIONS = sizeof injection_variables / sizeof *injection_variables,
	MOST_ADDED = 2 + INJECTIONS,
};

static bool lacks_injection(char *const *environment)
{
	for (int i = 0; i < INJECTIONS; i++)
		if (!environment_get(environment, injection_variables[i]))
			return true;
	return false;
}

static size_t injection_entry_size(void)
{
	return sizeof CUDA_INJECTION_VARIABLE "=" GPU_MODULE + strlen(install_shim_path());
}

static char *injection_entry(const char *variable, char *buffer)
{
	char *path = stpcpy(stpcpy(buffer, variable), "=");

	install_path(path, injection_entry_size() - (size_t)(path - buffer), GPU_MODULE);
	return buffer;
}

size_t environment_room(char *const *environment)
{
	if (!job_variable() ||
	    (!lacks_preload(environment) && environment_get(environment, JOB_VARIABLE) &&
	     !lacks_injection(environment)))
		return 0;

	size_t texts = preload_entry_size(environment) + INJECTIONS * injection_entry_size();
	return count_entries(environment) + MOST_ADDED + 1 + texts / sizeof(char *) + 1;
}

/* Puts libshim.so first, in place of any relative or other spelling of it. */
static char *preload_entry(char *const *environment, char *buffer)
{
	const char *others = environment_get(environment, PRELOAD_VARIABLE) ?: "";
	const char *own_name = strrchr(install_shim_path(), '/') ?: "/libshim.so";
	size_t own_length = strlen(++own_name);
	struct text text = text_in(buffer, preload_entry_size(environment));

	text_add(&text, PRELOAD_VARIABLE "=");
	text_add(&text, install_shim_path());
	if (lacks_heap_module(environment)) {
		text_add(&text, ":");
		text_add(&text, install_shim_path());
		text_shorten(&text, text.length - own_length);
		text_add(&text, HEAP_MODULE);
	}
	while (*(others += strspn(others, ": "))) {
		size_t length = strcspn(others, ": ");
		const char *slash = memrchr(others, '/', length);
		const char *name = slash ? slash + 1 : others;

		if (name + own_length != others + length ||
		    memcmp(name, own_name, own_length) != 0) {
			size_t end = text.length + 1 + length;

			text_add(&text, ":");
			text_add(&text, others);
			text_shorten(&text, end);
		}
		others += length;
	}
	return buffer;
}

char *const *environment_complete(char *const *environment, char **room)
{
	size_t count = count_entries(environment), kept = 0;
	bool new_preload = lacks_preload(environment);

	if (!environment_room(environment))
		return environment;
	for (size_t i = 0; i < count; i++)
		if (!new_preload || !environment_value(environment[i], PRELOAD_VARIABLE))
			room[kept++] = environment[i];

	char *texts = (char *)(room + count + MOST_ADDED + 1);
	for (int i = 0; i < INJECTIONS; i++, texts += injection_entry_size())
		if (!environment_get(environment, injection_variables[i]))
			room[kept++] = injection_entry(injection_variables[i], texts);
	if (new_preload)
		room[kept++] = preload_entry(environment, texts);
	if (!environment_get(environment, JOB_VARIABLE))
		room[kept++] = job_variable();
	room[kept] = NULL;
	return room;
}

struct lent_environment environment_lend(void)
{
	struct lent_environment loan = { environ, NULL,
					 environment_room(environ) * sizeof(char *) };

	if (loan.size && (loan.lent = memory_map(loan.size)))
		environ = (char **)environment_complete(loan.own, loan.lent);
	return loan;
}

void environment_take_back(struct lent_environment loan)
{
	if (!loan.lent || environ != loan.lent)
		return;
	environ = loan.own;
	/* The copy stays mapped: another thread may be reading it in getenv(). */
}
