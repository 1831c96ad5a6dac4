#include "wrappers/functions/hook_sites.h"

#include "wrappers/functions/hook_stubs.h"

enum opcode {
	CALL = 0xe8,
	JUMP = 0xe9,
	INDIRECT = 0xff, /* Then one of the next two. */
	INDIRECT_CALL = 0x15,
	INDIRECT_JUMP = 0x25,
	TEST = 0xa9,          /* As long as CALL. */
	TEST_INDIRECT = 0x85, /* As long as INDIRECT. */
	RETURN = 0xc3,
};

enum {
	DIRECT_SIZE = 5,
	INDIRECT_SIZE = 6,
	LINKAGE_ENTRY_SIZE = 16,
};

uint8_t hook_site_removal(const struct hook_site *site)
{
	return site->jumps ? RETURN : site->indirect ? TEST_INDIRECT : TEST;
}

static bool is_mapped(const struct loaded_object *object, const void *start, size_t size,
		      uint32_t flags)
{
	const ElfW(Phdr) *segment = object_segment_at(object, PT_LOAD, start);

	return segment && (segment->p_flags & flags) == flags &&
	       segment == object_segment_at(object, PT_LOAD, (const char *)start + size - 1);
}

/* An instruction that ends in a distance counts it from that end. */
static const uint8_t *target_of(const uint8_t *code, size_t size)
{
	int32_t distance;

	memcpy(&distance, code + size - sizeof distance, sizeof distance);
	return (const uint8_t *)((uintptr_t)code + size + (uintptr_t)(intptr_t)distance);
}

static uintptr_t read_slot(const struct loaded_object *object, const void *slot)
{
	return (uintptr_t)slot % sizeof slot == 0 && is_mapped(object, slot, sizeof slot, PF_R)
		       ? *(const uintptr_t *)slot
		       : 0;
}

/* Where an entry of the procedure linkage table leads, or 0. */
static uintptr_t follow_linkage(const struct loaded_object *object, const uint8_t *entry)
{
	if ((uintptr_t)entry % 8 || !is_mapped(object, entry, 8, PF_R | PF_X))
		return 0;
	if (is_mapped(object, entry, LINKAGE_ENTRY_SIZE, PF_R | PF_X)) {
		const uint8_t *jump = entry;

		jump += memcmp(jump, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;     /* endbr64 */
		jump += memcmp(jump, "\x41\xbb", 2) == 0 ? 6 : *jump == 0xf2; /* mov to r11; bnd */
		entry = jump;
	}
	return entry[0] == INDIRECT && entry[1] == INDIRECT_JUMP
		       ? read_slot(object, target_of(entry, INDIRECT_SIZE))
		       : 0;
}

bool hook_site_at(const struct loaded_object *object, uint8_t *code, struct hook_site *site)
{
	uintptr_t hook = 0;

	if (!is_mapped(object, code, INDIRECT_SIZE, PF_R | PF_X))
		return false;
	*site = (struct hook_site){ code, .removed = *code == TEST || *code == TEST_INDIRECT };
	if (*code == CALL || *code == JUMP || *code == TEST) {
		const uint8_t *target = target_of(code, DIRECT_SIZE);

		site->jumps = *code == JUMP;
		if ((site->stubbed = hook_stub_is_entry(target, &site->enters)))
			return true;
		hook = follow_linkage(object, target);
	} else if ((*code == INDIRECT || *code == TEST_INDIRECT) &&
		   (code[1] == INDIRECT_CALL || code[1] == INDIRECT_JUMP)) {
		site->indirect = true;
		site->jumps = code[1] == INDIRECT_JUMP;
		hook = read_slot(object, target_of(code, INDIRECT_SIZE));
	}
	site->enters = hook == (uintptr_t)__cyg_profile_func_enter;
	return site->enters || hook == (uintptr_t)__cyg_profile_func_exit;
}

bool hook_site_before(const struct loaded_object *object, uint8_t *address, struct hook_site *site)
{
	return (hook_site_at(object, address - DIRECT_SIZE, site) && !site->indirect) ||
	       (hook_site_at(object, address - INDIRECT_SIZE, site) && site->indirect);
}

/* The section .eh_frame_hdr lists all functions in order, as every linker writes it. */
struct function_index {
	uint8_t encodings[4];
	int32_t frames;
	uint32_t count;
	struct {
		int32_t start, frame; /* From the index's own start. */
	} functions[];
};

static const struct function_index *index_of(const struct loaded_object *object)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const ElfW(Phdr) *segment = &object->segments[i];
		const struct function_index *index =
			(const void *)(object->bias + segment->p_vaddr);

		if (segment->p_type == PT_GNU_EH_FRAME && segment->p_memsz >= sizeof *index &&
		    memcmp(index->encodings, "\x01\x1b\x03\x3b", sizeof index->encodings) == 0)
			return index;
	}
	return NULL;
}

size_t function_size(const struct loaded_object *object, const void *function)
{
	const struct function_index *index = index_of(object);
	const ElfW(Phdr) *segment = object_segment_at(object, PT_LOAD, function);
	intptr_t wanted = (intptr_t)function - (intptr_t)index;
	size_t low = 0;

	if (!index || !segment)
		return 0;
	for (size_t high = index->count; low < high;) {
		size_t middle = (low + high) / 2;

		if (index->functions[middle].start < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == index->count || index->functions[low].start != wanted)
		return 0;
	return low + 1 < index->count
		       ? (size_t)(index->functions[low + 1].start - wanted)
		       : object->bias + segment->p_vaddr + segment->p_memsz - (uintptr_t)function;
}
