#include "writer/fold.h"

#include "tests/unit/harness.h"

enum { FUNCTIONS = XT_FOLD_FUNCTIONS + 2, LONGEST_LOOP = 300, POLLS = 20000 };

struct poll {
	struct xt_record header;
	struct xt_call_detail detail;
	uint64_t argument;
};

struct totals {
	int64_t count[FUNCTIONS], in_calls[FUNCTIONS], end, records;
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
		totals->end = record->start + length;
		totals->count[call.function] += polls ? (int64_t)polls->count : 1;
		totals->in_calls[call.function] += polls ? polls->in_calls : length;
		totals->has_argument[*(const uint64_t *)call.args] |= !polls || !polls->arguments_differ;
		totals->records++;
	}
}

static void write_out(struct xt_fold *fold, struct totals *totals)
{
	_Alignas(8) char records[sizeof fold->runs];

	read_records(totals, records, xt_fold_write(fold, xt_test_random(FUNCTIONS), records));
	fold->run_count = 0;
}

TEST_LOOP(any_loop_keeps_its_counts_and_times_and_shows_each_poll, 60)
{
	unsigned functions = 1 + (unsigned)_i % FUNCTIONS,
		 loop = 1 + xt_test_random(_i % 2 ? LONGEST_LOOP : 9);
	struct totals put = {0}, got = {0};
	struct xt_fold fold = {0};

	for (unsigned i = 0; i < POLLS; i++) {
		unsigned function = i % loop % functions;
		int64_t start = put.end + xt_test_random(50), ns = xt_test_random(100);
		struct poll poll = {
			{sizeof poll / 8, (uint16_t)(function | XT_RECORD_DETAILED), .start = start},
			{.end = put.end = start + ns},
			i % loop};

		put.count[function]++;
		put.in_calls[function] += ns;
		put.has_argument[poll.argument] = true;
		while (!xt_fold_add(&fold, &poll.header))
			write_out(&fold, &got);
	}
	write_out(&fold, &got);
	ck_assert_mem_eq(got.count, put.count, sizeof put.count);
	ck_assert_mem_eq(got.in_calls, put.in_calls, sizeof put.in_calls);
	ck_assert_mem_eq(got.has_argument, put.has_argument, sizeof put.has_argument);
	ck_assert_int_eq(got.end, put.end);
	if (functions <= XT_FOLD_FUNCTIONS)
		ck_assert_int_le(got.records, 3 * loop + 12);
}
