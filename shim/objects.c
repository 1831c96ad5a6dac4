#include "shim/objects.h"

#include "shim/sys.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#if __GLIBC_PREREQ(2, 35)

/* Takes no lock, so it cannot hang in a child that was forked while another thread held one. */
bool object_at(const void *address, struct loaded_object *object)
{
	struct dl_find_object found;

	if (_dl_find_object((void *)address, &found))
		return false;

	const struct link_map *map = found.dlfo_link_map;
	const ElfW(Ehdr) *header = found.dlfo_map_start;
	struct dl_find_object first;

	/* A program with gaps between its segments is reported one segment at a time. */
	if (!map->l_name[0] && !_dl_find_object((void *)getauxval(AT_PHDR), &first) &&
	    first.dlfo_link_map == map)
		header = first.dlfo_map_start;

	*object = (struct loaded_object){
		.start = (uintptr_t)found.dlfo_map_start,
		.end = (uintptr_t)found.dlfo_map_end,
		.bias = map->l_addr,
		.name = map->l_name,
	};
	if (!memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	    header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <= 4096) {
		object->segments = (const void *)((const char *)header + header->e_phoff);
		object->segment_count = header->e_phnum;
	}
	return true;
}

bool object_exists_at(const void *address)
{
	return !_dl_find_object((void *)address, &(struct dl_find_object){ 0 });
}

#else

static bool holds(struct loaded_object *object, uintptr_t address)
{
	object->start = UINTPTR_MAX;
	for (size_t i = 0; i < object->segment_count; i++) {
		uintptr_t start = object->bias + object->segments[i].p_vaddr;

		if (object->segments[i].p_type != PT_LOAD)
			continue;
		if (start < object->start)
			object->start = start;
		object->end = start + object->segments[i].p_memsz;
	}
	return address >= object->start && address < object->end;
}

/* A library starts at its bias, with its header. It may be on its way out if `address` is not in
 * it. */
static bool library_holds(const struct link_map *map, uintptr_t address,
			  struct loaded_object *object)
{
	const ElfW(Ehdr) *header = (const void *)map->l_addr;
	unsigned char is_resident;

	if (SYS(mincore, header, 1, &is_resident) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	*object = (struct loaded_object){ .bias = map->l_addr,
					  .name = map->l_name,
					  .segments = (const void *)(map->l_addr + header->e_phoff),
					  .segment_count = header->e_phnum };
	return holds(object, address);
}

/* dl_iterate_phdr() takes the loader's lock, which the code that a tick interrupts may be taking.
 */
bool object_at(const void *address, struct loaded_object *object)
{
	const struct link_map *program = _r_debug.r_map, *nearest = NULL;

	*object = (struct loaded_object){ .bias = program->l_addr,
					  .name = program->l_name,
					  .segments = (const void *)getauxval(AT_PHDR),
					  .segment_count = getauxval(AT_PHNUM) };
	if (holds(object, (uintptr_t)address))
		return true;
	for (const struct link_map *map = program->l_next; map; map = map->l_next)
		if (map->l_addr <= (uintptr_t)address &&
		    (!nearest || map->l_addr > nearest->l_addr))
			nearest = map;
	return nearest && library_holds(nearest, (uintptr_t)address, object);
}

bool object_exists_at(const void *address)
{
	return object_at(address, &(struct loaded_object){ 0 });
}

#endif

struct wanted_object {
	uintptr_t address;
	const char *name;
};

static int is_wanted(struct dl_phdr_info *info, size_t size, void *data)
{
	const struct wanted_object *wanted = data;

	for (const ElfW(Phdr) *segment = info->dlpi_phdr;
	     segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD &&
		    wanted->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return !strcmp(wanted->name, info->dlpi_name);
	return 0;
}

bool object_is_loaded(const void *address, const char *name)
{
	return dl_iterate_phdr(is_wanted, &(struct wanted_object){ (uintptr_t)address, name });
}

const struct link_map *object_map_at(const void *address)
{
	const struct link_map *map = _r_debug.r_map;
	struct loaded_object object;

	if (!object_at(address, &object))
		return NULL;
	while (map && (map->l_name != object.name || map->l_addr != object.bias))
		map = map->l_next;
	return map;
}

const ElfW(Phdr) *
	object_segment_at(const struct loaded_object *object, uint32_t type, const void *at)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const ElfW(Phdr) *segment = &object->segments[i];

		if (segment->p_type == type &&
		    (uintptr_t)at - object->bias - segment->p_vaddr < segment->p_memsz)
			return segment;
	}
	return NULL;
}

static size_t aligned(size_t size, size_t alignment)
{
	return (size + alignment - 1) & -alignment;
}

size_t object_build_id(const struct loaded_object *object, uint8_t *id, size_t capacity)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const ElfW(Phdr) *segment = &object->segments[i];
		const char *notes = (const char *)(object->bias + segment->p_vaddr);
		size_t alignment = segment->p_align == 8 ? 8 : 4;

		if (segment->p_type != PT_NOTE)
			continue;
		for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_filesz;) {
			const ElfW(Nhdr) *note = (const void *)(notes + at);
			size_t body = aligned(at + sizeof *note + note->n_namesz, alignment);

			if (body + note->n_descsz > segment->p_filesz)
				break;
			if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
			    !memcmp(note + 1, "GNU", 4)) {
				size_t size = note->n_descsz < capacity ? note->n_descsz : capacity;

				memcpy(id, notes + body, size);
				return size;
			}
			at = aligned(body + note->n_descsz, alignment);
		}
	}
	return 0;
}

const struct link_map *object_of_shim(void)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && map->l_ld != _DYNAMIC)
		map = map->l_next;
	return map;
}

bool objects_include_valgrind(void)
{
	for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next)
		if (object->l_name && strstr(object->l_name, "/vgpreload_core-"))
			return true;
	return false;
}
