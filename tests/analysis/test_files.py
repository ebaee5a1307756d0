"""The forms that traces come in, files that are no trace, and where output may go."""

import gzip
import json
import os
import re
import resource
import unittest

from support import XPUTRACE
from traces import DEMO, AnalysisTest, as_text, by_name, call, header, kernel, load, of, summary


def totals(report):
    return [report[table] for table in ("kernels", "calls", "copies", "memory", "complete", "simulated")]


class Forms(AnalysisTest):
    def test_a_trace_saved_again_gives_the_same_report_and_merge(self):
        trace = self.record(DEMO)
        text = trace.read_bytes()
        events = json.loads(text)
        expected, merged = totals(self.report(trace)), of(self.merge(trace), "kernel", "xpu_driver")
        for name, content in {
            "gzip": gzip.compress(text),
            "gzip members": gzip.compress(text[:1000]) + gzip.compress(text[1000:]),
            "one line": json.dumps(events).encode(),
            "indented and sorted": json.dumps(events, indent=2, sort_keys=True).encode() + b"\n",
            "object": json.dumps({"meta": {"a": [1]}, "traceEvents": events, "unit": 1}).encode(),
            "Windows": b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
            "header last": json.dumps(events[1:] + events[:1]).encode(),
        }.items():
            with self.subTest(name):
                (self.folder / "again").write_bytes(content)
                self.assertEqual(totals(self.report("again")), expected)
                self.assertEqual(of(self.merge("again"), "kernel", "xpu_driver"), merged)

    def test_reading_needs_no_function_that_came_with_jansson_2_14(self):
        newer = rb"json_object_(?:getn|setn|deln|iter_key_len)\w*"
        self.assertEqual(re.findall(newer, XPUTRACE.read_bytes()), [])

    def test_escaped_and_raw_names_are_one_name(self):
        name = 'é "😀" \\'
        raw = self.write([kernel(name, 0, 1)])
        (self.folder / "escaped.json").write_text(json.dumps(json.loads(raw.read_bytes())))
        self.assertEqual(by_name(self.report(raw, "escaped.json")["kernels"], "count"), {name: 2})
        self.merge("escaped.json")
        self.assertIn("😀".encode(), (self.folder / "merged.json").read_bytes())

    def test_a_raw_del_is_escaped_for_perfetto(self):
        self.merge(self.write([kernel("a\x7f", 0, 1)]))
        self.assertIn(b'"a\\u007f"', (self.folder / "merged.json").read_bytes())

    def test_bad_utf8_is_replaced(self):
        trace = self.write([kernel("a?b", 0, 1)])
        trace.write_bytes(trace.read_bytes().replace(b"a?b", b"a\xffb"))
        self.assertEqual(self.report(trace)["kernels"][0]["name"], "a\ufffdb")
        self.assertEqual(of(self.merge(trace), "kernel")[0]["name"], "a\ufffdb")

    def test_times_keep_every_nanosecond_however_they_are_spelled(self):
        text = as_text([header(), kernel("k", 0, 111), kernel("k", 5, 222), kernel("k", 9, 333), summary()])
        for old, new in ("111", "1e-3"), ("222", '"2.0010"'), ("333", "0.30000000000000004E+1"):
            text = text.replace(f'"dur":{old}', f'"dur":{new}')
        (self.folder / "t.json").write_text(text)
        self.assertEqual(self.report("t.json")["kernels"][0]["total_ns"], 5002)

    def test_a_cut_trace_gives_its_whole_events(self):
        text = as_text(
            [header(), *[kernel("k", 10 * i, 1, kernel_id=i) for i in range(5000)], summary()]
        ).encode()
        cut = text[: len(text) // 2]
        for content in cut, cut + bytes(600000), gzip.compress(cut)[:-8], b'{"traceEvents":' + cut:
            (self.folder / "cut").write_bytes(content)
            done = self.succeed("report", "--json", "cut")
            report = json.loads(done.stdout)
            self.assertIn("cut is cut off", done.stderr)
            self.assertEqual(
                (report["kernels"][0]["count"], report["complete"]),
                (cut.count(b"}}") - 1 - cut.count(b"{}}"), False),
            )
            self.assertEqual(len(of(self.merge("cut"), "kernel")), report["kernels"][0]["count"])

    def test_standard_input_folders_and_repeats(self):
        first = self.write([kernel("k", 0, 1)], "job/a.json")
        (self.folder / "job/b.json.gz").write_bytes(gzip.compress(first.read_bytes()))
        (self.folder / "job/killed-early.json").touch()
        (self.folder / "job/notes.txt").write_text("no trace")
        done = self.succeed("report", "--json", "job", first, "-", input=first.read_text())
        self.assertEqual(json.loads(done.stdout)["kernels"][0]["count"], 3)
        self.assertRegex(done.stderr, r"(?s)a.json is named twice.*killed-early.json is empty")

    def test_a_rank_cut_inside_its_header_does_not_stop_the_others(self):
        whole = self.write([kernel("k", 0, 1)], "job/0.json", rank=0)
        text = whole.read_bytes()
        for content in text[:1], text[:40], text[:40] + bytes(5000), gzip.compress(text)[:20]:
            (self.folder / "job/1.json").write_bytes(content)
            done = self.succeed("report", "--json", "job")
            report = json.loads(done.stdout)
            self.assertEqual((report["kernels"][0]["count"], report["complete"]), (1, False))
            self.assertRegex(done.stderr, r"1.json .* is left out")
            self.assertEqual(len(of(self.merge("job"), "kernel")), 1)
            self.assertEqual(self.xputrace("diff", whole, "job", "--fail-above=5").returncode, 3)
        whole.write_bytes(text[:40])
        for command in ["report"], ["merge", "--output=m.json"]:
            self.assert_fails(self.xputrace(*command, "job"), 1, "none of the files holds an event")

    def test_negative_times_are_left_out_aloud(self):
        done = self.succeed("report", "--json", self.write([kernel("k", 5, -1), kernel("k", 9, 2)]))
        self.assertEqual(json.loads(done.stdout)["kernels"][0]["total_ns"], 2000)
        self.assertIn("left out 1 events", done.stderr)


class Refusals(AnalysisTest):
    def test_a_file_that_is_no_trace_gets_the_place_and_the_cause(self):
        good = as_text([header(), call("a", 1), call("b", 2), summary()]).encode()
        damaged = bytearray(gzip.compress(good))
        damaged[-6] ^= 1
        for content, *causes in [
            (b"", "it is empty"),
            (b"[]", "it holds no events"),
            (b"name,count\n", "line 1, byte 1", "not a trace", "name,count"),
            (b'{\n"kernels": []\n}', "line 3", "traceEvents"),
            (b"[1, 2]", "byte 2", "a trace event"),
            (b'[{"a": 1}]', '"ph"'),
            (good.replace(b'"ts":2', b'"ts":NaN'), "line 3", "damaged", "found NaN"),
            (good.replace(b'"ts":2,"dur":1', b'"ts":2,"dur":null'), "line 3", '"dur"'),
            (good.replace(b'"ts":2', b'"ts":1798746264000000000'), "line 3", "microseconds"),
            (good.replace(b'"b"', b'"b\\q"'), "line 3", "an escape"),
            (good[:200] + bytes(600000) + good[200:], "byte 201", "a zero byte"),
            (good + good, "line 4", "xputrace merge"),
            (good.replace(b'"format":1', b'"format":2'), "format 2", "newer"),
            (good.decode().encode("utf-16"), "UTF-16"),
            (b"\x28\xb5\x2f\xfd\x04", "zstd"),
            (bytes(damaged), "compressed data is damaged"),
            (b'[{"ph":"M","args":' + b"[" * 100000, "64 levels"),
            (b'[{"name":"' + b"x" * (40 << 20), "limit of 16 MiB"),
        ]:
            (self.folder / "bad").write_bytes(content)
            for command in ["report"], ["diff", "bad"], ["merge", "--output=out.json"]:
                with self.subTest(causes=causes, command=command):
                    self.assert_fails(self.xputrace(*command, "bad"), 1, "bad", *causes)
                    self.assertEqual(os.listdir(self.folder), ["bad"])

    def test_a_missing_file_and_an_empty_folder(self):
        self.assert_fails(self.xputrace("report", "none.json"), 1, "none.json", "No such file")
        self.assert_fails(self.xputrace("report", "."), 1, "no *.json")

    def test_merge_refuses_a_pipe(self):
        self.assert_fails(self.xputrace("merge", "-", "--output=m.json", input="[]"), 1, "not a regular file")


class Output(AnalysisTest):
    def test_an_input_is_never_replaced(self):
        trace = self.write([kernel("k", 0, 1)], "rank-0.json")
        content = trace.read_bytes()
        (self.folder / "symbolic").symlink_to(trace)
        os.link(trace, self.folder / "hard")
        for command in ["merge"], ["report", "--html"], ["export", "--format=perfetto"]:
            for output in "./rank-0.json", "symbolic", "hard":
                self.assert_fails(
                    self.xputrace(*command, trace, "--force", "--output", output), 1, "also an input"
                )
        self.assert_fails(
            self.xputrace("export", "--format=kineto", trace, "--force", "--output=."), 1, "also an input"
        )
        self.assertEqual(trace.read_bytes(), content)

    def test_another_file_is_replaced_only_by_force(self):
        trace, other = self.write([kernel("k", 0, 1)]), self.folder / "other.json"
        other.write_text("precious")
        self.assert_fails(self.xputrace("merge", trace, "--output", other), 1, "--force")
        self.assertEqual(other.read_text(), "precious")
        self.succeed("merge", trace, "--output", other, "--force")
        self.assertEqual(len(of(load(other), "kernel")), 1)

    def test_a_failed_write_leaves_nothing(self):
        trace = self.write([kernel("k", i, 1) for i in range(9000)])
        done = self.xputrace(
            "merge",
            trace,
            "--output=m.json",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
        )
        self.assert_fails(done, 1, "cannot write m.json: File too large")
        self.assertEqual(os.listdir(self.folder), ["trace.json"])

    def test_gzipped_output_and_the_standard_output(self):
        trace = self.write([kernel("k", 0, 1)])
        self.succeed("merge", trace, "--output=m.json.gz")
        self.assertEqual(
            gzip.decompress((self.folder / "m.json.gz").read_bytes()).decode(),
            self.succeed("merge", trace, "--output=-").stdout,
        )


if __name__ == "__main__":
    unittest.main()
