/* Enters the functions and lines of Python programs in the catalogue, which names them as it does
 * places in ELF files. */
#include "tools/convert/core/translator.h"

#include "shim/format/scripts.h"
#include "tools/convert/core/catalogue.h"

/* Python keeps each byte of a path that is not UTF-8 as one of these. */
enum {
	FIRST_ESCAPE = 0xdc80,
	LAST_ESCAPE = 0xdcff,
};

static const char *text_in(const struct record *record, size_t start, uint32_t width)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t at = start; width && width <= sizeof(gunichar) && at + width <= record->size;
	     at += width) {
		gunichar character = 0;

		memcpy(&character, (const char *)record->payload + at, width);
		if (character >= FIRST_ESCAPE && character <= LAST_ESCAPE)
			g_string_append_c(text, (char)character);
		else
			g_string_append_unichar(text,
						g_unichar_validate(character) ? character : '?');
	}
	return g_intern_string(text->str);
}

/* The first folder or file beneath site-packages or dist-packages; else it is Python's own. */
static const char *package_of(const char *path)
{
	const char *start = g_strrstr(path, "-packages/");

	if (!start)
		return "python3";
	start += strlen("-packages/");

	g_autofree char *name = g_strndup(start, strcspn(start, "/."));
	return g_intern_string(name);
}

static void define_function(struct catalogue *catalogue, const struct record *record)
{
	const struct script_function_definition *function =
		record_as(record, struct script_function_definition);

	if (function)
		catalogue_add_script_place(
			catalogue, function->id,
			(struct script_place){ text_in(record, sizeof *function, function->width),
					       "", function->first_line,
					       function->is_library ? "" : NULL });
}

static void define_file(struct catalogue *catalogue, const struct record *record)
{
	const struct script_file_definition *file =
		record_as(record, struct script_file_definition);
	struct script_place *function =
		file ? catalogue_script_place(catalogue,
					      place_make(MODULE_OF_SCRIPTS, file->function))
		     : NULL;

	if (!function)
		return;
	function->file = text_in(record, sizeof *file, file->width);
	if (function->library)
		function->library = package_of(function->file);
}

static void define_line(struct catalogue *catalogue, const struct script_line_definition *line)
{
	const struct script_place *function =
		line ? catalogue_script_place(catalogue,
					      place_make(MODULE_OF_SCRIPTS, line->function))
		     : NULL;

	if (function)
		catalogue_add_script_place(catalogue, line->id,
					   (struct script_place){ function->name, function->file,
								  line->line, function->library });
}

static void define(void *state, struct process *process, const struct record *record)
{
	if (record->kind == DEFINE_SCRIPT_FUNCTION)
		define_function(process->catalogue, record);
	else if (record->kind == DEFINE_SCRIPT_FILE)
		define_file(process->catalogue, record);
	else if (record->kind == DEFINE_SCRIPT_LINE)
		define_line(process->catalogue, record_as(record, struct script_line_definition));
}

static bool only_adds(unsigned kind)
{
	return true;
}

const struct translator scripts_translator = {
	.define = define,
	.only_adds = only_adds,
};
