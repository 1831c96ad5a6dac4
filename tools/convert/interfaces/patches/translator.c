/* Tells of each pattern of --functions that matched in no process. */
#include "tools/convert/core/translator.h"

#include "shim/format/patches.h"
#include "tools/convert/core/catalogue.h"
#include "tools/patch/globs.h"
#include "tools/patch/hazards.h"

struct state {
	struct conversion *conversion;
	GPtrArray *globs;    /* Their texts, interned. */
	GHashTable *matched; /* Those of them. */
};

static void *start(struct conversion *conversion)
{
	return g_memdup(
		&(struct state){ conversion, g_ptr_array_new(), g_hash_table_new(NULL, NULL) },
		sizeof(struct state));
}

static void define(void *data, struct process *process, const struct record *record)
{
	const struct glob_definition *glob = record_as(record, struct glob_definition);
	struct state *state = data;

	if (!glob || record->kind != DEFINE_GLOB)
		return;

	void *text = (void *)g_intern_string(record_text(record, sizeof *glob));
	if (!g_ptr_array_find(state->globs, text, NULL))
		g_ptr_array_add(state->globs, text);
	if (glob->has_matched)
		g_hash_table_add(state->matched, text);
}

static bool of_any_kind(unsigned kind)
{
	return true;
}

static GPtrArray *list_objects(const GPtrArray *processes)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *paths = g_ptr_array_new();

	for (guint i = 0; i < processes->len; i++) {
		const char *path;

		for (uint32_t id = 1;
		     *(path = catalogue_module_path(processes->pdata[i], place_make(id, 0))); id++)
			if (!hazard_is_tracer(path) && g_hash_table_add(seen, (void *)path))
				g_ptr_array_add(paths, (void *)path);
	}
	return paths;
}

static void note_unmatched(const GPtrArray *processes, const char *text)
{
	g_autoptr(GPtrArray) paths = list_objects(processes);
	struct function_glob glob = function_glob_parse(text);
	g_autofree char *nearest = function_glob_nearest(&glob, paths);
	guint first = 0;

	while (first + 1 < processes->len &&
	       !((const struct process *)processes->pdata[first])->traced)
		first++;
	process_note(processes->pdata[first],
		     "--functions '%s' matched nothing in the whole job%s%s", text,
		     *nearest ? "; the nearest is " : ", whose code has no symbols there", nearest);
	function_glob_clear(&glob);
}

static void describe(void *data)
{
	const struct state *state = data;
	const struct conversion *conversion = state->conversion;

	for (guint i = 0;
	     i < state->globs->len && ranks_lead(conversion->ranks) && conversion->processes->len;
	     i++)
		if (!g_hash_table_contains(state->matched, state->globs->pdata[i]))
			note_unmatched(conversion->processes, state->globs->pdata[i]);
}

static void finish(void *data)
{
	struct state *state = data;

	g_ptr_array_unref(state->globs);
	g_hash_table_unref(state->matched);
	g_free(state);
}

const struct translator patches_translator = {
	.start = start,
	.define = define,
	.is_job_wide = of_any_kind,
	.only_adds = of_any_kind,
	.describe = describe,
	.finish = finish,
};
