/* Whatever its spools hold, a job converts to a sound archive, with no crash, hang or leak. */
#include "tests/support/shell.h"
#include "tests/support/spools/fabricate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *folder = shell_scratch();

	fabricate_spools(folder, data, size);

	g_autofree char *broken = fabricate_archive(folder);
	if (*broken)
		g_error("%s", broken);
	return 0;
}
