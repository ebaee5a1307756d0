#include "collector/level_zero/timing/submit.h"

#include "collector/core/modes.h"
#include "collector/core/submitters.h"
#include "collector/level_zero/timing/kept_timers.h"
#include "collector/level_zero/timing/reader.h"
#include "collector/level_zero/timing/stand_ins.h"
#include "common/grow.h"
#include "common/inlining.h"

/* Those beyond XT_MAX_WAITS are left out. */
static XT_APART XT_ONE_PIECE void add_waits(struct xt_waits *waits, const struct xt_step *step)
{
	size_t count = step->wait_count < XT_MAX_WAITS - waits->count ? step->wait_count
								      : XT_MAX_WAITS - waits->count;

	if (!count || !XT_GROW(waits->items, waits->capacity, waits->count + count))
		return;
	for (size_t i = 0; i < count; i++) {
		struct xt_event *event = xt_event_find(step->waits[i]);

		waits->items[waits->count + i] = xt_wait_for(step->waits[i], event ? &event->origin : NULL);
	}
	waits->count += count;
}

static struct xt_ze_command *add_command(const struct xt_destination *to, const struct xt_step *step)
{
	/* The driver may make a copy on the CPU, once it has waited for the device. */
	if (XT_SELDOM(xt_stream_may_be_counted(to->stream)) && !to->call->submission.entered)
		xt_submitters_enter(&to->call->submission, to->stream,
				    !to->stream->is_synchronous && step->work.kind == XT_WORK_KERNEL,
				    step->probe.query || !(to->stream->flags & XT_STREAM_IMMEDIATE));

	struct xt_ze_command *command = xt_ze_command_of(
		xt_submission_add(to->call, to->stream, &step->work, &to->sequence->waits, step->is_hidden));

	if (XT_SELDOM(!command))
		return NULL;
	to->sequence->last_command = step->is_hidden ? 0 : command->base.pending.work.id;
	command->base.pending.signal = (uintptr_t)step->signal;
	command->base.read = xt_probe_read;
	command->base.holds_up_stream = to->stream->flags & XT_STREAM_IN_ORDER && step->probe.timer;
	command->pool = xt_stream_pool(to->stream);
	command->probe = step->probe;
	command->event = command->stands_in_for = NULL;
	command->place.run = NULL;
	return command;
}

/* Returns whether the command can be timed. */
static bool join_run(struct xt_ze_command *command, const struct xt_step *step, const struct xt_event *event,
		     const struct xt_replay *replay)
{
	if (!replay->place.run || (step->borrows && !xt_event_follows(event, replay->serial))) {
		command->base.loss = replay->place.run ? XT_LOST_EVENT_REUSED : replay->loss;
		return false;
	}
	if (step->borrows && !step->probe.done && !step->probe.copied && (event->is_stale || step->prints))
		command->probe.done = replay->end;
	command->place = replay->place;
	command->base.read = replay->read;
	command->base.holds_up_stream = false;
	return true;
}

/* Makes the command known to those who may read it. */
static void open_command(struct xt_ze_command *command, struct xt_sequence *sequence,
			 const struct xt_step *step, struct xt_event *event, const struct xt_replay *replay)
{
	struct xt_ze_device *device = command->pool->device;

	command->base.loss = step->loss;
	if (XT_SELDOM(step->loss) || (replay && !join_run(command, step, event, replay))) {
		command->base.outcome = XT_LOST;
		return;
	}
	if (XT_SELDOM(sequence->awaited.count) && !step->may_overtake) {
		struct xt_timers spare = command->awaited;

		command->awaited = sequence->awaited;
		sequence->awaited = spare;
	}
	command->may_be_polled = !step->prints && !(step->borrows && event && event->is_stale);
	if (XT_SELDOM(event && (step->borrows || step->keeps_timer)))
		command->event = event;
	atomic_store_explicit(&command->base.pending.is_unfinished, true, memory_order_release);
	if (replay)
		atomic_store_explicit(command->place.slot, command, memory_order_release);
	if (XT_SELDOM(event && command->event)) {
		atomic_store_explicit(&event->command_device, device, memory_order_relaxed);
		atomic_store_explicit(&event->command, command, memory_order_release);
	}
}

struct xt_ze_command *xt_submit_step(const struct xt_destination *to, const struct xt_step *step,
				     const struct xt_replay *replay)
{
	struct xt_event *event = xt_event_find(step->signal);
	struct xt_ze_command *command = NULL;

	if (step->wait_count && to->stream && !(to->call->mode & XT_MODE_PAUSED))
		add_waits(&to->sequence->waits, step);
	if (replay && step->resets)
		xt_stand_ins_end(step->signal);
	/* A reset leaves the command be: it is either read in time, or never reads as finished. */
	if (event && !step->resets)
		xt_event_detach_command(event, false);
	if (XT_USUALLY(step->is_command && !(to->call->mode & XT_MODE_PAUSED))) {
		if (XT_USUALLY(to->stream))
			command = add_command(to, step);
		else
			xt_count_untracked(XT_LOST_DRIVER_ERROR);
	}
	if (XT_SELDOM(event && (step->keeps_timer || event->kept_timer)))
		xt_kept_timer_set(event,
				  replay       ? replay->pool
				  : to->stream ? xt_stream_pool(to->stream)
					       : NULL,
				  step->keeps_timer ? step->probe.timer : NULL);
	if (XT_USUALLY(command))
		open_command(command, to->sequence, step, event, replay);
	else if (step->is_command || step->is_left_out)
		to->sequence->last_command = to->sequence->waits.count = 0;
	if (!event)
		return command;
	xt_origin_store(&event->origin, step->resets || !to->sequence->last_command
						? XT_ORIGIN_OTHER
						: to->sequence->last_command);
	if (!step->resets)
		atomic_store_explicit(&event->is_stale, true, memory_order_relaxed);
	return command;
}

XT_RARE void xt_submission_cancel(struct xt_call *call)
{
	struct xt_submission *submission = &call->submission;

	if (!submission->newest)
		return;

	struct xt_device *device = submission->newest->stream->device;

	pthread_mutex_lock(&device->lock);
	for (struct xt_command *command = submission->newest; command; command = command->next) {
		if (command->pending.is_unfinished)
			xt_command_settle(xt_ze_command_of(command), XT_CANCELLED, true);
		command->outcome = XT_CANCELLED;
	}
	pthread_mutex_unlock(&device->lock);
	submission->count = 0;
}
