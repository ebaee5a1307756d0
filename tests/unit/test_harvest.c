/* The harvester's thread, on a device whose commands end when the test says. */
#include "collector/core/harvest.h"

#include "common/stamp.h"
#include "tests/unit/harness.h"

enum { ROUNDS = 20, SEVERAL_BATCHES = 100 };

static uint64_t passed_on[SEVERAL_BATCHES];
static atomic_int passed_on_count;

static void note_passed_on(struct xt_command *command)
{
	passed_on[passed_on_count++] = command->pending.work.id;
}

static const struct xt_device_ops ops = {.command_size = sizeof(struct xt_command),
					 .clear_command = note_passed_on};
static struct xt_device device = {.ops = &ops};
static struct xt_stream *stream;
static atomic_int read_count;

static bool read_at_once(struct xt_command *command, unsigned flags)
{
	(void)flags;
	xt_command_mark_settled(command, XT_CANCELLED);
	read_count++;
	return true;
}

static void start(void)
{
	int fd;

	ck_assert_int_eq(xt_region_create(&fd), 0);
	ck_assert(xt_device_add(&device, &(struct xt_device_label){0}));
	stream = xt_stream_create(&device, NULL, XT_STREAM_IMMEDIATE);
	ck_assert(xt_harvest_start());
}

static struct xt_command *make_command(uint64_t id, xt_read_fn *read)
{
	static struct xt_stock_cache commands[XT_API_COUNT];
	struct xt_command *command = xt_command_take(commands, stream);

	command->read = read;
	command->pending.work.id = id;
	command->pending.is_unfinished = true;
	return command;
}

/* As a thread does that has been reading its own commands. */
static void submit(void)
{
	struct xt_command *command = make_command(0, read_at_once);

	pthread_mutex_lock(&device.lock);
	xt_reading_note(&device.reading, XT_READ_BY_SUBMITTER, 1600, 16);
	pthread_mutex_unlock(&device.lock);
	xt_harvest_submit(&(struct xt_submission){.newest = command, .oldest = command, .count = 1},
			  &(struct xt_buffer){0});
}

TEST(an_awaited_pass_reads_the_latest_commands_too)
{
	start();
	for (int round = 1; round <= ROUNDS; round++) {
		submit();
		xt_harvest_await();
		ck_assert_int_eq(read_count, round);
	}
}

TEST(commands_that_their_thread_leaves_unread_are_read_unasked)
{
	start();
	for (int round = 1; round <= ROUNDS; round++) {
		submit();
		for (int naps = 0; read_count < round && naps < 2000; naps++)
			xt_nap(XT_MILLISECOND);
		ck_assert_int_eq(read_count, round);
	}
}

static bool read_from_second_poll(struct xt_command *command, unsigned flags)
{
	static bool was_polled;
	bool is_over = was_polled;

	was_polled = true;
	return is_over && read_at_once(command, flags);
}

static bool read_never(struct xt_command *command, unsigned flags)
{
	(void)command, (void)flags;
	return false;
}

/* The second is over by its first poll. */
static void harvest_pair(xt_read_fn *read_first)
{
	start();

	struct xt_command *first = make_command(1, read_first), *second = make_command(2, read_at_once);

	second->next = first;
	xt_harvest_submit(&(struct xt_submission){.newest = second, .oldest = first, .count = 2},
			  &(struct xt_buffer){0});
	xt_harvest_await();
}

TEST(commands_that_end_between_their_polls_keep_their_order)
{
	harvest_pair(read_from_second_poll);
	ck_assert_int_eq(passed_on_count, 2);
	ck_assert_uint_eq(passed_on[0], 1);
	ck_assert_uint_eq(passed_on[1], 2);
}

/* The list is destroyed next, after which its events must not be read. The program was using the first's. */
TEST(a_drained_stream_is_read_to_its_end_although_a_poll_failed)
{
	struct xt_submission submission = {.count = SEVERAL_BATCHES};

	start();
	submission.oldest = submission.newest = make_command(0, read_from_second_poll);
	for (int i = 1; i < SEVERAL_BATCHES; i++) {
		struct xt_command *command = make_command(0, read_at_once);

		command->next = submission.newest;
		submission.newest = command;
	}
	xt_harvest_submit(&submission, &(struct xt_buffer){0});
	xt_harvest_await_drained(stream);
	ck_assert_int_eq(read_count, SEVERAL_BATCHES);
}

static bool count_and_read_never(struct xt_command *command, unsigned flags)
{
	read_count++;
	return read_never(command, flags);
}

/* A slow machine polls less. */
TEST(a_deep_backlog_is_not_polled_again_and_again)
{
	enum { STREAMS = 16, DEPTH = 4096 };

	start();
	for (int i = 0; i < STREAMS; i++) {
		if (i)
			stream = xt_stream_create(&device, NULL, XT_STREAM_IMMEDIATE);
		for (int k = 0; k < DEPTH; k++) {
			struct xt_command *command = make_command(0, count_and_read_never);

			xt_harvest_submit(
				&(struct xt_submission){.newest = command, .oldest = command, .count = 1},
				&(struct xt_buffer){0});
		}
	}
	xt_harvest_catch_up();

	int64_t began = xt_clock_read(CLOCK_MONOTONIC);

	read_count = 0;
	xt_nap(INT64_C(400) * XT_MILLISECOND);

	int count = read_count;

	ck_assert_int_lt(count, STREAMS * DEPTH * (3 + (xt_clock_read(CLOCK_MONOTONIC) - began) / XT_SECOND));
}

TEST(an_unfinished_command_holds_no_finished_one_back)
{
	harvest_pair(read_never);
	ck_assert_int_eq(passed_on_count, 1);
	ck_assert_uint_eq(passed_on[0], 2);
}
