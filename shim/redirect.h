/* How calls of an optional library, such as MPI or an OpenMP runtime, reach their wrappers.
 *
 * libshim.so exports none of those names. If it did, a weak reference or a dlsym() would find a
 * function that the program's library lacks. The loader therefore binds every name as it does
 * untraced, and imports.c then points the references that found a function at a redirect: a small
 * stub that knows the real function. */
#pragma once

/* For redirect_stubs.S. */
#define MOST_REDIRECTS 8192
#define REDIRECT_STUB_SIZE 16
#define REDIRECT_SIZE 64

#ifndef __ASSEMBLER__

#include "shim/api.h"
#include "shim/text.h"

struct redirect;

struct optional_interface {
	/* The interface's own description of a name that it wraps, or NULL. It is asked about every
	 * name that any object imports, perhaps before libc has started, so it must not call libc.
	 */
	const void *(*find)(const char *name);
	/* Returns where a call goes. It is asked at each call, until it settles that with
	 * redirect_to() or redirect_with_details(). Any thread may call it, and errno is kept. */
	void *(*enter)(struct redirect *redirect);
};

#define OPTIONAL_INTERFACE(find, enter)                          \
	static const struct optional_interface interface_##enter \
		__attribute__((used, section("shim_optional"), aligned(16))) = { find, enter }

/* One name, as one library defines it. Never freed. The stubs know its first three members. */
struct redirect {
	void *jump;
	void *wrapper;
	void *target;    /* The real function. */
	const void *row; /* What the interface's find() gave. */
	void *state;     /* For the interface's use. */
	const struct optional_interface *interface;
	struct redirect *next;
} __attribute__((aligned(REDIRECT_SIZE)));

/* Sends this call and all later ones to `function`. Returns it, for enter() to return. */
void *redirect_to(struct redirect *redirect, void *function);

/* The same, but each call first sets `this_redirect`. A wrapper must read that before it calls
 * anything, and so must not be one that a signal handler may call. */
void *redirect_with_details(struct redirect *redirect, void *wrapper);

extern SHIM_THREAD_LOCAL struct redirect *this_redirect;

/* The redirect of that row and target, or NULL if there is no room for another. Under the loader's
 * lock. */
struct redirect *redirect_get(const struct optional_interface *interface, const void *row,
			      void *target);

/* The address to call it by. */
void *redirect_stub(const struct redirect *redirect);

/* The real function if `address` is a stub, and otherwise `address`. */
const void *redirect_target(const void *address);

/* The interface that wraps `name`, with its row; or NULL. */
const struct optional_interface *redirect_interface_of(const char *name, const void **row);

/* ---- For an interface whose rows are just a name and a wrapper, gathered in a section */

struct named_wrapper {
	const char *name;
	void *function;
};

#define NAMED_WRAPPER(list, name, function)          \
	static const struct named_wrapper row_##name \
		__attribute__((used, section(#list), aligned(16))) = { #name, (void *)(function) }

#define FIND_NAMED_WRAPPER(list, name)                                               \
	({                                                                           \
		extern const struct named_wrapper __start_##list[], __stop_##list[]; \
		find_named_wrapper(__start_##list, __stop_##list, name);             \
	})

static inline const struct named_wrapper *find_named_wrapper(const struct named_wrapper *row,
							     const struct named_wrapper *end,
							     const char *name)
{
	while (row < end && (*row->name != *name || !text_equal(row->name, name)))
		row++;
	return row < end ? row : NULL;
}

#endif
