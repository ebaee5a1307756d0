"""Usage: simulator.py HEADERS EXTENSIONS SOURCE... Prints the simulated driver's functions and tables."""

import re
import sys
from pathlib import Path

import level_zero

NEWEST = 17
# A table only grows, and the headers do not say when. So for each minor version of the API, these slots and
# all before them were in their tables. Only the newest loaders get a slot that lies behind all of them.
PRESENT_IN = {
    0: "zeInit zeDriverGetExtensionProperties zeDeviceGetStatus zeContextEvictMemory "
    "zeCommandQueueSynchronize zeCommandListAppendLaunchMultipleKernelsIndirect zeMemGetAddressRange "
    "zeFenceReset zeEventPoolCloseIpcHandle zeEventQueryKernelTimestamp zeModuleGetProperties "
    "zeModuleBuildLogGetString zeKernelGetName zetContextActivateMetricGroups "
    "zetCommandListAppendMetricMemoryBarrier zetMetricGetProperties zetMetricGroupCalculateMetricValues "
    "zetMetricStreamerReadData zetMetricQueryPoolDestroy zetMetricQueryGetData "
    "zesDeviceEnumTemperatureSensors zesPowerGetEnergyCounter zesFrequencyGetState zesEngineGetActivity "
    "zesMemoryGetState zesTemperatureGetState",
    1: "zeDriverGetExtensionFunctionAddress zeDeviceGetGlobalTimestamps zeContextCreateEx "
    "zeKernelSetGlobalOffsetExp",
    2: "zeEventQueryTimestampsExp zetMetricGroupCalculateMultipleMetricValuesExp",
    3: "zeDevicePciGetPropertiesExt zeMemFreeExt",
    5: "zetMetricGroupGetGlobalTimestampsExp zesInit zesDeviceGet zesDriverGet",
    6: "zeCommandListHostSynchronize zeEventPoolPutIpcHandle",
    7: "zeDeviceGetRootDevice",
    9: "zeCommandQueueGetIndex zeCommandListIsImmediate zeCommandListUpdateMutableCommandWaitEventsExp "
    "zeEventPoolGetFlags zeEventGetWaitScope zetMetricProgrammableGetParamValueInfoExp "
    "zetMetricDestroyExp zetMetricGroupDestroyExp",
    10: "zeInitDrivers zeCommandListUpdateMutableCommandKernelsExp zetDeviceCreateMetricGroupsFromMetricsExp",
    11: "zetMetricCreateFromProgrammableExp2",
    13: "zetDeviceEnableMetricsExp",
    14: "zeDriverGetDefaultContext zeCommandListAppendLaunchKernelWithArguments",
    15: "zeEventCounterBasedCloseIpcHandle",
    16: "zeCommandListImmediateAppendCommandListsWithParameters",
}
DATED = {name: version for version, names in PRESENT_IN.items() for name in names.split()}

headers, extensions, *sources = map(Path, sys.argv[1:])
code = re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", "".join(map(Path.read_text, sources)), flags=re.S)
# The driver calls no function of the API, so it names only those that it defines.
unplaced = set(re.findall(r"\bze[stx]?[A-Z]\w+", code))
slots = []
for getter, names in level_zero.read(headers, extensions).tables.items():
    print(f"GETTER({getter})")
    since = NEWEST
    for index, name in reversed(list(enumerate(names))):
        since = DATED.get(name, since)
        if name in unplaced:
            unplaced.remove(name)
            slots.append(f'SLOT({name}, "{getter}", {index}, {since})')
print(*slots, *(f"SLOT({name}, NULL, 0, 0)" for name in sorted(unplaced)), sep="\n")
