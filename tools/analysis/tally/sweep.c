#include "tools/analysis/tally/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "common/api.h"
#include "common/inlining.h"
#include "common/text.h"
#include "tools/analysis/base/numbers.h"
#include "tools/analysis/tally/profile.h"

#define BIT(doing) (1U << (doing))

/* Start-up lasts until the first work runs, unless that is queued for so long. */
enum { LONG_FIRST_DELAY_NS = 100000000 };

/* A call that submits for this long does more than any launch has to. With shared memory, less shows that. */
enum { SLOW_SUBMISSION_NS = 10000000, MIGRATING_LAUNCH_NS = 250000 };

/* The calls in which the host may be waiting for a device. */
#define HOLDING_CALLS                                                                                        \
	(BIT(XT_DOING_FREE) | BIT(XT_DOING_SUBMIT) | BIT(XT_DOING_WAIT) | BIT(XT_DOING_OTHER_CALL))

static const struct {
	enum xt_part part;
	enum xt_cost cost; /* XT_COSTS if it has none, or if that depends on the rest of the gap */
} accounts[XT_DOINGS] = {
	[XT_DOING_KERNEL] = {XT_PART_DEVICE, XT_COST_KERNELS},
	[XT_DOING_SPILLING_KERNEL] = {XT_PART_DEVICE, XT_COST_SPILLS},
	[XT_DOING_DEVICE_COPY] = {XT_PART_COPIES, XT_COSTS},
	[XT_DOING_TRANSFER] = {XT_PART_COPIES, XT_COST_TRANSFERS},
	[XT_DOING_PAGEABLE_COPY] = {XT_PART_COPIES, XT_COST_PAGEABLE_COPIES},
	[XT_DOING_SMALL_COPY] = {XT_PART_COPIES, XT_COST_SMALL_COPIES},
	[XT_DOING_COLLECTIVE] = {XT_PART_COMMUNICATION, XT_COSTS},
	[XT_DOING_UNRECORDED] = {XT_PART_UNRECORDED, XT_COSTS},
	[XT_DOING_TRACER] = {XT_PART_TRACER, XT_COSTS},
	[XT_DOING_REBUILD] = {XT_PART_COMPILING, XT_COST_RECOMPILATION},
	[XT_DOING_BUILD] = {XT_PART_COMPILING, XT_COST_COMPILATION},
	[XT_DOING_LOAD] = {XT_PART_COMPILING, XT_COSTS},
	[XT_DOING_MPI_INIT] = {XT_PART_STARTUP, XT_COSTS},
	[XT_DOING_MPI] = {XT_PART_COMMUNICATION, XT_COSTS},
	[XT_DOING_ALLOCATE] = {XT_PART_HOST, XT_COSTS},
	[XT_DOING_FREE] = {XT_PART_HOST, XT_COSTS},
	[XT_DOING_SUBMIT] = {XT_PART_HOST, XT_COSTS},
	[XT_DOING_QUEUED] = {XT_PART_WAITING, XT_COSTS},
	[XT_DOING_WAIT] = {XT_PART_WAITING, XT_COSTS},
	[XT_DOING_OTHER_CALL] = {XT_PART_HOST, XT_COSTS},
	[XT_DOING_OWN_CODE] = {XT_PART_HOST, XT_COSTS},
};

struct place_key {
	const char *text;
	enum xt_cost cost;
	enum xt_place_kind kind;
};

static void add_cost(struct xt_sweep *sweep, enum xt_cost cost, int64_t ns, const char *const *places)
{
	if (cost == XT_COSTS || !ns)
		return;
	sweep->totals.costs[cost].ns += ns;
	for (int kind = 0; places && kind < XT_PLACE_KINDS; kind++) {
		if (!places[kind])
			continue;

		struct place_key key = {places[kind], cost, kind};
		int64_t *total = xt_table_get(&sweep->places, &key, sizeof key, sizeof *total);

		if (total)
			*total += ns;
		sweep->lacks_memory |= !total;
	}
}

/* Time in a gap is always on the critical path. */
static void add_idle_cost(struct xt_sweep *sweep, enum xt_cost cost, int64_t ns, const char *const *places)
{
	add_cost(sweep, cost, ns, places);
	if (cost != XT_COSTS)
		sweep->totals.costs[cost].critical_ns += ns;
}

/* Had the work been shorter by more than the time for which it held the host, the host would have been no
 * earlier. */
static void run_out_of_work(struct xt_sweep *sweep)
{
	for (; sweep->has_worked_at; sweep->has_worked_at &= sweep->has_worked_at - 1) {
		int doing = __builtin_ctz(sweep->has_worked_at);

		if (accounts[doing].cost != XT_COSTS)
			sweep->totals.costs[accounts[doing].cost].critical_ns +=
				xt_min(sweep->working_ns[doing], sweep->held_ns);
		sweep->working_ns[doing] = 0;
	}
	sweep->held_ns = 0;
}

static void spend_working(struct xt_sweep *sweep, enum xt_doing doing, int64_t ns)
{
	sweep->totals.parts[accounts[doing].part] += ns;
	sweep->working_ns[doing] += ns;
	sweep->has_worked_at |= BIT(doing);
	if (sweep->going_on & HOLDING_CALLS)
		sweep->held_ns = xt_sum(sweep->held_ns, ns);
	if (accounts[doing].part == XT_PART_DEVICE && !(sweep->going_on & BIT(XT_DOING_TRANSFER)))
		sweep->totals.lone_kernel_ns += ns;
	add_cost(sweep, accounts[doing].cost, ns,
		 doing == XT_DOING_KERNEL ? NULL : sweep->latest[doing].places);
}

static void add_to_share(struct xt_sweep *sweep, struct xt_gap_share *share, enum xt_doing doing, int64_t ns)
{
	share->ns += ns;
	if (ns <= share->longest_ns)
		return;
	share->longest_ns = ns;
	share->from_site = sweep->last_site;
	share->to_site = NULL;
	memcpy(share->places, sweep->latest[doing].places, sizeof share->places);
	share->places[XT_PLACE_RANGE] =
		sweep->range_count ? sweep->ranges[sweep->range_count - 1].places[XT_PLACE_NAME] : NULL;
}

static void spend_idle(struct xt_sweep *sweep, enum xt_doing doing, int64_t ns)
{
	if (!sweep->gap_ns && !(sweep->going_on & BIT(XT_DOING_QUEUED)))
		run_out_of_work(sweep);
	sweep->gap_ns += ns;
	sweep->in_gap |= BIT(doing);
	add_to_share(sweep, &sweep->gap[doing], doing, ns);
	if (sweep->may_hold_work_back && sweep->going_on == BIT(XT_DOING_QUEUED))
		add_to_share(sweep, &sweep->unawaited, XT_DOING_OWN_CODE, ns);
}

/* Forgets what has ended, and returns when the next thing ends, or else `limit`. */
static int64_t next_change(struct xt_sweep *sweep, int64_t limit)
{
	for (uint32_t rest = sweep->going_on; rest; rest &= rest - 1) {
		int doing = __builtin_ctz(rest);

		if (sweep->latest[doing].end <= sweep->now)
			sweep->going_on &= ~BIT(doing);
		else
			limit = xt_min(limit, sweep->latest[doing].end);
	}
	while (sweep->range_count && sweep->ranges[sweep->range_count - 1].end <= sweep->now)
		sweep->range_count--;
	return sweep->range_count ? xt_min(limit, sweep->ranges[sweep->range_count - 1].end) : limit;
}

void xt_sweep_advance(struct xt_sweep *sweep, int64_t time)
{
	if (!sweep->has_begun)
		sweep->now = time;
	sweep->has_begun = true;
	while (sweep->now < time) {
		int64_t stop = next_change(sweep, time);
		uint32_t ignored = sweep->going_on & BIT(XT_DOING_AWAIT_HOST) ? BIT(XT_DOING_QUEUED) : 0;
		enum xt_doing doing = __builtin_ctz((sweep->going_on & ~ignored) | BIT(XT_DOING_OWN_CODE));

		if (sweep->going_on & (BIT(XT_DOING_MPI) | BIT(XT_DOING_COLLECTIVE))) {
			sweep->totals.communication_ns += stop - sweep->now;
			sweep->totals.hidden_communication_ns +=
				accounts[doing].part == XT_PART_DEVICE ? stop - sweep->now : 0;
		}
		(doing < XT_DEVICE_DOINGS ? spend_working : spend_idle)(sweep, doing, stop - sweep->now);
		sweep->now = stop;
	}
}

static bool names_one(const char *place)
{
	return place && strcmp(place, XT_OTHER_NAME) != 0;
}

/* The present gap, as one in which the host was busy with `doing`. */
static struct xt_gap describe_gap(const struct xt_sweep *sweep, const struct xt_span *next,
				  enum xt_doing doing)
{
	const char *const *places = sweep->gap[doing].places;
	const char *range = places[XT_PLACE_RANGE]
				    ?: sweep->has_short_ranges ? NULL
							       : next->places[XT_PLACE_RANGE];

	return (struct xt_gap){
		.start = sweep->now - sweep->gap_ns,
		.ns = sweep->gap_ns,
		.part = accounts[doing].part,
		.call = (char *)places[XT_PLACE_NAME],
		.range = (char *)(names_one(range) ? range : NULL),
		.site = (char *)(places[XT_PLACE_SITE] ?: next->places[XT_PLACE_SITE] ?: sweep->gap[doing].to_site),
		.after = (char *)sweep->last_work.places[XT_PLACE_NAME],
		.before = (char *)next->places[XT_PLACE_NAME],
		.from_site = (char *)sweep->gap[doing].from_site,
		.to_site = (char *)sweep->gap[doing].to_site,
	};
}

static void rank_gap(struct xt_sweep *sweep, const struct xt_span *next)
{
	struct xt_gap *gaps = sweep->totals.gaps;
	int place = XT_LONGEST_GAPS - 1, most = XT_DOING_OWN_CODE;

	if (sweep->gap_ns <= gaps[place].ns)
		return;
	for (int doing = XT_DEVICE_DOINGS; doing < XT_DOINGS; doing++)
		if (sweep->gap[doing].ns > sweep->gap[most].ns)
			most = doing;
	/* The device may not have been idle at all. */
	if (most == XT_DOING_UNRECORDED)
		return;
	for (; place && gaps[place - 1].ns < sweep->gap_ns; place--)
		gaps[place] = gaps[place - 1];
	gaps[place] = describe_gap(sweep, next, most);
}

static void add_host_work(struct xt_sweep *sweep, const struct xt_span *next, int64_t ns, enum xt_doing most)
{
	struct xt_elapsed *totals = &sweep->totals;
	const struct xt_gap_share *gap = sweep->gap;
	struct xt_gap work = describe_gap(sweep, next, most);

	work.ns = ns;
	if (ns > totals->longest_host_work.ns)
		totals->longest_host_work = work;
	if (gap[XT_DOING_BUILD].ns || gap[XT_DOING_LOAD].ns)
		totals->host_work_around_builds_ns += ns;
	add_idle_cost(sweep, XT_COST_HOST_WORK, ns, (const char *[]){work.before, work.range, work.site});
	totals->costs[XT_COST_HOST_WORK].count++;
}

/* The cost of getting from one command to the next is a copy's if either is one that should not be there. */
static void add_turnaround(struct xt_sweep *sweep, const struct xt_span *next, int64_t ns)
{
	const struct xt_span *sides[] = {next, &sweep->last_work};

	for (int i = 0; i < 2; i++) {
		if (sides[i]->doing == XT_DOING_SMALL_COPY || sides[i]->doing == XT_DOING_PAGEABLE_COPY) {
			add_idle_cost(sweep, accounts[sides[i]->doing].cost, ns, sides[i]->places);
			return;
		}
	}

	const struct xt_span *wait = &sweep->latest[XT_DOING_WAIT];
	struct xt_span cause = *next;

	/* The line that let the device run out of work is the one to change. */
	if (wait->end >= sweep->last_work.end && wait->places[XT_PLACE_SITE])
		cause.places[XT_PLACE_SITE] = wait->places[XT_PLACE_SITE];
	add_idle_cost(sweep, XT_COST_LAUNCH_GAPS, ns, cause.places);
	sweep->totals.costs[XT_COST_LAUNCH_GAPS].count += ns > 0;
}

/* Makes a share of the present gap the host's own code, and returns how long it is. */
static int64_t blame_host(struct xt_sweep *sweep, struct xt_gap_share share, enum xt_doing instead_of)
{
	struct xt_gap_share *own = &sweep->gap[XT_DOING_OWN_CODE];
	int64_t ns = own->ns + share.ns;

	if (share.longest_ns > own->longest_ns) {
		*own = share;
		own->places[XT_PLACE_NAME] = own->places[XT_PLACE_SITE] = NULL;
	}
	own->ns = ns;
	sweep->in_gap |= BIT(XT_DOING_OWN_CODE);
	sweep->gap[instead_of].ns -= share.ns;
	return share.ns;
}

/* OpenCL's driver may hold work back until the host waits for it. Work that then starts at once was not slow
 * to start: the host was slow to ask for it. */
static void blame_host_for_unflushed_work(struct xt_sweep *sweep)
{
	enum { MOST_DELAY_DIVISOR = 4 };
	const struct xt_span *wait = &sweep->latest[XT_DOING_WAIT];
	int64_t held_ns = sweep->unawaited.ns;

	if (held_ns >= XT_SHORT_GAP_NS && wait->end >= sweep->now &&
	    sweep->now - wait->start <= held_ns / MOST_DELAY_DIVISOR)
		sweep->totals.unflushed_ns += blame_host(sweep, sweep->unawaited, XT_DOING_QUEUED);
}

static void blame_host_functions(struct xt_sweep *sweep)
{
	const struct xt_gap_share *gap = sweep->gap;

	if (!sweep->host_functions_due || gap[XT_DOING_QUEUED].ns + gap[XT_DOING_WAIT].ns < XT_SHORT_GAP_NS)
		return;
	sweep->host_functions_due--;
	sweep->totals.host_function_ns += blame_host(sweep, gap[XT_DOING_QUEUED], XT_DOING_QUEUED);
	sweep->totals.host_function_ns += blame_host(sweep, gap[XT_DOING_WAIT], XT_DOING_WAIT);
}

/* The driver moves shared memory to the device inside a launch, and a trace has no copy for that. Returns how
 * long the gap's launch seems to have done so. */
static int64_t add_migration(struct xt_sweep *sweep, const struct xt_span *next)
{
	enum { MOST_NS_PER_BYTE = 10 };
	const struct xt_gap_share *submit = &sweep->gap[XT_DOING_SUBMIT];
	const char *call = submit->places[XT_PLACE_NAME];

	if (submit->longest_ns < MIGRATING_LAUNCH_NS ||
	    submit->longest_ns / MOST_NS_PER_BYTE > sweep->shared_bytes || !call ||
	    xt_call_kind_of(call) != XT_CALL_LAUNCH)
		return 0;
	add_idle_cost(sweep, XT_COST_MIGRATION, submit->longest_ns, next->places);
	sweep->totals.costs[XT_COST_MIGRATION].count++;
	return submit->longest_ns;
}

/* The time that the driver takes to pin pageable memory is that copy's. */
static int64_t slow_submission_ns(const struct xt_sweep *sweep, const struct xt_span *next)
{
	int64_t ns = sweep->gap[XT_DOING_SUBMIT].longest_ns;

	return ns >= SLOW_SUBMISSION_NS && next->doing != XT_DOING_PAGEABLE_COPY &&
			       sweep->last_work.doing != XT_DOING_PAGEABLE_COPY
		       ? ns
		       : 0;
}

static void share_out_gap(struct xt_sweep *sweep, const struct xt_span *next)
{
	blame_host_for_unflushed_work(sweep);
	blame_host_functions(sweep);

	const struct xt_gap_share *gap = sweep->gap;
	int64_t migration_ns = add_migration(sweep, next), queued_ns = gap[XT_DOING_QUEUED].ns;
	int64_t slow_ns = migration_ns ? 0 : slow_submission_ns(sweep, next);
	int64_t host_ns = gap[XT_DOING_OWN_CODE].ns + gap[XT_DOING_OTHER_CALL].ns + slow_ns;
	int64_t turnaround_ns = gap[XT_DOING_SUBMIT].ns - migration_ns - slow_ns + gap[XT_DOING_WAIT].ns;
	enum xt_doing most = gap[XT_DOING_OTHER_CALL].ns > gap[XT_DOING_OWN_CODE].ns ? XT_DOING_OTHER_CALL
										     : XT_DOING_OWN_CODE;

	/* Work that is submitted in time hides its way through the queue. */
	if (sweep->has_worked && (queued_ns < sweep->gap_ns || queued_ns < XT_SHORT_GAP_NS))
		turnaround_ns += queued_ns;
	if (host_ns < XT_SHORT_GAP_NS)
		turnaround_ns += host_ns;
	else
		add_host_work(sweep, next, host_ns, slow_ns > gap[most].ns ? XT_DOING_SUBMIT : most);
	add_turnaround(sweep, next, turnaround_ns);
	add_idle_cost(sweep, XT_COST_QUEUEING, queued_ns, NULL);
	add_idle_cost(sweep, XT_COST_ALLOCATION, gap[XT_DOING_ALLOCATE].ns, gap[XT_DOING_ALLOCATE].places);
	add_idle_cost(sweep, XT_COST_ALLOCATION, gap[XT_DOING_FREE].ns, gap[XT_DOING_FREE].places);
	rank_gap(sweep, next);
}

/* `next` is NULL at the process's end. */
static void end_gap(struct xt_sweep *sweep, const struct xt_span *next)
{
	bool is_inner = next && (sweep->has_worked || sweep->has_queued);
	/* Such a rank has no device work for its time to come before or after. */
	bool only_communicates = !next && !sweep->has_worked && sweep->totals.communication_ns;
	const struct xt_gap_share *own = &sweep->gap[XT_DOING_OWN_CODE];

	if (!sweep->gap_ns)
		return;
	if (is_inner)
		share_out_gap(sweep, next);
	else
		add_idle_cost(sweep, XT_COST_SETUP, own->ns, own->places);
	for (; sweep->in_gap; sweep->in_gap &= sweep->in_gap - 1) {
		int doing = __builtin_ctz(sweep->in_gap);
		struct xt_gap_share *share = &sweep->gap[doing];
		enum xt_part part = accounts[doing].part;

		if (!is_inner && !only_communicates && (part == XT_PART_HOST || part == XT_PART_WAITING))
			part = sweep->has_worked ? XT_PART_SHUTDOWN : XT_PART_STARTUP;
		sweep->totals.parts[part] += share->ns;
		/* Runtimes build a kernel when it is first launched. */
		if (part == XT_PART_COMPILING) {
			share->places[XT_PLACE_NAME] = next ? next->places[XT_PLACE_NAME] : NULL;
			if (next && !share->places[XT_PLACE_SITE])
				share->places[XT_PLACE_SITE] = next->places[XT_PLACE_SITE];
		}
		add_idle_cost(sweep, accounts[doing].cost, share->ns, share->places);
		*share = (struct xt_gap_share){0};
	}
	sweep->gap_ns = sweep->unawaited.ns = sweep->unawaited.longest_ns = 0;
}

static void begin_work(struct xt_sweep *sweep, const struct xt_span *work)
{
	struct xt_elapsed *totals = &sweep->totals;

	end_gap(sweep, work);
	if (!sweep->has_worked)
		totals->work_start = work->start;
	if (work->end >= totals->work_end) {
		totals->work_end = work->end;
		sweep->last_work = *work;
	}
	totals->is_approximate |= work->start < sweep->now;
	sweep->has_worked = sweep->has_worked_since_reuse = true;
}

static bool is_kernel_running(const struct xt_sweep *sweep)
{
	return xt_max(sweep->latest[XT_DOING_KERNEL].end, sweep->latest[XT_DOING_SPILLING_KERNEL].end) >
	       sweep->now;
}

static void count(struct xt_sweep *sweep, enum xt_doing doing)
{
	struct xt_cost_total *costs = sweep->totals.costs;

	if (doing == XT_DOING_TRANSFER) {
		costs[XT_COST_TRANSFERS].count +=
			sweep->has_kernel_since_transfer && !is_kernel_running(sweep);
		sweep->has_kernel_since_transfer = false;
	} else if (doing == XT_DOING_ALLOCATE && sweep->has_freed && sweep->has_worked_since_reuse) {
		costs[XT_COST_ALLOCATION].count++;
		sweep->has_freed = sweep->has_worked_since_reuse = false;
	} else if (doing < XT_DOINGS && accounts[doing].cost != XT_COSTS) {
		costs[accounts[doing].cost].count++;
	}
	sweep->has_kernel_since_transfer |=
		doing <= XT_DOING_SPILLING_KERNEL && sweep->latest[XT_DOING_TRANSFER].end <= sweep->now;
	sweep->has_freed |= doing == XT_DOING_FREE;
	sweep->has_waited |= doing == XT_DOING_WAIT;
}

static void note_flushing(struct xt_sweep *sweep, const struct xt_span *call)
{
	const char *name = call->places[XT_PLACE_NAME];

	if (call->doing == XT_DOING_SUBMIT)
		sweep->may_hold_work_back = name && xt_starts_with(name, "cl");
	else if (sweep->may_hold_work_back &&
		 (call->doing == XT_DOING_WAIT || (name && !strcmp(name, "clFlush"))))
		sweep->may_hold_work_back = false;
}

static void note_site(struct xt_sweep *sweep, const char *site)
{
	struct xt_gap_share *own = &sweep->gap[XT_DOING_OWN_CODE];

	if (own->ns && !own->to_site)
		own->to_site = site;
	sweep->last_site = site;
}

void xt_sweep_add(struct xt_sweep *sweep, const struct xt_span *span)
{
	xt_sweep_advance(sweep, span->start);
	if (span->doing == XT_DOING_RANGE) {
		sweep->has_short_ranges |= span->start == sweep->now;
		next_change(sweep, 0);
		if (sweep->range_count < XT_OPEN_RANGES)
			sweep->ranges[sweep->range_count++] = *span;
		return;
	}
	if (span->doing < XT_DEVICE_DOINGS) {
		begin_work(sweep, span);
	} else {
		note_flushing(sweep, span);
		if (span->places[XT_PLACE_SITE])
			note_site(sweep, span->places[XT_PLACE_SITE]);
	}
	if (XT_SELDOM(!sweep->has_worked && !sweep->has_queued) && span->doing == XT_DOING_QUEUED &&
	    span->end - span->start >= LONG_FIRST_DELAY_NS) {
		end_gap(sweep, span);
		sweep->has_queued = true;
	}
	/* A long wait reaches the trace behind the work that it waited for. */
	if (span->doing == XT_DOING_WAIT || span->doing == XT_DOING_OTHER_CALL)
		sweep->held_ns = xt_sum(sweep->held_ns, xt_min(sweep->now, span->end) - span->start);
	count(sweep, span->doing);
	if (span->end > sweep->latest[span->doing].end) {
		sweep->latest[span->doing] = *span;
		sweep->going_on |= BIT(span->doing);
	}
}

int64_t xt_sweep_last_end(const struct xt_sweep *sweep)
{
	int64_t end = sweep->now;

	for (int doing = 0; doing < XT_DOINGS; doing++)
		end = xt_max(end, sweep->latest[doing].end);
	return end;
}

static void choose_places(struct xt_sweep *sweep)
{
	int64_t most[XT_COSTS][XT_PLACE_KINDS] = {0};

	for (size_t i = 0; i < sweep->places.count; i++) {
		int64_t ns = *(int64_t *)sweep->places.records[i];
		struct place_key key;

		memcpy(&key, xt_table_key(sweep->places.records[i]), sizeof key);
		if (ns > most[key.cost][key.kind] && ns >= sweep->totals.costs[key.cost].ns / 4 &&
		    names_one(key.text)) {
			most[key.cost][key.kind] = ns;
			sweep->totals.costs[key.cost].places[key.kind] = (char *)key.text;
		}
	}
}

bool xt_sweep_finish(struct xt_sweep *sweep, int64_t first, int64_t last, struct xt_elapsed *elapsed)
{
	struct xt_elapsed *totals = &sweep->totals;
	int64_t unaccounted = xt_max(last - first, 0);

	xt_sweep_advance(sweep, last);
	/* Work that lasts to the end decides when that is. */
	sweep->held_ns = sweep->gap_ns ? sweep->held_ns : XT_VALUE_LIMIT;
	run_out_of_work(sweep);
	end_gap(sweep, NULL);
	for (int part = 0; part < XT_PART_COUNT; part++)
		unaccounted -= totals->parts[part];
	totals->parts[XT_PART_STARTUP] += unaccounted;
	/* A trace without any wait does not show what the host waited for. */
	for (int cost = 0; cost < XT_COSTS && !sweep->has_waited; cost++)
		totals->costs[cost].critical_ns = totals->costs[cost].ns;
	choose_places(sweep);
	xt_table_free(&sweep->places, NULL);
	*elapsed = *totals;
	return !sweep->lacks_memory;
}
