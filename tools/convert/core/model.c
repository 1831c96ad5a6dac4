#include "tools/convert/core/model.h"

#include "tools/convert/core/catalogue.h"
#include "tools/convert/core/track.h"
#include "tools/spool/reader.h"

struct process *process_new(struct conversion *conversion, struct spool *spool)
{
	static const struct spool_header no_header;
	struct process *process = g_new0(struct process, 1);

	process->conversion = conversion;
	process->spool = spool;
	process->header = spool ? spool->header : &no_header;
	process->host = spool ? spool->header->identity.host : "unknown";
	process->rank = process->wait_status = -1;
	process->tracks = g_ptr_array_new_with_free_func((GDestroyNotify)track_free);
	process->track_of_stream = g_hash_table_new(NULL, NULL);
	process->notes = g_ptr_array_new_with_free_func(g_free);
	process->catalogue = catalogue_new();
	g_ptr_array_add(process->tracks, track_new(process, STREAM_MAIN));
	return process;
}

void process_free(struct process *process)
{
	catalogue_free(process->catalogue);
	g_ptr_array_unref(process->notes);
	g_hash_table_unref(process->track_of_stream);
	g_ptr_array_unref(process->tracks);
	spool_free(process->spool);
	g_free(process->ending);
	g_free(process->name);
	g_free(process);
}

struct process *conversion_add_untraced(struct conversion *conversion)
{
	struct process *process = process_new(conversion, NULL);

	g_ptr_array_add(conversion->processes, process);
	return process;
}

const char *process_program(const struct process *process)
{
	const char *command = process->header->command, *slash = strrchr(command, '/');
	const char *name = slash ? slash + 1 : command;

	return *name ? name : "Process";
}

GStrv process_arguments(const struct process *process)
{
	const char *at = process->header->command, *end = at + process->header->command_size;
	g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();

	do
		g_strv_builder_add(arguments, at);
	while ((at += strlen(at) + 1) < end);
	return g_strv_builder_end(arguments);
}

void process_note(struct process *process, const char *format, ...)
{
	enum {
		MOST_NOTES = 100
	};
	static GMutex lock;
	va_list args;

	va_start(args, format);
	g_autofree char *note = g_strdup_vprintf(format, args);
	va_end(args);

	g_mutex_lock(&lock);
	if (process->notes->len < MOST_NOTES &&
	    !g_ptr_array_find_with_equal_func(process->notes, note, g_str_equal, NULL))
		g_ptr_array_add(process->notes, g_steal_pointer(&note));
	g_mutex_unlock(&lock);
}

struct track *process_track(const struct process *process, uint32_t stream)
{
	return g_hash_table_lookup(process->track_of_stream, GUINT_TO_POINTER(stream));
}

struct source_place process_describe(const struct process *process, place_t place,
				     enum source_detail detail)
{
	return symbols_describe(process->conversion->symbols, catalogue_module(process, place),
				place_address(place), detail);
}
