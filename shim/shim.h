/* The recording interface: all that wrappers/ may use. */
#pragma once

#include "shim/definitions.h"
#include "shim/gate.h"
#include "shim/install.h"
#include "shim/memory.h"
#include "shim/process.h"
#include "shim/real.h"
#include "shim/span.h"
#include "shim/sys.h"
#include "shim/text.h"
#include "shim/threads.h"
