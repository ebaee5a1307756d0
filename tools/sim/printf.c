#include "printf.h"

#include <stdio.h>
#include <stdlib.h>

struct output {
	struct output *next;
	struct sim_ref event, queue;
	uint32_t code;
};

static struct output *outputs, **outputs_end = &outputs;
static atomic_uint output_count;

void sim_printf_buffer(const struct sim_job *job)
{
	struct output *output = sim_alloc(sizeof(*output));

	*output = (struct output){NULL, job->command.signal.event, sim_ref_to(job->queue),
				  job->command.launch.code};
	*outputs_end = output;
	outputs_end = &output->next;
	sim_count(&output_count, 1);
}

bool sim_printf_is_buffered(void)
{
	return output_count;
}

void sim_printf_flush(const void *awaited)
{
	for (outputs_end = &outputs; *outputs_end;) {
		struct output *output = *outputs_end;

		if (sim_ref_get(output->event) != awaited && sim_ref_get(output->queue) != awaited) {
			outputs_end = &output->next;
			continue;
		}
		printf("printf in simulated kernel %u\n", output->code);
		fflush(stdout);
		*outputs_end = output->next;
		sim_count(&output_count, -1);
		free(output);
	}
}
