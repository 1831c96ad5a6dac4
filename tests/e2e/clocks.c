/* Generated jobs whose hosts' clocks differ and drift. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"
#include "tests/support/spools/cluster.h"
#include "tools/otf2/vocabulary.h"

struct alignment {
	const char *summary;
	uint64_t error;   /* The furthest that a rank's send is from rank 0's in the same round. */
	uint64_t claimed; /* The largest uncertainty in the archive. */
};

static const char largest_error[] =
	"$1 == \"MPI_SEND\" { time[$2, count[$2]++] = $3 }"
	"END { for (key in time) { split(key, part, SUBSEP);"
	"        off = time[key] - time[0, part[2]]; if (off < 0) off = -off;"
	"        if (off > most) most = off }"
	"      printf \"%.0f\", most }";

/* The archive is sound only if no message arrives before it left. */
static struct alignment align(struct cluster_job job)
{
	struct alignment alignment = { 0 };

	must_run("rm -rf trace");
	cluster_generate("trace", job);
	alignment.summary = must_run("tracerun convert trace").err;

	struct facts *facts = must_be_sound("trace");
	assert_count(facts_messages(facts, FACTS_ANY, FACTS_ANY).count, job.ranks * job.rounds);
	for (unsigned rank = 0; rank < job.ranks; rank++) {
		const char *text = facts_property(facts_process(facts, rank)->properties,
						  PROPERTY_CLOCK_UNCERTAINTY);

		alignment.claimed = MAX(alignment.claimed, strtoull(text, NULL, 10));
	}
	facts_free(facts);
	alignment.error = strtoull(
		must_run("otf2-print trace/traces.otf2 | awk '%s'", largest_error).out, NULL, 10);
	assert_lacks(alignment.summary, "early");
	cr_assert(alignment.error <= alignment.claimed,
		  "seed %u: off by %lu ns, but %lu are claimed", job.seed, alignment.error,
		  alignment.claimed);
	return alignment;
}

Test(clocks, offsets_of_minutes_and_drift_are_removed_to_within_a_few_latencies)
{
	for (uint32_t seed = 1; seed <= 4; seed++) {
		struct alignment alignment = align(
			(struct cluster_job){ 4 * seed, 2, 300, 0.1, 500, 100e-6, .seed = seed });

		cr_assert_leq(alignment.error, CLUSTER_LATENCY_NS, "%s", alignment.summary);
		cr_assert_leq(alignment.claimed, 5 * CLUSTER_LATENCY_NS, "%s", alignment.summary);
		assert_contains(alignment.summary, "clocks by their messages, to within");
	}
}

Test(clocks, a_drift_that_changes_is_followed)
{
	for (uint32_t seed = 1; seed <= 3; seed++) {
		struct alignment alignment = align((struct cluster_job){
			3 + seed, 1, 1000, 1, 5, 50e-6, 200e-6, .seed = seed });

		cr_assert_leq(alignment.error, 20 * CLUSTER_LATENCY_NS, "%s", alignment.summary);
	}
}

Test(clocks, messages_that_go_one_way_round_a_ring_are_enough)
{
	for (uint32_t seed = 1; seed <= 3; seed++)
		align((struct cluster_job){ 5, 1, 500, 0.05, 500, 100e-6, .no_collectives = true,
					    .seed = seed });
}

Test(clocks, a_hundred_hosts_are_aligned)
{
	struct alignment alignment = align((struct cluster_job){ 100, 1, 50, 0.1, 30, 100e-6 });

	assert_contains(alignment.summary, "aligned 100 clocks");
	cr_assert_leq(alignment.error, 5 * CLUSTER_LATENCY_NS);
}

Test(clocks, ranks_on_one_host_get_no_offset)
{
	struct alignment alignment = align((struct cluster_job){ 4, 4, 100, 0.1, 500, 100e-6 });

	assert_count(alignment.error, 0);
	assert_lacks(alignment.summary, "clocks");
}
