/* Tables of I/O. */
#include "tools/report/catalogue.h"

#include "tools/base/text.h"

#include <math.h>

#define NOTABLE_SKEW 0.3

enum {
	MOST_RANGES = 8
};

/* ---- Files */

/* How far the processes that use a file differ: (most - least) / most. */
struct skew {
	double time, bytes;
	const struct process *slowest; /* NULL unless the file is shared. */
};

static struct skew skew_of(const struct trace *trace, const struct io_file *file)
{
	double least_time = INFINITY, most_time = -1, least_bytes = INFINITY, most_bytes = 0;
	const struct process *slowest = NULL;

	if (!file->on_disk || !file->users || file->users->len < 2)
		return (struct skew){ NAN, NAN };
	for (guint i = 0; i < file->users->len; i++) {
		const struct io_user *user = &g_array_index(file->users, struct io_user, i);
		double bytes = (double)(user->bytes[IO_READ] + user->bytes[IO_WRITE]);

		if ((double)user->time > most_time)
			slowest = trace->processes->pdata[user->process];
		least_time = MIN(least_time, (double)user->time);
		most_time = MAX(most_time, (double)user->time);
		least_bytes = MIN(least_bytes, bytes);
		most_bytes = MAX(most_bytes, bytes);
	}
	return (struct skew){ 1 - least_time / most_time, 1 - least_bytes / most_bytes, slowest };
}

static int rising(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

/* By the numbers that --ranks takes; NULL if it has none. */
static char *list_users(const struct trace *trace, const struct io_file *file, size_t most_ranges)
{
	g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	for (guint i = 0; file->users && i < file->users->len; i++) {
		const struct process *process =
			trace->processes
				->pdata[g_array_index(file->users, struct io_user, i).process];
		uint32_t number = trace->ranks->len ? (uint32_t)process->rank : process->index;

		if (!trace->ranks->len || process->rank != NO_RANK)
			g_array_append_val(numbers, number);
	}
	g_array_sort(numbers, rising);
	return numbers->len
		       ? text_ranges((const uint32_t *)numbers->data, numbers->len, most_ranges)
		       : NULL;
}

static char *describe_patterns(const struct io *io, const struct io_file *file, struct skew skew)
{
	struct io_totals reads = io_file_totals(file, IO_READ),
			 writes = io_file_totals(file, IO_WRITE);
	uint64_t flushes = io_file_totals(file, IO_FLUSH).all.operations;
	const struct {
		bool applies;
		const char *text;
	} patterns[] = {
		{ io_is_mostly_tiny(&writes), "many tiny writes" },
		{ io_is_mostly_tiny(&reads), "many tiny reads" },
		{ flushes >= IO_MANY && flushes >= writes.all.operations / 2,
		  "flushed after most writes" },
		{ io_file_totals(file, IO_OPEN).all.operations >= IO_MANY, "opened many times" },
		{ reads.all.bytes && 2 * file->bytes_again[IO_READ] >= reads.all.bytes,
		  "read again" },
		{ writes.all.bytes && 2 * file->bytes_again[IO_WRITE] >= writes.all.bytes,
		  "written again" },
		{ access_class_of(io->access, file) >= ACCESS_STRIDED &&
			  access_unaligned_share(io->access, file) > 0.5,
		  "unaligned" },
		{ skew.bytes > NOTABLE_SKEW, "shared unevenly" },
	};
	GString *text = g_string_new(NULL);

	if (!file->used_by_program)
		g_string_append(text, "the MPI library's own");
	for (size_t i = 0; file->used_by_program && i < G_N_ELEMENTS(patterns); i++)
		if (patterns[i].applies)
			g_string_append_printf(text, "%s%s", text->len ? ", " : "",
					       patterns[i].text);
	return g_string_free(text, !text->len);
}

static uint64_t time_on(const struct io_file *file)
{
	uint64_t time = 0;

	for (int kind = 0; kind < IO_KINDS; kind++)
		time += io_file_totals(file, kind).all.time;
	return time;
}

static void add_amounts(struct table *table, const struct io_amount *reads,
			const struct io_amount *writes)
{
	table_count(table, reads->bytes);
	table_count(table, writes->bytes);
	table_count(table, reads->operations);
	table_count(table, writes->operations);
}

#define AMOUNT_COLUMNS                                                                    \
	{ "bytes_read", "read", CELL_BYTES }, { "bytes_written", "written", CELL_BYTES }, \
		{ "reads", "reads", CELL_COUNT },                                         \
	{                                                                                 \
		"writes", "writes", CELL_COUNT                                            \
	}

static void add_offsets(struct table *table, const struct io *io, const struct io_file *file)
{
	uint64_t alignment = access_alignment(io->access, file);

	if (!alignment) {
		table_empty(table, 4);
		return;
	}
	table_count(table, alignment);
	table_number(table, access_unaligned_share(io->access, file));
	table_count(table, file->bytes_again[IO_READ]);
	table_count(table, file->bytes_again[IO_WRITE]);
}

static void add_file(struct table *table, const struct analysis *analysis,
		     const struct io_file *file)
{
	const struct trace *trace = analysis->parts.run->trace;
	const struct io *io = analysis->parts.io;
	struct io_amount reads = io_file_totals(file, IO_READ).all,
			 writes = io_file_totals(file, IO_WRITE).all;
	uint64_t bytes = reads.bytes + writes.bytes, time = time_on(file);
	struct skew skew = skew_of(trace, file);

	table_text(table, file->path);
	add_amounts(table, &reads, &writes);
	table_count(table, io_file_totals(file, IO_FLUSH).all.operations);
	table_count(table, io_file_totals(file, IO_OPEN).all.operations);
	table_count(table, io_file_failures(file));
	table_count(table, bytes / MAX(reads.operations + writes.operations, 1));
	table_time(table, time);
	table_number(table, (double)bytes / seconds_of(time));
	table_take_text(table, skew.slowest ? list_users(trace, file, MOST_RANGES) : NULL);
	table_take_text(table, describe_patterns(io, file, skew));
	table_text(table, access_class_key(access_class_of(io->access, file)));
	add_offsets(table, io, file);
	table_count(table, file->users ? file->users->len : 0);
	table_take_text(table, list_users(trace, file, SIZE_MAX));
	table_number(table, skew.time);
	table_number(table, skew.bytes);
	if (skew.slowest)
		catalogue_rank(table, analysis, skew.slowest);
	else
		table_empty(table, 1);
}

/* MPI's start-up reads hundreds of files, which must not bury the program's. */
static int programs_and_slowest_first(const void *left, const void *right)
{
	const struct io_file *a = *(struct io_file *const *)left,
			     *b = *(struct io_file *const *)right;

	if (a->used_by_program != b->used_by_program)
		return b->used_by_program - a->used_by_program;
	return (time_on(a) < time_on(b)) - (time_on(a) > time_on(b));
}

static bool is_used(const struct io_file *file)
{
	return file->layers[LAYER_SYSTEM] || file->layers[LAYER_BENEATH_MPI] ||
	       file->layers[LAYER_MPI];
}

static void fill_files(struct table *table, const struct analysis *analysis)
{
	const GPtrArray *all = analysis->parts.io->files.files;
	g_autoptr(GPtrArray) files = g_ptr_array_new();

	for (guint i = 0; i < all->len; i++)
		if (is_used(all->pdata[i]))
			g_ptr_array_add(files, all->pdata[i]);
	g_ptr_array_sort(files, programs_and_slowest_first);
	for (guint i = 0; i < MIN(files->len, table->limit); i++)
		add_file(table, analysis, files->pdata[i]);
	table->omitted = files->len - MIN(files->len, table->limit);
}

const struct table_kind files_table = {
	.name = "files",
	.title = "I/O by file",
	.columns =
		(const struct column[]){
			{ "path", "file", CELL_TEXT },
			AMOUNT_COLUMNS,
			{ "flushes", NULL, CELL_COUNT },
			{ "opens", NULL, CELL_COUNT },
			{ "failures", NULL, CELL_COUNT },
			{ "mean_bytes", "mean size", CELL_BYTES },
			{ "seconds", "time", CELL_SECONDS },
			{ "bytes_per_second", "bandwidth", CELL_RATE },
			{ NULL, "shared by", CELL_TEXT },
			{ "pattern", "pattern", CELL_TEXT },
			{ "access", "access", CELL_TEXT },
			{ "alignment_bytes", NULL, CELL_BYTES },
			{ "unaligned_share", NULL, CELL_SHARE },
			{ "bytes_read_again", NULL, CELL_BYTES },
			{ "bytes_written_again", NULL, CELL_BYTES },
			{ "processes", NULL, CELL_COUNT },
			{ "ranks", NULL, CELL_TEXT },
			{ "time_skew", "skew", CELL_SHARE },
			{ "bytes_skew", NULL, CELL_SHARE },
			{ "slowest_rank", NULL, CELL_INTEGER },
			{ 0 },
		},
	.fill = fill_files,
};

/* ---- Datasets and folders */

static void fill_datasets(struct table *table, const struct analysis *analysis)
{
	const GPtrArray *datasets = analysis->parts.io->datasets.all;

	for (guint i = 0; i < datasets->len; i++) {
		const struct dataset *dataset = datasets->pdata[i];
		struct io_amount both = dataset->amounts[IO_READ];

		io_amount_add(&both, dataset->amounts[IO_WRITE]);
		table_text(table, dataset->name);
		add_amounts(table, &dataset->amounts[IO_READ], &dataset->amounts[IO_WRITE]);
		table_count(table, dataset->failures);
		table_time(table, both.time);
		table_number(table, (double)both.bytes / seconds_of(both.time));
		table_count(table, dataset->processes);
		table_text(table, dataset->path);
	}
}

const struct table_kind datasets_table = {
	.name = "datasets",
	.title = "HDF5 datasets",
	.explanation = "Bytes before compression. What reached each file is under I/O by file.",
	.columns =
		(const struct column[]){
			{ "dataset", "dataset", CELL_TEXT },
			AMOUNT_COLUMNS,
			{ "failures", "failures", CELL_COUNT, .hides_zeros = true },
			{ "seconds", "time", CELL_SECONDS },
			{ "bytes_per_second", "bandwidth", CELL_RATE },
			{ "processes", "processes", CELL_COUNT },
			{ "path", "file", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_datasets,
	.order = "seconds",
};

static void fill_folders(struct table *table, const struct analysis *analysis)
{
	const GPtrArray *uses = analysis->parts.io->folders.uses;
	g_autoptr(GHashTable) by_folder = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < uses->len; i++) {
		const struct folder_use *use = uses->pdata[i];
		struct folder_use *sum = g_hash_table_lookup(by_folder, use->folder);

		if (!sum) {
			g_ptr_array_add(sums, sum = g_memdup(&(struct folder_use){ use->folder },
							     sizeof *sum));
			g_hash_table_insert(by_folder, (void *)use->folder, sum);
		}
		folder_use_add(sum, use);
	}
	for (guint i = 0; i < sums->len; i++) {
		const struct folder_use *sum = sums->pdata[i];

		table_text(table, sum->folder);
		table_count(table, sum->calls);
		table_count(table, sum->failures);
		table_time(table, sum->time);
	}
}

const struct table_kind folders_table = {
	.name = "folders",
	.title = "Metadata by folder",
	.explanation =
		"The program's calls that open, look up, make or remove what is directly in it.",
	.columns =
		(const struct column[]){
			{ "path", "folder", CELL_TEXT },
			{ "calls", "calls", CELL_COUNT },
			{ "failures", "failed", CELL_COUNT },
			{ "seconds", "time", CELL_SECONDS },
			{ 0 },
		},
	.fill = fill_folders,
	.order = "seconds",
	.is_detail = true,
};

/* ---- Sizes and bandwidth */

static void fill_io_sizes(struct table *table, const struct analysis *analysis)
{
	catalogue_sizes(table, analysis->parts.io->sizes, IO_DIRECTIONS);
}

const struct table_kind io_sizes_table = {
	.name = "io_sizes",
	.title = "I/O sizes",
	.columns =
		(const struct column[]){
			{ "up_to_bytes", "up to", CELL_BYTES },
			{ "reads", "reads", CELL_COUNT },
			{ "bytes_read", "read", CELL_BYTES },
			{ "writes", "writes", CELL_COUNT },
			{ "bytes_written", "written", CELL_BYTES },
			{ 0 },
		},
	.fill = fill_io_sizes,
	.is_short = true,
};

/* Where the rows are limited, each covers more of the run. */
static void fill_io_bandwidth(struct table *table, const struct analysis *analysis)
{
	const struct bandwidth *bandwidth = &analysis->parts.io->bandwidth;
	guint step = (BANDWIDTH_SLOTS - 1) / MIN(table->limit, BANDWIDTH_SLOTS) + 1;

	for (guint first = 0; first < BANDWIDTH_SLOTS; first += step) {
		guint end = MIN(first + step, BANDWIDTH_SLOTS);
		uint64_t bytes[IO_DIRECTIONS] = { 0 };

		for (guint slot = first; slot < end; slot++)
			for (int kind = 0; kind < IO_DIRECTIONS; kind++)
				bytes[kind] += bandwidth->bytes[slot][kind];
		if (!bytes[IO_READ] && !bytes[IO_WRITE])
			continue;
		table_time(table, bandwidth->begin + first * bandwidth->slot_length);
		table_time(table, bandwidth->begin + end * bandwidth->slot_length);
		for (int kind = 0; kind < IO_DIRECTIONS; kind++) {
			table_count(table, bytes[kind]);
			table_number(table,
				     (double)bytes[kind] /
					     seconds_of((end - first) * bandwidth->slot_length));
		}
	}
}

const struct table_kind io_bandwidth_table = {
	.name = "io_bandwidth",
	.title = "File bandwidth over time",
	.explanation = "Of all ranks together. Times without any I/O are left out.",
	.columns =
		(const struct column[]){
			{ "begin_seconds", "from", CELL_SECONDS },
			{ "end_seconds", "to", CELL_SECONDS },
			{ "bytes_read", NULL, CELL_BYTES },
			{ "read_bytes_per_second", "read", CELL_RATE },
			{ "bytes_written", NULL, CELL_BYTES },
			{ "written_bytes_per_second", "written", CELL_RATE },
			{ 0 },
		},
	.fill = fill_io_bandwidth,
};
