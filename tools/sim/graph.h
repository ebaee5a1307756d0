/* Graph capture, as the append path sees it. */
#pragma once

#include "list.h"

/* If the command waits for an event that a running capture signals, the list becomes part of that capture. */
ze_result_t sim_graph_follow_waits(struct sim_list *list, const struct sim_command *command);

/* Adds the command to the graph that the list is capturing into. False if there is none. */
bool sim_graph_capture(struct sim_list *list, struct sim_command *command);
