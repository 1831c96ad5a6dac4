#include "shim/definitions.h"

#include "shim/chunk.h"
#include "shim/process.h"
#include "shim/spool.h"

#include <string.h>

enum {
	LARGEST_USUAL_CHUNK = 256 << 10
};

static struct chunk_header *current;
static uint64_t *next_word, *end_word;
static uint64_t chunk_count;

static void definitions_reset(void)
{
	next_word = end_word = NULL;
	chunk_count = 0;
}
SHIM_HOOK(HOOK_RECORDER_RESET, definitions_reset);

static uint64_t *reserve(size_t words)
{
	if ((size_t)(end_word - next_word) < words) {
		struct chunk_header header = {
			.size = chunk_count < 6 ? SPOOL_UNIT << chunk_count : LARGEST_USUAL_CHUNK,
			.kind = CHUNK_DEFINITIONS,
			.sequence = chunk_count,
		};
		struct chunk_header *chunk = spool_take(header, sizeof header + words * 8);

		if (!chunk)
			return NULL;
		chunk_count++;
		current = chunk;
		next_word = (uint64_t *)(chunk + 1);
		end_word = (uint64_t *)chunk + chunk->size / 8;
	}
	next_word += words;
	return next_word - words;
}

void *definition_put(unsigned kind, const void *head, size_t head_size, const void *tail,
		     size_t tail_size)
{
	size_t size = head_size + tail_size;
	char *payload = NULL;

	if (process_mode() == PROCESS_UNTRACED || size > RECORD_MAX_PAYLOAD)
		return NULL;

	process_lock();
	uint64_t *slot = reserve(record_words(kind, size));
	if (slot) {
		payload = memcpy(record_begin(slot, kind, 0, size), head, head_size);
		if (tail_size)
			memcpy(payload + head_size, tail, tail_size);
		record_commit(slot, kind, size, 0);
		__atomic_store_n(&current->filled, (uint32_t)((char *)next_word - (char *)current),
				 __ATOMIC_RELEASE);
	}
	process_unlock();
	return payload;
}

void definition_note(const char *sentence)
{
	definition_put(DEFINE_NOTE, sentence, strlen(sentence) + 1, NULL, 0);
}
