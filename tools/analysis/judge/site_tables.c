#include "tools/analysis/judge/site_tables.h"

static void add_waits(json_t *rows, const struct xt_table *sites)
{
	for (size_t i = 0; i < sites->count; i++) {
		const struct xt_place_totals *site = sites->records[i];

		if (site->wait_count <= 0)
			continue;

		json_t *row = xt_add_row(rows, "name", xt_table_key(site));

		xt_set_integer(row, "count", site->wait_count);
		xt_set_integer(row, "total_ns", site->wait_ns);
		xt_set_integer(row, "mean_ns", site->wait_ns / site->wait_count);
		xt_set_integer(row, "after_launch", site->waits_after_launch);
	}

	double total = (double)xt_sum_rows(rows, "total_ns");
	json_t *row;

	for (XT_EACH_ROW(row, rows))
		xt_set_ratio(row, "percent", 100 * xt_get_number(row, "total_ns"), total);
	xt_sort_rows(rows, "total_ns");
}

static void add_peak_memory(json_t *rows, const struct xt_profile *profile, enum xt_memory_kind kind)
{
	int64_t peaks = 0;

	for (size_t i = 0; i < profile->process_count; i++)
		peaks = xt_sum(peaks, profile->processes[i]->memory[kind].peak_bytes);
	for (size_t i = 0; i < profile->call_sites.count; i++) {
		const struct xt_place_totals *site = profile->call_sites.records[i];

		if (!site->memory.peak_bytes[kind])
			continue;

		json_t *row = xt_add_row(rows, "name", xt_table_key(site));

		xt_set(row, "kind", json_string(xt_memory_kind_names[kind]));
		xt_set_integer(row, "bytes", site->memory.peak_bytes[kind]);
		xt_set_ratio(row, "percent", 100 * (double)site->memory.peak_bytes[kind], (double)peaks);
	}
}

void xt_report_add_site_rankings(json_t *report, const struct xt_profile *profile)
{
	add_waits(xt_set(report, "waits", json_array()), &profile->call_sites);

	json_t *memory = xt_set(report, "peak_memory", json_array());

	for (int kind = 0; kind < XT_MEMORY_KINDS; kind++)
		add_peak_memory(memory, profile, kind);
	xt_sort_rows(memory, "bytes");
}
