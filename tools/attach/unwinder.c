#include "tools/attach/unwinder.h"

#include "tools/attach/frame_pointer.h"
#include "tools/symbols/elf_file.h"

#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum {
	DEEPEST_STACK = 256,
	MAPS_MICROSECONDS = 500000, /* The least between two readings of the process's mappings. */
};

struct unwinder {
	uint32_t pid;
	Dwfl *session;
	bool is_attached;
	gint64 maps_read;
	GHashTable *files;
	GHashTable *frames; /* By address in the process, until the mappings are read again. */
	GPtrArray *objects, *all_frames;

	/* The walk in hand: */
	struct remote_stack stack;
	uint64_t registers[REGISTER_COUNT]; /* Of the first frame, and then of the latest. */
	bool knows_frame_pointer, knows_all, skips_first;
	GPtrArray *found;
};

static void close_file(void *file)
{
	if (file)
		elf_file_close(file);
}

GHashTable *unwinder_files_new(void)
{
	elf_files_stay_offline();
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_file);
}

static struct elf_file *file_at(GHashTable *files, const char *path)
{
	const char *trouble;

	if (!g_hash_table_contains(files, path))
		g_hash_table_insert(files, g_strdup(path), elf_file_open(path, NULL, &trouble));
	return g_hash_table_lookup(files, path);
}

/* ---- What libdw sees */

static pid_t no_next_thread(Dwfl *session, void *unwinder, void **thread)
{
	return 0;
}

static bool get_thread(Dwfl *session, pid_t id, void *unwinder, void **thread)
{
	*thread = unwinder;
	return true;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *unwinder)
{
	return remote_stack_read(&((struct unwinder *)unwinder)->stack, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
	const struct unwinder *unwinder = data;

	for (int i = 0; i < REGISTER_COUNT; i++)
		if (unwinder->knows_all || i == REGISTER_STACK || i == REGISTER_ADDRESS ||
		    (i == REGISTER_FRAME && unwinder->knows_frame_pointer))
			dwfl_thread_state_registers(thread, i, 1, &unwinder->registers[i]);
	return true;
}

static void read_maps(struct unwinder *unwinder)
{
	static const Dwfl_Thread_Callbacks callbacks = { no_next_thread, get_thread, read_word,
							 set_registers };

	unwinder->maps_read = g_get_monotonic_time();
	g_hash_table_remove_all(unwinder->frames);
	dwfl_report_begin(unwinder->session);
	dwfl_linux_proc_report(unwinder->session, (pid_t)unwinder->pid);
	dwfl_report_end(unwinder->session, NULL, NULL);
	unwinder->is_attached = unwinder->is_attached ||
				dwfl_attach_state(unwinder->session, NULL, (pid_t)unwinder->pid,
						  &callbacks, unwinder);
}

/* For the vDSO and for a file that was deleted, libdw's own way would stop the process to read it.
 * The vDSO is the same in every process. */
static int find_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
		     char **path, Elf **elf)
{
	const Elf64_Ehdr *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (g_str_has_prefix(name, "[vdso") && vdso)
		*elf = elf_memory((char *)vdso,
				  vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize);
	else if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
		return dwfl_linux_proc_find_elf(module, data, name, start, path, elf);
	return -1;
}

static void free_object(void *data)
{
	struct live_object *object = data;

	g_free(object->identity);
	g_free(object);
}

struct unwinder *unwinder_new(uint32_t pid, GHashTable *files)
{
	static const Dwfl_Callbacks callbacks = { find_file, dwfl_standard_find_debuginfo };
	struct unwinder *unwinder = g_new0(struct unwinder, 1);

	unwinder->pid = pid;
	unwinder->session = dwfl_begin(&callbacks);
	unwinder->files = files;
	unwinder->frames = g_hash_table_new(NULL, NULL);
	unwinder->objects = g_ptr_array_new_with_free_func(free_object);
	unwinder->all_frames = g_ptr_array_new_with_free_func(g_free);
	read_maps(unwinder);
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	dwfl_end(unwinder->session);
	g_hash_table_unref(unwinder->frames);
	g_ptr_array_unref(unwinder->objects);
	g_ptr_array_unref(unwinder->all_frames);
	g_free(unwinder);
}

/* ---- Frames */

static struct live_object *object_of(struct unwinder *unwinder, Dwfl_Module *module)
{
	struct module_definition identity = { 0 };
	struct stat status = { 0 };
	const unsigned char *id;
	Dwarf_Addr bias = 0, unused;
	void **known;
	const char *path = dwfl_module_info(module, &known, &identity.start, &identity.end, NULL,
					    NULL, NULL, NULL);

	if (*known)
		return *known;
	if (!dwfl_module_getelf(module, &bias))
		bias = identity.start;

	int id_size = dwfl_module_build_id(module, &id, &unused);
	if (id_size > 0)
		memcpy(identity.build_id, id,
		       identity.build_id_size = MIN((size_t)id_size, sizeof identity.build_id));
	stat(path, &status);
	identity.file_size = (uint64_t)status.st_size;
	identity.modified_ns =
		status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;

	struct live_object object = {
		g_intern_string(g_str_has_prefix(path, "[vdso") ? "linux-vdso.so.1" : path),
		g_memdup(&identity, sizeof identity), bias,
		g_regex_match_simple("/(libc|libpthread)(\\.so|-2\\.)[^/]*$", path, G_REGEX_RAW, 0)
	};
	g_ptr_array_add(unwinder->objects, *known = g_memdup(&object, sizeof object));
	return *known;
}

static struct live_frame *frame_at(struct unwinder *unwinder, uint64_t address)
{
	struct live_frame *frame = g_hash_table_lookup(unwinder->frames, GSIZE_TO_POINTER(address));

	if (frame)
		return frame;

	Dwfl_Module *module = dwfl_addrmodule(unwinder->session, address);
	Dwarf_Addr end = 0;
	g_ptr_array_add(unwinder->all_frames, frame = g_new0(struct live_frame, 1));
	g_hash_table_insert(unwinder->frames, GSIZE_TO_POINTER(address), frame);
	if (!module || !dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL) ||
	    address >= end)
		return frame;
	frame->object = object_of(unwinder, module);
	frame->address = address - frame->object->bias;

	struct elf_file *file = file_at(unwinder->files, frame->object->path);
	const struct elf_symbol *symbol = file ? elf_file_symbol_at(file, frame->address) : NULL;
	frame->symbol = symbol ? symbol->name : NULL;
	frame->function = symbol ? symbol->start
			  : file ? elf_file_start_before(file, frame->address)
				 : 0;
	return frame;
}

static int take_frame(Dwfl_Frame *state, void *data)
{
	struct unwinder *unwinder = data;
	Dwarf_Addr address;
	bool is_exact;

	if (!dwfl_frame_pc(state, &address, &is_exact))
		return DWARF_CB_ABORT;
	address -= !is_exact;
	unwinder->registers[REGISTER_ADDRESS] = address;
	dwfl_frame_reg(state, REGISTER_STACK, &unwinder->registers[REGISTER_STACK]);
	unwinder->knows_frame_pointer =
		!dwfl_frame_reg(state, REGISTER_FRAME, &unwinder->registers[REGISTER_FRAME]);
	if (!unwinder->skips_first)
		g_ptr_array_add(unwinder->found, frame_at(unwinder, address));
	unwinder->skips_first = false;
	return unwinder->found->len < DEEPEST_STACK && frame_at(unwinder, address)->object
		       ? DWARF_CB_OK
		       : DWARF_CB_ABORT;
}

static bool is_code(uint64_t address, void *unwinder)
{
	const struct live_frame *frame = frame_at(unwinder, address);

	return frame->object && frame->function;
}

static void walk(struct unwinder *unwinder)
{
	dwfl_getthread_frames(unwinder->session, (pid_t)unwinder->pid, take_frame, unwinder);
}

/* The walk has stopped at a function that needs the frame pointer, which /proc does not give. */
static void walk_on(struct unwinder *unwinder)
{
	const struct live_frame *last = unwinder->found->pdata[unwinder->found->len - 1];

	unwinder->registers[REGISTER_FRAME] =
		last->object
			? frame_pointer_find(&unwinder->stack, last->object->bias + last->function,
					     unwinder->registers[REGISTER_STACK], is_code, unwinder)
			: 0;
	unwinder->knows_frame_pointer = unwinder->skips_first = true;
	if (unwinder->registers[REGISTER_FRAME])
		walk(unwinder);
}

/* Only the program's entry lies outside libc's start of a program or a thread. */
static bool is_whole(const GPtrArray *frames)
{
	for (guint i = frames->len; i-- > 1 && i + 2 >= frames->len;) {
		const struct live_frame *frame = frames->pdata[i];

		if (!frame->object || frame->object->is_libc)
			return frame->object && frames->len < DEEPEST_STACK;
	}
	return false;
}

bool unwinder_walk(struct unwinder *unwinder, const struct glimpse *glimpse, GPtrArray *frames)
{
	g_ptr_array_set_size(unwinder->found = frames, 0);
	unwinder->stack = (struct remote_stack){ unwinder->pid, glimpse->registers[REGISTER_STACK],
						 glimpse->stack, glimpse->stack_size };
	memcpy(unwinder->registers, glimpse->registers, sizeof unwinder->registers);
	unwinder->knows_all = glimpse->kind != GLIMPSE_ASLEEP;
	unwinder->knows_frame_pointer = unwinder->skips_first = false;
	walk(unwinder);
	if (frames->len && frames->len < DEEPEST_STACK && !unwinder->knows_all &&
	    !unwinder->knows_frame_pointer)
		walk_on(unwinder);

	bool whole = is_whole(frames);
	/* It may have loaded a library since. */
	if (!whole && frames->len < DEEPEST_STACK &&
	    g_get_monotonic_time() > unwinder->maps_read + MAPS_MICROSECONDS)
		read_maps(unwinder);
	return whole;
}

bool unwinder_is_after_system_call(const struct unwinder *unwinder, const struct glimpse *glimpse)
{
	uint8_t code[2];

	return remote_read(unwinder->pid, glimpse->registers[REGISTER_ADDRESS] - sizeof code, code,
			   sizeof code) &&
	       memcmp(code, "\x0f\x05", sizeof code) == 0;
}
