/* What the MPI test programs share. */
#pragma once

#include <err.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))

#define WORLD MPI_COMM_WORLD

static inline int rank_in(MPI_Comm comm)
{
	int rank;

	MPI_Comm_rank(comm, &rank);
	return rank;
}

/* Returns the world rank. */
static inline int start(void)
{
	MPI_Init(NULL, NULL);
	return rank_in(WORLD);
}
