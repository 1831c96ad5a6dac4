#include "shim/chunk.h"

struct chunk_census chunk_census(const struct chunk_header *chunk)
{
	struct chunk_census census = { .settled = true };

	FOR_EACH_RECORD(word, chunk)
	{
		unsigned kind = word_kind(*word);

		if (kind > WORD_EPOCH)
			census.events++;
		else if (kind <= WORD_PENDING)
			census.settled = false;
	}
	return census;
}
