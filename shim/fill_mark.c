#include "shim/fill_mark.h"

#include "shim/process.h"
#include "shim/stream.h"
#include "shim/sys.h"

void fill_mark_set(void)
{
	uint64_t mask = signals_block();
	const struct stream *stream = this_thread.stream;
	struct chunk_header *chunk = stream->id ? stream->chunk : NULL;

	if (chunk) {
		const uint64_t *first = (const uint64_t *)(chunk + 1);
		const uint64_t *end = (const uint64_t *)chunk + chunk->size / 8;

		if (cursor_address(stream->cursor) < end)
			end = cursor_address(stream->cursor);
		/* A writer that a signal interrupted has taken words and left them empty. */
		while (end > first && !end[-1])
			end--;
		if (end > first)
			chunk->filled = (uint32_t)((const char *)end - (const char *)chunk);
	}
	signals_restore(mask);
}
SHIM_HOOK(HOOK_THREAD_END, fill_mark_set);
