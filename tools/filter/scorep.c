#include "tools/filter/scorep.h"

#include "tools/base/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
	LARGEST_FILE = 16 << 20
};

enum block {
	BLOCK_NONE,
	BLOCK_FILES,
	BLOCK_REGIONS
};

enum keyword {
	FILES_BEGIN,
	FILES_END,
	REGIONS_BEGIN,
	REGIONS_END,
	INCLUDE,
	EXCLUDE,
	MANGLED,
	DEMANGLED,
	PATTERN,
};

static const char *const keywords[] = {
	"SCOREP_FILE_NAMES_BEGIN",
	"SCOREP_FILE_NAMES_END",
	"SCOREP_REGION_NAMES_BEGIN",
	"SCOREP_REGION_NAMES_END",
	"INCLUDE",
	"EXCLUDE",
	"MANGLED",
	"DEMANGLED",
};

struct parser {
	struct filter *filter;
	enum block block;
	enum keyword verb; /* PATTERN before the block's first. */
	bool mangled;
	bool first_in_line;
};

static enum keyword classify(const char *token, int (*compare)(const char *, const char *))
{
	enum keyword keyword = 0;

	while (keyword < PATTERN && compare(token, keywords[keyword]) != 0)
		keyword++;
	return keyword;
}

/* These return the cause of an error, or NULL. */

static char *take_pattern(struct parser *parser, const char *token)
{
	enum keyword meant = classify(token, g_ascii_strcasecmp);

	/* "exclude" may be a function's name, or a keyword that Score-P would silently take for
	 * one. */
	if (meant != PATTERN &&
	    (parser->first_in_line || parser->verb == PATTERN || meant >= MANGLED))
		return g_strdup_printf("keywords are in capitals: write %s, or [%c]%s for a name",
				       keywords[meant], token[0], token + 1);
	if (parser->block == BLOCK_NONE)
		return g_strdup_printf("\"%.60s\" stands outside a block; start one with %s", token,
				       keywords[REGIONS_BEGIN]);
	if (parser->verb == PATTERN)
		return g_strdup_printf("the pattern \"%.60s\" needs INCLUDE or EXCLUDE before it",
				       token);
	filter_add(parser->filter,
		   parser->block == BLOCK_FILES ? RULE_FILE
		   : parser->mangled            ? RULE_LINKER_NAME
						: RULE_NAME,
		   parser->verb == EXCLUDE, token);
	return NULL;
}

static char *take_token(struct parser *parser, const char *token)
{
	enum keyword keyword = classify(token, strcmp);
	enum block block = keyword <= FILES_END ? BLOCK_FILES : BLOCK_REGIONS;

	switch (keyword) {
	case FILES_BEGIN:
	case REGIONS_BEGIN:
		if (parser->block != BLOCK_NONE)
			return g_strdup_printf("%s stands inside another block; end that first",
					       token);
		parser->block = block;
		parser->verb = PATTERN;
		return NULL;
	case FILES_END:
	case REGIONS_END:
		if (parser->block != block)
			return g_strdup_printf("%s has no %s before it", token,
					       keywords[keyword - 1]);
		parser->block = BLOCK_NONE;
		return NULL;
	case INCLUDE:
	case EXCLUDE:
		if (parser->block == BLOCK_NONE)
			return g_strdup_printf("%s stands outside a block; start one with %s",
					       token, keywords[REGIONS_BEGIN]);
		parser->verb = keyword;
		parser->mangled = false;
		return NULL;
	case MANGLED:
	case DEMANGLED:
		if (parser->block != BLOCK_REGIONS || parser->verb == PATTERN)
			return g_strdup_printf(
				"%s belongs after INCLUDE or EXCLUDE in a block of region names",
				token);
		parser->mangled = keyword == MANGLED;
		return NULL;
	default:
		return take_pattern(parser, token);
	}
}

static char *take_line(struct parser *parser, const char *at)
{
	char *cause = NULL;

	for (parser->first_in_line = true; !cause; parser->first_in_line = false) {
		const char *start = at += strspn(at, " \t\f\v");

		/* Backslashes stay in the token, for fnmatch() to interpret. */
		for (; *at && !strchr(" \t\f\v#", *at); at++)
			if (*at == '\\' && !*++at)
				return g_strdup("a line cannot end in a backslash; rules go on "
						"across lines without one");
		if (at == start)
			break;

		g_autofree char *token = g_strndup(start, at - start);
		if (strstr(token, "\xc2\xa0"))
			return g_strdup("it holds a no-break space; use a plain one");
		cause = take_token(parser, token);
	}
	return cause;
}

static char *read_text(const char *path, GError **error)
{
	FILE *file = fopen(path, "re");
	g_autofree char *text = g_malloc(LARGEST_FILE + 1);
	size_t size = file ? fread(text, 1, LARGEST_FILE + 1, file) : 0;
	int cause = !file || ferror(file) ? errno : 0;

	if (file)
		(void)fclose(file);
	if (cause)
		fail(error, "cannot read the filter file %s: %s", path, g_strerror(cause));
	else if (size > LARGEST_FILE)
		fail(error, "the filter file %s is over 16 MiB; use wildcards to shorten it", path);
	else if (memchr(text, 0, size))
		fail(error, "the filter file %s is not plain text (UTF-16?); save it as UTF-8",
		     path);
	else
		return g_strndup(text, size);
	return NULL;
}

bool scorep_filter_read(struct filter *filter, const char *path, GError **error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct parser parser = { .filter = filter, .verb = PATTERN };
	g_autofree char *text = read_text(path, error);
	unsigned number = 1;

	for (const char *at = text; at && *at; number++) {
		size_t length = strcspn(at, "\r\n");
		g_autofree char *line = g_strndup(at, length);
		bool marked = g_str_has_prefix(line, byte_order_mark);
		g_autofree char *cause =
			take_line(&parser, line + (marked ? strlen(byte_order_mark) : 0));

		if (cause)
			return fail(error, "%s:%u: %s", path, number, cause);
		at += length;
		at += *at == '\r';
		at += *at == '\n';
	}
	return text != NULL;
}
