#include "writer/formats/format.h"

#include "common/text.h"
#include "writer/formats/digits.h"

bool xt_format_is_native(const char *path)
{
	return xt_has_suffix(path, ".pftrace") || xt_has_suffix(path, ".pftrace.gz");
}

bool xt_format_is_gzipped(const char *path)
{
	return xt_has_suffix(path, ".gz");
}

int xt_format_open(struct xt_format *format, enum xt_format_kind kind, const char *path, uint32_t sequence)
{
	bool is_native = kind == XT_FORMAT_BY_SUFFIX ? xt_format_is_native(path) : kind == XT_FORMAT_PERFETTO;

	*format = (struct xt_format){0};
	return is_native ? xt_protobuf_create(&format->protobuf, sequence) : 0;
}

void xt_format_close(struct xt_format *format)
{
	xt_protobuf_free(format->protobuf);
}

/* The restart comes behind an event, since the next may have its parts before it is encoded. */
char *xt_format_encode_native(struct xt_format *format, char *out, const struct xt_trace_event *event)
{
	out = xt_protobuf_write(format->protobuf, out, event);
	if (!xt_protobuf_is_full(format->protobuf))
		return out;
	format->restarts++;
	return xt_protobuf_restart(format->protobuf, out);
}

void xt_format_encode_parts(struct xt_format *format, struct xt_encoded_parts *parts,
			    const struct xt_trace_event *event, bool with_opening, char *room)
{
	struct xt_protobuf *protobuf = format->protobuf;
	char *members = room;

	if (with_opening)
		members = protobuf ? xt_protobuf_write_opening(protobuf, room, event)
				   : xt_json_write_opening(&(struct xt_json){0}, room, event, false);

	char *end = protobuf ? xt_protobuf_write_members(protobuf, members, event->values, event->values_end)
			     : xt_json_write_members(members, event->values, event->values_end);

	if (end - room > XT_PARTS_ROOM)
		return;
	memcpy(parts->text, room, (size_t)(end - room));
	parts->opening_length = (uint16_t)(members - room);
	parts->members_length = (uint16_t)(end - members);
}

char *xt_format_end(struct xt_format *format, char *out)
{
	return format->protobuf ? out : XT_WRITE_LITERAL(out, "]");
}

int xt_format_pack(struct xt_format *format, const char **bytes, size_t *size)
{
	return format->protobuf && *size ? xt_protobuf_compress(format->protobuf, bytes, size) : 0;
}
