#include "shim/redirect.h"

#include "shim/map.h"

#include <errno.h>

_Static_assert(sizeof(struct redirect) == REDIRECT_SIZE, "the stubs step through the array");

#define HIDDEN __attribute__((visibility("hidden")))

/* Shared with redirect_stubs.S. */
extern char redirect_stubs[MOST_REDIRECTS][REDIRECT_STUB_SIZE] HIDDEN;
extern char redirect_ask[] HIDDEN, redirect_pass_details[] HIDDEN;
struct redirect redirects[MOST_REDIRECTS];
SHIM_THREAD_LOCAL struct redirect *this_redirect;
void *redirect_enter(struct redirect *redirect);

extern const struct optional_interface __start_shim_optional[] HIDDEN;
extern const struct optional_interface __stop_shim_optional[] HIDDEN;

static struct map by_target; /* The first of a list. */
static unsigned redirect_count;

void *redirect_enter(struct redirect *redirect)
{
	int saved_errno = errno;
	void *function = redirect->interface->enter(redirect);

	errno = saved_errno;
	return function;
}

void *redirect_to(struct redirect *redirect, void *function)
{
	__atomic_store_n(&redirect->jump, function, __ATOMIC_RELEASE);
	return function;
}

void *redirect_with_details(struct redirect *redirect, void *wrapper)
{
	__atomic_store_n(&redirect->wrapper, wrapper, __ATOMIC_RELAXED);
	redirect_to(redirect, redirect_pass_details);
	this_redirect = redirect;
	return wrapper;
}

/* All references to a function share one stub, so that pointers to it still compare equal. */
struct redirect *redirect_get(const struct optional_interface *interface, const void *row,
			      void *target)
{
	struct redirect *first = (struct redirect *)map_get(&by_target, (uintptr_t)target);
	struct redirect *redirect = first;

	while (redirect && redirect->row != row)
		redirect = redirect->next;
	if (!redirect) {
		if (redirect_count == MOST_REDIRECTS)
			return NULL;
		redirect = &redirects[redirect_count++];
		*redirect = (struct redirect){ .jump = redirect_ask,
					       .target = target,
					       .row = row,
					       .interface = interface,
					       .next = first };
		if (!map_set(&by_target, (uintptr_t)target, (uintptr_t)redirect))
			return NULL;
	}
	return redirect;
}

void *redirect_stub(const struct redirect *redirect)
{
	return redirect_stubs[redirect - redirects];
}

const void *redirect_target(const void *address)
{
	uintptr_t offset = (uintptr_t)address - (uintptr_t)redirect_stubs;

	return offset < sizeof redirect_stubs && !(offset % REDIRECT_STUB_SIZE)
		       ? redirects[offset / REDIRECT_STUB_SIZE].target
		       : address;
}

const struct optional_interface *redirect_interface_of(const char *name, const void **row)
{
	/* Most of the names in a large program are C++'s, and none of those is wrapped. */
	if (name[0] == '_' && name[1] == 'Z')
		return NULL;
	for (const struct optional_interface *interface = __start_shim_optional;
	     interface < __stop_shim_optional; interface++)
		if ((*row = interface->find(name)))
			return interface;
	return NULL;
}
