"""Recovery and outside control under the limits that batch systems set."""

import json
import os
import re
import subprocess
from pathlib import Path

from support import BUILD, XPUTRACE, CommandTest, environment, unsanitized

PROGRAM = BUILD / "tests/command/guest"
# Root may have any number of descriptors on their way, and others only as many as they may open.
AS_USER = ["setpriv", "--bounding-set=-sys_resource,-sys_admin"] * (os.geteuid() == 0)


@unsanitized
class Limits(CommandTest):
    def start(self, limit, script):
        command = [*AS_USER, "prlimit", limit, XPUTRACE, "run", "--simulate", "--no-report", "--"]
        with open(self.folder / "messages", "w") as messages:
            launcher = subprocess.Popen(
                [*command, "sh", "-c", script, PROGRAM],
                env=environment(),
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=messages,
                text=True,
            )
        self.addCleanup(launcher.__exit__, None, None, None)
        return launcher

    def check_recovered(self, launcher, count):
        launcher.stdin.close()
        launcher.wait()
        traces = [json.loads(path.read_text()) for path in self.folder.glob("*.json")]
        calls = [sum(event["name"] == "zeInit" for event in trace) for trace in traces]
        self.assertEqual(calls, [1] * count)
        messages = (self.folder / "messages").read_text()
        self.assertEqual(len(re.findall(r"At that point", messages)), count)
        self.assertNotIn("cannot", messages)

    def check_many(self, limit, count):
        script = f'exec 3<&0; for i in $(seq {count}); do "$0" wait die <&3 & done; wait'
        launcher = self.start(limit, script)
        pids = {launcher.stdout.readline().strip() for _ in range(count)}
        status = subprocess.check_output(["prlimit", limit, XPUTRACE, "status", str(launcher.pid)], text=True)
        self.assertEqual(sorted(re.findall(r"^Process (\d+)", status, re.MULTILINE)), sorted(pids))
        self.check_recovered(launcher, count)
        segments = Path("/proc/sysvipc/shm").read_text().splitlines()
        self.assertEqual([line for line in segments if line.split()[4] in pids], [])

    def test_more_processes_than_descriptors(self):
        self.check_many("--nofile=64", 80)

    def test_a_small_limit_on_file_sizes(self):
        self.check_many("--fsize=1000000", 3)

    def test_a_process_that_dies_at_once_under_that_limit(self):
        self.check_recovered(self.start("--fsize=1000000", 'exec "$0" die'), 1)
