#include "shim/pack.h"
#include "tests/support/expect.h"
#include "tools/spool/unpack.h"

enum {
	SIZE = 8 * SPOOL_UNIT,
	WORDS = SIZE / 8,
	ROOM = 10 * SPOOL_UNIT,
};

/* A loop of `period` words whose times advance, with one word in `noise` at random. */
static uint64_t *make_buffer(GRand *random, unsigned period, unsigned noise)
{
	uint64_t *words = g_new(uint64_t, WORDS);

	for (unsigned i = 0; i < WORDS; i++)
		words[i] =
			i < period || g_rand_int(random) % noise == 0
				? (uint64_t)g_rand_int(random) << 32 | g_rand_int(random)
				: (words[i - period] & ~(uint64_t)UINT32_MAX) |
					  (uint32_t)(words[i - period] + g_rand_int(random) % 200);
	*(struct chunk_header *)words =
		(struct chunk_header){ CHUNK_MAGIC, SIZE, CHUNK_BUFFER, 3, 9 };
	return words;
}

static struct packed_header *pack(const uint64_t *words, uint32_t room)
{
	struct packed_header *packed = g_malloc0(room);

	packed->chunk.size = room;
	if (!pack_buffer(packed, (const struct chunk_header *)words, SPOOL_UNIT))
		g_clear_pointer(&packed, g_free);
	return packed;
}

Test(packing, gives_back_every_word)
{
	g_autofree uint64_t *unpacked = g_new(uint64_t, WORDS);

	for (guint32 seed = 1; seed <= 200; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autofree uint64_t *words = make_buffer(random, 1 + seed % 80, 1 << seed % 13);
		g_autofree struct packed_header *packed = pack(words, packing_bound(SIZE));

		cr_assert(packed && unpack_is_sound(packed, packed->chunk.filled));
		cr_assert(unpack_chunk(unpacked, packed, packed->chunk.filled));
		cr_assert_arr_eq(unpacked, words, SIZE, "seed %u", seed);
		assert_count(packed->chunk.sequence, 9);
	}
}

Test(packing, finds_the_length_of_a_loop)
{
	for (unsigned period = 1; period <= PACKING_LONGEST_LAG; period++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(period);
		g_autofree uint64_t *words = make_buffer(random, period, UINT32_MAX);
		g_autofree struct packed_header *packed = pack(words, ROOM);

		assert_count(packed->lag, period);
		cr_assert_lt(packed->chunk.filled, SIZE / 6);
	}
}

Test(packing, refuses_a_chunk_that_is_too_small)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree uint64_t *words = make_buffer(random, 1, 1);

	cr_assert_null(pack(words, SIZE));
}

Test(packing, a_lost_sector_is_noticed_and_what_precedes_it_is_kept)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	g_autofree uint64_t *words = make_buffer(random, 7, 100),
			    *unpacked = g_new(uint64_t, WORDS);
	size_t kept_before = 0;

	for (size_t lost = 512;; lost += 512) {
		g_autofree struct packed_header *packed = pack(words, ROOM);
		size_t kept = 0;

		if (lost >= packed->chunk.filled)
			break;
		memset((char *)packed + lost, 0, 512);
		cr_assert_not(unpack_chunk(unpacked, packed, ROOM));
		while (kept < WORDS && unpacked[kept] == words[kept])
			kept++;
		cr_assert_gt(kept, kept_before);
		for (kept_before = kept; kept < WORDS; kept++)
			cr_assert_eq(unpacked[kept], 0);
	}
	cr_assert_gt(kept_before, WORDS * 0.9);
}

Test(packing, changed_bytes_are_never_followed_out_of_the_chunk)
{
	for (guint32 seed = 1; seed <= 300; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autofree uint64_t *words = make_buffer(random, 2, 50);
		g_autofree struct packed_header *whole = pack(words, ROOM);
		size_t size = (size_t)g_rand_int_range(random, 1, (int)whole->chunk.filled);
		g_autofree uint8_t *bytes = g_memdup2(whole, size);
		const struct packed_header *cut = (const void *)bytes;

		for (int i = 0; i < 4; i++)
			bytes[g_rand_int(random) % (i ? size : MIN(size, sizeof *cut))] ^=
				1 << seed % 8;
		if (!unpack_is_sound(cut, size) || cut->chunk.filled <= size)
			continue;

		g_autofree uint64_t *unpacked = g_malloc(cut->unpacked_size);
		cr_assert_not(unpack_chunk(unpacked, cut, size), "seed %u", seed);
	}
}

/* Stored spools must stay readable, so this has the bytes of format 2 written out. */
Test(packing, the_stored_form_is_fixed)
{
	struct {
		struct packed_header header;
		uint8_t blocks[SPOOL_UNIT / 8 / 16 + 3 * 16 + 1];
	} stored = { { { .filled = sizeof stored.header + sizeof stored.blocks }, SPOOL_UNIT, 2 } };
	uint64_t words[SPOOL_UNIT / 8];

	memset(stored.blocks, 0xff, sizeof stored.blocks);
	/* The fourth block has plane 7, and the fifth planes 0 and 7. */
	memset(stored.blocks + 3, 0, 1 + 16 + 1 + 2 * 16);
	stored.blocks[3] = 0x7f;
	stored.blocks[4 + 14] = 4;
	stored.blocks[20] = 0x7e;
	stored.blocks[21] = 200;
	stored.blocks[21 + 2] = 100;
	stored.blocks[21 + 16 + 2] = 1;

	cr_assert(unpack_chunk(words, &stored.header, sizeof stored));
	assert_count(words[62], UINT64_C(4) << 56);
	assert_count(words[64], UINT64_C(4) << 56 | 200);
	assert_count(words[65], 0);
	assert_count(words[66], UINT64_C(5) << 56 | 300);
	assert_count(words[510], words[66]);
}
