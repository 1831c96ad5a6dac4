#include "tools/analyse/io/repeats.h"

enum {
	OPEN_EXTENTS = 64 /* So many files may be gone through in turns, and still join up. */
};

/* Transfers of one process at one site, each of which starts where the last has ended. */
struct extent {
	struct sort_key key; /* The file and the direction, and the offset. */
	struct io_amount amount;
	uint32_t process, site;
};

struct repeats {
	struct sorter *extents;
	struct extent open[OPEN_EXTENTS];
};

/* How far the extents of one file and direction have reached. */
struct reach {
	uint64_t major, end;
};

struct repeats *repeats_new(void)
{
	struct repeats *repeats = g_new0(struct repeats, 1);

	repeats->extents = sorter_new(sizeof(struct extent));
	return repeats;
}

void repeats_free(struct repeats *repeats)
{
	sorter_free(repeats->extents);
	g_free(repeats);
}

static void close_extent(struct repeats *repeats, struct extent *extent)
{
	if (extent->amount.bytes)
		sorter_add(repeats->extents, extent);
	extent->amount = (struct io_amount){ 0 };
}

static void close_all(struct repeats *repeats)
{
	for (int i = 0; i < OPEN_EXTENTS; i++)
		close_extent(repeats, &repeats->open[i]);
}

void repeats_add(struct repeats *repeats, const struct io_operation *transfer,
		 const struct process *process, const struct io_site *site)
{
	uint64_t major = (uint64_t)transfer->file->index * IO_DIRECTIONS + transfer->kind;
	struct extent *extent = &repeats->open[major % OPEN_EXTENTS];

	if (extent->key.major != major ||
	    extent->key.minor + extent->amount.bytes != transfer->offset ||
	    extent->process != process->index || extent->site != site->index) {
		close_extent(repeats, extent);
		*extent = (struct extent){ { major, transfer->offset },
					   .process = process->index,
					   site->index };
	}
	io_amount_add(&extent->amount,
		      (struct io_amount){ 1, transfer->bytes,
					  transfer->moment.end - transfer->moment.begin });
}

/* Returns how many of the extent's bytes had been reached before. */
static uint64_t extend(struct reach *reach, const struct extent *extent)
{
	uint64_t before = reach->major == extent->key.major ? reach->end : 0;
	uint64_t end = extent->key.minor + extent->amount.bytes;

	*reach = (struct reach){ extent->key.major, MAX(before, end) };
	return CLAMP(before, extent->key.minor, end) - extent->key.minor;
}

static void charge(struct io_site *site, const struct extent *extent, uint64_t bytes)
{
	double share = (double)bytes / (double)extent->amount.bytes;

	io_amount_add(&site->again,
		      (struct io_amount){ (uint64_t)(share * (double)extent->amount.operations),
					  bytes, (uint64_t)(share * (double)extent->amount.time) });
}

bool repeats_finish(struct repeats *repeats, const struct io_files *files,
		    const struct trace *trace, GError **error)
{
	g_autofree struct reach *of_process = g_new0(struct reach, trace->processes->len);
	struct reach of_all = { 0 };

	close_all(repeats);
	for (const struct extent *extent; (extent = sorter_next(repeats->extents));) {
		struct io_file *file = files->files->pdata[extent->key.major / IO_DIRECTIONS];
		enum io_kind kind = extent->key.major % IO_DIRECTIONS;
		uint64_t own = extend(&of_process[extent->process], extent);

		file->bytes_again[kind] += extend(&of_all, extent);
		if (own && kind == IO_READ && file->last_write < file->first_read)
			charge(files->sites->pdata[extent->site], extent, own);
	}
	return sorter_check(repeats->extents, error);
}

void repeats_share(struct repeats *repeats, struct share *share, const GPtrArray *files,
		   const GPtrArray *sites)
{
	struct extent extent;

	close_all(repeats);
	while (delivery_next_of(&share->delivery, repeats->extents, &extent, sizeof extent)) {
		if (!share_receives(share))
			continue;

		const struct io_file *file = files->pdata[extent.key.major / IO_DIRECTIONS];
		extent.key.major =
			(uint64_t)file->index * IO_DIRECTIONS + extent.key.major % IO_DIRECTIONS;
		extent.site = ((const struct io_site *)sites->pdata[extent.site])->index;
		sorter_add(repeats->extents, &extent);
	}
}
