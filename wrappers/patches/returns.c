#include "wrappers/patches/returns.h"

#include "wrappers/patches/passage.h"

#include <dlfcn.h>
#include <limits.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	CONTEXT_WORDS = 40,
	/* Of the C++ ABI. */
	UNWINDING_CLEANS_UP = 2,
	UNWINDING_GOES_ON = 8,
};

_Static_assert(sizeof(struct return_target) == RETURN_STUB_SIZE, "each is as far from its stub");

/* After the targets. */
struct stub_links {
	int (*personality)(int version, int actions, uint64_t class, void *exception,
			   const uintptr_t *context);
	void (*leave)(void);
};

struct return_stubs return_stubs;

static size_t stubs_used;

static struct stub_links *links(void)
{
	return (struct stub_links *)(return_stubs.start + 2 * (size_t)RETURN_STUBS_SIZE);
}

/* An unwinder calls this as an exception leaves a stub. It may be linked into the program, with no
 * name to ask it by, but the context of each has the frame's address among its first words. */
static int on_unwinding(int version, int actions, uint64_t class, void *exception,
			const uintptr_t *context)
{
	for (size_t i = 0; (actions & UNWINDING_CLEANS_UP) && i < CONTEXT_WORDS; i++) {
		const struct return_target *target = return_target_at(context[i]);

		if (target && context[i] % RETURN_STUB_SIZE == STUB_RETURN_POINT) {
			passage_record_leave(target, 0);
			break;
		}
	}
	return UNWINDING_GOES_ON;
}

static const void *true_site(const void *site)
{
	const struct return_target *target = return_target_at((uintptr_t)site);

	return target ? target->site : site;
}

bool return_stubs_load(void)
{
	static char path[PATH_MAX];
	void *library = install_path(path, sizeof path, "tracerun/returns.so")
				? dlopen(path, RTLD_NOW | RTLD_LOCAL)
				: NULL;

	return_stubs.start = library ? (uintptr_t)REAL(dlsym)(library, "tracerun_return_stubs") : 0;
	if (!return_stubs.start) {
		dlerror();
		return false;
	}
	*links() = (struct stub_links){ on_unwinding, passage_return };
	return_stubs.size = RETURN_STUBS_SIZE;
	point_true_site = true_site;
	return true;
}

/* An instruction that reads its operand from `address`. */
static uint8_t *put_indirect(uint8_t *code, uint8_t operation, const void *address)
{
	int32_t distance = (int32_t)((uintptr_t)address - (uintptr_t)(code + 6));

	code[0] = 0xff;
	code[1] = operation;
	return mempcpy(code + 2, &distance, sizeof distance);
}

static bool write_page(uint8_t *page)
{
	enum {
		CALL = 0x15,
		PUSH = 0x35,
		RETURN = 0xc3
	};

	for (uint8_t *stub = page; stub < page + PAGE; stub += RETURN_STUB_SIZE) {
		const struct return_target *target = return_target_at((uintptr_t)stub);
		uint8_t *code = put_indirect(stub, CALL, &target->body);

		code = put_indirect(code, PUSH, &target->site);
		*put_indirect(code, CALL, &links()->leave) = RETURN;
	}
	return !SYS(mprotect, page, PAGE, PROT_READ | PROT_EXEC);
}

/* A child that was forked halfway finds a stub unused, and never one that is half made. */
static uintptr_t add_stub(const struct trampoline *trampoline, const void *site)
{
	uintptr_t stub = return_stubs.start + stubs_used * RETURN_STUB_SIZE;

	if (stubs_used == MOST_RETURN_STUBS)
		return 0;
	if (stub % PAGE == 0 &&
	    (SYS(mprotect, stub, PAGE, PROT_READ | PROT_WRITE) || !write_page((uint8_t *)stub))) {
		stubs_used = MOST_RETURN_STUBS;
		return 0;
	}
	stubs_used++;
	*(struct return_target *)return_target_at(stub) =
		(struct return_target){ site, trampoline->body, trampoline->function, trampoline };
	return map_set(&return_stubs.by_key, return_stub_key(trampoline, site), stub) ? stub : 0;
}

uintptr_t return_stub_make(const struct trampoline *trampoline, const void *site)
{
	process_lock();
	uintptr_t stub = return_stub_find(trampoline, site) ?: add_stub(trampoline, site);
	process_unlock();
	return stub;
}
