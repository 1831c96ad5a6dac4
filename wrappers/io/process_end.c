/* Settles the accounts of a process that is about to exit or exec. */
#include "wrappers/io/async.h"
#include "wrappers/io/file_call.h"
#include "wrappers/io/unseen.h"
#include "wrappers/io/uring.h"

static void settle_accounts(void)
{
	file_abandon_all();
	uring_finish_all();
	async_finish_all();
	unseen_look_for_any();
}
SHIM_HOOK(HOOK_PROCESS_END, settle_accounts);
