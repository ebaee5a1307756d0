"""Holds a trace against the log of what the simulator or the stub GPU really did."""

import json
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

from machines import SANITIZER
from tracefile import WORK, brief, id_of, require, size_of

START_NS = 5000 if SANITIZER else 1000
DURATION_NS, DURATION_SHARE = 200, 3e-4
TIMESTAMP_BYTES = 32  # the tracer copies these for itself, and no scenario does


@dataclass
class Execution:
    """One run of one command, on all its tiles."""

    pid: int
    device: int
    kind: str
    size: int
    tiles: dict = field(default_factory=dict)  # of start and end
    slice: dict = field(default=None, repr=False)

    @property
    def start_ns(self):
        return min(start for start, _ in self.tiles.values())

    @property
    def end_ns(self):
        return max(end for _, end in self.tiles.values())


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def read_executions(path, machine):
    """Under implicit scaling, the nth run of a command on one tile belongs with its nth run on the other."""
    executions, runs, seen = [], defaultdict(list), defaultdict(int)
    for line in sorted(read_lines(path), key=lambda line: line["start_ns"]):
        key = line["pid"], machine.device_of(line["card"], line["tile"]), line["kind"], line["amount"]
        number = seen[key, line["tile"]]
        seen[key, line["tile"]] += 1
        if number == len(runs[key]):
            runs[key].append(Execution(*key))
            executions.append(runs[key][-1])
        runs[key][number].tiles[line["tile"]] = line["start_ns"], line["end_ns"]
    if machine.is_simulated:
        return [e for e in executions if (e.kind, e.size) != ("copy", TIMESTAMP_BYTES)]
    # The stub's "query" is the driver's own kernel, and its copies are the engine's parts of a copy.
    return [e for e in executions if e.kind == "kernel"]


def is_duration(ns, true_ns):
    return abs(ns - true_ns) <= DURATION_NS + DURATION_SHARE * true_ns


def check_span(event, start, end, slack_ns):
    late, lasted = event["start_ns"] - start, event["end_ns"] - event["start_ns"]
    if abs(late) > START_NS + slack_ns or not is_duration(lasted, end - start):
        require(False, f"starts {late:+} ns off and lasts {lasted} ns for {end - start}: {brief(event)}")


def check_tiles(event, tiles, execution, slack_ns):
    if "tile" in event["args"]:
        require([event["args"]["tile"]] == list(execution.tiles), f"on the wrong tile: {brief(event)}")
    if tiles:
        require(
            sorted(t["args"]["tile"] for t in tiles) == sorted(execution.tiles),
            f"wrong tiles: {brief(event)}",
        )
    for tile in tiles:
        require(
            tile["args"].get("grid") == event["args"].get("grid"), f"not its kernel's grid: {brief(tile)}"
        )
        check_span(tile, *execution.tiles[tile["args"]["tile"]], slack_ns)


def match(trace, executions, machine, slack_ns=0):
    """Gives each slice to the execution that it shows. Each must have one of its own, with the same times."""
    candidates, tiles = defaultdict(list), defaultdict(list)
    for execution in executions:
        for size in execution.size, None:
            candidates[execution.device, execution.kind, size].append(execution)
    starts = {key: [execution.start_ns for execution in found] for key, found in candidates.items()}
    for tile in trace.of("kernel_tile"):
        tiles[id_of(tile)].append(tile)
    logged = ("kernel", "gpu_memcpy", "gpu_memset") if machine.is_simulated else ("kernel",)
    for event in trace.of(*logged):
        key = event["args"]["device"], WORK[event["cat"]], size_of(event)
        at = bisect_left(starts.get(key, []), event["start_ns"])
        near = [execution for execution in candidates[key][max(at - 3, 0) : at + 3] if not execution.slice]
        if not near:
            require(False, f"did not run, or not that often: {brief(event)}")
        execution = min(
            near, key=lambda e: abs(e.start_ns - event["start_ns"]) + abs(e.end_ns - event["end_ns"])
        )
        execution.slice = event
        check_span(event, execution.start_ns, execution.end_ns, slack_ns)
        check_tiles(event, tiles.pop(id_of(event), []), execution, slack_ns)
    require(not tiles, f"tile slices without a kernel: {list(tiles)}")


def find_missing(trace, executions, machine):
    """Intel's driver does some copies and fills with kernels, which lie inside the transfer's slice.

    Those of one group may also be the tracer's own copies of timestamps.
    """
    transfers = [] if machine.is_simulated else trace.of("gpu_memcpy", "gpu_memset")
    return [
        execution
        for execution in executions
        if not execution.slice
        and (machine.is_simulated or execution.size > 1)
        and not any(
            t["start_ns"] - START_NS <= execution.start_ns <= t["end_ns"] + START_NS for t in transfers
        )
    ]


def check_names(trace):
    """The scenarios choose the kernel by the group count."""
    for kernel in trace.kernels:
        names = ["scale", "saxpy"][(size_of(kernel) or 0) % 2]
        if kernel["name"] != names or kernel["args"]["block"] != [64, 1, 1]:
            require(False, f"wrong name or block: {brief(kernel)}")


def check_dependencies(trace, facts, machine):
    """Whatever a command waited for had ended, and is what the program says it is."""
    by_id = {id_of(command): command for command in trace.commands}
    expected = {fact["command"]: set(fact["for"]) for fact in facts if fact["fact"] == "waits"}
    is_whole = trace.summary and not trace.lost
    for command in trace.commands:
        awaited = [by_id.get(number) for number in command["args"].get("waited_for", [])]
        if is_whole and not all(awaited):
            require(False, f"waited for a command that is not in the trace: {brief(command)}")
        for other in filter(None, awaited):
            # The stub's tiles drift apart, and within a list the driver leaves the order to each tile.
            drifts = machine.is_composite and not machine.is_simulated
            if other["end_ns"] > command["start_ns"] + 2 * START_NS and not drifts:
                require(False, f"{brief(command)} began before the end of {brief(other)}")
        sizes = {size_of(other) for other in awaited if other}
        wanted = expected.get(size_of(command), sizes)
        if sizes != wanted and (is_whole or sizes - wanted):
            require(False, f"waited for sizes {sizes}, not {wanted}: {brief(command)}")


def check_own_timestamps(executions, facts):
    for fact in (fact for fact in facts if fact["fact"] == "own_timestamps"):
        lasted = [e.end_ns - e.start_ns for e in executions if (e.kind, e.size) == ("kernel", fact["groups"])]
        require(
            any(is_duration(fact["ns"], ns) for ns in lasted), f"the program read {fact}, not one of {lasted}"
        )


def commands_between_kernels(path):
    """From the stub's STUBGPU_COMMANDS: the letters of the commands between each two kernels."""
    return path.read_text().split("K")[1:-1]
