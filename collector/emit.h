/* Turns settled commands into the writer's records. For the harvester alone. */
#pragma once

#include "collector/command.h"
#include "writer/buffer.h"

/* Records the command's slice, or counts it as lost. */
void xt_emit(struct xt_buffer *buffer, struct xt_command *command, const struct xt_clock_now *now);

enum { XT_EMIT_BATCH = 32 };

/* After at most XT_EMIT_BATCH commands: hands them to the subscribers. */
void xt_emit_end_batch(void);
