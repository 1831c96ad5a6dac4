#include "tools/patch/planner.h"

#include "tools/patch/globs.h"
#include "tools/patch/hazards.h"
#include "tools/patch/prologue.h"
#include "tools/symbols/symbols.h"

#include <string.h>

enum {
	MOST_NAMED = 5, /* In one note. */
};

/* The functions of an object that are left alone for one reason. */
struct refusal {
	const char *reason;
	GString *names;
	guint count;
};

struct planner {
	const struct filter *filter;
	GArray *globs;
	GByteArray *plan;

	/* The object in hand: */
	const char *path, *hazard;
	struct elf_file *file;
	GArray *functions, *refusals;
	GPtrArray *own_globs;
	struct code *code; /* Made at first need. */
};

static void put_item(GByteArray *plan, unsigned kind, const void *payload, size_t size)
{
	static const uint8_t padding[8];
	struct plan_item item = { kind, (size + 7) / 8 * 8 };

	g_byte_array_append(plan, (const uint8_t *)&item, sizeof item);
	g_byte_array_append(plan, payload, size);
	g_byte_array_append(plan, padding, item.size - size);
}

static void refuse(struct planner *planner, const char *name, const char *reason)
{
	GArray *refusals = planner->refusals;
	guint at = 0;

	while (at < refusals->len &&
	       strcmp(g_array_index(refusals, struct refusal, at).reason, reason) != 0)
		at++;
	if (at == refusals->len)
		g_array_append_vals(refusals, &(struct refusal){ reason, g_string_new(NULL) }, 1);

	struct refusal *refusal = &g_array_index(refusals, struct refusal, at);
	g_autofree char *bare = filter_bare_name(name);
	if (refusal->count++ < MOST_NAMED)
		g_string_append_printf(refusal->names, "%s%.80s", refusal->names->len ? ", " : "",
				       bare ?: name);
}

static void put_refusals(struct planner *planner)
{
	g_autofree char *object = g_path_get_basename(planner->path);

	for (guint i = 0; i < planner->refusals->len; i++) {
		struct refusal *refusal = &g_array_index(planner->refusals, struct refusal, i);
		g_autoptr(GString) names = refusal->names;

		if (refusal->count > MOST_NAMED)
			g_string_append_printf(names, " and %u more", refusal->count - MOST_NAMED);

		g_autofree char *note =
			g_strdup_printf("--functions left these of %s alone, since %s: %s", object,
					refusal->reason, names->str);
		put_item(planner->plan, PLAN_NOTE, note, strlen(note) + 1);
	}
	g_array_set_size(planner->refusals, 0);
}

/* Returns NULL, or why it cannot be patched. */
static const char *put_patch(struct planner *planner, const struct elf_symbol *function,
			     bool only_needs_caller)
{
	struct patch patch;

	if (function->is_indirect)
		return "they only choose a function for this processor as the program starts";
	if (!elf_file_is_called_at(planner->file, function->start))
		return "no unwind table shows that they are entered by a call";
	if (!planner->code && !(planner->code = code_new(planner->file, planner->functions)))
		return "they are not x86-64 code";
	if (code_calls_entry_hook(planner->code, function->start))
		return NULL; /* Its calls are recorded already. */

	const char *reason = prologue_move(planner->code, function->start, &patch);
	patch.only_needs_caller = only_needs_caller;
	if (!reason)
		put_item(planner->plan, PLAN_PATCH, &patch, sizeof patch);
	return reason;
}

static bool is_named(struct planner *planner, const char *name, const char *linker_name)
{
	bool named = false;

	for (guint i = 0; i < planner->own_globs->len; i++) {
		struct function_glob *glob = planner->own_globs->pdata[i];

		if ((!named || !glob->has_matched) &&
		    function_glob_matches(glob, name, linker_name))
			named = glob->has_matched = true;
	}
	return named;
}

static bool is_excluded(const struct planner *planner, uint64_t start, const char *name,
			const char *linker_name)
{
	uint32_t line;
	g_autofree char *source = filter_looks_at_files(planner->filter)
					  ? elf_file_line_at(planner->file, start, &line)
					  : NULL;

	return filter_excludes(planner->filter, name, linker_name, source);
}

/* Returns whether its address is dealt with, so that its other names do not matter. */
static bool plan_function(struct planner *planner, const struct elf_symbol *function,
			  bool is_dealt_with)
{
	g_autofree char *linker_name = g_strndup(function->name, strcspn(function->name, "@"));
	g_autofree char *name = planner->own_globs->len ? symbols_demangle(function->name) : NULL;
	bool named = name && is_named(planner, name, linker_name);

	if (is_dealt_with)
		return true;
	if (planner->hazard && hazard_needs_caller(planner->path, linker_name)) {
		put_patch(planner, function, true);
		is_dealt_with = true;
	}
	if (!named || hazard_is_no_function(linker_name) ||
	    is_excluded(planner, function->start, name, linker_name))
		return is_dealt_with;

	const char *reason = planner->hazard ?: hazard_of_function(linker_name) ?: put_patch(planner, function, false);
	if (reason)
		refuse(planner, name, reason);
	return true;
}

/* A bare * is not taken to mean the C library, of which it would only be told that it is left
 * alone. */
static void choose_globs(struct planner *planner)
{
	g_ptr_array_set_size(planner->own_globs, 0);
	for (guint i = 0; i < planner->globs->len; i++) {
		struct function_glob *glob =
			&g_array_index(planner->globs, struct function_glob, i);

		if (function_glob_covers(glob, planner->path) &&
		    !(g_str_equal(glob->text, "*") && hazard_is_c_library(planner->path)))
			g_ptr_array_add(planner->own_globs, glob);
	}
}

static void plan_object(struct planner *planner, uint64_t number)
{
	const char *trouble;
	bool is_dealt_with = false;

	choose_globs(planner);
	if ((!planner->own_globs->len && !hazard_needs_caller(planner->path, "dlopen")) ||
	    hazard_is_tracer(planner->path) ||
	    !(planner->file = elf_file_open(planner->path, NULL, &trouble)))
		return;

	g_autoptr(GArray) functions = planner->functions = elf_file_functions(planner->file);
	planner->hazard = hazard_of_object(planner->path, functions);
	put_item(planner->plan, PLAN_OBJECT, &number, sizeof number);
	for (guint i = 0; i < functions->len; i++) {
		const struct elf_symbol *function = &g_array_index(functions, struct elf_symbol, i);

		is_dealt_with = plan_function(
			planner, function, is_dealt_with && function[-1].start == function->start);
	}
	put_refusals(planner);
	g_clear_pointer(&planner->code, code_free);
	elf_file_close(planner->file);
}

static void put_glob(GByteArray *plan, const struct function_glob *glob)
{
	size_t size = sizeof(struct glob_definition) + strlen(glob->text) + 1;
	g_autofree struct glob_definition *definition = g_malloc(size);

	definition->has_matched = glob->has_matched;
	memcpy(definition->text, glob->text, size - sizeof *definition);
	put_item(plan, PLAN_GLOB, definition, size);
}

GByteArray *planner_run(const struct filter *filter, char *const *paths)
{
	g_autoptr(GArray) globs = g_array_new(FALSE, FALSE, sizeof(struct function_glob));
	g_autoptr(GArray) refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal));
	g_autoptr(GPtrArray) own_globs = g_ptr_array_new(), texts = filter_patched(filter);
	struct planner planner = { filter, globs, g_byte_array_new(), .refusals = refusals,
				   .own_globs = own_globs };

	g_array_set_clear_func(globs, function_glob_clear);
	for (guint i = 0; i < texts->len; i++) {
		struct function_glob glob = function_glob_parse(texts->pdata[i]);

		g_array_append_val(globs, glob);
	}
	for (uint64_t i = 0; (planner.path = paths[i]); i++)
		plan_object(&planner, i);
	for (guint i = 0; i < globs->len; i++)
		put_glob(planner.plan, &g_array_index(globs, struct function_glob, i));
	return planner.plan;
}
