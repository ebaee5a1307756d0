/* A hook stands in for a call that the collector must know of, and makes it through xt_call_forward. It
 * translates; the collector decides. */
#pragma once

#include "collector/core/call.h"

/* As with xt_invoke_fn, the upper half of a result of 32 bits is undefined. */
typedef uintptr_t xt_hook_fn(struct xt_call *call);

/* Declares `args`, the call's arguments. Functions whose arguments start alike share a hook. */
#define XT_ARGS(function) struct xt_##function##_args *args = call->args
