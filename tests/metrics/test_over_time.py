"""Counter tracks: streamed metrics and allocated memory. And stall samples."""

import unittest
from collections import Counter

from workloads import DATA, HIERARCHY, MetricTest, frequency_of, on_each

MICROSECOND = 1000
GROUPS = "GPGPU_THREADGROUP_COUNT"  # a work group takes a microsecond
WORKLOAD_BUFFER = 16 << 20


class Streams(MetricTest):
    def test_each_of_sixteen_tiles_has_tracks_that_add_up_to_its_work(self):
        trace = self.trace(on_each(range(16), "launch {groups} 30"), sample="ComputeBasic,all")
        for tile in range(16):
            self.assertEqual(
                sum(trace.values(tile, "ComputeBasic GPGPU_THREADGROUP_COUNT")), 30 * (100 + tile)
            )
            self.assertEqual(
                set(trace.values(tile, "ComputeBasic AvgGpuCoreFrequencyMHz")), {frequency_of(tile)}
            )

    def test_a_group_gives_a_handful_of_tracks_and_says_what_they_mean(self):
        def tracks(sample):
            trace = self.trace("device 0 step 3000 1", preset="bmg", sample=sample)
            names = {name.split()[1] for _, name in trace.tracks if "Allocated" not in name}
            (legend,) = trace.named("xputrace_metric_group")
            self.assertLessEqual(names, set(legend["metrics"]))
            return names

        handful = tracks("ComputeBasic")
        self.assertEqual(len(handful), 8)
        self.assertEqual(tracks("ComputeBasic,L3_HIT") - handful, {"L3_HIT"})
        self.assertEqual(tracks("L3_HIT"), {"L3_HIT"})
        self.assertEqual(len(tracks("ALL")), 32)

    def test_a_card_is_streamed_tile_by_tile(self):
        trace = self.trace(
            "device 3 launch 101 20", sample="GPGPU_THREADGROUP_COUNT", env={HIERARCHY: "COMPOSITE"}
        )
        totals = {name: sum(trace.values(device, name)) for device, name in trace.tracks if "Compute" in name}
        self.assertEqual(
            totals, {f"Tile {tile} ComputeBasic GPGPU_THREADGROUP_COUNT": 20 * (51 - tile) for tile in (0, 1)}
        )

    def test_samples_lie_over_their_kernels_across_wraps_and_drift(self):
        period = 200 * MICROSECOND
        for device, drift in (0, 200), (2, -200):
            steps = f"device {device} " + "launch 700 3 wait sleep 5 " * 20
            trace = self.trace(
                steps,
                preset="mixed",
                sample=GROUPS,
                sample_interval="200us",
                sim_wrap_after_ms=60,
                sim_drift_ppm=drift,
            )
            samples = trace.tracks[device, f"ComputeBasic {GROUPS}"]
            self.assertGreater(len(samples), 700)
            self.assertNotIn("stream_gaps", trace.summary)
            for start, groups in samples:
                overlap = sum(
                    max(0, min(start + period, k["end_ns"]) - max(start, k["start_ns"]))
                    for k in trace.kernels
                )
                self.assertAlmostEqual(groups * MICROSECOND, overlap, delta=period / 10)

    def test_dropped_samples_are_marked_where_they_are_missing(self):
        trace = self.trace(
            "device 0 step 40000 1",
            ["has dropped samples"],
            sample="GpuTime",
            sample_interval="100us",
            sim_stream_reports=20,
        )
        marks, times = (
            trace.tracks[0, "ComputeBasic samples dropped"],
            [at for at, _ in trace.tracks[0, "ComputeBasic GpuTime"]],
        )
        self.assertEqual([value for _, value in marks], [1, 0] * trace.summary["stream_gaps"])
        gap_ends = {at for at, value in marks if not value}
        jumps = {later for earlier, later in zip(times, times[1:]) if later - earlier > 150 * MICROSECOND}
        self.assertTrue(jumps)
        self.assertLessEqual(jumps, gap_ends)
        self.assertEqual(set(trace.values(0, "ComputeBasic GpuTime")), {100 * MICROSECOND})
        self.assertIn("gaps in the samples", trace.report)

    def test_one_tile_that_refuses_leaves_the_others(self):
        trace = self.trace(
            on_each(range(3), "step 500 1"),
            ["on GPU 1: .*busy"],
            sample=GROUPS,
            faults="zetMetricStreamerOpen=HANDLE_OBJECT_IN_USE@2",
        )
        self.assertEqual(
            [sum(trace.values(tile, f"ComputeBasic {GROUPS}")) for tile in range(3)], [500, 0, 500]
        )

    def test_a_stream_that_keeps_failing_is_one_gap(self):
        trace = self.trace(
            "device 0 step 100000 1",
            ["zetMetricStreamerReadData failed"],
            sample="GpuTime",
            faults="zetMetricStreamerReadData=UNKNOWN@3+",
        )
        self.assertEqual(trace.values(0, "ComputeBasic samples dropped"), [1])

    def test_only_one_group_is_sampled(self):
        names = "L3_BYTE_READ,HOST_TO_GPUMEM_BYTE_READ"
        trace = self.trace("device 0 step 500 1", ["MemProfile is left out"], sample=names)
        self.assertEqual(
            [name for _, name in trace.tracks if "Allocated" not in name], ["ComputeBasic L3_BYTE_READ"]
        )

    def test_per_kernel_metrics_win_over_sampling(self):
        trace = self.trace(
            "device 0 step 5 1", ["XPUTRACE_SAMPLE.*make two runs"], sample="GpuTime", metrics="GpuTime"
        )
        self.assertEqual(trace.outcomes, {"ComputeBasic": 1})

    def test_a_paused_trace_gets_no_tracks(self):
        trace = self.trace("device 0 record 30000 1 replay", sample="GpuTime", sensors="all", start="paused")
        self.assertEqual(trace.tracks, {})

    def test_samples_outlive_the_context_and_an_abrupt_exit(self):
        trace = self.trace("device 0 step 500 1 destroy device 0 step 300 1 quit", sample=GROUPS)
        self.assertEqual(sum(trace.values(0, f"ComputeBasic {GROUPS}")), 800)

    def test_a_run_shorter_than_the_interval_is_told_why_it_has_no_tracks(self):
        process = self.start("device 0 step 1 1", sample=GROUPS, sample_interval="1s")
        trace = self.finish(process, warnings=None)
        has_track = bool(trace.values(0, f"ComputeBasic {GROUPS}"))
        self.assertEqual(
            ["shorter --sample-interval" in text for text in trace.warnings], [True] * (not has_track)
        )


class Memory(MetricTest):
    def test_the_track_follows_the_calls_that_succeed(self):
        steps = "device 2 allocate 1000 allocate 0 allocate 50 shared 7 free free free free device 1"
        trace = self.trace(steps, faults="zeMemFree=UNKNOWN@2")
        self.assertEqual(
            [value - WORKLOAD_BUFFER for value in trace.values(2, "Allocated device memory (bytes)")],
            [0, 1000, 1050, 1000, 0],
        )
        self.assertEqual(trace.values(2, "Allocated shared memory (bytes)"), [7, 0])
        self.assertEqual(trace.values(1, "Allocated device memory (bytes)"), [WORKLOAD_BUFFER])

    def test_tiles_have_their_own_and_other_devices_none(self):
        trace = self.trace("device 0 tile 1 1 destroy", devices="1", env={HIERARCHY: "COMPOSITE"})
        self.assertEqual(
            {track: trace.values(*track) for track in trace.tracks},
            {(1, "Tile 1 Allocated device memory (bytes)"): [WORKLOAD_BUFFER, 0]},
        )


class Stalls(MetricTest):
    """A simulated kernel spends each quarter of its time at one instruction, and for one reason."""

    REASONS = ["Active", "PipeStall", "SendStall", "SbidStall"]

    def samples(self, steps, *keys, **options):
        trace, counts = self.trace(steps, sample="stalls", sample_interval="100us", **options), Counter()
        for stall in trace.stalls:
            for reason, count in stall["samples"].items():
                counts[(*(stall.get(key) for key in keys), reason)] += count
        return counts

    def test_samples_go_to_their_tile_kernel_and_offset(self):
        for preset, count in ("pvc16", 16), ("mixed", 3):
            steps = " ".join(
                f"device {n} launch {400 * (n + 1)} 1 kernel saxpy launch 2000 1" for n in range(count)
            )
            expected = {
                (n, name, 64 + 128 * quarter, reason): samples
                for n in range(count)
                for name, samples in [("scale", n + 1), ("saxpy", 5)]
                for quarter, reason in enumerate(self.REASONS)
            }
            self.assertEqual(self.samples(steps, "device", "name", "offset", preset=preset), expected)

    def test_a_card_has_samples_for_each_tile(self):
        counts = self.samples(
            "device 1 launch 4000 1", "device", "tile", "name", env={HIERARCHY: "COMPOSITE"}
        )
        self.assertEqual(
            counts, {(1, tile, "scale", reason): 10 for tile in (0, 1) for reason in self.REASONS}
        )

    def test_lines_come_from_the_binary_and_a_reused_address_from_its_own_module(self):
        steps = ["device", "0", "kernel", "saxpy", "step", "400", "1", "module", str(DATA / "lines.bin")]
        steps += ["kernel", "scale", "step", "400", "1", "kernel", "relax", "step", "400", "1"]
        places = {
            "saxpy": [(64, None), (192, None), (320, None), (448, None)],
            "scale": [(0x68, 1), (0x138, 1), (0x208, 4), (0x2D8, None)],
            "relax": [(0x80, 9), (0x180, 11), (0x280, 13), (0x380, None)],
        }
        expected = {
            (name, offset, line and "lines.cl", line, reason): 1
            for name, lines in places.items()
            for (offset, line), reason in zip(lines, self.REASONS)
        }
        self.assertEqual(self.samples(steps, "name", "offset", "file", "line"), expected)

    def test_without_addresses_no_kernel_is_guessed(self):
        counts = self.samples(
            "device 0 step 400 1",
            "name",
            "offset",
            warnings=["where kernels lie"],
            faults="zexKernelGetBaseAddress=UNSUPPORTED_FEATURE",
        )
        self.assertEqual(counts, {("unknown kernel", None, reason): 1 for reason in self.REASONS})


if __name__ == "__main__":
    unittest.main()
