#include "tools/convert/interfaces/observations/heap.h"

#include "tools/convert/core/catalogue.h"
#include "tools/otf2/vocabulary.h"

#include <inttypes.h>

struct account {
	uint64_t allocations, frees, allocated_bytes, bytes_at_peak, leaked_blocks, leaked_bytes;
};

/* Files that allocate on the program's behalf, and those among them that keep what they take. */
static const char *const runtimes[] = { "libc.so.",   "libpthread.so.",  "libstdc++.so.",
					"libc++.so.", "libgfortran.so.", "ld-linux",
					"libgomp.so", "libomp.so",       NULL };
static const char *const keepers[] = { "ld-linux", "libgomp.so", "libomp.so", NULL };

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !g_str_has_prefix(text ?: "", *prefixes))
		prefixes++;
	return *prefixes;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool lies_in(const struct process *process, place_t place, const char *const *files)
{
	return starts_with_any(base_name(catalogue_module_path(process, place)), files);
}

/* The templates of C++'s library are compiled into the program. */
static bool is_standard_template(struct source_place place)
{
	static const char *const namespaces[] = { "_ZNSt", "_ZNKSt",        "_ZSt",
						  "_ZNSa", "_ZN9__gnu_cxx", NULL };

	return starts_with_any(place.linker_name, namespaces) &&
	       (!place.file || strstr(place.file, "/c++/"));
}

/* Appends the next of the callers that is the program's own. Returns false if there is none. */
static bool add_own_caller(GString *text, const struct process *process, const place_t *callers,
			   size_t *next)
{
	while (*next < HEAP_SITE_FRAMES && callers[*next]) {
		place_t call = callers[(*next)++] - 1;

		if (lies_in(process, call, runtimes))
			continue;

		struct source_place place = process_describe(process, call, SOURCE_OWN_LINE);
		if (is_standard_template(place))
			continue;
		g_string_append(text, place.name);
		if (place.file)
			g_string_append_printf(text, " at %s:%u", base_name(place.file),
					       place.line);
		return true;
	}
	return false;
}

/* A library that keeps memory to the end, such as for the buffer of stdout, leaks nothing. */
static bool is_kept_by_library(const struct process *process, place_t allocator)
{
	static const char *const buffer_makers[] = { "_IO_file_doallocate", NULL };

	return lies_in(process, allocator, keepers) ||
	       starts_with_any(process_describe(process, allocator - 1, SOURCE_NAME).linker_name,
			       buffer_makers);
}

/* Returns "SITE\tCALLER", and whether what is left of it counts as a leak. */
static char *describe_site(const struct process *process, const place_t *callers, bool *leaks)
{
	GString *text = g_string_new(NULL);
	size_t next = 0;

	*leaks = false;
	if (callers[0] == HEAP_CALLER_MPI) {
		g_string_append(text, "[MPI library]\t");
	} else if (is_kept_by_library(process, callers[0]) ||
		   !add_own_caller(text, process, callers, &next)) {
		g_string_append(text, "[system libraries]\t");
	} else {
		*leaks = true;
		g_strdelimit(text->str, "\t", ' ');
		add_own_caller(g_string_append_c(text, '\t'), process, callers, &next);
	}
	return g_string_free(text, FALSE);
}

static void add_site(GTree *accounts, const struct process *process,
		     const struct heap_definition *heap, const struct heap_site_definition *site)
{
	bool leaks;
	g_autofree char *text = describe_site(process, site->callers, &leaks);
	struct account *account = g_tree_lookup(accounts, text);

	if (!account)
		g_tree_insert(accounts, g_steal_pointer(&text),
			      account = g_new0(struct account, 1));
	account->allocations += site->allocations;
	account->frees += site->frees;
	account->allocated_bytes += site->allocated_bytes;
	account->bytes_at_peak +=
		site->peak_number == heap->peak_number ? site->bytes_at_peak : site->bytes;
	/* What a killed or replaced program would have freed is not known. */
	if (leaks && process->header->state == SPOOL_EXITED) {
		account->leaked_blocks += site->allocations - site->frees;
		account->leaked_bytes += site->bytes;
	}
}

static int compare_texts(const void *a, const void *b, void *unused)
{
	return strcmp(a, b);
}

static gboolean describe_account(void *site, void *value, void *process)
{
	const struct account *account = value;
	g_autofree char *text = g_strdup_printf(
		"%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s",
		account->allocations, account->frees, account->allocated_bytes,
		account->bytes_at_peak, account->leaked_blocks, account->leaked_bytes,
		(const char *)site);

	process_set_text(process, PROPERTY_HEAP_SITE, text);
	return FALSE;
}

void heap_describe(struct process *process, const struct heap_definition *heap, const GArray *sites)
{
	g_autoptr(GTree) accounts = g_tree_new_full(compare_texts, NULL, g_free, g_free);

	for (guint i = 0; i < sites->len; i++)
		add_site(accounts, process, heap,
			 &g_array_index(sites, struct heap_site_definition, i));
	process_set_number(process, PROPERTY_HEAP_PEAK, heap->peak_bytes);
	g_tree_foreach(accounts, describe_account, process);
}
