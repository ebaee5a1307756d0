"""What bounds a kernel, where it stalls and why it changed, on made-up counters whose answers are known."""

import csv
import json
import random
import unittest

from traces import DEMO, FIRST_DEVICE_PID, AnalysisTest, by_name, kernel, load, metadata, named

# A tile with round figures: 800 thread slots, and 3.2 TFLOP/s in FP32.
TILE = {
    "model": "Some GPU",
    "tile": 0,
    "family": "max",
    "tiles": 1,
    "engines": 100,
    "engines_per_core": 10,
    "threads_per_engine": 8,
    "clock_mhz": 1000,
    "peaks": {"memory": 10**12, "l3": 2 * 10**12},
}
BATTLEMAGE = TILE | {"family": "battlemage", "peaks": {"memory": 10**12}}
LAUNCH = {"grid": [1000, 1, 1], "block": [64, 1, 1], "simd": 16}


def overview(memory=10, l3=10, floats=5, integers=5, matrix=0, active=20, stalled=75, occupancy=90, us=1000):
    """The counters of a query of that length in which TILE works at these percentages."""
    return {
        "GpuTime": us * 1000,
        "GpuCoreClocks": us * 1000,
        "GPU_MEMORY_BYTE_READ": memory * us * 7500,
        "GPU_MEMORY_BYTE_WRITE": memory * us * 2500,
        "L3_BYTE_READ": l3 * us * 20000,
        "L3_BYTE_WRITE": 0,
        "XVE_ACTIVE": active,
        "XVE_STALL": stalled,
        "XVE_THREADS_OCCUPANCY_ALL": occupancy,
        "XVE_INST_EXECUTED_ALU0_ALL_UTILIZATION": floats,
        "XVE_INST_EXECUTED_ALU1_ALL_UTILIZATION": integers,
        "XVE_INST_EXECUTED_XMX_ALL_UTILIZATION": matrix,
    }


def slots(**counts):
    kinds = ["FP16", "FP32", "FP64", "XMX_FP16", "XMX_BF16", "XMX_INT8"]
    return {f"XVE_INST_EXECUTED_{kind}": counts.get(kind, 0) for kind in kinds}


def without(metrics, start):
    return {name: value for name, value in metrics.items() if not name.startswith(start)}


def run(metrics=None, us=1000, name="k", **args):
    return kernel(name, 0, us, **LAUNCH | ({"metrics": metrics} if metrics else {}) | args)


class CounterTest(AnalysisTest):
    def trace(self, *runs, gpu=TILE, name="trace.json", **header):
        start, events = 0, [metadata("xputrace_device", FIRST_DEVICE_PID, device=0, **gpu)]
        for event in runs:
            events.append(event | {"ts": start})
            start += event.get("dur", 0)
        return self.write(events, name, **header)

    def row(self, *runs, gpu=TILE, options=()):
        (row,) = self.report(self.trace(*runs, gpu=gpu), *options)["bottlenecks"]
        return row

    def assert_row(self, row, *phrases, **members):
        for key, value in members.items():
            if isinstance(value, (int, float)):
                self.assertAlmostEqual(row[key], value, delta=abs(value) / 1000, msg=key)
            else:
                self.assertEqual(row[key], value, (key, row["evidence"]))
        for phrase in phrases:
            self.assertIn(phrase, row["evidence"] + row["next_step"] + (row["figures"] or ""))


class Bounds(CounterTest):
    def test_memory(self):
        row = self.row(run(overview(memory=80, l3=45)), run(slots(FP32=5_000_000)))
        self.assert_row(row, "800 GB/s", "fewer bytes", bound="memory", bytes_per_s=8e11, bytes_percent=80)
        self.assert_row(row, flop_per_s=1.6e11, flop_percent=5, flop_per_byte=0.2, precision="fp32")
        self.assert_row(row, at_stake_ns=400_000, at_stake_percent=20, l3_percent=45)

    def test_cache(self):
        self.assert_row(self.row(run(overview(l3=75))), "1.50 TB/s", bound="cache", at_stake_ns=250_000)

    def test_compute_on_each_kind_of_unit(self):
        for shares, unit in (
            ({"floats": 70}, "floating-point"),
            ({"integers": 70}, "integer"),
            ({"matrix": 70}, "matrix"),
            ({"floats": 35, "integers": 35}, "vector engines"),
        ):
            row = self.row(run(overview(active=70, stalled=25, **shares)))
            self.assert_row(row, unit, "70%", bound="compute", at_stake_ns=300_000)

    def test_the_nearest_roof_wins(self):
        self.assert_row(self.row(run(overview(memory=65, l3=70, floats=75))), bound="compute")
        self.assert_row(self.row(run(overview(memory=75, l3=70, floats=65, active=90))), bound="memory")

    def test_latency(self):
        self.assert_row(self.row(run(overview())), "wait 75%", "--sample stalls", bound="latency")
        on_host = overview(memory=0) | {"SYSMEM_TRANSACTION_READ": 250_000, "SYSMEM_TRANSACTION_WRITE": 0}
        self.assert_row(self.row(run(on_host, spill_bytes=64)), "16.0 GB/s to and from the host", "spills")

    def test_occupancy_names_its_limit(self):
        for launch, possible, limit, phrase in (
            ({"grid": [10, 4, 1]}, 20, "grid", "160 threads for 800 slots"),
            ({"grid": [10, 4, 1], "simd": 32}, 10, "grid", "80 threads"),
            ({"registers": 256}, 50, "registers", "256 registers"),
            ({"slm_bytes": 40 << 10}, 15, "local_memory", "40.0 KiB"),
        ):
            row = self.row(run(overview(occupancy=possible - 1), **launch))
            self.assert_row(row, phrase, bound="occupancy", occupancy_limit=limit)
            self.assert_row(row, possible_occupancy_percent=possible, occupancy_percent=possible - 1)
        row = self.row(run(overview(occupancy=20), registers=128))
        self.assert_row(row, "though 100% could be", bound="occupancy", occupancy_limit=None)

    def test_a_kernel_near_its_roof_is_not_blamed_for_its_occupancy(self):
        row = self.row(run(overview(matrix=90, active=92, stalled=3, occupancy=45), registers=256))
        self.assert_row(row, bound="compute")


class NoGuess(CounterTest):
    def test_missing_counters_name_the_group(self):
        unknown = {"bound": "unknown", "at_stake_ns": None, "bytes_per_s": None}
        self.assert_row(self.row(run(slots(FP32=1000))), "ComputeBasic", "--passes", **unknown)
        self.assert_row(self.row(run(without(overview(floats=65), "GPU_MEM"))), "ComputeBasic", **unknown)
        self.assert_row(self.row(run(metric_gap="busy")), "None of its runs", **unknown)
        alchemist = TILE | {"family": "alchemist"}
        self.assert_row(self.row(run(slots()), gpu=alchemist), "ComputeOverview", **unknown)
        self.assert_row(
            self.row(run(overview(memory=90))), "VectorEngine138", bound="memory", flop_per_s=None
        )

    def test_a_run_without_counters_shows_the_table_only_when_asked(self):
        trace = self.trace(run(), run(us=1, name="minor"))
        self.assertEqual(by_name(self.report(trace)["bottlenecks"], "bound"), {"k": "unknown"})
        self.assertNotIn("What bounds", self.succeed("report", trace).stdout)
        self.assertIn("bottlenecks`", self.succeed("report", trace, "--table=bottlenecks").stdout)

    def test_missing_peaks_are_asked_for(self):
        gpu = TILE | {"peaks": {}}
        self.assert_row(self.row(run(overview()), gpu=gpu), "--peaks memory=", bound="unknown")
        row = self.row(run(overview(l3=50)), gpu=gpu, options=["--peaks=memory=1TB/s"])
        self.assert_row(row, "--peaks l3=", bound="unknown")
        row = self.row(run(overview(memory=70, l3=38)), gpu=gpu, options=["--peaks=memory=1TB/s"])
        self.assert_row(row, bound="memory")

    def test_short_kernels(self):
        self.assert_row(self.row(run(overview(us=6), us=5)), "too short", bound="unknown", stall_percent=None)
        self.assert_row(self.row(run(overview(us=90), us=40)), "too short", bound="unknown")

    def test_shares_are_of_the_kernel_and_not_of_its_query(self):
        diluted = overview(floats=50, active=55, stalled=5, occupancy=60, us=160)
        row = self.row(run(diluted, us=100), run(overview(us=9000), us=100))
        self.assert_row(row, bound="compute", float_busy_percent=80, bytes_percent=16, clock_mhz=1000)

    def test_a_long_kernel_is_judged_although_its_query_stood_idle(self):
        diluted = overview(memory=8, l3=4, floats=1, active=2, stalled=7, occupancy=9, us=40_000)
        self.assert_row(
            self.row(run(diluted, us=4000)), bound="memory", bytes_percent=80, occupancy_percent=90
        )

    def test_counters_of_other_work(self):
        row = self.row(run(overview(floats=90, active=95, us=180), us=100))
        self.assert_row(row, "other work", bound="unknown")

    def test_neither_busy_nor_waiting(self):
        self.assert_row(self.row(run(overview(active=50, stalled=30))), "phases", bound="unknown")

    def test_any_numbers_give_a_report(self):
        chance = random.Random(15)
        odd = [0, 1, -5, 0.5, 99, 1e9, 2**61, 1e300, "text", None]
        runs = [
            run(
                {name: chance.choice(odd) for name in overview() | slots()} | {"GpuTime": 10**6},
                name=f"k{index}",
                **{key: chance.choice(odd) for key in ("simd", "registers", "slm_bytes")},
            )
            for index in range(300)
        ]
        trace = self.trace(*runs)
        for row in self.report(trace)["bottlenecks"]:
            self.assertNotRegex(row["evidence"] + (row["figures"] or ""), r"\b(nan|inf)\b")
            self.assertEqual(row["bound"] == "unknown", row["at_stake_ns"] is None)
            self.assertTrue(0 <= (row["at_stake_ns"] or 0) <= row["total_ns"])


class Joining(CounterTest):
    def test_shapes_stay_apart_and_files_are_joined(self):
        small = {"grid": [10, 1, 1]}
        first = self.trace(run(overview(memory=90)), run(overview(occupancy=4), **small), name="1.json")
        second = self.trace(run(slots(FP64=3_000_000), **small), run(slots(FP16=1_000_000)), name="2.json")
        rows = {row["grid"][0]: row for row in self.report(first, second)["bottlenecks"]}
        self.assert_row(rows[1000], bound="memory", fp16_per_s=64e9, fp64_per_s=0, measured=2)
        self.assert_row(rows[10], bound="occupancy", fp64_per_s=96e9, flop_per_byte=0.96)

    def test_models_stay_apart(self):
        slow = TILE | {"model": "Slower GPU", "peaks": {"memory": 125 * 10**9, "l3": 10**12}}
        traces = self.trace(run(overview()), name="1.json"), self.trace(run(overview()), gpu=slow)
        bounds = {row["model"]: row["bound"] for row in self.report(*traces)["bottlenecks"]}
        self.assertEqual(bounds, {"Some GPU": "latency", "Slower GPU": "memory"})

    def test_launches_that_do_different_work_give_no_intensity(self):
        row = self.row(run(overview()), run(slots(FP32=10**6), us=100))
        self.assert_row(row, flop_per_s=32e10, flop_per_byte=None)

    def test_a_card_has_the_peaks_of_all_its_tiles(self):
        card = TILE | {"tile": None, "tiles": 2}
        self.assert_row(self.row(run(overview(memory=90)), gpu=card), bytes_percent=45)
        self.assert_row(self.row(run(overview(memory=90), tile=1), gpu=card), bytes_percent=90)

    def test_the_finding_is_ranked_by_what_it_could_save(self):
        runs = run(overview(memory=90), name="good"), run(overview(), name="bad")
        finding = self.report(self.trace(*runs))["findings"][0]
        self.assertEqual((finding["title"], finding["at_stake_ns"]), ("bad is bound by latency", 900_000))


class Families(CounterTest):
    def test_operations_for_each_slot_and_their_peaks(self):
        for family, kind, member, operations, peak in (
            ("max", "XMX_BF16", "matrix_bf16", 512, 512),
            ("max", "FP64", "fp64", 32, 32),
            ("battlemage", "XMX_FP16", "matrix_fp16", 512, 256),
            ("battlemage", "XMX_INT8", "matrix_int8", 1024, 512),
            ("alchemist", "XMX_FP16", "matrix_fp16", 128, 128),
            ("meteor_lake", "FP32", "fp32", 16, 16),
        ):
            row = self.row(run(slots(**{kind: 10**7})), gpu=TILE | {"family": family})
            self.assert_row(row, precision=member, flop_per_s=operations * 1e10, peak_flop_per_s=peak * 1e11)
        self.assert_row(self.row(run(slots(FP64=5)), gpu=BATTLEMAGE), flop_per_s=None, fp32_per_s=0)
        row = self.row(run(slots(FP32=1000, FP64=5)), gpu=BATTLEMAGE)
        self.assert_row(row, flop_per_s=32e6, fp64_per_s=None)
        self.assert_row(self.row(run(slots(FP32=9, FP64=5)), gpu=BATTLEMAGE), flop_percent=None)

    def test_battlemage_counts_requests_and_has_no_l3_peak(self):
        metrics = without(overview(), "L3_") | {"L3_READ": 15 * 10**6, "L3_WRITE": 10**6}
        metrics |= {"L3_HIT": 900, "L3_MISS": 100, "SLM_BANK_CONFLICT_COUNT": 7}
        metrics |= {"LOAD_STORE_CACHE_HIT": 1, "LOAD_STORE_CACHE_ACCESS": 4}
        row = self.row(run(metrics), gpu=BATTLEMAGE)
        self.assert_row(row, "VectorEngineProfile", bound="unknown", l3_bytes_per_s=1.024e12)
        self.assert_row(row, l3_hit_percent=90, l1_hit_percent=25, bank_conflicts=7)
        for busy, bound in (85, "cache"), (30, "latency"):
            row = self.row(run(metrics), run({"L3_OUTPUT_READY": busy}), gpu=BATTLEMAGE)
            self.assert_row(row, bound=bound, l3_percent=busy)

    def test_tiger_lake_has_names_of_its_own(self):
        metrics = {"EuActive": 9, "EuStall": 90, "EuThreadOccupancy": 95}
        metrics |= {"GtiReadThroughput": 6 * 10**8, "GtiWriteThroughput": 10**8}
        row = self.row(run(metrics), gpu=TILE | {"family": "tiger_lake"})
        self.assert_row(row, bound="memory", bytes_percent=70)

    def test_known_models_serve_a_trace_without_peaks(self):
        metrics = overview() | {"XVE_INST_EXECUTED_ALU1_ALL": 448 * 50_000}
        gpu = {"model": "Intel(R) Data Center GPU Max 1550", "tile": 1}
        row = self.row(run(metrics, grid=[448, 1, 1]), gpu=gpu)
        self.assert_row(row, peak_bytes_per_s=1055e9, possible_occupancy_percent=50)
        self.assert_row(self.row(run(metrics), gpu=gpu | {"tile": None}), peak_bytes_per_s=2110e9)
        row = self.row(run(metrics), run(slots(FP32=1)), gpu={"model": "Intel(R) Arc(TM) B580 Graphics"})
        self.assert_row(row, peak_bytes_per_s=456e9, peak_flop_per_s=14.592e12)


class GivenPeaks(CounterTest):
    def test_as_people_type_them(self):
        trace = self.trace(run(overview()), run(slots(XMX_BF16=1)))
        for options in (
            ["--peaks=memory=125GB/s,matrix_bf16=50TFLOP/s"],
            ["--peaks", " Memory = 0.125 tb/s ,, Matrix-BF16: 50000 GFLOPS\r\n"],
            ["--peaks=matrix bf16=5e1 TOPS", "--peaks=MEMORY=116.415GiB/s,"],
        ):
            (row,) = self.report(trace, *options)["bottlenecks"]
            self.assert_row(row, bound="memory", peak_bytes_per_s=125e9, peak_flop_per_s=50e12)

    def test_faults_are_named(self):
        trace = self.trace(run())
        for text, cause in {
            "memory=1055": "GB/s",
            "memory=1,05TB/s": "no commas",
            "memory=5TFLOP/s": "GB/s",
            "fp32=-3TFLOP/s": "above 0",
            "fp32=nanTFLOP/s": "above 0",
            "hbm=1TB/s": "memory, l3",
            "l3=1TB/s,l3=2TB/s": "two different",
            " , ": "at least one",
        }.items():
            for command in ("report", trace), ("diff", trace, trace):
                done = self.xputrace(*command, "--peaks", text)
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, " ".join(done.stderr.split()))


class Forms(CounterTest):
    def test_text_and_csv_have_what_json_has(self):
        trace = self.trace(run(overview(memory=80)), run(slots(FP32=5_000_000)))
        (row,) = self.report(trace)["bottlenecks"]
        text = " ".join(self.succeed("report", trace).stdout.split())
        for member in "evidence", "next_step", "figures":
            self.assertIn(row[member], text)
        self.assertIn("fp32 160 GFLOP/s (5%)", row["figures"])
        (line,) = csv.DictReader(
            self.succeed("report", trace, "--csv", "--table=bottlenecks").stdout.splitlines()
        )
        self.assertEqual(list(line), [*row, "simulated"])

    def test_shapes_that_share_a_bound_share_its_text(self):
        runs = [run(overview(occupancy=0.2), grid=[groups, 1, 1]) for groups in (1, 2, 3)]
        trace = self.trace(*runs, run(overview(memory=90)), runs[0] | {"name": "other"})
        text = self.succeed("report", trace, "--table=bottlenecks").stdout
        self.assertEqual((text.count(" occupancy "), text.count("Why:")), (4, 3))
        self.assertIn("and <1% of the thread slots", text)

    def test_flags_and_graphics_counters_are_left_out_unless_asked_for(self):
        others = {"IA_VERTEX": 3, "ReportLost": 0, "MidQueryC6": 0, "PsThreads": 1}
        whole = overview() | {"AvgGpuCoreFrequencyMHz": 1000}
        trace = self.trace(run(whole | others), run({"IA_VERTEX": 3}, name="named"))

        def shown(*options):
            return {
                (row["name"], row["metric"]): row["units"] for row in self.report(trace, *options)["metrics"]
            }

        self.assertEqual(set(shown()), {("k", name) for name in whole} | {("named", "IA_VERTEX")})
        self.assertEqual(set(shown("--all-metrics")) - set(shown()), {("k", name) for name in others})
        self.assertEqual((shown()["k", "L3_BYTE_READ"], shown()["k", "XVE_STALL"]), ("bytes", "percent"))


class Stalls(CounterTest):
    def test_stalls_add_up_over_devices_and_time_with_most_first(self):
        def samples(name, **args):
            return {
                "ph": "i",
                "cat": "gpu_stall",
                "name": name,
                "pid": FIRST_DEVICE_PID,
                "tid": 1,
                "args": args,
            }

        line = {"offset": 64, "file": "a.cpp", "line": 7}
        trace = self.trace(
            samples("k", device=0, **line, samples={"Active": 900, "SbidStall": 20, "SyncStall": 15}),
            samples("k", device=1, **line, samples={"SbidStall": 30}),
            samples("k", **line | {"file": "b.cpp"}, samples={"SbidStall": 5}),
            samples("unknown kernel", address="0xff00", samples={"NewStall": 30}),
        )
        rows = self.report(trace)["stalls"]
        self.assertEqual(
            [
                tuple(row[key] for key in ("reason", "offset", "address", "file", "line", "samples"))
                for row in rows
            ],
            [
                ("SbidStall", 64, None, "a.cpp", 7, 50),
                ("NewStall", None, "0xff00", None, None, 30),
                ("SyncStall", 64, None, "a.cpp", 7, 15),
                ("SbidStall", 64, None, "b.cpp", 7, 5),
            ],
        )
        self.assertRegex(self.succeed("report", trace).stdout, r"a\.cpp +7 +0x40 +15 +15\.0% .*at a barrier")


class Because(CounterTest):
    def diff(self, before, after):
        traces = self.trace(*before, name="before.json"), self.trace(*after, name="after.json")
        return json.loads(self.succeed("diff", "--json", *traces).stdout)

    def because(self, before, after):
        return self.diff(before, after)["kernels"][0]["because"]

    def test_more_traffic(self):
        before, after = (
            [run(overview(memory=80))],
            [run(overview(memory=80, l3=5, floats=2.5, us=2000), us=2000)],
        )
        self.assertEqual(self.because(before, after), "a run's memory traffic went from 800 MB to 1.60 GB.")
        self.assertEqual(self.because(after, before), "a run's memory traffic went from 1.60 GB to 800 MB.")
        changed = {row["metric"]: row["change_percent"] for row in self.diff(before, after)["metrics"]}
        self.assertEqual(changed["GPU_MEMORY_BYTE_READ"], 100)
        self.assertNotIn("L3_BYTE_READ", changed)
        text = self.succeed("diff", self.folder / "before.json", self.folder / "after.json").stdout
        self.assertIn("Because a run's memory traffic", text)

    def test_a_slower_clock_is_not_taken_for_more_work(self):
        throttled = overview(floats=90, memory=5, l3=5, us=2000) | {"GpuCoreClocks": 10**6}
        because = self.because([run(overview(floats=90))], [run(throttled, us=2000)])
        self.assertEqual(because, "the clock went from 1000 to 500 MHz.")

    def test_occupancy_and_spills(self):
        after = run(overview(memory=40, occupancy=20, us=2000), us=2000, spill_bytes=512)
        self.assertEqual(
            self.because([run(overview(memory=80))], [after]),
            "its spills went from 0 to 512 B; occupancy went from 90% to 20%; "
            "its bound went from memory to occupancy.",
        )

    def test_without_counters(self):
        self.assertEqual(self.because([run()], [run(), run()]), "its runs went from 1 to 2.")
        because = self.because([run()], [run(us=2000, grid=[2000, 1, 1])])
        self.assertEqual(because, "its work-items went from 64000 to 128000.")
        self.assertIsNone(self.because([run()], [run(us=2000)]))
        self.assertIsNone(self.because([run()], [run(spill_bytes=64)]))


class Simulated(AnalysisTest):
    def test_the_demo_ends_with_verdicts_against_the_peaks_in_its_trace(self):
        for preset, engines, bandwidth, scale in (
            ("default", 512, 1055 * 10**9, "occupancy"),
            ("bmg", 160, 456 * 10**9, "latency"),
        ):
            bounds = {
                "saxpy": "memory",
                "relax_grid": "cache",
                "scale": scale,
            }
            bounds["void demo::damp<float>(float*, float const*, float)"] = "compute"
            options = [
                f"--simulate={preset}",
                "--metrics=bottlenecks",
            ]
            trace = self.record(DEMO, name=f"{preset}.json", options=options)
            gpu = named(load(trace), "xputrace_device")[0]["args"]
            self.assertEqual((gpu["engines"], gpu["tiles"]), (engines, 1))
            self.assertEqual(
                (gpu["peaks"]["fp32"], gpu["peaks"]["memory"]), (engines * 512 * 10**8, bandwidth)
            )
            report = self.report(trace)
            self.assertEqual(by_name(report["bottlenecks"], "bound"), bounds)
            self.assertIn("not physical", " ".join(report["notes"]))


if __name__ == "__main__":
    unittest.main()
