"""Energy from the sensors, and sampled counters for each kernel and range."""

import re
import unittest

from traces import (
    DEMO,
    FIRST_DEVICE_PID,
    AnalysisTest,
    as_text,
    by_name,
    call,
    counter,
    device,
    header,
    host_slice,
    kernel,
    load,
    metadata,
    named,
    summary,
)

SECOND = 10**6


def power(watts, start, end, name="Sensor", index=0):
    """Ten readings a second, between times in seconds."""
    ticks = range(round(10 * start), round(10 * end))
    return [counter(name, tick * SECOND // 10, {"power (W)": watts}, index) for tick in ticks]


def traced(start, end):
    return call("zeInit", start * SECOND, (end - start) * SECOND)


def in_range(name, start, end):
    return host_slice("user_annotation", name, start * SECOND, (end - start) * SECOND)


class Energy(AnalysisTest):
    def assert_rows(self, rows, keys, wanted):
        rounded = {row["name"]: tuple(round(row[key], 3) for key in keys) for row in rows}
        self.assertEqual(rounded, wanted)

    def test_the_run_its_devices_and_its_nested_ranges(self):
        events = [device(0, "a"), device(1, "b"), traced(0, 4), in_range("inner", 1.5, 2.5)]
        events += power(100, 0, 2) + power(300, 2, 4) + power(50, 0, 4, index=1) + [in_range("all", 0, 4)]
        report = self.report(trace := self.write(events))
        self.assert_rows(
            report["energy"],
            ["joules", "mean_watts", "measured_percent"],
            {"whole run": (1000, 250, 100), "node a": (800, 200, 100), "node b": (200, 50, 100)},
        )
        self.assert_rows(
            report["range_energy"],
            ["joules", "percent", "measured_percent"],
            {"all": (1000, 100, 100), "inner": (250, 25, 100)},
        )
        self.assertRegex(self.output("report", trace), r"whole run +run +1000 +250 ")

    def test_a_card_counts_once_for_all_its_tiles_and_ranks(self):
        for rank, (start, end) in enumerate([(0, 3), (1, 4), (1, 2)]):
            events = [device(0, "a", tile=rank % 2), traced(start, end), in_range("step", start, end)]
            events += power(100, start, end) + power(250, start, end, "Card sensor")
            self.write(events, f"job/{rank}.json", rank=rank)
        self.write([device(0, "a"), traced(0, 1), *power(7, 0, 1)], "job/3.json", rank=3, host="other")
        report = self.report("job")
        wanted = {"whole run": 1007, "node a": 1000, "node a tile 0": 300, "node a tile 1": 300, "other a": 7}
        self.assert_rows(
            report["energy"], ["joules", "measured_percent"], {name: (j, 100) for name, j in wanted.items()}
        )
        self.assert_rows(report["range_energy"], ["joules"], {"step": (1000,)})

    def test_tiles_add_up_where_their_card_has_no_sensor(self):
        events = [device(0, "a"), traced(0, 1), *power(10, 0, 1, "Tile 0 Sensor")]
        report = self.report(self.write(events + power(20, 0, 1, "Tile 1 Sensor")))
        wanted = {"whole run": (30,), "node a tile 0": (10,), "node a tile 1": (20,)}
        self.assert_rows(report["energy"], ["joules"], wanted)

    def test_failed_readings_pauses_and_an_early_end_are_not_guessed(self):
        marks = [counter("Sensor", at * SECOND, {"power missing": value}) for at, value in [(1, 1), (1.2, 0)]]
        events = [device(0, "a"), traced(0, 10), in_range("all", 0, 10), *power(100, 0, 1), *marks]
        report = self.report(self.write(events + power(100, 1.2, 2.2) + power(100, 5, 6)))
        keys = ["joules", "measured_percent"]
        self.assert_rows(report["energy"], keys, {"whole run": (300, 30), "node a": (300, 30)})
        self.assert_rows(report["range_energy"], keys, {"all": (300, 30)})

    def test_a_range_may_span_more_readings_than_are_kept(self):
        events = [device(0, "a"), *power(100, 0, 700), *power(200, 700, 1400), in_range("late", 350, 1400)]
        self.assert_rows(self.report(self.write(events))["range_energy"], ["joules"], {"late": (175000,)})

    def test_the_tracers_own_tracks_are_understood(self):
        options = ["--sensors=power", "--sensor-interval=10ms", "--sample=ComputeBasic"]
        env = {"XPUTRACE_SIM_CARD_POWER": "1", "XPUTRACE_SIM_NS_PER_GROUP": "60000"}
        trace = self.record(DEMO, options=options, env=env)
        report = self.report(trace)
        self.assertEqual([row["kind"] for row in report["energy"]], ["run", "card", "card"])
        for card in report["energy"][1:]:
            self.assertTrue(240 < card["mean_watts"] < 670, card)
        metric = next(row["metric"] for row in report["samples"] if row["rule"] == "sum" and row["value"])
        rows = [row for row in report["samples"] if (row["metric"], row["kind"]) == (metric, "kernel")]
        values = [event["args"].get(metric, 0) for event in named(load(trace), "ComputeBasic")]
        self.assertEqual(sum(row["value"] for row in rows), sum(values))


RULES = {"BYTES": "sum", "ACTIVE": "mean", "FLAG": "greatest"}
LEGEND = metadata(
    "xputrace_metric_group",
    FIRST_DEVICE_PID,
    group="G",
    metrics={name: {"units": "u", "over_launches": rule} for name, rule in RULES.items()},
)


def samples(values, name="G", index=0):
    """One a millisecond."""
    return [
        counter(name, 1000 * i, {"GpuTime": 10**6, "BYTES": value, "ACTIVE": value, "FLAG": value}, index)
        for i, value in enumerate(values)
        if value is not None
    ]


class Samples(AnalysisTest):
    def table(self, events, metric, *keys, kind="kernel"):
        rows = self.report(self.write([LEGEND, *events]))["samples"]
        return by_name([row for row in rows if (row["metric"], row["kind"]) == (metric, kind)], *keys)

    def test_each_metric_adds_up_by_its_rule_and_shared_intervals_go_to_nobody(self):
        work = [kernel("a", 0, 2500, range="r"), kernel("b", 2500, 1750, range="r"), kernel("c", 5000, 100)]
        values = samples([10, 30, 7, 50, 8, 2, 1])
        for events in work + values, values + work:
            self.assertEqual(
                self.table(events, "BYTES", "value", "per_s", "sampled_percent"),
                {
                    "a": (40, 20000, 80),
                    "b": (58, 46400, 71.4285714285714),
                    "c": (2, 20000, 100),
                    "(several)": (7, None, None),
                    "(idle)": (1, None, None),
                },
            )
        means = {"a": 20, "b": 50, "c": None, "(several)": 7, "(idle)": 1}
        self.assertEqual(self.table(events, "ACTIVE", "value"), means)
        self.assertEqual(self.table(events, "FLAG", "value")["a"], 30)
        self.assertEqual(
            self.table(events, "BYTES", "value", kind="range"), {"r": 105, "(no range)": 2, "(idle)": 1}
        )

    def test_after_a_pause_only_intervals_that_the_work_fills_are_its_own(self):
        stalls = [
            host_slice("gpu_stall", name, 0, 0, offset=0, samples={"SendStall": 1}) | {"ph": "i"}
            for name in "ab"
        ]
        events = [
            header(),
            LEGEND,
            kernel("a", 0, 2500),
            *samples([10, 30, 7, 50]),
            *stalls,
            summary(paused=True),
        ]
        (self.folder / "paused.json").write_text(as_text(events))
        report = self.report("paused.json")
        self.assertEqual([row["name"] for row in report["stalls"]], ["a"])
        rows = report["samples"]
        values = {row["name"]: row["value"] for row in rows if row["metric"] == "BYTES"}
        self.assertEqual(values, {"a": 40, "(not recorded)": 57})

    def test_intervals_before_the_first_pause_are_as_in_a_run_without_one(self):
        pause = host_slice("xputrace_gap", "xputrace: pausing", 2000, 0)
        events = [header(), LEGEND, kernel("a", 0, 500), kernel("a", 2000, 500), pause, *samples([10, 1, 7])]
        (self.folder / "killed.json").write_text(as_text(events))
        report = self.report("killed.json")
        values = {row["name"]: row["value"] for row in report["samples"] if row["metric"] == "BYTES"}
        self.assertEqual(values, {"a": 10, "(idle)": 1, "(not recorded)": 7})
        self.assertTrue(report["excerpt"])

    def test_a_copy_shares_the_interval_and_another_device_does_not(self):
        work = [
            kernel("a", 0, 2000),
            kernel("copy", 1000, 500, category="gpu_memcpy"),
            kernel("b", 0, 2000, 1),
        ]
        self.assertEqual(self.table(work + samples([1, 2]), "BYTES", "value"), {"a": 1, "(several)": 2})

    def test_a_kernel_over_a_card_has_all_its_tiles(self):
        work = [
            kernel("both", 0, 1000),
            kernel("first", 1000, 1000, tile=0),
            kernel("second", 1000, 1000, tile=1),
        ]
        events = work + samples([1, 2], "Tile 0 G") + samples([4, 8], "Tile 1 G")
        self.assertEqual(
            self.table(events, "BYTES", "value", "per_s", "sampled_percent"),
            {"both": (5, 5000, 100), "first": (2, 2000, 100), "second": (8, 8000, 100)},
        )

    def test_every_format_gives_the_same_tables_and_plots(self):
        events = [metadata("process_name", FIRST_DEVICE_PID, name="GPU"), device(0, "a"), LEGEND]
        events += [
            kernel("a", 0, 2500, range="r"),
            *samples([1, 2, 4, 8]),
            *power(5, 0, 1),
            in_range("r", 0, 1),
        ]

        def results(path):
            report, page = self.report(path), self.output("report", "--html", path)
            plots = re.search(r'(?s)id="tracks".*?</section>', page)[0]
            return [report[table] for table in ("samples", "energy", "range_energy")] + [plots]

        wanted = results(trace := self.write(events))
        self.assertTrue(all(wanted))
        for name in "perfetto", "summary":
            self.succeed("export", f"--format={name}", trace, f"--output={name}")
            self.assertEqual(results(name), wanted)

    def test_dropped_samples_are_not_guessed(self):
        events = [kernel("a", 0, 4000), *samples([1, None, None, 1])]
        self.assertEqual(self.table(events, "BYTES", "value", "sampled_percent"), {"a": (2, 50)})

    def test_more_work_than_is_held_loses_no_interval(self):
        events, values = [], samples([1] * 1400)
        for ms in range(1400):
            events += [kernel("ab"[ms % 2], 1000 * ms + 20 * i, 19) for i in range(50)] + [values[ms]]
        self.assertEqual(self.table(events, "BYTES", "value"), {"a": 700, "b": 700})


if __name__ == "__main__":
    unittest.main()
