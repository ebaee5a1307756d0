"""Each finding, with a program that provokes it and a near miss that must not."""

import unittest

from traces import AnalysisTest, call, kernel


def launches(count, duration, period, waits=False, per_call=1):
    events = []
    for i in range(count):
        if i % per_call == 0:
            events.append(call("zeCommandListAppendLaunchKernel", period * i, correlation=i))
        events.append(kernel("k", period * i + 2, duration, correlation=i - i % per_call, since_submit=2))
        if waits:
            events.append(call("zeEventHostSynchronize", period * i + 1, duration + 1))
    return events


class Findings(AnalysisTest):
    def found(self, *paths):
        return {finding["id"]: finding for finding in self.report(*paths)["findings"]}

    def test_launch_bound(self):
        (finding,) = self.found(self.write(launches(200, 2, 10))).values()
        self.assertEqual((finding["id"], finding["at_stake_ns"]), ("launch_bound", 199 * 8000))
        self.assertIn("2.00 us on average, with gaps of 8.00 us", finding["evidence"])
        self.assertIn("replay", finding["next_step"])

    def test_replayed_kernels_are_not_told_to_replay(self):
        self.assertNotIn(
            "replay", self.found(self.write(launches(200, 2, 10, per_call=50)))["launch_bound"]["next_step"]
        )

    def test_long_kernels_rare_launches_and_few_launches_are_not_launch_bound(self):
        for events in launches(200, 100, 108), launches(200, 2, 5000), launches(20, 2, 10):
            self.assertNotIn("launch_bound", self.found(self.write(events)))

    def test_wait_after_every_launch(self):
        (finding,) = self.found(self.write(launches(100, 20, 30, waits=True))).values()
        self.assertEqual((finding["id"], finding["at_stake_ns"]), ("wait_after_launch", 99 * 10_000))
        self.assertIn("100 waits", finding["evidence"])

    def test_waits_that_are_rare_or_cheap_are_not_found(self):
        self.assertEqual(self.found(self.write(launches(100, 5000, 5010, waits=True))), {})

    def test_small_copies(self):
        def found(count, size):
            copies = [
                kernel("Memcpy HtoD (Pinned -> Device)", 10 * i, 2, category="gpu_memcpy", bytes=size)
                for i in range(count)
            ]
            return self.found(self.write(copies))

        self.assertEqual(found(50, 65536)["small_copies"]["at_stake_ns"], 492_000)
        self.assertEqual((found(49, 65536), found(50, 65537)), ({}, {}))

    def test_repeated_allocation(self):
        def found(*functions):
            calls = [
                call(name, 100 * i + 50 + 20 * k, 20) for i in range(6) for k, name in enumerate(functions)
            ]
            return self.found(self.write([*calls, *(kernel("k", 100 * i, 50) for i in range(7))]))

        self.assertEqual(
            found("zeMemFree", "zeMemAllocDevice")["repeated_allocation"]["at_stake_ns"], 240_000
        )
        self.assertEqual(found("zeMemAllocDevice", "zeMemAllocDevice"), {})

    def test_register_spills(self):
        found = self.found(
            self.write([kernel("heavy", 0, 50, spill_bytes=2048), kernel("light", 200, 50, spill_bytes=0)])
        )
        self.assertIn("heavy spills 2.00 KiB", found["register_spills"]["evidence"])
        self.assertEqual(
            self.found(self.write([kernel("heavy", 0, 1, spill_bytes=2048), kernel("light", 200, 5000)])), {}
        )

    def test_only_the_same_spirv_is_a_repeat(self):
        def found(**differences):
            usual = {"format": "ZE_MODULE_FORMAT_IL_SPIRV", "inputSize": 100, "input_hash": "0x1"}
            descriptors = [usual | {key: make(i) for key, make in differences.items()} for i in range(5)]
            return list(self.found(self.write([call("zeModuleCreate", 0, desc=d) for d in descriptors])))

        self.assertEqual(found(), ["repeated_compilation"])
        self.assertEqual(found(input_hash=lambda i: hex(i + 1)), ["compilation"])
        self.assertEqual(found(input_hash=lambda i: None), ["compilation"])
        self.assertEqual(found(pBuildFlags=lambda i: f"-DN={i}"), ["compilation"])
        self.assertEqual(found(pConstants=lambda i: {"numConstants": 1}), ["compilation"])
        self.assertEqual(found(format=lambda i: "ZE_MODULE_FORMAT_NATIVE"), [])

    def job(self, name, late_us, work_us=(2000,) * 4, **args):
        """Each step is a kernel and then a collective, which ends for all once the last rank is in it."""
        for rank, (late, work) in enumerate(zip(late_us, work_us)):
            events = []
            period = max(map(sum, zip(late_us, work_us))) + 500
            for start in range(0, 5 * period, period):
                events.append(kernel("forward", start + late, work))
                events.append(kernel(name, start + late + work, period - late - work, **args))
            self.write(events, f"job/{rank}.json", rank=rank)
        return self.found("job").get("straggler")

    def test_the_straggler_is_the_rank_that_the_others_wait_for(self):
        for name in "oneccl_allreduce_kernel", "ReduceScatterKernel<float>", "void ccl::ring<2>(int)":
            finding = self.job(name, [0, 8000, 3000])
            self.assertEqual((finding["ranks"], finding["at_stake_ns"]), ([1], 5 * 5000 * 1000))
            self.assertIn("Rank 1 on", finding["evidence"])
        self.assertEqual(self.job("unnamed", [0, 8000, 3000], range="all_reduce")["ranks"], [1])
        self.assertEqual(self.job("all_gather", [0, 0, 0], [2000, 2000, 6000])["ranks"], [2])
        self.assertEqual(sorted(self.job("all_gather", [8000, 0, 0, 8100])["ranks"]), [0, 3])

    def test_ranks_that_arrive_together_have_no_straggler(self):
        self.assertIsNone(self.job("allreduce", [0, 50, 100]))

    def test_a_kernel_that_only_sounds_like_a_collective_is_work(self):
        self.assertEqual(self.job("small_reduce", [0, 8000, 3000])["ranks"], [0])

    def test_a_rank_with_more_work_straggles(self):
        def found(*work_us):
            for rank, us in enumerate(work_us):
                self.write([kernel("k", 0, us)], f"job/{rank}.json", rank=rank)
            return self.found("job")

        self.assertIn("Rank 2 on", found(8000, 8000, 16000, 8000)["straggler"]["evidence"])
        self.assertEqual(found(8000, 8400, 8800, 400), {})

    def test_findings_are_ranked_by_the_time_at_stake(self):
        copy = kernel(
            "Memcpy HtoD (Pageable -> Device)", 2000, 5000, device=2, category="gpu_memcpy", bytes=1 << 24
        )
        found = self.found(
            self.write([*launches(200, 2, 10), copy, kernel("s", 7000, 500, device=1, spill_bytes=8)])
        )
        self.assertEqual(list(found), ["unpinned_copies", "launch_bound", "register_spills"])


if __name__ == "__main__":
    unittest.main()
