"""Other tools' traces: torch.profiler's, older Kineto's and unitrace's."""

import contextlib
import json
import sqlite3
import unittest

from traces import BASE_NS, AnalysisTest, by_name, call, host_slice, kernel, load, of

EPOCH_US = BASE_NS // 1000


def torch_events(us):
    events = [host_slice("user_annotation", "ProfilerStep#1", 0, 4000)]
    for i in range(5):
        events += [
            host_slice("cpu_op", "aten::mm", 2000 * i, 40),
            host_slice("xpu_runtime", "urEnqueueKernelLaunch", 2000 * i + 10, 8, correlation=i),
            kernel("gemm", 2000 * i + 2030, us, correlation=i, stream=7) | {"pid": 0, "tid": 7},
        ]
    return events


def unitrace_events(rank):
    def process(pid, name):
        return {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": f"RANK {rank} {name}"}}

    def command(name, start, us, pid=4294672351):
        return host_slice("gpu_op", name, EPOCH_US + start, us, tid=pid, id="1") | {"pid": pid}

    return [
        process(100, "HOST<node7>"),
        process(4294672351, "DEVICE<node7>[Intel(R) Data Center GPU Max 1550] 0:18:0:0 #0"),
        process(4294672350, "DEVICE<node7>[Intel(R) Data Center GPU Max 1550] 0:19:0:0 #3"),
        command("zeCommandListAppendMemoryCopy(H2D)[1048576]", 10, 100),
        command("zeCommandListAppendMemoryFill(D)[64]", 110, 1),
        command("zeCommandListAppendBarrier", 111, 1),
        command("scale<int[4]>[SIMD32 {512; 2; 1} {128; 1; 1}]", 200, 50),
        command("Tile #0: spread[SIMD16 {8; 1; 1} {64; 1; 1}]", 300, 20, pid=4294672350),
        command("Tile #1: spread[SIMD16 {8; 1; 1} {64; 1; 1}]", 300, 20, pid=4294672350),
        host_slice("cpu_op", "zeCommandListAppendLaunchKernel", EPOCH_US, 5),
    ]


class Imports(AnalysisTest):
    def save(self, name, events, **properties):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({**properties, "traceEvents": events}))
        return path

    def torch_job(self, folder, us):
        for rank in range(2):
            job = {"distributedInfo": {"rank": rank, "world_size": 2}, "baseTimeNanoseconds": BASE_NS}
            self.save(f"{folder}/{rank}.json", torch_events(us), **job)
        self.succeed("merge", folder, f"--output={folder}.json")

    def gate(self, before, after):
        return self.xputrace("diff", before, after, "--fail-above=5").returncode

    def test_torch_traces_count_merged_or_not_from_a_file_or_a_pipe(self):
        self.torch_job("job", 500)
        for arguments, piped in [
            (["job"], None),
            (["job.json"], None),
            (["-"], "job.json"),
            (["job/0.json", "-"], "job/1.json"),
        ]:
            text = (self.folder / piped).read_text() if piped else ""
            report = json.loads(self.succeed("report", "--json", *arguments, input=text).stdout)
            self.assertEqual(by_name(report["kernels"], "count"), {"gemm": 10})
            self.assertEqual(by_name(report["ranges"], "inclusive_device_ns"), {"ProfilerStep#1": 2000000})

    def test_work_that_both_tools_saw_counts_once_whichever_is_piped(self):
        ours = self.write(
            [call("zeCommandListAppendLaunchKernel", 12, correlation=1), kernel("k", 30, 9, correlation=1)]
        )
        theirs = self.save("torch.json", torch_events(500), baseTimeNanoseconds=BASE_NS)
        for named, piped in (ours, theirs), (theirs, ours):
            for arguments in [named, "-"], ["-", named]:
                report = json.loads(
                    self.succeed("report", "--json", *arguments, input=piped.read_text()).stdout
                )
                self.assertEqual(by_name(report["kernels"], "count"), {"k": 1})
                self.assertEqual(by_name(report["operators"], "device_ns"), {"aten::mm": 9000})

    def test_the_gate_judges_torch_traces(self):
        self.torch_job("fast", 500)
        self.torch_job("slow", 900)
        for form in "", ".json", "/0.json":
            self.assertEqual(
                (self.gate("fast" + form, "fast" + form), self.gate("fast" + form, "slow" + form)), (0, 3)
            )

    def test_the_gate_fails_a_torch_job_that_is_cut_or_lacks_a_rank(self):
        self.torch_job("job", 500)
        last = self.folder / "job/1.json"
        last.write_text(last.read_text()[:-300])
        self.succeed("merge", "job", "--output=cut.json")
        self.assertEqual((self.gate("job.json", "job"), self.gate("job.json", "cut.json")), (3, 3))
        last.unlink()
        self.assertEqual(self.gate("job.json", "job"), 3)

    def test_exports_hold_the_same_kernels(self):
        self.torch_job("torch", 100)
        self.save("unitrace/0.json", unitrace_events(0))
        for job in "torch", "unitrace":
            for output in f"{job}.pftrace", f"{job}.db":
                self.succeed("export", job, "--output", output)
            expected = self.report(job)["kernels"]
            self.assertEqual(self.report(f"{job}.pftrace")["kernels"], expected)
            self.assertEqual(self.gate(job, f"{job}.pftrace"), 0)
            with contextlib.closing(sqlite3.connect(self.folder / f"{job}.db")) as database:
                totals = database.execute("select name, sum(duration_ns) from kernels group by name")
                self.assertEqual(dict(totals), by_name(expected, "total_ns"))

    def test_older_kineto(self):
        on_stream = {"pid": 0, "tid": "stream 7"}
        trace = self.save(
            "old.json",
            [
                host_slice("Operator", "aten::mm", EPOCH_US, 9, tid="100"),
                kernel("gemm", EPOCH_US + 10, 500, category="Kernel") | on_stream,
                kernel("Memcpy HtoD", EPOCH_US + 600, 5, category="Memcpy", bytes=64) | on_stream,
                kernel("Memset", EPOCH_US + 700, 5, category="Memset") | on_stream,
            ],
        )
        self.merge(trace)
        for report in self.report(trace), self.report("merged.json"):
            self.assertEqual(by_name(report["kernels"], "total_ns"), {"gemm": 500000})
            self.assertEqual(by_name(report["copies"], "bytes"), {"Memcpy HtoD": 64, "Memset": None})

    def test_unitrace(self):
        for rank in range(2):
            self.save(f"job/{rank}.json", unitrace_events(rank))
        self.succeed("merge", "job", "--output=merged.json")
        self.assertEqual(len(of(load(self.folder / "merged.json"), "kernel_tile")), 2)
        for report in self.report("job"), self.report("merged.json"):
            self.assertEqual(
                by_name(report["kernels"], "count", "total_ns", "grid", "simd"),
                {"scale<int[4]>": (2, 100000, [512, 2, 1], 32), "spread": (2, 40000, [8, 1, 1], 16)},
            )
            self.assertEqual(
                by_name(report["copies"], "bytes"),
                {"zeCommandListAppendMemoryCopy(H2D)": 2 << 20, "zeCommandListAppendMemoryFill(D)": 128},
            )
            self.assertEqual(by_name(report["calls"], "count"), {"zeCommandListAppendLaunchKernel": 2})
            self.assertEqual(
                [(row["rank"], row["name"], row["busy_ns"]) for row in report["devices"]],
                [
                    (rank, *device)
                    for rank in range(2)
                    for device in [("node7 GPU 0", 151000), ("node7 GPU 3", 20000)]
                ],
            )


if __name__ == "__main__":
    unittest.main()
