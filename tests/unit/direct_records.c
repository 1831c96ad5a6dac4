#include "tests/support/expect.h"
#include "tools/otf2/write/archive.h"
#include "tools/otf2/write/direct.h"

enum {
	RECORDS = 300000 /* A dozen of the library's chunks. */
};

static OTF2_RegionRef any_region(GRand *random)
{
	static const OTF2_RegionRef edges[] = { 0,       1,        0xff,      0x100,     0xffff,
						0x10000, 0xffffff, 0x1000000, UINT32_MAX };

	return g_rand_boolean(random) ? edges[g_rand_int(random) % G_N_ELEMENTS(edges)]
				      : g_rand_int(random) >> g_rand_int(random) % 32;
}

/* Returns how many records were written without the library. */
static uint64_t write_both_ways(OTF2_EvtWriter *library, OTF2_EvtWriter *direct, guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct direct_run run = direct_begin(direct);
	OTF2_TimeStamp time = 0;
	uint64_t bypassed = 0;

	for (int i = 0; i < RECORDS; i++) {
		OTF2_RegionRef region = any_region(random);
		bool enters = g_rand_boolean(random);

		time += i < 5 || g_rand_int(random) % 4 == 0 ? 0 : g_rand_int(random);
		(enters ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(library, NULL, time, region);
		direct_put(&run, enters ? DIRECT_ENTER : DIRECT_LEAVE, time, region);
		bypassed += run.events > 0;
		if (g_rand_int(random) % 100)
			continue;

		time += g_rand_boolean(random);
		direct_end(run);
		OTF2_EvtWriter_ThreadReleaseLock(library, NULL, time, 0, region, 1);
		OTF2_EvtWriter_ThreadReleaseLock(direct, NULL, time, 0, region, 1);
		run = direct_begin(direct);
	}
	direct_end(run);
	return bypassed;
}

Test(archive_direct_records, are_the_librarys_byte_for_byte)
{
	shell_scratch();
	for (guint32 seed = 1; seed <= 5; seed++) {
		struct archive *archive = archive_open("out", NULL, NULL);
		OTF2_EvtWriter *library = archive_events_open(archive, 0);
		OTF2_EvtWriter *direct = archive_events_open(archive, 1);
		uint64_t bypassed = write_both_ways(library, direct, seed);

		assert_count(archive_events_close(archive, direct),
			     archive_events_close(archive, library));
		archive_definitions(archive, (struct archive_clock){ 1000 });
		cr_assert(archive_commit(archive, NULL));
		must_run("cmp out/traces/0.evt out/traces/1.evt");
		if (OTF2_VERSION_MAJOR == 3 && OTF2_VERSION_MINOR == 0)
			cr_assert_gt(bypassed, RECORDS * 0.9);
	}
}
