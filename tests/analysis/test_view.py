"""`xputrace view`."""

import http.client
import json
import socket
import subprocess
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from support import TIMEOUT, XPUTRACE, environment
from traces import AnalysisTest, kernel


class View(AnalysisTest):
    def serve(self, path):
        command = [XPUTRACE, "view", "--json", "--no-browser", "--port=0", path]
        self.server = subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True)
        self.addCleanup(self.server.communicate)
        self.addCleanup(self.server.terminate)
        self.announced = json.loads("".join(self.server.stdout.readline() for _ in range(5)))
        self.url = urlsplit(self.announced["file"])

    def request(self, target, method="GET"):
        connection = http.client.HTTPConnection("127.0.0.1", self.url.port, timeout=TIMEOUT)
        self.addCleanup(connection.close)
        connection.request(method, target)
        response = connection.getresponse()
        return response.status, response.read(), response.getheader("Access-Control-Allow-Origin")

    def test_serves_the_trace_to_perfetto_again_and_again(self):
        trace = self.write([kernel("k", i, 1) for i in range(20000)], "my trace; $(x) é.json")
        self.serve(trace)
        with socket.create_connection(("127.0.0.1", self.url.port)):  # as a browser's idle connection
            for _ in range(20):
                self.assertEqual(
                    self.request(self.url.path), (200, trace.read_bytes(), "https://ui.perfetto.dev")
                )
        self.assertRegex(
            self.announced["page"], r"^https://ui.perfetto.dev/#!/\?url=http://127.0.0.1:9001/[\w/.-]+$"
        )
        self.assertRegex(
            self.announced["ssh"], rf"^ssh -N -L 9001:127.0.0.1:{self.url.port} [\w.-]+@[\w.-]+$"
        )

    def test_serves_nothing_else(self):
        self.write([], "other.json")
        self.serve(self.write([]))
        folder = self.url.path.rpartition("/")[0]
        for target in (
            "/",
            "/trace.json",
            "/other.json",
            f"{folder}/",
            f"{folder}/other.json",
            f"{self.url.path}/../other.json",
        ):
            self.assertEqual(self.request(target)[:2], (404, b""))
        self.assertEqual(self.request(self.url.path, "PUT")[:2], (405, b""))

    def test_listens_on_loopback_only(self):
        self.serve(self.write([]))
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        listening = [
            local
            for _, local, _, state, *_ in sockets
            if state == "0A" and local.endswith(f":{self.url.port:04X}")
        ]
        self.assertEqual(listening, [f"0100007F:{self.url.port:04X}"])

    def test_refusals(self):
        trace = self.write([])
        self.serve(trace)
        self.assert_fails(
            self.xputrace("view", trace, f"--port={self.url.port}"), 1, "already in use", "--port"
        )
        self.assert_fails(
            self.xputrace("view", trace, self.write([], "b.json"), "--port=0"), 2, "xputrace merge"
        )
        (self.folder / "notes").write_text("hello")
        self.assert_fails(self.xputrace("view", "notes", "--port=0"), 1, "not a trace")


if __name__ == "__main__":
    unittest.main()
