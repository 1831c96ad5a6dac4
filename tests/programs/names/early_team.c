/* A library whose constructor runs a team, while its loading still holds the loader's lock. */
#include <stdio.h>

__attribute__((constructor)) static void count_members(void)
{
	int members = 0;

#pragma omp parallel num_threads(3)
	{
#pragma omp barrier
#pragma omp critical
		members++;
	}
	printf("%d\n", members);
}
