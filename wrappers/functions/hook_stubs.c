#include "wrappers/functions/hook_stubs.h"

#include "wrappers/functions/hook_stub_layout.h"

#include <sys/mman.h>

enum {
	BLOCK_SIZE = 2 * STUB_TO_DATA,
	MOST_BLOCKS = 64,
	GAP_BELOW_OBJECT = 1 << 20,
};

struct stub_data {
	const void *function;
	uintptr_t table; /* The value of point_table for which `page` and `counter` hold. */
	const uintptr_t *table_address;
	uintptr_t stream; /* From the thread pointer to this_thread.stream. */
	size_t page;      /* From the stream to its pointer to the page of counters. */
	size_t counter;   /* From that page. */
	uintptr_t enter_hook, exit_hook;
};
_Static_assert(offsetof(struct stub_data, exit_hook) == DATA_EXIT_HOOK, "as in hook_stub.S");

extern const uint8_t hook_stub_pattern[STUB_SIZE];
extern void __cyg_profile_func_enter(void *, void *), __cyg_profile_func_exit(void *, void *);

static uint8_t *blocks[MOST_BLOCKS];
static size_t block_count;

static struct stub_data *data_of(uint8_t *stub)
{
	return (struct stub_data *)(stub + (size_t)STUB_TO_DATA);
}

static bool is_in_reach(const uint8_t *block, const uint8_t *site)
{
	uintptr_t reach = INT32_MAX - 2 * BLOCK_SIZE;

	return (uintptr_t)block - (uintptr_t)site + reach < 2 * reach;
}

/* Below the object, since the heap grows from just above a program. Should that place be taken, the
 * kernel chooses one among the libraries. */
static uint8_t *add_block(const struct loaded_object *object, const uint8_t *site)
{
	size_t below = GAP_BELOW_OBJECT + block_count * BLOCK_SIZE;
	long address =
		block_count == MOST_BLOCKS
			? -1
			: SYS(mmap, object->start > below ? object->start - below : 0, BLOCK_SIZE,
			      PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	uint8_t *block = (uint8_t *)address;

	if (sys_failed(address))
		return NULL;
	for (size_t i = 0; i < STUBS_PER_BLOCK; i++)
		memcpy(block + i * STUB_SIZE, hook_stub_pattern, STUB_SIZE);
	if (!is_in_reach(block, site) ||
	    SYS(mprotect, block, STUB_TO_DATA, PROT_READ | PROT_EXEC)) {
		memory_unmap(block, BLOCK_SIZE);
		return NULL;
	}
	blocks[block_count] = block;
	__atomic_store_n(&block_count, block_count + 1, __ATOMIC_RELEASE);
	return block;
}

/* Stubs are given out in order, so the first free one ends the search. */
static uint8_t *find_stub(const uint8_t *site, const void *function)
{
	for (size_t block = 0; block < block_count; block++) {
		for (size_t i = 0; i < STUBS_PER_BLOCK && is_in_reach(blocks[block], site); i++) {
			uint8_t *stub = blocks[block] + i * STUB_SIZE;

			if (!data_of(stub)->function || data_of(stub)->function == function)
				return stub;
		}
	}
	return NULL;
}

static uintptr_t thread_pointer(void)
{
	uintptr_t pointer = 0;

#if defined(__x86_64__)
	__asm__("movq %%fs:0, %0" : "=r"(pointer));
#endif
	return pointer;
}

const uint8_t *hook_stub_ready(const struct loaded_object *object, const uint8_t *site,
			       const struct point *point, bool enters)
{
	uint8_t *stub = find_stub(site, point->region) ?: add_block(object, site);

	if (!stub)
		return NULL;

	struct stub_data *data = data_of(stub);
	data->table_address = &point_table;
	data->stream = (uintptr_t)&this_thread.stream - thread_pointer();
	data->page = offsetof(struct stream, counters) + point->counter_page * sizeof(void *);
	data->counter = point->counter_index * sizeof(struct call_counter);
	data->enter_hook = (uintptr_t)__cyg_profile_func_enter;
	data->exit_hook = (uintptr_t)__cyg_profile_func_exit;
	__atomic_store_n(&data->function, point->region, __ATOMIC_RELEASE);
	if (point->treatment == POINT_EXCLUDED)
		return stub + (enters ? STUB_IGNORE_ENTER : STUB_IGNORE_EXIT);
	__atomic_store_n(&data->table, point_table, __ATOMIC_RELEASE);
	return stub + (enters ? STUB_COUNT_ENTER : STUB_COUNT_EXIT);
}

/* The offset of `address` in its stub, or -1. */
static long offset_in_stub(uintptr_t address)
{
	for (size_t i = __atomic_load_n(&block_count, __ATOMIC_ACQUIRE); i--;)
		if (address - (uintptr_t)blocks[i] < (size_t)STUB_TO_DATA)
			return (long)(address % STUB_SIZE);
	return -1;
}

bool hook_stub_is_entry(const uint8_t *address, bool *enters)
{
	long offset = offset_in_stub((uintptr_t)address);

	*enters = offset == STUB_IGNORE_ENTER || offset == STUB_COUNT_ENTER;
	return *enters || offset == STUB_IGNORE_EXIT || offset == STUB_COUNT_EXIT;
}

uintptr_t hook_stub_origin(uintptr_t address)
{
	long offset = offset_in_stub(address);

	return offset < 0 ? address : (uintptr_t)hook_stub_pattern + (uintptr_t)offset;
}
