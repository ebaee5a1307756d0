"""The verdict, the breakdown, the critical path and the steps, on traces whose answers are known."""

import unittest

from traces import AnalysisTest, as_text, by_name, call, device, header, host_slice, kernel, summary

LAUNCH, WAIT = "zeCommandListAppendLaunchKernel", "zeEventHostSynchronize"


def copy(start, duration, memory="Pageable", **args):
    name = f"Memcpy HtoD ({memory} -> Device)"
    return kernel(name, start, duration, category="gpu_memcpy", **{"bytes": 1 << 24} | args)


def microseconds(rows, name, member):
    return {row[name]: row[member] / 1000 for row in rows if row[member]}


class Breakdown(AnalysisTest):
    def stakes(self, *paths):
        return microseconds(self.report(*paths)["findings"], "id", "at_stake_ns")

    def job(self, *ranks):
        for rank, events in enumerate(ranks):
            self.write(events, f"job/{rank}.json", rank=rank)
        return "job"

    def test_the_parts_add_up_in_any_order_of_events(self):
        events = [
            call("zeInit", 0, 100),
            call("zeModuleCreate", 100, 2000),
            copy(2100, 500, "Pinned"),
            kernel("k", 2400, 1000),
            host_slice("overhead", "held", 3500, 50),
            call(LAUNCH, 4000, 10, correlation=1),
            kernel("k", 4030, 970, correlation=1, since_submit=30),
            call(WAIT, 4010, 1000),
            call("zeMemFree", 5100, 100),
        ]
        expected = {"startup": 100, "compiling": 2000, "device": 1970, "copies": 300, "waiting": 20}
        for ordered in events, events[::-1]:
            report = self.report(self.write(ordered))
            self.assertEqual(report["elapsed_ns"], 5_200_000)
            self.assertEqual(
                microseconds(report["breakdown"], "name", "total_ns"),
                expected | {"host": 560, "tracer": 50, "shutdown": 200},
            )

    def test_a_blocking_copy_is_a_wait(self):
        for blocks, part in (True, "waiting"), (False, "host"):
            events = [
                call("clEnqueueNDRangeKernel", 0, 1, correlation=1),
                kernel("k", 1, 99, correlation=1, since_submit=1),
                call("clEnqueueReadBuffer", 10, 890, blocking_read=blocks, correlation=2, call_site="get"),
                kernel("k", 900, 100),
            ]
            report = self.report(self.write(events))
            self.assertEqual(microseconds(report["breakdown"], "name", "total_ns")[part], 800)
            self.assertEqual([row["after_launch"] for row in report["waits"]], [1] * blocks)

    def test_text_and_json_open_with_the_verdict(self):
        trace = self.write([kernel("a", 0, 100), kernel("b", 1000, 100, range="solve", source="x.cpp:7")])
        self.assertEqual(list(self.report(trace))[0], "verdict")
        self.assertRegex(
            " ".join(self.output("report", trace).split()),
            r"^Verdict: The device waits for the host \(before b, in range solve, at x.cpp:7\). "
            r"A fix could save up to 900 us, 82% .* "
            r"Device work 200 us 18.2% #+ Host between launches 900 us 81.8% #+ Findings",
        )

    def test_a_cost_under_five_percent_is_no_finding(self):
        def report(gap):
            return self.report(self.write([kernel("k", 0, 5000), kernel("k", 5000 + gap, 5000 - gap)]))

        self.assertEqual(len(report(500)["findings"]), 1)
        self.assertEqual(report(499)["findings"], [])
        self.assertRegex(report(499)["verdict"], "^No avoidable cost .* device work, at 95%. k takes 100%")

    def test_a_gap_names_what_the_host_was_in(self):
        events = [
            *(kernel("k", start, 100) for start in (0, 1000, 3000)),
            call("zeEventPoolCreate", 200, 700),
            host_slice("user_annotation", "read", 1200, 1700),
            host_slice("user_annotation", "all", 0, 3100),
        ]
        gaps = self.report(self.write(events))["gaps"]
        self.assertEqual(
            [(gap["at_ns"], gap["duration_ns"], gap["host_in"], gap["range"]) for gap in gaps],
            [(1_100_000, 1_900_000, "its own code", "read"), (100_000, 900_000, "zeEventPoolCreate", "all")],
        )

    def test_host_work_beside_a_build_may_be_a_compiler(self):
        def evidence(*events):
            trace = self.write([kernel("k", 0, 100), *events, kernel("k", 9000, 100)])
            return self.report(trace)["findings"][0]["evidence"]

        self.assertIn("Triton", evidence(call("zeModuleCreate", 8800, 100)))
        self.assertNotIn("Triton", evidence())

    def test_what_a_kernel_hides_is_not_at_stake(self):
        events = [
            kernel("k", 0, 1000),
            call("zeModuleCreate", 100, 800),
            copy(100, 800),
            call(WAIT, 900, 100),
        ]
        self.assertEqual(self.stakes(self.write(events)), {})

    def test_a_copy_is_at_stake_only_while_the_host_waits(self):
        def stakes(waited):
            events = [copy(0, 1000), call(WAIT, 1000 - waited, waited), kernel("k", 1050, 950)]
            return self.stakes(self.write([*events, call(WAIT, 1050, 960)]))

        # The gap behind the copy is at stake too.
        self.assertEqual(stakes(1000), {"unpinned_copies": 1050})
        self.assertEqual(stakes(300), {"unpinned_copies": 350})
        self.assertEqual(stakes(0), {})

    def test_kernels_that_the_host_never_waits_for_are_not_worth_tuning(self):
        events = [*(kernel("k", 100 * i, 97) for i in range(9)), call(WAIT, 900, 1)]
        self.assertIn("would not shorten", self.report(self.write(events))["verdict"])

    def test_time_between_polls_is_the_hosts_but_may_be_a_wait_for_kernels(self):
        def report(kernel_length):
            polls = {"result": "ZE_RESULT_NOT_READY", "count": 90, "in_calls_ns": 9000, "away_ns": 8900_000}
            events = [kernel("k", 0, kernel_length), call("zeEventQueryStatus", 100, 9000, **polls)]
            return self.report(self.write([*events, kernel("k", 9100, 100), call(WAIT, 9200, 1)]))

        self.assertEqual(microseconds(report(100)["findings"], "id", "at_stake_ns"), {"host_bound": 8900})
        self.assertNotIn("would not shorten", report(9090)["verdict"])

    def test_a_range_does_not_stretch_the_elapsed_time_over_the_first_and_last_pause(self):
        events = [
            host_slice("user_annotation", "main", 0, 90000),
            host_slice("xputrace_gap", "xputrace: recording begins", 40000, 0),
            host_slice("xputrace_gap", "xputrace: pausing", 40100, 0),
            host_slice("xputrace_gap", "xputrace: paused", 40100, 400),
            host_slice("xputrace_gap", "xputrace: pausing", 40800, 0),
            kernel("k", 40000, 100),
            kernel("k", 40700, 300),
        ]
        parts = microseconds(self.report(self.write(events))["breakdown"], "name", "total_ns")
        self.assertEqual(parts, {"device": 400, "unrecorded": 400, "host": 200})

    def test_work_that_starts_once_the_host_waits_was_held_back_by_the_host(self):
        def report(wait_start, launch="clEnqueueNDRangeKernel", behind="clSetKernelArg"):
            events = [kernel("k", 0, 100)]
            for step in range(1000, 100_000, 10_000):
                events += [call(launch, step, 1), call(behind, step + 1, 1)]
                events += [call("clFinish", step + wait_start, 9200 - wait_start)]
                events += [kernel("k", step + 9050, 100, since_submit=9050)]
            return self.report(self.write(events))

        def stake(report):
            return microseconds(report["findings"], "id", "at_stake_ns")["host_bound"]

        self.assertEqual(stake(report(9000)), 9 * 800 + 900 + 10 * 8998)
        self.assertIn("clFlush", report(9000)["findings"][0]["evidence"])
        for other in report(10), report(9000, launch=LAUNCH), report(9000, behind="clFlush"):
            self.assertEqual(stake(other), 9 * 800 + 900)
            self.assertIn("slow to start", other["verdict"])

    def test_one_slow_launch_is_not_the_fault_of_the_waits(self):
        events = [kernel("k", 0, 100), call(LAUNCH, 100, 50_000)]
        for start in range(50_100, 150_100, 1000):
            events += [call(LAUNCH, start, 5), call(WAIT, start + 5, 990), kernel("k", start + 5, 985)]
        (finding,) = self.report(self.write(events))["findings"]
        self.assertEqual((finding["id"], finding["at_stake_ns"]), ("host_bound", 50_000_000))
        self.assertIn(f"50.0 ms in {LAUNCH}. Such a call is slow", finding["evidence"])

    def test_slow_launches_with_shared_memory_are_taken_for_its_migration(self):
        def stakes(allocation, size):
            events = [call(allocation, 0, 1, size=size, pptr="0x10"), kernel("k", 1, 99)]
            for start in range(100, 60_100, 1000):
                events += [call(LAUNCH, start, 500), call(WAIT, start + 500, 500)]
                events += [kernel("k", start + 500, 500)]
            return self.stakes(self.write(events))

        self.assertEqual(stakes("zeMemAllocShared", 1 << 20), {"shared_memory": 30_000})
        for other in ("zeMemAllocShared", 8192), ("zeMemAllocDevice", 1 << 20):
            self.assertEqual(stakes(*other), {"launch_bound": 30_000})

    def test_a_process_that_is_killed_before_any_work_gets_no_advice(self):
        events = [header(), call("zeModuleCreate", 0, 1000), summary(ending="was killed by SIGABRT")]
        (self.folder / "killed.json").write_text(as_text(events))
        report = self.report("killed.json")
        self.assertRegex(
            report["verdict"], r"^The run is not whole: \w.* was killed by SIGABRT. No device work"
        )
        self.assertEqual(report["findings"], [])

    def test_work_behind_a_host_function_waits_for_the_host(self):
        def report(count):
            events = [kernel("k", 0, 10), call(WAIT, 200, 59_810)]
            for i in range(60):
                events += [call("zeCommandListAppendHostFunction", 2 * i, 1)] * (i < count)
                events += [call(LAUNCH, 2 * i + 1, 1)]
                events += [kernel("k", 1000 * (i + 1), 10, since_submit=999 + 998 * i)]
            return self.report(self.write(events))

        (finding,) = report(60)["findings"]
        self.assertEqual((finding["id"], round(finding["percent"])), ("host_bound", 99))
        self.assertIn("host functions", finding["evidence"])
        self.assertIn("slow to start", report(1)["verdict"])

    def test_a_device_that_a_runtime_only_tries_out_is_not_meant_to_get_work(self):
        def found(size):
            events = [
                device(0, "0000:01:00.0"),
                device(1, "0000:02:00.0"),
                kernel("k", 10, 1000),
                call(WAIT, 10, 1000),
            ]
            events += [call("zeMemAllocDevice", 0, 1, size=1 << 20, pptr="0x100", hDevice="0x1")]
            events += [call("zeMemAllocDevice", 1, 1, size=size, pptr="0x200", hDevice="0x2")]
            return list(self.stakes(self.write(events)))

        self.assertEqual((found(1), found(1 << 20)), ([], ["unused_devices"]))

    def test_one_long_delay_of_the_first_kernel_is_no_gap_between_launches(self):
        events = [call(LAUNCH, 10 * i, 5, correlation=i) for i in range(60)]
        events += [kernel("k", 200_000 + 2001 * i, 2000, since_submit=200_000 + 1991 * i) for i in range(60)]
        self.assertEqual(self.stakes(self.write(events)), {})

    def test_start_up_ends_where_work_is_queued_for_long(self):
        events = [call("clGetPlatformIDs", 0, 500), call("clFinish", 900_000, 200)]
        events.append(call("clEnqueueNDRangeKernel", 1000, 1))
        events.append(kernel("k", 900_050, 100, since_submit=899_050))
        parts = microseconds(self.report(self.write(events))["breakdown"], "name", "total_ns")
        self.assertEqual((parts["startup"], parts["host"]), (1000, 899_000))

    def test_a_note_tells_where_recording_calls_takes_much_of_the_time(self):
        for count, is_told in (1_000_000, True), (200_000, False):
            polls = {"result": "ZE_RESULT_NOT_READY", "count": count, "in_calls_ns": 50_000_000}
            report = self.report(self.write([call("zeEventQueryStatus", 0, 100_000, **polls)]))
            self.assertEqual("recording them takes 20.0 ms" in " ".join(report["notes"]), is_told)

    def test_work_that_waits_for_the_hosts_event_is_the_hosts_time(self):
        def stakes(launch, **args):
            held = kernel("k", 2000, 100, correlation=1, since_submit=1990, **args)
            return self.stakes(self.write([kernel("k", 0, 100, kernel_id=1), launch, held]))

        for launch in (
            call(LAUNCH, 10, correlation=1, numWaitEvents=1),
            call("clEnqueueNDRangeKernel", 10, correlation=1, num_events_in_wait_list=1),
        ):
            self.assertEqual(stakes(launch), {"host_bound": 1900})
            self.assertEqual(stakes(launch, waited_for=[1]), {})

    def test_host_time_before_a_range_is_not_in_it(self):
        def range_of_finding(range_start):
            work = [kernel("k", 0, 100), kernel("k", 2000, 100, range="solve")]
            solve = host_slice("user_annotation", "solve", range_start, 2100 - range_start)
            finding = self.report(self.write([*work, solve]))["findings"][0]
            return finding["id"], finding["range"], "in range" in finding["evidence"]

        self.assertEqual(range_of_finding(1990), ("host_bound", None, False))
        self.assertEqual(range_of_finding(110), ("host_bound", "solve", True))

    def test_a_job_gains_only_what_its_slowest_rank_does(self):
        compiling = [call("zeModuleCreate", 0, 3000), kernel("k", 3000, 6000)]
        self.assertEqual(self.stakes(self.job(compiling, compiling)), {"compilation": 3000})
        busy = [kernel("k", 0, 7000), call(WAIT, 0, 8000)]
        self.assertEqual(self.stakes(self.job(compiling, busy)), {"compilation": 1000})

    def test_ranks_that_wait_for_another_are_not_host_bound(self):
        waiting = [kernel("k", 0, 1000), kernel("k", 9000, 1000)]
        report = self.report(self.job(waiting, [*waiting, call("zeModuleCreate", 1000, 8000)], waiting))
        (finding,) = report["findings"]
        self.assertEqual(
            (finding["id"], finding["ranks"], report["paced_by"]), ("compilation", [1], "rank 1")
        )

    def test_twelve_ranks_on_one_tile(self):
        seen = [device(index, f"0000:{index:02x}:00.0") for index in range(12)]
        job = self.job(*[[*seen, kernel("k", 0, 12000)]] * 12)
        self.assertIn("12 processes and 1 device ", self.output("report", job))
        self.assertEqual(self.stakes(job), {"shared_device": 11000})

    def test_ranks_that_take_turns_on_a_device_lose_their_time_in_the_queue(self):
        def rank(offset, queued):
            runs = [kernel("k", 2000 * i + offset, 1000, since_submit=queued * (i > 0)) for i in range(4)]
            return [device(0, "0000:18:00.0"), *runs]

        self.assertEqual(self.stakes(self.job(rank(0, 1000), rank(1000, 1000))), {"shared_device": 3000})
        self.assertNotIn("shared_device", self.stakes(self.job(rank(0, 0), rank(1000, 0))))

    def test_sharing_is_not_blamed_on_waits_or_on_a_straggler(self):
        def turns(offset):
            events = [device(0, "0000:18:00.0")]
            for start in range(offset, 120_000, 2000):
                events += [call(LAUNCH, start, correlation=start), call(WAIT, start + 1, 1999)]
                events.append(kernel("k", start + 1000, 1000, correlation=start, since_submit=1000))
            return events

        self.assertEqual(list(self.stakes(self.job(turns(0), turns(1000)))), ["shared_device"])
        ranks = [
            [device(0, pci), kernel("k", 0, us)] for pci, us in zip("aabcd", [8000, 8000, 4000, 4000, 4000])
        ]
        self.assertEqual(self.stakes(self.job(*ranks)), {"shared_device": 4000})

    def test_sharing_that_costs_little_is_a_note(self):
        rank = [device(0, "0000:18:00.0"), call("zeInit", 0, 9000), kernel("k", 9000, 100)]
        report = self.report(self.job(rank, rank))
        self.assertEqual(report["findings"], [])
        self.assertIn("2 processes work on node 0000:18:00.0 at once", report["notes"][0])

    def steps(self, events):
        rows = self.report(self.write(events))["steps"]
        return by_name(rows, "source"), [(row["phase"], row["count"], row["total_ns"] / 1000) for row in rows]

    def test_steps_from_the_kernels_rhythm(self):
        starts = [0, 5000, *range(7000, 15000, 1000)]
        layers = [kernel("layer", start + 100 * i, 90) for start in starts for i in range(1, 4)]
        self.assertEqual(
            self.steps([*layers, *(kernel("embed", start, 50) for start in starts)]),
            ({"embed": "kernel"}, [("warm-up", 2, 7000), ("steady", 8, 7390)]),
        )

    def test_steps_from_numbered_ranges(self):
        events = [host_slice("user_annotation", "epoch", 4000 * i, 4000) for i in range(3)]
        for i in range(12):
            events += [host_slice("user_annotation", f"Step#{i}", 1000 * i, 900), kernel("k", 1000 * i, 500)]
        self.assertEqual(self.steps(events), ({"Step": "range"}, [("steady", 12, 11900)]))

    def test_kernels_without_a_rhythm_are_no_steps(self):
        self.assertEqual(self.steps([kernel("k", 3**i, 1) for i in range(9)]), ({}, []))


if __name__ == "__main__":
    unittest.main()
