#include "tools/convert/core/translator.h"

const struct translator *const translators[TRANSLATOR_COUNT] = {
#define RECORD_KINDS(name, ...) &name##_translator,
#include "shim/interfaces.def"
};

int translator_of_kind(unsigned kind)
{
	switch (kind & ~KIND_LONG) {
#define RECORD_KINDS(name, NAME, first, end) \
	case (first)...(end) - 1:            \
		return TRANSLATOR_##name;
#include "shim/interfaces.def"
	default:
		return -1;
	}
}
