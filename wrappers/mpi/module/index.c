#include "wrappers/mpi/module/index.h"

#include <stdlib.h>

/* Without memory, the chains just get longer. */
__attribute__((noinline)) void index_grow(struct index *index)
{
	size_t count = 4 * ((size_t)index->mask + 1);
	struct index larger = { calloc(count, sizeof *larger.buckets), NULL, count - 1,
				index->keys };
	struct index_entry **buckets = index->buckets ?: &index->only_bucket;

	if (!larger.buckets)
		return;
	for (size_t i = 0; i <= index->mask; i++) {
		while (buckets[i]) {
			struct index_entry *entry = buckets[i];

			buckets[i] = entry->next;
			entry->next = NULL;
			*index_place(&larger, entry->key) = entry;
		}
	}
	free(index->buckets);
	*index = larger;
}
