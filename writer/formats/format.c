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

char *xt_format_end(struct xt_format *format, char *out)
{
	return format->protobuf ? out : XT_WRITE_LITERAL(out, "]");
}

int xt_format_pack(struct xt_format *format, const char **bytes, size_t *size)
{
	return format->protobuf && *size ? xt_protobuf_compress(format->protobuf, bytes, size) : 0;
}
