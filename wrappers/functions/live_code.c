#include "wrappers/functions/live_code.h"

#include "shim/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
	PAGE = 4096,
	FETCHED_AT_ONCE = 16, /* By any processor, from an address that is a multiple of it. */
	/* Each may split a mapping, and the program needs its share of the kernel's 65,530. */
	MOST_CHANGES = 4096,
};

static unsigned changes;

unsigned live_code_changes(void)
{
	return __atomic_load_n(&changes, __ATOMIC_RELAXED);
}

bool live_code_may_change(void)
{
	return live_code_changes() < MOST_CHANGES;
}

static uintptr_t page_of(const uint8_t *code)
{
	return (uintptr_t)code & -(uintptr_t)PAGE;
}

/* The kernel adds 0 to a word of the page, or says that it cannot. */
static bool is_writable(const uint8_t *code)
{
	return SYS(futex, &changes, FUTEX_WAKE_OP_PRIVATE, 0, 0, page_of(code),
		   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) != -EFAULT;
}

static void store(uint8_t *code, uint32_t value, size_t size)
{
	if (size == 1)
		__atomic_store_n(code, (uint8_t)value, __ATOMIC_RELAXED);
	else if ((uintptr_t)code % FETCHED_AT_ONCE + size > FETCHED_AT_ONCE)
		memcpy(code, &value, size);
#if defined(__x86_64__)
	else
		__asm__ volatile("xchgl %0, (%1)" : "+r"(value) : "r"(code) : "memory");
#endif
}

static bool store_in_protected(uint8_t *code, uint32_t value, size_t size)
{
	if (SYS(mprotect, page_of(code), PAGE, PROT_READ | PROT_WRITE | PROT_EXEC)) {
		__atomic_store_n(&changes, MOST_CHANGES, __ATOMIC_RELAXED);
		return false;
	}
	store(code, value, size);
	SYS(mprotect, page_of(code), PAGE, PROT_READ | PROT_EXEC);
	return true;
}

/* Code that the program has made writable is its own to change. */
static bool change(uint8_t *code, uint32_t value, size_t size)
{
	if (!live_code_may_change() || page_of(code + size - 1) != page_of(code) ||
	    is_writable(code) || !store_in_protected(code, value, size))
		return false;
	__atomic_store_n(&changes, changes + 1, __ATOMIC_RELAXED);
	return true;
}

bool live_code_set_byte(uint8_t *code, uint8_t byte)
{
	return change(code, byte, sizeof byte);
}

bool live_code_restore_byte(uint8_t *code, uint8_t byte)
{
	if (!is_writable(code))
		return store_in_protected(code, byte, sizeof byte);
	store(code, byte, sizeof byte);
	return true;
}

bool live_code_reads(const uint8_t *code, const uint8_t *bytes, size_t size)
{
	return memory_is_readable(page_of(code)) && memory_is_readable(page_of(code + size - 1)) &&
	       memcmp(code, bytes, size) == 0;
}

/* The folder has two links, and one more for each thread. */
static bool is_only_thread(void)
{
	struct stat status = { 0 };

	SYS(newfstatat, AT_FDCWD, "/proc/self/task", &status, 0);
	return status.st_nlink == 3;
}

void live_code_set_target(uint8_t *code, const uint8_t *target)
{
	uint8_t *field = code + 1;
	uint32_t distance = (uint32_t)((uintptr_t)target - (uintptr_t)field - sizeof distance);

	if (memcmp(field, &distance, sizeof distance) != 0 &&
	    ((uintptr_t)field % FETCHED_AT_ONCE + sizeof distance <= FETCHED_AT_ONCE ||
	     is_only_thread()))
		change(field, distance, sizeof distance);
}
