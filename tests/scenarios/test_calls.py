"""The slices of host calls."""

from harness import SCENARIOS, Run, ScenarioTest, everywhere, once, simulated_once
from machines import BUILD, SANITIZER
from tracefile import Trace


def arguments(trace, name):
    return [call["args"] for call in trace.calls(name)]


class Arguments(ScenarioTest):
    @everywhere
    def test_are_decoded_as_the_program_gave_them(self):
        run = self.verify("arguments", kernels=1)
        trace, (handles,) = run.trace, run.facts_of("handles")
        (launch,) = arguments(trace, "zeCommandListAppendLaunchKernel")
        self.assert_has(
            launch,
            hCommandList=handles["list"],
            hKernel=handles["kernel"],
            pLaunchFuncArgs={"groupCountX": 2, "groupCountY": 3, "groupCountZ": 4},
            hSignalEvent=handles["signal"],
            numWaitEvents=2,
            phWaitEvents=handles["waits"],
            result=None,
        )
        (created,) = arguments(trace, "zeCommandListCreateImmediate")
        self.assertEqual(created["phCommandList"], handles["list"])
        self.assertRegex(created["altdesc"]["mode"], "ASYNCHRONOUS$")
        self.assertRegex(created["altdesc"]["flags"], r"^\w*IN_ORDER\|\w*COPY_OFFLOAD_HINT$")

        allocation = arguments(trace, "zeMemAllocDevice")[-1]
        self.assert_has(allocation, size=12345, alignment=128, pptr=handles["allocation"])
        self.assertRegex(allocation["device_desc"]["pNext"]["stype"], "RELAXED_ALLOCATION_LIMITS")
        self.assertRegex(allocation["device_desc"]["pNext"]["flags"], "MAX_SIZE$")
        self.assertEqual(arguments(trace, "zeContextCreate")[-1]["desc"]["pNext"]["stype"], "0x7ffe1234")
        self.assertEqual(
            arguments(trace, "zeDeviceGetProperties")[-1]["pDeviceProperties"]["name"], handles["model"]
        )
        self.assertEqual(
            [a["desc"]["pKernelName"] for a in arguments(trace, "zeKernelCreate")], ["scale", "saxpy"]
        )

    @everywhere
    def test_the_tracers_own_calls_are_not_in_the_trace(self):
        trace = self.verify("arguments", kernels=1).trace
        self.assertEqual(len(trace.calls("zeEventPoolCreate")), 4)
        self.assertEqual(len(trace.calls("zeEventHostSynchronize")), 1)
        self.assertEqual(trace.calls("zeDeviceGetGlobalTimestamps"), [])
        self.assertEqual({call["tid"] for call in trace.calls()}, {trace.pid})

    @everywhere
    def test_failures_and_pointers_that_must_not_be_followed(self):
        trace = self.verify("odd_pointers", kernels=1).trace
        failed = arguments(trace, "zeKernelCreate")[-1]
        self.assertEqual(failed["result"], "ZE_RESULT_ERROR_INVALID_KERNEL_NAME")
        self.assertEqual(failed["desc"]["pKernelName"], "absent")
        listing = arguments(trace, "zeDeviceGet")[-1]
        self.assertEqual(len(listing["phDevices"]), listing["pCount"])
        refused = arguments(trace, "zeCommandListAppendLaunchKernel")[1]
        self.assert_has(
            refused, result="ZE_RESULT_ERROR_INVALID_ARGUMENT", phWaitEvents="0x0", correlation=None
        )

    @once
    def test_a_very_long_wait_list_is_cut(self):
        trace = self.verify("long_wait_list", kernels=2).trace
        launch = arguments(trace, "zeCommandListAppendLaunchKernel")[-1]
        self.assertEqual((launch["numWaitEvents"], launch["phWaitEvents"][-1]), (20000, "..."))
        self.assertEqual(set(trace.kernels[1]["args"]["waited_for"]), {trace.kernels[0]["args"]["kernel_id"]})

    @everywhere
    def test_errno_is_what_it_is_untraced(self):
        trace = self.verify("errno_kept", kernels=1).trace
        self.assertEqual(len(trace.calls("zeKernelSetGroupSize")), 50002)


class Polls(ScenarioTest):
    @everywhere
    def test_a_run_of_identical_failed_polls_is_one_slice(self):
        trace = self.verify("polls", 1000, kernels=1).trace
        polls = arguments(trace, "zeEventQueryStatus")
        self.assertEqual([poll.get("count") for poll in polls], [1000, 5, None, None, None])
        self.assertEqual([poll.get("result") for poll in polls], ["ZE_RESULT_NOT_READY"] * 2 + [None] * 3)
        self.assertEqual(arguments(trace, "zeEventHostSynchronize")[-1]["count"], 7)
        folded = trace.calls("zeEventQueryStatus")[0]
        self.assertIn(folded["args"]["in_calls_ns"], range(1, folded["end_ns"] - folded["start_ns"]))

    def check_turns(self, trace, rounds):
        queries = arguments(trace, "zeEventQueryStatus")
        waits = [wait for wait in arguments(trace, "zeEventHostSynchronize") if "result" in wait]
        self.assertEqual(
            [sum(poll.get("count", 1) for poll in polls) for polls in (queries, waits)], [20 * rounds, rounds]
        )
        self.assertLess(len(queries), 2 * rounds)
        self.assertEqual(len({poll["hEvent"] for poll in queries if "hEvent" in poll}), 20)
        self.assertIn(
            {"result", "count", "in_calls_ns", "in_turn"}, [set(poll) - {"away_ns"} for poll in queries]
        )
        self.assertIn(True, [wait.get("in_turn") for wait in waits])
        self.assertEqual({wait["hEvent"] for wait in waits}, {queries[0]["hEvent"]})

    @everywhere
    def test_polls_that_go_round_are_counted_for_each_function(self):
        self.check_turns(self.verify("polls_in_turn", 1000, kernels=1).trace, 1000)

    @once
    def test_polls_do_not_push_work_out_of_a_window(self):
        run = self.verify("polls_in_turn", 5000, kernels=1, variables={"XPUTRACE_KEEP": "1MB"})
        self.check_turns(run.trace, 5000)

    @simulated_once
    def test_polls_outlive_the_process(self):
        for options in [], ["--keep", "1MB"]:
            command = [BUILD / "xputrace", "run", "--no-report", "--output", "trace.json", *options, "--"]
            run = Run(
                self.machine,
                self.folder,
                [*command, SCENARIOS, "polls_in_turn", 50000, "killed"],
                [],
                {},
                False,
            )
            self.check_turns(Trace(run.folder / "trace.json", False), 50000)
            self.assertRegex(
                "\n".join(run.stderr), r"polling zeEvent\w+\(hEvent=0x\w+\) for [\d.]+ s, in turn with others"
            )

    @once
    def test_millions_of_polls_take_bounded_memory_and_space(self):
        count = 10**6 if SANITIZER else 10**7
        few, many = self.verify("polls", 1), self.verify("polls", count)
        self.assertEqual(
            sum(p.get("count", 1) for p in arguments(many.trace, "zeEventQueryStatus")), count + 8
        )
        self.assertLess(many.trace.path.stat().st_size, 1 << 20)
        self.assertLess(many.facts_of("memory")[0]["kib"] - few.facts_of("memory")[0]["kib"], 64 << 10)
