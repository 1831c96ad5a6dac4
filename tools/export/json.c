/* Trace Event Format. Slices are pairs of B and E events, which keep their nesting at equal times.
 */

#include "tools/export/timeline.h"

#include <json.h>
#include <math.h>

enum {

	LONGEST_NUMBER = 20,
	VIEWER_BYTES = 500 << 20 /* chrome://tracing reads one string, of less than 512 MiB. */
};

/* ---- Values */

static inline void add_number(struct buffer *text, uint64_t number)
{
	char *first = buffer_reserve(text, LONGEST_NUMBER), *digit = first + 1;

	for (uint64_t power = 10; number >= power && digit < first + LONGEST_NUMBER; power *= 10)
		digit++;
	text->used += digit - first;
	for (; number >= 10; number /= 100) {
		unsigned pair = number % 100;

		*--digit = (char)('0' + pair % 10);
		*--digit = (char)('0' + pair / 10);
	}
	if (digit > first)
		*first = (char)('0' + number);
}

static inline void add_microseconds(struct buffer *text, uint64_t ns)
{
	unsigned fraction = ns % 1000;
	char decimals[] = { '.', '0' + fraction / 100, '0' + fraction / 10 % 10,
			    '0' + fraction % 10 };

	add_number(text, ns / 1000);
	buffer_add(text, decimals, sizeof decimals);
}

static void add_double(struct buffer *text, double value)
{
	char digits[G_ASCII_DTOSTR_BUF_SIZE];

	if (value >= 0 && value < 0x1p63 && value == floor(value))
		add_number(text, (uint64_t)value);
	else
		buffer_add_string(text, g_ascii_dtostr(digits, sizeof digits, value));
}

static void add_label(struct buffer *text, struct label *label)
{
	if (!label->encoded) {
		struct json_object *string = json_object_new_string(label->text);

		label->encoded = g_strdup(json_object_to_json_string_length(
			string, JSON_C_TO_STRING_NOSLASHESCAPE, &label->encoded_length));
		json_object_put(string);
	}
	buffer_add(text, label->encoded, label->encoded_length);
}

/* ---- Events. Each starts with a comma, and write_block() drops the first. */

static inline void open_event(struct buffer *text, char phase, uint32_t process, uint32_t thread)
{
	buffer_add_string(text, ",\n{\"ph\":\"");
	buffer_add(text, &phase, 1);
	buffer_add_string(text, "\",\"pid\":");
	add_number(text, process);
	buffer_add_string(text, ",\"tid\":");
	add_number(text, thread);
}

static inline void open_step(struct buffer *text, char phase, const struct step *step)
{
	const struct track *track = step->track;

	open_event(text, phase, track->process, track->is_counter ? track->process : track->id);
	buffer_add_string(text, ",\"ts\":");
	add_microseconds(text, step->time);
}

/* `kind` is "process" or "thread". */
static void add_name(struct buffer *text, const char *kind, uint32_t process, uint32_t id,
		     struct label *name)
{
	open_event(text, 'M', process, id);
	buffer_add_string(text, ",\"name\":\"");
	buffer_add_string(text, kind);
	buffer_add_string(text, "_name\",\"args\":{\"name\":");
	add_label(text, name);
	buffer_add_string(text, "}}");

	open_event(text, 'M', process, id);
	buffer_add_string(text, ",\"name\":\"");
	buffer_add_string(text, kind);
	buffer_add_string(text, "_sort_index\",\"args\":{\"sort_index\":");
	add_number(text, id);
	buffer_add_string(text, "}}");
}

static void add_arguments(struct buffer *text, const struct step *step)
{
	buffer_add_string(text, ",\"args\":{");
	for (unsigned i = 0; i < step->argument_count; i++) {
		const struct argument *argument = &step->arguments[i];

		if (i)
			buffer_add_string(text, ",");
		add_label(text, argument->key);
		buffer_add_string(text, ":");
		if (argument->text)
			add_label(text, argument->text);
		else
			add_number(text, argument->number);
	}
	buffer_add_string(text, "}");
}

/* They bind to the slice that is open, so they follow its B or precede its E. */
static void add_flows(struct buffer *text, char phase, const struct step *step)
{
	for (unsigned i = 0; i < step->flow_count; i++) {
		open_step(text, phase, step);
		if (phase == 'f')
			buffer_add_string(text, ",\"bp\":\"e\"");
		buffer_add_string(text, ",\"name\":\"flow\",\"cat\":\"flow\",\"id\":");
		add_number(text, step->flows[i]);
		buffer_add_string(text, "}");
	}
}

static void add_slice_edge(struct buffer *text, char phase, const struct step *step)
{
	open_step(text, phase, step);
	if (step->name) {
		buffer_add_string(text, ",\"name\":");
		add_label(text, step->name);
		buffer_add_string(text, ",\"cat\":");
		add_label(text, step->category);
	}
	if (step->type == STEP_INSTANT)
		buffer_add_string(text, ",\"s\":\"t\"");
	if (step->argument_count)
		add_arguments(text, step);
	buffer_add_string(text, "}");
}

static void add_counter(struct buffer *text, const struct step *step)
{
	open_step(text, 'C', step);
	buffer_add_string(text, ",\"name\":");
	add_label(text, step->track->name);
	buffer_add_string(text, ",\"args\":{");
	add_label(text, step->track->unit);
	buffer_add_string(text, ":");
	add_double(text, step->value);
	buffer_add_string(text, "}}");
}

/* ---- The sink */

static void write_process(struct sink *sink, uint32_t id, struct label *name)
{
	add_name(&sink->block, "process", id, id, name);
}

static void write_track(struct sink *sink, const struct track *track)
{
	if (!track->is_counter)
		add_name(&sink->block, "thread", track->process, track->id, track->name);
}

static void write_step(struct sink *sink, const struct step *step)
{
	struct buffer *text = &sink->block;

	switch (step->type) {
	case STEP_BEGIN:
		add_slice_edge(text, 'B', step);
		add_flows(text, 's', step);
		break;
	case STEP_END:
		add_flows(text, 'f', step);
		add_slice_edge(text, 'E', step);
		break;
	case STEP_INSTANT:
		add_slice_edge(text, 'i', step);
		break;
	case STEP_COUNTER:
		add_counter(text, step);
		break;
	}
}

static void finish(struct sink *sink)
{
	buffer_add_string(&sink->block, "\n]}\n");
}

static void write_block(struct buffer *text, void *data)
{
	struct output *output = data;
	static const char opening[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
	size_t skipped = 0;

	if (!output->bytes) {
		output_write(output, opening, strlen(opening));
		skipped = text->bytes[0] == ',';
	}
	output_write(output, text->bytes + skipped, text->used - skipped);
}

bool export_json(const struct export_request *request, GError **error)
{
	struct sink sink = { write_process, write_track, write_step,
			     finish,        write_block, VIEWER_BYTES };

	return timeline_export(request, &sink, error);
}
