"""`xputrace devices`, on the simulated driver and on broken installations."""

import json
import os

from support import CommandTest


class Devices(CommandTest):
    def listed(self, preset, **variables):
        return json.loads(self.output("devices", "--json", f"--simulate={preset}", env=variables))

    def test_flat_lists_tiles(self):
        devices = self.listed("pvc16")
        places = [(device["index"], device["card"], device["tile"]) for device in devices]
        self.assertEqual(places, [(index, index // 2, index % 2) for index in range(16)])
        self.assertEqual(len({device["uuid"] for device in devices}), 16)
        self.assertEqual(len({device["pci"] for device in devices}), 8)
        self.assertTrue(all(device["simulated"] for device in devices))

    def test_composite_lists_cards(self):
        devices = self.listed("pvc16", ZE_FLAT_DEVICE_HIERARCHY="COMPOSITE")
        places = [(device["index"], device["tile"], device["tiles"]) for device in devices]
        self.assertEqual(places, [(index, None, 2) for index in range(8)])

    def test_indices_run_on_across_drivers(self):
        places = [(device["index"], device["card"], device["tile"]) for device in self.listed(" Mixed ")]
        self.assertEqual(places, [(0, 0, 0), (1, 0, 1), (2, 1, None)])

    def test_table_agrees_with_json_and_says_simulated(self):
        _, *rows, footer = self.output("devices", "--simulate").splitlines()
        self.assertEqual(
            [" ".join(row.split()) for row in rows],
            ["{index} {model} {pci} {card}.{tile} {uuid}".format(**each) for each in self.listed("default")],
        )
        self.assertIn("simulated", footer)

    def test_unknown_preset(self):
        self.assert_fails(self.xputrace("devices", "--simulate=h100"), 2, '"h100"', "pvc16")

    def test_unusable_loader(self):
        (self.folder / "empty").touch()
        done = self.xputrace("devices", "--json", env=self.loader_from(self.folder / "empty"))
        self.assert_fails(done, 1, "cannot use the Level Zero loader", "libze_loader.so.1")

    def test_no_driver(self):
        done = self.xputrace("devices", "--json", env={"ZE_ENABLE_ALT_DRIVERS": str(self.folder / "none.so")})
        self.assert_fails(done, 1, "no usable GPU driver", "--simulate")

    def test_failed_query_is_not_an_empty_list(self):
        done = self.xputrace("devices", "--json", env=self.loader_from(os.environ["XT_FAILING_LOADER"]))
        self.assert_fails(done, 1, "cannot list the devices", "0x70000001")
