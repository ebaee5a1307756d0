"""The machines that the scenarios run on. XT_MACHINES picks them, by name or as "sim" or "rig"."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("XT_BUILD_DIR", SOURCE / "build")).resolve()
PROGRAMS = BUILD / "tests/scenarios"
BUILD_FACTS = json.loads((PROGRAMS / "build.json").read_text())
SANITIZER = BUILD_FACTS["sanitizer_runtime"]
TRACER = BUILD / "libxputrace.so"


@dataclass
class Machine:
    name: str
    variables: dict = field(default_factory=dict)
    tiles: int = 2  # on each card
    in_rig: bool = False  # so with the rig's loader

    @property
    def is_simulated(self):
        return self.name.startswith("sim")

    @property
    def is_composite(self):
        return self.variables.get("ZE_FLAT_DEVICE_HIERARCHY") == "COMPOSITE"

    @property
    def has_newer_calls(self):
        return self.variables.get("RIG_LOADER") != "old"

    def device_of(self, card, tile):
        return card if self.is_composite else card * self.tiles + tile

    def command(self, preload, variables, truth):
        """The words before a program that put it on this machine. The libraries reach only that program."""
        variables = self.variables | variables
        libraries = [SANITIZER] * bool(SANITIZER) + [str(library) for library in preload]
        if self.is_simulated:
            driver = {"ZE_ENABLE_ALT_DRIVERS": BUILD / "libxputrace-sim.so", "XPUTRACE_SIM_STRICT": 1}
            variables = driver | variables
        if truth:
            variables["XPUTRACE_SIM_TRUTH" if self.is_simulated else "STUBGPU_TRUTH"] = truth
        if not self.in_rig:
            return env(variables | {"LD_PRELOAD": ":".join(libraries)})
        loader = {"RIG_LOADER": variables.get("RIG_LOADER", "")}
        add_preload = 'LD_PRELOAD="$0${0:+:}$LD_PRELOAD" exec "$@"'
        return [
            *env(loader),
            SOURCE / "tests/rig/run",
            *env(variables),
            "sh",
            "-c",
            add_preload,
            ":".join(libraries),
        ]


def env(variables):
    return ["env", *(f"{name}={value}" for name, value in variables.items())]


COMPOSITE = {"ZE_FLAT_DEVICE_HIERARCHY": "COMPOSITE"}
TWO_PVC = {"STUBGPU_MODEL": "pvc", "STUBGPU_CARDS": 2}
ALL = [
    Machine("sim-pvc", {"XPUTRACE_SIM_DRIFT_PPM": 200, "XPUTRACE_SIM_WRAP_AFTER_MS": 8}),
    Machine("sim-bmg", {"XPUTRACE_SIM": "bmg", "XPUTRACE_SIM_DRIFT_PPM": -150}, tiles=1),
    Machine("sim-composite", COMPOSITE),
    Machine("bmg", {"STUBGPU_MODEL": "bmg", "STUBGPU_DRIFT_PPM": -150}, tiles=1, in_rig=True),
    Machine("pvc", TWO_PVC | {"STUBGPU_DRIFT_PPM": 200, "STUBGPU_WRAP_AFTER_MS": 1000}, in_rig=True),
    Machine("composite", TWO_PVC | COMPOSITE, in_rig=True),
    Machine("old-loader", {"STUBGPU_MODEL": "pvc", "RIG_LOADER": "old"}, in_rig=True),
    Machine("sim-new-loader", in_rig=True),
]


def select(words):
    """The machines that a comma-separated list names."""
    known = {machine.name: [machine] for machine in ALL}
    known["sim"] = [machine for machine in ALL if not machine.in_rig]
    known["rig"] = [machine for machine in ALL if machine.in_rig]
    if not set(words.split(",")) <= set(known):
        raise SystemExit(f"no such machines: {words}; choose from {', '.join(known)}")
    return [machine for word in words.split(",") for machine in known[word]]


SELECTED = select(os.environ.get("XT_MACHINES", "sim"))
