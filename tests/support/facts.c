/* The parts of facts.h that fail a test. The rest, in facts/, needs no Criterion. */
#include "tests/support/facts.h"

#include <criterion/criterion.h>

static struct facts *read_sound(const char *trace, bool allow_unfinished)
{
	struct facts *facts = facts_read(trace);
	const char *broken = facts_broken_rules(facts, allow_unfinished);

	cr_assert(!*broken, "%s is not sound:\n%s", trace, broken);
	return facts;
}

struct facts *must_be_sound(const char *trace)
{
	return read_sound(trace, false);
}

struct facts *must_be_sound_if_unfinished(const char *trace)
{
	return read_sound(trace, true);
}

struct facts_process *facts_process(const struct facts *facts, unsigned index)
{
	cr_assert_lt(index, facts->processes->len, "only %u processes", facts->processes->len);
	return facts->processes->pdata[index];
}

struct facts_location *facts_location(const struct facts *facts, unsigned index)
{
	cr_assert_lt(index, facts->locations->len, "only %u locations", facts->locations->len);
	return facts->locations->pdata[index];
}
