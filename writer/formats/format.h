/* The output formats behind one interface. Events are encoded into a buffer of the caller's, and each
 * buffer-load is then packed into the bytes for the file. A file that is cut after any load still opens. */
#pragma once

#include "common/settings.h"
#include "writer/formats/json.h"
#include "writer/formats/protobuf.h"

struct xt_format {
	struct xt_json json;
	struct xt_protobuf *protobuf; /* NULL for JSON */
	uint64_t restarts;            /* each voids the parts that were encoded before it */
};

/* A path that ends in .pftrace or .pftrace.gz, in any letter case, gets Perfetto's protobuf, and any other
 * JSON. */
bool xt_format_is_native(const char *path);

/* Whether a path ends in .gz, in any letter case. */
bool xt_format_is_gzipped(const char *path);

/* `sequence` counts the writers of one file, from 1. Returns 0 or a negative errno. */
int xt_format_open(struct xt_format *format, enum xt_format_kind kind, const char *path, uint32_t sequence);

void xt_format_close(struct xt_format *format);

char *xt_format_encode_native(struct xt_format *format, char *out, const struct xt_trace_event *event);

/* Returns the end of the encoded event. The caller provides the room: 128 bytes for each value and arrow, six
 * times the length of each text, and 1 KiB. */
static inline char *xt_format_encode(struct xt_format *format, char *out, const struct xt_trace_event *event,
				     bool is_first)
{
	return format->protobuf ? xt_format_encode_native(format, out, event)
				: xt_json_write(&format->json, out, event, is_first);
}

/* For a slice that is encoded next: fills in the parts with its values, and perhaps its opening, if those
 * fit. `room` is scribbled on, and is as large as encoding needs. */
void xt_format_encode_parts(struct xt_format *format, struct xt_encoded_parts *parts,
			    const struct xt_trace_event *event, bool with_opening, char *room);

/* Encodes what follows the last event. */
char *xt_format_end(struct xt_format *format, char *out);

/* Replaces *bytes and *size with what goes into the file, which is valid until the next call. Returns 0 or
 * -ENOMEM. */
int xt_format_pack(struct xt_format *format, const char **bytes, size_t *size);
