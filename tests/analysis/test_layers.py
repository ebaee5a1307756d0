"""The analysis flows one way, and the tracer can use its tallies."""

import re
import subprocess
import unittest
from pathlib import Path

from support import BUILD

ANALYSIS = Path(__file__).resolve().parents[2] / "tools/analysis"
MAY_USE = {
    "base": set(),
    "tally": {"base"},
    "support": {"base"},
    "read": {"base", "support"},
    "export": {"base", "support", "read"},
    "job": {"base", "support", "read", "tally"},
    "judge": {"base", "support", "tally", "job"},
    "present": {"base", "support", "tally", "judge"},
}


class Layers(unittest.TestCase):
    def test_each_part_includes_only_those_before_it(self):
        used = {}
        for path in ANALYSIS.rglob("*.[ch]"):
            part = path.relative_to(ANALYSIS).with_suffix("").parts[0]
            included = re.findall(r'#include "tools/analysis/(\w+)', path.read_text())
            used.setdefault(part, set()).update(set(included) - {part} - MAY_USE[part])
        self.assertEqual(used, {part: set() for part in MAY_USE})

    def test_tallies_use_no_other_library_and_never_end_the_process(self):
        command = ["nm", "--undefined-only", BUILD / "tools/analysis/libtally.a"]
        symbols = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        self.assertIn("calloc", symbols)
        forbidden = (
            r"_?exit|abort|__assert_fail|xt_out_of_memory|xt_say|json_\w+|gz\w+|f(min|max)|ceil|sqrt|pow"
        )
        self.assertEqual([symbol for symbol in symbols if re.fullmatch(forbidden, symbol)], [])


if __name__ == "__main__":
    unittest.main()
