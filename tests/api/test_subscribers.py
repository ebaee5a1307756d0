"""Subscribers in the program and in libraries, and the examples."""

import re
from collections import Counter

import truth
from api_support import API, LAUNCH, STRICT, ApiTest
from harness import SCENARIOS, Run, everywhere, once, simulated_once
from machines import SOURCE, TRACER
from tracefile import WORK, id_of

UNSIGNED, SIGNED, REAL, BOOL, ADDRESS, SYMBOL, TEXT, STRUCT, ARRAY, END = range(10)
NOT_READY, UNSUPPORTED_SIZE = 1, 0x78000009


def rebuild(values, is_array=False):
    """Turns the values that a walk visited into what the trace would show."""
    members = []
    while (value := next(values)) and value[1] != END:
        name, kind, number, real, text = value
        if kind in (STRUCT, ARRAY):
            members.append((name, rebuild(values, kind == ARRAY)))
        else:
            whole = number if number < 2**63 else hex(number)
            shown = {UNSIGNED: whole, SIGNED: number, BOOL: bool(number), REAL: real, ADDRESS: hex(number)}
            members.append((name, shown.get(kind, text)))
    return [member for _, member in members] if is_array else dict(members)


def made_by(facts, name):
    return [fact for fact in facts if fact["by"] == name]


class InTheProgram(ApiTest):
    @everywhere
    def test_each_gets_its_own_calls_and_all_records(self):
        run = self.verify("subscribers", kernels=600)
        launches, others = (made_by(run.facts_of("call"), name) for name in ("launches", "others"))
        self.assertEqual(
            [(call["name"], call["id"], call["correlation"]) for call in launches],
            [(LAUNCH, launches[0]["id"], call["args"]["correlation"]) for call in run.trace.calls(LAUNCH)],
        )
        for seen, call in zip(launches, run.trace.calls(LAUNCH)):
            self.assertGreater(seen["time"] + truth.START_NS, call["end_ns"])
        self.assertEqual(
            [(call["name"], call["result"]) for call in others],
            [("zeMemAllocDevice", UNSUPPORTED_SIZE), ("zeEventQueryStatus", NOT_READY)],
        )
        self.assertEqual(run.trace.calls("zeDriverGetApiVersion"), [])
        for name in "launches", "others":
            self.check_records(run.trace, made_by(run.facts_of("record"), name))
        self.assertEqual([fact["fact"] for fact in run.facts[-2:]], ["finish", "finish"])

    def check_records(self, trace, records):
        commands = {id_of(command): command for command in trace.commands}
        self.assertCountEqual([record["id"] for record in records], commands)
        for record in records:
            command = commands[record["id"]]
            args = command["args"]
            self.assert_has(
                record,
                kind=list(WORK).index(command["cat"]),
                name=command["name"],
                groups=args.get("grid", [0])[0],
                bytes=args.get("bytes", 0),
                **{key: args[key] for key in ("correlation", "device", "stream")},
            )
            self.assertLessEqual(abs(record["start"] - command["start_ns"]), truth.START_NS)
            self.assertLessEqual(abs(record["end"] - command["end_ns"]), truth.START_NS)

    @simulated_once
    def test_records_have_their_metrics(self):
        run = self.compare(
            "subscribers", variables={"XPUTRACE_METRICS": "ComputeBasic", "ZET_ENABLE_METRICS": 1}
        )
        counts = [fact for fact in run.facts_of("metric") if fact["name"] == "GPGPU_THREADGROUP_COUNT"]
        self.assertEqual([fact["value"] == fact["groups"] for fact in counts], [True] * 2 * 600)

    @everywhere
    def test_a_walk_gives_the_arguments_that_the_trace_has(self):
        run = self.verify("walked_arguments", kernels=2)
        walks = truth.read_lines(run.folder / "walked")
        self.assertEqual(len(walks), 2 * len(run.trace.calls()))
        for begin, end, call in zip(walks[::2], walks[1::2], run.trace.calls()):
            expected = {
                key: value for key, value in call["args"].items() if key not in ("result", "correlation")
            }
            before = rebuild(iter(begin["values"]))
            self.assertEqual((end["name"], rebuild(iter(end["values"]))), (call["name"], expected))
            self.assertEqual((begin["has_ended"], list(before)), (0, list(expected)))
            if call["name"] == LAUNCH:
                self.assertEqual(before, expected)
        self.assertEqual([(fact["groups"], fact["is_its_kernel"]) for fact in run.facts], [(20, 1), (21, 1)])

    @once
    def test_a_callback_may_annotate(self):
        trace = self.verify("annotating_subscriber", kernels=5).trace
        self.check_ranges(trace)
        self.assertEqual(len(trace.of("gpu_user_annotation")), 5)

    @once
    def test_those_that_are_refused_get_a_message(self):
        warnings = ["is for version 2 of xputrace.h", '"zeMemAlock*", which matches no', "the most is 32"]
        self.assertEqual(self.verify("refused_subscribers", warnings=warnings).facts[0]["count"], 32)


class Libraries(ApiTest):
    @once
    def test_the_examples_side_by_side(self):
        header = self.install_header()
        libraries = [
            str(self.build(f"{name}.so", "-shared", "-fPIC", *STRICT, header, SOURCE / f"examples/{name}.c"))
            for name in ("kernel_times", "allocations")
        ]
        variables = {"XPUTRACE_SUBSCRIBERS": ", ".join(libraries)}
        run = Run(self.machine, self.folder, [API, "failures_and_polls"], [TRACER], variables)
        run.check_ending(0)
        run.read_traces(1, cut_off=0)
        self.assertEqual(
            [re.sub(r"\d+ ns", "N ns", line) for line in run.stderr],
            [
                "zeMemAllocDevice flags=0 ordinal=0 size=16777216 alignment=64: done after N ns",
                "zeMemAllocDevice flags=0 ordinal=0 size=0 alignment=64: failed after N ns",
                "scale: 2 runs, N ns",
                "saxpy: 1 runs, N ns",
            ],
        )
        totals = Counter()
        for kernel in run.trace.kernels:
            totals[kernel["name"]] += kernel["end_ns"] - kernel["start_ns"]
        for words in map(str.split, run.stderr[2:]):
            self.assertAlmostEqual(int(words[3]), totals[words[0].rstrip(":")], delta=truth.START_NS)

    @once
    def test_missing_mismatched_and_unrelated_libraries(self):
        source = self.folder / "old.c"
        source.write_text("const long *xputrace_subscriber_open(void) { static long old; return &old; }")
        variables = {"XPUTRACE_SUBSCRIBERS": f"./absent.so,libm.so.6,{self.build_library('old.so', source)}"}
        warnings = [
            "cannot load the subscriber ./absent.so",
            "libm.so.6 is no subscriber",
            "is for version 0",
        ]
        self.verify("plain", 3, program=SCENARIOS, variables=variables, warnings=warnings, kernels=3)
