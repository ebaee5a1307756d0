/* Call stacks as the arena holds them, and as arguments of a call's slice. They name files and offsets, not
 * addresses, so they outlive the libraries and the process. */
#pragma once

#include "writer/symbols.h"
#include "writer/trace.h"

enum { XT_MAX_FRAMES = 128 };

struct xt_frame {
	xt_ref file;     /* an xt_code_file, or 0 for code that was generated at run time */
	uint32_t offset; /* of the call instruction's last byte, as addr2line takes it; in Python, the line */
};

struct xt_stack {
	uint16_t frame_count;
	bool was_cut;
	struct xt_frame frames[]; /* innermost first, without the tracer's own */
};

/* Puts `stack` and `call_site`. */
struct xt_value *xt_put_stack(struct xt_trace *trace, struct xt_value *at, xt_ref ref);
