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
		assert_lacks(run.err, "Sanitizer:");
		assert_count(facts_calls(must_be_sound("t"), "pthread_join"), 2);
	}

	const char *report = must_run("tracerun report --format json --table all t").out;
	cr_assert_eq(strstr(report, "its heap is unknown") != NULL, has_allocator, "%s", report);
	cr_assert_eq(strstr(must_run("tracerun report --table heap_sites t").out, "churn") == NULL,
		     has_allocator, "%s", report);
}

#define SANITIZER_TEST(name, compiler, has_allocator)     \
	Test(sanitizers, name)                            \
	{                                                 \
		assert_unharmed(compiler, has_allocator); \
	}

#define SANITIZER_TESTS(name, has_allocator)                                  \
	SANITIZER_TEST(name##_shared, "g++ -fsanitize=" #name, has_allocator) \
	SANITIZER_TEST(name##_by_clang, "clang++ -fsanitize=" #name, has_allocator)

SANITIZER_TESTS(address, true)
SANITIZER_TESTS(thread, true)
SANITIZER_TESTS(leak, true)
SANITIZER_TESTS(undefined, false)

/* GCC 12's static liblsan does not start on glibc 2.36, traced or not. */
SANITIZER_TEST(address_static, "g++ -fsanitize=address -static-libasan", true)
SANITIZER_TEST(thread_static, "g++ -fsanitize=thread -static-libtsan", true)
SANITIZER_TEST(undefined_static, "g++ -fsanitize=undefined -static-libubsan", false)

Test(sanitizers, valgrind_has_nothing_to_say)
{
	static const char *const tools[] = { "memcheck", "callgrind" };

	must_run("g++ -O1 -g -pthread $PROGRAMS/observe/sanitized.cpp -o app");
	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
		struct outcome run = must_run(
			"tracerun -f -o t valgrind -q --log-file=log --tool=%s ./app", tools[i]);

		cr_assert_str_eq(run.out, "ok\n");
		cr_assert_str_empty(must_run("cat log").out);
		assert_contains(run.err, "it was not sampled, since it ran under Valgrind");
		assert_count(facts_calls(must_be_sound("t"), "pthread_join"), 2);
	}
}

/* As Valgrind's own library does. */
Test(sanitizers, a_library_that_starts_before_libc_leaves_the_environment_whole)
{
	must_run("echo 'int nothing;' | gcc -shared -fPIC -Wl,-z,initfirst -x c - -o first.so");
	cr_assert_str_eq(must_run("KEPT=yes tracerun -o t sh -c 'LD_PRELOAD=$LD_PRELOAD:./first.so "
				  "printenv KEPT'")
				 .out,
			 "yes\n");
}
