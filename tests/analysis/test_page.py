"""The HTML report."""

import os
import re
import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from support import TIMEOUT
from test_bottlenecks import CounterTest, overview, run, slots
from traces import DEMO, AnalysisTest, call, counter, device, host_slice, kernel

MARKUP = "</title></text></svg><script>document.body.remove()</script><img src=x> \"'&amp; %s%n"
COLUMNS, PLOT_LEFT, PLOT_WIDTH = 195, 220, 780


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.ids, self.text = source, [], [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.text += data

    def section(self, name):
        return Page(re.search(rf'(?s)<section id="{name}".*?</section>', self.source)[0])


class PageTest(AnalysisTest):
    def page(self, *paths):
        page = Page(self.output("report", "--html", *paths))
        self.assertFalse({"script", "img", "link"} & set(page.tags))
        self.assertEqual(re.findall(r"https?:|url\(|\bnan\b|\binf\b", page.source), [])
        self.assertEqual(len(page.ids), len(set(page.ids)))
        return page


class WholePage(PageTest):
    def setUp(self):
        super().setUp()
        for rank in range(2):
            self.record(DEMO, name=f"job/{rank}.json", env={"PMI_RANK": str(rank)})
        events = [kernel(MARKUP, 0, 10**6, spill_bytes=1), host_slice("user_annotation", MARKUP, 0, 1)]
        events += [counter(MARKUP, at, {MARKUP: 1}) for at in (0, 1000)]
        self.write(events, "job/2.json", rank=2, host=MARKUP, program=MARKUP)

    def check(self, page):
        order = ["findings", "activity", "tracks", "kernels", "devices"]
        self.assertEqual([name for name in page.ids if name in order], order)
        self.assertFalse({"script", "img", "link"} & set(page.tags))
        for name in "activity", "tracks":
            self.assertIn(MARKUP, page.section(name).text)

    def test_the_page_is_whole_and_names_stay_text(self):
        self.check(self.page("job"))

    @unittest.skipUnless(shutil.which("chromium"), "needs Debian's chromium")
    def test_chromium_builds_the_same_page_without_complaint(self):
        self.output("report", "job", "--html", "report.html")
        command = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            f"--user-data-dir={self.folder}/profile",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--enable-logging=stderr",
            "--dump-dom",
            (self.folder / "report.html").as_uri(),
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=5 * TIMEOUT, check=True)
        self.check(Page(done.stdout))
        self.assertNotIn("CONSOLE", done.stderr)


class Verdict(PageTest):
    def test_the_top_shows_what_the_json_says(self):
        events = [call("zeModuleCreate", 0, 300000)]
        for step, start in enumerate([300000, 500000, *range(600000, 1400000, 100000)]):
            events += [host_slice("user_annotation", MARKUP, start, 200000 if step == 0 else 100000)]
            events += [call("zeCommandListAppendLaunchKernel", start, correlation=step)]
            events += [kernel("k", start + 1, 50000, correlation=step, since_submit=1, range=MARKUP)]
        for rank in range(3):
            self.write(events, f"job/{rank}.json", rank=rank)
        report, page = self.report("job"), self.page("job")
        order = ["findings", "activity", "step-times", "longest-gaps", "kernels"]
        self.assertEqual([name for name in page.ids if name in order], order)

        top = page.section("findings")
        self.assertTrue(top.text.startswith(report["verdict"]), top.text)
        parts = [(part["name"], f"{part['percent']:.2f}") for part in report["breakdown"] if part["total_ns"]]
        self.assertEqual(re.findall(r'class="part (\w+)" style="flex:([\d.]+)', top.source), parts)
        self.assertEqual(top.tags.count("details"), len(report["findings"]))
        self.assertGreater(len(report["findings"]), 1)

        bars = re.findall(r'<rect class="fill ?(.*?)".*?step \d+: (.*?)<', page.section("step-times").source)
        self.assertEqual(bars[:2], [("warm-up", "200 ms"), ("", "100 ms")])
        self.assertEqual(page.section("longest-gaps").text.count("150 ms"), 1)
        self.assertIn("on rank 0 and others", page.section("longest-gaps").text)


class HeatMap(PageTest):
    def rows(self, page):
        """Each row's title, and the opacity of each of its columns."""
        rows = []
        for title, drawn in re.findall(r"<g><title>(.*?)</title>(.*)", page.section("activity").source):
            cells = [0] * COLUMNS
            for opacity, path in re.findall(r'<path opacity="(.*?)" d="(.*?)"', drawn):
                pen = 0
                for move, length in re.findall(r"m(\d+) 0h(\d+)", path):
                    first, pen = pen + int(move), pen + int(move) + int(length)
                    cells[first:pen] = [float(opacity)] * int(length)
            rows.append((title, cells))
        return rows

    def test_cells_show_the_share_of_work_without_collectives(self):
        events = [
            call("zeInit", 0, COLUMNS * 1000),
            kernel("k", 10000, 20000),
            kernel("allreduce", 30000, 9000),
        ]
        events += [kernel("k", 50000 + 10 * i, 5) for i in range(1000)]
        [(title, cells)] = self.rows(self.page(self.write(events)))
        self.assertIn("13% busy", title)
        self.assertEqual([cells[i] for i in (5, 11, 28, 35, 55, 100)], [0, 1, 1, 0, 0.5, 0])

    def test_ranks_on_different_clocks_line_up(self):
        for rank, lead in enumerate([0, 10**8]):
            clock = {"clock": "monotonic", "clocks_ahead_ns": {"realtime": str(lead)}}
            self.write([kernel("k", 0, 95000)], f"job/{rank}.json", rank=rank, host=f"n{rank}", **clock)
        rows = self.rows(self.page("job"))
        self.assertEqual([(cells[50], cells[150]) for _, cells in rows], [(1, 0), (0, 1)])

    def test_a_thousand_ranks_stay_small_and_the_odd_one_shows(self):
        for rank in range(1000):
            events = [call("zeInit", 0, 10**5), kernel("k", 0, 90000 if rank == 777 else 50000 + rank)]
            self.write(events, f"job/{rank}.json", rank=rank)
        page = self.page("job")
        titles = [title for title, _ in self.rows(page)]
        self.assertEqual(len(titles), 63 + 2)
        self.assertRegex(titles[0], "^rank 0 to rank 15: 50%")
        self.assertRegex(titles[-2], "^rank 777 on .*: 90%")
        self.assertLess(len(page.source), 150_000)


class Tracks(PageTest):
    def test_devices_share_a_plot_that_leaves_out_what_was_missing(self):
        events = [device(0, "a"), device(1, "b"), call("zeInit", 0, 10**6)]
        for index, watts in enumerate([100, 300]):
            events += [counter("Sensor", 10**5 * i, {"power (W)": watts}, index) for i in range(4)]
            events += [counter("Sensor", 4 * 10**5, {"power missing": 1}, index)]
            events += [counter("Sensor", 10**5 * i, {"power (W)": watts}, index) for i in range(6, 10)]
        tracks = self.page(self.write(events)).section("tracks")
        self.assertIn("powermean 200 W300 W", tracks.text)
        self.assertIn("used 320 J at a mean of 400 W in all, in the 80%", tracks.text)
        lines = re.findall(r'class="line" d="M(\d+) .*?H(\d+)"', tracks.source)
        shares = [round((int(x) - PLOT_LEFT) / PLOT_WIDTH, 1) for line in lines for x in line]
        self.assertEqual(shares, [0, 0.4, 0.6, 1])

    def test_a_count_is_plotted_as_a_rate(self):
        events = [counter("G", 2000 * i, {"GpuTime": 2 * 10**6, "L3_BYTE_READ": 10**6}) for i in range(9)]
        self.assertIn("L3_BYTE_READmean 500 MB/s", self.page(self.write(events)).section("tracks").text)


class Kernels(PageTest, CounterTest):
    def measured(self, name, memory, fp32_slots):
        return run(overview(memory=memory), name=name), run(slots(FP32=fp32_slots), name=name)

    def test_a_kernel_at_a_peak_lies_on_its_roof(self):
        runs = [*self.measured(MARKUP, 100, 5 * 10**6), *self.measured("dense", 1, 10**8)]
        page = self.page(self.trace(*runs, *self.measured("no arithmetic", 50, 0)))
        roofline = page.section("roofline")
        [roof] = re.findall(r'class="roof" d="M(\S+) (\S+)L(\S+) (\S+)H', roofline.source)
        left, bottom, ridge, top = map(float, roof)
        dots = re.findall(r'cx="(\S+)" cy="(\S+)" r="\S+"><title>(.)', roofline.source)
        places = {initial: (float(x), float(y)) for x, y, initial in dots}
        self.assertEqual(set(places), {"&", "d"})
        x, y = places["&"]
        self.assertAlmostEqual(y, bottom + (top - bottom) * (x - left) / (ridge - left), delta=0.5)
        self.assertAlmostEqual(places["d"][1], top, delta=0.5)
        self.assertGreater(places["d"][0], ridge)
        for text in "fp32, 3.2 TFLOP/s", "memory, 1 TB/s", "or counters: 1", MARKUP:
            self.assertIn(text, roofline.text)

    def test_each_kernel_has_its_verdict_and_the_top_ones_a_diagram(self):
        trace = self.trace(*(event for i in range(5) for event in self.measured(f"k{i}", 80, 5 * 10**6)))
        bounds = self.page(trace).section("bounds")
        self.assertEqual((bounds.tags.count("article"), bounds.tags.count("svg")), (5, 3))
        self.assertIn("800 GB/s80%Memory", bounds.text)
        self.assertEqual(bounds.text.count(self.report(trace)["bottlenecks"][0]["evidence"]), 5)

    def test_without_counters_there_is_no_such_section(self):
        self.assertFalse({"roofline", "bounds", "hot-lines"} & set(self.page(self.trace(run())).ids))


class HotLines(PageTest):
    def section(self, path, lines=(5,), trace="trace.json"):
        events = [
            host_slice("gpu_stall", "k", 0, 0, offset=i, file=str(path), line=line, samples=samples)
            | {"ph": "i"}
            for i, line in enumerate(lines)
            for samples in ({"SbidStall": 3}, {"SyncStall": 1, "Active": 50})
        ]
        return self.page(self.write([kernel("k", 0, 1), *events], trace)).section("hot-lines")

    def source(self, name="a.cpp", text=None):
        path = self.folder / name
        path.write_bytes(text or b"".join(b"\tcode%d;\r\n" % number for number in range(1, 41)))
        return path

    def test_only_lines_near_hot_ones_are_shown(self):
        section = self.section(self.source(), [1, 20, 22, 22, 40, 99])
        shown = [int(number) for number in re.findall(r">    code(\d+);<", section.source)]
        self.assertEqual(shown, [1, 2, 3, 18, 19, 20, 21, 22, 23, 24, 38, 39, 40])
        self.assertEqual(section.source.count('class="hot"'), 5)
        self.assertIn(
            "33%22    code22;waits for a load or other slow result 25%waits at a barrier 8%", section.text
        )

    def test_a_relative_name_is_found_here_or_beside_the_trace(self):
        self.source()
        self.assertIn("code5", self.section("a.cpp", trace="out/trace.json").text)
        self.source("out/b.cpp")
        self.assertIn("code5", self.section("b.cpp", trace="out/trace.json").text)

    def test_source_stays_text(self):
        path = self.source(text=MARKUP.encode() + b"\n\xff" + b"x" * 10**5)
        section = self.section(path, [1])
        self.assertIn(MARKUP, section.text)
        self.assertLess(len(section.source), 2000)

    def test_a_file_that_changed_after_the_run_is_marked(self):
        path = self.source()
        for year, is_marked in (2000, False), (2100, True):
            os.utime(path, (0, (year - 1970) * 365 * 86400))
            self.assertEqual("changed since" in self.section(path).text, is_marked)

    def test_nothing_but_a_modest_source_file_is_read(self):
        (self.folder / "link.cpp").symlink_to(self.source("notes.txt"))
        (self.folder / "folder.cpp").mkdir()
        os.mkfifo(self.folder / "pipe.cpp")
        self.source("binary.cpp", b"code5;\n" * 9 + b"\0")
        self.source("large.cpp", b"code5;\n" * 400_000)
        for name in "notes.txt", "link.cpp", "folder.cpp", "pipe.cpp", "binary.cpp", "large.cpp", "gone.cpp":
            with self.subTest(name):
                text = self.section(self.folder / name).text
                self.assertNotIn("code5", text)
                self.assertIn("100%5waits for a load", text)


if __name__ == "__main__":
    unittest.main()
