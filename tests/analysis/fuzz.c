/* A libFuzzer target that takes a file through the report in each form and through merge and export.
 * docs/analysis.md says how to run it. */
#include <sys/mman.h>
#include <unistd.h>

#include "tools/analysis/export/export.h"
#include "tools/analysis/judge/compare.h"
#include "tools/analysis/judge/report.h"
#include "tools/analysis/present/html.h"
#include "tools/analysis/summary/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Into so little room that it has to fold. */
static void write_summary(struct xt_profile *profile)
{
	enum { SIZE = 4000 };
	static char room[XT_SUMMARY_ROOM(SIZE)];

	for (size_t i = 0; i < profile->process_count; i++)
		xt_summary_write(profile, i, room, SIZE);
}

static void report_on(const struct xt_inputs *inputs, const struct xt_selection *selection)
{
	struct xt_waits waits = {0};
	struct xt_job job = {.selection = *selection, .waits = &waits};

	if (xt_job_read(&job, inputs) == 0) {
		struct xt_page page = {xt_must(fopen("/dev/null", "w")), 80, 4};
		json_t *report = xt_report_build(&job);

		xt_print_overview(&page, report);
		for (const struct xt_section *section = xt_report_sections; section->key; section++) {
			xt_print_section(&page, section, report);
			xt_print_csv(page.stream, section, report);
		}
		xt_print_html(&page, report, &job.profile);
		json_decref(xt_compare(report, report, &(struct xt_tolerance){0}));
		json_decref(report);
		write_summary(&job.profile);
		fclose(page.stream);
	}
	xt_waits_free(&waits);
	xt_profile_free(&job.profile);
}

static void write_out(__typeof__(xt_export_json) *write, const char *path, const struct xt_inputs *inputs,
		      const struct xt_selection *selection)
{
	struct xt_plan plan;
	struct xt_merge_result result = {0};

	if (xt_plan_make(&plan, inputs, selection) == 0)
		write(&plan, &(struct xt_destination){path, inputs, true}, &result);
	xt_merge_result_free(&result);
	xt_plan_free(&plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct xt_selection everything,
		excerpt = {true, 1000, 50000, "0-3", "0", "kernel,a", true, NULL},
		in_ranges = {.has_window = true, .from = 10, .to = 1000000000, .devices = "0", .ranges = "*"};
	int fd = memfd_create("trace", 0);
	char *path = xt_sprintf("/proc/self/fd/%d", fd), *database = xt_sprintf("fuzz-%d.sqlite", getpid());
	struct xt_inputs inputs = {0};

	if (write(fd, data, size) == (ssize_t)size && xt_inputs_add(&inputs, path) == 0) {
		report_on(&inputs, &everything);
		report_on(&inputs, &in_ranges);
		write_out(xt_export_json, "/dev/null", &inputs, &excerpt);
		write_out(xt_export_perfetto, "/dev/null", &inputs, &everything);
		write_out(xt_export_sqlite, database, &inputs, &everything);
		unlink(database);
	}
	xt_inputs_free(&inputs);
	free(database);
	free(path);
	close(fd);
	return 0;
}
