/* Stubs: short pieces of code near the program's, each of which counts or ignores the calls of one
 * function with no look-up. They last as long as the process, and a forked child has them too. */
#pragma once

#include "shim/shim.h"

/* Readies the stub of the point's function, which is counted or excluded. Returns its entry for
 * `site` to lead to, or NULL if there can be none. Under the process's lock. */
const uint8_t *hook_stub_ready(const struct loaded_object *object, const uint8_t *site,
			       const struct point *point, bool enters);

/* Whether `address` is an entry of a stub, and if so for which hook. */
bool hook_stub_is_entry(const uint8_t *address, bool *enters);

/* For an address in a stub, the same instruction in libshim.so, which has unwind tables. Any other
 * stays as it is. */
uintptr_t hook_stub_origin(uintptr_t address);
