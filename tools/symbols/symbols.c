#include "tools/symbols/symbols.h"

#include "tools/base/code_origin.h"
#include "tools/base/descriptors.h"
#include "tools/symbols/elf_file.h"
#include "tools/symbols/lines.h"

#include <stdlib.h>
#include <string.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define DEMANGLING (DMGL_PARAMS | DMGL_ANSI | DMGL_AUTO)

/* Each holds up to three descriptors. */
enum {
	MOST_OPEN_FILES = 64
};

struct module {
	const char *path;
	struct module_definition *identity;
	struct elf_file *file; /* While it is open. */
	const char *trouble;
	bool from_clang;
	GHashTable *names; /* struct symbol_names, by the symbol's start. */
	GHashTable
		*places; /* struct source_place, by address and detail: all ranks ask the same. */
	GHashTable *inlined; /* What symbols_inlined() gives, by address. */
};

struct symbol_names {
	const char *name, *linker_name;
};

struct symbols {
	GMutex lock;
	GHashTable *modules;
	GStringChunk *texts;
	GQueue open_modules;
	unsigned reserve; /* The descriptors that must be spare before a module is opened. */
};

static void free_module(void *data)
{
	struct module *module = data;

	g_clear_pointer(&module->file, elf_file_close);
	g_hash_table_unref(module->names);
	g_hash_table_unref(module->places);
	g_hash_table_unref(module->inlined);
	g_free(module->identity);
	g_free(module);
}

struct symbols *symbols_new(void)
{
	struct symbols *symbols = g_new0(struct symbols, 1);

	elf_files_stay_offline();
	g_mutex_init(&symbols->lock);
	symbols->modules = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						 (GDestroyNotify)g_bytes_unref, free_module);
	symbols->texts = g_string_chunk_new(1 << 16);
	symbols->reserve =
		DESCRIPTORS_TO_CONVERT +
		DESCRIPTORS_PER_THREAD * (descriptors_for_threads(g_get_num_processors()) - 1);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	g_hash_table_unref(symbols->modules);
	g_string_chunk_free(symbols->texts);
	g_queue_clear(&symbols->open_modules);
	g_mutex_clear(&symbols->lock);
	g_free(symbols);
}

/* Frees `text`. */
static const char *keep(struct symbols *symbols, char *text)
{
	const char *kept = text ? g_string_chunk_insert_const(symbols->texts, text) : NULL;

	g_free(text);
	return kept;
}

struct module *symbols_module(struct symbols *symbols, const char *path,
			      const struct module_definition *identity)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
	GString *name = g_string_new(path);

	if (identity && identity->build_id_size)
		g_string_append_len(name, (const char *)identity->build_id,
				    sizeof identity->build_id);
	else if (identity)
		g_string_append_printf(name, " %" G_GUINT64_FORMAT, identity->modified_ns);

	g_autoptr(GBytes) key = g_string_free_to_bytes(name);
	struct module *module = g_hash_table_lookup(symbols->modules, key);
	if (!module) {
		module = g_new0(struct module, 1);
		module->path = keep(symbols, g_strdup(path));
		module->identity = identity ? g_memdup(identity, sizeof *identity) : NULL;
		module->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		module->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		module->inlined =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
		g_hash_table_insert(symbols->modules, g_steal_pointer(&key), module);
	}
	return module;
}

static struct elf_file *file_of(struct symbols *symbols, struct module *module)
{
	if (module->file || module->trouble)
		return module->file;
	while (symbols->open_modules.length == MOST_OPEN_FILES ||
	       (symbols->open_modules.length &&
		descriptors_spare(symbols->reserve) < symbols->reserve)) {
		struct module *oldest = g_queue_pop_head(&symbols->open_modules);

		g_clear_pointer(&oldest->file, elf_file_close);
	}
	module->file = elf_file_open(module->path, module->identity, &module->trouble);
	if (module->file) {
		module->from_clang = elf_file_from_clang(module->file);
		g_queue_push_tail(&symbols->open_modules, module);
	}
	return module->file;
}

char *symbols_demangle(const char *symbol)
{
	g_autofree char *linker_name = g_strndup(symbol, strcspn(symbol, "@"));

	return cplus_demangle(linker_name, DEMANGLING) ?: g_steal_pointer(&linker_name);
}

/* NULL unless it is a mangled name. */
static const char *demangle(struct symbols *symbols, const char *linker_name)
{
	return keep(symbols, cplus_demangle(linker_name, DEMANGLING));
}

static const struct symbol_names *names_of(struct symbols *symbols, struct module *module,
					   const struct elf_symbol *symbol)
{
	struct symbol_names *names =
		g_hash_table_lookup(module->names, GSIZE_TO_POINTER(symbol->start));

	if (!names) {
		names = g_new(struct symbol_names, 1);
		names->linker_name =
			keep(symbols, g_strndup(symbol->name, strcspn(symbol->name, "@")));
		names->name = demangle(symbols, names->linker_name) ?: names->linker_name;
		g_hash_table_insert(module->names, GSIZE_TO_POINTER(symbol->start), names);
	}
	return names;
}

static bool is_own_file(const char *file)
{
	return file && !code_is_system_header(file);
}

static void name_inlined(struct symbols *symbols, const struct inlined_call *call,
			 struct source_place *place)
{
	if (!call->name)
		return;
	place->linker_name = keep(symbols, g_strdup(call->linker_name ?: call->name));
	place->name = demangle(symbols, place->linker_name) ?: keep(symbols, g_strdup(call->name));
}

static void move_to_own_line(struct symbols *symbols, const GArray *inlined,
			     struct source_place *place)
{
	const struct inlined_call *calls = (const void *)inlined->data;
	const char *file = place->file;
	uint32_t line = place->line;
	guint depth = inlined->len;

	for (; depth && !is_own_file(file); depth--) {
		file = calls[depth - 1].call_file;
		line = calls[depth - 1].call_line;
	}
	if (!is_own_file(file))
		return;
	place->file = keep(symbols, g_strdup(file));
	place->line = line;
	if (depth)
		name_inlined(symbols, &calls[depth - 1], place);
}

static struct source_place look_up(struct symbols *symbols, struct module *module, uint64_t address,
				   enum source_detail detail)
{
	struct elf_file *file = file_of(symbols, module);
	const struct elf_symbol *symbol = file ? elf_file_symbol_at(file, address) : NULL;
	struct source_place place = { 0 };

	if (symbol) {
		const struct symbol_names *names = names_of(symbols, module, symbol);

		place = (struct source_place){ names->name, names->linker_name, names,
					       address - symbol->start };
	} else {
		g_autofree char *base = g_path_get_basename(module->path);

		place.name = keep(symbols,
				  g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", base, address));
	}
	if (file && detail != SOURCE_NAME)
		place.file = keep(symbols, elf_file_line_at(file, address, &place.line));
	if (place.file && detail == SOURCE_OWN_LINE) {
		g_autoptr(GArray) inlined = elf_file_inlined_at(file, address);

		move_to_own_line(symbols, inlined, &place);
	}
	return place;
}

struct source_place symbols_describe(struct symbols *symbols, struct module *module,
				     uint64_t address, enum source_detail detail)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
	void *key = GSIZE_TO_POINTER(address * 3 + detail);

	if (!module)
		return (struct source_place){ keep(
			symbols, g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address)) };

	struct source_place *place = g_hash_table_lookup(module->places, key);
	if (!place) {
		place = g_new(struct source_place, 1);
		*place = look_up(symbols, module, address, detail);
		g_hash_table_insert(module->places, key, place);
	}
	return *place;
}

const GArray *symbols_inlined(struct symbols *symbols, struct module *module, uint64_t address)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
	GArray *places = g_hash_table_lookup(module->inlined, GSIZE_TO_POINTER(address));

	if (places)
		return places;
	places = g_array_new(FALSE, FALSE, sizeof(struct source_place));
	g_hash_table_insert(module->inlined, GSIZE_TO_POINTER(address), places);

	g_autoptr(GArray) calls =
		file_of(symbols, module) ? elf_file_inlined_at(module->file, address) : NULL;
	for (guint i = 0; calls && i < calls->len; i++) {
		const struct inlined_call *call = &g_array_index(calls, struct inlined_call, i);

		if (!call->name || !is_own_file(call->file))
			continue;

		struct source_place place = { .file = keep(symbols, g_strdup(call->file)),
					      .line = call->line };
		name_inlined(symbols, call, &place);
		g_array_append_val(places, place);
	}
	return places;
}

GArray *symbols_functions(struct symbols *symbols, struct module *module)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);
	GArray *starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	const GArray *all = file_of(symbols, module) ? elf_file_symbols(module->file) : NULL;

	for (guint i = 0; all && i < all->len; i++) {
		const struct elf_symbol *symbol = &g_array_index(all, struct elf_symbol, i);

		if (symbol->function)
			g_array_append_val(starts, symbol->start);
	}
	return starts;
}

const char *symbols_trouble(struct symbols *symbols, struct module *module)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);

	return module->trouble;
}

bool symbols_from_clang(struct symbols *symbols, struct module *module)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&symbols->lock);

	return module && module->from_clang;
}
