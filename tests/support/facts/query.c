/* Tallies and properties, and the questions that tests ask of them. */
#include "tests/support/facts/reading.h"

#include <inttypes.h>

GHashTable *table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void *table_entry(GHashTable *table, const char *key, size_t size)
{
	void *entry = g_hash_table_lookup(table, key);

	if (!entry) {
		entry = g_malloc0(size);
		g_hash_table_insert(table, g_strdup(key), entry);
	}
	return entry;
}

void tally_add(GHashTable *tally, const char *name, uint64_t amount)
{
	uint64_t *count = table_entry(tally, name, sizeof(*count));

	*count += amount;
}

void property_add(GHashTable *properties, const char *name, const char *value)
{
	const char *earlier = g_hash_table_lookup(properties, name);

	g_hash_table_insert(properties, g_strdup(name),
			    earlier ? g_strjoin("\n", earlier, value, NULL) : g_strdup(value));
}

const char *facts_property(GHashTable *properties, const char *name)
{
	const char *value = g_hash_table_lookup(properties, name);

	return value ? value : "";
}

const char *facts_process_property(struct facts *facts, const char *name)
{
	g_autoptr(GHashTable) all = table_new();

	for (unsigned i = 0; i < facts->processes->len; i++) {
		const struct facts_process *process = facts->processes->pdata[i];
		const char *value = g_hash_table_lookup(process->properties, name);

		if (value)
			property_add(all, name, value);
	}
	return g_string_chunk_insert(facts->texts, facts_property(all, name));
}

const char *facts_broken_rules(struct facts *facts, bool allow_unfinished)
{
	g_autoptr(GString) lines = g_string_new(NULL);
	GHashTableIter iter;
	void *rule, *count;

	g_hash_table_iter_init(&iter, facts->broken);
	while (g_hash_table_iter_next(&iter, &rule, &count)) {
		bool is_unfinished = g_str_equal(rule, RULE_UNPAIRED_MESSAGES) ||
				     g_str_equal(rule, RULE_UNEQUAL_COLLECTIVES);

		if (!(allow_unfinished && is_unfinished))
			g_string_append_printf(lines, "%s (%" PRIu64 " times)\n", (char *)rule,
					       *(uint64_t *)count);
	}
	return g_string_chunk_insert(facts->texts, lines->str);
}

uint64_t facts_tally(GHashTable *tally, const char *glob)
{
	g_autofree char *with_parameters = g_strconcat(glob, "(*", NULL);
	GHashTableIter iter;
	void *name, *count;
	uint64_t sum = 0;

	g_hash_table_iter_init(&iter, tally);
	while (g_hash_table_iter_next(&iter, &name, &count))
		if (g_pattern_match_simple(glob, name) ||
		    g_pattern_match_simple(with_parameters, name))
			sum += *(uint64_t *)count;
	return sum;
}

/* The files' keys are "PARADIGM\nPATH". */
static struct facts_bytes sum_files(const struct facts *facts, const char *paradigm, bool wanted,
				    const char *glob)
{
	struct facts_bytes sum = { 0 };
	GHashTableIter iter;
	void *key, *value;

	g_hash_table_iter_init(&iter, facts->files);
	while (g_hash_table_iter_next(&iter, &key, &value)) {
		g_auto(GStrv) parts = g_strsplit(key, "\n", 2);
		const char *slash = strrchr(parts[1], '/');
		const struct facts_bytes *bytes = value;

		if (g_str_equal(parts[0], paradigm) != wanted)
			continue;
		if (g_pattern_match_simple(glob, parts[1]) ||
		    (slash && g_pattern_match_simple(glob, slash + 1))) {
			sum.read += bytes->read;
			sum.written += bytes->written;
		}
	}
	return sum;
}

struct facts_bytes facts_io(const struct facts *facts, const char *glob)
{
	return sum_files(facts, "MPI-IO", false, glob);
}

struct facts_bytes facts_io_by(const struct facts *facts, const char *paradigm, const char *glob)
{
	return sum_files(facts, paradigm, true, glob);
}

struct facts_messages facts_messages(const struct facts *facts, long sender, long receiver)
{
	struct facts_messages sum = { 0 };
	GHashTableIter iter;
	void *value;

	g_hash_table_iter_init(&iter, facts->channels);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		const struct channel *channel = value;

		if ((sender != FACTS_ANY && sender != channel->sender) ||
		    (receiver != FACTS_ANY && receiver != channel->receiver))
			continue;
		sum.count += channel->sizes[0]->len;
		for (unsigned i = 0; i < channel->sizes[0]->len; i++)
			sum.bytes += g_array_index(channel->sizes[0], uint64_t, i);
	}
	return sum;
}

double facts_metric_peak(const struct facts *facts, const char *name)
{
	const double *peak = g_hash_table_lookup(facts->metric_peaks, name);

	return peak ? *peak : 0;
}
