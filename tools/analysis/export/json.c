#include "tools/analysis/export/encoder.h"
#include "tools/analysis/export/export.h"
#include "tools/analysis/support/output.h"

int xt_export_json(const struct xt_plan *plan, const struct xt_destination *to,
		   struct xt_merge_result *result)
{
	struct xt_output output;
	struct xt_encoder encoder;
	int error = xt_output_open(&output, to->path, to->inputs, to->may_replace);

	if (error)
		return error;
	error = xt_encoder_open(&encoder, output.stream, false)
			?: xt_merge(plan, (struct xt_sink){xt_encoder_add, &encoder}, false, result);
	return xt_output_close(&output, xt_encoder_close(&encoder, error));
}
