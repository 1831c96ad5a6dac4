#include "tools/base/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
	BAR_CELLS = 30,
	REDRAW_MICROSECONDS = 100000
};

struct progress {
	GMutex lock;
	const char *label;
	uint64_t done, total;
	int64_t next_draw;
	bool drawn;
};

struct progress *progress_start(const char *label, uint64_t total)
{
	if (!isatty(STDERR_FILENO))
		return NULL;

	struct progress *bar = g_new0(struct progress, 1);
	g_mutex_init(&bar->lock);
	bar->label = label;
	bar->total = MAX(total, 1);
	bar->next_draw = g_get_monotonic_time() + G_USEC_PER_SEC;
	return bar;
}

void progress_add(struct progress *bar, uint64_t done)
{
	if (!bar)
		return;

	g_mutex_lock(&bar->lock);
	bar->done = MIN(bar->done + done, bar->total);
	int64_t now = g_get_monotonic_time();
	if (now >= bar->next_draw) {
		double share = (double)bar->done / (double)bar->total;
		g_autofree char *cells = g_strnfill((gsize)(share * BAR_CELLS), '#');

		fprintf(stderr, "\rtracerun: %s [%-*s] %3.0f%%", bar->label, BAR_CELLS, cells,
			share * 100);
		bar->next_draw = now + REDRAW_MICROSECONDS;
		bar->drawn = true;
	}
	g_mutex_unlock(&bar->lock);
}

void progress_finish(struct progress *bar)
{
	if (!bar)
		return;
	if (bar->drawn)
		fputs("\r\033[K", stderr);
	g_mutex_clear(&bar->lock);
	g_free(bar);
}
