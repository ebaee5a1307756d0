/* Mutable lists and graphs. */
#include "fixture.h"

static ze_command_list_handle_t mutable_list(void)
{
	return regular_list(0, &(ze_mutable_command_list_exp_desc_t){
				       .stype = ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC});
}

static uint64_t next_id(ze_command_list_handle_t list, ze_mutable_command_exp_flags_t flags)
{
	uint64_t id;

	OK(NEWER(zeCommandListGetNextCommandIdExp)(list, &(ze_mutable_command_id_exp_desc_t){.flags = flags},
						   &id));
	return id;
}

static ze_result_t set_groups(ze_command_list_handle_t list, uint64_t id, uint32_t groups)
{
	ze_mutable_group_count_exp_desc_t update = {
		.stype = ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC,
		.commandId = id,
		.pGroupCount = &(ze_group_count_t){groups, 1, 1},
	};

	return NEWER(zeCommandListUpdateMutableCommandsExp)(
		list, &(ze_mutable_commands_exp_desc_t){.pNext = &update});
}

TEST(a_mutable_command_changes_between_runs)
{
	start("");
	ze_command_list_handle_t list = mutable_list();
	ze_event_handle_t first = make_event(STAMPS), second = make_event(STAMPS);
	ze_kernel_handle_t other = make_kernel("scale");
	uint64_t id = next_id(list, ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT |
					    ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT |
					    ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION);

	launch(list, 100, first, NULL);
	close_and_run(list);
	OK(NEWER(zeCommandListUpdateMutableCommandKernelsExp)(list, 1, &id, &other));
	OK(set_groups(list, id, 250));
	OK(NEWER(zeCommandListUpdateMutableCommandSignalEventExp)(list, id, second));
	REFUSED(NEWER(zeCommandListUpdateMutableCommandWaitEventsExp)(list, id, 0, NULL));
	REFUSED(zeCommandQueueExecuteCommandLists(make_queue(), 1, &list, NULL));
	close_and_run(list);
	ck_assert_double_eq_tol(lasted_us(first), 100, 0.1);
	ck_assert_double_eq_tol(lasted_us(second), 250, 0.1);
	const struct truth *ran = read_truth(2);

	ck_assert_uint_ne(ran[0].code, ran[1].code);
}

TEST(an_append_in_between_takes_the_command_id)
{
	start("XPUTRACE_SIM_STRICT=0");
	ze_command_list_handle_t list = mutable_list();
	uint64_t id = next_id(list, 0);

	OK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
	launch(list, 1, NULL, NULL);
	REFUSED(set_groups(list, id, 2));
	assert_misuse("no kernel launch");
}

TEST(a_graph_runs_when_it_is_replayed)
{
	ze_executable_graph_handle_t executable;
	ze_graph_handle_t graph;

	start("");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER),
				 fork = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t forked = counter_event(0), joined = counter_event(0), whole = make_event(STAMPS);

	OK(NEWER(zeCommandListBeginGraphCaptureExt)(list, NULL));
	launch(list, 300, forked, NULL);
	launch(fork, 200, joined, forked);
	EXPECT(ZE_RESULT_QUERY_TRUE, NEWER(zeCommandListIsGraphCaptureEnabledExt)(fork));
	launch(list, 100, NULL, joined);
	OK(NEWER(zeCommandListEndGraphCaptureExt)(list, NULL, &graph));
	EXPECT(ZE_RESULT_QUERY_FALSE, NEWER(zeCommandListIsGraphCaptureEnabledExt)(fork));
	OK(NEWER(zeGraphInstantiateExt)(graph, NULL, &executable));
	OK(NEWER(zeGraphDestroyExt)(graph));
	finish(list);
	read_truth(0);
	OK(NEWER(zeCommandListAppendGraphExt)(list, executable, NULL, NULL, 0, NULL));
	OK(NEWER(zeCommandListAppendGraphExt)(list, executable, NULL, whole, 0, NULL));
	ck_assert_double_ge(lasted_us(whole), 600);
	const struct truth *ran = read_truth(6);

	for (unsigned i = 0; i < 6; i++)
		ck_assert_uint_eq(ran[i].amount, 300 - 100 * (i % 3));
}

TEST(the_experimental_calls_have_their_own_order_and_results)
{
	ze_executable_graph_handle_t executable;
	ze_graph_handle_t graph;

	start("");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER);

	OK(NEWER(zeGraphCreateExp)(context, &graph, NULL));
	OK(NEWER(zeCommandListBeginCaptureIntoGraphExp)(list, graph, NULL));
	EXPECT(SIM_RESULT_QUERY_TRUE_EXP, NEWER(zeCommandListIsGraphCaptureEnabledExp)(list));
	launch(list, 7, NULL, NULL);
	OK(NEWER(zeCommandListEndGraphCaptureExp)(list, &graph, NULL));
	EXPECT(SIM_RESULT_QUERY_FALSE_EXP, NEWER(zeGraphIsEmptyExp)(graph));
	OK(NEWER(zeCommandListInstantiateGraphExp)(graph, &executable, NULL));
	OK(NEWER(zeCommandListAppendGraphExp)(list, executable, NULL, NULL, 0, NULL));
	finish(list);
	ck_assert_uint_eq(read_truth(1)->amount, 7);
}

TEST(an_unjoined_fork_spoils_the_graph)
{
	ze_executable_graph_handle_t executable;
	ze_graph_handle_t graph;

	start("");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t forked = counter_event(0);

	EXPECT(ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING,
	       NEWER(zeCommandListEndGraphCaptureExt)(list, NULL, &graph));
	OK(NEWER(zeCommandListBeginGraphCaptureExt)(list, NULL));
	launch(list, 1, forked, NULL);
	launch(immediate_list(COMPUTE, IN_ORDER), 1, NULL, forked);
	EXPECT(ZE_RESULT_ERROR_GRAPH_UNJOINED_FORKS,
	       NEWER(zeCommandListEndGraphCaptureExt)(list, NULL, &graph));
	EXPECT(ZE_RESULT_ERROR_INVALID_GRAPH, NEWER(zeGraphInstantiateExt)(graph, NULL, &executable));
}
