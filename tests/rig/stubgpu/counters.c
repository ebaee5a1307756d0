/* What the counter unit and the stall sampler report. README.md gives the values. */
#include "counters.h"

#include <stdlib.h>
#include <string.h>

enum { EVENT_COUNTERS = 64, CYCLES_PER_NS = 2, ACTIVE_BIT = 101, SEND_BIT = 61 };
enum { BY_TIMER = 1 << 19, BY_TRIGGER = 1 << 25, CONTEXT_VALID = 1 << 16, FREQUENCY_2_GHZ = 120 };

struct report {
	uint64_t id, timestamp, context, cycles, events[EVENT_COUNTERS], padding[4];
};

struct units units[MAX_CARDS];

void counters_note_run(unsigned card, struct run run)
{
	struct units *unit = &units[card];
	if (!unit->oa.open && !unit->stalls.open)
		return;
	if (unit->run_count == unit->run_capacity) {
		unit->run_capacity = unit->run_capacity * 2 + 1024;
		unit->runs = realloc(unit->runs, unit->run_capacity * sizeof *unit->runs);
	}
	unit->runs[unit->run_count++] = run;
}

static uint64_t groups_done(const struct units *unit, struct cursor *cursor, uint64_t ns)
{
	while (cursor->first < unit->run_count && unit->runs[cursor->first].end <= ns)
		cursor->groups += unit->runs[cursor->first++].groups;
	uint64_t groups = cursor->groups;
	for (size_t i = cursor->first; i < unit->run_count && unit->runs[i].start <= ns; i++) {
		const struct run *run = &unit->runs[i];
		groups += run->end <= ns ? run->groups
					 : run->groups * (ns - run->start) / (run->end - run->start);
	}
	return groups;
}

static void put_report(char *out, unsigned card, struct cursor *cursor, uint64_t ns, uint64_t reason,
		       uint64_t context)
{
	struct report report = {.id = reason | CONTEXT_VALID | FREQUENCY_2_GHZ,
				.timestamp = gpu_ticks(card, ns),
				.context = context,
				.cycles = ns * CYCLES_PER_NS};
	uint64_t groups = groups_done(&units[card], cursor, ns);
	for (int i = 0; i < EVENT_COUNTERS; i++)
		report.events[i] = (i + 1) * groups;
	memcpy(out, &report, sizeof report);
}

static void append_report(struct stream *oa, uint64_t ns, uint64_t reason, uint64_t context)
{
	put_report(oa->buffer + oa->tail, oa->card, &oa->triggered, ns, reason, context);
	oa->tail = (oa->tail + sizeof(struct report)) % (oa->size - oa->size % sizeof(struct report));
}

/* A query's reports share the buffer with the periodic ones of the stream that serves it. */
void counters_trigger(unsigned card, uint32_t query)
{
	struct stream *oa = &units[card].oa;
	if (!oa->open || !oa->enabled || (oa->lose_every && ++oa->triggers % oa->lose_every == 0))
		return;
	uint64_t now = host_ns();
	while (oa->next_ns + oa->period_ns < now)
		append_report(oa, oa->next_ns += oa->period_ns, BY_TIMER, 1);
	append_report(oa, now, BY_TRIGGER, query);
}

uint32_t counters_tail(unsigned card)
{
	return (uint32_t)units[card].oa.tail;
}

uint64_t counters_periods_waiting(const struct stream *stream)
{
	uint64_t now = host_ns();
	return stream->enabled && now >= stream->next_ns ? (now - stream->next_ns) / stream->period_ns + 1
							 : 0;
}

/* A reader that lets the buffer fill gets EIO once, and loses the oldest reports. */
static long read_reports(struct stream *oa, char *out, size_t room)
{
	size_t size = 0, each = sizeof(struct report);
	uint64_t waiting = counters_periods_waiting(oa), capacity = oa->size / each;
	if (waiting > capacity) {
		oa->next_ns += (waiting - capacity / 2) * oa->period_ns;
		oa->overflowed = true;
		return -EIO;
	}
	for (; waiting && size + each <= room; waiting--, size += each, oa->next_ns += oa->period_ns)
		put_report(out + size, oa->card, &oa->timed, oa->next_ns, BY_TIMER, 1);
	return (long)size;
}

static size_t put_stall(char *out, uint64_t address, int bit, unsigned samples)
{
	unsigned __int128 record[STALL_RECORD_BYTES / 16] = {(address >> 3 & 0x1fffffff) |
							     (unsigned __int128)samples << bit};
	memcpy(out, record, sizeof record);
	return sizeof record;
}

static long read_stalls(struct stream *stalls, char *out, size_t room)
{
	const struct units *unit = &units[stalls->card];
	size_t size = 0;
	for (uint64_t waiting = counters_periods_waiting(stalls);
	     waiting && size + 2 * STALL_RECORD_BYTES <= room; waiting--) {
		groups_done(unit, &stalls->timed, stalls->next_ns);
		size_t current = stalls->timed.first;
		if (current < unit->run_count && unit->runs[current].start <= stalls->next_ns) {
			size += put_stall(out + size, unit->runs[current].code + 0x20, ACTIVE_BIT, 10);
			size += put_stall(out + size, unit->runs[current].code + 0x40, SEND_BIT, 30);
		}
		stalls->next_ns += stalls->period_ns;
	}
	return (long)size;
}

long counters_read(struct stream *stream, char *out, size_t room)
{
	return (stream == &units[stream->card].oa ? read_reports : read_stalls)(stream, out, room) ?: -EAGAIN;
}
