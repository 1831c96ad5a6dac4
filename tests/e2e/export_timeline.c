#include "tests/support/expect.h"
#include "tests/support/listing.h"
#include "tests/support/script.h"

#include <sys/stat.h>

#define assert_listing(got, want) \
	cr_assert_str_eq(got, want, "the listing is:\n%s\nnot:\n%s", got, want)

/* The events alone, with whole milliseconds shortened to their number. */
static char *steps_of(const char *options)
{
	GRegex *names = g_regex_new("^(process|thread) .*\n|000000\\b", G_REGEX_MULTILINE, 0, NULL);

	return g_regex_replace_literal(names, listing_of_exports("trace", options), -1, 0, "", 0,
				       NULL);
}

Test(export_timeline, slices_have_nanoseconds_categories_and_arguments)
{
	script_build("trace", "process; 0 enter main; 1.000001 enter write;"
			      "2 write /data/a 4096 2.5; 2.5 leave;"
			      "3 enter pthread_mutex_lock 'f at a.c:7'; 4 acquire 5 1; 4 leave;"
			      "lockname 5 table_lock; 9 cutoff");

	char *steps = steps_of("");
	assert_listing(steps,
		       "B 1 0 main [function]\n"
		       "B 1 1000001 write [io] file=/data/a bytes=4096\n"
		       "E 1 2500000\n"
		       "B 1 3 pthread_mutex_lock [sync] call_site=f at a.c:7 lock=table_lock\n"
		       "E 1 4\n"
		       "E 1 9 inferred_end=cut off\n");
}

Test(export_timeline, ids_are_unique_across_processes)
{
	script_build("trace", "rank; 0 call a 1; thread; 0 call b 1; rank; 0 call c 1; thread;"
			      "0 call d 1");

	char *listing = listing_of_exports("trace", "");
	assert_contains(listing, "process 1 rank 0\nprocess 2 rank 1\n");
	assert_contains(listing, "thread 1/1 ");
	assert_contains(listing, "thread 2/2 ");
	assert_contains(listing, "thread 1/3 ");
	assert_contains(listing, "thread 2/4 ");
}

static void build_two_messages(void)
{
	script_build("trace", "rank; 2 enter MPI_Send; 2 send 1 7 10; 3 leave;"
			      "4 enter MPI_Send; 4 send 1 7 20; 5 leave;"
			      "rank; 0 enter MPI_Irecv; 0 posted 1; 0 leave;"
			      "1 enter MPI_Irecv; 1 posted 2; 1 leave;"
			      "1 enter MPI_Wait; 6 recv 0 7 20 2; 6 leave;"
			      "7 enter MPI_Wait; 8 recv 0 7 10 1; 8 leave");
}

Test(export_timeline, arrows_follow_the_order_of_posting)
{
	build_two_messages();

	char *steps = steps_of("");
	assert_contains(steps, "B 1 2 MPI_Send [mpi] bytes=10 peer=1 tag=7 starts:1\n");
	assert_contains(steps, "B 1 4 MPI_Send [mpi] bytes=20 peer=1 tag=7 starts:2\n");
	assert_contains(steps, "B 2 1 MPI_Wait [mpi] bytes=20 peer=0 tag=7\nE 2 6 ends:2\n");
	assert_contains(steps, "B 2 7 MPI_Wait [mpi] bytes=10 peer=0 tag=7\nE 2 8 ends:1\n");
}

Test(export_timeline, a_selection_leaves_no_arrow_dangling)
{
	build_two_messages();

	char *steps = steps_of("--from 3500us --to 6500us");
	assert_listing(steps, "B 1 4 MPI_Send [mpi] bytes=20 peer=1 tag=7 starts:1\nE 1 5\n"
			      "B 2 3500000 MPI_Wait [mpi] bytes=20 peer=0 tag=7\nE 2 6 ends:1\n");
	assert_lacks(steps_of("--from 3500us"), "E 2 8 ends");
	assert_lacks(steps_of("--ranks 1"), "ends");
	assert_lacks(listing_of_exports("trace", "--ranks 1"), "rank 0");
}

Test(export_timeline, one_call_may_end_several_messages_and_a_message_needs_no_call)
{
	script_build("trace", "rank; 0 send 1 0 1; 1 send 1 0 2;"
			      "rank; 0 enter MPI_Waitall; 2 recv 0 0 1; 2 recv 0 0 2; 2 leave");

	char *steps = steps_of("");
	assert_listing(steps, "B 1 0 send [mpi] bytes=1 peer=1 tag=0 starts:1\nE 1 0\n"
			      "B 1 1 send [mpi] bytes=2 peer=1 tag=0 starts:2\nE 1 1\n"
			      "B 2 0 MPI_Waitall [mpi] bytes=3 peer=0 tag=0 messages=2\n"
			      "E 2 2 ends:1 ends:2\n");
}

Test(export_timeline, a_message_that_arrives_before_it_leaves_has_no_arrow)
{
	script_build("trace", "rank; 5 enter MPI_Send; 5 send 1 0 1; 6 leave;"
			      "rank; 0 enter MPI_Recv; 2 recv 0 0 1; 2 leave");

	assert_lacks(steps_of(""), "starts");
	assert_contains(must_run("tracerun export -o a.json trace").err, "no arrow");
}

Test(export_timeline, calls_and_counters_are_cut_at_the_edges_of_the_window)
{
	script_build("trace", "process; 0 enter main; 0 metric heap 1; 1 metric heap 2.5;"
			      "1 call early 2; 3 enter long; 20 call late 21; 22 leave; 23 leave");

	char *steps = steps_of("--from 5ms --to 10ms");
	assert_listing(steps, "C 5 heap 2.5\nB 1 5 main [function]\nB 1 5 long [function]\n"
			      "E 1 10\nE 1 10\n");
}

Test(export_timeline, metrics_have_a_track_for_each_thread_and_stay_numbers)
{
	script_build("trace", "process; 0 metric faults -3; 1 metric faults nan; thread;"
			      "2 metric faults 1e30");

	char *steps = steps_of("");
	cr_assert(g_pattern_match_simple("C 0 faults -3\nC 2 faults (*) 1e+30\n", steps), "%s",
		  steps);
}

Test(export_timeline, samples_form_a_flame_chart_with_gaps_where_the_thread_slept)
{
	script_build("trace", "process; 0 sample main/a; 1 sample main/a; 2 sample main/b/c;"
			      "100 sample main/b");

	char *steps = steps_of("");
	assert_listing(steps, "B 2 0 main [sample]\nB 2 0 a [sample]\nE 2 1\n"
			      "B 2 1 b [sample]\nB 2 1 c [sample]\nE 2 2\nE 2 2\nE 2 2\n"
			      "B 2 99 main [sample]\nB 2 99 b [sample]\nE 2 100\nE 2 100\n");
}

Test(export_timeline, any_bytes_in_a_name_stay_text)
{
	char *long_name = g_strnfill(20000, 'x');

	script_build("trace", "process; 0 call '\"\\\x01\x7f</\xff\xc3\xa9' 1; 1 call %s 2",
		     long_name);

	char *steps = steps_of("");
	assert_contains(steps, "B 1 0 \"\\\x01\x7f</\xef\xbf\xbd\xc3\xa9 [function]\n");
	assert_contains(steps, long_name);
}

Test(export_timeline, perfetto_takes_at_most_a_fifth_of_the_room)
{
	struct stat json, perfetto;

	script_build("trace",
		     "rank; repeat 6000 1.013; 0 enter MPI_Send; 0 send 1 0 8; 0.3 leave; done;"
		     "rank; repeat 6000 1.013; 0 enter MPI_Recv; 0.7 recv 0 0 8; 0.7 leave; done");

	assert_contains(listing_of_exports("trace", ""), "ends:6000\n");
	cr_assert(!stat("listed.json", &json) && !stat("listed.pftrace", &perfetto));
	cr_assert_leq(perfetto.st_size * 5, json.st_size);
}

Test(export_timeline, each_message_of_a_traced_program_has_its_arrow)
{
	need_command("mpicc");
	must_run("mpicc $SOURCE/tests/bench/programs/messages.c -o messages && "
		 "tracerun --sample off -o trace mpirun -np 1 ./messages 25");

	char *listing = listing_of_exports("trace", "");
	cr_assert(g_regex_match_simple(
			  "MPI_Send \\[mpi\\] call_site=main.* bytes=8 peer=0 tag=0 starts:25\n"
			  "E .*\nB .* MPI_Wait .*\nE 1 \\d+ ends:25\n",
			  listing, 0, 0),
		  "%s", listing);
	assert_lacks(listing, "starts:26");
}

Test(export_timeline, nesting_beyond_the_viewer_is_told)
{
	script_build("trace", "process; repeat 600 1; 0 enter f; done");
	assert_contains(must_run("tracerun export -o a.pftrace trace").err, "nest 600 deep");
}
