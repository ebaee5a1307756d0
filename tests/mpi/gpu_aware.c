/* gpu_aware ROUNDS: polls in vain in a loop. MPI_Test polls a GPU's event, as a GPU-aware MPI's does, and
 * then the program does. For MPICH, whose generalised requests can poll. */
#include <level_zero/ze_api.h>
#include <mpi.h>
#include <stdlib.h>

static ze_event_handle_t event;

static int poll_gpu(void *state, MPI_Status *status)
{
	(void)state, (void)status;
	return zeEventQueryStatus(event) == ZE_RESULT_NOT_READY ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int create_event(void)
{
	ze_context_desc_t context_desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
	ze_event_pool_desc_t pool_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
					  .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
					  .count = 1};
	ze_driver_handle_t driver;
	ze_context_handle_t context;
	ze_event_pool_handle_t pool;

	return zeInit(0) || zeDriverGet(&(uint32_t){1}, &driver) ||
	       zeContextCreate(driver, &context_desc, &context) ||
	       zeEventPoolCreate(context, &pool_desc, 0, NULL, &pool) ||
	       zeEventCreate(pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC}, &event);
}

int main(int count, char **words)
{
	void *never_called = (void *)abort;
	MPI_Request request;
	int is_done;

	MPI_Init(&count, &words);
	if (count != 2 || create_event())
		return 1;
	MPIX_Grequest_start(never_called, never_called, never_called, poll_gpu, never_called, NULL, &request);
	for (long rounds = strtol(words[1], NULL, 10); rounds; rounds--) {
		MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
		zeEventQueryStatus(event);
	}
	return MPI_Finalize();
}
