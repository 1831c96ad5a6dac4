/* What recording costs the traced program, beside the floor and the peers. */
#include "tests/bench/bench.h"

#include <stdio.h>

#define PROGRAMS "$SOURCE/tests/bench/programs/"
#define EVERY_EVENT "tracerun -q -o out --throttle=off "
#define FLOOR "LD_PRELOAD=./floor.so "
#define LTTNG PROGRAMS "lttng.sh "
#define UFTRACE "uftrace record --no-libcall -d out "
#define MELT "lmp -in /usr/share/lammps/examples/melt/in.melt -log none"

enum {
	ROUNDS = 9
};

static bool build_programs(void)
{
	return bench_prepare("[ -e floor.so ] || { for program in calls threads; do "
			     "gcc -O2 -g -finstrument-functions " PROGRAMS
			     "$program.c -o $program || exit; done; "
			     "for program in ops spawn; do gcc -O2 -g " PROGRAMS
			     "$program.c -o $program || exit; done; "
			     "gcc -O2 -g " PROGRAMS "calls.c -o plain_calls && "
			     "gcc -O2 -shared -fPIC " PROGRAMS "floor.c -o floor.so; }");
}

BENCH(functions)
{
	struct contender one[] = {
		{ "floor", FLOOR "./calls 10000000" },
		{ "tracerun, every event", EVERY_EVENT "./calls 10000000" },
		{ "uftrace", UFTRACE "./calls 2000000", "uftrace" },
		{ "LTTng-UST", LTTNG "cyg-profile-fast ./calls 1000000", "lttng" },
		{ "untraced", "./calls 10000000" },
		{ 0 },
	};
	struct contender two[] = {
		{ "floor", FLOOR "./threads 2 10000000" },
		{ "tracerun, every event", EVERY_EVENT "./threads 2 10000000" },
		{ "uftrace", UFTRACE "./threads 2 1000000", "uftrace" },
		{ 0 },
	};

	if (!build_programs())
		return;
	bench_compare("Function enter or leave, ns", MEASURE_PRINTED, ROUNDS, one);
	bench_target("one thread, times the floor", one[1].median / one[0].median, 1.15);
	bench_compare("The same in each of 2 threads, ns", MEASURE_PRINTED, ROUNDS, two);
	bench_target("every core busy, times the floor", two[1].median / two[0].median, 1.35);
}

BENCH(patched)
{
	struct contender contenders[] = {
		{ "floor", FLOOR "./calls 10000000" },
		{ "tracerun --functions", EVERY_EVENT "--functions leaf ./long_calls 10000000" },
		{ "uftrace -P", UFTRACE "-P leaf ./long_calls 2000000", "uftrace" },
		{ "throttled", "tracerun -q -o out --functions leaf ./long_calls 100000000" },
		{ 0 },
	};

	/* Once it is optimised, the function is too short for uftrace. */
	if (!build_programs() || !bench_prepare("gcc -O0 -g " PROGRAMS "calls.c -o long_calls"))
		return;
	bench_compare("Enter or leave of a patched function, ns", MEASURE_PRINTED, ROUNDS,
		      contenders);
	bench_target("times uftrace -P", contenders[1].median / contenders[2].median, 0.5);
}

BENCH(throttling)
{
	struct contender contenders[] = {
		{ "glibc's empty hooks", "./calls 200000000" },
		{ "throttled", "tracerun -q -o out ./calls 200000000" },
		{ "excluded", "tracerun -q -o out --exclude leaf ./calls 200000000" },
		{ "built without hooks", "./plain_calls 200000000" },
		{ 0 },
	};

	if (!build_programs())
		return;
	bench_compare("Enter or leave of a function that is not recorded, ns", MEASURE_PRINTED, 5,
		      contenders);
	bench_target("throttled, times the empty hooks",
		     contenders[1].median / contenders[0].median, 0.7);
	bench_target("excluded, times no hooks", contenders[2].median / contenders[3].median, 1.5);
}

static void compare_added(const char *title, struct contender *contenders, double share)
{
	g_autofree char *what = g_strconcat(title, ": share of what EZTrace adds", NULL);

	bench_compare(title, MEASURE_PRINTED, ROUNDS, contenders);
	bench_target(what,
		     (contenders[1].median - contenders[0].median) /
			     (contenders[2].median - contenders[0].median),
		     share);
}

BENCH(calls)
{
	struct contender locks[] = {
		{ "untraced", "./ops lock 1000000" },
		{ "tracerun, every event", EVERY_EVENT "./ops lock 1000000" },
		{ "EZTrace", "eztrace -o out -t pthread ./ops lock 1000000", "eztrace" },
		{ "LTTng-UST", LTTNG "pthread-wrapper ./ops lock 300000", "lttng" },
		{ 0 },
	};
	struct contender writes[] = {
		{ "untraced", "./ops write 1000000" },
		{ "tracerun, every event", EVERY_EVENT "./ops write 1000000" },
		{ "EZTrace", "eztrace -o out -t posixio ./ops write 1000000", "eztrace" },
		{ 0 },
	};

	if (!build_programs())
		return;
	compare_added("Lock + unlock, ns", locks, 0.07);
	compare_added("Small write, ns", writes, 1.0 / 4);
}

BENCH(startup)
{
	struct contender each[] = {
		{ "untraced", "./spawn 300" },
		{ "tracerun", "tracerun -q -o out ./spawn 300" },
		{ 0 },
	};
	struct contender whole[] = {
		{ "uftrace", "uftrace record --force -d out /bin/true", "uftrace" },
		{ "tracerun", "tracerun -q -o out /bin/true" },
		{ "LD_PRELOAD", "TRACERUN_QUIET=1 TRACERUN_OUTPUT=out LD_PRELOAD=$SHIM /bin/true" },
		{ "EZTrace", "eztrace -o out -t posixio /bin/true", "eztrace" },
		{ 0 },
	};

	if (!build_programs())
		return;
	bench_compare("One more process, ms", MEASURE_PRINTED, ROUNDS, each);
	bench_target("added ms", each[1].median - each[0].median, 1);
	bench_compare("Empty program, start to finished trace, ms", MEASURE_WALL_MS, 21, whole);
	bench_target("times uftrace", whole[1].median / whole[0].median, 1);
}

BENCH(converting)
{
	struct contender whole[] = {
		{ "floor", FLOOR "./calls 10000000" },
		{ "tracerun, to OTF2", EVERY_EVENT "./calls 10000000" },
		{ "uftrace, to its own format", UFTRACE "./calls 10000000", "uftrace" },
		{ 0 },
	};
	struct contender cores[] = {
		{ "CPU time", "TIMEFORMAT='%U %S'; { time tracerun convert -q -o out kept; } 2>&1 "
			      "| awk '{ print ($1 + $2) * 1000 }'" },
		{ "elapsed", "TIMEFORMAT=%R; { time tracerun convert -q -o out kept; } 2>&1 | awk "
			     "'{ print $1 * 1000 }'" },
		{ 0 },
	};

	if (!build_programs())
		return;
	bench_compare("20 million events, start to finished trace, ms", MEASURE_WALL_MS, ROUNDS,
		      whole);
	bench_target("to the archive, times the floor's run", whole[1].median / whole[0].median, 2);
	if (!bench_prepare("tracerun -q -f -o kept --keep-raw --throttle=off ./threads 16 1000000"))
		return;
	bench_compare("Converting 32 million events of 16 threads, ms", MEASURE_PRINTED, 5, cores);
	printf("  %.2f of %u cores were busy\n", cores[0].median / cores[1].median,
	       g_get_num_processors());
	shell_run("rm -r kept");
}

/* The inner `time` sees only the program; the harness's sees the converter, which is larger. */
#define PROGRAM_PEAK "/usr/bin/time -f %M -o kilobytes "
#define IN_MIB " >/dev/null && awk '{ print $1 / 1024 }' kilobytes"

#define DISK_PEAK \
	" >/dev/null & while kill -0 $!; do du -sm out; done | sort -n | tail -n 1 | cut -f 1"

BENCH(memory)
{
	struct contender recording[] = {
		{ "untraced", PROGRAM_PEAK "./calls 10000000" IN_MIB },
		{ "20 million events", EVERY_EVENT PROGRAM_PEAK "./calls 10000000" IN_MIB },
		{ "200 million events", EVERY_EVENT PROGRAM_PEAK "./calls 100000000" IN_MIB },
		{ 0 },
	};
	struct contender converting[] = {
		{ "20 million events", EVERY_EVENT "./calls 10000000" },
		{ "200 million events", EVERY_EVENT "./calls 100000000" },
		{ 0 },
	};
	struct contender disk[] = {
		{ "20 million events", EVERY_EVENT "./calls 10000000" DISK_PEAK },
		{ 0 },
	};

	if (!build_programs())
		return;
	bench_compare("Peak memory of the traced program, MiB", MEASURE_PRINTED, 1, recording);
	bench_target("added MiB",
		     MAX(recording[1].median, recording[2].median) - recording[0].median, 4);
	bench_compare("Peak memory of converting, MiB", MEASURE_PEAK_MIB, 1, converting);
	bench_target("MiB", MAX(converting[0].median, converting[1].median), 100);
	bench_compare("Peak size of the output folder, MiB", MEASURE_PRINTED, 3, disk);
	/* An unpacked spool has 8, and the archive 12. */
	bench_target("bytes on disk for each event", disk[0].median * 1048576 / 20e6, 8 + 12);
}

#define LOOP_MS " | awk '/^Loop time/ { print $4 * 1000 }'"
#define PIGZ_MS                                                                                \
	"bash -c 'TIMEFORMAT=%R; time pigz -p 2 -c data >/dev/null' 2>&1 | awk '{ print $1 * " \
	"1000 }'"
#define CALLGRIND \
	"valgrind -q --tool=callgrind --compress-strings=no --callgrind-out-file=counts.%p "
#define OUR_SHARE " >/dev/null && awk -f " PROGRAMS "share.awk counts.* && rm counts.*"

BENCH(applications)
{
	struct contender melt[] = {
		{ "untraced", "mpirun.openmpi -np 2 " MELT LOOP_MS, "lmp" },
		{ "tracerun", EVERY_EVENT "mpirun.openmpi -np 2 " MELT LOOP_MS, "lmp" },
		{ 0 },
	};
	struct contender pigz[] = {
		{ "untraced", PIGZ_MS, "pigz" },
		{ "tracerun", EVERY_EVENT PIGZ_MS, "pigz" },
		{ 0 },
	};
	struct contender shares[] = {
		{ "LAMMPS melt", EVERY_EVENT "mpirun.openmpi -np 2 " CALLGRIND MELT OUR_SHARE,
		  "valgrind" },
		{ "pigz", EVERY_EVENT CALLGRIND "pigz -p 2 -c data" OUR_SHARE, "valgrind" },
		{ 0 },
	};

	if (!bench_prepare("seq 2000000 >data"))
		return;
	bench_compare("LAMMPS melt on 2 ranks, its own loop time, ms", MEASURE_PRINTED, 15, melt);
	bench_compare("pigz on 2 threads, ms", MEASURE_PRINTED, 15, pigz);
	/* Times vary by more than the 1% in question; instruction counts do not. */
	bench_compare("Instructions in the tracer, % of the program's own", MEASURE_PRINTED, 1,
		      shares);
	bench_target("% in LAMMPS melt", shares[0].median, 1);
	bench_target("% in pigz", shares[1].median, 1);
}
