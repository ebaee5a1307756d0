#include "collector/level_zero/replay/runs.h"

#include <stdlib.h>

#include "collector/core/modes.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/timing/reader.h"
#include "common/inlining.h"

/* Each holds a list and some device memory of the driver's. */
enum { MAX_READBACKS = 4096 };

struct xt_run {
	struct xt_recording *recording;
	struct xt_run *newer;
	struct xt_readback *readback;
	uint64_t number, correlation;
	uint32_t stream;            /* its number */
	uint64_t last_command;      /* its id, or 0 */
	size_t count, first_unread; /* of `commands`; the recording may have grown since */
	atomic_bool
		is_filled_in; /* until then, an empty place in `commands` does not mean a settled command */
	_Atomic(struct xt_ze_command *)
		commands[]; /* for each step, until it is settled; filled in without the lock */
};

static void lose_run(struct xt_run *run, enum xt_loss loss)
{
	for (size_t i = 0; i < run->count; i++)
		if (run->commands[i])
			xt_command_lose(run->commands[i], loss, false);
}

static void recycle_run(struct xt_recording *recording, struct xt_run *run)
{
	free(recording->spare_run);
	recording->spare_run = run;
}

static void keep_spare_readback(struct xt_recording *recording, struct xt_readback *readback)
{
	readback->next = recording->spare_readbacks;
	recording->spare_readbacks = readback;
}

static XT_RARE void give_up(struct xt_recording *recording, enum xt_loss loss)
{
	if (!recording->untimed)
		recording->untimed = loss;
	for (struct xt_run *run = recording->oldest; run; run = run->newer)
		lose_run(run, loss);
}

void xt_runs_catch_up(struct xt_recording *recording)
{
	if (!recording || !recording->pool)
		return;
	xt_pool_lock(recording->pool);
	xt_runs_read(recording);
	xt_runs_have_ended(recording);
	xt_pool_unlock(recording->pool);
}

void xt_runs_give_up(struct xt_recording *recording, enum xt_loss loss)
{
	if (!recording || !recording->pool)
		return;
	xt_runs_catch_up(recording);
	xt_pool_lock(recording->pool);
	give_up(recording, loss);
	xt_pool_unlock(recording->pool);
}

static void take_read_back(struct xt_recording *recording, struct xt_run *run)
{
	for (size_t i = 0; i < run->count; i++)
		if (run->commands[i] && run->readback->slot_of[i])
			xt_command_settle_from(run->commands[i], run->readback->slot_of[i]);
	lose_run(run, XT_LOST_REPLAY_OVERLAP);
	if (XT_TRY(zeEventHostReset, run->readback->done->event))
		keep_spare_readback(recording, run->readback);
	else
		xt_readback_destroy(recording->pool, run->readback, false);
}

/* Settles the commands of the runs whose readbacks are done. Returns whether no readback is left. */
static bool collect(struct xt_recording *recording)
{
	if (recording->pool->is_closed && !recording->untimed)
		give_up(recording, XT_LOST_UNFINISHED);
	for (struct xt_run *run; !recording->untimed && (run = recording->oldest) != recording->latest;) {
		ze_result_t result = xt_event_poll(run->readback->done->event);

		if (result == ZE_RESULT_NOT_READY)
			return false;
		if (result != ZE_RESULT_SUCCESS) {
			give_up(recording, xt_loss_of(result));
			break;
		}
		take_read_back(recording, run);
		recording->oldest = run->newer;
		recycle_run(recording, run);
	}
	return true;
}

/* Stops at the first unfinished command, so that asking again and again costs little. */
bool xt_runs_read(struct xt_recording *recording)
{
	if (!collect(recording) || (recording->latest && !recording->latest->is_filled_in))
		return false;
	for (struct xt_run *run = recording->latest; run && run->first_unread < run->count;
	     run->first_unread++)
		if (run->commands[run->first_unread] && !xt_command_read(run->commands[run->first_unread], 0))
			return false;
	return true;
}

bool xt_runs_have_ended(struct xt_recording *recording)
{
	return collect(recording) && !recording->untimed &&
	       (!recording->latest || xt_event_poll(recording->end->event) == ZE_RESULT_SUCCESS);
}

static bool reset(struct xt_timer *timer)
{
	return !timer || xt_timer_reset(timer);
}

/* A reset costs little, but makes the next reading of the timer seven times dearer. */
static bool reset_timers(const struct xt_recording *recording, bool may_leave_known)
{
	bool ok = reset(recording->end);

	for (size_t i = 0; i < recording->count; i++) {
		const struct xt_probe *probe = &recording->steps[i].probe;

		if (may_leave_known && probe->timer && probe->timer->times_are_known && !probe->copied)
			xt_timer_leave_unreset(probe->timer);
		else
			ok &= reset(probe->timer) && reset(probe->done) && reset(probe->copied);
	}
	return ok;
}

/* Another run is about to write them, which may never be read. */
static void forget_times(const struct xt_recording *recording)
{
	for (size_t i = 0; i < recording->count; i++)
		if (recording->steps[i].probe.timer)
			recording->steps[i].probe.timer->times_are_known = false;
}

/* For a run that has reached its end. A command that still cannot be read has had its event reset. */
static void finish_latest(struct xt_recording *recording)
{
	struct xt_run *run = recording->latest;

	for (size_t i = 0; i < run->count; i++)
		if (run->commands[i] && !xt_command_read(run->commands[i], XT_READ_INSIST | XT_READ_IS_OVER))
			xt_command_lose(run->commands[i], XT_LOST_EVENT_REUSED, true);
	recording->oldest = recording->latest = NULL;
	recycle_run(recording, run);
}

void xt_runs_untie(struct xt_recording *recording)
{
	if (!recording->pool)
		return;
	xt_pool_lock(recording->pool);
	if (recording->latest && xt_runs_have_ended(recording))
		finish_latest(recording);
	if (!recording->latest && !reset_timers(recording, false))
		give_up(recording, XT_LOST_DRIVER_ERROR);
	xt_pool_unlock(recording->pool);
}

/* Lets go of the lock while it makes a new one. */
static XT_RARE struct xt_readback *take_readback(struct xt_recording *recording)
{
	struct xt_pool *pool = recording->pool;
	struct xt_timer_cache timers = {0};
	struct xt_readback *readback;

	while ((readback = recording->spare_readbacks)) {
		recording->spare_readbacks = readback->next;
		if (readback->revision == recording->revision)
			return readback;
		xt_readback_destroy(pool, readback, true);
		recording->readback_count--;
	}
	if (recording->readback_count == MAX_READBACKS)
		return NULL;
	xt_pool_unlock(pool);
	readback = xt_readback_create(recording, &timers);
	xt_timers_return(pool, &timers);
	xt_pool_lock(pool);
	recording->readback_count += readback != NULL;
	return readback;
}

static struct xt_run *new_run(struct xt_recording *recording)
{
	struct xt_run *run = recording->spare_run;

	recording->spare_run = NULL;
	if (run && run->count == recording->count)
		return run;
	free(run);
	return calloc(1, sizeof *run + recording->count * sizeof(struct xt_ze_command *));
}

/* Whether a readback on this stream is sure to come between the latest run and the next. The program itself
 * must keep one list's runs apart, but instances of a graph may overlap, and a readback may overtake one that
 * is still queued on another stream. */
static bool follows_latest(const struct xt_recording *recording, uint32_t stream,
			   const struct xt_waits *waits)
{
	const struct xt_run *latest = recording->latest;

	for (size_t i = 0; i < waits->count && latest->last_command; i++)
		if (xt_wait_resolve(&waits->items[i]) == latest->last_command)
			return true;
	return stream == latest->stream || (recording->instances < 2 && recording->oldest == latest);
}

/* Makes way for another run, and returns it; NULL if it cannot be timed. `waits` come before it. */
static struct xt_run *begin_run(struct xt_recording *recording, uint64_t correlation, uint32_t stream,
				const struct xt_waits *waits, ze_command_list_handle_t *readback)
{
	struct xt_ze_device *device = recording->pool->device;
	struct xt_readback *taken = NULL;

	*readback = NULL;
	pthread_mutex_lock(&device->base.lock);
	if (recording->latest &&
	    (recording->latest->correlation == correlation || !recording->latest->is_filled_in)) {
		/* The driver chains the lists of one call by a jump at the end of each, and would skip a
		 * readback between two of the same. Nor can one be placed while another thread submits a run.
		 */
		give_up(recording, XT_LOST_REPLAY_OVERLAP);
	} else if (recording->latest && xt_runs_have_ended(recording)) {
		finish_latest(recording);
		if (!reset_timers(recording, true))
			give_up(recording, XT_LOST_DRIVER_ERROR);
	} else if (recording->latest && !recording->untimed) {
		xt_runs_read(recording);
		taken = follows_latest(recording, stream, waits) ? take_readback(recording) : NULL;
		if (!taken)
			give_up(recording, XT_LOST_REPLAY_OVERLAP);
	}

	struct xt_run *run = recording->untimed ? NULL : new_run(recording);

	if (run) {
		*run = (struct xt_run){.recording = recording,
				       .correlation = correlation,
				       .stream = stream,
				       .count = recording->count};
		if (taken) {
			run->number = recording->latest->number + 1;
			forget_times(recording);
			recording->latest->readback = taken;
			recording->latest->newer = run;
			*readback = taken->list;
		} else {
			recording->oldest = run;
		}
		recording->latest = run;
	} else {
		if (taken)
			keep_spare_readback(recording, taken);
		give_up(recording, XT_LOST_OUT_OF_MEMORY);
	}
	pthread_mutex_unlock(&device->base.lock);
	return run;
}

static bool read_in_run(struct xt_command *base, unsigned flags)
{
	struct xt_ze_command *command = xt_ze_command_of(base);
	struct xt_recording *recording = command->place.run->recording;
	uint64_t number = command->place.run->number;

	if (command->pool->is_closed)
		return xt_probe_read(base, flags);
	if (recording->untimed)
		return xt_command_lose(command, recording->untimed, false), true;
	if (recording->oldest != recording->latest) {
		/* This may settle the command and free its run. */
		bool no_readback_is_left = collect(recording);

		if (recording->untimed || number < recording->oldest->number)
			return true;
		if (!no_readback_is_left)
			return false;
	}
	return xt_probe_read(base, flags);
}

XT_ONE_PIECE ze_command_list_handle_t xt_run_submit(const struct xt_destination *to,
						    struct xt_recording *recording)
{
	uint64_t correlation = xt_submission_correlation(to->call);
	struct xt_replay replay = {.loss = recording->end ? XT_LOST_UNKNOWN_HANDLE : XT_LOST_DRIVER_ERROR,
				   .read = read_in_run,
				   .pool = recording->pool,
				   .serial = recording->serial,
				   .end = recording->end};
	ze_command_list_handle_t readback = NULL;
	struct xt_run *run = NULL;

	if (recording->end && to->stream && xt_stream_pool(to->stream) == recording->pool) {
		run = begin_run(recording, correlation, to->stream->number, &to->sequence->waits, &readback);
		replay.loss = run ? XT_NOT_LOST : recording->untimed;
	}
	if (run && recording->pool->queries && !(to->call->mode & XT_MODE_PAUSED))
		recording->pool->query_ops->run(recording, !to->call->submission.entered, readback != NULL);
	for (size_t i = 0; i < recording->count - recording->late_count; i++) {
		if (run)
			replay.place = (struct xt_run_place){run, &run->commands[i], &run->readback};
		xt_submit_step(to, &recording->steps[i], &replay);
	}
	if (run) {
		run->last_command = to->sequence->last_command;
		atomic_store_explicit(&run->is_filled_in, true, memory_order_release);
	}
	return readback;
}

void xt_runs_cancel(struct xt_recording *recording, uint64_t correlation)
{
	struct xt_ze_device *device = recording->pool->device;
	struct xt_run **link = &recording->oldest;

	pthread_mutex_lock(&device->base.lock);
	for (recording->latest = NULL; *link && (*link)->correlation != correlation; link = &(*link)->newer)
		recording->latest = *link;
	if (*link && recording->latest) {
		keep_spare_readback(recording, recording->latest->readback);
		recording->latest->readback = NULL;
	}
	for (struct xt_run *run; (run = *link);) {
		*link = run->newer;
		if (run->readback)
			keep_spare_readback(recording, run->readback);
		recycle_run(recording, run);
	}
	pthread_mutex_unlock(&device->base.lock);
}

void xt_runs_free(struct xt_recording *recording, bool is_idle)
{
	for (struct xt_run *run; (run = recording->oldest); free(run)) {
		recording->oldest = run->newer;
		if (run->readback)
			xt_readback_destroy(recording->pool, run->readback, is_idle);
	}
	for (struct xt_readback *readback; (readback = recording->spare_readbacks);) {
		recording->spare_readbacks = readback->next;
		xt_readback_destroy(recording->pool, readback, true);
	}
	free(recording->spare_run);
}
