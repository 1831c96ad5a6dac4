/* Fills page/page.html with its style, its scripts and the report's data. */
#include "tools/report/render.h"

#include "tools/report/catalogue.h"
#include "tools/report/html/parts.h"

#include <string.h>

#define EMBED(name, files)                                                          \
	__asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection"); \
	extern const char name[]
#define PAGE_FILE(name) ".incbin \"tools/report/page/" name "\"\n"

EMBED(page_markup, PAGE_FILE("page.html"));
EMBED(page_style, PAGE_FILE("page.css"));
/* clang-format off */
EMBED(page_script,
      PAGE_FILE("common.js")
      PAGE_FILE("format.js")
      PAGE_FILE("packed.js")
      PAGE_FILE("address.js")
      PAGE_FILE("search.js")
      PAGE_FILE("rows.js")
      PAGE_FILE("timeline_drawing.js")
      PAGE_FILE("timeline_input.js")
      PAGE_FILE("picks.js")
      PAGE_FILE("interval.js")
      PAGE_FILE("scene.js")
      PAGE_FILE("overview.js")
      PAGE_FILE("metrics.js")
      PAGE_FILE("timeline.js")
      PAGE_FILE("flame.js")
      PAGE_FILE("matrix.js")
      PAGE_FILE("plots.js")
      PAGE_FILE("tables.js")
      PAGE_FILE("findings.js")
      PAGE_FILE("page.js"));
/* clang-format on */

enum {
	MOST_DATA_BYTES = 19500000, /* Which leaves the page under 20 MB. */
	MOST_TIMELINE_BYTES = 16500000,
};

void render_html(FILE *out, const GPtrArray *tables, const struct analysis *analysis,
		 const char *source_folder)
{
	guint findings = 0;

	while (source_folder &&
	       ((const struct table *)tables->pdata[findings])->kind != &findings_table)
		findings++;

	g_autofree char *sources = source_folder
					   ? page_sources(tables->pdata[findings],
							  analysis->parts.run->trace, source_folder)
					   : g_strdup("[]");
	g_autofree char *timeline =
		analysis ? page_timeline(analysis, MOST_TIMELINE_BYTES) : g_strdup("null");
	g_autofree char *rows = page_tables(
		tables, MOST_DATA_BYTES - MIN(strlen(timeline) + strlen(sources), MOST_DATA_BYTES));
	const char *const fillings[][2] = {
		{ "@STYLE@", page_style }, { "@VERSION@", TRACERUN_VERSION },
		{ "@TABLES@", rows },      { "@TIMELINE@", timeline },
		{ "@SOURCES@", sources },  { "@SCRIPT@", page_script },
	};
	const char *rest = page_markup;

	for (size_t i = 0; i < G_N_ELEMENTS(fillings); i++) {
		const char *mark = strstr(rest, fillings[i][0]);

		g_assert(mark);
		fwrite(rest, 1, mark - rest, out);
		fputs(fillings[i][1], out);
		rest = mark + strlen(fillings[i][0]);
	}
	fputs(rest, out);
}
