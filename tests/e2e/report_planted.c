/* Real programs with one planted fault each, which the report must rank first, at its place. */
#include "tests/support/report.h"

static json_object *trace_mpi(const char *flags, const char *fault)
{
	must_run("mpicc.openmpi -g %s $PROGRAMS/mpi/planted_mpi.c -o planted && "
		 "tracerun -o t mpirun.openmpi -np 2 ./planted %s",
		 flags, fault);
	return report_json("t");
}

static json_object *trace_threads(const char *fault)
{
	must_run("gcc -g -fopenmp $PROGRAMS/openmp/planted_threads.c -o planted && tracerun -o t "
		 "./planted %s",
		 fault);
	return report_json("t");
}

static json_object *assert_first(json_object *report, const char *kind, const char *site)
{
	json_object *finding = report_row(report, "findings", 0);

	assert_text(finding, "kind", kind);
	assert_contains(report_text(finding, "site"), site);
	return finding;
}

/* The program's function has the name of the wait state that it causes. */
static void assert_planted_wait(const char *kind)
{
	json_object *report = trace_mpi("", kind), *wait = report_row(report, "waits", 0);
	g_autofree char *function = g_strconcat(kind, " at ", NULL);

	assert_text(report_row(report, "findings", 0), "cause", "uneven_work");
	assert_value(report_row(report, "findings", 0), "cause_rank", 1);
	assert_contains(report_text(wait, "site"), function);
	assert_text(wait, "kind", kind);
	assert_value(wait, "rank", 0);
	assert_value(wait, "cause_rank", 1);
	assert_contains(report_text(wait, "site"), "planted_mpi.c:");
	assert_text(report_row(report, "threads", 0), "label", "rank 1");
}

Test(report_planted, late_sender)
{
	assert_planted_wait("late_sender");
}

Test(report_planted, late_receiver)
{
	assert_planted_wait("late_receiver");
}

Test(report_planted, wait_at_barrier)
{
	assert_planted_wait("wait_at_barrier");
}

Test(report_planted, wait_at_nxn)
{
	assert_planted_wait("wait_at_nxn");
}

Test(report_planted, late_broadcast)
{
	assert_planted_wait("late_broadcast");
}

Test(report_planted, early_reduce)
{
	assert_planted_wait("early_reduce");
}

Test(report_planted, load_imbalance)
{
	json_object *report = trace_mpi("-finstrument-functions", "wait_at_nxn");

	assert_first(report, "load_imbalance", "uneven_work at ");
	assert_contains(report_text(report_row(report, "critical_path", 0), "site"), "uneven_work");
	cr_assert_lt(report_number(report_row(report, "efficiency", 0), "load_balance"), 0.7);
}

Test(report_planted, contended_lock)
{
	json_object *report = trace_threads("lock");

	assert_first(report, "lock_contention", "update_ledger at ");
	assert_text(report_row(report, "locks", 0), "name", "ledger_lock");
	assert_value(report_row(report, "locks", 0), "acquisitions", 12);
	assert_contains(report_text(report_row(report, "lock_waits", 0), "holder_site"),
			"update_ledger");
}

Test(report_planted, tiny_writes)
{
	json_object *report = trace_threads("tiny_writes");

	assert_contains(
		report_text(assert_first(report, "tiny_writes", "dump_records at "), "text"),
		"50,000 writes of 4 bytes");
	assert_value(report_row(report, "files", 0), "bytes_written", 200000);
}

Test(report_planted, openmp_imbalance)
{
	json_object *report = trace_threads("openmp"), *wait = report_row(report, "waits", 0);

	assert_first(report, "serial_work", "planted_threads.c:");
	assert_text(wait, "kind", "openmp_barrier");
	assert_value(wait, "thread", 0);
	assert_value(wait, "cause_thread", 1);
}

Test(report_planted, slow_child_process)
{
	json_object *report = trace_threads("child");

	assert_contains(report_text(report_row(report, "critical_path", 0), "site"), "slow_child");
}

Test(report_planted, lammps_is_told_by_its_callers)
{
	need_command("lmp");
	must_run("OMP_NUM_THREADS=1 tracerun -o t mpirun.openmpi -np 2 lmp -log none "
		 "-in /usr/share/lammps/examples/melt/in.melt");
	assert_contains(must_run("tracerun report t").out, "CommBrick::forward_comm");
	assert_value(report_find(report_json("t"), "messages", "sender", "0"), "bytes", 30074996);
}

Test(report_planted, pigz_has_its_most_contended_lock_named)
{
	need_command("pigz");
	must_run("seq 500000 >numbers && tracerun -o t pigz -p 4 -b 32 numbers");

	json_object *lock = report_row(report_json("t"), "locks", 0);
	assert_contains(report_text(lock, "name"), "first used in ");
	assert_contains(must_run("tracerun report t").out, report_text(lock, "name"));
}

Test(report_planted, a_failed_command_is_noted)
{
	assert_count(shell_run("tracerun -o t bash -c 'exit 3'").status, 3);
	assert_contains(report_text(report_row(report_json("t"), "notes", 0), "text"),
			"exited with status 3");
}
