/* What the job starter (mpirun, Hydra, srun) that started this process says of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct starter_rank {
	uint32_t rank;
	uint32_t ranks; /* 0 unless this process is one of several. */
};

struct starter_rank starter_rank(void);

/* The same for the process that has that environment, be it the only rank. Unless it is none,
 * `*launch` is then the same in its peers. */
struct starter_rank starter_rank_in(char **environment, uint64_t *launch);

/* A text that all ranks of this launch share and no other launch has, for the caller to free; or
 * NULL unless this process is one of several ranks. */
char *starter_key(void);

/* Whether the starter gave no id, so that the job's ranks on other hosts may have other keys. */
bool starter_key_is_doubtful(const char *key);
