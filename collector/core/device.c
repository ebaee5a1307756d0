#include "collector/core/device.h"

#include "common/process_state.h"

atomic_bool xt_kernels_are_measured XT_PROCESS_STATE;

static struct {
	_Atomic(struct xt_device *) first;
	atomic_uint count;
} in_use XT_PROCESS_STATE;

bool xt_device_add(struct xt_device *device, const struct xt_device_label *label)
{
	device->label_ref = xt_region_allocate(sizeof *label);
	if (!device->label_ref)
		return false;
	device->label = memcpy(xt_region_at(xt_region, device->label_ref), label, sizeof *label);
	xt_device_clock_update(&device->clock);
	in_use.count++;
	device->next = in_use.first;
	while (!atomic_compare_exchange_weak(&in_use.first, &device->next, device))
		;
	return true;
}

struct xt_device *xt_devices_in_use(void)
{
	return in_use.first;
}

unsigned xt_devices_in_use_count(void)
{
	return in_use.count;
}
