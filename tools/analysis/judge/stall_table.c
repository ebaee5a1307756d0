#include "tools/analysis/judge/stall_table.h"

#include <inttypes.h>

#include "common/text.h"

/* The names are those of Intel's driver. */
static json_t *meaning_of(const char *reason)
{
	static const struct {
		const char *reason, *meaning;
	} reasons[] = {
		{"SbidStall", "waits for a load or other slow result"},
		{"SendStall", "waits to send a memory request"},
		{"DistStall", "waits for an earlier calculation"},
		{"PipeStall", "waits for a busy arithmetic unit"},
		{"SyncStall", "waits at a barrier"},
		{"ControlStall", "waits for a branch"},
		{"InstrFetchStall", "waits for its code to be fetched"},
		{"PSDepStall", "waits for an earlier pixel"},
		{"OtherStall", "waits for something else, such as a flag"},
	};

	for (size_t i = 0; i < XT_COUNT(reasons); i++)
		if (xt_equal_ignoring_case(reasons[i].reason, reason))
			return json_string(reasons[i].meaning);
	return json_null();
}

static void add_stall(json_t *rows, const char *kernel, const struct xt_stall_totals *stall)
{
	static const struct xt_stall_totals shared = {.reason = XT_OTHER_NAME};
	json_t *row = xt_add_row(rows, "name", kernel);
	bool has_place = strcmp(xt_table_key(stall), XT_OTHER_NAME) != 0;
	const struct xt_stall_totals *of = has_place ? stall : &shared;

	xt_set(row, "reason", xt_json_string(of->reason));
	xt_set(row, "meaning", meaning_of(of->reason));
	xt_set(row, "offset", has_place && !of->is_address ? json_integer(of->place) : json_null());
	xt_set(row, "address", of->is_address ? json_sprintf("0x%" PRIx64, of->place) : json_null());
	xt_set(row, "file", of->file ? xt_json_string(of->file) : json_null());
	xt_set(row, "line", of->line ? json_integer(of->line) : json_null());
	xt_set_integer(row, "samples", stall->samples);
}

void xt_add_stall_rows(json_t *rows, const struct xt_profile *profile, bool is_excerpt)
{
	json_t *row;

	for (size_t i = 0; i < profile->stalls.count; i++) {
		const struct xt_kernel_stalls *kernel = profile->stalls.records[i];
		bool is_left_out = is_excerpt && !xt_table_find(&profile->kernels, xt_table_key(kernel),
								xt_table_key_length(kernel));

		for (size_t k = 0; k < kernel->places.count; k++) {
			const struct xt_stall_totals *stall = kernel->places.records[k];

			if (!is_left_out || stall->is_address)
				add_stall(rows, xt_table_key(kernel), stall);
		}
	}

	int64_t samples = xt_sum_rows(rows, "samples");

	for (XT_EACH_ROW(row, rows))
		xt_set_ratio(row, "percent", 100 * xt_get_number(row, "samples"), (double)samples);
	xt_sort_rows(rows, "samples");
}
