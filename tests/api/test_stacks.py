"""Call stacks."""

import re
import subprocess

from api_support import API, LAUNCH, SOURCES, XPUTRACE, ApiTest, names
from harness import SCENARIOS, everywhere, once, simulated_once
from machines import PROGRAMS

STACKS = {"XPUTRACE_STACKS": "on"}


def functions(call):
    """Without offsets, and without the suffixes of the compiler's clones."""
    return [re.sub(r"\+0x\w+|\.(constprop|isra|part)\.\d+", "", frame) for frame in call["args"]["stack"]]


class Stacks(ApiTest):
    @everywhere
    def test_launches_copies_and_allocations_have_them(self):
        trace = self.verify("stacks", launcher=[XPUTRACE, "run", "--stacks", "--"], kernels=4).trace
        stacked = [call for call in trace.calls() if "stack" in call["args"]]
        waits = [call for call in stacked if "Synchronize" in call["name"]]
        self.assertTrue(waits)
        stacked = [call for call in stacked if call not in waits]
        copy = "zeCommandListAppendMemoryCopy"
        self.assertEqual(names(stacked), ["zeMemAllocDevice", "zeMemAllocHost", copy, *[LAUNCH] * 4])
        for call in stacked:
            self.assertEqual(call["args"]["call_site"], call["args"]["stack"][0])
        self.assertEqual(functions(stacked[2])[:3], ["upload (api)", "run_stacks (api)", "main (api)"])
        self.assertEqual([functions(call).count("nest (api)") for call in stacked[3:6]], [1, 2, 3])
        self.assertEqual(functions(stacked[6])[-2:], ["nest (api)", "..."])
        self.assertEqual(len(functions(stacked[6])), 129)

    @once
    def test_an_offset_leads_addr2line_to_the_call(self):
        (call,) = self.verify("stacks", variables=STACKS).trace.calls("zeCommandListAppendMemoryCopy")
        offset = re.search(r"0x\w+", call["args"]["call_site"])[0]
        line = re.search(
            r"stacks\.c:(\d+)", subprocess.check_output(["addr2line", "-e", API, offset], text=True)
        )
        self.assertIn(call["name"], (SOURCES / "stacks.c").read_text().splitlines()[int(line[1]) - 1])

    @once
    def test_there_are_none_unless_asked_for(self):
        self.assertEqual(
            [call for call in self.verify("stacks").trace.calls() if "stack" in call["args"]], []
        )

    @once
    def test_a_recorded_list_has_them_where_it_is_filled_and_where_it_is_run(self):
        trace = self.verify("replay", "queue_in_order", program=SCENARIOS, variables=STACKS).trace
        for name, function in (LAUNCH, "launch"), ("zeCommandQueueExecuteCommandLists", "route_submit"):
            self.assertEqual({functions(call)[0] for call in trace.calls(name)}, {f"{function} (scenarios)"})

    @once
    def test_calls_through_a_handle_of_the_loader(self):
        trace = self.verify("symbols", program=PROGRAMS / "unlinked", variables=STACKS).trace
        self.assertIn("(unlinked+0x", trace.calls(LAUNCH)[0]["args"]["call_site"])

    @simulated_once
    def test_a_window_keeps_them(self):
        trace = self.verify("stacks", variables=STACKS | {"XPUTRACE_KEEP": "1MB"}).trace
        self.assertEqual([functions(call)[0] for call in trace.calls(LAUNCH)], ["launch (api)"] * 4)


class Libraries(ApiTest):
    def plugin(self, name, *options):
        source = SOURCES / "plugin.c"
        return self.build_library(
            f"{name}.so", "-O0", f"-Wl,--build-id,-soname,{name}", f"-DINNER=in_{name}", source, *options
        )

    def innermost(self, *plugins):
        trace = self.verify("plugins", *plugins, variables=STACKS, kernels=0).trace
        return [functions(call)[:3] for call in trace.calls("zeMemAllocHost")]

    @once
    def test_unloaded_ones_that_took_turns_at_one_address(self):
        self.assertEqual(
            self.innermost(*[self.plugin("a"), self.plugin("b")] * 2),
            [[f"in_{n} ({n}.so)", f"plugin_entry ({n}.so)", "run_plugins (api)"] for n in "abab"],
        )

    @once
    def test_a_stripped_one_without_frame_pointers_has_only_its_exports_named(self):
        stack = ["a.so", "plugin_entry (a.so)", "run_plugins (api)"]
        self.assertEqual(self.innermost(self.plugin("a", "-s", "-fomit-frame-pointer")), [stack])

    @once
    def test_a_stripped_one_with_a_debug_file(self):
        plugin, debug = self.plugin("a"), self.folder / "a.debug"
        subprocess.run(["objcopy", "--only-keep-debug", plugin, debug], check=True)
        subprocess.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", plugin], check=True)
        self.assertEqual(self.innermost(plugin)[0][0], "in_a (a.so)")
        self.plugin("b").rename(debug)
        self.assertEqual(self.innermost(plugin)[0][0], "a.so")

    @once
    def test_one_whose_file_was_rebuilt_gets_no_wrong_names(self):
        self.assertEqual(self.innermost(f"{self.plugin('a')}={self.plugin('b')}")[0][:2], ["a.so", "a.so"])
