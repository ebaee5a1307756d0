#include "collector/level_zero/timing/submit.h"

#include "collector/core/modes.h"
#include "collector/core/ranges.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/timing/kept_timers.h"
#include "collector/level_zero/timing/reader.h"
#include "collector/level_zero/timing/stand_ins.h"
#include "common/grow.h"

/* The run that a recorded step is submitted for. */
struct replay {
	struct xt_recording *recording;
	struct xt_run *run; /* NULL if it cannot be timed */
	enum xt_loss loss;  /* why not */
	size_t index;
};

void xt_count_untracked(enum xt_loss loss)
{
	xt_region->launched_elsewhere++;
	xt_count_lost(loss, 1);
}

static uint64_t new_id(struct xt_thread *thread)
{
	enum { IDS_AT_ONCE = 64 };

	if (thread->next_id == thread->end_of_ids) {
		thread->next_id = xt_new_ids(IDS_AT_ONCE);
		thread->end_of_ids = thread->next_id + IDS_AT_ONCE;
	}
	return thread->next_id++;
}

/* Those beyond XT_MAX_WAITS are left out. */
static void add_waits(struct xt_waits *waits, const struct xt_step *step)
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

/* The command and the sequence trade their arrays, so neither has to allocate. */
static void take_waits(struct xt_command *command, struct xt_sequence *sequence)
{
	struct xt_waits spare = command->waits;

	spare.count = command->waits.count = 0;
	command->pending.wait_count = (uint32_t)sequence->waits.count;
	if (!sequence->waits.count)
		return;
	command->pending.early_waits = 0;
	command->waits = sequence->waits;
	sequence->waits = spare;
	xt_prefetch(spare.items, 1);
	for (size_t i = 0; i < command->waits.count && i < XT_SHOWN_WAITS; i++) {
		command->pending.waits[i] = (uintptr_t)command->waits.items[i].event;
		command->pending.early_waits |= command->waits.items[i].is_early << i;
	}
}

static struct xt_command *add_command(const struct xt_destination *to, const struct xt_step *step)
{
	struct xt_submission *submission = &to->call->submission;
	struct xt_command *command = xt_command_take(&to->call->thread->commands);

	if (!command) {
		xt_count_untracked(XT_LOST_OUT_OF_MEMORY);
		return NULL;
	}

	struct xt_work *work = &command->pending.work;

	/* The driver may make a copy on the CPU, once it has waited for the device. */
	if (xt_metrics_are_on && !submission->newest)
		xt_submitters_enter(submission, to->stream,
				    !to->stream->is_synchronous && step->work.kind == XT_WORK_KERNEL,
				    step->probe.query || !(to->stream->flags & XT_STREAM_IMMEDIATE));
	*work = step->work;
	work->id = new_id(to->call->thread);
	to->sequence->last_command = step->is_hidden ? 0 : work->id;
	if (!submission->correlation)
		submission->correlation = work->id;
	work->correlation = submission->correlation;
	work->index = submission->count;
	work->range = step->is_hidden ? 0 : xt_range_enclosing();
	work->has_arrow = !(to->call->mode & XT_MODE_UNRECORDED);
	work->submitted = to->call->start;
	work->device = to->stream->pool->device->label_ref;
	work->stream = to->stream->number;
	work->stream_flags = to->stream->flags;
	command->pending.signal = (uintptr_t)step->signal;
	take_waits(command, to->sequence);

	command->stream = to->stream;
	command->probe = step->probe;
	command->event = command->stands_in_for = NULL;
	command->run = NULL;
	command->sample = NULL;
	command->tick_count = 0;
	command->entered = submission->entered;
	command->is_hidden = step->is_hidden;
	command->next = submission->newest;
	if (!submission->newest)
		submission->oldest = command;
	submission->newest = command;
	submission->count += !step->is_hidden;
	return command;
}

/* Returns whether the command can be timed. */
static bool join_run(struct xt_command *command, const struct xt_step *step, const struct xt_event *event,
		     const struct replay *replay)
{
	if (!replay->run || (step->borrows && !xt_event_follows(event, replay->recording->serial))) {
		command->loss = replay->run ? XT_LOST_EVENT_REUSED : replay->loss;
		return false;
	}
	if (step->borrows && !step->probe.done && !step->probe.rescue && (event->is_stale || step->prints))
		command->probe.done = replay->recording->end;
	command->run = replay->run;
	command->in_run = &replay->run->commands[replay->index];
	return true;
}

/* Makes the command known to those who may read it. */
static void open_command(struct xt_command *command, struct xt_sequence *sequence, const struct xt_step *step,
			 struct xt_event *event, const struct replay *replay)
{
	struct xt_device *device = command->stream->pool->device;

	command->loss = step->loss;
	if (step->loss || (replay && !join_run(command, step, event, replay))) {
		command->outcome = XT_LOST;
		return;
	}
	if (sequence->awaited.count && !step->may_overtake) {
		struct xt_timers spare = command->awaited;

		command->awaited = sequence->awaited;
		sequence->awaited = spare;
	}
	command->may_be_polled = !step->prints && !(step->borrows && event && event->is_stale);
	if (event && (step->borrows || step->is_twinned))
		command->event = event;
	atomic_store_explicit(&command->pending.is_unfinished, true, memory_order_release);
	if (replay)
		atomic_store_explicit(command->in_run, command, memory_order_release);
	if (event && command->event) {
		event->reader_device = device;
		event->reader = command;
	}
}

static struct xt_command *submit(const struct xt_destination *to, const struct xt_step *step,
				 const struct replay *replay)
{
	struct xt_event *event = xt_event_find(step->signal);
	struct xt_command *command = NULL;

	if (to->stream && !(to->call->mode & XT_MODE_PAUSED))
		add_waits(&to->sequence->waits, step);
	if (replay && step->resets)
		xt_stand_ins_end(step->signal);
	/* A reset leaves the reader be: it is either read in time, or never reads as finished. */
	if (event && !step->resets)
		xt_reader_evict(event, false);
	if (step->is_command && !(to->call->mode & XT_MODE_PAUSED)) {
		if (to->stream)
			command = add_command(to, step);
		else
			xt_count_untracked(XT_LOST_DRIVER_ERROR);
	}
	if (event && (step->is_twinned || event->twin))
		xt_twin_set(event,
			    replay       ? replay->recording->pool
			    : to->stream ? to->stream->pool
					 : NULL,
			    step->is_twinned ? step->probe.timer : NULL);
	if (command)
		open_command(command, to->sequence, step, event, replay);
	else if (step->is_command || step->is_left_out)
		to->sequence->last_command = to->sequence->waits.count = 0;
	if (!event)
		return command;
	xt_origin_set(&event->origin, step->resets || !to->sequence->last_command
					      ? XT_ORIGIN_OTHER
					      : to->sequence->last_command);
	if (!step->resets)
		atomic_store_explicit(&event->is_stale, true, memory_order_relaxed);
	return command;
}

struct xt_command *xt_submit_step(const struct xt_destination *to, const struct xt_step *step)
{
	return submit(to, step, NULL);
}

ze_command_list_handle_t xt_submit_recording(const struct xt_destination *to, struct xt_recording *recording)
{
	struct xt_submission *submission = &to->call->submission;
	struct replay replay = {.recording = recording,
				.loss = recording->end ? XT_LOST_UNKNOWN_HANDLE : XT_LOST_DRIVER_ERROR};
	ze_command_list_handle_t save = NULL;

	if (!submission->correlation)
		submission->correlation = new_id(to->call->thread);
	if (recording->end && to->stream && to->stream->pool == recording->pool) {
		replay.run = xt_run_begin(recording, submission->correlation, to->stream->number,
					  &to->sequence->waits, &save);
		replay.loss = replay.run ? XT_NOT_LOST : recording->untimed;
	}
	for (; replay.index < recording->count - recording->late_count; replay.index++)
		submit(to, &recording->steps[replay.index], &replay);
	if (replay.run)
		xt_run_publish(replay.run, to->sequence->last_command);
	return save;
}

void xt_submission_cancel(struct xt_call *call)
{
	struct xt_submission *submission = &call->submission;

	if (!submission->newest)
		return;

	struct xt_device *device = submission->newest->stream->pool->device;

	pthread_mutex_lock(&device->lock);
	for (struct xt_command *command = submission->newest; command; command = command->next) {
		if (command->pending.is_unfinished)
			xt_command_settle(command, XT_CANCELLED, true);
		command->outcome = XT_CANCELLED;
	}
	pthread_mutex_unlock(&device->lock);
	submission->count = 0;
}
