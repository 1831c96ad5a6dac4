/* Reads the values of options. Each leaves `*result` alone if the option is not given, and its
 * error names the option and what it takes. Letter case and space around a value do not matter. */
#pragma once

#include "tools/job/options/options.h"

#include <stdint.h>

bool value_flag(const GArray *options, enum option_id id, bool *result, GError **error);

/* 5000, 10k, 4M, 1e6 */
bool value_count(const GArray *options, enum option_id id, uint64_t least, uint64_t most,
		 uint64_t *result, GError **error);

/* 65536, 64K, 1.5 GiB; all units are powers of 1,024. */
bool value_size(const GArray *options, enum option_id id, uint64_t least, uint64_t most,
		uint64_t *result, GError **error);

/* 500ns, 2us, 0.1ms; in nanoseconds. */
bool value_duration(const GArray *options, enum option_id id, uint64_t *result, GError **error);

/* The same for any text. A number alone is of `bare_unit` nanoseconds, or is refused if that is 0.
 */
bool value_read_duration(const struct option_value *value, double bare_unit, uint64_t *result,
			 GError **error);

/* The index of the value among `choices`, which end with NULL. */
bool value_choice(const GArray *options, enum option_id id, const char *const *choices,
		  unsigned *result, GError **error);
