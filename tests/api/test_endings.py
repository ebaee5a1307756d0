"""`xputrace status` on a program that hangs, and the trace that `xputrace run` finishes after a death."""

import json
import re
import signal
import sys
from collections import Counter

import truth
from api_support import API, COMMAND, XPUTRACE, ApiTest, names
from harness import Run, once
from machines import SOURCE
from tracefile import check_import

sys.path.append(str(SOURCE / "tests/formats"))
import pftrace  # noqa: E402

DEATHS = signal.SIGSEGV, signal.SIGABRT, signal.SIGTERM, signal.SIGKILL


class Status(ApiTest):
    @once
    def test_it_follows_a_hang_from_the_thread_to_the_event_that_nothing_signals(self):
        run = self.verify("hang", variables=COMMAND, kernels=2)
        answer, events = (run.folder / "answer").read_text(), run.facts_of("events")[0]
        waiter, done, between = run.facts_of("waiter")[0]["tid"], events["done"], events["between"]
        for pattern in (
            rf"Process {run.trace.pid}, traced to .*{run.trace.path.name}",
            rf"thread {run.trace.pid} \(api\): not in a traced call",
            rf"thread {waiter} .* in zeEventHostSynchronize\(hEvent={done}\)",
            rf'"saxpy", .* signals event {done}\n.* event {between}, which kernel \d+ "scale"',
            rf'"scale", .*\n.* waits for event {events["gate"]}, .* which no unfinished command signals',
        ):
            self.assertRegex(answer, pattern)
        youngest_s = min(map(float, re.findall(r"submitted (\S+) s ago", answer)))
        if not 0.1 < youngest_s <= 0.25:
            self.assertEqual("only just finished" in answer, youngest_s < 0.25)


class Recovery(ApiTest):
    def die(self, number, output):
        command = [XPUTRACE, "run", "--stacks", "--output", output, "--", API, "die", number.value]
        run = Run(self.machine, self.folder, command, [], {"XPUTRACE_CLOCK": "monotonic_raw"})
        self.assertIn(run.status, (-number, 128 + number))
        self.assertIn(f"was killed by {number.name}", run.warnings[0])
        self.assertRegex("\n".join(run.stderr), r'1 unfinished\n +kernel \d+ "saxpy"')
        return run

    def check_recovered(self, number, slices, summary):
        counts = Counter(names(slices))
        self.assertEqual((counts["zeKernelSetGroupSize"], counts["scale"], counts["closed"]), (3002, 25, 2))
        self.assert_has(summary, launched=51, timed=50, ending=f"was killed by {number.name}")
        self.assertEqual(summary["lost"]["unfinished"], 1)
        self.assertEqual(
            [
                (e["name"], e["args"]["call_site"].split()[0])
                for e in slices
                if "never_returned" in e.get("args", {})
            ],
            [("zeMemAllocHost", "run_die")] * (number == signal.SIGSEGV),
        )

    @once
    def test_json_has_every_call_up_to_the_death(self):
        for number in DEATHS:
            with self.subTest(number.name):
                run = self.die(number, "trace.json")
                run.read_traces(1, cut_off=0)
                truth.match(run.trace, run.executions, self.machine)
                self.check_recovered(number, run.trace.slices, run.trace.summary)

    @once
    def test_pftrace_has_every_call_up_to_the_death(self):
        for number in DEATHS:
            with self.subTest(number.name):
                path = self.die(number, "trace.pftrace").folder / "trace.pftrace"
                slices, metadata = pftrace.read(path)
                self.check_recovered(number, slices, json.loads(metadata["xputrace_summary"]))
                check_import(path, len(slices), 50)
