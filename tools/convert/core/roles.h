/* How OTF2's readers expect a wrapped call's region to be defined. */
#pragma once

#include "shim/format.h"
#include "tools/convert/unify/registry.h"

/* The name points into `call`. */
struct region_description describe_call(const struct call_definition *call);
