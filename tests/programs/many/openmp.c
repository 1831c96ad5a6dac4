/* OpenMP's constructs and locks, in teams of two. */
#include "many.h"

#include <omp.h>

static omp_lock_t lock;
static omp_nest_lock_t nest_lock;
static long total;

static void add(void)
{
	__atomic_add_fetch(&total, 1, __ATOMIC_RELAXED);
}

static void in_team(int round)
{
	if (round % 4 == 0) {
#pragma omp for schedule(dynamic)
		for (int i = 0; i < 2; i++)
			add();
	} else if (round % 4 == 1) { // NOLINT(bugprone-branch-clone): they differ in their pragmas.
#pragma omp critical
		add();
	} else if (round % 4 == 2) {
#pragma omp task
		add();
#pragma omp taskwait
	} else {
		omp_set_lock(&lock);
		add();
		omp_unset_lock(&lock);
	}
}

static void expect_team(int round)
{
	EXPECT("calls !$omp?parallel*", 2);
	RECORDS(ThreadFork, 1);
	RECORDS(ThreadJoin, 1);
	RECORDS(ThreadTeamBegin, 2);
	RECORDS(ThreadTeamEnd, 2);
	switch (round % 4) {
		FORM(0, EXPECT("calls !$omp?for*", 2))
		FORM(1, EXPECT("calls !$omp?critical?@*", 2),
		     EXPECT("calls !$omp?critical?sblock*", 2))
		FORM(2, EXPECT("calls !$omp?task?@*", 2), EXPECT("calls !$omp?taskwait*", 2),
		     RECORDS(ThreadTaskCreate, 2), RECORDS(ThreadTaskComplete, 2))
		FORM(3, EXPECT("calls omp_set_lock", 2), EXPECT("calls omp_unset_lock", 2))
	}
}

int main(void)
{
	omp_init_lock(&lock);
	omp_init_nest_lock(&nest_lock);
	for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(2)
		in_team(round);
		expect_team(round);
		CALL(omp_set_nest_lock, &nest_lock);
		CHECK(CALL(omp_test_nest_lock, &nest_lock) == 2);
		CALL(omp_unset_nest_lock, &nest_lock);
		CALL(omp_unset_nest_lock, &nest_lock);
	}
	CHECK(total == 2L * ROUNDS);
	return write_expectations();
}
