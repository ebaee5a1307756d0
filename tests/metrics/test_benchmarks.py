"""The benchmarks refuse a run whose time would be that of its messages."""

import unittest

import benchmark
import overhead
from support import unsanitized


def warning(times):
    """Words that print this many warnings, and then run what follows them."""
    return ["sh", "-c", f'yes "[WARNING] no ticks" | head -n {times} >&2; exec "$@"', "sh"]


class Messages(unittest.TestCase):
    def check(self, run):
        run(warning(2))
        with self.assertRaisesRegex(SystemExit, "500 messages.*no ticks"):
            run(warning(500))

    @unsanitized
    def test_overhead(self):
        self.check(lambda tool: overhead.run([*tool, "true"], {}, traced=False, machine=overhead.SIMULATOR))

    def test_metrics(self):
        self.check(lambda tool: benchmark.run(tool, tiles=1, launches=100))


if __name__ == "__main__":
    unittest.main()
