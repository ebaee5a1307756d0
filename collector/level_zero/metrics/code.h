/* Which kernel and source line an instruction's address belongs to. Kept only while stalls are sampled. */
#pragma once

#include "common/devices.h"
#include "writer/metric_record.h"

/* Fills in the record's kernel, offset, file and line. Samples have only the low 32 bits of an address. */
void xt_code_locate(const struct xt_device_info *device, uint32_t address, struct xt_stall_record *record);
