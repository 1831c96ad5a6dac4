/* Wait states and the critical path, on archives with exact times. */
#include "tests/support/report.h"
#include "tests/support/script.h"

#define SITE "'solve at app.c:42'"

static void assert_wait(json_object *wait, const char *kind, int rank, int cause, double seconds)
{
	assert_text(wait, "kind", kind);
	assert_value(wait, "rank", rank);
	assert_value(wait, "cause_rank", cause);
	assert_value(wait, "seconds", seconds);
}

/* The largest wait is as given, and heads the findings. */
static json_object *assert_first_wait(const char *kind, int rank, int cause, double seconds)
{
	json_object *report = report_json("t");

	assert_wait(report_row(report, "waits", 0), kind, rank, cause, seconds);
	assert_text(report_row(report, "waits", 0), "site", "solve at app.c:42");
	assert_text(report_row(report, "findings", 0), "kind", kind);
	assert_text(report_row(report, "findings", 0), "site", "solve at app.c:42");
	return report;
}

static void build_late_sender(void)
{
	script_build("t", "rank; 0 enter main; 10 enter MPI_Recv " SITE
			  "; 72 recv 1 0 8; 72 leave; 100 leave;"
			  "rank; 0 enter main; 0 call prepare 70; 70 enter MPI_Send; 70 send 0 0 "
			  "8; 71 leave; 80 leave");
}

Test(report_waits, late_sender_with_its_cause_and_its_critical_path)
{
	build_late_sender();

	json_object *report = assert_first_wait("late_sender", 0, 1, 0.060);
	json_object *finding = report_row(report, "findings", 0);
	assert_count(report_rows(report, "waits"), 1);
	assert_value(finding, "share", 60.0 / 180);
	assert_value(finding, "begin_seconds", 0.010);
	assert_text(finding, "cause_site", "prepare at app.c:10");
	assert_value(finding, "cause_rank", 1);
	assert_value(finding, "saving_seconds", 0.060);
	assert_value(finding, "saving_if_spread_seconds", 0.025);
	assert_value(report_find(report, "critical_path", "name", "prepare"), "seconds", 0.070);
	assert_value(report_find(report, "critical_path", "name", "prepare"), "imbalance_seconds",
		     0.035);
	assert_value(report_find(report, "critical_path", "name", "MPI_Recv"), "seconds", 0.002);
	assert_value(report_find(report, "critical_path", "name", "main"), "seconds", 0.028);
}

Test(report_waits, a_selection_cuts_a_wait_but_keeps_its_cause)
{
	build_late_sender();

	json_object *report = report_json("--from 30ms --to 0.05 --ranks 0 t");
	assert_wait(report_row(report, "waits", 0), "late_sender", 0, 1, 0.020);
	assert_value(report_row(report, "summary", 0), "seconds", 0.020);
	assert_value(report_find(report, "regions", "name", "main"), "inclusive_seconds", 0.020);
	assert_count(report_rows(report, "regions"), 2);
	assert_count(report_rows(report_json("--ranks 1 t"), "waits"), 0);
}

Test(report_waits, late_receiver_unless_the_send_was_buffered)
{
	script_build("t", "rank; 0 enter MPI_Send " SITE "; 0 send 1 0 8; 52 leave;"
			  "52 enter MPI_Send; 52 send 1 0 8; 53 leave;"
			  "rank; 0 call work 50; 50 enter MPI_Recv; 52 recv 0 0 8; 52 leave;"
			  "60 enter MPI_Recv; 61 recv 0 0 8; 61 leave");

	assert_count(report_rows(assert_first_wait("late_receiver", 0, 1, 0.050), "waits"), 1);
}

Test(report_waits, waitall_is_charged_its_longest_wait_and_a_late_sender_first)
{
	script_build("t",
		     "rank; 0 enter MPI_Startall; 0 posted 1; 0 posted 2; 0 send 3 0 8 3; 1 leave;"
		     "10 enter MPI_Waitall " SITE
		     "; 71 recv 2 0 8 2; 71 recv 1 0 8 1; 71 sent 3; 71 leave;"
		     "rank; 30 enter MPI_Send; 30 send 0 0 8; 31 leave;"
		     "rank; 60 enter MPI_Send; 60 send 0 0 8; 61 leave;"
		     "rank; 70 enter MPI_Recv; 71 recv 0 0 8; 71 leave");

	assert_count(report_rows(assert_first_wait("late_sender", 0, 2, 0.050), "waits"), 1);
}

Test(report_waits, a_rank_that_only_passes_a_delay_on_is_not_blamed)
{
	script_build("t", "rank; 0 enter MPI_Recv 'last'; 52 recv 1 0 8; 52 leave;"
			  "rank; 5 enter MPI_Recv 'middle'; 50 recv 2 0 8; 50 leave; 51 enter "
			  "MPI_Send; 51 send 0 0 8; 52 leave;"
			  "rank; 0 call load 50; 50 enter MPI_Send; 50 send 1 0 8; 51 leave");

	json_object *finding = report_row(report_json("t"), "findings", 0);
	assert_text(finding, "cause", "load");
	assert_value(finding, "cause_rank", 2);
	assert_value(finding, "saving_seconds", 0.045);
	assert_text(finding, "chain",
		    "rank 2 -> MPI_Recv on rank 1 (middle) -> MPI_Recv on rank 0 (last)");
}

Test(report_waits, a_test_call_waits_like_any_other)
{
	script_build("t", "rank; 0 enter MPI_Irecv; 0 posted 1; 1 leave; 2 enter MPI_Test; 31 recv "
			  "1 0 8 1; 31 leave;"
			  "rank; 30 enter MPI_Send; 30 send 0 0 8; 31 leave");

	assert_wait(report_row(report_json("t"), "waits", 0), "late_sender", 0, 1, 0.028);
}

Test(report_waits, a_blocking_probe_waits_for_the_message_that_is_received_next)
{
	script_build("t", "rank; 0 call MPI_Mprobe 41 " SITE
			  "; 42 enter MPI_Mrecv; 43 recv 1 0 8; 43 leave;"
			  "rank; 0 call load 40; 40 enter MPI_Send; 40 send 0 0 8; 41 leave");
	assert_first_wait("late_sender", 0, 1, 0.040);
}

/* Three ranks enter at these times, and leave at 91. */
static void build_collective(const char *call, const char *record, int first, int second, int third)
{
	const int entries[] = { first, second, third };
	GString *script = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
		g_string_append_printf(script, "rank; 0 on; %d enter %s " SITE "; 91 %s; 91 leave;",
				       entries[i], call, record);
	script_build("t", "%s", script->str);
}

Test(report_waits, barrier)
{
	build_collective("MPI_Barrier", "barrier", 10, 90, 30);

	json_object *report = assert_first_wait("wait_at_barrier", 0, 1, 0.080);
	assert_wait(report_row(report, "waits", 1), "wait_at_barrier", 2, 1, 0.060);
	assert_value(report_row(report, "wait_sites", 0), "seconds", 0.140);
	assert_value(report_row(report, "efficiency", 0), "load_balance", 130.0 / 3 / 90);
	assert_value(report_row(report, "efficiency", 0), "communication", 90.0 / 91);
	assert_value(report_row(report, "efficiency", 0), "parallel", 130.0 / 3 / 91);
	assert_value(report_find(report, "critical_path", "name", "code before MPI_Barrier"),
		     "seconds", 0.090);
}

Test(report_waits, n_by_n)
{
	build_collective("MPI_Allreduce", "allreduce", 20, 10, 90);
	assert_first_wait("wait_at_nxn", 1, 2, 0.080);
}

Test(report_waits, late_broadcast_waits_for_the_root_and_not_for_the_last)
{
	build_collective("MPI_Bcast", "bcast 1", 5, 85, 90);
	assert_count(report_rows(assert_first_wait("late_broadcast", 0, 1, 0.080), "waits"), 1);
}

Test(report_waits, early_reduce_waits_for_the_first_but_the_path_follows_the_last)
{
	build_collective("MPI_Reduce", "reduce 0", 5, 90, 80);

	json_object *report = assert_first_wait("early_reduce", 0, 2, 0.075);
	assert_count(report_rows(report, "waits"), 1);
	assert_value(report_find(report, "threads", "label", "rank 1"), "critical_seconds", 0.090);
}

Test(report_waits, an_uneven_function_before_a_collective_is_a_load_imbalance)
{
	script_build("t", "rank; repeat 10 10; 0 call relax 2; 2 enter MPI_Allreduce; 10 "
			  "allreduce; 10 leave; done;"
			  "rank; repeat 10 10; 0 call relax 9; 9 enter MPI_Allreduce; 10 "
			  "allreduce; 10 leave; done");

	json_object *report = report_json("t"),
		    *relax = report_find(report, "regions", "name", "relax");
	assert_text(report_row(report, "findings", 0), "kind", "load_imbalance");
	assert_text(report_row(report, "findings", 0), "site", "relax at app.c:10");
	assert_value(report_row(report, "findings", 0), "seconds", 0.070);
	assert_value(relax, "min_seconds", 0.020);
	assert_value(relax, "mean_seconds", 0.055);
	assert_value(relax, "max_seconds", 0.090);
	assert_value(relax, "max_rank", 1);
}

Test(report_waits, start_up_is_left_out_of_efficiency_and_ranks_may_meet_only_at_the_end)
{
	script_build("t",
		     "process; 0 call waitpid 900;"
		     "rank 0; 0 call MPI_Init 500; 500 call relax 520; 520 call MPI_Finalize 610;"
		     "rank 0; 0 call MPI_Init 500; 500 call relax 600; 600 call MPI_Finalize 610");

	json_object *report = report_json("t");
	assert_text(report_row(report, "findings", 0), "kind", "load_imbalance");
	assert_value(report_row(report, "findings", 0), "seconds", 0.080);
	assert_value(report_row(report, "efficiency", 0), "parallel", 0.6);
	assert_count(report_rows(report, "critical_path"), 1);
	assert_value(report_find(report, "critical_path", "name", "relax"), "seconds", 0.100);
}

Test(report_waits, openmp_barrier_and_idle_workers)
{
	script_build(
		"t",
		"process; 0 call setup 20; 20 fork; 20 team; 20 enter '!$omp parallel';"
		"30 call '!$omp barrier' 80 " SITE "; 80 leave; 80 endteam; 80 join;"
		"thread; 0 on; 20 team; 20 enter '!$omp parallel'; 80 call '!$omp barrier' 80 " SITE
		"; 80 leave; 80 endteam");

	json_object *report = report_json("t"), *wait = report_row(report, "waits", 0);
	assert_wait(wait, "openmp_barrier", 0, 0, 0.050);
	assert_value(wait, "cause_thread", 1);
	assert_text(report_row(report, "findings", 0), "kind", "load_imbalance");
	assert_value(report_find(report, "threads", "label", "thread 1"), "idle_seconds", 0.020);
	assert_value(report_row(report, "efficiency", 0), "load_balance", 0.75);
	assert_value(report_find(report, "critical_path", "name", "setup"), "seconds", 0.020);
}

Test(report_waits, a_lock_wait_is_blamed_on_the_longest_holder_not_the_last)
{
	script_build("t", "process; lockname 1 queue_lock; 0 enter pthread_mutex_lock 'hog at "
			  "app.c:7'; 0 acquire 1 1; 0 leave;"
			  "80 release 1 1; 81 acquire 2 1; 82 release 2 1;"
			  "thread; 10 enter pthread_mutex_lock " SITE
			  "; 80 acquire 1 2; 80 leave; 81 release 1 2;"
			  "thread; 20 enter pthread_mutex_lock " SITE
			  "; 81 acquire 1 3; 81 leave; 82 release 1 3;"
			  "90 enter pthread_mutex_lock; 91 acquire 1 4; 91 leave; 92 release 1 4");

	json_object *report = report_json("t"), *lock = report_row(report, "locks", 0);
	assert_text(lock, "name", "queue_lock");
	assert_value(lock, "acquisitions", 4);
	assert_value(lock, "contended", 2);
	assert_value(lock, "wait_seconds", 0.131);
	assert_value(lock, "hold_seconds", 0.083);
	assert_contains(report_text(report_row(report, "locks", 1), "name"),
			"lock 2, first used in");
	assert_count(report_rows(report, "lock_waits"), 1);
	assert_text(report_row(report, "lock_waits", 0), "holder_site", "hog at app.c:7");
	assert_text(report_row(report, "findings", 0), "kind", "lock_contention");
	assert_text(report_row(report, "findings", 0), "site", "solve at app.c:42");
}

Test(report_waits, a_condition_wait_is_no_contention_but_leads_the_path_to_the_signaller)
{
	script_build("t", "process; 0 acquire 1 1; 1 enter pthread_cond_wait; 1 release 1 1; 52 "
			  "acquire 1 3; 52 leave; 53 release 1 3;"
			  "thread; 0 call produce 50; 50 acquire 1 2; 51 release 1 2");

	json_object *report = report_json("t");
	assert_value(report_row(report, "locks", 0), "wait_seconds", 0);
	assert_value(report_find(report, "critical_path", "name", "produce"), "seconds", 0.050);
}

Test(report_waits, the_path_runs_through_joins_and_child_processes)
{
	script_build("t", "process; 0 call setup 5; 5 create 1; 5 call decoy 8; 8 enter "
			  "pthread_join; 61 wait 1; 61 leave;"
			  "thread; 5 begin 1; 5 call spawn 10; 10 enter waitpid; 50 leave 1; 50 "
			  "call tidy 60; 60 end 1;"
			  "process 0; 4 call compile 49");

	json_object *report = report_json("t");
	assert_value(report_find(report, "critical_path", "name", "setup"), "seconds", 0.004);
	assert_value(report_find(report, "critical_path", "name", "compile"), "seconds", 0.045);
	assert_value(report_find(report, "critical_path", "kind", "waiting"), "seconds", 0.001);
	assert_value(report_find(report, "critical_path", "name", "tidy"), "seconds", 0.010);
	assert_value(report_find(report, "critical_path", "name", "pthread_join"), "seconds",
		     0.001);
	assert_count(report_rows(report, "critical_path"), 5);
}

Test(report_waits, joined_threads_with_uneven_work_are_a_load_imbalance)
{
	script_build("t", "process; 0 create 1; 0 create 2; 0 enter pthread_join; 10 wait 1; 10 "
			  "leave; 10 enter pthread_join; 90 wait 2; 90 leave;"
			  "thread; 0 begin 1; 0 call relax 10; 10 end 1; thread; 0 begin 2; 0 call "
			  "relax 90; 90 end 2");

	json_object *finding = report_row(report_json("t"), "findings", 0);
	assert_text(finding, "kind", "load_imbalance");
	assert_value(finding, "seconds", 0.080);
}

Test(report_waits, more_messages_than_fit_in_memory_keep_exact_totals)
{
	script_build("t",
		     "rank; repeat 40000 1; 0 enter MPI_Recv " SITE
		     "; 0.75 recv 1 0 8; 0.75 leave; done;"
		     "rank; repeat 40000 1; 0.5 enter MPI_Send; 0.5 send 0 0 8; 0.6 leave; done");

	json_object *report = assert_first_wait("late_sender", 0, 1, 20);
	assert_value(report_row(report, "messages", 0), "messages", 40000);
	assert_value(report_row(report, "message_sizes", 0), "bytes", 320000);

	struct outcome no_room = shell_run("TMPDIR=/nonexistent tracerun report t");
	assert_count(no_room.status, 1);
	assert_contains(no_room.err, "set TMPDIR");
}

Test(report_waits, thousands_of_ranks_need_few_open_files)
{
	const int ranks = 4096;
	GString *script = g_string_new(NULL);

	for (int rank = 0; rank < ranks; rank++)
		g_string_append_printf(
			script,
			"rank; 0 enter MPI_Sendrecv; 0 send %d 0 8; 1 recv %d 0 8; 1 leave;"
			"%d enter MPI_Barrier; 10 barrier; 10 leave;",
			(rank + 1) % ranks, (rank + ranks - 1) % ranks, rank == 77 ? 9 : 1);
	script_build("t", "%s", script->str);

	json_object *report = report_json_from("ulimit -n 32; tracerun report --format json t");
	assert_count(report_rows(report, "messages"), ranks);
	assert_value(report_row(report, "wait_sites", 0), "cause_rank", 77);
	assert_value(report_row(report, "wait_sites", 0), "seconds", 32.76);
}
