/* Whatever its spools hold, a job converts to a sound archive, with no crash, hang or leak. */
#include "tests/support/shell.h"
#include "tests/support/spools/fabricate.h"

#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer's own paths are relative to where it started. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	g_autofree char *start = g_get_current_dir();

	shell_scratch();
	return chdir(start);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fabricate_spools(shell_scratch(), data, size);

	g_autofree char *broken = fabricate_archive(shell_scratch());
	if (*broken)
		g_error("%s", broken);
	return 0;
}
