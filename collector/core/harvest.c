#include "collector/core/harvest.h"

#include <stdlib.h>

#include "collector/core/emit.h"
#include "collector/core/pageable.h"
#include "collector/core/submitters.h"
#include "common/inlining.h"
#include "common/libc.h"
#include "common/message.h"
#include "common/process_state.h"
#include "common/stamp.h"

enum {
	BATCH = XT_EMIT_BATCH, /* commands read for one hold of a device's lock */
	NUDGE_FROM = 128,      /* commands that may pile up while the harvester dozes */
	/* And before callers wait for it, which bounds the timers that finished work holds. The devices share
	   it. */
	MAX_BACKLOG = 3072,
	MAX_MEASURED_BACKLOG = 768, /* a kernel with a query holds about 8 KB */
	/* An engine starts its commands in order, so those that finish are near the front. A pass gives up on
	 * a stream after a few unfinished ones, and only now and then looks further. */
	NEAR = 8,
	FAR = 4096,
	IN_ORDER_MISS =
		FAR / 8, /* on an in-order list, only a timer that is stuck has finished ones behind it */
	THOROUGH_PERIOD = 50 * XT_MILLISECOND,
	PERIOD_PER_MISS = 20 * XT_MICROSECOND, /* so that a deep backlog keeps a twentieth of a core busy */
};

static struct {
	pthread_mutex_t start_lock;
	struct xt_worker thread;
	atomic_uint awaiting;    /* threads that wait for a pass */
	atomic_uint held_back;   /* those that do so because of the backlog */
	atomic_uint catching_up; /* those for which it has to look at everything */
	_Alignas(64) atomic_bool is_parked;
	atomic_int dependants;
	_Alignas(64) struct xt_buffer buffer;
	struct xt_stock_cache commands[XT_API_COUNT];
	int64_t next_thorough, next_far_look;
	int64_t misses; /* in this pass */
	uint32_t passes;
} harvester XT_PROCESS_STATE;

/* Returns how many commands the harvester has yet to take. One that it takes meanwhile is reused but never
 * freed, and the exchange then fails. */
static uint32_t push(struct xt_device *device, struct xt_command *newest, struct xt_command *oldest,
		     uint32_t count)
{
	struct xt_command *first = atomic_load_explicit(&device->incoming, memory_order_acquire);
	uint32_t backlog;

	do {
		backlog = count + (first ? atomic_load_explicit(&first->backlog, memory_order_relaxed) : 0);
		atomic_store_explicit(&newest->backlog, backlog, memory_order_relaxed);
		oldest->next = first;
	} while (!atomic_compare_exchange_weak(&device->incoming, &first, newest));
	return backlog;
}

/* False if the harvester is stuck. */
static XT_RARE bool await_pass(void)
{
	harvester.awaiting++;

	bool has_passed = xt_worker_await(&harvester.thread, XT_FEEDER_PATIENCE);

	harvester.awaiting--;
	return has_passed;
}

void xt_harvest_submit(const struct xt_submission *submission, struct xt_buffer *buffer)
{
	xt_buffer_count_launched(buffer, submission->count);

	struct xt_stream *stream = submission->newest->stream;
	uint32_t backlog = push(stream->device, submission->newest, submission->oldest, submission->count) -
			   submission->count;

	if (XT_SELDOM(submission->entered))
		xt_submitters_leave(submission, stream);
	if (backlog < NUDGE_FROM)
		return;
	xt_worker_nudge(&harvester.thread);
	if ((backlog - NUDGE_FROM) * xt_devices_in_use_count() >=
	    (xt_kernels_are_measured ? MAX_MEASURED_BACKLOG : MAX_BACKLOG)) {
		int64_t start = xt_stamp();

		harvester.held_back++;
		if (await_pass())
			xt_buffer_add_overhead(buffer, XT_WAITED_FOR_HARVESTER,
					       (struct xt_span){start, xt_stamp()});
		harvester.held_back--;
	}
}

void xt_harvest_end_stream(struct xt_stream *stream, struct xt_stock_cache commands[XT_API_COUNT])
{
	struct xt_command *end = stream ? xt_command_take(commands, stream) : NULL;

	if (!end)
		return;
	end->outcome = XT_STREAM_END;
	push(stream->device, end, end, 1);
}

/* Behind the others, since held commands are released in the order of their starts. */
static void make_busy(struct xt_stream *stream)
{
	struct xt_device *device = stream->device;

	if (stream->is_busy)
		return;
	stream->is_busy = true;
	stream->next_busy = NULL;
	*(device->busy_end ?: &device->busy_streams) = stream;
	device->busy_end = &stream->next_busy;
}

static void add_to_streams(struct xt_device *device, struct xt_command *newest)
{
	struct xt_command *oldest = NULL, *next;

	for (struct xt_command *command = newest; command; command = next) {
		next = command->next;
		xt_prefetch(command, XT_SETTLED_BYTES);
		command->next = oldest;
		oldest = command;
	}
	for (struct xt_command *command = oldest; command; command = next) {
		struct xt_stream *stream = command->stream;

		if (command->pending.is_unfinished)
			xt_prefetch((char *)command + XT_SETTLED_BYTES,
				    device->ops->command_size - XT_SETTLED_BYTES);
		next = command->next;
		command->next = NULL;
		*stream->last_link = command;
		stream->last_link = &command->next;
		make_busy(stream);
	}
}

/* Returns whether there were any. With `leaves_latest`, those since the last pass stay untouched until the
 * next. */
static bool take_incoming(struct xt_device *device, bool leaves_latest)
{
	struct xt_command *earlier = device->untouched,
			  *latest = device->incoming ? atomic_exchange(&device->incoming, NULL) : NULL;

	device->untouched = leaves_latest ? latest : NULL;
	add_to_streams(device, earlier);
	add_to_streams(device, leaves_latest ? NULL : latest);
	return earlier || latest;
}

struct scan {
	struct xt_stream *stream;
	struct xt_command **link, **first_miss; /* the second while there are misses */
	size_t misses, limit;
	bool follows_device; /* a command has finished since this pass polled it */
};

/* How many of the commands from this one on are shown to be over by one poll of the last of them. */
static int count_over(struct xt_command *command)
{
	int count = 1;

	if (!command->stream->device->ops->ends_earlier)
		return 0;
	for (; count < BATCH && command->next && command->next->pending.is_unfinished; count++)
		command = command->next;
	if (count == 1 || !command->holds_up_stream)
		return 0;
	if (command->stream->device->ops->ends_earlier(command))
		return count;
	command->missed_in = harvester.passes;
	return 0;
}

/* Takes the next settled commands out of the stream. The lock is needed only for those that are still open.
 */
static size_t take_batch(struct scan *scan, struct xt_command **batch)
{
	struct xt_device *device = scan->stream->device;
	int64_t locked_at = 0;
	size_t count = 0;
	int over_until = 0, reads = 0;
	unsigned flags = scan->limit == SIZE_MAX ? XT_READ_MAY_BE_LAST : 0;

	for (int tries = 0; tries < BATCH && *scan->link && scan->misses < scan->limit; tries++) {
		struct xt_command *command = *scan->link;

		if (!locked_at && command->pending.is_unfinished) {
			xt_polls_begin(!harvester.dependants);
			pthread_mutex_lock(&device->lock);
			locked_at = xt_stamp();
			over_until = tries + count_over(command);
		}
		if (locked_at && command->next && device->ops->prefetch)
			device->ops->prefetch(command->next);

		bool was_open = command->pending.is_unfinished;

		if (was_open &&
		    !command->read(command, tries < over_until && command->holds_up_stream ? XT_READ_IS_OVER
											   : flags)) {
			if (command == scan->stream->first && xt_stream_may_be_counted(scan->stream))
				xt_overlaps_note_unfinished(command);
			harvester.misses++;
			command->missed_in = harvester.passes;
			if (!scan->misses)
				scan->first_miss = scan->link;
			scan->misses += command->holds_up_stream ? IN_ORDER_MISS : 1;
			scan->link = &command->next;
			continue;
		}
		scan->follows_device |= was_open && command->missed_in == harvester.passes;
		/* Those before it may have finished since they were polled, and then have to come first. */
		if (was_open && scan->misses) {
			scan->link = scan->first_miss;
			scan->misses = 0;
			continue;
		}
		*scan->link = command->next;
		if (!command->next)
			scan->stream->last_link = scan->link;
		batch[count++] = command;
		reads += was_open;
		scan->misses = 0;
	}
	if (locked_at) {
		xt_reading_note(&device->reading, XT_READ_BY_HARVESTER, xt_stamp() - locked_at, reads);
		pthread_mutex_unlock(&device->lock);
		xt_polls_end();
	}
	return count;
}

/* A poll that fails yields the processor, for a whole time slice on a busy core. More has finished by then,
 * so a pass that went on would last, and hold those who await it, until the device had run out of work. Nor
 * does it keep a launch waiting for a far look. */
static bool should_go_on(const struct scan *scan)
{
	if (!*scan->link || scan->misses >= scan->limit)
		return false;
	if (scan->limit == SIZE_MAX || scan->stream->is_drained)
		return true;
	return !scan->follows_device && (scan->misses < NEAR || !harvester.held_back || harvester.dependants);
}

static bool harvest_stream(struct xt_stream *stream, size_t limit)
{
	struct xt_device *device = stream->device;
	struct scan scan = {.stream = stream, .link = &stream->first, .limit = limit};
	bool found = false;

	while (should_go_on(&scan)) {
		struct xt_command *batch[BATCH];
		size_t count = take_batch(&scan, batch);

		for (size_t i = 0; i < count; i++)
			stream->has_ended |= batch[i]->outcome == XT_STREAM_END;
		xt_emit(&harvester.buffer, device, batch, count);
		for (size_t i = 0; i < count; i++)
			if (batch[i])
				xt_command_recycle(harvester.commands, batch[i]);
		found |= count > 0;
		xt_worker_advance(&harvester.thread);
	}
	return found;
}

static bool harvest_device(struct xt_device *device, size_t limit, bool is_thorough)
{
	bool may_leave = limit == NEAR && !harvester.dependants && !harvester.awaiting;
	bool found = take_incoming(device, may_leave && xt_reading_leaves_latest(&device->reading));

	/* A second reading gives the rate, while the device is sure to answer. */
	if (!device->has_rate) {
		xt_device_clock_update(&device->clock);
		device->has_rate = true;
	}

	struct xt_stream **link = &device->busy_streams;

	for (struct xt_stream *stream; (stream = *link);) {
		found |= harvest_stream(stream, limit);
		stream->held.submitting_since = 0;
		if (stream->first || stream->held.first) {
			link = &stream->next_busy;
			continue;
		}
		*link = stream->next_busy;
		stream->is_busy = false;
		if (stream->has_ended) {
			xt_buffer_add_header(&harvester.buffer,
					     (struct xt_record){.type = XT_RECORD_STREAM_END,
								.small = stream->number,
								.start = xt_stamp()});
			if (device->ops->clear_stream)
				device->ops->clear_stream(stream);
			free(stream);
		}
	}
	device->busy_end = link;
	if (device->ops->after_pass) {
		xt_polls_begin(!harvester.dependants);
		device->ops->after_pass(device, is_thorough);
		xt_polls_end();
	}
	return found;
}

/* Returns whether any command was released. */
static bool release_from(struct xt_stream *stream, int64_t now)
{
	bool has_released = false;

	for (struct xt_held *held; (held = xt_overlaps_release(stream, now)); has_released = true) {
		xt_emit_held(&harvester.buffer, held);
		xt_command_recycle(harvester.commands, held->command);
		free(held);
		xt_worker_advance(&harvester.thread);
	}
	return has_released;
}

/* Work that has run beside a held command is being submitted, or else is incoming or in its stream. Returns
 * whether any command is still held. */
static bool release_held(int64_t now)
{
	bool has_released = true, is_holding = false;

	for (struct xt_device *device = xt_devices_in_use(); device; device = device->next) {
		xt_submitters_visit(&device->submitters, make_busy);
		take_incoming(device, false);
	}
	while (has_released) {
		has_released = is_holding = false;
		for (struct xt_device *device = xt_devices_in_use(); device; device = device->next) {
			for (struct xt_stream *stream = device->busy_streams; stream;
			     stream = stream->next_busy) {
				has_released |= release_from(stream, now);
				is_holding |= stream->held.first != NULL;
			}
		}
	}
	return is_holding;
}

static bool harvest_pass(void)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC);
	bool is_catching_up = harvester.catching_up,
	     is_thorough = is_catching_up || now >= harvester.next_thorough;
	bool looks_far = is_thorough && (harvester.dependants || now >= harvester.next_far_look);
	size_t limit = is_catching_up ? SIZE_MAX : looks_far ? FAR : NEAR;
	bool found = false, may_be_last = limit == SIZE_MAX || harvester.is_parked;

	if (!harvester.buffer.slot)
		xt_buffer_open(&harvester.buffer, true);
	if (is_thorough)
		harvester.next_thorough = now + THOROUGH_PERIOD;
	harvester.misses = 0;
	harvester.passes++;
	for (struct xt_device *device = xt_devices_in_use(); device; device = device->next)
		found |= harvest_device(device, limit, is_thorough);
	if (limit != NEAR)
		harvester.next_far_look = now + harvester.misses * PERIOD_PER_MISS;
	if (xt_kernels_are_measured)
		found |= release_held(may_be_last ? INT64_MAX : now);
	return found || harvester.dependants;
}

bool xt_harvest_start(void)
{
	if (harvester.thread.running)
		return true;
	pthread_mutex_lock(&harvester.start_lock);

	int error = 0;

	if (!harvester.thread.running) {
		/* What it has not read holds timers, and in the end the program. */
		harvester.thread.goes_first = true;
		error = xt_worker_start(&harvester.thread, "xputrace-gather", harvest_pass);
	}

	pthread_mutex_unlock(&harvester.start_lock);
	if (error)
		xt_warn("cannot start a thread (%s), so device work is not timed", xt_error_text(-error));
	return !error;
}

XT_RARE void xt_harvest_catch_up(void)
{
	harvester.catching_up++;
	xt_harvest_await();
	harvester.catching_up--;
}

void xt_harvest_await(void)
{
	await_pass();
}

void xt_harvest_await_drained(struct xt_stream *stream)
{
	stream->is_drained = true;
	await_pass();
}

void xt_harvest_park(void)
{
	if (!atomic_exchange(&harvester.is_parked, true))
		harvester.thread.parked++;
	xt_harvest_catch_up();
}

bool xt_harvest_begin_transfer(const struct xt_work *work)
{
	if (work->transfer.to != XT_MEMORY_PAGEABLE &&
	    (work->kind != XT_WORK_COPY || work->transfer.from != XT_MEMORY_PAGEABLE))
		return false;
	if (xt_pageable_should_yield())
		xt_harvest_await();
	xt_pageable_begin();
	return true;
}

void xt_harvest_end_transfer(bool is_needed)
{
	if (is_needed)
		xt_pageable_end();
}

void xt_harvest_count_dependants(int change)
{
	harvester.dependants += change;
}

bool xt_harvest_begin_blocking(void)
{
	if (XT_USUALLY(!harvester.dependants))
		return false;
	harvester.thread.parked--;
	if (harvester.is_parked)
		xt_harvest_wake();
	return true;
}

void xt_harvest_end_blocking(bool is_needed)
{
	if (XT_USUALLY(!is_needed))
		return;
	harvester.thread.parked++;
	if (harvester.is_parked)
		xt_harvest_await();
}

void xt_harvest_wake(void)
{
	xt_worker_wake(&harvester.thread);
}

bool xt_harvest_is_parked(void)
{
	return harvester.is_parked;
}
