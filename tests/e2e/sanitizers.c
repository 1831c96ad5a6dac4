/* Programs that are built with a sanitizer run as they do untraced, whatever is recorded. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

/* Older runtimes cannot cope with how far newer kernels scatter mappings. */
#define RUN "setarch -R ./app"

static void assert_unharmed(const char *compiler, bool has_allocator)
{
	static const char *const options[] = { "", "--sample 2000 --callstacks", "--heap" };

	must_run("%s -O1 -g -pthread $PROGRAMS/observe/sanitized.cpp -o app", compiler);
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		struct outcome run = must_run("tracerun -f -o t %s " RUN, options[i]);

		cr_assert_str_eq(run.out, "ok\n");
		assert_lacks(run.err, "Sanitizer");
		assert_count(facts_calls(must_be_sound("t"), "pthread_join"), 2);
	}

	const char *report = must_run("tracerun report --format json --table all t").out;
	cr_assert_eq(strstr(report, "its heap is unknown") != NULL, has_allocator, "%s", report);
	cr_assert_eq(strstr(report, "churn() at ") == NULL, has_allocator, "%s", report);
}

#define SANITIZER_TESTS(name, library, has_allocator)                                         \
	Test(sanitizers, name##_shared)                                                       \
	{                                                                                     \
		assert_unharmed("g++ -fsanitize=" #name, has_allocator);                      \
	}                                                                                     \
	Test(sanitizers, name##_static)                                                       \
	{                                                                                     \
		assert_unharmed("g++ -fsanitize=" #name " -static-" #library, has_allocator); \
	}                                                                                     \
	Test(sanitizers, name##_by_clang)                                                     \
	{                                                                                     \
		assert_unharmed("clang++ -fsanitize=" #name, has_allocator);                  \
	}

SANITIZER_TESTS(address, libasan, true)
SANITIZER_TESTS(thread, libtsan, true)
SANITIZER_TESTS(leak, liblsan, true)
SANITIZER_TESTS(undefined, libubsan, false)
