#include "tools/analyse/io/access.h"

#include <math.h>

enum {
	/* Access is sequential unless more than one transfer in so many jumps. */
	TRANSFERS_PER_JUMP = 5,
	/* A thread may jump so often to find its part, or to mend a header. */
	FREE_JUMPS = 4,
	OFFSETS_PER_STRAY = 10,
};

/* Where one thread last was, in one direction. */
struct cursor {
	uint32_t round, free_jumps;
	uint64_t offset, end;
	uint64_t gaps[2], stride; /* The latest. Arrays of more dimensions have several. */
};

struct pattern {
	uint64_t transfers, strides, jumps;
	uint64_t by_alignment[ACCESS_ALIGNMENT_BITS + 1];
	struct cursor cursors[IO_DIRECTIONS];
};

struct position {
	uint64_t offset;
	uint32_t round;
};

struct access {
	GPtrArray *patterns;        /* By file; NULL for one without transfers. */
	struct position *positions; /* By handle. */
	uint32_t round;             /* Positions and cursors of other rounds are stale. */
};

struct access *access_new(const struct trace *trace)
{
	struct access access = { g_ptr_array_new_with_free_func(g_free),
				 g_new0(struct position, trace->io_handles->len), 1 };

	return g_memdup(&access, sizeof access);
}

void access_free(struct access *access)
{
	g_ptr_array_unref(access->patterns);
	g_free(access->positions);
	g_free(access);
}

void access_forget_positions(struct access *access)
{
	access->round++;
}

void access_move(struct access *access, const struct io_handle *handle, uint64_t position)
{
	access->positions[handle->index] = (struct position){ position, access->round };
}

void access_locate(struct access *access, struct io_operation *transfer)
{
	struct position *position = &access->positions[transfer->handle->index];

	if (transfer->offset != UNKNOWN || position->round != access->round ||
	    position->offset == UNKNOWN || io_handle_is(transfer->handle, "MPI-IO"))
		return;
	transfer->offset = position->offset;
	position->offset += transfer->bytes;
}

static struct pattern *pattern_of(struct access *access, const struct io_file *file)
{
	if (file->index >= access->patterns->len)
		g_ptr_array_set_size(access->patterns, (int)file->index + 1);

	void **pattern = &access->patterns->pdata[file->index];
	return *pattern = *pattern ?: g_new0(struct pattern, 1);
}

/* To go back to the start, or to do the same again, is no jump. */
static bool follow(struct pattern *pattern, struct cursor *cursor, uint64_t offset)
{
	uint64_t gap = offset - cursor->end, stride = offset - cursor->offset;

	if (!gap || !offset || !stride)
		return false;

	bool is_regular =
		gap == cursor->gaps[0] || gap == cursor->gaps[1] || stride == cursor->stride;
	if (is_regular)
		pattern->strides++;
	else if (cursor->free_jumps)
		cursor->free_jumps--;
	else
		pattern->jumps++;
	if (gap != cursor->gaps[0]) {
		cursor->gaps[1] = cursor->gaps[0];
		cursor->gaps[0] = gap;
	}
	cursor->stride = stride;
	return is_regular;
}

bool access_add(struct access *access, const struct io_operation *transfer)
{
	/* Without a position or a seek, each transfer of the system's goes on from the last. */
	if (transfer->offset == UNKNOWN) {
		if (!io_handle_is(transfer->handle, "MPI-IO"))
			pattern_of(access, transfer->file)->transfers++;
		return false;
	}

	struct pattern *pattern = pattern_of(access, transfer->file);
	struct cursor *cursor = &pattern->cursors[transfer->kind];
	bool is_strided = transfer->is_scattered;

	pattern->transfers++;
	pattern->by_alignment[__builtin_ctzll(transfer->offset | 1 << ACCESS_ALIGNMENT_BITS)]++;
	pattern->strides += is_strided;
	if (cursor->round != access->round)
		*cursor = (struct cursor){ access->round, FREE_JUMPS };
	else if (!is_strided)
		is_strided = follow(pattern, cursor, transfer->offset);
	cursor->offset = transfer->offset;
	cursor->end = transfer->offset + transfer->bytes;
	return is_strided;
}

static const struct pattern *find(const struct access *access, const struct io_file *file)
{
	static const struct pattern none;

	return (file->index < access->patterns->len ? access->patterns->pdata[file->index] : NULL)
		       ?: &none;
}

enum access_class access_class_of(const struct access *access, const struct io_file *file)
{
	const struct pattern *pattern = find(access, file);

	if (!pattern->transfers)
		return ACCESS_NOT_KNOWN;
	if ((pattern->strides + pattern->jumps) * TRANSFERS_PER_JUMP <= pattern->transfers)
		return ACCESS_SEQUENTIAL;
	return pattern->strides >= pattern->jumps ? ACCESS_STRIDED : ACCESS_RANDOM;
}

const char *access_class_key(enum access_class class)
{
	static const char *const keys[] = { NULL, "sequential", "strided", "random" };

	return keys[class];
}

/* How many offsets are no multiple of 2 to the power of `bits`. */
static uint64_t count_below(const struct pattern *pattern, int bits)
{
	uint64_t count = 0;

	while (bits--)
		count += pattern->by_alignment[bits];
	return count;
}

uint64_t access_alignment(const struct access *access, const struct io_file *file)
{
	const struct pattern *pattern = find(access, file);
	uint64_t known = count_below(pattern, ACCESS_ALIGNMENT_BITS + 1);
	int bits = ACCESS_ALIGNMENT_BITS;

	while (count_below(pattern, bits) * OFFSETS_PER_STRAY > known)
		bits--;
	return known ? UINT64_C(1) << bits : 0;
}

double access_unaligned_share(const struct access *access, const struct io_file *file)
{
	const struct pattern *pattern = find(access, file);
	uint64_t known = count_below(pattern, ACCESS_ALIGNMENT_BITS + 1);

	return known ? (double)count_below(pattern, ACCESS_PAGE_BITS) / (double)known : NAN;
}

void access_share(struct access *access, struct share *share, const GPtrArray *files)
{
	for (guint i = 0; i < files->len; i++) {
		struct pattern part;

		delivery_next(&share->delivery, find(access, files->pdata[i]), &part, sizeof part);
		if (!share_receives(share) || !part.transfers)
			continue;

		struct pattern *pattern = pattern_of(access, files->pdata[i]);
		pattern->transfers += part.transfers;
		pattern->strides += part.strides;
		pattern->jumps += part.jumps;
		for (int bits = 0; bits <= ACCESS_ALIGNMENT_BITS; bits++)
			pattern->by_alignment[bits] += part.by_alignment[bits];
	}
}
