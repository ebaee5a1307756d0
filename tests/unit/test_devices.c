#include "common/devices.h"

#include <errno.h>
#include <stdlib.h>

#include "common/message.h"
#include "common/text.h"
#include "tests/unit/fake_machine.h"
#include "tests/unit/harness.h"

#define MACHINE(...) use_machine((struct xt_fake_machine){__VA_ARGS__})

static struct xt_devices devices;
static int selection_status;

static ze_result_t use_machine(struct xt_fake_machine machine)
{
	free(devices.items);
	xt_fake_machine = machine;
	return xt_devices_enumerate(&devices, xt_fake_lookup, false);
}

/* The selected devices, each as INDEX=CARD or INDEX=CARD.TILE, with a plus sign before a sub-device. */
static const char *selected(void)
{
	static char text[1024];

	text[0] = '\0';
	for (size_t i = 0; i < devices.count; i++) {
		const struct xt_device_info *device = &devices.items[i];

		if (!device->selected)
			continue;
		xt_append(text, sizeof(text), "%s%s%d=%d", *text ? " " : "", device->is_sub_device ? "+" : "",
			  device->index, device->card);
		if (device->tile >= 0)
			xt_append(text, sizeof(text), ".%d", device->tile);
	}
	return text;
}

static const char *selected_by(const char *list)
{
	struct xt_settings settings;

	xt_message_after_fork();
	setenv("XPUTRACE_DEVICES", list, 1);
	xt_settings_read(&settings);
	selection_status = xt_devices_select(&devices, &settings.devices);
	xt_settings_free(&settings);
	return selected();
}

TEST(each_hierarchy_gives_the_same_cards_and_tiles)
{
	for (int no_pci = 0; no_pci < 2; no_pci++) {
		MACHINE(.cards = 2, .tiles = 2, .hierarchy = XT_FAKE_FLAT, .no_pci = no_pci);
		ck_assert_str_eq(selected(), "0=0.0 1=0.1 2=1.0 3=1.1");
		ck_assert_str_eq(devices.items[3].pci, no_pci ? "" : "0000:3a:00.0");
		MACHINE(.cards = 2, .tiles = 2, .hierarchy = XT_FAKE_COMBINED, .no_pci = no_pci);
		ck_assert_str_eq(selected(), "0=0.0 1=0.1 2=1.0 3=1.1");
		MACHINE(.cards = 2, .no_pci = no_pci);
		ck_assert_str_eq(selected(), "0=0 1=1");
		MACHINE(.cards = 2, .tiles = 2, .hierarchy = XT_FAKE_COMPOSITE, .no_pci = no_pci);
		ck_assert_str_eq(selected(), "0=0 +0=0.0 +0=0.1 1=1 +1=1.0 +1=1.1");
	}
	ck_assert_uint_eq(devices.items[0].tiles, 2);
	ck_assert_uint_eq(devices.items[1].tiles, 1);
	ck_assert_uint_eq(devices.items[1].properties.timerResolution, 12500000);
}

TEST(the_only_tile_left_by_a_mask_is_known_by_its_uuid)
{
	MACHINE(.cards = 2, .intel_uuid_end = 2);
	ck_assert_str_eq(selected(), "0=0.1 1=1.1");
	MACHINE(.cards = 1, .intel_uuid_end = 1);
	ck_assert_str_eq(selected(), "0=0.0");
	MACHINE(.cards = 1, .intel_uuid_end = 0x9c);
	ck_assert_str_eq(selected(), "0=0");
}

TEST(drivers_are_asked_for_as_the_process_did)
{
	MACHINE(.cards = 1);
	ck_assert_uint_eq(xt_fake_machine.init_drivers_calls, 0);
	free(devices.items);
	ck_assert_int_eq(xt_devices_enumerate(&devices, xt_fake_lookup, true), ZE_RESULT_SUCCESS);
	ck_assert_uint_gt(xt_fake_machine.init_drivers_calls, 0);
	ck_assert_str_eq(selected(), "0=0");
}

TEST(nonsense_counts_do_not_hide_the_devices)
{
	MACHINE(.cards = 1, .tiles = 2, .hierarchy = XT_FAKE_COMPOSITE, .nonsense_counts = true);
	ck_assert_str_eq(selected(), "0=0 +0=0.0 +0=0.1");
}

TEST(any_failed_query_is_an_error)
{
	ck_assert_int_eq(MACHINE(.cards = 2, .tiles = 2, .hierarchy = XT_FAKE_COMPOSITE), ZE_RESULT_SUCCESS);
	for (unsigned call = xt_fake_machine.calls; call > 0; call--) {
		ze_result_t result =
			MACHINE(.cards = 2, .tiles = 2, .hierarchy = XT_FAKE_COMPOSITE, .failing_call = call);

		ck_assert_int_eq(result, ZE_RESULT_ERROR_DEVICE_LOST);
		ck_assert_uint_eq(devices.count, 0);
	}
}

TEST(items_select_tiles_when_flat)
{
	static const char *const cases[][2] = {
		{"0, ,2,", "0=0.0 2=1.0"},
		{"0,0,2", "0=0.0 2=1.0"},
		{"1 - 3", "1=0.1 2=1.0 3=1.1"},
		{"1.0", "2=1.0"},
		{"1.0,2,02", "2=1.0"},
		{"0001:18:00.0", "4=2.0 5=2.1"},
		{"3A:00.0", "2=1.0 3=1.1"},
		{"00000000:3a:0.0", "2=1.0 3=1.1"},
		{" Auto ", "0=0.0 1=0.1 2=1.0 3=1.1 4=2.0 5=2.1"},
	};

	MACHINE(.cards = 3, .tiles = 2);
	for (size_t i = 0; i < XT_COUNT(cases); i++) {
		ck_assert_str_eq(selected_by(cases[i][0]), cases[i][1]);
		ck_assert_int_eq(selection_status, 0);
	}
	ck_assert_str_eq(xt_test_stderr(), "");
}

TEST(a_card_and_its_tiles_take_each_other_in)
{
	MACHINE(.cards = 2, .tiles = 2, .hierarchy = XT_FAKE_COMPOSITE);
	ck_assert_str_eq(selected_by("1"), "1=1 +1=1.0 +1=1.1");
	ck_assert_str_eq(selected_by("18:00.0"), "0=0 +0=0.0 +0=0.1");
	ck_assert_str_eq(selected_by("1.1"), "1=1 +1=1.1");
	MACHINE(.cards = 2);
	ck_assert_str_eq(selected_by("1.0"), "1=1");
}

TEST(a_bad_item_is_named_and_the_good_ones_apply)
{
	static const char *const cases[][2] = {
		{"6", "out of range"},         {"0-2000000000", "out of range"},
		{"3-1", "backwards"},          {"gpu", "not a valid"},
		{"-1", "not a valid"},         {"0 2", "not a valid"},
		{"1-", "not a valid"},         {"4294967296", "not a valid"},
		{"0.2", "no device"},          {"3.0", "no device"},
		{"0002:18:00.0", "no device"}, {"18:00.0", "PCI domain"},
		{"auto", "stand alone"},
	};

	MACHINE(.cards = 3, .tiles = 2);
	for (size_t i = 0; i < XT_COUNT(cases); i++) {
		char list[64] = "";

		xt_append(list, sizeof(list), "%s,5", cases[i][0]);
		ck_assert_str_eq(selected_by(list), "5=2.1");
		ck_assert_int_eq(selection_status, -EINVAL);
		assert_contains(xt_note(0), cases[i][0]);
		assert_contains(xt_note(0), cases[i][1]);
	}
}

TEST(without_a_good_item_all_stay_selected_and_one_message_lists_them)
{
	MACHINE(.cards = 1, .tiles = 2);
	ck_assert_str_eq(selected_by("7,0.9"), "0=0.0 1=0.1");
	ck_assert_str_eq(
		xt_test_stderr(),
		"xputrace: XPUTRACE_DEVICES (--devices): \"7\" is out of range, \"0.9\" matches no device; "
		"the devices are 0 (0000:18:00.0 tile 0.0), 1 (0000:18:00.0 tile 0.1)\n");
	MACHINE(.cards = 0);
	selected_by("0");
	assert_contains(xt_note(0), "there are no devices");
}

TEST(any_spelling_of_a_set_selects_that_set)
{
	MACHINE(.cards = 64, .tiles = 2);
	for (int round = 0; round < 500; round++) {
		bool wanted[128] = {0};
		char list[256] = "";

		for (unsigned left = 1 + xt_test_random(8); left; left--) {
			unsigned first = xt_test_random(128), last = first, form = xt_test_random(3);

			if (form == 0) {
				xt_append(list, sizeof(list), " %u ,,", first);
			} else if (form == 1) {
				xt_append(list, sizeof(list), "%u.%u,", first / 2, first % 2);
			} else {
				last += xt_test_random(128 - first);
				xt_append(list, sizeof(list), "%u-%u, ", first, last);
			}
			while (first <= last)
				wanted[first++] = true;
		}
		selected_by(list);
		for (size_t i = 0; i < XT_COUNT(wanted); i++)
			if (devices.items[i].selected != wanted[i])
				ck_abort_msg("\"%s\" is wrong about device %zu", list, i);
	}
}

TEST(any_text_selects_something_and_warns_only_if_it_fails)
{
	static const char *const pieces[] = {"0", "1", "18", "99999", "ffffff", ".",
					     ":", "-", ",",  " ",     "\xff",   NULL};

	MACHINE(.cards = 3, .tiles = 2, .hierarchy = XT_FAKE_COMPOSITE);
	for (int round = 0; round < 3000; round++) {
		char list[128];

		xt_test_random_text(list, sizeof(list), pieces);
		ck_assert_str_ne(selected_by(list), "");
		ck_assert_int_eq(selection_status, xt_note(0) ? -EINVAL : 0);
	}
}
