#include "job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "activity.h"
#include "event.h"
#include "faults.h"
#include "memory.h"
#include "metric.h"
#include "printf.h"
#include "settings.h"

#define TILE_STAGGER_NS 400 /* each tile starts its part of a kernel this long after the one before */
#define TRANSFER_SETUP_NS 1000
#define TRANSFER_BYTES_PER_NS 16
#define CONTROL_NS 200
#define LONGEST_KERNEL_NS (1ull << 60)

uint64_t sim_duration(uint64_t ns)
{
	return sim_settings.run_inline ? 0 : ns;
}

static ze_result_t check_alive(struct sim_event_ref ref)
{
	if (!ref.event.object || ref.counter_based || sim_ref_get(ref.event))
		return ZE_RESULT_SUCCESS;
	return sim_misuse("a recorded command uses event %p, which was destroyed", (void *)ref.event.object);
}

static bool is_query(const struct sim_command *command)
{
	return command->action == SIM_QUERY_BEGIN || command->action == SIM_QUERY_END;
}

static ze_result_t check_references(const struct sim_command *command)
{
	SIM_TRY(check_alive(command->signal));
	SIM_TRY(check_alive(command->subject));
	for (uint32_t i = 0; i < command->wait_count; i++)
		SIM_TRY(check_alive(command->waits[i]));
	if (is_query(command) && !sim_ref_get(command->query))
		return sim_misuse("a recorded command uses query %p, which was destroyed",
				  (void *)command->query.object);
	return ZE_RESULT_SUCCESS;
}

static void add_wait(struct sim_job *job, struct sim_event *event)
{
	if (event)
		job->waits[job->wait_count++] = sim_signal_hold(event->signal);
}

static void bind_events(struct sim_job *job, const struct sim_command *command)
{
	struct sim_event *subject = sim_ref_get(command->subject.event);
	struct sim_event *signal = sim_ref_get(command->signal.event);

	/* The engine passes waits from the last to the first. */
	for (uint32_t i = command->wait_count; i-- > 0;)
		add_wait(job, sim_ref_get(command->waits[i].event));
	if (subject) {
		if (command->action == SIM_RESET_EVENT)
			sim_event_keep_ordinary(subject);
		else if (sim_event_is_counter_based(subject))
			add_wait(job, subject);
		job->subject = sim_signal_hold(subject->signal);
	}
	if (signal) {
		job->signal = sim_event_claim(signal, command);
		job->wants_stamps =
			signal->has_stamps && (command->action != SIM_MARK || signal->counter_flags);
	}
}

static void hold_memory(struct sim_job *job)
{
	const struct sim_command *command = &job->command;

	if (command->action == SIM_COPY) {
		job->memory[0] = sim_memory_hold(command->copy.to);
		job->memory[1] = sim_memory_hold(command->copy.from);
	} else if (command->action == SIM_FILL) {
		job->memory[0] = sim_memory_hold(command->fill.to);
	} else if (command->action == SIM_COPY_STAMPS || command->action == SIM_WRITE_CLOCK) {
		job->memory[0] = sim_memory_hold(command->destination);
	} else if (command->action == SIM_KERNEL && command->launch.indirect_groups) {
		job->memory[0] = sim_memory_hold(command->launch.indirect_groups);
		job->memory[1] = sim_memory_hold(command->launch.indirect_count);
	}
}

ze_result_t sim_job_create(const struct sim_command *command, struct sim_device *device,
			   struct sim_job **created)
{
	SIM_TRY(check_references(command));
	struct sim_job *job =
		sim_resize(NULL, sizeof(*job) + (command->wait_count + 1) * sizeof(job->waits[0]));

	*job = (struct sim_job){.command = *command,
				.device = device,
				.tile_count = command->action == SIM_KERNEL ? device->tile_count : 1};
	job->command.waits = NULL;
	bind_events(job, command);
	hold_memory(job);
	if (is_query(command))
		sim_query_submit(command);
	*created = job;
	return ZE_RESULT_SUCCESS;
}

void sim_job_destroy(struct sim_job *job)
{
	sim_signal_release(job->signal);
	sim_signal_release(job->subject);
	sim_memory_release(job->memory[0]);
	sim_memory_release(job->memory[1]);
	free(job);
}

bool sim_job_is_work(const struct sim_job *job)
{
	enum sim_action action = job->command.action;

	return !job->skipped && (action == SIM_KERNEL || action == SIM_COPY || action == SIM_FILL);
}

/* Work groups of a kernel, or bytes of a copy or fill. */
static uint64_t amount_of(const struct sim_command *command)
{
	if (command->action == SIM_COPY)
		return command->copy.width * command->copy.height * command->copy.depth;
	if (command->action == SIM_FILL)
		return command->fill.size;
	const ze_group_count_t *groups = &command->launch.groups;

	return (uint64_t)groups->groupCountX * groups->groupCountY * groups->groupCountZ;
}

static uint64_t duration_of(const struct sim_job *job)
{
	if (!sim_job_is_work(job))
		return CONTROL_NS +
		       (job->command.action == SIM_QUERY_END ? (uint64_t)sim_settings.query_end_ns : 0);
	if (job->command.action != SIM_KERNEL)
		return TRANSFER_SETUP_NS + amount_of(&job->command) / TRANSFER_BYTES_PER_NS;
	unsigned __int128 ns =
		(unsigned __int128)amount_of(&job->command) * (uint64_t)sim_settings.ns_per_group;

	return ns < LONGEST_KERNEL_NS ? (uint64_t)ns : LONGEST_KERNEL_NS;
}

static uint64_t tile_start(const struct sim_job *job, uint32_t tile)
{
	return job->start_ns + sim_duration(tile * TILE_STAGGER_NS);
}

static uint64_t tile_end(const struct sim_job *job, uint32_t tile)
{
	return job->end_ns - sim_duration((job->tile_count - 1 - tile) * TILE_STAGGER_NS);
}

static void count_work(const struct sim_job *job, uint32_t tile, union sim_counters *counters)
{
	const struct sim_command *command = &job->command;
	uint64_t amount = amount_of(command);

	counters->busy_ns += tile_end(job, tile) - tile_start(job, tile);
	if (command->action != SIM_KERNEL) {
		counters->bytes_read += command->action == SIM_COPY ? amount : 0;
		counters->l3_bytes_read += command->action == SIM_COPY ? amount : 0;
		counters->bytes_written += amount;
		return;
	}
	sim_count_kernel(counters, job->device->tiles[tile], &command->launch,
			 (amount + job->tile_count - 1 - tile) / job->tile_count,
			 tile_end(job, tile) - tile_start(job, tile));
}

/* Streamers and sensors see work while it runs. */
static void announce_work(const struct sim_job *job, uint32_t tile)
{
	const struct sim_tile *place = job->device->tiles[tile];
	union sim_counters counted = {0};

	sim_activity_note_work(place, tile_start(job, tile), tile_end(job, tile));
	if (job->command.on_copy_engine)
		return;
	count_work(job, tile, &counted);
	sim_streams_note_work(place, tile_start(job, tile), tile_end(job, tile), &counted,
			      job->command.action == SIM_KERNEL ? job->command.launch.code : 0);
}

void sim_job_start(struct sim_job *job, uint64_t start_ns)
{
	struct sim_launch *launch = &job->command.launch;

	if (job->command.action == SIM_KERNEL && launch->indirect_groups) {
		job->skipped = launch->indirect_count && launch->position >= *launch->indirect_count;
		if (!job->skipped)
			launch->groups = *launch->indirect_groups;
	}
	job->start_ns = start_ns;
	job->end_ns = tile_start(job, job->tile_count - 1) + sim_duration(duration_of(job));
	for (uint32_t tile = 0; tile < job->tile_count && sim_job_is_work(job); tile++)
		announce_work(job, tile);
}

static void copy_bytes(const struct sim_copy *copy)
{
	for (size_t z = 0; z < copy->depth && copy->width; z++) {
		for (size_t y = 0; y < copy->height; y++)
			memmove(copy->to + z * copy->to_slice_pitch + y * copy->to_pitch,
				copy->from + z * copy->from_slice_pitch + y * copy->from_pitch, copy->width);
	}
}

/* Doubles the filled part until it covers everything. */
static void fill_bytes(const struct sim_fill *fill)
{
	size_t done = fill->pattern_size < fill->size ? fill->pattern_size : fill->size;

	memcpy(fill->to, fill->pattern, done);
	for (; done < fill->size; done *= 2)
		memcpy(fill->to + done, fill->to, done < fill->size - done ? done : fill->size - done);
}

/* One unbuffered write for each line, so that the log survives a kill and processes can share it. Not
 * dprintf, whose buffer the child of a fork would flush again. */
static void log_truth(const struct sim_job *job, uint32_t tile)
{
	static const char *const kinds[] = {
		[SIM_KERNEL] = "kernel", [SIM_COPY] = "copy", [SIM_FILL] = "fill"};
	const struct sim_command *command = &job->command;
	const struct sim_tile *place = job->device->tiles[tile];
	char line[256];
	int length =
		snprintf(line, sizeof(line),
			 "{\"pid\":%d,\"card\":%u,\"tile\":%u,\"kind\":\"%s\",\"code\":%u,\"amount\":%" PRIu64
			 ",\"start_ns\":%" PRIu64 ",\"end_ns\":%" PRIu64 "}\n",
			 getpid(), place->card, place->index, kinds[command->action],
			 command->action == SIM_KERNEL ? command->launch.code : 0, amount_of(command),
			 tile_start(job, tile), tile_end(job, tile));

	if (write(sim_settings.truth_fd, line, (size_t)length) != length)
		perror("xputrace-sim: cannot write the truth log");
}

static void write_clock(const struct sim_job *job)
{
	uint64_t ticks =
		sim_tile_ticks(job->device->tiles[0], job->end_ns, job->device->model->timestamp_bits);

	__atomic_store_n((uint64_t *)job->command.destination, ticks,
			 __ATOMIC_RELEASE); /* programs poll it */
}

static void copy_stamps(const struct sim_job *job)
{
	ze_kernel_timestamp_result_t span =
		job->subject ? sim_signal_span(job->subject) : sim_packet_of(SIM_STAMP_CLEARED);

	memcpy((char *)job->command.destination + (job->command.offset ? *job->command.offset : 0), &span,
	       sizeof(span));
}

void sim_job_finish(struct sim_job *job)
{
	const struct sim_command *command = &job->command;

	switch (command->action) {
	case SIM_COPY:
		copy_bytes(&command->copy);
		break;
	case SIM_FILL:
		fill_bytes(&command->fill);
		break;
	case SIM_RESET_EVENT:
		sim_signal_clear(job->subject);
		break;
	case SIM_COPY_STAMPS:
		copy_stamps(job);
		break;
	case SIM_WRITE_CLOCK:
		write_clock(job);
		break;
	case SIM_QUERY_BEGIN:
		sim_query_begin(command->query, job->end_ns);
		break;
	case SIM_QUERY_END:
		sim_query_end(command->query, job->end_ns);
		break;
	case SIM_KERNEL:
		if (command->launch.prints && !job->skipped)
			sim_printf_buffer(job);
		break;
	case SIM_BARRIER:
	case SIM_MARK:
		break;
	}
	for (uint32_t tile = 0; tile < job->tile_count && sim_job_is_work(job); tile++) {
		if (!command->on_copy_engine)
			count_work(job, tile, &job->device->tiles[tile]->counters);
		if (sim_settings.truth_fd >= 0)
			log_truth(job, tile);
	}
}

/* As on hardware, a command lasts at least one tick. */
static ze_kernel_timestamp_data_t ticks_of(const struct sim_tile *clock, uint64_t start_ns, uint64_t end_ns,
					   uint32_t bits)
{
	uint64_t start = sim_tile_ticks(clock, start_ns, bits), end = sim_tile_ticks(clock, end_ns, bits);

	return (ze_kernel_timestamp_data_t){start, (end + (end == start)) & (UINT64_MAX >> (64 - bits))};
}

uint32_t sim_job_stamps(const struct sim_job *job, ze_kernel_timestamp_result_t packets[SIM_MAX_TILES])
{
	uint32_t bits = job->device->model->kernel_timestamp_bits;

	if (!job->wants_stamps)
		return 0;
	for (uint32_t i = 0; i < job->tile_count; i++) {
		/* The context clock has the global clock's rate and another origin, so it is of no use on a
		 * timeline. */
		struct sim_tile global = *job->device->tiles[i], context = global;
		uint64_t start = tile_start(job, i), end = tile_end(job, i);

		context.epoch /= 2;
		packets[i] = (ze_kernel_timestamp_result_t){.global = ticks_of(&global, start, end, bits),
							    .context = ticks_of(&context, start, end, bits)};
	}
	sim_fault_spoil_stamps(packets, job->tile_count);
	return job->tile_count;
}
