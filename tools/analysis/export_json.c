#include <errno.h>

#include "tools/analysis/export.h"
#include "tools/analysis/output.h"

struct writer {
	FILE *stream;
	const char *separator;
};

static int add(void *context, struct xt_bytes *event)
{
	struct writer *writer = context;

	fputs_unlocked(writer->separator, writer->stream);
	writer->separator = ",\n";
	return fwrite_unlocked(event->data, event->length, 1, writer->stream) ? 0 : -EIO;
}

int xt_export_json(const struct xt_plan *plan, const struct xt_destination *to,
		   struct xt_merge_result *result)
{
	struct xt_output output;
	int error = xt_output_open(&output, to->path, to->inputs, to->may_replace);

	if (error)
		return error;
	error = xt_merge(plan, (struct xt_sink){add, &(struct writer){output.stream, "["}}, false, result);
	if (!error)
		fputc(']', output.stream);
	return xt_output_close(&output, error);
}
