"""What the slices of kernels, copies, fills and barriers say."""

import subprocess
from collections import Counter

from harness import Run, ScenarioTest, everywhere, on, once, simulated, simulated_once, with_newer_calls
from machines import BUILD, SOURCE
from tracefile import size_of
from truth import START_NS

DEMO = BUILD / "xputrace-demo"
DAMP = "void demo::damp<float>(float*, float const*, float)"
TRANSFERS = [
    ("gpu_memset", 1 << 16, None),
    ("gpu_memcpy", 1 << 20, "HtoD"),
    ("gpu_memcpy", 1 << 19, "DtoD"),
    ("gpu_memcpy", 1 << 18, "DtoH"),
    ("gpu_memcpy", 1 << 17, "DtoH"),
    ("gpu_memcpy", 1 << 15, "DtoS"),
    ("gpu_memcpy", 1 << 14, "DtoD"),
    ("gpu_memcpy", 256 * 8, "DtoD"),
    ("gpu_memcpy", 1 << 13, "DtoD"),
    ("gpu_memset", 1 << 12, None),
    *[("gpu_barrier", None, None)] * 3,
]


class Kernels(ScenarioTest):
    @with_newer_calls
    def test_every_launch_variant_on_every_list(self):
        self.verify("launch_variants", "loader", kernels=9 * (5 if self.machine.is_simulated else 3))

    @simulated
    def test_every_launch_variant_through_extension_pointers(self):
        self.verify("launch_variants", "extension", kernels=9 * 5)

    @everywhere
    def test_cooperative_launch(self):
        self.verify("cooperative", kernels=1)

    @simulated_once
    def test_a_launch_of_several_kernels_spans_them(self):
        run = self.compare("multiple_indirect")
        run.read_traces(1, cut_off=0)
        (kernel,), (first, last) = run.trace.kernels, run.executions
        self.assertEqual(kernel["args"]["batch"], 2)
        self.assertLess(kernel["start_ns"], first.start_ns + START_NS)
        self.assertGreater(kernel["end_ns"], last.end_ns - START_NS)
        self.assertLess(kernel["end_ns"], run.trace.calls()[-1]["end_ns"] + START_NS)

    @with_newer_calls
    def test_each_launch_keeps_its_own_name_and_shape(self):
        run = self.verify("shapes", kernels=5, usual_kernels=False)
        self.assertEqual(
            [(k["name"], k["args"]["grid"], k["args"]["block"]) for k in run.trace.kernels],
            [
                (DAMP, [2, 3, 5], [64, 1, 1]),
                (DAMP, [7, 1, 1], [8, 16, 2]),
                (DAMP, [4, 2, 1], [32, 2, 1]),
                (DAMP, [9, 1, 1], [32, 2, 1]),
                ("relax_grid", [11, 1, 1], [64, 1, 1]),
            ],
        )
        (resources,) = run.facts_of("kernel")
        del resources["fact"]
        self.assert_has(run.trace.kernels[0]["args"], **resources)

    def name_in_trace(self, name):
        return self.verify("named", name, kernels=1, usual_kernels=False).trace.kernels[0]["name"]

    @once
    def test_names_are_demangled(self):
        self.assertEqual(self.name_in_trace("_ZTSN3app6kernelILi3EEE"), "app::kernel<3>")
        self.assertEqual(self.name_in_trace("_Znot_mangled"), "_Znot_mangled")

    @simulated_once
    def test_any_bytes_in_a_name_leave_valid_json(self):
        for name in 'q"uote\\back', "\x01\t\n\x7f", "größe\u2028\U0001f600":
            self.assertEqual(self.name_in_trace(name), name)
        self.assertRegex(self.name_in_trace(b"a\xff\xc0\x80\xed\xa0\x80z\xe2\x82"), "^a.+z.+$")
        self.assertRegex(self.name_in_trace("\x01" * 65536), "^\x01{1000}")
        self.assertRegex(self.name_in_trace("€" * 22000), "^€{300}")


class Transfers(ScenarioTest):
    @everywhere
    def test_copies_fills_and_barriers_on_each_engine(self):
        for route in "in_order", "out_of_order", "offloading", "queue_out_of_order", "copy", "copy_queue":
            with self.subTest(route):
                run = self.verify("transfers", route, kernels=0)
                commands = run.trace.commands
                got = Counter((c["cat"], size_of(c), c["args"].get("direction")) for c in commands)
                self.assertEqual(got, Counter(TRANSFERS))
                for copy in (c for c in run.trace.of("gpu_memcpy") if c["dur"]):
                    speed = size_of(copy) / (copy["end_ns"] - copy["start_ns"])
                    self.assertAlmostEqual(
                        float(copy["args"]["memory bandwidth (GB/s)"]), speed, delta=0.01 * speed
                    )

    @once
    def test_the_trace_holds_no_contents_arguments_or_environment(self):
        run = self.verify(
            "transfers", "in_order", "private-word", kernels=0, variables={"TOKEN": "hidden-value"}
        )
        text = run.trace.path.read_text()
        for secret in "confidential", "secret!", b"confiden".hex(), "private-word", "hidden-value":
            self.assertNotIn(secret, text)


class DriverShortcuts(ScenarioTest):
    @on(lambda machine: machine.name == "pvc")
    def test_an_upload_on_the_cpu_is_not_held_up_by_gated_work(self):
        trace = self.verify("upload_past_gated_work", kernels=1).trace
        self.assertEqual(sorted(map(size_of, trace.of("gpu_memcpy"))), [64, 128])

    @on(lambda machine: machine.name in ("bmg", "pvc"))
    def test_an_empty_copy_and_an_append_to_a_closed_list_are_not_counted(self):
        self.assert_has(self.verify("nothing_to_run", kernels=2).trace.summary, launched=2)


class Demo(ScenarioTest):
    def devices_with_kernels(self, **options):
        run = self.verify(program=DEMO, usual_kernels=False, **options)
        trace, count = run.trace, len({execution.device for execution in run.executions})
        self.assertIn(f"ran 8 kernels on each of {count} device", run.stdout.decode())
        if self.machine.is_simulated:
            kinds = Counter(execution.kind for execution in run.executions)
            self.assertEqual(kinds, {"kernel": 8 * count, "copy": 2 * count, "fill": count})
        self.assertEqual({k["name"] for k in trace.kernels}, {"saxpy", "scale", "relax_grid", DAMP})
        return {kernel["args"]["device"] for kernel in trace.kernels}

    @on(lambda machine: not machine.is_composite or machine.is_simulated)
    def test_on_each_machine(self):
        self.assertIn(0, self.devices_with_kernels())

    @simulated_once
    def test_on_sixteen_devices_and_on_three_of_them(self):
        options = {"variables": {"XPUTRACE_SIM": "pvc16"}}
        self.assertEqual(self.devices_with_kernels(**options), set(range(16)))
        launcher = [BUILD / "xputrace", "run", "--simulate=pvc16", "--devices", "0,2,3", "--"]
        self.assertEqual(
            self.devices_with_kernels(launcher=launcher, devices={0, 2, 3}, **options), {0, 2, 3}
        )

    @simulated_once
    def test_on_the_devices_of_two_drivers(self):
        self.assertEqual(self.devices_with_kernels(variables={"XPUTRACE_SIM": "mixed"}), {0, 1, 2})

    @simulated_once
    def test_without_a_gpu_it_says_so(self):
        run = Run(self.machine, self.folder, [DEMO], [], {"ZE_AFFINITY_MASK": 99})
        run.check_ending(1)
        self.assertIn("no Level Zero GPU found", run.stderr[0])

    def test_its_module_is_valid_spirv(self):
        source, module = SOURCE / "tools/demo/kernels.spvasm", self.folder / "demo.spv"
        subprocess.run(["spirv-as", "--target-env", "spv1.0", source, "-o", module], check=True)
        subprocess.run(["spirv-val", "--target-env", "opencl2.0", module], check=True)
