"""Reads a trace, and checks what the format and Perfetto's importer demand of every trace."""

import json
import math
import os
import subprocess
from collections import Counter, defaultdict
from decimal import Decimal

WORK = {"kernel": "kernel", "gpu_memcpy": "copy", "gpu_memset": "fill", "gpu_barrier": "barrier"}
PROCESSOR = os.environ.get("TRACE_PROCESSOR")
IMPORT_QUERY = """select
  (select count(*) from slice where name != 'xputrace_note'),
  (select count(*) from flow),
  (select coalesce(group_concat(name), '') from stats
    where value > 0 and (severity != 'info' or name glob 'flow_*'))"""
IMPORTED_KINDS = set()


def require(condition, message):
    if not condition:
        raise AssertionError(message)


def check_import(path, slices, arrows):
    """Perfetto, if it is at hand, finds that many and no error."""
    if PROCESSOR:
        done = subprocess.run([PROCESSOR, "-Q", IMPORT_QUERY, path], capture_output=True, text=True)
        require(done.returncode == 0, f"Perfetto fails: {done.stderr[-500:]}")
        got, expected = done.stdout.splitlines()[-1], f'{slices},{arrows},""'
        require(got == expected, f"Perfetto has slices, flows and errors {got}, not {expected}")


def _integer(text):
    require(-(2**63) <= int(text) < 2**63, f"{text} does not fit int64, so Perfetto corrupts it")
    return int(text)


def _constant(text):
    raise AssertionError(f"{text} is not JSON")


def _close_cut_off(text):
    whole = text.rstrip(", \n")
    try:
        json.loads(whole.rpartition("\n")[2].strip("[,"))
    except ValueError:
        whole = whole.rpartition("\n")[0].rstrip(",")
    return whole + "]"


def _parse(path, cut_off):
    try:
        text = path.read_text(encoding="utf-8")
        require(text.startswith('[{"'), 'the file must start with [{"')
        require(cut_off or text.endswith("]"), f"the file must end with ], not {text[-80:]!r}")
        text = text if text.endswith("]") else _close_cut_off(text)
        return json.loads(text, parse_float=Decimal, parse_int=_integer, parse_constant=_constant)
    except ValueError as error:
        raise AssertionError(f"{path.name} is not strict UTF-8 JSON: {error}") from None


def id_of(command):
    return command["args"].get("kernel_id") or command["args"]["command_id"]


def size_of(command):
    """Work groups or bytes; None for a barrier, or where the device supplied the group counts."""
    args = command["args"]
    return math.prod(args["grid"]) if "grid" in args else args.get("bytes")


def brief(event):
    return {key: value for key, value in event.items() if key in ("name", "start_ns", "end_ns", "args")}


class Trace:
    """Slices get `start_ns` and `end_ns` on the trace's clock. A cut-off trace may lack its end."""

    def __init__(self, path, cut_off=False):
        self.path = path
        self.events = _parse(path, cut_off)
        require(self.events[0]["name"] == "xputrace", "the first event must be the header")
        self.header, self.pid = self.events[0]["args"], self.events[0]["pid"]
        self.summary = None if cut_off else self.events[-1]["args"]
        require(
            cut_off or self.events[-1]["name"] == "xputrace_summary", "the last event must be the summary"
        )
        self.slices = [event for event in self.events if event["ph"] == "X"]
        base = int(self.header["base_ns"])
        for event in self.slices:
            require(0 <= event["ts"] < 2**43 and event["dur"] >= 0, f"ts or dur out of range: {event}")
            event["start_ns"] = base + int(event["ts"] * 1000)
            event["end_ns"] = event["start_ns"] + int(event["dur"] * 1000)
        self.slices.sort(key=lambda event: (event["start_ns"], -event["end_ns"]))
        self.commands = self.of(*WORK)
        self.kernels = self.of("kernel")
        self.sources = {event["bind_id"]: event for event in self.slices if event.get("flow_out")}

    def of(self, *categories):
        return [event for event in self.slices if event["cat"] in categories]

    def calls(self, name=None):
        return [call for call in self.of("xpu_driver") if name in (None, call["name"])]

    def named(self, name):
        """The arguments of the metadata or instant events of that name."""
        return [event["args"] for event in self.events if event["ph"] != "X" and event["name"] == name]

    @property
    def lost(self):
        return {reason: count for reason, count in self.summary["lost"].items() if count}

    def check(self):
        self._check_nesting()
        self._check_arrows()
        ids = Counter(map(id_of, self.commands))
        require(len(ids) == len(self.commands), f"command ids repeat: {ids.most_common(1)}")
        if self.summary:
            counts = self.summary
            require(counts["timed"] == len(self.commands), f"{len(self.commands)} slices, but {counts}")
            require(
                counts["launched"] == counts["timed"] + sum(self.lost.values()), f"does not add up: {counts}"
            )
        if PROCESSOR and self._is_new_to_perfetto():
            marks = sum(event["ph"] == "i" and event["name"] != "xputrace_note" for event in self.events)
            arrows = sum("flow_in" in command for command in self.commands)
            check_import(self.path, len(self.slices) + marks, arrows)

    def _check_nesting(self):
        open_until = defaultdict(list)
        for event in self.slices:
            require(
                0 <= event["pid"] < 2**32 and 0 < event["tid"] < 2**32, f"pid or tid out of range: {event}"
            )
            ends = open_until[event["pid"], event["tid"]]
            while ends and ends[-1] <= event["start_ns"]:
                ends.pop()
            if ends:
                require(event["end_ns"] <= ends[-1], f"slices overlap on one track: {event}")
                require(event["cat"] not in (*WORK, "kernel_tile"), f"drawn inside another slice: {event}")
            ends.append(event["end_ns"])

    def _check_arrows(self):
        require(
            len(self.sources) == sum("flow_out" in event for event in self.slices), "a flow id is used twice"
        )
        may_lack_calls = self.header.get("excerpt") or self.of("xputrace_gap")
        for command in self.commands:
            if may_lack_calls and "flow_in" not in command:
                continue
            call = self.sources.get(command.get("bind_id")) if command.get("flow_in") else None
            if not call or call["start_ns"] >= command["start_ns"]:
                require(False, f"no arrow from an earlier call: {command}")
            args = command["args"]
            if not (
                ("CommandList" in call["name"] or "clEnqueue" in call["name"])
                and call["args"]["correlation"] == args["correlation"]
                and args["since_submit"] * 1000 == command["start_ns"] - call["start_ns"]
                and args["since_append"] >= args["since_submit"]
            ):
                require(False, f"{brief(command)} does not fit the call that submitted it: {brief(call)}")

    def _is_new_to_perfetto(self):
        """An import takes longer than most runs, and the same kinds of event would import the same way."""
        kinds = {(e["ph"], e.get("cat"), e["name"], *e.get("args", ())) for e in self.events}
        is_new = not self.summary or not kinds <= IMPORTED_KINDS
        IMPORTED_KINDS.update(kinds)
        return is_new
