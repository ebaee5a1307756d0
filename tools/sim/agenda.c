#include "agenda.h"

static bool ends_before(const struct sim_job *a, const struct sim_job *b)
{
	return a->end_ns != b->end_ns ? a->end_ns < b->end_ns : a->sequence < b->sequence;
}

void sim_agenda_add(struct sim_agenda *agenda, struct sim_job *job)
{
	if (agenda->count == agenda->capacity) {
		agenda->capacity = 2 * agenda->capacity + 16;
		agenda->heap = sim_resize(agenda->heap, agenda->capacity * sizeof(*agenda->heap));
	}
	size_t hole = agenda->count++;

	for (; hole > 0 && ends_before(job, agenda->heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
		agenda->heap[hole] = agenda->heap[(hole - 1) / 2];
	agenda->heap[hole] = job;
}

struct sim_job *sim_agenda_take(struct sim_agenda *agenda)
{
	struct sim_job **heap = agenda->heap;
	struct sim_job *first = heap[0], *moved = heap[--agenda->count];
	size_t hole = 0;

	for (size_t child = 1; child < agenda->count; hole = child, child = 2 * child + 1) {
		if (child + 1 < agenda->count && ends_before(heap[child + 1], heap[child]))
			child++;
		if (!ends_before(heap[child], moved))
			break;
		heap[hole] = heap[child];
	}
	heap[hole] = moved;
	return first;
}
