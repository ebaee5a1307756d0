/* Perfetto's native format, as writer/formats/protobuf.c writes it. */
#pragma once

#include "tools/analysis/read/file.h"

extern const struct xt_input_format xt_native_input;
