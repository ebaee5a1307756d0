/* Writes events to a stream with the tracer's own encoders. */
#pragma once

#include <stdio.h>

#include "tools/analysis/read/event.h"
#include "writer/formats/format.h"

struct xt_encoder {
	FILE *stream;
	struct xt_format format;
	struct xt_bytes text;
	bool has_begun;
};

/* Each returns 0 or a negative errno. A failed write also shows in the stream. */

int xt_encoder_open(struct xt_encoder *encoder, FILE *stream, bool is_native);

/* Fits struct xt_sink, with the encoder as its context. The native format has no place for `others`, which
 * may then be NULL. */
int xt_encoder_add(void *context, const struct xt_trace_event *event, const struct xt_value_list *others);

/* Ends the trace unless there is an `error`, which it passes on. */
int xt_encoder_close(struct xt_encoder *encoder, int error);
