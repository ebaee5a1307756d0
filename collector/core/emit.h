/* Turns settled commands into the writer's records. For the harvester alone. */
#pragma once

#include "collector/core/overlaps.h"
#include "writer/buffer.h"

enum { XT_EMIT_BATCH = 32 };

/* Records each command's slice and hands it to the subscribers, or counts it as lost. Takes at most
 * XT_EMIT_BATCH, and keeps the device's clock up to date also with none. A command that is held
 * instead (overlaps.h) becomes NULL. */
void xt_emit(struct xt_buffer *buffer, struct xt_device *device, struct xt_command **commands, size_t count);

void xt_emit_held(struct xt_buffer *buffer, const struct xt_held *held);
