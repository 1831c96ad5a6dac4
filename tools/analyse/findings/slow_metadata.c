#include "tools/analyse/findings/slow_metadata.h"

#include <string.h>

enum {
	/* For each process. Fewer may all be needed. */
	LEAST_REOPENS = 10,
	LEAST_CREATIONS = 5,
	LEAST_STORM = 300, /* Calls, of all processes. */
};

/* ---- Places that open files */

/* What they would cost if each process opened one file once. */
static uint64_t needless_time(const struct opening_site *site, uint64_t opens)
{
	return (uint64_t)((double)site->time * (double)MIN(opens, site->opens - site->processes) /
			  (double)site->opens);
}

static bool find_reopening(struct io_savings *savings, const struct opening_site *site)
{
	struct finder *finder = savings->finder;
	uint64_t needless = needless_time(site, site->reopens);
	struct finding finding = { "file_opens", "Reopening in a loop",
				   "Open the file once, before the loop.", .time = site->time,
				   .moment = site->longest };

	if (site->reopens < (uint64_t)LEAST_REOPENS * site->processes ||
	    site->reopens < site->opens / 2 || !finder_matters(finder, needless))
		return false;
	io_savings_add(savings, &finding, site->place, needless);

	const char *saving =
		io_savings_tell(savings, &finding, site->place, "With the file kept open");
	finder_add(finder, finding, "%s opened %s %s. To open and close it took %s each time.%s",
		   finder_place(finder, site->place),
		   io_files_named(finder, site->file, site->has_other_files),
		   finder_times(finder, site->opens), finder_time(finder, site->time / site->opens),
		   saving);
	return true;
}

static bool find_file_per_step(struct io_savings *savings, const struct opening_site *site)
{
	struct finder *finder = savings->finder;
	const GArray *users = site->file->users;
	uint64_t needless = needless_time(site, site->creations);
	struct finding finding = { "file_per_step", "A file for each rank and step",
				   "Write all steps to one file: a shared one, through MPI-IO or "
				   "HDF5, or one for each rank.",
				   .time = site->time, .moment = site->longest };

	if (finder->run->ranks < 2 || site->processes < 2 || (users && users->len > 1) ||
	    site->creations < (uint64_t)LEAST_CREATIONS * site->processes ||
	    !finder_matters(finder, needless))
		return false;
	io_savings_add(savings, &finding, site->place, needless);

	const char *saving =
		io_savings_tell(savings, &finding, site->place, "With one file for all steps");
	finder_add(finder, finding, "%s made %s files, %s on each of %u ranks, such as %s.%s",
		   finder_place(finder, site->place), finder_count(finder, site->creations),
		   finder_count(finder, site->creations / site->processes), site->processes,
		   site->file->path, saving);
	return true;
}

static bool is_programs_loss(const struct finder *finder, const struct place *place,
			     struct moment longest, uint64_t time)
{
	return !finder->run->threads[longest.location].is_helper &&
	       place->totals.waiting <= time / 2;
}

static void add_long_opens(struct finder *finder, const struct opening_site *site)
{
	finder_add(finder,
		   (struct finding){ "file_metadata", "Time in opening and closing files",
				     "Use fewer files, or a faster file system.", site->place->site,
				     .time = site->time, .moment = site->longest },
		   "%s opened %s %s.", finder_place(finder, site->place),
		   io_files_named(finder, site->file, site->has_other_files),
		   finder_times(finder, site->opens));
}

/* ---- Storms: many calls in one folder, or in those beneath it */

struct storm {
	const char *folder;
	struct folder_use sum;
	GPtrArray *uses;
};

static void free_storm(void *storm)
{
	g_ptr_array_unref(((struct storm *)storm)->uses);
	g_free(storm);
}

/* So that a folder comes before all that hold it. */
static int longest_path_first(const void *left, const void *right, void *unused)
{
	size_t a = strlen(left), b = strlen(right);

	return a != b ? (a < b) - (a > b) : strcmp(left, right);
}

static void join_storm(GTree *storms, const char *folder, struct folder_use *use)
{
	struct storm *storm = g_tree_lookup(storms, folder);

	if (!storm) {
		storm = g_new0(struct storm, 1);
		storm->folder = g_strdup(folder);
		storm->uses = g_ptr_array_new();
		g_tree_insert(storms, (void *)storm->folder, storm);
	}
	folder_use_add(&storm->sum, use);
	g_ptr_array_add(storm->uses, use);
}

static gboolean take_first(void *folder, void *storm, void *first)
{
	*(void **)first = storm;
	return TRUE;
}

static struct storm *first_of(GTree *storms)
{
	void *first = NULL;

	g_tree_foreach(storms, take_first, &first);
	return first;
}

static const char *name_folders(struct finder *finder, const struct storm *storm,
				const struct folder_use *busiest)
{
	bool is_spread = false;

	for (guint i = 0; i < storm->uses->len; i++)
		is_spread |= !g_str_equal(
			((const struct folder_use *)storm->uses->pdata[i])->folder, storm->folder);
	if (!is_spread)
		return storm->folder;
	if (g_str_equal(busiest->folder, storm->folder))
		return finder_say(finder, "%s and the folders beneath it", storm->folder);
	return finder_say(finder, "the folders beneath %s, such as %s", storm->folder,
			  busiest->folder);
}

static bool is_python_import(const struct place *place)
{
	return strstr(place->site, "importlib");
}

static void add_storm(struct io_savings *savings, const struct storm *storm, GHashTable *named)
{
	struct finder *finder = savings->finder;
	const struct folder_use *busiest = storm->uses->pdata[0], *sum = &storm->sum;
	uint64_t imports = 0;
	struct finding finding = {
		"metadata_storm", "A storm of metadata calls",
		"Look each file up once and remember the answer, or let one rank do it for all.",
		.time = sum->time, .moment = sum->longest
	};

	for (guint i = 0; i < storm->uses->len; i++) {
		const struct folder_use *use = storm->uses->pdata[i];

		io_savings_add(savings, &finding, use->place, use->time);
		g_hash_table_add(named, (void *)use->place);
		if (use->time > busiest->time)
			busiest = use;
		imports += is_python_import(use->place) ? use->calls : 0;
	}
	if (imports > sum->calls / 2)
		finding.advice = "These are Python's imports. Import less, shorten sys.path, or "
				 "put the packages on a disk of each host or into one zip file.";

	const char *saving = io_savings_tell(savings, &finding, busiest->place, "Without them");
	finder_add(finder, finding,
		   "%s calls%s looked up or opened files in %s%s. The most time went to %s.%s",
		   finder_count(finder, sum->calls),
		   sum->processes > 1 ? finder_say(finder, " of %u processes", sum->processes) : "",
		   name_folders(finder, storm, busiest),
		   sum->failures ? finder_say(finder, ", and %s of them failed",
					      finder_count(finder, sum->failures))
				 : "",
		   finder_place(finder, busiest->place), saving);
}

/* What is no storm in its own folder counts towards the folder above. */
static void find_storms(struct io_savings *savings, GHashTable *named)
{
	struct finder *finder = savings->finder;
	const GPtrArray *uses = finder->results->io->folders.uses;
	g_autoptr(GTree) storms = g_tree_new_full(longest_path_first, NULL, g_free, free_storm);

	for (guint i = 0; i < uses->len; i++) {
		struct folder_use *use = uses->pdata[i];

		if (!g_hash_table_contains(named, use->place) &&
		    is_programs_loss(finder, use->place, use->longest,
				     use->place->totals.exclusive))
			join_storm(storms, use->folder, use);
	}
	for (const struct storm *storm; (storm = first_of(storms));
	     g_tree_remove(storms, storm->folder)) {
		g_autofree char *above = g_path_get_dirname(storm->folder);

		if (storm->sum.calls >= LEAST_STORM && finder_matters(finder, storm->sum.time))
			add_storm(savings, storm, named);
		else if (!g_str_equal(above, storm->folder))
			for (guint i = 0; i < storm->uses->len; i++)
				join_storm(storms, above, storm->uses->pdata[i]);
	}
}

static void blame(void *place, void *unused, void *blamed)
{
	g_hash_table_add(blamed, place);
}

void find_slow_metadata(struct io_savings *savings)
{
	struct finder *finder = savings->finder;
	const GPtrArray *sites = finder->results->io->openings.sites;
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL); /* Places. */

	for (guint i = 0; i < sites->len; i++) {
		const struct opening_site *site = sites->pdata[i];

		if (!is_programs_loss(finder, site->place, site->longest, site->time) ||
		    find_reopening(savings, site) || find_file_per_step(savings, site))
			g_hash_table_add(named, (void *)site->place);
	}
	find_storms(savings, named);
	for (guint i = 0; i < sites->len; i++) {
		const struct opening_site *site = sites->pdata[i];

		if (!g_hash_table_contains(named, site->place) &&
		    finder_is_notable(finder, site->time))
			add_long_opens(finder, site);
	}
	g_hash_table_foreach(named, blame, finder->blamed);
}
