/* The recording interface: all that wrappers/ may use. */
#pragma once

#include "shim/arena.h"
#include "shim/child_environment.h"
#include "shim/definitions.h"
#include "shim/depth_limit.h"
#include "shim/dynamic.h"
#include "shim/environment.h"
#include "shim/gate.h"
#include "shim/helper_task.h"
#include "shim/install.h"
#include "shim/job.h"
#include "shim/lifetime.h"
#include "shim/map.h"
#include "shim/memory.h"
#include "shim/modules.h"
#include "shim/objects.h"
#include "shim/process.h"
#include "shim/real.h"
#include "shim/redirect.h"
#include "shim/scripts.h"
#include "shim/service.h"
#include "shim/span.h"
#include "shim/spool.h"
#include "shim/sys.h"
#include "shim/text.h"
#include "shim/threads.h"
#include "shim/throttle.h"
#include "shim/versions.h"

/* These give or take an address in a chunk of events, which the next record may unmap. A wrapper
 * that must change a record later has span_announce(). */
#pragma GCC poison cursor_address cursor_take stream_try_reserve stream_reserve
#pragma GCC poison stream_reserve_slowly stream_store stream_store_word
#pragma GCC poison record_begin record_commit spool_take spool_take_area spool_reuse
