#include "wrappers/stacks/unwinder.h"

#include "shim/shim.h"
#include "wrappers/stacks/other_stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A cross compiler may come without it. */
#if __has_include(<libunwind.h>)
#include <libunwind.h>

#if defined(__x86_64__)
#define LIBRARY "libunwind-x86_64.so.8"
static const unw_regnum_t numbers[] = { UNW_X86_64_RSP, UNW_X86_64_RBP, UNW_X86_64_RBX };
#else
#define LIBRARY "libunwind-aarch64.so.8"
static const unw_regnum_t numbers[] = { UNW_AARCH64_SP, UNW_AARCH64_X29, UNW_AARCH64_X30 };
#endif

/* The bundle names its own. */
#ifndef UNWINDER
#define UNWINDER LIBRARY
#endif

#define QUOTED(name) #name
#define LOOK_UP(library, name) ((__typeof__(&name))dlsym(library, QUOTED(name)))

/* libunwind exports this for debuggers, but has no header for it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
			void *);

enum {
	MOST_SYMBOLS = 64,
	SYMBOL_MARK = 0x5a5a, /* In the top bits, where no address has any. */
	OWN_STACK_SIZE = 128 << 10,
	/* Version 1, then the encodings that every linker uses: pcrel sdata4, udata4, datarel
	 * sdata4. */
	USUAL_INDEX_FORMAT = 0x3b031b01,
};

/* The start of .eh_frame_hdr. */
struct frame_index {
	uint32_t format, frames, count;
	int32_t entries[][2];
};

static struct {
	/* A child that was forked meanwhile must leave libunwind alone: its lock may be held. */
	bool busy;
	unw_addr_space_t space;
	char *stack; /* The thread's own may be too small for libunwind. */
	__typeof__(&unw_init_remote) init;
	__typeof__(&unw_step) step;
	__typeof__(&unw_get_reg) get_register;
	__typeof__(&search_unwind_table) search;
} library;

/* The question in hand. */
static struct {
	const struct loaded_object *object;
	uintptr_t address, function_start;
	struct frame_layout layout;
	struct formula symbols[MOST_SYMBOLS];
	size_t symbol_count;
} question;

static const struct formula unknown = { .base = REGISTER_COUNT };

/* ---- Made-up values. Each stands for a formula, and libunwind may add to it. */

static unw_word_t symbol_for(struct formula formula)
{
	if (question.symbol_count < MOST_SYMBOLS)
		question.symbols[question.symbol_count] = formula;
	return (uint64_t)SYMBOL_MARK << 48 | question.symbol_count++ << 32 | UINT32_C(1) << 31;
}

static struct formula formula_of(unw_word_t value)
{
	size_t index = (uint16_t)(value >> 32);

	if (value >> 48 != SYMBOL_MARK || index >= question.symbol_count || index >= MOST_SYMBOLS)
		return unknown;

	struct formula formula = question.symbols[index];
	formula.offsets[formula.loads] = (int32_t)((uint32_t)value - (UINT32_C(1) << 31));
	return formula;
}

/* ---- What libunwind sees */

static const ElfW(Phdr) * segment_of_type(const struct loaded_object *object, uint32_t type)
{
	for (size_t i = 0; i < object->segment_count; i++)
		if (object->segments[i].p_type == type)
			return &object->segments[i];
	return NULL;
}

static bool is_readable(const struct loaded_object *object, uintptr_t word)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const ElfW(Phdr) *segment = &object->segments[i];
		uintptr_t start = (object->bias + segment->p_vaddr) & ~(uintptr_t)7;
		uintptr_t end = (object->bias + segment->p_vaddr + segment->p_memsz + 7) & ~7UL;

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && word >= start &&
		    word < end && end - word >= 8)
			return true;
	}
	return false;
}

static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info,
			 int need_unwind_info, void *data)
{
	const ElfW(Phdr) *segment = segment_of_type(question.object, PT_GNU_EH_FRAME);
	const struct frame_index *index =
		segment ? (const void *)(question.object->bias + segment->p_vaddr) : NULL;

	/* UNW_ENOINFO would have libunwind guess. */
	if (!index || index->format != USUAL_INDEX_FORMAT)
		return -UNW_EINVAL;

	unw_dyn_info_t table = {
		.end_ip = UINTPTR_MAX,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = (uintptr_t)index,
			   .table_len = index->count * sizeof *index->entries / sizeof(unw_word_t),
			   .table_data = (uintptr_t)index->entries },
	};
	if (library.search(space, address, &table, info, need_unwind_info, data) < 0)
		return -UNW_EINVAL;
	question.function_start = question.function_start ?: info->start_ip;
	return 0;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *info, void *data)
{
}

static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *data)
{
	return -UNW_ENOINFO;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
		       void *data)
{
	struct formula formula = formula_of(address);

	if (write)
		return -UNW_EINVAL;
	if (is_readable(question.object, address))
		memcpy(value, (const void *)address, sizeof *value);
	else if (address >> 48 == SYMBOL_MARK)
		*value = symbol_for(++formula.loads < ARRAY_SIZE(formula.offsets) ? formula
										  : unknown);
	else
		return -UNW_EINVAL;
	return 0;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
			 void *data)
{
	struct formula formula = unknown;

	if (write)
		return -UNW_EINVAL;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (number == numbers[i])
			formula.base = (uint8_t)i;
#if defined(__x86_64__)
	*value = number == UNW_X86_64_RIP ? question.address : symbol_for(formula);
#else
	*value = number == UNW_AARCH64_PC ? question.address : symbol_for(formula);
#endif
	return 0;
}

/* ---- Asking */

static struct formula formula_in(unw_cursor_t *cursor, unw_regnum_t number)
{
	unw_word_t value;

	return library.get_register(cursor, number, &value) ? unknown : formula_of(value);
}

static void answer(void)
{
	struct frame_layout *layout = &question.layout;
	unw_cursor_t cursor;
	int stepped = library.init(&cursor, library.space, NULL) ?: library.step(&cursor);

	if (stepped < 0 || !question.function_start)
		return;
	layout->kind = stepped ? FRAME_CALLED : FRAME_OUTERMOST;
	layout->caller_address = formula_in(&cursor, UNW_REG_IP);
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		layout->caller_registers[i] = formula_in(&cursor, numbers[i]);
}

uintptr_t unwinder_describe(const struct loaded_object *object, uintptr_t address,
			    struct frame_layout *layout)
{
	question.object = object;
	question.address = address;
	question.function_start = question.symbol_count = 0;
	question.layout.kind = FRAME_OPAQUE;
	if (library.stack && !library.busy) {
		int saved_errno = errno;

		library.busy = true;
		call_on_stack(answer, library.stack + OWN_STACK_SIZE);
		library.busy = false;
		errno = saved_errno;
	}
	*layout = question.layout;
	return question.function_start ?: address;
}

/* libunwind sets the mask around its locks, and libc would then unblock its own signals, ticks
 * included. All are blocked already. */
SHIM_EXPORT int sigprocmask(int how, const sigset_t *wanted, sigset_t *earlier)
{
	return process_locked() && library.busy ? 0 : REAL(sigprocmask)(how, wanted, earlier);
}

SHIM_EXPORT int pthread_sigmask(int how, const sigset_t *wanted, sigset_t *earlier)
{
	return process_locked() && library.busy ? 0 : REAL(pthread_sigmask)(how, wanted, earlier);
}

/* ---- Loading */

/* At its first use, libunwind opens a pipe that only its own stack walk needs. */
static void use_once(void)
{
	int next_free[2] = { -1, -1 };
	struct stat status = { 0 };
	struct loaded_object shim;
	struct frame_layout layout;

	if (!object_at(use_once, &shim) || SYS(pipe2, next_free, O_CLOEXEC))
		return;
	SYS(close, next_free[0]);
	SYS(close, next_free[1]);
	process_lock();
	unwinder_describe(&shim, (uintptr_t)use_once, &layout);
	for (int i = 0; i < 2; i++)
		if (!SYS(fstat, next_free[i], &status) && S_ISFIFO(status.st_mode))
			close(next_free[i]);
	process_unlock();
}

static bool load(void)
{
	static unw_accessors_t accessors = { find_function, release_function, find_generated_code,
					     read_memory, read_register };
	/* Made global, its _Unwind_ functions would take over C++ exceptions. */
	void *handle = dlopen(UNWINDER, RTLD_NOW | RTLD_LOCAL);

	if (!handle)
		return false;

	__typeof__(&unw_create_addr_space) create = LOOK_UP(handle, unw_create_addr_space);
	__typeof__(&unw_set_caching_policy) set_caching = LOOK_UP(handle, unw_set_caching_policy);
	library.init = LOOK_UP(handle, unw_init_remote);
	library.step = LOOK_UP(handle, unw_step);
	library.get_register = LOOK_UP(handle, unw_get_reg);
	library.search = LOOK_UP(handle, search_unwind_table);
	if (!create || !set_caching || !library.init || !library.step || !library.get_register ||
	    !library.search || !(library.space = create(&accessors, 0)) ||
	    !(library.stack = memory_map(OWN_STACK_SIZE)))
		return false;
	use_once();
	set_caching(library.space, UNW_CACHE_NONE);
	return true;
}

#else

uintptr_t unwinder_describe(const struct loaded_object *object, uintptr_t address,
			    struct frame_layout *layout)
{
	*layout = (struct frame_layout){ .kind = FRAME_OPAQUE };
	return address;
}

static bool load(void)
{
	return false;
}

#endif

static bool started;

bool unwinder_meets_thread_sanitizer(void)
{
	/* Linked statically, it shows only by the functions of libc that it replaces. */
	return real_find_in(_r_debug.r_map, "pthread_spin_lock") || real_find("__tsan_init");
}

bool unwinder_started(void)
{
	return __atomic_load_n(&started, __ATOMIC_ACQUIRE);
}

/* The program's libraries may do much work in their constructors, which run before ours. A program
 * that is built for gprof has no such hook. */
__attribute__((constructor)) static void start_unwinder(void)
{
	static bool tried;
	int saved_errno = errno;

	if (tried)
		return;
	tried = true;
	if (process_mode() != PROCESS_TRACED || unwinder_meets_thread_sanitizer() ||
	    !(settings.sample_hz || settings.callstacks || settings.heap))
		return;

	struct mute earlier = span_mute(MUTE_ALL);
	if (!load()) {
		dlerror();
		definition_note("libunwind could not be loaded, so stacks have only one frame; "
				"install it, and build tracerun with its headers");
	}
	span_unmute(earlier);
	__atomic_store_n(&started, true, __ATOMIC_RELEASE);
	errno = saved_errno;
}

/* A library may start before libc, which sets `environ`. A dlopen() at that time would start libc
 * with no environment, and the program would lose its own. */
static void start_unwinder_after_libc(void)
{
	if (environ)
		start_unwinder();
}
SHIM_HOOK(HOOK_MODULE_STARTING, start_unwinder_after_libc);
