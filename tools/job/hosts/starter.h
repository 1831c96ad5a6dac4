/* What the job starter (mpirun, Hydra, srun) that started this process says of it. */
#pragma once

#include "tools/base/crew.h"

struct starter_rank {
	uint32_t rank;
	uint32_t ranks; /* 0 unless this process is one of several. */
};

struct starter_rank starter_rank(void);

/* A text that all ranks of this launch share and no other launch has, for the caller to free; or
 * NULL unless this process is one of several ranks. */
char *starter_key(void);

/* The ranks of this launch that run the same `command`, which meet as crew_form() says. NULL unless
 * this process is one of several ranks. */
struct crew *starter_crew(char **command, const char *folder, const char *spare);
