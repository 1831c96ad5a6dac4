#include "tools/convert/core/model.h"

#include "tools/base/collections.h"

const char *process_program(const struct process *process)
{
	const char *command = process->header->command, *slash = strrchr(command, '/');
	const char *name = slash ? slash + 1 : command;

	return *name ? name : "Process";
}

GStrv process_arguments(const struct process *process)
{
	const char *at = process->header->command, *end = at + process->header->command_size;
	GPtrArray *arguments = g_ptr_array_new();

	do
		g_ptr_array_add(arguments, g_strdup(at));
	while ((at += strlen(at) + 1) < end);
	return list_to_texts(arguments);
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
	if (process->notes && process->notes->len < MOST_NOTES &&
	    !g_ptr_array_find_with_equal_func(process->notes, note, g_str_equal, NULL))
		g_ptr_array_add(process->notes, g_steal_pointer(&note));
	g_mutex_unlock(&lock);
}

struct track *process_track(const struct process *process, uint32_t stream)
{
	return g_hash_table_lookup(process->track_of_stream, GUINT_TO_POINTER(stream));
}

void process_set_text(struct process *process, const char *name, const char *text)
{
	struct property property = { g_intern_string(name), g_strdup(text) };

	g_array_append_val(process->properties, property);
}

void process_set_number(struct process *process, const char *name, uint64_t number)
{
	struct property property = { g_intern_string(name), NULL, number };

	g_array_append_val(process->properties, property);
}

int process_compare_starts(const void *left, const void *right)
{
	OTF2_TimeStamp a = (*(struct process *const *)left)->start;
	OTF2_TimeStamp b = (*(struct process *const *)right)->start;

	return (a > b) - (a < b);
}
