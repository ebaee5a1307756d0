#include "tools/analysis/tally/profile.h"

#include "common/grow.h"

enum { METRICS_PER_NAME = 5, NOTE_LIMIT = 64 };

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

void xt_profile_add_metric(struct xt_profile *profile, struct xt_kernel_totals *kernel, struct xt_text name,
			   const struct xt_metric_totals *part)
{
	struct xt_metric_totals *sum =
		row_unless_full(profile, &kernel->metrics, name, sizeof *sum,
				profile->metric_count >= METRICS_PER_NAME * name_limit(profile));

	if (!sum)
		return;
	profile->metric_count += !sum->count;
	sum->min = sum->count && sum->min < part->min ? sum->min : part->min;
	sum->max = sum->count && sum->max > part->max ? sum->max : part->max;
	sum->count += part->count;
	sum->total += part->total;
	sum->weighted_total += part->weighted_total;
	sum->weight += part->weight;
	sum->has_fraction |= part->has_fraction;
}

void xt_profile_add_note(struct xt_profile *profile, struct xt_text text)
{
	row_unless_full(profile, &profile->notes, text, 0, profile->notes.count >= NOTE_LIMIT);
}

static struct xt_text name_of(const void *record)
{
	return (struct xt_text){xt_table_key(record), (uint32_t)xt_table_key_length(record), false};
}

/* Each add_ function adds one record to another of its type. */
static void add_table(struct xt_profile *profile, struct xt_table *sum, const struct xt_table *part,
		      size_t record_size, void (*add)(struct xt_profile *, void *, const void *))
{
	for (size_t i = 0; i < part->count; i++) {
		void *row = xt_profile_row(profile, sum, name_of(part->records[i]), record_size);

		if (row)
			add(profile, row, part->records[i]);
	}
}

static void add_kernel(struct xt_profile *profile, void *to, const void *from)
{
	struct xt_kernel_totals *sum = to;
	const struct xt_kernel_totals *part = from;

	profile->lacks_memory |= !xt_durations_join(&sum->durations, &part->durations);
	sum->simd = xt_max(sum->simd, part->simd);
	sum->slm_bytes = xt_max(sum->slm_bytes, part->slm_bytes);
	sum->private_bytes = xt_max(sum->private_bytes, part->private_bytes);
	sum->spill_bytes = xt_max(sum->spill_bytes, part->spill_bytes);
	sum->is_collective = part->is_collective;
	for (size_t i = 0; i < part->shapes.count; i++) {
		const struct xt_durations *runs = part->shapes.records[i];
		struct xt_durations *all = xt_profile_shape(profile, sum, (const void *)xt_table_key(runs));

		profile->lacks_memory |= !all || !xt_durations_join(all, runs);
	}
	for (size_t i = 0; i < part->metrics.count; i++)
		xt_profile_add_metric(profile, sum, name_of(part->metrics.records[i]),
				      part->metrics.records[i]);
}

static void add_count(struct xt_profile *profile, void *to, const void *from)
{
	(void)profile;
	*(int64_t *)to += *(const int64_t *)from;
}

static void add_call(struct xt_profile *profile, void *to, const void *from)
{
	struct xt_call_totals *sum = to;
	const struct xt_call_totals *part = from;

	profile->lacks_memory |= !xt_durations_join(&sum->durations, &part->durations);
	sum->failure_count += part->failure_count;
	sum->kind = part->kind;
	add_table(profile, &sum->failures, &part->failures, sizeof(int64_t), add_count);
}

static void add_copy(struct xt_profile *profile, void *to, const void *from)
{
	struct xt_copy_totals *sum = to;
	const struct xt_copy_totals *part = from;

	profile->lacks_memory |= !xt_durations_join(&sum->durations, &part->durations);
	sum->bytes = xt_sum(sum->bytes, part->bytes);
	sum->sized_ns = xt_sum(sum->sized_ns, part->sized_ns);
}

static void add_place(struct xt_profile *profile, void *to, const void *from)
{
	struct xt_place_totals *sum = to;
	const struct xt_place_totals *part = from;

	(void)profile;
	sum->count += part->count;
	sum->host_ns = xt_sum(sum->host_ns, part->host_ns);
	sum->command_count += part->command_count;
	sum->device_ns = xt_sum(sum->device_ns, part->device_ns);
	sum->inclusive_device_ns = xt_sum(sum->inclusive_device_ns, part->inclusive_device_ns);
	sum->unfreed_bytes = xt_sum(sum->unfreed_bytes, part->unfreed_bytes);
}

static void add_rule(struct xt_profile *profile, void *to, const void *from)
{
	(void)profile;
	*(struct xt_metric_rule *)to = *(const struct xt_metric_rule *)from;
}

void xt_profile_add(struct xt_profile *sum, struct xt_profile *part)
{
	/* The first process's tables need no copying. */
	if (!sum->process_count && sum->name_limit == part->name_limit) {
		struct xt_profile first = *part;

		*part = *sum;
		*sum = first;
	}
	add_table(sum, &sum->kernels, &part->kernels, sizeof(struct xt_kernel_totals), add_kernel);
	add_table(sum, &sum->calls, &part->calls, sizeof(struct xt_call_totals), add_call);
	add_table(sum, &sum->copies, &part->copies, sizeof(struct xt_copy_totals), add_copy);
	add_table(sum, &sum->ranges, &part->ranges, sizeof(struct xt_place_totals), add_place);
	add_table(sum, &sum->call_sites, &part->call_sites, sizeof(struct xt_place_totals), add_place);
	add_table(sum, &sum->operators, &part->operators, sizeof(struct xt_place_totals), add_place);
	add_table(sum, &sum->metric_rules, &part->metric_rules, sizeof(struct xt_metric_rule), add_rule);
	for (size_t i = 0; i < part->notes.count; i++)
		xt_profile_add_note(sum, name_of(part->notes.records[i]));
	if (XT_GROW(sum->processes, sum->process_capacity, sum->process_count + part->process_count)) {
		for (size_t i = 0; i < part->process_count; i++)
			sum->processes[sum->process_count++] = part->processes[i];
		part->process_count = 0;
	}
	sum->has_overflowed |= part->has_overflowed;
	sum->lacks_memory |= part->lacks_memory || part->process_count;
	xt_profile_free(part);
}

static void free_kernel(void *record)
{
	struct xt_kernel_totals *kernel = record;

	xt_durations_free(kernel);
	xt_table_free(&kernel->shapes, xt_durations_free);
	xt_table_free(&kernel->metrics, NULL);
}

static void free_call(void *call)
{
	xt_durations_free(call);
	xt_table_free(&((struct xt_call_totals *)call)->failures, NULL);
}

static void free_device(void *device)
{
	free(((struct xt_device_use *)device)->description);
}

void xt_process_free(struct xt_process *process)
{
	xt_origin_free(&process->origin);
	free(process->summary);
	xt_table_free(&process->devices, free_device);
	xt_table_free(&process->threads, NULL);
}

void xt_profile_free(struct xt_profile *profile)
{
	xt_table_free(&profile->kernels, free_kernel);
	xt_table_free(&profile->calls, free_call);
	xt_table_free(&profile->copies, xt_durations_free);
	xt_table_free(&profile->ranges, NULL);
	xt_table_free(&profile->call_sites, NULL);
	xt_table_free(&profile->operators, NULL);
	xt_table_free(&profile->metric_rules, NULL);
	xt_table_free(&profile->notes, NULL);
	for (size_t i = 0; i < profile->process_count; i++) {
		xt_process_free(profile->processes[i]);
		free(profile->processes[i]);
	}
	free(profile->processes);
	*profile = (struct xt_profile){.name_limit = profile->name_limit};
}
