/* Tables of messages and of I/O. */
#include "tools/report/catalogue.h"

#include "tools/analyse/io/io.h"
#include "tools/analyse/waits/traffic.h"
#include "tools/base/collections.h"

static int by_sender_and_receiver(const void *left, const void *right)
{
	const struct traffic_link *a = left, *b = right;

	return a->sender != b->sender ? a->sender->rank - b->sender->rank
				      : a->receiver->rank - b->receiver->rank;
}

static void fill_messages(struct table *table, const struct analysis *analysis)
{
	g_autoptr(GList) links = g_list_sort(g_hash_table_get_keys(analysis->parts.traffic->links),
					     by_sender_and_receiver);

	for (const GList *at = links; at; at = at->next) {
		const struct traffic_link *link = at->data;

		catalogue_rank(table, analysis, link->sender);
		catalogue_rank(table, analysis, link->receiver);
		table_count(table, link->messages);
		table_count(table, link->bytes);
	}
}

const struct table_kind messages_table = {
	.name = "messages",
	.title = "Message matrix",
	.columns =
		(const struct column[]){
			{ "sender", "from rank", CELL_INTEGER },
			{ "receiver", "to rank", CELL_INTEGER },
			{ "messages", "messages", CELL_COUNT },
			{ "bytes", "volume", CELL_BYTES },
			{ 0 },
		},
	.fill = fill_messages,
	.order = "bytes",
};

/* `buckets` holds `series` histograms, which become pairs of columns. */
static void add_sizes(struct table *table, const struct size_bucket (*buckets)[SIZE_BUCKETS],
		      int series)
{
	for (unsigned bucket = 0; bucket < SIZE_BUCKETS; bucket++) {
		uint64_t count = 0;

		for (int i = 0; i < series; i++)
			count += buckets[i][bucket].count;
		if (!count)
			continue;
		if (bucket < SIZE_BUCKETS - 1)
			table_count(table, sizes_limit(bucket));
		else
			table_empty(table, 1);
		for (int i = 0; i < series; i++) {
			table_count(table, buckets[i][bucket].count);
			table_count(table, buckets[i][bucket].bytes);
		}
	}
}

static void fill_message_sizes(struct table *table, const struct analysis *analysis)
{
	add_sizes(table, &analysis->parts.traffic->sizes, 1);
}

const struct table_kind message_sizes_table = {
	.name = "message_sizes",
	.title = "Message sizes",
	.columns =
		(const struct column[]){
			{ "up_to_bytes", "up to", CELL_BYTES },
			{ "messages", "messages", CELL_COUNT },
			{ "bytes", "volume", CELL_BYTES },
			{ 0 },
		},
	.fill = fill_message_sizes,
	.is_short = true,
};

static char *describe_patterns(const struct io_file *file)
{
	struct io_totals reads = io_file_totals(file, IO_READ),
			 writes = io_file_totals(file, IO_WRITE);
	uint64_t flushes = io_file_totals(file, IO_FLUSH).operations;
	const char *patterns[IO_KINDS + 1] = { 0 };
	size_t count = 0;

	if (!file->used_by_program)
		return g_strdup("the MPI library's own");
	if (io_is_mostly_tiny(&writes))
		patterns[count++] = "many tiny writes";
	if (io_is_mostly_tiny(&reads))
		patterns[count++] = "many tiny reads";
	if (flushes >= IO_MANY && flushes >= writes.operations / 2)
		patterns[count++] = "flushed after most writes";
	if (io_file_totals(file, IO_OPEN).operations >= IO_MANY)
		patterns[count++] = "opened many times";
	return count ? g_strjoinv(", ", (char **)patterns) : NULL;
}

static uint64_t time_on(const struct io_file *file)
{
	uint64_t time = 0;

	for (int kind = 0; kind < IO_KINDS; kind++)
		time += io_file_totals(file, kind).time;
	return time;
}

static void add_file(struct table *table, const struct io_file *file)
{
	struct io_totals reads = io_file_totals(file, IO_READ),
			 writes = io_file_totals(file, IO_WRITE);
	uint64_t bytes = reads.bytes + writes.bytes,
		 transfers = reads.operations + writes.operations;
	uint64_t time = time_on(file);

	table_text(table, file->path);
	table_count(table, reads.bytes);
	table_count(table, writes.bytes);
	table_count(table, reads.operations);
	table_count(table, writes.operations);
	table_count(table, io_file_totals(file, IO_FLUSH).operations);
	table_count(table, io_file_totals(file, IO_OPEN).operations);
	table_count(table, io_file_failures(file));
	table_count(table, bytes / MAX(transfers, 1));
	table_time(table, time);
	table_number(table, (double)bytes / seconds_of(time));
	table_take_text(table, describe_patterns(file));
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

static void fill_files(struct table *table, const struct analysis *analysis)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new();

	list_extend(files, analysis->parts.io->files);
	g_ptr_array_sort(files, programs_and_slowest_first);
	for (guint i = 0; i < files->len; i++)
		add_file(table, files->pdata[i]);
}

const struct table_kind files_table = {
	.name = "files",
	.title = "I/O by file",
	.columns =
		(const struct column[]){
			{ "path", "file", CELL_TEXT },
			{ "bytes_read", "read", CELL_BYTES },
			{ "bytes_written", "written", CELL_BYTES },
			{ "reads", "reads", CELL_COUNT },
			{ "writes", "writes", CELL_COUNT },
			{ "flushes", NULL, CELL_COUNT },
			{ "opens", NULL, CELL_COUNT },
			{ "failures", NULL, CELL_COUNT },
			{ "mean_bytes", "mean size", CELL_BYTES },
			{ "seconds", "time", CELL_SECONDS },
			{ "bytes_per_second", "bandwidth", CELL_RATE },
			{ "pattern", "pattern", CELL_TEXT },
			{ 0 },
		},
	.fill = fill_files,
};

static void fill_io_sizes(struct table *table, const struct analysis *analysis)
{
	add_sizes(table, analysis->parts.io->sizes, G_N_ELEMENTS(analysis->parts.io->sizes));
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
