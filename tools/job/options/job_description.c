#include "tools/job/options/job_description.h"

#include "tools/base/message.h"
#include "tools/job/run/job_start.h"

/* The folder, the struct job_description up to its last text's end, and the filter. */
#define ENCODED_TYPE "(ayayay)"

enum {
	/* The encoded job goes on a command line. A longer filter is applied only on converting. */
	LONGEST_FILTER = 16 << 10
};

static char *encode_job(const char *folder, const struct job_description *description)
{
	g_autofree char *filter = job_read_text(folder, JOB_FILTER_FILE);
	size_t size = job_description_size(description);
	g_autoptr(GVariant) encoded = g_variant_ref_sink(
		g_variant_new("(^ay@ay^ay)", folder,
			      g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, description, size, 1),
			      filter && strlen(filter) <= LONGEST_FILTER ? filter : ""));

	return g_base64_encode(g_variant_get_data(encoded), g_variant_get_size(encoded));
}

/* Open MPI passes few variables on. Its -x and mca_base_env_list exclude each other, so either
 * could break the user's own. Ranks inherit from their host's daemon, so that is given ours. */
static char *launch_agent(const char *variable, const char *daemon, const char *preload,
			  const char *encoded)
{
	const char *agent = g_getenv(variable) ?: daemon;
	const char *outer_encoded = strstr(agent, " " JOB_DESCRIPTION_VARIABLE "=");

	if (outer_encoded)
		agent = strchr(outer_encoded + 1, ' ') ?: daemon;
	return g_strdup_printf("%s=env LD_PRELOAD=%s " JOB_DESCRIPTION_VARIABLE "=%s %s", variable,
			       preload, encoded, agent);
}

GStrv job_description_environment(const char *folder, const char *preload)
{
	GStrv entries = g_new0(char *, 4);
	struct job_description description;

	if (!job_read_description(folder, &description))
		return entries;

	g_autofree char *encoded = encode_job(folder, &description);
	g_autofree char *word = g_strdelimit(g_strdup(preload), " ", ':');
	entries[0] = g_strconcat(JOB_DESCRIPTION_VARIABLE "=", encoded, NULL);
	if (strpbrk(word, "\t\n!\"#$&'()*;<>?[\\]`{|}")) {
		message("Open MPI's ranks on other hosts are traced only with `mpirun tracerun "
			"...`, "
			"because a shell would change LD_PRELOAD=%s",
			preload);
		return entries;
	}
	entries[1] = launch_agent("OMPI_MCA_orte_launch_agent", "orted", word, encoded);
	entries[2] = launch_agent("PRTE_MCA_prte_launch_agent", "prted", word, encoded);
	return entries;
}

char *job_description_adopt(const char *encoded, const char *folder, GError **error)
{
	size_t size;
	guchar *bytes = g_base64_decode(encoded, &size);
	g_autoptr(GVariant) parts = g_variant_ref_sink(g_variant_new_from_data(
		G_VARIANT_TYPE(ENCODED_TYPE), bytes, size, FALSE, g_free, bytes));
	g_autoptr(GVariant) described = NULL;
	const char *named, *filter;
	struct job_description description = { 0 };

	g_variant_get(parts, "(^&ay@ay^&ay)", &named, &described, &filter);
	if (folder && !g_str_equal(folder, named))
		return g_strdup(folder);

	const void *start = g_variant_get_fixed_array(described, &size, 1);
	if (size)
		memcpy(&description, start, MIN(size, sizeof description - 1));
	if (strncmp(description.version, TRACERUN_VERSION, sizeof description.version) != 0) {
		fail(error,
		     JOB_DESCRIPTION_VARIABLE " is damaged, or from another version of tracerun");
		return NULL;
	}
	return job_reach(named, &description, filter, error) ? g_strdup(named) : NULL;
}
