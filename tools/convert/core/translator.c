#include "tools/convert/core/translator.h"

const struct translator *const translators[TRANSLATOR_COUNT] = {
#define TRANSLATOR(name) &name##_translator,
#include "tools/convert/core/translators.def"
#undef TRANSLATOR
};

int translator_of_kind(unsigned kind)
{
	kind &= ~KIND_LONG;
	for (int i = 0; i < TRANSLATOR_COUNT; i++)
		if (kind >= translators[i]->first_kind && kind < translators[i]->end_kind)
			return i;
	return -1;
}
