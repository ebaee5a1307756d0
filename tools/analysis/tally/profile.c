#include "tools/analysis/tally/profile.h"

#include "common/grow.h"
#include "tools/analysis/tally/meter.h"
#include "tools/analysis/tally/series.h"

enum { METRICS_PER_NAME = 5, NOTE_LIMIT = 64, STACK_BYTES = 16 << 20 };

static size_t name_limit(const struct xt_profile *profile)
{
	return profile->name_limit ?: XT_NAME_LIMIT;
}

void *xt_profile_record(struct xt_profile *profile, struct xt_table *table, const void *key, size_t length,
			size_t record_size)
{
	void *record = xt_table_get(table, length ? key : "", length, record_size);

	profile->lacks_memory |= !record;
	return record;
}

static void *row_unless_full(struct xt_profile *profile, struct xt_table *table, struct xt_text name,
			     size_t record_size, bool is_full)
{
	if (is_full && !xt_table_find(table, name.bytes, name.length))
		name = XT_PLAIN(XT_OTHER_NAME);
	return xt_profile_record(profile, table, name.bytes, name.length, record_size);
}

void *xt_profile_row(struct xt_profile *profile, struct xt_table *table, struct xt_text name,
		     size_t record_size)
{
	void *row = row_unless_full(profile, table, name, record_size, table->count >= name_limit(profile));

	profile->has_overflowed |= table->count > name_limit(profile);
	return row;
}

void *xt_profile_numbered_row(struct xt_profile *profile, struct xt_table *table, const void *key,
			      size_t length, size_t record_size)
{
	static const int64_t zeros[XT_KEY_NUMBERS];

	if (table->count >= name_limit(profile) && !xt_table_find(table, key, length)) {
		profile->has_overflowed = true;
		key = zeros;
	}
	return xt_profile_record(profile, table, key, length, record_size);
}

struct xt_durations *xt_profile_shape(struct xt_profile *profile, struct xt_kernel_totals *kernel,
				      const struct xt_shape *shape)
{
	static const struct xt_shape unknown;
	size_t known = kernel->shapes.count;

	if (profile->shape_count >= name_limit(profile) &&
	    !xt_table_find(&kernel->shapes, shape, sizeof *shape)) {
		profile->has_overflowed = true;
		shape = &unknown;
	}

	struct xt_durations *runs =
		xt_profile_record(profile, &kernel->shapes, shape, sizeof *shape, sizeof *runs);

	profile->shape_count += kernel->shapes.count - known;
	return runs;
}

static void *shape_row(struct xt_profile *profile, void *kernel, struct xt_text key)
{
	return xt_profile_shape(profile, kernel, (const void *)key.bytes);
}

struct xt_metric_totals *xt_profile_metric(struct xt_profile *profile, struct xt_table *metrics,
					   struct xt_text name)
{
	size_t known = metrics->count;
	void *row = row_unless_full(profile, metrics, name, sizeof(struct xt_metric_totals),
				    profile->metric_count >= METRICS_PER_NAME * name_limit(profile));

	profile->metric_count += metrics->count - known;
	return row;
}

static void *metric_row(struct xt_profile *profile, void *kernel, struct xt_text name)
{
	return xt_profile_metric(profile, &((struct xt_kernel_totals *)kernel)->metrics, name);
}

static void *sampled_metric_row(struct xt_profile *profile, void *owner, struct xt_text name)
{
	return xt_profile_metric(profile, &((struct xt_sampled *)owner)->metrics, name);
}

struct xt_place_totals *xt_profile_stack(struct xt_profile *profile, struct xt_text key)
{
	size_t known = profile->stacks.count;
	void *row = row_unless_full(profile, &profile->stacks, key, sizeof(struct xt_place_totals),
				    known >= XT_NAME_LIMIT || profile->stack_bytes >= STACK_BYTES);

	profile->stack_bytes += profile->stacks.count > known ? key.length : 0;
	return row;
}

static void *stack_row(struct xt_profile *profile, void *owner, struct xt_text key)
{
	(void)owner;
	return xt_profile_stack(profile, key);
}

static void *note_row(struct xt_profile *profile, void *owner, struct xt_text text)
{
	struct xt_table *notes = &((struct xt_profile *)owner)->notes;

	return row_unless_full(profile, notes, text, 0, notes->count >= NOTE_LIMIT);
}

static bool kernel_has_run(void *kernel)
{
	return xt_durations_have_any(kernel) && ((struct xt_kernel_totals *)kernel)->shapes.count;
}

/* One member to a line. */
// clang-format off
#define XT_RECORD struct xt_metric_totals
const struct xt_fields xt_metric_fields = XT_FIELDS(
	XT_FIELD(count, XT_SUM),
	XT_FIELD(total, XT_SUM),
	XT_FIELD(min, XT_LEAST),
	XT_FIELD(max, XT_MOST),
	XT_FIELD(weighted_total, XT_SUM),
	XT_FIELD(weight, XT_SUM),
	XT_FIELD(has_fraction, XT_MOST),
);
#undef XT_RECORD

#define XT_RECORD struct xt_sampled
static const struct xt_fields sampled_fields = XT_FIELDS(
	XT_FIELD(work_ns, XT_SUM),
	XT_TABLE(metrics, xt_metric_fields, .row = sampled_metric_row),
);
#undef XT_RECORD

#define XT_RECORD struct xt_metric_rule
static const struct xt_fields rule_fields = XT_FIELDS(
	XT_FIELD(units, XT_KEEP),
	XT_FIELD(over_launches, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_kernel_totals
static const struct xt_fields kernel_fields = {XT_FIELD_LIST(
	XT_FIELD(durations, XT_SUM),
	XT_TABLE(shapes, xt_durations_fields, .key_numbers = sizeof(struct xt_shape) / sizeof(int64_t),
		 .row = shape_row),
	XT_TABLE(metrics, xt_metric_fields, .row = metric_row, .is_never_folded = true),
	XT_TABLE(launches, xt_launch_fields, .key_numbers = sizeof(struct xt_launch_key) / sizeof(int64_t)),
	XT_FIELD(simd, XT_MOST),
	XT_FIELD(slm_bytes, XT_MOST),
	XT_FIELD(private_bytes, XT_MOST),
	XT_FIELD(spill_bytes, XT_MOST),
	XT_FIELD(registers, XT_MOST),
	XT_FIELD(has_aot_runs, XT_MOST),
	XT_FIELD(has_jit_runs, XT_MOST),
	XT_FIELD(is_collective, XT_MOST),
), .restore = kernel_has_run};
#undef XT_RECORD

static const char *const call_kinds[] = {
	[XT_CALL_OTHER] = "other",
	[XT_CALL_LAUNCH] = "launch",
	[XT_CALL_COPY] = "copy",
	[XT_CALL_FILL] = "fill",
	[XT_CALL_REPLAY] = "replay",
	[XT_CALL_WAIT] = "wait",
	[XT_CALL_POLL] = "poll",
	[XT_CALL_BUILD] = "build",
	[XT_CALL_ALLOCATE] = "allocate",
	[XT_CALL_FREE] = "free",
	[XT_CALL_RELEASE] = "release",
	[XT_CALL_HOST_FUNCTION] = "host_function",
};

#define XT_RECORD struct xt_call_totals
static const struct xt_fields call_fields = {XT_FIELD_LIST(
	XT_FIELD(durations, XT_SUM),
	XT_FIELD(failure_count, XT_SUM),
	XT_TABLE(failures, xt_count_fields),
	XT_CHOICE(kind, call_kinds),
	XT_FIELD(bytes, XT_SUM),
), .restore = xt_durations_have_any};
#undef XT_RECORD

#define XT_RECORD struct xt_copy_totals
static const struct xt_fields copy_fields = {XT_FIELD_LIST(
	XT_FIELD(durations, XT_SUM),
	XT_FIELD(bytes, XT_SUM),
	XT_FIELD(sized_ns, XT_SUM),
), .restore = xt_durations_have_any};
#undef XT_RECORD

#define XT_RECORD struct xt_site_memory
static const struct xt_fields site_memory_fields = XT_FIELDS(
	XT_FIELD(unfreed_bytes, XT_SUM),
	XT_ARRAY(peak_bytes, XT_SUM),
);
#undef XT_RECORD

#define XT_RECORD struct xt_place_totals
static const struct xt_fields place_fields = XT_FIELDS(
	XT_FIELD(host_ns, XT_SUM),
	XT_FIELD(count, XT_SUM),
	XT_FIELD(command_count, XT_SUM),
	XT_FIELD(device_ns, XT_SUM),
	XT_FIELD(inclusive_device_ns, XT_SUM),
	XT_FIELD(wait_count, XT_SUM),
	XT_FIELD(wait_ns, XT_SUM),
	XT_FIELD(waits_after_launch, XT_SUM),
	XT_PART(memory, site_memory_fields),
);
static const struct xt_fields stack_fields = XT_FIELDS(
	XT_FIELD(device_ns, XT_SUM),
	XT_FIELD(command_count, XT_SUM),
);
#undef XT_RECORD

/* No member here can be XT_LEAST, since empty profiles are added too. */
#define XT_RECORD struct xt_profile
const struct xt_fields xt_profile_fields = XT_FIELDS(
	XT_TABLE(kernels, kernel_fields),
	XT_TABLE(calls, call_fields),
	XT_TABLE(mpi, call_fields),
	XT_TABLE(copies, copy_fields),
	XT_TABLE(ranges, place_fields),
	XT_TABLE(call_sites, place_fields),
	XT_TABLE(stacks, stack_fields, .row = stack_row),
	XT_TABLE(sources, place_fields),
	XT_TABLE(operators, place_fields),
	XT_TABLE(tracks, xt_series_fields),
	XT_TABLE(sampled_kernels, sampled_fields),
	XT_TABLE(sampled_ranges, sampled_fields),
	XT_TABLE(metric_rules, rule_fields, .is_never_folded = true),
	XT_TABLE(gpus, xt_gpu_kind_fields, .key_numbers = 1, .is_never_folded = true),
	XT_TABLE(stalls, xt_kernel_stall_fields),
	XT_TABLE(notes, xt_no_fields, .row = note_row, .is_never_folded = true),
	XT_FIELD(has_overflowed, XT_MOST),
	XT_FIELD(is_folded, XT_MOST),
);
#undef XT_RECORD

#define XT_RECORD struct xt_coverage
const struct xt_fields xt_coverage_fields = XT_FIELDS(
	XT_FIELD(covered_ns, XT_SUM),
	XT_FIELD(short_gap_ns, XT_SUM),
	XT_FIELD(short_gap_count, XT_SUM),
	XT_FIELD(is_approximate, XT_MOST),
);
#undef XT_RECORD

#define XT_RECORD struct xt_activity
const struct xt_fields xt_activity_fields = XT_FIELDS(
	XT_FIELD(origin, XT_KEEP),
	XT_FIELD(bucket_ns, XT_KEEP),
	XT_ARRAY(busy_ns, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_device_use
static const struct xt_fields device_fields = XT_FIELDS(
	XT_FIELD(kernel_ns, XT_SUM),
	XT_FIELD(kernel_count, XT_SUM),
	XT_FIELD(index, XT_KEEP),
	XT_FIELD(collective_count, XT_SUM),
	XT_FIELD(collective_ns, XT_SUM),
	XT_FIELD(description, XT_KEEP),
	XT_PARTS(levels, xt_coverage_fields),
	XT_PART(working, xt_coverage_fields),
	XT_PART(activity, xt_activity_fields),
);
#undef XT_RECORD

#define XT_RECORD struct xt_thread_calls
static const struct xt_fields thread_fields = XT_FIELDS(
	XT_FIELD(last_call_start, XT_KEEP),
	XT_FIELD(last_call, XT_KEEP),
	XT_FIELD(is_in_call, XT_KEEP),
);
#undef XT_RECORD

#define XT_RECORD struct xt_memory_use
static const struct xt_fields memory_fields = XT_FIELDS(
	XT_FIELD(allocation_count, XT_SUM),
	XT_FIELD(allocated_bytes, XT_SUM),
	XT_FIELD(live_count, XT_SUM),
	XT_FIELD(live_bytes, XT_SUM),
	XT_FIELD(peak_bytes, XT_MOST),
	XT_FIELD(device_peak_bytes, XT_MOST),
);
#undef XT_RECORD

#define XT_RECORD struct xt_process
const struct xt_fields xt_process_fields = XT_FIELDS(
	XT_FIELD(summary, XT_KEEP),
	XT_FIELD(first, XT_LEAST),
	XT_FIELD(last, XT_MOST),
	XT_FIELD(command_count, XT_SUM),
	XT_FIELD(overhead_ns, XT_SUM),
	XT_FIELD(launch_count, XT_SUM),
	XT_FIELD(waits_after_launch, XT_SUM),
	XT_PART(elapsed, xt_elapsed_fields),
	XT_FIELD(most_compilations, XT_MOST),
	XT_TABLE(devices, device_fields, .key_numbers = 1, .is_never_folded = true),
	XT_TABLE(threads, thread_fields, .key_numbers = 1),
	XT_TABLE(meters, xt_meter_fields),
	XT_PARTS(memory, memory_fields),
	XT_FIELD(is_cut, XT_MOST),
	XT_FIELD(was_paused, XT_MOST),
);
#undef XT_RECORD
// clang-format on

void xt_profile_add_metric(struct xt_profile *profile, struct xt_kernel_totals *kernel, struct xt_text name,
			   const struct xt_metric_totals *part)
{
	struct xt_metric_totals *sum = metric_row(profile, kernel, name), copy = *part;

	if (sum)
		xt_fields_add(&xt_metric_fields, profile, sum, &copy, !sum->count);
}

void xt_profile_add_note(struct xt_profile *profile, struct xt_text text)
{
	note_row(profile, profile, text);
}

void xt_profile_add(struct xt_profile *sum, struct xt_profile *part)
{
	/* The first process's tables need no copying. */
	if (!sum->process_count && sum->name_limit == part->name_limit) {
		struct xt_profile first = *part;

		*part = *sum;
		*sum = first;
	}
	xt_fields_add(&xt_profile_fields, sum, sum, part, false);
	if (XT_GROW(sum->processes, sum->process_capacity, sum->process_count + part->process_count)) {
		for (size_t i = 0; i < part->process_count; i++)
			sum->processes[sum->process_count++] = part->processes[i];
		part->process_count = 0;
	}
	sum->lacks_memory |= part->lacks_memory || part->process_count;
	xt_profile_free(part);
}

void xt_process_free(struct xt_process *process)
{
	xt_origin_free(&process->origin);
	xt_fields_free(&xt_process_fields, process);
}

void xt_profile_free(struct xt_profile *profile)
{
	xt_fields_free(&xt_profile_fields, profile);
	for (size_t i = 0; i < profile->process_count; i++) {
		xt_process_free(profile->processes[i]);
		free(profile->processes[i]);
	}
	free(profile->processes);
	*profile = (struct xt_profile){.name_limit = profile->name_limit};
}
