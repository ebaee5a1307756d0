"""Who waits for whom, and the arrows and clocks of a merge."""

import json
import random
import unittest
from collections import defaultdict

from jobs import LATENCY, Job, JobTest, halos_in_parts, stepped
from traces import TRACE_PROCESSOR, by_name, kernel, load, of, query, summary

US = 1000
CLOCKS = [(0, 0), (7000, 0.01), (-1500, -0.004), (-30000, 0.002), (900, 0), (3000, -0.01)]


def blocking_ring(job):
    for rank in job.ranks:
        job.message(rank, (rank + 1) % len(job.ranks))


PATTERNS = {"allreduce": Job.collective, "halo": Job.halo, "polls": lambda job: job.halo(polls=True)}


def column(report, key):
    return [row[key] for row in report["communication"]]


class Findings(JobTest):
    def assert_late(self, report, ranks, at_stake_us=None):
        finding = report["findings"][0]
        self.assertEqual((finding["id"], finding["ranks"]), ("communication", ranks))
        if at_stake_us:
            self.assertAlmostEqual(finding["at_stake_ns"], at_stake_us * US, delta=at_stake_us * US / 10)
        return finding

    def assert_nobody_late(self, report):
        self.assertEqual([finding for finding in report["findings"] if "ranks" in finding], [])

    def test_a_rank_that_is_late_on_the_host_is_the_first_finding_with_its_range(self):
        for name, pattern in PATTERNS.items():
            with self.subTest(name):
                report = self.report(self.save(stepped(6, pattern, late=[4], steps=30)))
                finding = self.assert_late(report, [4], 60000)
                self.assertEqual(finding["range"], "load")
                self.assertIn("60.0 ms more than the others in host code, in range load", finding["evidence"])
                self.assertEqual(report["paced_by"], "rank 4")
                self.assertEqual(set(column(report, "unknown_ns")), {0})

    def test_a_balanced_job_has_no_finding(self):
        for pattern in PATTERNS.values():
            report = self.report(self.save(stepped(6, pattern)))
            self.assertEqual((report["findings"], report["notes"]), ([], []))
            self.assertRegex(
                self.succeed("report", "job").stdout, r"6 processes over 10.\d ms; \d+ MPI calls"
            )
            parts = by_name(report["breakdown"], "total_ns")
            self.assertEqual((parts["startup"], parts["host"]), (100 * US, 10000 * US))

    def test_a_rank_that_passes_a_delay_on_is_not_charged(self):
        report = self.report(self.save(stepped(8, lambda job: (job.halo(), job.collective()), late=[5])))
        self.assertEqual([round(ns / 1e7) for ns in column(report, "caused_ns")], [0, 0, 0, 0, 0, 14, 0, 0])

    def test_a_rank_that_is_slow_within_its_calls_is_not_late(self):
        def step(job):
            job.call(1, "MPI_Comm_rank", job.now[1] + 400)
            job.collective()

        self.assert_nobody_late(self.report(self.save(stepped(2, step))))

    def test_two_ranks_and_several_late_ones(self):
        self.assert_late(self.report(self.save(stepped(2, Job.collective, late=[0]))), [0], 20000)
        finding = self.report(self.save(stepped(6, Job.collective, late=[1, 3])))["findings"][0]
        self.assertEqual(sorted(finding["ranks"]), [1, 3])

    def test_it_comes_before_what_the_ranks_devices_show(self):
        def step(job):
            for rank in job.ranks:
                job.events[rank].append(kernel("k", job.now[rank] - 900, 900))
            job.collective()

        report = self.report(self.save(stepped(4, step, late=[2])))
        self.assert_late(report, [2], 20000)
        self.assertEqual(len(report["findings"]), 1)

    def test_a_rank_that_waits_for_its_device_is_said_to(self):
        job = stepped(4, Job.collective, late=[1], category="xpu_driver", name="zeEventHostSynchronize")
        self.assertIn(
            "in waiting for its device", self.assert_late(self.report(self.save(job)), [1])["evidence"]
        )

    def test_clocks_that_differ_change_nothing(self):
        for name, pattern in PATTERNS.items():
            with self.subTest(name):
                job = stepped(6, pattern, late=[2], steps=30)
                report = self.report(self.save(job, clocks=CLOCKS))
                self.assert_late(report, [2], 60000)
                self.assertIn("clocks differ", report["notes"][0])
                self.assertEqual(self.report(self.save(stepped(6, pattern), clocks=CLOCKS))["findings"], [])

    def test_an_untraced_late_rank_is_blamed_on_no_other(self):
        for pattern in PATTERNS.values():
            report = self.report(self.save(stepped(6, pattern, late=[4], steps=30), without=[4]))
            self.assert_nobody_late(report)
            self.assertIn("cannot be split", report["notes"][0])
            self.assertLess(max(column(report, "transfer_ns")), 1000 * US)

    def test_a_late_rank_is_found_although_another_has_no_trace(self):
        self.assert_late(
            self.report(self.save(stepped(6, Job.collective, late=[4]), without=[1])), [4], 20000
        )

    def test_a_paused_ranks_messages_are_not_matched_and_its_collectives_are(self):
        paused = {1: [summary(paused=True)]}
        job = stepped(2, Job.halo, late=[1])
        del job.events[1][8:15]
        report = self.report(self.save(job, endings=paused))
        self.assertEqual(column(report, "waiting_ns"), [0, 0])
        self.assertGreater(column(report, "unknown_ns")[0], 20000 * US)
        job = stepped(2, Job.collective, late=[1])
        del job.events[1][4:10]
        report = self.report(self.save(job, endings=paused))
        self.assertEqual(column(report, "waiting_ns"), [16000 * US, 0])
        self.assertEqual(column(report, "unknown_ns"), [2 * (2000 + LATENCY) * US, 0])
        self.assertIsNone(self.assert_late(report, [1])["range"])

    def test_a_message_that_a_trace_lacks_without_saying_so_is_not_taken_for_the_next(self):
        job = stepped(2, lambda job: job.message(1, 0), late=[1])
        del job.events[0][2]
        self.assertEqual(column(self.report(self.save(job)), "waiting_ns"), [0, 0])

    def test_the_parts_of_a_list_belong_to_their_threads_next_call(self):
        whole = self.report(self.save(stepped(2, Job.halo, late=[1])))
        self.assertEqual(self.report(self.save(halos_in_parts()))["communication"], whole["communication"])

    def test_a_list_that_lacks_a_part_leaves_messages_unmatched(self):
        job = halos_in_parts()
        job.events[0].remove(next(event for event in job.events[0] if event["ph"] == "i"))
        self.assertEqual(column(self.report(self.save(job)), "waiting_ns"), [0, 0])

    def test_a_trace_may_end_between_a_part_and_its_call(self):
        job = stepped(2, Job.halo, late=[1])
        job.call(0, "MPI_Startall", started=[{"operation": "send", "peer": 1, "bytes": 8, "request": 999}])
        job.events[0][-1]["ph"] = "i"
        self.assert_late(self.report(self.save(job, endings={0: []})), [1])

    def test_a_rank_that_dies_is_not_late(self):
        job = stepped(4, Job.halo)
        for rank in 0, 1, 3:
            job.call(
                rank,
                "MPI_Recv",
                900_000,
                operation="receive",
                communicator=0,
                peer=2,
                tag=0,
                never_returned=True,
            )
        report = self.report(
            self.save(job, endings={2: [], **dict.fromkeys([0, 1, 3], [summary(ending="SIGKILL")])})
        )
        self.assert_nobody_late(report)
        self.assertGreater(by_name(report["mpi"], "unknown_ns")["MPI_Recv"], 2_000_000 * US)
        self.assertIn("MPI_Recv", by_name(report["last_calls"], "rank"))

    def test_two_runs_in_one_folder_are_not_matched(self):
        job = stepped(2, Job.collective, late=[1])
        report = self.report(self.save(job), self.save(job, folder="again"))
        self.assert_nobody_late(report)
        self.assertIn("a rank has several traces", report["notes"][0])

    def test_ranks_that_take_turns_and_slow_transfers_are_nobodys_fault(self):
        def take_turns(job):
            job.work(job.sequences[0] % 4, 2000)
            job.collective()

        for step, advice in (
            (take_turns, "take turns"),
            (lambda job: job.collective(cost=2000), "fewer and larger"),
        ):
            (finding,) = self.report(self.save(stepped(4, step, steps=12)))["findings"]
            self.assertEqual((finding["id"], "ranks" in finding), ("communication", False))
            self.assertIn(advice, finding["next_step"])

    def test_a_long_pause_does_not_hide_costly_communication(self):
        def step(job):
            job.collective(cost=2000)
            for rank in job.ranks:
                job.work(rank, 20_000, "xputrace: paused", "xputrace_gap")

        (finding,) = self.report(self.save(stepped(4, step, steps=12)))["findings"]
        self.assertEqual(finding["title"], "Communication takes much of the time")

    def test_summaries_and_merged_traces_name_the_rank_too(self):
        self.save(stepped(4, Job.halo, late=[3]))
        for command, name in ("merge", "m.json"), ("merge", "m.pftrace"), ("export", "m.summary"):
            self.succeed(command, "job", "--output", name)
            self.assert_late(self.report(name), [3], 20000)
        self.assertEqual(set(column(self.report("m.summary"), "waiting_ns")), {None})

    def test_oneccls_tasks_and_kernels_are_collectives(self):
        def task(job):
            end = max(job.now) + 50
            for rank in job.ranks:
                job.call(rank, "allreduce", end, "user_annotation")

        def on_device(job):
            end = max(job.now) + 50
            for rank in job.ranks:
                job.events[rank].append(
                    kernel("k", job.now[rank], end - job.now[rank], range="allreduce_small")
                )
                job.call(rank, "zeEventHostSynchronize", end, "xpu_driver")

        for step, finding in (task, "communication"), (on_device, "straggler"):
            job = stepped(4, step, late=[1])
            for events in job.events:
                del events[0]
            report = self.report(self.save(job, clocks=[(rank * 5000, 0) for rank in job.ranks]))
            self.assertEqual((report["findings"][0]["id"], report["findings"][0]["ranks"]), (finding, [1]))
            self.assertEqual(column(report, "caused_ns"), [0, 60000 * US, 0, 0])
            self.assertEqual(column(report, "transfer_ns"), [500 * US] * 4)
            self.assertEqual(column(report, "range")[1], "load")
            del job.events[0][-2:]
            self.assertEqual(column(self.report(self.save(job)), "caused_ns"), [0] * 4)


class Tables(JobTest):
    def test_waiting_and_transfer_add_up_for_each_function_and_rank(self):
        job = stepped(3, lambda job: job.collective(bytes=1024), late=[2])
        job.work(0, 700)
        job.message(0, 1, size=100)
        report = self.report(self.save(job))
        rows = by_name(report["mpi"], "count", "bytes", "total_ns", "waiting_ns", "transfer_ns")
        self.assertEqual(rows["MPI_Allreduce"], (30, 30720, 40150 * US, 40000 * US, 150 * US))
        self.assertEqual(rows["MPI_Recv"], (1, 100, 705 * US, 700 * US, 5 * US))
        self.assertEqual(column(report, "waiting_ns"), [20000 * US, 20700 * US, 0])
        self.assertEqual(column(report, "caused_ns"), [700 * US, 0, 40000 * US])
        self.assertEqual(report["calls"], [])
        self.assertIn("MPI_Allreduce", self.succeed("report", "job", "--table", "mpi").stdout)
        for table in "mpi", "communication":
            heading = self.succeed("report", "job", "--csv", "--table", table).stdout.splitlines()[0]
            self.assertEqual(heading.split(","), [*report[table][0], "simulated"])

    def test_messages_match_by_tag_and_order_and_a_probe_waits_too(self):
        job, usual = Job(2), {"communicator": 0, "bytes": 8}
        cancelled = job.start(1, "MPI_Irecv", "receive", peer=0, tag=2)
        job.call(1, "MPI_Wait", completed=[{"request": cancelled, "cancelled": True}])
        for tag, delay in (1, 2), (2, 300), (2, 4000):
            job.work(0, delay)
            job.call(0, "MPI_Send", operation="send", peer=1, tag=tag, **usual)
        for name, tag, end in (
            ("MPI_Recv", 2, 100410),
            ("MPI_Probe", 2, 104410),
            ("MPI_Recv", 2, 0),
            ("MPI_Recv", 1, 0),
        ):
            job.call(
                1, name, end, operation="probe" if "Probe" in name else "receive", peer=0, tag=tag, **usual
            )
        rows = by_name(self.report(self.save(job))["mpi"], "waiting_ns", "unknown_ns")
        self.assertEqual((rows["MPI_Recv"], rows["MPI_Probe"]), ((301 * US, 0), (3994 * US, 0)))

    def test_a_send_waits_for_a_late_receiver_only_if_it_blocks(self):
        for end, waiting in (0, 0), (103200, 3000 * US):
            job, usual = Job(2), {"communicator": 0, "tag": 0, "bytes": 1 << 20}
            job.work(1, 3000)
            job.call(0, "MPI_Send", end, operation="send", peer=1, **usual)
            job.call(1, "MPI_Recv", 103200, operation="receive", peer=0, **usual)
            self.assertEqual(column(self.report(self.save(job)), "caused_ns"), [0, waiting])

    def test_a_broadcast_waits_for_its_root_and_a_group_for_its_own_ranks(self):
        job = Job(4)
        job.work(3, 1000)
        job.work(1, 5000)
        job.collective("MPI_Bcast", "one_to_all", root=3)
        job.collective(ranks=[0, 2], number=7)
        self.assertEqual(column(self.report(self.save(job)), "caused_ns"), [0, 0, 0, 2000 * US])

    def test_kernels_hide_communication_and_work_between_polls_is_none(self):
        job = stepped(2, lambda job: job.collective(cost=400), steps=1)
        job.events[0].append(kernel("k", job.now[0] - 900, 800))
        polls = {"result": "MPI_NOT_READY", "count": 10, "in_calls_ns": 7 * US, "away_ns": 8993 * US}
        job.call(1, "MPI_Test", job.now[1] + 9000, **polls)
        report = self.report(self.save(job))
        self.assertEqual(column(report, "hidden_ns"), [300 * US, 0])
        self.assertEqual(column(report, "total_ns"), [400 * US, 407 * US])
        self.assertEqual(report["failures"], [])

    def test_work_between_bursts_of_polls_is_no_communication(self):
        job = stepped(2, lambda job: job.collective(cost=400), steps=1)
        polls = {"result": "MPI_NOT_READY", "count": 5000, "in_calls_ns": 300 * US, "away_ns": 8500 * US}
        job.call(1, "MPI_Test", job.now[1] + 9000, **polls)
        self.assertEqual(column(self.report(self.save(job)), "total_ns"), [400 * US, 900 * US])

    def test_bursts_of_polls_for_a_late_message_are_waiting(self):
        job = Job(2)
        request = job.start(0, "MPI_Irecv", "receive", peer=1, tag=0)
        polls = {"result": "MPI_NOT_READY", "count": 9000, "in_calls_ns": 10**6, "away_ns": 5000 * US}
        job.call(0, "MPI_Test", job.now[0] + 9000, **polls)
        job.now[1] += 9001
        job.call(1, "MPI_Send", operation="send", communicator=0, peer=0, tag=0)
        job.call(0, "MPI_Test", completed=[{"request": request, "peer": 1, "tag": 0}])
        waiting, _ = column(self.report(self.save(job)), "waiting_ns")
        self.assertAlmostEqual(waiting, 4000 * US, delta=10 * US)

    def test_a_thread_that_loses_its_core_between_polls_is_still_waiting(self):
        job = Job(2)
        request = job.start(0, "MPI_Irecv", "receive", peer=1, tag=0)
        job.call(0, "MPI_Test", job.now[0] + 9000, result="MPI_NOT_READY", count=9000, in_calls_ns=10**6)
        job.now = [job.now[0] + 3000, job.now[1] + 8001]
        job.call(1, "MPI_Send", operation="send", communicator=0, peer=0, tag=0)
        job.call(0, "MPI_Test", completed=[{"request": request, "peer": 1, "tag": 0}])
        self.assertEqual(column(self.report(self.save(job)), "waiting_ns"), [8000 * US, 0])

    def test_polls_with_two_functions_in_turn_are_one_wait(self):
        job = Job(2)
        request = job.start(0, "MPI_Irecv", "receive", peer=1, tag=0)
        polls = {"result": "MPI_NOT_READY", "count": 9000, "in_calls_ns": 10**6, "in_turn": True}
        job.call(0, "MPI_Iprobe", job.now[0] + 6000, **polls)
        job.call(0, "MPI_Test", job.now[0] + 3000, **polls)
        job.now[1] += 8001
        job.call(1, "MPI_Send", operation="send", communicator=0, peer=0, tag=0)
        job.call(0, "MPI_Test", completed=[{"request": request, "peer": 1, "tag": 0}])
        report = self.report(self.save(job))
        self.assertEqual(column(report, "waiting_ns"), [8000 * US, 0])
        self.assertTrue(all(row["waiting_ns"] <= row["total_ns"] for row in report["mpi"]), report["mpi"])

    def test_a_selection_matches_as_the_whole_job_does(self):
        self.save(stepped(2, lambda job: job.message(1, 0), late=[1]))
        report = self.report("job", "--from", "15.106ms")
        self.assertEqual(column(report, "unknown_ns"), [0, 0])
        self.assertAlmostEqual(column(report, "waiting_ns")[0], 10000 * US, delta=50 * US)
        self.assertEqual(column(self.report("job", "--ranks", "0"), "waiting_ns"), [0])

    def test_traffic_is_a_matrix_in_json_and_in_the_page(self):
        job = Job(3)
        job.message(0, 1, size=4096)
        job.message(2, 0, size=100)
        job.call(1, "MPI_Get", operation="get", peer=0, bytes=1024, communicator=5)
        self.assertEqual(
            self.report(self.save(job, without=[2]))["traffic"]["bytes"],
            [[0, 5120, 0], [0, 0, 0], [100, 0, 0]],
        )
        self.assertIn("rank 0 to rank 1: 5.00 KiB", self.succeed("report", "job", "--html").stdout)

    def test_diff_compares_mpi_functions(self):
        before = self.save(stepped(2, Job.collective), folder="before")
        after = self.save(stepped(2, Job.collective, late=[1], steps=40), folder="after")
        changes = json.loads(self.succeed("diff", "--json", before, after).stdout)["mpi"]
        self.assertEqual(by_name(changes, "verdict"), {"MPI_Allreduce": "slower", "MPI_Init": "same"})
        self.assertIn("MPI_Allreduce", self.succeed("diff", before, after).stdout)

    def test_a_large_job_shares_cells(self):
        report = self.report(self.save(stepped(130, Job.halo, late=[77], steps=3)))
        traffic = report["traffic"]
        self.assertEqual((traffic["ranks_per_cell"], len(traffic["bytes"])), (3, 44))
        self.assertEqual(sum(map(sum, traffic["bytes"])), 130 * 3 * 2 * 64)
        self.assertEqual(max(report["communication"], key=lambda row: row["caused_ns"])["rank"], 77)


class Merging(JobTest):
    def arrows(self, events):
        ends = defaultdict(dict)
        for event in of(events, "mpi_message"):
            self.assertNotIn(event["name"], ends[event["bind_id"]])
            ends[event["bind_id"]][event["name"]] = event
        for pair in ends.values():
            self.assertLess(pair["send"]["ts"], pair["receive"]["ts"])
        return [(pair["send"], pair["receive"]) for pair in ends.values()]

    def test_each_message_gets_an_arrow_from_within_its_send_to_within_its_wait(self):
        self.save(stepped(6, Job.halo, late=[1]), clocks=CLOCKS)
        self.assertEqual(len(self.arrows(self.merge("job"))), 120)
        self.assertEqual(len(self.arrows(self.merge("merged.json", name="again.json"))), 120)
        self.succeed("merge", "job", "--output", "merged.pftrace")
        parents = (
            "select a.name, b.name, count(*) from flow join slice o on o.id = slice_out "
            "join slice i on i.id = slice_in join slice a on a.id = o.parent_id "
            "join slice b on b.id = i.parent_id where a.track_id != b.track_id group by 1, 2"
        )
        for name in ["merged.json", "merged.pftrace"] if TRACE_PROCESSOR else []:
            self.assertEqual(query(self.folder / name, parents), [("MPI_Isend", "MPI_Waitall", "120")])

    def test_corrected_times_are_near_the_true_ones(self):
        choice = random.Random(16)
        for pattern in Job.halo, blocking_ring, Job.collective:
            job = stepped(
                5, lambda job, then=pattern: (job.work(choice.randrange(5), 900), then(job)), steps=40
            )
            clocks = [(0, 0), *((choice.uniform(-9000, 9000), choice.uniform(-0.03, 0.03)) for _ in range(4))]
            described = json.loads(
                self.succeed(
                    "merge", self.save(job, clocks=clocks), "--output=m.json", "--force", "--json"
                ).stdout
            )
            events = load(self.folder / "m.json")
            self.assertEqual(len(self.arrows(events)), described["messages"])
            self.assertGreater(described["clock_correction_ns"], 1000 * US)
            true = [event for events in job.events for event in events]
            errors = [
                abs(float(a["ts"]) - b["ts"]) for a, b in zip(of(events, "mpi", "user_annotation"), true)
            ]
            self.assertLess(max(errors), 60)

    def test_clocks_that_agree_are_left_alone(self):
        job = stepped(3, Job.halo, late=[1])
        events = self.merge(self.save(job, clocks=[(0, 0)] * 3))
        self.assertEqual(
            [e["ts"] for e in of(events, "mpi")], [e["ts"] for e in of(sum(job.events, []), "mpi")]
        )

    def test_calls_that_end_late_at_random_move_no_clock(self):
        job, choice = stepped(3, Job.collective, steps=9), random.Random(16)
        for event in of(job.events[2], "mpi"):
            event["dur"] += choice.uniform(600, 9000)
        self.assertNotIn(
            "moved", self.succeed("merge", self.save(job, clocks=[(0, 0)] * 3), "--output=-").stderr
        )

    def test_no_event_is_moved_before_the_base(self):
        job = stepped(2, Job.collective)
        job.events[1].insert(0, job.events[1][1] | {"ts": -50_000})
        events = self.merge(self.save(job, clocks=[(0, 0), (80_000, 0)]))
        self.assertEqual(min(e["ts"] for e in of(events, "user_annotation")), 0)
        self.assertEqual(len(of(events, "user_annotation")), 21)

    def test_a_cut_keeps_only_whole_arrows(self):
        self.save(stepped(4, Job.halo, late=[1]))
        self.assertTrue(0 < len(self.arrows(self.merge("job", "--from=7ms", "--to=20ms"))) < 60)
        self.assertEqual(len(self.arrows(self.merge("job", "--ranks=0-1"))), 20)
        self.assertEqual(self.arrows(self.merge("job", "--categories=user_annotation")), [])
        self.assertIn(
            "40 sends and receives get no arrow",
            self.succeed("merge", "job", "--ranks=0-1", "--output=-").stderr,
        )


if __name__ == "__main__":
    unittest.main()
