/* What is the program's and what is MPI's, and several launches in one trace. */
#include "tests/support/report.h"
#include "tests/support/script.h"

Test(report_launches, a_thread_of_unknown_origin_is_the_programs)
{
	script_build("t", "rank; 0 enter MPI_Init; 2 create 1; 10 leave; 100 call MPI_Finalize 100;"
			  "thread; 3 begin 1; 3 call progress 100;"
			  "thread; 5 call progress 100;"
			  "thread; 20 call solve 100");

	json_object *report = report_json("t");
	assert_value(report_row(report, "summary", 0), "thread_seconds", 0.180);
	assert_text(report_find(report, "threads", "label", "rank 0 thread 3"), "helper", "");
	assert_text(report_find(report, "findings", "kind", "hot_spot"), "site",
		    "solve at app.c:10");
}

Test(report_launches, what_mpi_does_inside_a_call_is_that_calls)
{
	script_build("t",
		     "rank; 0 enter MPI_Init; repeat 200 0.25; 0 enter read;"
		     "0 read /proc/kallsyms 10 0.2; 0.2 leave; done; 60 leave; 60 call read 61");

	json_object *report = report_json("t");
	assert_value(report_find(report, "regions", "name", "MPI_Init"), "exclusive_seconds",
		     0.060);
	assert_value(report_find(report, "regions", "name", "read"), "calls", 1);
	assert_value(report_find(report, "findings", "kind", "mpi_startup"), "seconds", 0.060);
	assert_count(report_rows(report, "findings"), 1);
}

Test(report_launches, a_late_end_of_mpi_init_is_not_blamed_on_the_program)
{
	script_build("t", "rank; 0 call MPI_Init 10; 10 call solve 30;"
			  "30 enter MPI_Barrier; 70 barrier; 70 leave; 70 call solve 80;"
			  "80 enter MPI_Barrier; 85 barrier; 85 leave; 85 call MPI_Finalize 86;"
			  "rank; 0 call MPI_Init 50; 50 call solve 70;"
			  "70 enter MPI_Barrier; 70 barrier; 70 leave; 70 call solve 85;"
			  "85 enter MPI_Barrier; 85 barrier; 85 leave; 85 call MPI_Finalize 86");

	json_object *report = report_json("t");
	assert_value(report_row(report, "waits", 0), "seconds", 0.005);
	assert_value(report_find(report, "findings", "kind", "mpi_startup"), "seconds", 0.100);
	assert_value(report_row(report, "efficiency", 0), "communication", 1);
}

Test(report_launches, each_launch_is_judged_on_its_own)
{
	script_build(
		"t",
		"rank; 0 call MPI_Init 1; 1 call solve 101; 101 call MPI_Finalize 102;"
		"rank; 0 call MPI_Init 1; 1 call solve 101; 101 call MPI_Finalize 102;"
		"rank; world 2; 200 call MPI_Init 203; 203 call solve 213;"
		"213 call MPI_Finalize 244;"
		"rank; world 2; 200 call MPI_Init 203; 203 call solve 243;"
		"243 call MPI_Finalize 244;"
		"process; 0 call waitpid 110; 110 enter waitpid; 190 leave 5; 190 call waitpid 245;"
		"process 4; 110 call convert 190");

	json_object *report = report_json("t"), *second = report_row(report, "launches", 1);
	json_object *imbalance = report_find(report, "findings", "kind", "load_imbalance");
	assert_value(report_row(report, "summary", 0), "thread_seconds", 0.372);
	assert_value(report_row(report, "launches", 0), "parallel", 1);
	assert_value(second, "load_balance", 0.625);
	assert_value(second, "startup_seconds", 0.003);
	assert_value(report_row(report, "efficiency", 0), "parallel", 250.0 / 280);
	assert_value(imbalance, "launch", 2);
	assert_value(imbalance, "seconds", 0.030);
	assert_contains(report_text(imbalance, "text"), "typically 10.0 ms on the others");
	assert_value(imbalance, "saving_seconds", 0.030);
	assert_count(report_rows(report, "critical_path"), 3);
	assert_value(report_row(report, "critical_path", 0), "imbalance_seconds", 0);
	assert_text(report_row(report, "critical_path", 1), "name", "convert");
	assert_value(report_row(report, "critical_path", 2), "imbalance_seconds", 0.015);
}
