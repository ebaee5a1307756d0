#include "signal_state.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct sim_signal *sim_signal_create(void)
{
	struct sim_signal *signal = sim_alloc(sizeof(*signal));

	signal->holders = 1;
	signal->data = &signal->own_data;
	sim_signal_clear(signal);
	return signal;
}

struct sim_signal *sim_signal_hold(struct sim_signal *signal)
{
	sim_count(&signal->holders, 1);
	return signal;
}

void sim_signal_release(struct sim_signal *signal)
{
	if (!signal || sim_count(&signal->holders, -1) > 0)
		return;
	sim_shared_release(signal->shared);
	free(signal);
}

bool sim_signal_is_set(const struct sim_signal *signal)
{
	if (signal->counter)
		return __atomic_load_n(signal->counter, __ATOMIC_ACQUIRE) >= signal->target;
	return atomic_load_explicit(&signal->data->is_set, memory_order_acquire);
}

bool sim_signal_is_external(const struct sim_signal *signal)
{
	return signal->shared || signal->counter;
}

ze_kernel_timestamp_result_t sim_packet_of(uint64_t value)
{
	return (ze_kernel_timestamp_result_t){{value, value}, {value, value}};
}

static void store(struct sim_signal_data *data, const ze_kernel_timestamp_result_t *packets, uint32_t count,
		  bool is_set)
{
	for (uint32_t i = 0; i < count; i++)
		data->packets[i] = packets[i];
	data->packet_count = count;
	atomic_store_explicit(&data->is_set, is_set, memory_order_release);
}

void sim_signal_set(struct sim_signal *signal, const ze_kernel_timestamp_result_t *packets, uint32_t count)
{
	ze_kernel_timestamp_result_t no_interval = sim_packet_of(SIM_STAMP_CLEARED);

	store(signal->data, count ? packets : &no_interval, count ? count : 1, true);
	if (signal->increment)
		__atomic_fetch_add(signal->counter, signal->increment, __ATOMIC_RELEASE);
}

void sim_signal_clear(struct sim_signal *signal)
{
	ze_kernel_timestamp_result_t cleared = sim_packet_of(SIM_STAMP_CLEARED);

	store(signal->data, &cleared, 1, false);
}

/* Tiles start and end in the order of their packets. */
ze_kernel_timestamp_result_t sim_signal_span(const struct sim_signal *signal)
{
	const struct sim_signal_data *data = signal->data;
	const ze_kernel_timestamp_result_t *last =
		&data->packets[data->packet_count > 1 ? SIM_MAX_TILES - 1 : 0];
	ze_kernel_timestamp_result_t span = data->packets[0];

	span.global.kernelEnd = last->global.kernelEnd;
	span.context.kernelEnd = last->context.kernelEnd;
	return span;
}

void sim_signal_attach(struct sim_signal *signal, struct sim_shared *shared, uint32_t slot)
{
	shared->holders++;
	signal->shared = shared;
	signal->data = &shared->slots[slot];
}

/* Takes over the descriptor, which may be -1. */
static struct sim_shared *map(int fd, uint32_t count)
{
	size_t size = count * sizeof(struct sim_signal_data);
	struct sim_shared shared = {.holders = 1, .fd = fd, .count = count, .slots = MAP_FAILED};
	struct stat file;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &file) == 0 && (size_t)file.st_size == size)
		shared.slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared.slots != MAP_FAILED)
		return sim_duplicate(&shared, sizeof(shared));
	close(fd);
	return NULL;
}

struct sim_shared *sim_shared_create(uint32_t count)
{
	int fd = memfd_create("xputrace-sim-events", MFD_CLOEXEC);

	if (fd >= 0 && ftruncate(fd, (off_t)(count * sizeof(struct sim_signal_data))) != 0) {
		close(fd);
		return NULL;
	}
	return map(fd, count);
}

struct sim_shared *sim_shared_open(int pid, int fd, uint32_t count)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", pid, fd);
	return map(open(path, O_RDWR | O_CLOEXEC), count);
}

void sim_shared_release(struct sim_shared *shared)
{
	if (!shared || --shared->holders > 0)
		return;
	munmap(shared->slots, shared->count * sizeof(*shared->slots));
	close(shared->fd);
	free(shared);
}
