/* Opens an archive, runs the steps of reading it, and owns what they find. */
#include "tests/support/facts/reading.h"

#include <stdlib.h>
#include <sys/stat.h>

void reading_require(struct reading *reading, bool holds, const char *otherwise)
{
	if (!holds)
		tally_add(reading->facts->broken, otherwise, 1);
}

uint64_t reading_record_limit(const struct reading *reading, const char *suffix)
{
	g_autofree char *path = g_strconcat(reading->stem, suffix, NULL);
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

static void free_process(void *data)
{
	struct facts_process *process = data;

	g_hash_table_unref(process->properties);
	g_ptr_array_unref(process->locations);
	g_free(process);
}

static void free_location(void *data)
{
	struct facts_location *location = data;

	g_hash_table_unref(location->properties);
	g_hash_table_unref(location->calls);
	g_string_free(location->timeline, TRUE);
	g_free(location);
}

static void free_channel(void *data)
{
	struct channel *channel = data;

	for (int side = 0; side < 2; side++) {
		g_array_unref(channel->times[side]);
		g_array_unref(channel->sizes[side]);
	}
	g_free(channel);
}

static struct facts *facts_new(void)
{
	struct facts *facts = g_new(struct facts, 1);

	*facts = (struct facts){
		.processes = g_ptr_array_new_with_free_func(free_process),
		.locations = g_ptr_array_new_with_free_func(free_location),
		.properties = table_new(),
		.calls = table_new(),
		.counted_calls = table_new(),
		.call_sites = table_new(),
		.samples = table_new(),
		.records = table_new(),
		.metrics = table_new(),
		.broken = table_new(),
		.files = table_new(),
		.metric_peaks = table_new(),
		.channels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_channel),
		.texts = g_string_chunk_new(4096),
	};
	return facts;
}

void facts_free(struct facts *facts)
{
	GHashTable *tables[] = { facts->properties,   facts->calls,   facts->counted_calls,
				 facts->call_sites,   facts->samples, facts->records,
				 facts->metrics,      facts->broken,  facts->files,
				 facts->metric_peaks, facts->channels };

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		g_hash_table_unref(tables[i]);
	g_ptr_array_unref(facts->processes);
	g_ptr_array_unref(facts->locations);
	g_string_chunk_free(facts->texts);
	g_free(facts);
}

static void read_archive_properties(struct reading *reading)
{
	uint32_t count = 0;
	char **names = NULL;

	OTF2_Reader_GetPropertyNames(reading->reader, &count, &names);
	for (uint32_t i = 0; i < count; i++) {
		char *value = NULL;

		if (!OTF2_Reader_GetProperty(reading->reader, names[i], &value))
			property_add(reading->facts->properties, names[i], value);
		free(value);
	}
	free(names);
}

static void read_archive(struct reading *reading)
{
	reading->processes = g_hash_table_new(NULL, NULL);
	reading->locations = g_hash_table_new(g_int64_hash, g_int64_equal);
	reading->collective_comms = g_hash_table_new(NULL, NULL);
	reading->collectives = table_new();
	reading->threads_created = table_new();
	reading->threads_begun = table_new();
	for (int kind = 0; kind < DEFINED_KINDS; kind++)
		reading->defined[kind] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	OTF2_Reader_SetSerialCollectiveCallbacks(reading->reader);
	read_archive_properties(reading);
	reading_definitions(reading);
	reading_events(reading);
	reading_match_partners(reading);
	for (int kind = 0; kind < DEFINED_KINDS; kind++)
		g_hash_table_unref(reading->defined[kind]);
	g_hash_table_unref(reading->processes);
	g_hash_table_unref(reading->locations);
	g_hash_table_unref(reading->collective_comms);
	g_hash_table_unref(reading->collectives);
	g_hash_table_unref(reading->threads_created);
	g_hash_table_unref(reading->threads_begun);
}

struct facts *facts_read(const char *trace)
{
	g_autofree char *stem = g_str_has_suffix(trace, ".otf2")
					? g_strndup(trace, strlen(trace) - strlen(".otf2"))
					: g_build_filename(trace, "traces", NULL);
	g_autofree char *anchor = g_strconcat(stem, ".otf2", NULL);
	struct reading reading = {
		.facts = facts_new(),
		.reader = OTF2_Reader_Open(anchor),
		.stem = stem,
		.call_site_attribute = OTF2_UNDEFINED_ATTRIBUTE,
		.inferred_attribute = OTF2_UNDEFINED_ATTRIBUTE,
	};

	reading_require(&reading, reading.reader, "the archive cannot be opened");
	if (reading.reader) {
		read_archive(&reading);
		OTF2_Reader_Close(reading.reader);
	}
	return reading.facts;
}
