/* The driver's graphs. Appends that are captured get timers like those of a regular list, so each kernel of a
 * replay has its own slice. */
#pragma once

#include "collector/level_zero/replay/recording.h"

/* After the program has begun a capture. `graph` is NULL if the driver makes one at the end. `is_enabled` is
 * the function that tells whether a list is capturing, from the same family as the one that began. */
void xt_graph_capture_begin(ze_command_list_handle_t handle, ze_graph_handle_t graph,
			    enum xt_function_id is_enabled);

/* Makes the program's call that ends a capture. `graph` is where that puts the graph's handle, or NULL. */
ze_result_t xt_graph_capture_end(struct xt_call *call, ze_command_list_handle_t handle,
				 ze_graph_handle_t *graph);

/* The recording that this step of an immediate list goes into, or NULL if it runs at once. A list joins a
 * capture by waiting for an event that was signalled in it. */
struct xt_recording *xt_graph_capture_of(struct xt_list *list, const struct xt_step *step);

/* For a graph or an executable graph; NULL if it is not known. */
struct xt_recording *xt_graph_recording(const void *handle);

/* Makes the program's call, which puts the new handle in *executable. */
ze_result_t xt_graph_instantiate(struct xt_call *call, ze_graph_handle_t graph,
				 ze_executable_graph_handle_t *executable);

/* Makes the program's call that destroys a graph or an executable graph. */
ze_result_t xt_graph_destroy(struct xt_call *call, const void *graph);
