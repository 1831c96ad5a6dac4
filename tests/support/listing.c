#include "tests/support/listing.h"

#include "tests/support/expect.h"

#include <json.h>
#include <math.h>
#include <zlib.h>

/* ---- JSON */

static const char *member(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

static long long nanoseconds(struct json_object *event)
{
	return llround(json_object_get_double(json_object_object_get(event, "ts")) * 1000);
}

static void list_name(GString *listing, struct json_object *event)
{
	const char *name = member(json_object_object_get(event, "args"), "name");

	if (g_str_equal(member(event, "name"), "process_name"))
		g_string_append_printf(listing, "\nprocess %s %s", member(event, "pid"), name);
	else if (g_str_equal(member(event, "name"), "thread_name"))
		g_string_append_printf(listing, "\nthread %s/%s %s", member(event, "pid"),
				       member(event, "tid"), name);
}

static void list_step(GString *listing, struct json_object *event)
{
	struct json_object *arguments = json_object_object_get(event, "args");
	const char *phase = member(event, "ph");

	if (*phase == 'C')
		g_string_append_printf(listing, "\nC %lld %s", nanoseconds(event),
				       member(event, "name"));
	else
		g_string_append_printf(listing, "\n%s %s %lld", phase, member(event, "tid"),
				       nanoseconds(event));
	if (member(event, "cat"))
		g_string_append_printf(listing, " %s [%s]", member(event, "name"),
				       member(event, "cat"));
	if (!arguments)
		return;
	json_object_object_foreach(arguments, key, value)
	{
		if (*phase == 'C')
			g_string_append_printf(listing, " %g", json_object_get_double(value));
		else
			g_string_append_printf(listing, " %s=%s", key,
					       json_object_get_string(value));
	}
}

char *listing_of_json(const char *path)
{
	struct json_tokener *parser = json_tokener_new();
	GString *listing = g_string_new(NULL), *ending = g_string_new(NULL);
	char *text;

	cr_assert(g_file_get_contents(path, &text, NULL, NULL));
	cr_assert(g_utf8_validate(text, -1, NULL));
	json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
	struct json_object *events =
		json_object_object_get(json_tokener_parse_ex(parser, text, -1), "traceEvents");
	cr_assert(events, "not a trace in JSON:\n%.2000s", text);

	for (size_t i = 0; i < json_object_array_length(events); i++) {
		struct json_object *event = json_object_array_get_idx(events, i);
		char phase = *member(event, "ph");

		if (phase == 'M') {
			list_name(listing, event);
		} else if (phase == 's') {
			g_string_append_printf(listing, " starts:%s", member(event, "id"));
		} else if (phase == 'f') {
			cr_assert_str_eq(member(event, "bp"), "e");
			g_string_append_printf(ending, " ends:%s", member(event, "id"));
		} else {
			list_step(listing, event);
			g_string_append(listing, ending->str);
			g_string_truncate(ending, 0);
		}
	}
	return g_string_append_c(listing, '\n')->str + 1;
}

/* ---- Perfetto */

static uint64_t read_varint(const uint8_t **at)
{
	uint64_t value = 0;

	for (int shift = 0;; shift += 7) {
		value |= (uint64_t)(**at & 0x7f) << shift;
		if (*(*at)++ < 0x80)
			return value;
	}
}

static void inflate_packets(const char *from, const char *to)
{
	static uint8_t block[1 << 20];
	GString *packets = g_string_new(NULL);
	char *bytes;
	size_t size;

	cr_assert(g_file_get_contents(from, &bytes, &size, NULL));
	for (const uint8_t *at = (uint8_t *)bytes; at < (uint8_t *)bytes + size;) {
		uLongf inflated = sizeof block;

		cr_assert_eq(read_varint(&at), 1 << 3 | 2);
		cr_assert_lt(read_varint(&at), 512000);
		cr_assert_eq(read_varint(&at), 50 << 3 | 2);
		uint64_t length = read_varint(&at);
		cr_assert_eq(uncompress(block, &inflated, at, length), Z_OK);
		g_string_append_len(packets, (char *)block, (gssize)inflated);
		at += length;
	}
	cr_assert(g_file_set_contents(to, packets->str, (gssize)packets->len, NULL));
}

struct decoder {
	GString *listing;
	/* From "name 3" to an interned text, and from "track 2" to a tid or a counter's name. */
	GHashTable *known;
	const char *table;  /* The message that was opened last. */
	GHashTable *fields; /* Of the packet. */
	GString *tail;      /* Its arguments and flows. */
};

static const char *field(const struct decoder *decoder, const char *name)
{
	return g_hash_table_lookup(decoder->fields, name);
}

static void learn(struct decoder *decoder, const char *kind, const char *id, const char *text)
{
	g_hash_table_insert(decoder->known, g_strjoin(" ", kind, id, NULL), (char *)text);
}

static const char *recall(const struct decoder *decoder, const char *kind, const char *id)
{
	const char *text = g_hash_table_lookup(decoder->known, g_strjoin(" ", kind, id, NULL));

	cr_assert(text, "%s %s is used before it is defined", kind, id);
	return text;
}

static void list_event(struct decoder *decoder)
{
	const char *track = recall(decoder, "track", field(decoder, "track_uuid"));
	const char *time = field(decoder, "timestamp");

	if (field(decoder, "value"))
		g_string_append_printf(decoder->listing, "C %s %s %g", time, track,
				       g_ascii_strtod(field(decoder, "value"), NULL));
	else
		g_string_append_printf(decoder->listing, "%s %s %s", field(decoder, "type"), track,
				       time);
	if (field(decoder, "name_iid")) {
		cr_assert_str_eq(field(decoder, "sequence_flags"), "2");
		g_string_append_printf(decoder->listing, " %s [%s]",
				       recall(decoder, "name", field(decoder, "name_iid")),
				       recall(decoder, "category", field(decoder, "category_iid")));
	}
	g_string_append_printf(decoder->listing, "%s\n", decoder->tail->str);
}

static void end_packet(struct decoder *decoder)
{
	const char *uuid = field(decoder, "uuid");

	cr_assert_str_eq(field(decoder, "sequence"), "1");
	if (field(decoder, "type")) {
		list_event(decoder);
	} else if (field(decoder, "iid")) {
		learn(decoder, decoder->table, field(decoder, "iid"), field(decoder, "text"));
	} else if (field(decoder, "pid")) {
		g_string_append_printf(decoder->listing, "process %s %s\n", field(decoder, "pid"),
				       field(decoder, "process_name"));
	} else if (field(decoder, "tid")) {
		g_string_append_printf(decoder->listing, "thread %s/%s %s\n",
				       field(decoder, "thread_pid"), field(decoder, "tid"),
				       field(decoder, "thread_name"));
		learn(decoder, "track", uuid, field(decoder, "tid"));
	} else if (uuid) {
		learn(decoder, "track", uuid, field(decoder, "track_name"));
	}
	g_hash_table_remove_all(decoder->fields);
	g_string_truncate(decoder->tail, 0);
}

static void add_field(struct decoder *decoder, char *name, char *value)
{
	if (*value == '"')
		value = g_strcompress(g_strndup(value + 1, strlen(value) - 2));
	g_hash_table_insert(decoder->fields, name, value);
	if (g_str_equal(name, "key_iid"))
		g_string_append_printf(decoder->tail, " %s=", recall(decoder, "key", value));
	else if (g_str_equal(name, "string_iid"))
		g_string_append(decoder->tail, recall(decoder, "string", value));
	else if (g_str_equal(name, "number"))
		g_string_append(decoder->tail, value);
	else if (g_str_has_prefix(name, "flow_"))
		g_string_append_printf(decoder->tail, " %ss:%s", name + strlen("flow_"), value);
}

char *listing_of_perfetto(const char *path)
{
	struct decoder decoder = { g_string_new(NULL), g_hash_table_new(g_str_hash, g_str_equal),
				   NULL, g_hash_table_new(g_str_hash, g_str_equal),
				   g_string_new(NULL) };

	need_command("protoc");
	inflate_packets(path, "packets");
	char *text = must_run("protoc -I $PROGRAMS --decode Trace perfetto.proto <packets").out;
	cr_assert(g_str_has_prefix(text, "packet {\n  sequence: 1\n  sequence_flags: 1\n"));

	for (char *line; (line = strsep(&text, "\n"));) {
		if (g_str_equal(line, "}"))
			end_packet(&decoder);

		char *value = g_strchug(line), *name = strsep(&value, ": ");
		cr_assert_not(g_ascii_isdigit(*name), "field %s is not in perfetto.proto", name);
		if (value && *value == '{')
			decoder.table = name;
		else if (value)
			add_field(&decoder, name, value + 1);
	}
	return decoder.listing->str;
}

char *listing_of_exports(const char *trace, const char *options)
{
	must_run("tracerun export --format json -o listed.json %s %s", options, trace);
	must_run("tracerun export --format perfetto -o listed.pftrace %s %s", options, trace);

	char *listing = listing_of_json("listed.json");
	cr_assert_str_eq(listing_of_perfetto("listed.pftrace"), listing);
	return listing;
}
