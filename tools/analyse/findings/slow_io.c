#include "tools/analyse/findings/slow_io.h"

#include "tools/analyse/findings/slow_metadata.h"

/* Of one rank, where the trace has no large transfers to go by. */
#define USUAL_BYTES_PER_NANOSECOND 1.0
#define FUNNEL_SHARE 0.8

enum {
	LEAST_FLUSHES = 10,   /* Fewer may all be needed. */
	LEAST_PART_AGAIN = 4, /* Readers of text and archives go back a little. */
};

static const char *files_of(struct finder *finder, const struct io_site *site)
{
	return io_files_named(finder, site->file, site->has_other_files);
}

/* Gives the finding the saving of `needless` time. Returns a further sentence, or "". */
static const char *promise(struct io_savings *savings, struct finding *finding,
			   const struct io_site *site, uint64_t needless, const char *fix)
{
	finding->moment = site->longest;
	io_savings_add(savings, finding, site->place, needless);
	return io_savings_tell(savings, finding, site->place, fix);
}

static uint64_t time_in_large_transfers(const struct io *io, enum io_kind kind, uint64_t bytes)
{
	const struct io_amount *large = &io->large[kind];

	return (uint64_t)((double)bytes / (large->time ? (double)large->bytes / (double)large->time
						       : USUAL_BYTES_PER_NANOSECOND));
}

static bool find_independent_io(struct io_savings *savings, const struct io_site *site)
{
	struct finder *finder = savings->finder;
	const struct io *io = finder->results->io;
	const struct io_amount *pieces = &site->piecemeal;
	bool is_strided = access_class_of(io->access, site->file) == ACCESS_STRIDED;

	if (!pieces->operations || !site->file->users || site->file->users->len < 2 ||
	    (!is_strided && pieces->operations < IO_MANY))
		return false;

	uint64_t needed = time_in_large_transfers(io, site->kind, pieces->bytes);
	if (pieces->time < 2 * needed || !finder_matters(finder, pieces->time - needed))
		return false;

	struct finding finding = {
		"independent_io",
		is_strided ? "Strided independent MPI-IO" : "Small independent MPI-IO",
		g_str_has_prefix(site->place->region->name, "H5")
			? "Select all of a rank's data in one call, and make that collective with "
			  "H5Pset_dxpl_mpio."
			: "Describe each rank's part with MPI_File_set_view, and move it in one "
			  "collective call, such as MPI_File_write_all or MPI_File_read_all.",
		.time = pieces->time
	};
	const char *saving = promise(savings, &finding, site, pieces->time - needed,
				     "With large collective calls");

	finder_add(finder, finding,
		   "%s made %s independent%s %s of %s on average, %s %s, which %u ranks share.%s",
		   finder_place(finder, site->place), finder_count(finder, pieces->operations),
		   is_strided ? ", strided" : "", site->kind == IO_WRITE ? "writes" : "reads",
		   finder_bytes(finder, pieces->bytes / pieces->operations),
		   site->kind == IO_WRITE ? "to" : "from", files_of(finder, site),
		   site->file->users->len, saving);
	return true;
}

static bool find_repeated_reads(struct io_savings *savings, const struct io_site *site)
{
	struct finder *finder = savings->finder;
	uint64_t time = MIN(site->again.time, site->totals.all.time);

	if (site->again.bytes < site->totals.all.bytes / LEAST_PART_AGAIN ||
	    !finder_matters(finder, time))
		return false;

	struct finding finding = { "repeated_reads", "Reading the same data again",
				   "Read it once, and keep it in memory.", .time = time };
	const char *saving = promise(savings, &finding, site, time, "With each byte read once");

	finder_add(
		finder, finding,
		"%s read %s of %s that its process had read already, and that had not changed.%s",
		finder_place(finder, site->place), finder_bytes(finder, site->again.bytes),
		files_of(finder, site), saving);
	return true;
}

static bool find_tiny_transfers(struct io_savings *savings, const struct io_site *site)
{
	struct finder *finder = savings->finder;
	const struct io_amount *tiny = &site->totals.tiny;
	bool writes = site->kind == IO_WRITE;

	if (!io_is_mostly_tiny(&site->totals) || !finder_matters(finder, tiny->time) ||
	    (!site->on_disk && tiny->time / tiny->operations >= BLOCKED_TRANSFER))
		return false;

	struct finding finding = {
		writes ? "tiny_writes" : "tiny_reads",
		writes ? "Many tiny writes" : "Many tiny reads",
		site->is_stream
			? "Even with a stream's buffer each call has a cost, so move more in each."
			: "Buffer the data, and move it in blocks of 64 KiB or more.",
		.time = tiny->time
	};
	const char *saving = promise(savings, &finding, site, tiny->time, "Without their cost");

	finder_add(finder, finding, "%s made %s %s of %s on average, %s %s.%s",
		   finder_place(finder, site->place), finder_count(finder, tiny->operations),
		   writes ? "writes" : "reads",
		   finder_bytes(finder, tiny->bytes / tiny->operations), writes ? "to" : "from",
		   files_of(finder, site), saving);
	return true;
}

static bool find_repeated_flushes(struct io_savings *savings, const struct io_site *site)
{
	struct finder *finder = savings->finder;
	const struct io_amount *all = &site->totals.all;
	uint64_t users = site->file->users ? site->file->users->len : 1;

	if (site->kind != IO_FLUSH || !site->on_disk || all->operations < LEAST_FLUSHES * users ||
	    !finder_matters(finder, all->time))
		return false;

	struct finding finding = { "file_flushes", "Flushing in a loop",
				   site->is_stream ? "Let the stream's buffer fill, and flush only "
						     "where others must see the data."
						   : "Flush once, at the end or at a checkpoint.",
				   .time = all->time };
	const char *saving = promise(savings, &finding, site,
				     all->time - all->time / all->operations, "With one flush");

	finder_add(finder, finding, "%s flushed %s %s, for %s each.%s",
		   finder_place(finder, site->place), files_of(finder, site),
		   finder_times(finder, all->operations),
		   finder_time(finder, all->time / all->operations), saving);
	return true;
}

static const char *advice_for(const struct io *io, const struct io_site *site)
{
	const struct io_file *file = site->file;

	if (site->kind == IO_READ && file->users && file->users->len > 1 && !site->again.bytes &&
	    file->bytes_again[IO_READ] >= io_file_totals(file, IO_READ).all.bytes / 2)
		return "Several processes read the same bytes: read them once, and broadcast them.";
	if (site->kind <= IO_WRITE && site->place->activity == ACTIVITY_IO &&
	    access_class_of(io->access, file) >= ACCESS_STRIDED)
		return "The accesses jump about in the file: put them in order, and join them into "
		       "larger ones.";
	return site->kind == IO_READ ? "Read less, read in parallel, or read ahead while computing."
				     : "Write less, write in parallel, or write while computing.";
}

static void add_long_io(struct finder *finder, const struct io_site *site)
{
	static const char *const verbs[] = {
		[IO_READ] = "read", [IO_WRITE] = "wrote", [IO_FLUSH] = "flushed"
	};
	const struct io_amount *all = &site->totals.all;
	struct finding finding = { site->kind == IO_READ ? "file_reads" : "file_writes",
				   site->kind == IO_READ ? "Time in reads" : "Time in writes",
				   advice_for(finder->results->io, site),
				   site->place->site,
				   .time = all->time,
				   .moment = site->longest };

	finder_add(finder, finding, "%s %s %s %s%s.", finder_place(finder, site->place),
		   verbs[site->kind], files_of(finder, site), finder_times(finder, all->operations),
		   all->bytes ? finder_say(finder, ": %s at %s/s", finder_bytes(finder, all->bytes),
					   finder_bytes(finder, (uint64_t)((double)all->bytes /
									   seconds_of(all->time))))
			      : "");
}

static void judge_site(struct io_savings *savings, const struct io_site *site)
{
	struct finder *finder = savings->finder;

	/* In a collective call, that is mostly time spent waiting for other ranks. */
	if (!site->place->region || finder->run->threads[site->longest.location].is_helper ||
	    site->place->totals.waiting > site->totals.all.time / 2)
		return;
	if (find_independent_io(savings, site) || find_repeated_reads(savings, site) ||
	    find_tiny_transfers(savings, site) || find_repeated_flushes(savings, site))
		return;
	if (site->on_disk && finder_is_notable(finder, site->totals.all.time))
		add_long_io(finder, site);
}

void find_slow_io(struct finder *finder)
{
	const GPtrArray *sites = finder->results->io->files.sites;
	struct io_savings savings = io_savings_begin(finder);

	for (guint i = 0; i < sites->len; i++)
		judge_site(&savings, sites->pdata[i]);
	find_slow_metadata(&savings);
	io_savings_end(&savings);
}

const char *slow_io_describe_funnel(struct finder *finder, const struct process *process,
				    uint64_t time)
{
	const GPtrArray *files = finder->results->io->files.files;
	struct io_user all = { 0 }, own = { 0 }, chief = { 0 };
	const struct io_file *chief_file = NULL;

	for (guint i = 0; i < files->len; i++) {
		const struct io_file *file = files->pdata[i];

		for (guint n = 0; file->users && io_file_is_stored(file) && n < file->users->len;
		     n++) {
			const struct io_user *user = &g_array_index(file->users, struct io_user, n);
			bool is_own = user->process == process->index;

			for (int kind = 0; kind < IO_DIRECTIONS; kind++) {
				all.bytes[kind] += user->bytes[kind];
				own.bytes[kind] += is_own ? user->bytes[kind] : 0;
			}
			own.time += is_own ? user->time : 0;
			if (is_own && user->time > chief.time) {
				chief = *user;
				chief_file = file;
			}
		}
	}

	enum io_kind kind = chief.bytes[IO_WRITE] >= chief.bytes[IO_READ] ? IO_WRITE : IO_READ;
	double share = (double)own.bytes[kind] / (double)MAX(all.bytes[kind], 1);
	if (!chief_file || process->rank == NO_RANK || own.time < time / 2 || share < FUNNEL_SHARE)
		return NULL;
	return finder_say(finder, " That rank %s %.0f%% of the job's %s, %s %s.",
			  kind == IO_WRITE ? "wrote" : "read", 100 * share,
			  finder_bytes(finder, all.bytes[kind]), kind == IO_WRITE ? "to" : "from",
			  io_files_named(finder, chief_file,
					 chief.bytes[kind] < own.bytes[kind] * FUNNEL_SHARE));
}
