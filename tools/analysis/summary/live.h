/* The tracer's summary: the report's own tally, fed by the writer thread. */
#pragma once

#include "writer/summarizer.h"

extern const struct xt_summarizer xt_live_summarizer;
