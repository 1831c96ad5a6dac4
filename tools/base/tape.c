#include "tools/base/tape.h"

#include "tools/base/scratch.h"

#include <string.h>

enum {
	BLOCK_RECORDS = 1 << 14
};

struct tape {
	size_t record_bytes;
	struct scratch file; /* Whole blocks. */
	size_t count;        /* In the latest block, which stays in memory. */
	char *block;
};

struct tape *tape_new(size_t record_bytes)
{
	struct tape tape = { record_bytes, SCRATCH_EMPTY,
			     .block = g_malloc(BLOCK_RECORDS * record_bytes) };

	return g_memdup(&tape, sizeof tape);
}

void tape_free(struct tape *tape)
{
	scratch_close(&tape->file);
	g_free(tape->block);
	g_free(tape);
}

void tape_add(struct tape *tape, const void *record)
{
	if (tape->count == BLOCK_RECORDS) {
		scratch_append(&tape->file, tape->block, BLOCK_RECORDS * tape->record_bytes);
		tape->count = 0;
	}
	memcpy(tape->block + tape->count++ * tape->record_bytes, record, tape->record_bytes);
}

bool tape_play_backwards(struct tape *tape, void (*take)(const void *record, void *data),
			 void *data, GError **error)
{
	size_t block_bytes = BLOCK_RECORDS * tape->record_bytes;
	g_autofree char *block = g_malloc(block_bytes);

	for (size_t i = tape->count; i--;)
		take(tape->block + i * tape->record_bytes, data);
	for (off_t end = tape->file.bytes;
	     end && scratch_read(&tape->file, block, block_bytes, end - (off_t)block_bytes);
	     end -= (off_t)block_bytes)
		for (size_t i = BLOCK_RECORDS; i--;)
			take(block + i * tape->record_bytes, data);
	return scratch_check(&tape->file, error);
}
