/* Spools that users have kept must go on converting. This one is spelt out in numbers, so that no
 * change to the headers can change it too. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

static uint8_t spool[4 * 4096];
static size_t at;

static void put(uint64_t value, size_t size)
{
	memcpy(spool + at, &value, size);
	at += size;
}

static void put_text(const char *text, size_t size)
{
	for (size_t i = 0; text[i]; i++)
		spool[at + i] = (uint8_t)text[i];
	at += size;
}

static void put_word(uint64_t kind, uint64_t argument, uint32_t low)
{
	put(kind << 56 | argument << 32 | low, 8);
}

static void start_chunk(size_t offset, uint32_t kind, uint32_t stream)
{
	at = offset;
	put_text("CHNK", 4), put(4096, 4), put(kind, 4), put(stream, 4), put(0, 8), put(0, 8);
}

static void put_header(void)
{
	put_text("TRACERUN", 8), put(1, 4), put(4096, 4), put(sizeof spool, 8);
	put_text("node7", 72), put(1, 8), put(2, 8), put(4711, 4), put(1, 4);
	/* Flags, exited, with status 3, no error; the end's ticks; 5 events lost; the counter. */
	put(0, 4), put(1, 4), put(3, 4), put(0, 4), put(2001000, 8), put(5, 8), put(0, 4),
		put(0, 4);
	/* Two ticks a nanosecond. */
	put(1000, 8), put(0, 8), put(0, 8), put(2001000, 8), put(1000000, 8), put(1000000, 8);
	at = 244;
	put(4, 4);
	at = 512;
	put_text("app", 4);
}

static void put_definitions(void)
{
	start_chunk(4096, 2, 0);
	put_word(0x84, 2, 0), put(1, 4), put(0, 4), put(4711, 8); /* The main thread. */
	put_word(0x86, 11, 0), put(1, 8), at += 64, put_text("/gone/app", 16);
	put_word(0x87, 2, 0), put(1, 8), put(UINT64_C(1) << 48 | 0x1130, 8); /* A function. */
	put_word(0x88, 4, 0), put(2, 4), put(2, 2), put(1, 2), put_text("pthread_mutex_lock", 24);
	put_word(0x89, 3, 0), put(1, 4), put(1, 4), at += 16; /* Their points. */
	put_word(0x89, 3, 0), put(2, 4), put(2, 4), put(UINT64_C(1) << 48 | 0x1141, 8), at += 8;
	put_word(0x8a, 1, 0), put(2, 4), put(0, 4);            /* The call is throttled. */
	put_word(0x92, 3, 0), put(1, 8), put(0, 8), put(1, 8); /* A lock. */
}

Test(stored_spools, version_1_converts_whole)
{
	put_header();
	put_definitions();
	start_chunk(8192, 1, 1);
	put_word(4, 1, 3000), put_word(4, 2, 5000);
	put_word(0x92, 1, 7000), put(1, 4), put(1, 4), put_word(5, 2, 7000);
	put_word(0x10, 1, 8000), put_word(5, 1, 9000);
	start_chunk(12288, 3, 1);
	put(42, 8);

	must_run("mkdir -p trace/raw");
	cr_assert(g_file_set_contents("trace/raw/node7-4711-0.spool", (char *)spool, sizeof spool,
				      NULL));
	must_run("tracerun convert trace");

	struct facts *facts = must_be_sound("trace");
	cr_assert_str_eq(facts_timeline(facts, 0), "app+0x1130{pthread_mutex_lock}");
	assert_count(facts_tally(facts->call_sites, "pthread_mutex_lock from app+0x1140"), 1);
	assert_count(facts_tally(facts->counted_calls, "pthread_mutex_lock"), 42);
	assert_count(facts_records(facts, "Thread*Lock"), 2);
	cr_assert_str_eq(facts_process(facts, 0)->name, "app (4711)");
	cr_assert_str_eq(facts_process_property(facts, "TRACERUN::END"), "exited with status 3");
	cr_assert_str_eq(facts_process_property(facts, "TRACERUN::LOST_EVENTS"), "5");
	cr_assert_float_eq(facts->seconds, 0.001, 1e-9);
}
