/* Gives 3 only if the team and the thread numbers come from the same runtime. */
#include <omp.h>

int run(void);

int run(void)
{
	int sum = 0;

#pragma omp parallel num_threads(3)
	{
#pragma omp barrier
#pragma omp critical
		sum += omp_get_thread_num();
	}
	return sum;
}
