#include "collector/core/submitters.h"

#include "common/inlining.h"
#include "common/stamp.h"

/* The patience is for a holder that has lost its processor; work that then goes ahead costs only gaps. But
 * Intel's driver programs an activated group with the next query or recorded list, and if two threads do that
 * at once, one of them never returns. */
enum {
	URGENT_AFTER = XT_MILLISECOND,
	PATIENCE = 250 * XT_MILLISECOND,
	PATIENCE_WITH_ACTIVATION = 2 * XT_SECOND
};

static bool lock_by(pthread_mutex_t *lock, int64_t deadline)
{
	return !pthread_mutex_timedlock(lock, &(struct timespec){deadline / XT_SECOND, deadline % XT_SECOND});
}

/* A thread that launches without a break would always get the lock back first, so it must pass the urgent
 * one. */
static bool take_order_lock(struct xt_submitters *submitters)
{
	if (!submitters->is_urgent && !pthread_mutex_trylock(&submitters->order_lock))
		return true;
	if (submitters->is_overdue)
		return false;

	int64_t deadline = xt_clock_read(CLOCK_REALTIME) +
			   (submitters->is_activating ? PATIENCE_WITH_ACTIVATION : PATIENCE);

	if (submitters->is_urgent && lock_by(&submitters->urgent_lock, deadline))
		pthread_mutex_unlock(&submitters->urgent_lock);
	if (lock_by(&submitters->order_lock, xt_clock_read(CLOCK_REALTIME) + URGENT_AFTER))
		return true;
	if (!lock_by(&submitters->urgent_lock, deadline))
		return false;
	submitters->is_urgent = true;

	bool has_lock = lock_by(&submitters->order_lock, deadline);

	submitters->is_overdue = !has_lock;
	submitters->is_urgent = false;
	pthread_mutex_unlock(&submitters->urgent_lock);
	return has_lock;
}

static void release_order_lock(struct xt_submitters *submitters)
{
	atomic_store_explicit(&submitters->is_overdue, false, memory_order_relaxed);
	pthread_mutex_unlock(&submitters->order_lock);
}

XT_RARE void xt_submitters_enter(struct xt_submission *submission, struct xt_stream *stream, bool is_prompt,
				 bool may_have_query)
{
	struct xt_submitters *submitters = &stream->device->submitters;
	bool has_lock = take_order_lock(submitters);

	submission->entered = xt_stamp();
	submission->activates = may_have_query && submitters->is_activating;
	submission->holds_order_lock = has_lock && (is_prompt || submission->activates);
	if (has_lock && !submission->holds_order_lock)
		release_order_lock(submitters);
	pthread_mutex_lock(&submitters->lock);
	if (!stream->submitter.calls++) {
		stream->submitter.since = submission->entered;
		stream->submitter.next = submitters->first;
		submitters->first = stream;
	}
	pthread_mutex_unlock(&submitters->lock);
}

XT_RARE void xt_submitters_leave(const struct xt_submission *submission, struct xt_stream *stream)
{
	struct xt_submitters *submitters = &stream->device->submitters;

	if (submission->activates)
		submitters->is_activating = false;
	if (submission->holds_order_lock)
		release_order_lock(submitters);
	pthread_mutex_lock(&submitters->lock);
	if (!--stream->submitter.calls) {
		struct xt_stream **link = &submitters->first;

		while (*link != stream)
			link = &(*link)->submitter.next;
		*link = stream->submitter.next;
	}
	pthread_mutex_unlock(&submitters->lock);
}

void xt_submitters_visit(struct xt_submitters *submitters, void (*visit)(struct xt_stream *))
{
	pthread_mutex_lock(&submitters->lock);
	for (struct xt_stream *stream = submitters->first; stream; stream = stream->submitter.next) {
		stream->held.submitting_since = stream->submitter.since;
		visit(stream);
	}
	pthread_mutex_unlock(&submitters->lock);
}
