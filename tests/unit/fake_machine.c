#include "tests/unit/fake_machine.h"

#include <string.h>

#define MAX_CARDS 64
#define MAX_TILES 4

struct xt_fake_machine xt_fake_machine;
static struct xt_fake_machine *const machine = &xt_fake_machine;

/* A handle points at one of these. A card's row has the card itself, then its tiles. */
static char gpus[MAX_CARDS][1 + MAX_TILES], npu, npu_driver, gpu_driver;

static unsigned card_of(ze_device_handle_t device)
{
	return ((char *)device - (char *)gpus) / sizeof(gpus[0]);
}

static int tile_of(ze_device_handle_t device)
{
	return (int)((char *)device - gpus[card_of(device)]) - 1;
}

static ze_result_t count_call(void)
{
	return ++machine->calls == machine->failing_call ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

static ze_result_t answer(void *const *all, uint32_t total, uint32_t *count, void *handles)
{
	if (handles)
		memcpy(handles, all, (*count < total ? *count : total) * sizeof(void *));
	*count = machine->nonsense_counts ? UINT32_MAX : total;
	return count_call();
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
	return answer((void *[]){&npu_driver, &gpu_driver}, 2, count, drivers);
}

static ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers,
				ze_init_driver_type_desc_t *kinds)
{
	machine->init_drivers_calls += (kinds->flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU) != 0;
	return get_drivers(count, drivers);
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices)
{
	void *all[MAX_CARDS * MAX_TILES] = {&npu};
	uint32_t total = 0;

	if ((char *)driver == &npu_driver)
		return answer(all, 1, count, devices);
	for (unsigned card = 0; card < machine->cards; card++) {
		if (!machine->tiles || machine->hierarchy == XT_FAKE_COMPOSITE)
			all[total++] = &gpus[card][0];
		else
			for (unsigned tile = 0; tile < machine->tiles; tile++)
				all[total++] = &gpus[card][1 + tile];
	}
	return answer(all, total, count, devices);
}

static ze_result_t get_sub_devices(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *tiles)
{
	void *all[MAX_TILES];

	for (unsigned tile = 0; tile < MAX_TILES; tile++)
		all[tile] = &gpus[card_of(device)][1 + tile];
	return answer(all, tile_of(device) < 0 ? machine->tiles : 0, count, tiles);
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *properties)
{
	properties->type = (char *)device == &npu ? ZE_DEVICE_TYPE_VPU : ZE_DEVICE_TYPE_GPU;
	properties->timerResolution =
		properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 ? 12500000 : 80;
	strcpy(properties->name, "Fake");
	properties->vendorId = machine->intel_uuid_end ? 0x8086 : 0;
	properties->uuid.id[ZE_MAX_DEVICE_UUID_SIZE - 1] = machine->intel_uuid_end;
	if ((char *)device != &npu && tile_of(device) >= 0) {
		properties->subdeviceId = tile_of(device);
		properties->flags =
			machine->hierarchy == XT_FAKE_FLAT ? 0 : ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE;
	}
	return count_call();
}

static ze_result_t get_pci(ze_device_handle_t device, ze_pci_ext_properties_t *pci)
{
	pci->address = (ze_pci_address_ext_t){.domain = card_of(device) / 2,
					      .bus = card_of(device) % 2 ? 0x3a : 0x18};
	return machine->no_pci ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE : ZE_RESULT_SUCCESS;
}

void *xt_fake_lookup(const char *name)
{
	static const struct {
		const char *name;
		void *function;
	} functions[] = {
		{"zeInitDrivers", init_drivers},
		{"zeDriverGet", get_drivers},
		{"zeDeviceGet", get_devices},
		{"zeDeviceGetSubDevices", get_sub_devices},
		{"zeDeviceGetProperties", get_properties},
		{"zeDevicePciGetPropertiesExt", get_pci},
	};

	for (size_t i = 0; i < sizeof(functions) / sizeof(functions[0]); i++)
		if (strcmp(name, functions[i].name) == 0)
			return functions[i].function;
	return NULL;
}
