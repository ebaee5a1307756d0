"""The folders show the architecture: includes point one way through them, and never in a circle."""

import graphlib
import re
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

from machines import BUILD, SOURCE

# A folder may use itself and those before it on each line that it is on. Sub-folders that are not named
# count as their parent.
LAYERS = [
    "include common writer collector/core interpose",
    "collector/core collector/level_zero/objects collector/level_zero/timing collector/level_zero/replay "
    "collector/level_zero/metrics collector/level_zero interpose",
    "collector/core collector/opencl interpose",
    "collector/core collector/mpi interpose",
    "writer tools/analysis tools/command",
]
# The parts of tools/analysis, and the others that each may include.
MAY_USE = {
    "base": set(),
    "tally": {"base"},
    "support": {"base"},
    "read": {"base", "support"},
    "ranks": {"base", "support"},
    "export": {"base", "support", "read", "ranks"},
    "summary": {"base", "support", "read", "tally"},
    "job": {"base", "support", "read", "tally", "summary", "ranks"},
    "judge": {"base", "support", "tally", "ranks", "job"},
    "present": {"base", "support", "tally", "judge"},
}
# The one way from the tracer to the tallies, which it hands to the writer.
LIVE_SUMMARY = Path("collector/core/session.c"), Path("tools/analysis/summary/live.h")
API_NAME = re.compile(r"\b(?:z[ets]{1,2}_\w+_t|ZE[TS]?_[A-Z_]+|XT_ze\w+|cl_[a-z_]+|CL_[A-Z_]+|MPI_\w+)\b")
# Of an object for link-time optimisation, nm would otherwise leave out the functions that the compiler knows.
UNDEFINED_IN_TALLIES = ["--target=elf64-x86-64", "--undefined-only", BUILD / "tools/analysis/libtally.a"]


def files_in(*folders):
    return [path.relative_to(SOURCE) for folder in folders for path in (SOURCE / folder).rglob("*.[ch]")]


def code_of(path):
    return re.sub(r"/\*.*?\*/", "", (SOURCE / path).read_text(), flags=re.S)


def includes_of(path):
    """The project's own headers, but for generated ones."""
    names = re.findall(r'^#include "(.+)"', code_of(path), re.M)
    return [Path(name) for name in names if (SOURCE / name).exists()]


def closure(paths):
    found, rest = set(), list(paths)
    while rest:
        if (path := rest.pop()) not in found:
            found.add(path)
            rest += includes_of(path)
    return found


def layers_below():
    below = defaultdict(set)
    for line in LAYERS:
        folders = line.split()
        for lower, folder in zip(folders, folders[1:]):
            below[folder] |= {lower} | below[lower]
    return below


PRODUCT = files_in("common", "writer", "collector", "interpose", "tools/analysis", "tools/command")


class Layout(unittest.TestCase):
    def test_no_modules_include_each_other_in_a_circle(self):
        modules = defaultdict(set)
        for path in PRODUCT:
            modules[path.with_suffix("")] |= {header.with_suffix("") for header in includes_of(path)}
            modules[path.with_suffix("")].discard(path.with_suffix(""))
        self.assertGreater(sum(map(len, modules.values())), len(modules))
        try:
            graphlib.TopologicalSorter(modules).prepare()
        except graphlib.CycleError as error:
            self.fail(" <- ".join(map(str, error.args[1])))

    def test_a_folder_uses_only_those_below_it(self):
        below = layers_below()

        def layer(path):
            return next(str(folder) for folder in path.parents if str(folder) in below)

        wrong = [
            f"{path} includes {header}"
            for path in PRODUCT
            for header in includes_of(path)
            if header.parts[0] != "tools" or header.parts[1] != "sim"
            if (path, header) != LIVE_SUMMARY
            if layer(header) not in below[layer(path)] | {layer(path)}
        ]
        self.assertEqual(wrong, [])

    def test_each_part_of_the_analysis_includes_only_those_before_it(self):
        used = defaultdict(set)
        for path in files_in("tools/analysis"):
            part = path.with_suffix("").parts[2]
            included = re.findall(r'#include "tools/analysis/(\w+)', code_of(path))
            used[part] |= set(included) - {part} - MAY_USE[part]
        self.assertEqual(used, {part: set() for part in MAY_USE})

    def test_tallies_use_no_other_library_and_never_end_the_process(self):
        command = ["nm", *UNDEFINED_IN_TALLIES]
        symbols = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        self.assertIn("calloc", symbols)
        forbidden = (
            r"_?exit|abort|__assert_fail|xt_out_of_memory|xt_say|json_\w+|gz\w+|f(min|max)|ceil|sqrt|pow"
        )
        self.assertEqual([symbol for symbol in symbols if re.fullmatch(forbidden, symbol)], [])

    def test_tallies_allocate_only_what_their_heap_can_restore(self):
        command = ["nm", "--print-file-name", *UNDEFINED_IN_TALLIES]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        allocators = r" _*([mc]alloc|realloc\w*|free|\w*strn?dup|v?asprintf\w*|[th]search|xt_handle_map_\w+)$"
        users = {Path(line.split(":")[1]).name for line in lines if re.search(allocators, line)}
        self.assertEqual(users, {"base_heap.c.o"})

    def test_the_core_names_no_type_of_any_api(self):
        named = {str(path): API_NAME.findall(code_of(path)) for path in closure(files_in("collector/core"))}
        self.assertGreater(len(named), 10)
        self.assertEqual({path: names for path, names in named.items() if names}, {})

    def test_no_type_of_the_library_is_defined_twice(self):
        places = defaultdict(list)
        for path in files_in("common", "writer", "collector", "interpose"):
            for name in re.findall(r"\b(?:struct|enum|union) (\w+) \{", code_of(path)):
                places[name].append(str(path))
        self.assertGreater(len(places), 100)
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})
