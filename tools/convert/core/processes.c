#include "tools/convert/core/processes.h"

#include "tools/convert/core/catalogue.h"
#include "tools/convert/core/track.h"
#include "tools/spool/reader.h"

struct process *process_new_outline(struct conversion *conversion, struct spool_header *header,
				    uint32_t converter)
{
	static const struct spool_header no_header;
	struct process *process = g_new0(struct process, 1);

	process->conversion = conversion;
	process->converter = converter;
	process->traced = header != NULL;
	process->header = header ?: &no_header;
	process->host = header ? header->identity.host : "unknown";
	process->rank = process->wait_status = -1;
	return process;
}

static void clear_property(void *property)
{
	g_free(((struct property *)property)->text);
}

void process_make_room(struct process *process)
{
	process->tracks = g_ptr_array_new_with_free_func((GDestroyNotify)track_free);
	process->notes = g_ptr_array_new_with_free_func(g_free);
	process->properties = g_array_new(FALSE, TRUE, sizeof(struct property));
	g_array_set_clear_func(process->properties, clear_property);
	g_ptr_array_add(process->tracks, track_new(process, STREAM_MAIN));
}

static void make_own(struct process *process)
{
	process_make_room(process);
	process->track_of_stream = g_hash_table_new(NULL, NULL);
	process->catalogue = catalogue_new();
}

struct process *process_new(struct conversion *conversion, struct spool *spool)
{
	struct process *process =
		process_new_outline(conversion, spool->header, ranks_own(conversion->ranks));

	process->spool = spool;
	make_own(process);
	return process;
}

void process_free(struct process *process)
{
	if (process->traced && !process_is_own(process))
		g_free((void *)process->header);
	g_clear_pointer(&process->catalogue, catalogue_free);
	g_clear_pointer(&process->properties, g_array_unref);
	g_clear_pointer(&process->notes, g_ptr_array_unref);
	g_clear_pointer(&process->notes_of_events, g_ptr_array_unref);
	g_clear_pointer(&process->track_of_stream, g_hash_table_unref);
	g_clear_pointer(&process->tracks, g_ptr_array_unref);
	g_clear_pointer(&process->job_definitions, g_array_unref);
	spool_free(process->spool);
	g_free(process->path);
	g_free(process->ending);
	g_free(process->name);
	g_free(process);
}

struct process *conversion_add_untraced(struct conversion *conversion, uint32_t converter)
{
	struct process *process = process_new_outline(conversion, NULL, converter);

	g_ptr_array_add(conversion->everyone, process);
	if (process_is_own(process)) {
		make_own(process);
		g_ptr_array_add(conversion->processes, process);
	}
	return process;
}

void conversion_sort(struct conversion *conversion, GCompareFunc compare)
{
	g_ptr_array_sort(conversion->everyone, compare);
	g_ptr_array_set_size(conversion->processes, 0);
	for (guint i = 0; i < conversion->everyone->len; i++)
		if (process_is_own(conversion->everyone->pdata[i]))
			g_ptr_array_add(conversion->processes, conversion->everyone->pdata[i]);
}
