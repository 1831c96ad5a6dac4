#include "wrappers/patches/trampolines.h"

#include "wrappers/patches/layout.h"
#include "wrappers/patches/passage.h"

#include <sys/mman.h>

#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0x100000
#endif

enum {
	PAGE = 4096,
	SEARCH_STEP = 1 << 20,
	JUMP = 0xe9,
	TRAP = 0xcc,
};

_Static_assert(offsetof(struct trampoline, body) - offsetof(struct trampoline, after_call) == 8,
	       "as struct patch says");

/* Those of one object. */
struct block {
	const struct block *older;
	size_t count;
	struct trampoline trampolines[];
};

static const struct block *newest;

static const struct patch *patch_at(const struct plan_item *patches, size_t index)
{
	return (const void *)((const char *)patches + index * (sizeof *patches + patches->size) +
			      sizeof *patches);
}

/* Within a jump's reach of all of the object, and below it, since a heap grows from just above a
 * program. Old kernels take the address only as a hint. */
static void *map_near(const struct loaded_object *object, size_t size)
{
	for (uintptr_t gap = 0; gap + size + PAGE < object->start; gap += SEARCH_STEP) {
		uintptr_t top = object->start - gap;

		if (object->end - top + size >= INT32_MAX)
			break;

		uintptr_t wanted = (top - size) & -(uintptr_t)PAGE;
		long address = SYS(mmap, wanted, size, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1);

		if ((uintptr_t)address == wanted)
			return (void *)address;
		if (!sys_failed(address))
			memory_unmap((void *)address, size);
	}
	return NULL;
}

static void add_to_distance(uint8_t *field, uintptr_t change)
{
	uint32_t distance;

	memcpy(&distance, field, sizeof distance);
	distance += (uint32_t)change;
	memcpy(field, &distance, sizeof distance);
}

static void write_trampoline(struct trampoline *trampoline, const struct patch *patch,
			     uintptr_t bias)
{
	*trampoline = (struct trampoline){
		.function =
			patch->only_needs_caller ? NULL : (const void *)(bias + patch->function),
		.start = (uint8_t *)(bias + patch->start),
		.enter = passage_enter,
		.call = { 0xff, 0x15 },
		.jump = { 0xff, 0x64, 0x24, (uint8_t)-NEXT_ADDRESS_DEPTH },
		.covered_size = patch->covered_size,
		.after_call = bias + patch->after_call,
	};
	add_to_distance(trampoline->call + 2,
			(uintptr_t)&trampoline->enter - (uintptr_t)trampoline->jump);
	memcpy(trampoline->body, patch->moved, patch->moved_size);
	for (uint64_t left = patch->distances; left; left &= left - 1)
		add_to_distance(trampoline->body + __builtin_ctzll(left),
				bias - (uintptr_t)trampoline->body);
}

/* It may be patched already, or have a debugger's breakpoint. */
static bool is_as_planned(const struct loaded_object *object, const struct patch *patch)
{
	const uint8_t *start = (const uint8_t *)(object->bias + patch->start);
	const ElfW(Phdr) *segment = object_segment_at(object, PT_LOAD, start);

	return segment && segment->p_flags == (PF_R | PF_X) &&
	       memcmp(start, patch->covered, patch->covered_size) == 0;
}

static bool protect_code(const struct loaded_object *object, int access)
{
	bool done = true;

	for (const ElfW(Phdr) *segment = object->segments;
	     segment < object->segments + object->segment_count; segment++) {
		uintptr_t start = object->bias + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X))
			done &= !SYS(mprotect, start - start % PAGE,
				     segment->p_memsz + start % PAGE,
				     PROT_READ | PROT_EXEC | access);
	}
	return done;
}

static void write_jump(const struct trampoline *trampoline)
{
	uint8_t jump[PATCH_MOST_COVERED] = { JUMP };

	add_to_distance(jump + 1, (uintptr_t)trampoline->call - (uintptr_t)trampoline->start -
					  PATCH_JUMP_SIZE);
	memset(jump + PATCH_JUMP_SIZE, TRAP, sizeof jump - PATCH_JUMP_SIZE);
	memcpy(trampoline->start, jump, trampoline->covered_size);
}

bool trampolines_install(const struct loaded_object *object, const struct plan_item *patches,
			 size_t count)
{
	size_t size = sizeof(struct block) + count * sizeof(struct trampoline);
	struct block *block = map_near(object, size);

	if (!block)
		return false;
	block->older = newest;
	for (size_t i = 0; i < count; i++)
		if (is_as_planned(object, patch_at(patches, i)))
			write_trampoline(&block->trampolines[block->count++], patch_at(patches, i),
					 object->bias);

	bool allowed = !SYS(mprotect, block, size, PROT_READ | PROT_EXEC) &&
		       protect_code(object, PROT_WRITE);
	if (allowed && block->count) {
		__atomic_store_n(&newest, block, __ATOMIC_RELEASE);
		for (size_t i = 0; i < block->count; i++)
			write_jump(&block->trampolines[i]);
	} else {
		memory_unmap(block, size);
	}
	protect_code(object, 0);
	return allowed;
}

uintptr_t trampoline_origin(uintptr_t address)
{
	for (const struct block *block = __atomic_load_n(&newest, __ATOMIC_ACQUIRE); block;
	     block = block->older) {
		size_t index =
			(address - (uintptr_t)block->trampolines) / sizeof(struct trampoline);

		if (index >= block->count)
			continue;

		const struct trampoline *trampoline = &block->trampolines[index];
		uintptr_t moved = address > (uintptr_t)trampoline->body
					  ? address - (uintptr_t)trampoline->body
					  : 0;
		return (uintptr_t)trampoline->start +
		       (moved < trampoline->covered_size ? moved : trampoline->covered_size);
	}
	return address;
}
