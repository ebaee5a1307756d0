"""The Python package, straight from the sources."""

import copy
import importlib
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from support import BUILD, XPUTRACE, CommandTest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
package = importlib.import_module("xputrace._trace")
package.COMMAND = XPUTRACE


class Events(CommandTest):
    def setUp(self):
        super().setUp()
        self.xputrace("run", "--simulate", "--output=demo.json", "--", BUILD / "xputrace-demo")
        self.trace = package.load(self.folder / "demo.json")
        self.assertEqual(len(self.trace.events["kernels"]), 32)
        (self.folder / "demo.json").unlink()

    def test_a_copy_has_every_table_and_needs_no_file(self):
        for other in pickle.loads(pickle.dumps(self.trace)), copy.deepcopy(self.trace), copy.copy(self.trace):
            self.assertEqual(other.report, self.trace.report)
            self.assertEqual(repr(dict(other.events)), repr(dict(self.trace.events)))

    def test_threads_read_a_table_once(self):
        barrier, table = threading.Barrier(4), package._table

        def slow_table(*arguments):
            time.sleep(0.1)
            return table(*arguments)

        def read(name):
            barrier.wait()
            return self.trace.events[name]

        with mock.patch.object(package, "_table", slow_table), ThreadPoolExecutor(4) as threads:
            tables = list(threads.map(read, ["calls"] * 4))
        self.assertEqual(set(map(id, tables)), {id(self.trace.events["calls"])})
        self.assertGreater(len(tables[0]), 32)
