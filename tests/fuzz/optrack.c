/* Any bytes, as a WiredTiger map and as a log, must give balanced calls in rising time. */
#include "tools/import/optrack_calls.h"
#include "tools/import/optrack_map.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

struct checker {
	GArray *stack;
	uint64_t now;
};

static void start_segment(void *data)
{
	struct checker *checker = data;

	g_assert_cmpuint(checker->stack->len, ==, 0);
	checker->now = 0;
}

static void enter(void *data, uint64_t ns, uint16_t function)
{
	struct checker *checker = data;

	g_assert_cmpuint(ns, >=, checker->now);
	checker->now = ns;
	g_array_append_val(checker->stack, function);
}

static void leave(void *data, uint64_t ns, uint16_t function, uint8_t inferred)
{
	struct checker *checker = data;
	unsigned depth = checker->stack->len;

	g_assert_cmpuint(ns, >=, checker->now);
	g_assert_true(depth && g_array_index(checker->stack, uint16_t, depth - 1) == function);
	checker->now = ns;
	g_array_set_size(checker->stack, depth - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct optrack_call_sink sink = { start_segment, enter, leave };
	const char *text = (const char *)bytes;
	g_autoptr(GPtrArray) map = optrack_map_parse("map", text, strnlen(text, size), NULL);
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint16_t));
	struct optrack_log *log = optrack_log_new("optrack.1.1");

	if (!map)
		map = g_ptr_array_new();
	log->map = map;
	if (optrack_log_start(log, fmemopen((void *)bytes, size, "r")))
		optrack_calls_read(log, &sink, &(struct checker){ stack });
	g_assert_cmpuint(stack->len, ==, 0);
	optrack_log_finish(log);
	optrack_log_free(log);
	return 0;
}
