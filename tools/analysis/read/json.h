/* Chrome's trace JSON: in array or object form, in any layout, whole or cut off. */
#pragma once

#include "tools/analysis/read/file.h"

/* It recognises any file, so that one of no known format gets the place where it stops being JSON. */
extern const struct xt_input_format xt_json_input;
