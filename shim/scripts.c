#include "shim/scripts.h"

#include "shim/definitions.h"
#include "shim/format/scripts.h"
#include "shim/map.h"
#include "shim/process.h"

#include <string.h>

enum {
	MOST_PLACES = 500000,
	LIBRARY_BIT = 1 << 30,
};

const struct script_sites *script_sites;

/* Ids, by a hash of what they stand for: an interpreter reuses the addresses of its code. */
static struct map ids;
static uint32_t last_id;

static void forget_places(void)
{
	ids = (struct map){ 0 };
	last_id = 0;
}
SHIM_HOOK(HOOK_RECORDER_RESET, forget_places);

static size_t size_of(struct script_text text)
{
	return (size_t)text.length * text.width;
}

static uint64_t hash_text(uint64_t hash, struct script_text text)
{
	size_t whole = size_of(text) / 8 * 8;

	for (size_t at = 0; at < whole; at += 8) {
		uint64_t word;

		memcpy(&word, (const char *)text.characters + at, sizeof word);
		hash = table_mix(hash ^ word) + 1;
	}
	return table_mix(hash) +
	       table_hash_bytes((const char *)text.characters + whole, size_of(text) - whole);
}

static bool has_at(struct script_text text, size_t at, const char *part)
{
	for (; *part && at < text.length; part++, at++) {
		uint32_t character = 0;

		memcpy(&character, (const char *)text.characters + at * text.width, text.width);
		if (character != (uint8_t)*part)
			return false;
	}
	return !*part;
}

static bool is_library_file(struct script_text file)
{
	static const char *const parts[] = { "/lib/python3", "/lib64/python3", "/site-packages/",
					     "/dist-packages/" };

	for (size_t at = 0; at < file.length; at++) {
		/* As in "<frozen os>". The user's own are "<string>" or "<stdin>". */
		if (has_at(file, 0, "<") && has_at(file, at, " "))
			return true;
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			if (has_at(file, at, parts[i]))
				return true;
	}
	return false;
}

/* These two return the id, with LIBRARY_BIT if that applies; or 0. */

static uint32_t define_function(const struct script_line *line)
{
	bool is_library = is_library_file(line->file);
	struct script_function_definition function = { last_id + 1, line->first_line, is_library,
						       line->function.width };
	struct script_file_definition file = { last_id + 1, line->file.width };

	if (!definition_put(DEFINE_SCRIPT_FUNCTION, &function, sizeof function,
			    line->function.characters, size_of(line->function)) ||
	    !definition_put(DEFINE_SCRIPT_FILE, &file, sizeof file, line->file.characters,
			    size_of(line->file)))
		return 0;
	return ++last_id | (is_library ? LIBRARY_BIT : 0);
}

static uint32_t define_line(uint32_t function, uint32_t number)
{
	struct script_line_definition line = { last_id + 1, function & ~LIBRARY_BIT, number };

	return definition_put(DEFINE_SCRIPT_LINE, &line, sizeof line, NULL, 0) ? ++last_id : 0;
}

/* Of the line's function if `function` is 0, and else of the line. */
static uint32_t id_of(uint64_t hash, const struct script_line *line, uint32_t function)
{
	uintptr_t key = (hash | 2) & INT64_MAX;
	uint32_t id = (uint32_t)map_get(&ids, key);

	if (likely(id) || last_id >= MOST_PLACES)
		return id;
	process_lock();
	if (!(id = (uint32_t)map_get(&ids, key)) &&
	    (id = function ? define_line(function, line->line) : define_function(line)))
		map_set(&ids, key, id);
	process_unlock();
	return id;
}

struct script_places script_places_of(const struct script_line *line)
{
	uint64_t hash = hash_text(hash_text(line->first_line, line->function), line->file);
	uint32_t function = id_of(hash, line, 0);
	uint32_t own =
		function && line->line
			? id_of(table_mix((uint64_t)function << 32 | line->line), line, function)
			: 0;

	if (!function)
		return (struct script_places){ 0 };
	return (struct script_places){
		place_make(MODULE_OF_SCRIPTS, own ?: function & ~LIBRARY_BIT),
		place_make(MODULE_OF_SCRIPTS, function & ~LIBRARY_BIT), function & LIBRARY_BIT
	};
}
