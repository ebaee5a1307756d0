#include "tools/command/explain.h"

#include <inttypes.h>

#include "common/grow.h"
#include "common/stamp.h"
#include "writer/demangler.h"
#include "writer/events/names.h"
#include "writer/events/tracks.h"

/* It is the oldest commands of a stream that hold up the rest. */
enum { SHOWN_PER_STREAM = 5, SHOWN_NAME = 120 };

struct scene {
	FILE *out;
	struct xt_region *region;
	struct xt_handle_map names;
	struct xt_pending *commands; /* copies, by stream and then by age */
	size_t count, capacity;
};

static double seconds_since(const struct scene *scene, int64_t stamp)
{
	return (double)(xt_stamp() - stamp) * scene->region->clock.slope / XT_SECOND;
}

/* A name must not steer the terminal. */
static void print_text(FILE *out, struct xt_text text)
{
	for (uint32_t i = 0; i < text.length && i < SHOWN_NAME; i++)
		fputc((unsigned char)text.bytes[i] < ' ' || text.bytes[i] == 0x7f ? '?' : text.bytes[i], out);
	if (text.length > SHOWN_NAME)
		fputs("...", out);
}

static void print_call(const struct scene *scene, enum xt_function_id function, uint64_t first_argument,
		       int64_t start)
{
	struct xt_value arguments[sizeof first_argument];
	const struct xt_value *end = xt_decode_first_argument(arguments, function, first_argument);

	fputs(xt_function_name(function), scene->out);
	for (const struct xt_value *at = arguments; at < end; at++)
		fprintf(scene->out,
			at->kind == XT_VALUE_ADDRESS ? "%s%s=0x%" PRIx64 "%s" : "%s%s=%" PRIu64 "%s",
			at == arguments ? "(" : ", ", at->key, at->number, at + 1 == end ? ")" : "");
	fprintf(scene->out, " for %.3f s", seconds_since(scene, start));
}

/* 0 unless the thread is polling, inside `function` or between calls. A live process may change the fold
 * while it is copied. */
static uint64_t count_polls(const struct xt_fold *fold, int32_t function)
{
	uint64_t count = 0;

	if (fold->run_count > XT_FOLD_RUNS || xt_first_poll(fold->runs).function >= XT_FUNCTION_COUNT ||
	    (function >= 0 && xt_fold_find(fold, function) == fold->run_count))
		return 0;
	for (uint32_t i = 0; i < fold->run_count; i++)
		count += fold->runs[i].count;
	return count;
}

static void print_thread(const struct scene *scene, const struct xt_thread_slot *thread)
{
	struct xt_fold fold = thread->fold;
	int32_t function = thread->call.function;
	uint64_t count = count_polls(&fold, function);

	fprintf(scene->out, "  thread %u (", thread->tid);
	print_text(scene->out, xt_text_of(thread->name, strnlen(thread->name, sizeof thread->name)));
	if (count > 1) {
		struct xt_call_view poll = xt_first_poll(fold.runs);

		fputs("): polling ", scene->out);
		print_call(scene, poll.function, xt_load_unsigned(poll.args, 8), fold.start);
		fprintf(scene->out, "%s, %" PRIu64 " times", fold.goes_round ? ", in turn with others" : "",
			count);
	} else if (function >= 0 && function < XT_FUNCTION_COUNT) {
		fputs("): in ", scene->out);
		print_call(scene, function, thread->call.first_argument, thread->call.start);
	} else if (scene->region->is_paused || scene->region->filters_calls) {
		fputs("): not in a call that is being followed", scene->out);
	} else {
		fputs("): not in a traced call", scene->out);
	}
	fputc('\n', scene->out);
}

static int by_stream_and_age(const void *a, const void *b)
{
	const struct xt_work *left = &((const struct xt_pending *)a)->work,
			     *right = &((const struct xt_pending *)b)->work;

	if (left->stream != right->stream)
		return left->stream < right->stream ? -1 : 1;
	if (left->submitted != right->submitted)
		return left->submitted < right->submitted ? -1 : 1;
	return (left->index > right->index) - (left->index < right->index);
}

/* A live process may reuse a command while it is copied, which its id then shows. */
static bool copy_unfinished(struct scene *scene)
{
	for (xt_ref ref = scene->region->pending_blocks; ref;) {
		const struct xt_pending_block *block = xt_region_at(scene->region, ref);

		for (size_t i = 0; i < block->count; i++) {
			const struct xt_pending *command =
				(const struct xt_pending *)(block->cells + i * block->stride);

			if (!command->is_unfinished)
				continue;
			if (!XT_GROW(scene->commands, scene->capacity, scene->count + 1))
				return false;
			memcpy(&scene->commands[scene->count], command, sizeof *command);
			scene->count += command->is_unfinished &&
					command->work.id == scene->commands[scene->count].work.id;
		}
		ref = block->next;
	}
	if (scene->count)
		qsort(scene->commands, scene->count, sizeof *scene->commands, by_stream_and_age);
	return true;
}

static void print_name(struct scene *scene, const struct xt_work *work)
{
	fprintf(scene->out, "%s %" PRIu64 " \"", work->kind == XT_WORK_KERNEL ? "kernel" : "command",
		work->id);
	print_text(scene->out, xt_work_name(&scene->names, scene->region, work));
	fputc('"', scene->out);
}

static void print_wait(struct scene *scene, const struct xt_pending *command, size_t index)
{
	fprintf(scene->out, "      waits for event 0x%" PRIx64 ", ", command->waits[index]);
	for (const struct xt_pending *other = scene->commands; other < scene->commands + scene->count;
	     other++) {
		if (other->signal == command->waits[index] && other != command) {
			fputs("which ", scene->out);
			print_name(scene, &other->work);
			fprintf(scene->out, " on stream %u is to signal\n", other->work.stream);
			return;
		}
	}
	fputs(command->early_waits >> index & 1
		      ? "which had no signal on its way then, and which no unfinished command signals\n"
		      : "which no unfinished command signals\n",
	      scene->out);
}

static void print_command(struct scene *scene, const struct xt_pending *command)
{
	fputs("    ", scene->out);
	print_name(scene, &command->work);
	fprintf(scene->out, ", submitted %.3f s ago", seconds_since(scene, command->work.submitted));
	if (command->signal)
		fprintf(scene->out, ", signals event 0x%" PRIx64, command->signal);
	fputc('\n', scene->out);
	for (size_t i = 0; i < command->wait_count && i < XT_SHOWN_WAITS; i++)
		print_wait(scene, command, i);
	if (command->wait_count > XT_SHOWN_WAITS)
		fprintf(scene->out, "      and for %u more events\n", command->wait_count - XT_SHOWN_WAITS);
}

/* Returns how many commands the stream has. */
static size_t print_stream(struct scene *scene, const struct xt_pending *first)
{
	const struct xt_device_label *device = xt_region_at(scene->region, first->work.device);
	size_t count = 0;
	char name[64];

	while (first + count < scene->commands + scene->count &&
	       first[count].work.stream == first->work.stream)
		count++;
	xt_stream_describe(name, sizeof name, &first->work);
	fprintf(scene->out, "  GPU %d (%s), %s: %zu unfinished\n", device->index, device->model, name, count);
	for (size_t i = 0; i < count && i < SHOWN_PER_STREAM; i++)
		print_command(scene, &first[i]);
	if (count > SHOWN_PER_STREAM)
		fprintf(scene->out, "    and %zu more behind these\n", count - SHOWN_PER_STREAM);
	return count;
}

/* Only a command that is timed is known to have finished or not. Returns whether all are. */
static bool print_unknown_work(FILE *out, const struct xt_region *region)
{
	if (region->is_paused)
		fputs("  recording is paused; whether commands submitted during a pause have finished is "
		      "unknown\n",
		      out);
	else if (region->was_paused)
		fputs("  whether commands submitted during an earlier pause have finished is unknown\n", out);
	if (region->filters_work)
		fputs("  whether commands that --kernels or --devices leaves out have finished is unknown\n",
		      out);
	return !region->was_paused && !region->filters_work;
}

static bool has_recent_command(const struct scene *scene)
{
	const double longest_unread_s = 0.25;

	for (size_t i = 0; i < scene->count; i++)
		if (seconds_since(scene, scene->commands[i].work.submitted) < longest_unread_s)
			return true;
	return false;
}

bool xt_explain(FILE *out, struct xt_region *region)
{
	struct scene scene = {.out = out, .region = region};

	xt_demangler_load();
	for (uint32_t i = 0; i < region->thread_count && i < XT_MAX_THREADS; i++)
		if (region->threads[i].state == XT_THREAD_LIVE && !region->threads[i].holds_device_records &&
		    region->threads[i].tid != XT_PAUSE_TRACK)
			print_thread(&scene, &region->threads[i]);

	bool is_whole = copy_unfinished(&scene), knows_all = print_unknown_work(out, region);

	if (is_whole && knows_all && !scene.count)
		fputs("  no device command is unfinished\n", out);
	for (size_t i = 0; is_whole && i < scene.count;)
		i += print_stream(&scene, &scene.commands[i]);
	if (is_whole && has_recent_command(&scene))
		fputs("  those that had only just finished may be among these\n", out);
	free(scene.commands);
	return is_whole;
}
