/* Damaged spools give all that can be read of them, as a sound archive. */
#include "shim/format/mpi.h"
#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tests/support/spools/builder.h"
#include "tests/support/spools/fabricate.h"
#include "tools/spool/reader.h"

#include <criterion/redirect.h>

#define SPOOL "trace/raw/host-1-0.spool"

static void set_up(void)
{
	must_run("mkdir -p trace/raw");
	cr_redirect_stderr();
}

TestSuite(damage, .init = set_up, .timeout = 120);

static void must_convert_soundly(const char *folder, unsigned seed)
{
	g_autofree char *broken = fabricate_archive(folder);

	cr_assert_str_empty(broken, "seed %u: %s", seed, broken);
}

Test(damage, random_records_convert_to_a_sound_archive)
{
	for (unsigned seed = 1; seed <= 100; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		uint8_t script[8000];

		for (size_t i = 0; i < sizeof script; i++)
			script[i] = g_rand_int(random);
		fabricate_spools("trace", script, g_rand_int_range(random, 0, sizeof script));
		must_convert_soundly("trace", seed);
	}
}

/* Enters and leaves in any order, on three threads. Returns the offset at which each enter ends. */
static GArray *build_calls(struct spool_builder *builder, unsigned seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	GArray *ends = g_array_new(FALSE, FALSE, sizeof(size_t));

	builder_start(builder, 1, 0, BUILDER_STREAMS - 1);
	for (int i = 0; i < 4000; i++) {
		unsigned stream = g_rand_int_range(random, 1, BUILDER_STREAMS);
		unsigned kind = g_rand_boolean(random) ? EVENT_ENTER : EVENT_LEAVE;
		uint32_t point = g_rand_int_range(random, 1, BUILDER_POINTS + 1);
		size_t end = builder_word(builder, stream, kind, point);

		if (kind == EVENT_ENTER)
			g_array_append_val(ends, end);
	}
	return ends;
}

Test(damage, a_spool_cut_anywhere_keeps_every_call_before_the_cut)
{
	for (unsigned seed = 1; seed <= 60; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct spool_builder builder;
		g_autoptr(GArray) ends = build_calls(&builder, seed);
		size_t cut = g_rand_int_range(random, SPOOL_UNIT, (int)builder.bytes->len),
		       kept = 0;

		for (unsigned i = 0; i < ends->len; i++)
			kept += g_array_index(ends, size_t, i) <= cut;
		builder_save(&builder, SPOOL, cut);
		builder_clear(&builder);
		must_convert_soundly("trace/raw", seed);

		struct facts *facts = facts_read("trace/raw");
		cr_assert_eq(facts_calls(facts, "*"), kept, "seed %u: %lu calls, not %zu", seed,
			     facts_calls(facts, "*"), kept);
		facts_free(facts);
	}
}

/* The first two changes fall among the header's fields. */
static void corrupt(const char *path, const char *contents, size_t size, GRand *random)
{
	g_autofree char *copy = g_memdup2(contents, size);

	for (int changed = 0; changed < 12;) {
		size_t at = g_rand_int_range(random, 16, changed < 2 ? 256 : (int)size);

		if (copy[at] || changed < 2) {
			copy[at] = (char)g_rand_int(random);
			changed++;
		}
	}

	FILE *file = fopen(path, "w");
	cr_assert(file && fwrite(copy, 1, size, file) == size && !fclose(file));
}

Test(damage, a_real_spool_with_bytes_changed_converts_to_a_sound_archive)
{
	must_run("gcc -finstrument-functions $PROGRAMS/cases/io_async.c -pthread -laio -o app && "
		 "tracerun --keep-raw -o real ./app");

	g_autoptr(GPtrArray) spools = spool_list("real/raw");
	g_autofree char *contents = NULL;

	cr_assert(spools->len);
	must_run("cp %s " SPOOL " && truncate -s '<1M' " SPOOL,
		 (char *)spools->pdata[spools->len - 1]);
	cr_assert(g_file_get_contents(SPOOL, &contents, NULL, NULL));
	for (unsigned seed = 1; seed <= 60; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);

		corrupt(SPOOL, contents, ((struct spool_header *)contents)->used, random);
		must_convert_soundly("trace/raw", seed);
	}
}

Test(damage, a_wrong_world_size_does_not_invent_thousands_of_ranks)
{
	struct mpi_world_definition world = { .size = 65538 };
	struct spool_builder builder;

	builder_start(&builder, 1, 0, BUILDER_STREAMS - 1);
	builder_record(&builder, 0, DEFINE_MPI_WORLD, &world, sizeof world);
	builder_save(&builder, SPOOL, SIZE_MAX);
	must_convert_soundly("trace/raw", 0);
	assert_count(facts_read("trace/raw")->processes->len, 1);
}

/* Converts a job of one whole spool, with one call, and another that `damage` then spoils. */
static char *convert_beside_whole_spool(const char *damage)
{
	struct spool_builder builder;

	for (uint32_t pid = 1; pid <= 2; pid++) {
		g_autofree char *path = g_strdup_printf("trace/raw/host-%u-0.spool", pid);

		builder_start(&builder, pid, 0, BUILDER_STREAMS - 1);
		builder_word(&builder, 1, EVENT_ENTER, 2 * pid);
		builder_save(&builder, path, SIZE_MAX);
		builder_clear(&builder);
	}
	must_run("spool=" SPOOL
		 "; poke() { printf $2 | dd of=$spool bs=1 seek=$1 conv=notrunc; }; %s",
		 damage);

	struct outcome outcome = shell_run("tracerun convert trace");
	cr_assert_leq(outcome.status, 1, "%s", outcome.err);
	assert_count(facts_calls(must_be_sound("trace"), "call4"), 1);
	assert_contains(outcome.err, "host-1-0.spool");
	must_run("test -e " SPOOL);
	return outcome.err;
}

Test(damage, a_truncated_spool_is_named_and_kept)
{
	assert_contains(convert_beside_whole_spool("truncate -s 5000 $spool"), "cut short");
}

Test(damage, a_spool_cut_within_its_header_is_named_and_kept)
{
	assert_contains(convert_beside_whole_spool("truncate -s 100 $spool"), "cut short");
}

Test(damage, a_broken_chunk_is_named_and_kept)
{
	assert_contains(convert_beside_whole_spool("poke 8192 junk"), "broken chunk");
}

Test(damage, a_newer_spool_asks_for_a_newer_tracerun)
{
	assert_contains(convert_beside_whole_spool("poke 8 '\\143'"), "format version 99");
}

Test(damage, a_file_that_is_no_spool_is_named_and_kept)
{
	assert_contains(convert_beside_whole_spool("seq 5000 >$spool"), "is no spool");
}

Test(damage, a_fifo_in_place_of_a_spool_does_not_hang_the_converter)
{
	assert_contains(convert_beside_whole_spool("rm $spool; mkfifo $spool"), "cannot read");
}
