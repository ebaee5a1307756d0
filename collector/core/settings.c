#include "collector/core/settings.h"

#include "common/process_state.h"

struct xt_settings xt_settings XT_PROCESS_STATE;
struct xt_trace_clock xt_trace_clock XT_PROCESS_STATE;
