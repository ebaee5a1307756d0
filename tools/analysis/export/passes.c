#include "tools/analysis/export/passes.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/message.h"
#include "tools/analysis/export/encoder.h"
#include "tools/analysis/support/output.h"

enum { NAMED_DIFFERENCES = 3, WHOLE_KERNEL = -1 };

/* The ids of a pass's launches of one kind. A merged trace's ids grow in the order of launching. */
struct launches {
	int64_t *ids;
	size_t count, capacity;
};

struct slice_key {
	int64_t id, tile;
};

/* Where a slice's metrics lie in the join's file. */
struct stored {
	off_t offset;
	size_t count;
};

struct pass {
	struct xt_table kinds;        /* of launches, by their description */
	struct xt_table slices;       /* of stored, by slice_key */
	struct xt_table groups;       /* of group names, by the kernel's id */
	struct xt_table counterparts; /* of ids, by the first pass's */
};

struct join {
	struct pass *passes, *current, *end;
	FILE *file;                /* of xt_value, so that memory does not hold every launch's metrics */
	struct xt_table texts;     /* which those values point to */
	struct xt_table legends;   /* of event copies, by group */
	struct xt_table devices;   /* of descriptions, by pid */
	struct xt_table described; /* the legends that have been written, by pid and group */
	int64_t rank;
	struct xt_encoder encoder;
	struct xt_value_list metrics, values;
	struct xt_bytes group_names;
	uint64_t kernel_count, whole_count;
};

static void *record_of(struct xt_table *table, const void *key, size_t length, size_t size)
{
	return xt_must(xt_table_get(table, key, length, size));
}

static const char *keep_text(struct join *join, struct xt_text text)
{
	return xt_table_key(record_of(&join->texts, text.bytes, text.length, 1));
}

static bool is_legend(const struct xt_trace_event *event)
{
	return event->phase == XT_PHASE_METADATA && XT_IS(event->name, "xputrace_metric_group");
}

/* False for anything but the slice of a kernel or of one of its tiles. */
static bool read_key(const struct xt_trace_event *event, struct slice_key *key)
{
	bool is_tile = XT_IS(event->category, "kernel_tile");

	if (!is_tile && !XT_IS(event->category, "kernel"))
		return false;
	*key = (struct slice_key){xt_as_count(XT_ARG(event, "kernel_id"), 0),
				  is_tile ? xt_as_count(XT_ARG(event, "tile"), 0) : WHOLE_KERNEL};
	return true;
}

/* A launcher may put a rank elsewhere each time. Other processes are told apart by the GPU itself, since each
 * may see another as its first. */
static void describe_device(struct join *join, const struct xt_trace_event *event)
{
	char **text = record_of(&join->devices, &event->pid, sizeof event->pid, sizeof *text);
	struct xt_text pci = xt_as_text(XT_ARG(event, "pci"));
	int64_t index = xt_as_count(XT_ARG(event, "device"), 0), tile = xt_as_count(XT_ARG(event, "tile"), 0);

	free(*text);
	*text = join->rank >= 0 ? xt_sprintf("GPU %" PRId64 " of rank %" PRId64, index, join->rank)
				: xt_sprintf("GPU %" PRId64 " (%.*s, tile %" PRId64 ")", index,
					     (int)pci.length, pci.bytes, tile);
}

static void add_triple(struct xt_bytes *text, const char *label, const struct xt_value *triple)
{
	const char *separator = label;

	for (XT_EACH_PART(size, triple)) {
		text->length += (size_t)sprintf(xt_bytes_room(text, 64), "%s%" PRId64, separator,
						xt_as_count(size, 0));
		separator = "x";
	}
}

static void add_launch(struct join *join, const struct xt_trace_event *event, int64_t id)
{
	char **device = xt_table_find(&join->devices, &event->pid, sizeof event->pid);
	struct xt_bytes kind = {0};

	xt_bytes_add(&kind, event->name.bytes, event->name.length);
	kind.data[kind.length++] = '\0';
	if (device)
		xt_bytes_add(&kind, *device, strlen(*device));
	add_triple(&kind, ", grid ", XT_ARG(event, "grid"));
	add_triple(&kind, ", block ", XT_ARG(event, "block"));

	struct launches *launches =
		record_of(&join->current->kinds, kind.data, kind.length, sizeof *launches);

	XT_RESERVE(launches->ids, launches->capacity, launches->count + 1);
	launches->ids[launches->count++] = id;
	free(kind.data);
}

static void store_metrics(struct join *join, const struct xt_trace_event *event, struct slice_key key)
{
	const struct xt_value *metrics = XT_ARG(event, "metrics");
	struct stored *stored = record_of(&join->current->slices, &key, sizeof key, sizeof *stored);

	*stored = (struct stored){.offset = ftello(join->file)};
	for (XT_EACH_PART(metric, metrics)) {
		struct xt_value copy = *metric;

		if (!metric->key || xt_is_container(metric))
			continue;
		copy.key = keep_text(join, xt_value_key(metric));
		if (xt_is_text(metric))
			copy.text = keep_text(join, xt_value_text(metric));
		stored->count += fwrite(&copy, sizeof copy, 1, join->file);
	}
	if (key.tile == WHOLE_KERNEL)
		*(const char **)record_of(&join->current->groups, &key.id, sizeof key.id, sizeof(char *)) =
			keep_text(join, xt_as_text(XT_ARG(event, "metric_group")));
}

static int index_event(void *context, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	struct join *join = context;
	struct slice_key key;

	(void)others;
	if (read_key(event, &key)) {
		if (key.tile == WHOLE_KERNEL)
			add_launch(join, event, key.id);
		if (join->current > join->passes && XT_ARG(event, "metrics"))
			store_metrics(join, event, key);
	} else if (xt_event_is_header(event)) {
		join->rank = xt_as_count(XT_ARG(event, "rank"), -1);
	} else if (event->phase == XT_PHASE_METADATA && XT_IS(event->name, "xputrace_device")) {
		describe_device(join, event);
	} else if (is_legend(event)) {
		struct xt_text group = xt_as_text(XT_ARG(event, "group"));
		struct xt_trace_event **legend =
			record_of(&join->legends, group.bytes, group.length, sizeof(void *));

		*legend = *legend ?: xt_must(xt_event_copy(event));
	}
	return 0;
}

static int read_pass(const struct xt_plan *plan, struct xt_sink sink)
{
	struct xt_merge_result result;
	int error = xt_merge(plan, sink, true, &result);

	xt_merge_result_free(&result);
	return error;
}

static int compare_ids(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Gives both passes every kind that either has. Returns how many kinds differ. */
static size_t pair_launches(struct pass *first, struct pass *other)
{
	size_t differences = 0;

	for (size_t i = 0; i < other->kinds.count; i++)
		record_of(&first->kinds, xt_table_key(other->kinds.records[i]),
			  xt_table_key_length(other->kinds.records[i]), sizeof(struct launches));
	for (size_t i = 0; i < first->kinds.count; i++) {
		struct launches *own = first->kinds.records[i];
		const char *name = xt_table_key(own);
		struct launches *theirs =
			record_of(&other->kinds, name, xt_table_key_length(own), sizeof *theirs);

		if (own->count != theirs->count && differences++ < NAMED_DIFFERENCES)
			xt_say("launches of %.200s on %s: %zu in pass 1, but %zu in pass %td", name,
			       name + strlen(name) + 1, own->count, theirs->count, other - first + 1);
		if (own->count != theirs->count)
			continue;
		qsort(own->ids, own->count, sizeof *own->ids, compare_ids);
		qsort(theirs->ids, own->count, sizeof *own->ids, compare_ids);
		for (size_t launch = 0; launch < own->count; launch++)
			*(int64_t *)record_of(&other->counterparts, &own->ids[launch], sizeof(int64_t),
					      sizeof(int64_t)) = theirs->ids[launch];
	}
	return differences;
}

static void add_values(struct xt_value_list *list, const struct xt_value *value, const struct xt_value *end)
{
	while (value < end)
		*xt_value_add(list) = *value++;
}

/* Of a name that several groups have, such as GpuTime, the earliest pass's value stays. */
static int add_stored_metrics(struct join *join, const struct stored *stored)
{
	struct xt_value_list *list = &join->metrics;
	size_t size = stored->count * sizeof *list->items, known = list->count;

	XT_RESERVE(list->items, list->capacity, known + stored->count + 1);
	if (pread(fileno(join->file), list->items + known, size, stored->offset) != (ssize_t)size)
		return -EIO;
	for (size_t i = known; i < known + stored->count; i++)
		if (!xt_event_arg(&(struct xt_trace_event){.values = list->items,
							   .values_end = list->items + known},
				  xt_value_key(&list->items[i])))
			list->items[list->count++] = list->items[i];
	return 0;
}

/* Returns whether this is the first time for that device. */
static bool mark_described(struct join *join, uint32_t pid, struct xt_text group)
{
	uintptr_t key[] = {pid, (uintptr_t)keep_text(join, group)};
	bool *is_described = record_of(&join->described, key, sizeof key, sizeof *is_described),
	     is_new = !*is_described;

	*is_described = true;
	return is_new;
}

/* A model that needs fewer passes than another has had a group twice. */
static int add_group(struct join *join, uint32_t pid, const char *group)
{
	struct xt_bytes *names = &join->group_names;
	struct xt_trace_event **legend = xt_table_find(&join->legends, group, strlen(group));
	char *listed = xt_sprintf(",%s,", group);

	if (!memmem(names->data, names->length, listed, strlen(listed)))
		xt_bytes_add(names, listed + 1, strlen(listed + 1));
	free(listed);
	if (!legend || !mark_described(join, pid, xt_text_of_string(group)))
		return 0;
	(*legend)->pid = pid;
	return xt_encoder_add(&join->encoder, *legend, &(struct xt_value_list){0});
}

/* Fills `metrics` and `group_names`, in which each name has a comma on either side. */
static int gather(struct join *join, const struct xt_trace_event *event, struct slice_key key)
{
	const struct xt_value *own = XT_ARG(event, "metrics"), *own_group = XT_ARG(event, "metric_group");
	bool is_whole = own;
	int error = 0;

	join->metrics.count = join->group_names.length = 0;
	xt_bytes_add(&join->group_names, ",", 1);
	if (xt_is_container(own))
		add_values(&join->metrics, own + 1, xt_value_after(own) - 1);
	if (own_group)
		error = add_group(join, event->pid, keep_text(join, xt_as_text(own_group)));
	for (struct pass *pass = join->passes + 1; pass < join->end && !error; pass++) {
		const int64_t *id = xt_table_find(&pass->counterparts, &key.id, sizeof key.id);
		const struct stored *stored =
			id ? xt_table_find(&pass->slices, &(struct slice_key){*id, key.tile}, sizeof key)
			   : NULL;

		is_whole &= stored != NULL;
		if (stored)
			error = add_stored_metrics(join, stored);
		if (stored && !error && key.tile == WHOLE_KERNEL)
			error = add_group(join, event->pid,
					  *(const char **)xt_table_find(&pass->groups, id, sizeof *id));
	}
	join->kernel_count += key.tile == WHOLE_KERNEL;
	join->whole_count += key.tile == WHOLE_KERNEL && is_whole;
	return error;
}

static int write_event(void *context, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	struct join *join = context;
	struct xt_value_list *values = &join->values;
	struct xt_trace_event joined = *event;
	struct slice_key key;

	if (is_legend(event) && !mark_described(join, event->pid, xt_as_text(XT_ARG(event, "group"))))
		return 0;
	if (!read_key(event, &key))
		return xt_encoder_add(&join->encoder, event, others);

	int error = gather(join, event, key);

	values->count = 0;
	for (XT_EACH_VALUE(value, event->values, event->values_end))
		if (!XT_IS(xt_value_key(value), "metrics") && !XT_IS(xt_value_key(value), "metric_group"))
			add_values(values, value, xt_value_after(value));
	if (join->group_names.length > 1)
		xt_put_text(xt_value_add(values), XT_PLAIN("metric_group"),
			    xt_text_of(join->group_names.data + 1, join->group_names.length - 2));
	if (join->metrics.count) {
		xt_put(xt_value_add(values), XT_PLAIN("metrics"), XT_VALUE_OBJECT, 0);
		add_values(values, join->metrics.items, join->metrics.items + join->metrics.count);
		xt_put_end(xt_value_add(values), XT_VALUE_OBJECT);
	}
	joined.values = values->items;
	joined.values_end = values->items + values->count;
	return error ?: xt_encoder_add(&join->encoder, &joined, others);
}

static int index_passes(struct join *join, const struct xt_plan *plans)
{
	for (join->current = join->passes; join->current < join->end; join->current++) {
		int error =
			read_pass(&plans[join->current - join->passes], (struct xt_sink){index_event, join});
		size_t differences = error || join->current == join->passes
					     ? 0
					     : pair_launches(join->passes, join->current);

		if (differences)
			xt_say("the passes cannot be joined, since the program launched other kernels each "
			       "time; kernels "
			       "and shapes that differ: %zu",
			       differences);
		if (error || differences)
			return error ?: -EINVAL;
	}
	if (!fflush(join->file) && !ferror(join->file))
		return 0;
	xt_say("cannot write a temporary file: %s", strerror(errno));
	return -EIO;
}

static int write_joined(struct join *join, const struct xt_plan *first, const struct xt_destination *to)
{
	struct xt_output output;
	int error = xt_output_open(&output, to->path, to->inputs, to->may_replace);

	if (error)
		return error;
	error = xt_encoder_open(&join->encoder, output.stream, false)
			?: read_pass(first, (struct xt_sink){write_event, join});
	error = xt_output_close(&output, xt_encoder_close(&join->encoder, error));
	if (!error)
		xt_say("wrote %s: %" PRIu64 " of %" PRIu64 " kernels have the values of every pass", to->path,
		       join->whole_count, join->kernel_count);
	return error;
}

/* Each such record starts with a pointer that it owns. */
static void free_owned(void *record)
{
	free(*(void **)record);
}

static void free_join(struct join *join)
{
	for (struct pass *pass = join->passes; pass < join->end; pass++) {
		xt_table_free(&pass->kinds, free_owned);
		xt_table_free(&pass->slices, NULL);
		xt_table_free(&pass->groups, NULL);
		xt_table_free(&pass->counterparts, NULL);
	}
	xt_table_free(&join->texts, NULL);
	xt_table_free(&join->legends, free_owned);
	xt_table_free(&join->devices, free_owned);
	xt_table_free(&join->described, NULL);
	free(join->metrics.items);
	free(join->values.items);
	free(join->group_names.data);
	free(join->passes);
	fclose(join->file);
}

int xt_passes_join(const struct xt_plan *passes, size_t count, const struct xt_destination *to)
{
	struct join join = {.file = tmpfile()};

	if (!join.file) {
		xt_say("cannot make a temporary file: %s", strerror(errno));
		return -EIO;
	}
	join.passes = xt_must(calloc(count, sizeof *join.passes));
	join.end = join.passes + count;

	int error = index_passes(&join, passes) ?: write_joined(&join, passes, to);

	free_join(&join);
	return error;
}

static int count_passes(void *most, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	(void)others;
	if (is_legend(event))
		*(int64_t *)most = xt_max(*(int64_t *)most, xt_as_count(XT_ARG(event, "passes"), 0));
	return 0;
}

int xt_passes_needed(const struct xt_plan *first)
{
	int64_t most = 0;

	return read_pass(first, (struct xt_sink){count_passes, &most}) ?: (int)xt_min(most, INT16_MAX);
}
