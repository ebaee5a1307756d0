"""The call log."""

import re
import signal

from api_support import API, LAUNCH, ApiTest, names
from harness import Run, once
from machines import TRACER

LINE = re.compile(
    r"(   |!! )\d+\.\d{3} ms \[(\d+)\] (\w+)\((.*)\) = (\w+)(?:, (\d+) times)? <(\d+\.\d{3}) us>"
)
FAILURE = r"^!! .* zeMemAllocDevice\(.*size=0, .*\) = ZE_RESULT_ERROR_UNSUPPORTED_SIZE <"


class Log(ApiTest):
    def logged(self, mode):
        run = self.verify(
            "failures_and_polls", variables={"XPUTRACE_LOG": "%p.log", "XPUTRACE_LOG_MODE": mode}
        )
        return run.trace, (run.folder / f"{run.trace.pid}.log").read_text().splitlines()

    @once
    def test_it_has_a_line_for_each_call_of_the_trace(self):
        trace, lines = self.logged("all")
        self.assertEqual(len(lines), len(trace.calls()))
        for line, call in zip(lines, trace.calls()):
            flag, tid, name, arguments, result, count, lasted = LINE.fullmatch(line).groups()
            self.assertEqual((int(tid), name, lasted), (call["tid"], call["name"], f"{call['dur']:.3f}"))
            self.assertEqual(result, call["args"].get("result", "ZE_RESULT_SUCCESS"))
            self.assertEqual(
                (flag == "!! ", int(count or 1)), ("ERROR" in result, call["args"].get("count", 1))
            )
            if name == "zeKernelCreate":
                self.assertRegex(
                    arguments, r'desc={stype=ZE_STRUCTURE_TYPE_KERNEL_DESC, .*pKernelName="s\w+"}'
                )

    @once
    def test_only_failures(self):
        (line,) = self.logged("failed")[1]
        self.assertRegex(line, FAILURE)

    @once
    def test_unbuffered_announces_calls_and_leaves_the_trace_as_it_is(self):
        trace, lines = self.logged("unbuffered")
        self.assertEqual([line[:2] for line in lines if LAUNCH in line], ["->", "  "] * 3)
        self.assertEqual(
            names(trace.calls()), [LINE.fullmatch(line)[3] for line in lines if line[:2] != "->"]
        )
        waits = names(trace.of("overhead")).count("xputrace: waiting for the log")
        results = [call["args"].get("result") for call in trace.calls()]
        self.assertEqual(waits, 2 * (len(results) - results.count("ZE_RESULT_NOT_READY")))

    @once
    def test_unbuffered_shows_the_call_that_crashes(self):
        variables = {"XPUTRACE_LOG": "-", "XPUTRACE_LOG_MODE": "unbuffered", "XPUTRACE_CALLS": "zeMem*"}
        run = Run(self.machine, self.folder, [API, "die", signal.SIGSEGV.value], [TRACER], variables)
        run.check_ending(-signal.SIGSEGV)
        self.assertRegex(run.stderr[-1], r"^-> .* zeMemAllocHost\(.*size=64, alignment=64, pptr=0x8\)$")

    @once
    def test_a_log_that_cannot_be_made_does_not_stop_the_trace(self):
        self.verify("steps", variables={"XPUTRACE_LOG": "/dev/null/log"}, warnings=["cannot create the log"])
