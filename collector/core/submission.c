#include "collector/core/submission.h"

#include "collector/core/modes.h"
#include "collector/core/ranges.h"
#include "common/inlining.h"

void xt_count_untracked(enum xt_loss loss)
{
	xt_region->launched_elsewhere++;
	xt_count_lost(loss, 1);
}

uint64_t xt_submission_correlation(struct xt_call *call)
{
	if (!call->submission.correlation)
		call->submission.correlation = xt_thread_next_id(call->thread);
	return call->submission.correlation;
}

/* The two trade their arrays, so neither has to allocate. */
static void take_waits(struct xt_command *command, struct xt_waits *waits)
{
	struct xt_waits spare = command->waits;

	spare.count = command->waits.count = 0;
	command->pending.wait_count = (uint32_t)waits->count;
	if (XT_USUALLY(!waits->count))
		return;
	command->pending.early_waits = 0;
	command->waits = *waits;
	*waits = spare;
	xt_prefetch(spare.items, 1);
	for (size_t i = 0; i < command->waits.count && i < XT_SHOWN_WAITS; i++) {
		command->pending.waits[i] = (uintptr_t)command->waits.items[i].event;
		command->pending.early_waits |= command->waits.items[i].is_early << i;
	}
}

struct xt_command *xt_submission_add(struct xt_call *call, struct xt_stream *stream,
				     const struct xt_work *work, struct xt_waits *waits, bool is_hidden)
{
	struct xt_submission *submission = &call->submission;
	struct xt_command *command = xt_command_take(call->thread->commands, stream);

	if (XT_SELDOM(!command)) {
		xt_count_untracked(XT_LOST_OUT_OF_MEMORY);
		return NULL;
	}

	struct xt_work *own = &command->pending.work;

	*own = *work;
	own->id = xt_thread_next_id(call->thread);
	if (XT_USUALLY(!submission->correlation))
		submission->correlation = own->id;
	own->correlation = submission->correlation;
	own->index = submission->count;
	own->range = is_hidden ? 0 : xt_range_enclosing();
	own->has_arrow = !(call->mode & XT_MODE_UNRECORDED);
	own->submitted = call->start;
	own->device = stream->device->label_ref;
	own->stream = stream->number;
	own->stream_flags = stream->flags;
	take_waits(command, waits);

	command->tick_count = 0;
	command->entered = submission->entered;
	command->is_hidden = is_hidden;
	command->next = submission->newest;
	if (XT_USUALLY(!submission->newest))
		submission->oldest = command;
	submission->newest = command;
	submission->count += !is_hidden;
	return command;
}
