/* Chrome's trace JSON: in array or object form, in any layout, whole or cut off. */
#pragma once

#include "tools/analysis/read/file.h"

extern const struct xt_input_format xt_json_input;
