/* Perfetto's native format: track events with interned strings, in compressed packets. */
#pragma once

#include "writer/formats/event.h"

struct xt_protobuf;

/* Loads a library, so it is not for the writer thread. Returns 0, or a negative errno. */
int xt_protobuf_create(struct xt_protobuf **protobuf, uint32_t sequence);

/* Accepts NULL. */
void xt_protobuf_free(struct xt_protobuf *protobuf);

/* Of two slices on one track that start at the same time, the outer must come first. */
char *xt_protobuf_write(struct xt_protobuf *protobuf, char *out, const struct xt_trace_event *event);

/* The two parts of a slice that an xt_encoded_parts holds. They are good until the next restart. */
char *xt_protobuf_write_opening(struct xt_protobuf *protobuf, char *out, const struct xt_trace_event *event);
char *xt_protobuf_write_members(struct xt_protobuf *protobuf, char *out, const struct xt_value *values,
				const struct xt_value *end);

/* Whether the next event needs a restart, which forgets all that is interned and so bounds the memory. */
bool xt_protobuf_is_full(const struct xt_protobuf *protobuf);
char *xt_protobuf_restart(struct xt_protobuf *protobuf, char *out);

/* Replaces the packets with one that holds them compressed. Returns 0 or -ENOMEM. */
int xt_protobuf_compress(struct xt_protobuf *protobuf, const char **bytes, size_t *size);
