#include "writer/format.h"

#include <errno.h>

#include "common/text.h"
#include "writer/digits.h"

static bool has_suffix(const char *path, const char *suffix)
{
	return strlen(path) >= strlen(suffix) &&
	       xt_equal_ignoring_case(path + strlen(path) - strlen(suffix), suffix);
}

bool xt_format_is_native(const char *path)
{
	return has_suffix(path, ".pftrace") || has_suffix(path, ".pftrace.gz");
}

int xt_format_open(struct xt_format *format, enum xt_format_kind kind, const char *path, uint32_t sequence)
{
	bool is_native = kind == XT_FORMAT_BY_SUFFIX ? xt_format_is_native(path) : kind == XT_FORMAT_PERFETTO;

	*format = (struct xt_format){0};

	int error = has_suffix(path, ".gz") ? xt_compressor_open(&format->gzip) : 0;

	return error || !is_native ? error : xt_protobuf_create(&format->protobuf, sequence);
}

void xt_format_close(struct xt_format *format)
{
	xt_protobuf_free(format->protobuf);
	xt_compressor_close(&format->gzip);
}

char *xt_format_end(struct xt_format *format, char *out)
{
	return format->protobuf ? out : XT_WRITE_LITERAL(out, "]");
}

int xt_format_pack(struct xt_format *format, const char **bytes, size_t *size)
{
	int error = format->protobuf && *size ? xt_protobuf_compress(format->protobuf, bytes, size) : 0;

	if (error || !*size || !format->gzip.compress)
		return error;
	*bytes = xt_compress_gzip(&format->gzip, *bytes, size);
	return *bytes ? 0 : -ENOMEM;
}
