#include "shim/definitions.h"

#include "shim/modules.h"
#include "shim/process.h"
#include "shim/spool.h"

#include <string.h>

enum {
	LARGEST_USUAL_CHUNK = 256 << 10
};

static struct chunk_header *current;
static uint64_t *next_word, *end_word;
static uint64_t chunk_count;

void definitions_reset(void)
{
	next_word = end_word = NULL;
	chunk_count = 0;
}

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
	uint32_t words = (uint32_t)words_for(head_size + tail_size);

	if (process_mode() == PROCESS_UNTRACED || head_size + tail_size > RECORD_MAX_PAYLOAD)
		return NULL;

	process_lock();
	uint64_t *slot = reserve(1 + words);
	if (slot) {
		__atomic_store_n(slot, word_make(WORD_PENDING, words, 0), __ATOMIC_RELAXED);
		signal_fence();
		memcpy(slot + 1, head, head_size);
		if (tail_size)
			memcpy((char *)(slot + 1) + head_size, tail, tail_size);
		__atomic_store_n(slot, word_make(kind, words, 0), __ATOMIC_RELEASE);
		__atomic_store_n(&current->filled, (uint32_t)((char *)next_word - (char *)current),
				 __ATOMIC_RELEASE);
	}
	process_unlock();
	return slot ? slot + 1 : NULL;
}

void definition_note(const char *sentence)
{
	definition_put(DEFINE_NOTE, sentence, strlen(sentence) + 1, NULL, 0);
}

place_t definition_place(const void *address)
{
	return module_place(module_at(address), address);
}
