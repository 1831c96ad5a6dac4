#include "tools/spool/zeros.h"

#include "shim/format/record.h"

/* Any long run has two of these samples in a row, so a full chunk needs no walk. */
static bool may_have_long_run(const uint64_t *words, size_t count)
{
	const size_t step = ZEROS_LEAST_WORDS / 2;

	for (size_t i = step; i < count; i += step)
		if (!words[i] && !words[i - step])
			return true;
	return false;
}

/* Returns where the last record ends, or the last one before a long run that others follow. */
static size_t walk(const uint64_t *words, size_t count, size_t longest_run, bool *records_follow)
{
	size_t end = 0;

	for (size_t i = 0; i < count; i += word_span(words[i])) {
		if (!words[i])
			continue;
		if ((*records_follow = i - end > longest_run))
			break;
		end = i + word_span(words[i]);
	}
	return end < count ? end : count;
}

const uint64_t *zeros_find(const uint64_t *words, size_t count, size_t filled)
{
	bool records_follow = false;

	if (!may_have_long_run(words, count))
		return NULL;

	size_t end = walk(words, count, ZEROS_LEAST_WORDS - 1, &records_follow);
	return end < count && (records_follow || end < filled) ? words + end : NULL;
}

size_t zeros_filled_words(const uint64_t *words, size_t count)
{
	bool records_follow;

	return walk(words, count, SIZE_MAX, &records_follow);
}
