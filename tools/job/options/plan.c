#include "tools/job/options/plan.h"

#include "tools/base/files.h"
#include "tools/base/message.h"
#include "tools/filter/scorep.h"
#include "tools/job/options/collector_options.h"
#include "tools/job/options/counters.h"
#include "tools/job/options/values.h"

#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define LARGEST_SIZE (UINT64_C(1) << 50)
#define LARGEST_COUNT (UINT64_C(1) << 50)

enum {
	SMALLEST_SIZE = 16 << 10,
	HIGHEST_SAMPLE_HZ = 20000,
	/* A prime, so that samples do not keep step with a program's own period. */
	DEFAULT_SAMPLE_HZ = 149,
};

static const struct {
	uint32_t interface;
	const char *words;
} call_groups[] = {
#define CALL_GROUP(NAME, bit, words, ...) { INTERFACE_##NAME, words },
#include "shim/interfaces.def"
};

char *plan_interface_names(void)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < G_N_ELEMENTS(call_groups); i++) {
		g_auto(GStrv) words = g_strsplit(call_groups[i].words, " ", -1);

		for (char **word = words; *word; word++)
			if (!g_ptr_array_find_with_equal_func(names, *word, g_str_equal, NULL))
				g_ptr_array_add(names, g_strdup(*word));
	}
	g_ptr_array_add(names, NULL);
	return g_strjoinv(", ", (char **)names->pdata);
}

static uint32_t interfaces_named(const char *name)
{
	g_autofree char *wanted = g_ascii_strdown(name, -1);
	uint32_t interfaces = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(call_groups); i++) {
		g_auto(GStrv) words = g_strsplit(call_groups[i].words, " ", -1);

		if (g_strv_contains((const char *const *)words, wanted))
			interfaces |= call_groups[i].interface;
	}
	return interfaces;
}

static bool add_interfaces(const struct option_value *value, uint32_t *interfaces, GError **error)
{
	g_auto(GStrv) words = g_strsplit_set(value->text, ", \t\r\n", -1);

	for (char **word = words; *word; word++) {
		*interfaces |= interfaces_named(*word);
		if (**word && !interfaces_named(*word)) {
			g_autofree char *names = plan_interface_names();

			return fail(error, "%s names no interface \"%s\"; choose from %s",
				    value->source, *word, names);
		}
	}
	return true;
}

static bool read_interfaces(const GArray *options, uint32_t *interfaces, GError **error)
{
	uint32_t only = 0, skipped = 0;
	bool queries = false;

	for (guint i = 0; i < options->len; i++) {
		const struct option_value *value = &g_array_index(options, struct option_value, i);

		if ((value->id == OPTION_only || value->id == OPTION_skip) &&
		    !add_interfaces(value, value->id == OPTION_only ? &only : &skipped, error))
			return false;
	}
	if (!value_flag(options, OPTION_mpi_queries, &queries, error))
		return false;
	*interfaces = (only ?: UINT32_MAX) & ~skipped & ~(queries ? 0 : INTERFACE_MPI_QUERIES);
	return true;
}

/* Commas part the patterns, except within the brackets of a C++ name or of a set. */
static void add_patterns(struct filter *filter, const char *list, enum rule_subject subject,
			 bool excludes)
{
	int depth = 0;

	for (const char *start = list, *at = list;; at++) {
		if (!*at || (*at == ',' && depth <= 0)) {
			g_autofree char *pattern = g_strstrip(g_strndup(start, at - start));

			if (*pattern)
				filter_add(filter, subject, excludes, pattern);
			start = at + 1;
			depth = 0;
		}
		if (!*at)
			return;
		depth += !!strchr("(<[", *at) - !!strchr(")>]", *at);
	}
}

static bool read_filter(const GArray *options, struct filter *filter, GError **error)
{
	for (guint i = 0; i < options->len; i++) {
		const struct option_value *value = &g_array_index(options, struct option_value, i);

		if (value->id == OPTION_filter && !scorep_filter_read(filter, value->text, error))
			return false;
		if (value->id == OPTION_include && filter_is_empty(filter))
			filter_add(filter, RULE_NAME, true, "*");
		if (value->id == OPTION_include || value->id == OPTION_exclude)
			add_patterns(filter, value->text, RULE_NAME, value->id == OPTION_exclude);
	}
	return true;
}

static bool read_functions(const GArray *options, struct plan *plan, GError **error)
{
	for (guint i = 0; i < options->len; i++) {
		const struct option_value *value = &g_array_index(options, struct option_value, i);

		if (value->id != OPTION_functions)
			continue;
#ifndef __x86_64__
		return fail(error,
			    "%s works only on x86-64; here, build the program with "
			    "-finstrument-functions",
			    value->source);
#endif
		if (!value->text[strspn(value->text, ", \t\r\n")])
			return fail(error,
				    "%s names no function; give patterns such as 'solve*' or "
				    "'libblas*:*'",
				    value->source);
		add_patterns(plan->filter, value->text, RULE_PATCHED, false);
		plan->settings.patches_functions = true;
	}
	return true;
}

enum clock_kind plan_best_clock(void)
{
#ifdef __x86_64__
	enum {
		POWER_LEAF = 0x80000007,
		INVARIANT_TSC = 1 << 8
	};
	g_autofree char *sources = NULL;
	unsigned eax, ebx, ecx, edx;

	/* The kernel withdraws the TSC when it finds that it drifts or differs between cores. */
	if (g_file_get_contents(
		    "/sys/devices/system/clocksource/clocksource0/available_clocksource", &sources,
		    NULL, NULL) &&
	    !strstr(sources, "tsc "))
		return CLOCK_KIND_MONOTONIC;
	if (!g_str_has_prefix(sources ?: "", "tsc ") &&
	    !(__get_cpuid(POWER_LEAF, &eax, &ebx, &ecx, &edx) && (edx & INVARIANT_TSC)))
		return CLOCK_KIND_MONOTONIC;
#endif
	return CLOCK_KIND_COUNTER;
}

static bool read_clock(const GArray *options, struct plan *plan, GError **error)
{
	static const char *const names[] = {
		[CLOCK_KIND_COUNTER] = "tsc", [CLOCK_KIND_MONOTONIC] = "monotonic", "auto", NULL
	};
	unsigned choice = CLOCK_KIND_MONOTONIC + 1;

	if (!value_choice(options, OPTION_clock, names, &choice, error))
		return false;
	plan->clock_chosen = choice <= CLOCK_KIND_MONOTONIC;
	plan->settings.clock_kind = plan->clock_chosen ? choice : plan_best_clock();
	return true;
}

static bool read_sampling(const GArray *options, struct job_settings *settings, GError **error)
{
	const struct option_value *value = options_find(options, OPTION_sample);
	uint64_t hz = DEFAULT_SAMPLE_HZ;
	bool wanted = true;

	if (value && !strpbrk(value->text, G_CSET_DIGITS) &&
	    value_flag(options, OPTION_sample, &wanted, NULL))
		hz *= wanted;
	else if (!value_count(options, OPTION_sample, 0, HIGHEST_SAMPLE_HZ, &hz, error))
		return false;
	settings->sample_hz = (uint32_t)hz;
	settings->samples_by_default = !value;
	return true;
}

static bool read_observations(const GArray *options, struct job_settings *settings, GError **error)
{
	return read_sampling(options, settings, error) &&
	       value_flag(options, OPTION_callstacks, &settings->callstacks, error) &&
	       value_flag(options, OPTION_heap, &settings->heap, error) &&
	       counters_read_options(options, settings, error);
}

bool plan_make(struct plan *plan, const GArray *options, GError **error)
{
	const struct option_value *output = options_find(options, OPTION_output);
	const struct option_value *spool_dir = options_find(options, OPTION_spool_dir);
	struct job_settings *settings = &plan->settings;
	uint64_t max_depth = 0;

	*plan = (struct plan){
		.output = output ? g_strdup(output->text) : NULL,
		.spool_dir = spool_dir ? path_canonical(spool_dir->text, NULL) : NULL,
		.settings = { .throttle = true,
			      .throttle_after = 4000000,
			      .throttle_calls = 10000,
			      .throttle_ns = 1000 },
		.filter = filter_new(),
	};
	if (!value_flag(options, OPTION_force, &plan->force, error) ||
	    !value_flag(options, OPTION_no_convert, &plan->no_convert, error) ||
	    !value_flag(options, OPTION_quiet, &settings->quiet, error) ||
	    !value_flag(options, OPTION_keep_raw, &settings->keep_raw, error) ||
	    !value_flag(options, OPTION_paused, &settings->paused, error) ||
	    !value_flag(options, OPTION_throttle, &settings->throttle, error) ||
	    !value_size(options, OPTION_max_size, SMALLEST_SIZE, LARGEST_SIZE, &settings->max_size,
			error) ||
	    !value_size(options, OPTION_ring, SMALLEST_SIZE, UINT64_C(1) << 40,
			&settings->ring_size, error) ||
	    !value_count(options, OPTION_max_depth, 1, JOB_MAX_DEPTH, &max_depth, error) ||
	    !value_count(options, OPTION_throttle_after, 0, LARGEST_COUNT,
			 &settings->throttle_after, error) ||
	    !value_count(options, OPTION_throttle_calls, 1, LARGEST_COUNT,
			 &settings->throttle_calls, error) ||
	    !value_duration(options, OPTION_throttle_time, &settings->throttle_ns, error) ||
	    !collector_read_options(options, &plan->collection, error) ||
	    !read_interfaces(options, &settings->interfaces, error) ||
	    !read_observations(options, settings, error) || !read_clock(options, plan, error) ||
	    !read_filter(options, plan->filter, error) || !read_functions(options, plan, error))
		return false;
	settings->max_depth = (uint32_t)max_depth;
	settings->filtered = !filter_is_empty(plan->filter);
	return true;
}

void plan_clear(struct plan *plan)
{
	g_free(plan->output);
	g_free(plan->spool_dir);
	filter_free(plan->filter);
}
