/* The harvester's thread, on a device whose commands are over at once. */
#include "collector/core/harvest.h"

#include "common/stamp.h"
#include "tests/unit/harness.h"

enum { ROUNDS = 20 };

static const struct xt_device_ops ops = {.command_size = sizeof(struct xt_command)};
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

/* As a thread does that has been reading its own commands. */
static void submit(void)
{
	static struct xt_stock_cache commands[XT_API_COUNT];
	struct xt_command *command = xt_command_take(commands, stream);

	command->read = read_at_once;
	command->pending.is_unfinished = true;
	pthread_mutex_lock(&device.lock);
	xt_reading_note(&device.reading, XT_READ_BY_SUBMITTER, 1600, 16);
	pthread_mutex_unlock(&device.lock);
	xt_harvest_submit(&(struct xt_submission){.newest = command, .oldest = command, .count = 1},
			  &(struct xt_buffer){0});
}

/* The list may be destroyed next, after which its events must not be read. */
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
