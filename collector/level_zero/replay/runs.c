#include "collector/level_zero/replay/runs.h"

#include <stdlib.h>

#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/timing/reader.h"

/* Each holds a list and some device memory of the driver's. */
enum { MAX_SAVES = 4096 };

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

static void shelve_save(struct xt_recording *recording, struct xt_save *save)
{
	save->next = recording->spare_saves;
	recording->spare_saves = save;
}

static void give_up(struct xt_recording *recording, enum xt_loss loss)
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
	pthread_mutex_lock(&recording->pool->device->lock);
	xt_runs_read(recording);
	xt_runs_have_ended(recording);
	pthread_mutex_unlock(&recording->pool->device->lock);
}

void xt_runs_give_up(struct xt_recording *recording, enum xt_loss loss)
{
	if (!recording || !recording->pool)
		return;
	xt_runs_catch_up(recording);
	pthread_mutex_lock(&recording->pool->device->lock);
	give_up(recording, loss);
	pthread_mutex_unlock(&recording->pool->device->lock);
}

static void take_saved(struct xt_recording *recording, struct xt_run *run)
{
	for (size_t i = 0; i < run->count; i++)
		if (run->commands[i] && run->save->slot_of[i])
			xt_command_settle_from(run->commands[i], run->save->slot_of[i]);
	lose_run(run, XT_LOST_REPLAY_OVERLAP);
	if (XT_TRY(zeEventHostReset, run->save->done->event))
		shelve_save(recording, run->save);
	else
		xt_save_destroy(recording->pool, run->save, false);
}

bool xt_runs_collect(struct xt_recording *recording)
{
	if (recording->pool->is_closed && !recording->untimed)
		give_up(recording, XT_LOST_UNFINISHED);
	for (struct xt_run *run; !recording->untimed && (run = recording->oldest) != recording->latest;) {
		ze_result_t result = xt_event_poll(run->save->done->event);

		if (result == ZE_RESULT_NOT_READY)
			return false;
		if (result != ZE_RESULT_SUCCESS) {
			give_up(recording, xt_loss_of(result));
			break;
		}
		take_saved(recording, run);
		recording->oldest = run->newer;
		recycle_run(recording, run);
	}
	return true;
}

/* Stops at the first unfinished command, so that asking again and again costs little. */
bool xt_runs_read(struct xt_recording *recording)
{
	if (!xt_runs_collect(recording) || (recording->latest && !recording->latest->is_filled_in))
		return false;
	for (struct xt_run *run = recording->latest; run && run->first_unread < run->count;
	     run->first_unread++)
		if (run->commands[run->first_unread] && !xt_command_read(run->commands[run->first_unread], 0))
			return false;
	return true;
}

bool xt_runs_have_ended(struct xt_recording *recording)
{
	return xt_runs_collect(recording) && !recording->untimed &&
	       (!recording->latest || xt_event_poll(recording->end->event) == ZE_RESULT_SUCCESS);
}

static bool reset(const struct xt_timer *timer)
{
	return !timer || XT_TRY(zeEventHostReset, timer->event);
}

static bool reset_timers(const struct xt_recording *recording)
{
	bool ok = reset(recording->end);

	for (size_t i = 0; i < recording->count; i++) {
		const struct xt_probe *probe = &recording->steps[i].probe;

		ok &= reset(probe->timer) && reset(probe->done) && reset(probe->rescue);
	}
	return ok;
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
	if (!reset_timers(recording))
		give_up(recording, XT_LOST_DRIVER_ERROR);
}

void xt_runs_untie(struct xt_recording *recording)
{
	if (!recording->pool)
		return;
	pthread_mutex_lock(&recording->pool->device->lock);
	if (recording->latest && xt_runs_have_ended(recording))
		finish_latest(recording);
	else if (!recording->latest && !reset_timers(recording))
		give_up(recording, XT_LOST_DRIVER_ERROR);
	pthread_mutex_unlock(&recording->pool->device->lock);
}

/* Lets go of the lock while it makes a new one. */
static struct xt_save *take_save(struct xt_recording *recording)
{
	struct xt_pool *pool = recording->pool;
	struct xt_timer_cache timers = {0};
	struct xt_save *save;

	while ((save = recording->spare_saves)) {
		recording->spare_saves = save->next;
		if (save->revision == recording->revision)
			return save;
		xt_save_destroy(pool, save, true);
		recording->save_count--;
	}
	if (recording->save_count == MAX_SAVES)
		return NULL;
	pthread_mutex_unlock(&pool->device->lock);
	save = xt_save_create(recording, &timers);
	xt_timers_return(pool, &timers);
	pthread_mutex_lock(&pool->device->lock);
	recording->save_count += save != NULL;
	return save;
}

static struct xt_run *new_run(struct xt_recording *recording)
{
	struct xt_run *run = recording->spare_run;

	recording->spare_run = NULL;
	if (run && run->count == recording->count)
		return run;
	free(run);
	return calloc(1, sizeof *run + recording->count * sizeof(struct xt_command *));
}

/* Whether a save on this stream is sure to come between the latest run and the next. The program itself must
 * keep one list's runs apart, but instances of a graph may overlap, and a save may overtake one that is still
 * queued on another stream. */
static bool follows_latest(const struct xt_recording *recording, uint32_t stream,
			   const struct xt_waits *waits)
{
	const struct xt_run *latest = recording->latest;

	for (size_t i = 0; i < waits->count && latest->last_command; i++)
		if (xt_wait_resolve(&waits->items[i]) == latest->last_command)
			return true;
	return stream == latest->stream || (recording->instances < 2 && recording->oldest == latest);
}

struct xt_run *xt_run_begin(struct xt_recording *recording, uint64_t correlation, uint32_t stream,
			    const struct xt_waits *waits, ze_command_list_handle_t *save)
{
	struct xt_device *device = recording->pool->device;
	struct xt_save *taken = NULL;

	*save = NULL;
	pthread_mutex_lock(&device->lock);
	if (recording->latest &&
	    (recording->latest->correlation == correlation || !recording->latest->is_filled_in)) {
		/* The driver chains the lists of one call by a jump at the end of each, and would skip a save
		 * between two of the same. Nor can one be placed while another thread submits a run. */
		give_up(recording, XT_LOST_REPLAY_OVERLAP);
	} else if (recording->latest && xt_runs_have_ended(recording)) {
		finish_latest(recording);
	} else if (recording->latest && !recording->untimed) {
		xt_runs_read(recording);
		taken = follows_latest(recording, stream, waits) ? take_save(recording) : NULL;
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
			recording->latest->save = taken;
			recording->latest->newer = run;
			*save = taken->list;
		} else {
			recording->oldest = run;
		}
		recording->latest = run;
	} else {
		if (taken)
			shelve_save(recording, taken);
		give_up(recording, XT_LOST_OUT_OF_MEMORY);
	}
	pthread_mutex_unlock(&device->lock);
	return run;
}

void xt_runs_cancel(struct xt_recording *recording, uint64_t correlation)
{
	struct xt_device *device = recording->pool->device;
	struct xt_run **link = &recording->oldest;

	pthread_mutex_lock(&device->lock);
	for (recording->latest = NULL; *link && (*link)->correlation != correlation; link = &(*link)->newer)
		recording->latest = *link;
	if (*link && recording->latest) {
		shelve_save(recording, recording->latest->save);
		recording->latest->save = NULL;
	}
	for (struct xt_run *run; (run = *link);) {
		*link = run->newer;
		if (run->save)
			shelve_save(recording, run->save);
		recycle_run(recording, run);
	}
	pthread_mutex_unlock(&device->lock);
}

void xt_runs_free(struct xt_recording *recording, bool is_idle)
{
	for (struct xt_run *run; (run = recording->oldest); free(run)) {
		recording->oldest = run->newer;
		if (run->save)
			xt_save_destroy(recording->pool, run->save, is_idle);
	}
	for (struct xt_save *save; (save = recording->spare_saves);) {
		recording->spare_saves = save->next;
		xt_save_destroy(recording->pool, save, true);
	}
	free(recording->spare_run);
}
