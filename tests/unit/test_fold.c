#include "writer/fold.h"

#include "tests/unit/harness.h"

enum { FUNCTIONS = XT_FOLD_RUNS + 2, LONGEST_LOOP = 300, POLLS = 20000, MOST_SPANS = 64 };

struct poll {
	struct xt_record header;
	struct xt_call_detail detail;
	uint64_t argument;
};

struct totals {
	int64_t count[FUNCTIONS], in_calls[FUNCTIONS], end, length, away, records;
	bool keeps_spans, is_inner[MOST_SPANS];
	struct xt_span spans[MOST_SPANS];
	bool has_argument[LONGEST_LOOP];
};

static void read_records(struct totals *totals, const char *at, const char *end)
{
	for (const struct xt_record *record; at < end; at += (size_t)8 * record->words) {
		record = (const struct xt_record *)at;

		const struct xt_polls_record *polls =
			record->type == XT_RECORD_POLLS ? (const struct xt_polls_record *)record : NULL;
		struct xt_call_view call = polls ? xt_first_poll(polls) : xt_call_view(record);
		int64_t length = polls ? polls->length : call.detail.end - call.start;

		ck_assert(record->start >= totals->end && (!polls || polls->in_calls <= length));
		if (!call.detail.enclosing)
			totals->end = record->start + length;
		if (totals->keeps_spans) {
			ck_assert_int_lt(totals->records, MOST_SPANS);
			totals->spans[totals->records] =
				(struct xt_span){record->start, record->start + length};
			totals->is_inner[totals->records] = call.detail.enclosing;
		}
		totals->count[call.function] += polls ? (int64_t)polls->count : 1;
		totals->in_calls[call.function] += polls ? polls->in_calls : length;
		totals->has_argument[*(const uint64_t *)call.args] |= !polls || !polls->arguments_differ;
		totals->length += length;
		totals->away += polls ? polls->away : 0;
		totals->records++;
	}
}

static void write_out(struct xt_fold *fold, struct totals *totals)
{
	_Alignas(8) char records[sizeof fold->runs];

	read_records(totals, records, xt_fold_write(fold, xt_test_random(FUNCTIONS), records));
	fold->run_count = 0;
}

static void add_poll(struct xt_fold *fold, struct totals *got, unsigned function, struct poll poll)
{
	poll.header.words = sizeof poll / 8;
	poll.header.type = (uint16_t)(function | XT_RECORD_DETAILED);
	while (!xt_fold_add(fold, &poll.header, 1))
		write_out(fold, got);
	/* As after a death before the commit. */
	if (!xt_test_random(10) && !xt_fold_add(fold, &poll.header, 1))
		ck_abort_msg("it is not taken again");
}

static void add(struct xt_fold *fold, struct totals *got, unsigned function, uint64_t argument,
		struct xt_span span)
{
	add_poll(fold, got, function, (struct poll){{.start = span.start}, {.end = span.end}, argument});
}

static void add_inside(struct xt_fold *fold, struct totals *got, unsigned function, unsigned outer,
		       struct xt_span span)
{
	add_poll(fold, got, function,
		 (struct poll){{.start = span.start}, {.end = span.end, .enclosing = outer + 1}, 0});
}

TEST(work_between_the_rounds_of_a_loop_is_time_away)
{
	struct totals got = {0};
	struct xt_fold fold = {0};

	for (int64_t round = 0; round < 100; round++)
		for (int64_t i = 0, start = round * 200000; i < 50; i++, start += 100)
			add(&fold, &got, 0, (uint64_t)i, (struct xt_span){start, start + 90});
	write_out(&fold, &got);
	ck_assert_int_le(got.length - got.away, INT64_C(100) * 50 * 100);
	ck_assert_int_le(got.records, 3 * 50 + 1);
}

TEST(a_gap_is_time_away_unless_it_follows_a_long_spin)
{
	for (int64_t polls = 50; polls <= 50000; polls *= 1000) {
		struct xt_fold fold = {0};

		for (int64_t round = 0, start = 0; round < 11; round++, start += 3000000)
			for (int64_t i = 0; i < polls; i++, start += 100)
				add(&fold, NULL, 0, 0, (struct xt_span){start, start + 100});
		ck_assert_int_eq(fold.runs->away, polls == 50 ? 30000000 : 0);
	}
}

/* Function 0 is polled inside 1, and then on its own. The call that ends the loop has an inner poll too. */
TEST_LOOP(polls_inside_others_keep_their_counts_and_times, 40)
{
	struct xt_fold fold = {0};
	struct totals got = {0};
	int64_t rounds = _i < 30 ? _i : 1000, start = 0, inner_ns = 0;

	for (int64_t round = 0;; round++, start += 300) {
		int64_t ns = 1 + xt_test_random(100);

		add_inside(&fold, &got, 0, 1, (struct xt_span){start + 50, start + 50 + ns});
		inner_ns += ns;
		if (round == rounds)
			break;
		add(&fold, &got, 1, 0, (struct xt_span){start, start + 200});
		add(&fold, &got, 0, 0, (struct xt_span){start + 210, start + 290});
	}
	write_out(&fold, &got);
	ck_assert(got.count[0] == 2 * rounds + 1 && got.count[1] == rounds);
	ck_assert_int_le(got.end, start);
	ck_assert_int_le(got.records, 30);
	if (rounds == 1000)
		ck_assert_int_eq(got.in_calls[0], inner_ns + 80 * rounds);
}

/* Each of two functions polls with a third, once or twice. Slices may hold each other, but only as calls do.
 */
TEST_LOOP(no_two_slices_overlap_in_part, 200)
{
	static struct totals got;
	struct xt_fold fold = {0};
	int64_t start = 1, inner_count = 0;
	unsigned outers = 1 + (unsigned)_i % 2, calls = _i < 190 ? 1 + xt_test_random(40) : 1000;

	got = (struct totals){.keeps_spans = true};
	for (unsigned i = 0; i < calls; i++, start += 1000) {
		for (int64_t k = 0; k <= _i / 2 % 2; k++, inner_count++)
			add_inside(&fold, &got, 0, 1 + i % outers,
				   (struct xt_span){start + 100 + 300 * k, start + 300 + 300 * k});
		add(&fold, &got, 1 + i % outers, 0,
		    (struct xt_span){start, start + 800 + xt_test_random(100)});
	}
	write_out(&fold, &got);
	ck_assert(got.count[0] == inner_count && got.count[1] + got.count[2] == calls);
	for (int64_t i = 0; i < got.records; i++) {
		int holders = 0;

		for (int64_t k = 0; k < got.records; k++) {
			struct xt_span a = got.spans[i], b = got.spans[k];
			bool is_held = b.start < a.start && a.end < b.end;

			holders += is_held;
			ck_assert(i == k || is_held || (a.start < b.start && b.end < a.end) ||
				  a.end <= b.start || b.end <= a.start);
		}
		ck_assert_int_eq(holders, got.is_inner[i]);
	}
}

TEST_LOOP(any_loop_keeps_its_counts_and_times_and_shows_each_poll, 60)
{
	unsigned functions = 1 + (unsigned)_i % FUNCTIONS,
		 loop = 1 + xt_test_random(_i % 2 ? LONGEST_LOOP : 9);
	struct totals put = {0}, got = {0};
	struct xt_fold fold = {0};

	for (unsigned i = 0; i < POLLS; i++) {
		unsigned function = i % loop % functions;
		int64_t start = put.end + xt_test_random(50), ns = 1 + xt_test_random(100);

		put.count[function]++;
		put.in_calls[function] += ns;
		put.has_argument[i % loop] = true;
		put.end = start + ns;
		add(&fold, &got, function, i % loop, (struct xt_span){start, put.end});
	}
	write_out(&fold, &got);
	ck_assert_mem_eq(got.count, put.count, sizeof put.count);
	ck_assert_mem_eq(got.in_calls, put.in_calls, sizeof put.in_calls);
	ck_assert_mem_eq(got.has_argument, put.has_argument, sizeof put.has_argument);
	ck_assert_int_eq(got.end, put.end);
	if (functions <= XT_FOLD_RUNS)
		ck_assert_int_le(got.records, 3 * loop + 12);
}
