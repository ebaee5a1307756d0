#include "writer/format.h"

#include "common/text.h"
#include "writer/digits.h"

bool xt_format_is_native(const char *path)
{
	const char *extension = strrchr(path, '.');

	return extension && xt_equal_ignoring_case(extension, ".pftrace");
}

int xt_format_open(struct xt_format *format, const char *path, uint32_t sequence)
{
	*format = (struct xt_format){0};
	return xt_format_is_native(path) ? xt_protobuf_create(&format->protobuf, sequence) : 0;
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
