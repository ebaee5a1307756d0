"""Reads the declarations of the Level Zero headers, and the annotations in their comments."""

from __future__ import annotations

import re
from pathlib import Path

from description import Api, Function, Member

# The first that matches counts.
KINDS = {
    "LAUNCH": r"Append.*Launch",
    "COPY": r"Append.*Copy",
    "FILL": r"Append.*Fill",
    "REPLAY": r"(Append|Execute)CommandLists|AppendGraph",
    "HOST_FUNCTION": r"AppendHostFunction",
    "WAIT": r"Synchronize$",
    "POLL": r"QueryStatus$",
    "BUILD": r"^zeModule(Create|DynamicLink)$",
    "ALLOCATE": r"^ze(MemAlloc|ImageCreate$|PhysicalMemCreate$)",
    "FREE": r"^ze(MemFree|ImageDestroy$|PhysicalMemDestroy$)",
    "RELEASE": r"Destroy|Free|Release|Close",
}
FREQUENT = (
    "zeCommandListAppendLaunchKernel",
    "zeCommandListAppendLaunchKernelWithArguments",
    "zeCommandListAppendMemoryCopy",
    "zeEventHostReset",
    "zeEventHostSynchronize",
    "zeEventQueryStatus",
    "zeKernelSetArgumentValue",
    "zeKernelSetGroupSize",
)
# Pointers into device memory or to the program's data, which the headers do not tell from other pointers.
NEVER_READ = {
    "dstptr",
    "pCountBuffer",
    "pLaunchArgumentsBuffer",
    "pMetricValues",
    "pArguments",
    "pConstantValues",
}
# Numbers that are addresses or bit patterns.
ADDRESSES = {"deviceAddress", "address", "baseAddress"}


def _members(body: str) -> list[Member]:
    members = []
    for line in re.sub(r"\n\s*///<", " ", body).splitlines():
        code, _, comment = line.partition("//")
        code = " ".join(code.split()).rstrip(",;")
        if code in ("", "void"):
            continue
        match = re.fullmatch(r"(.*?)(\w+)((?:\[\w+\])*)", code)
        if not match:
            raise ValueError(f"cannot read the declaration {code!r}")
        words = re.findall(r"\w+", match[1])
        count = re.search(r"\[range\(\d, ?(\*?\w+) ?\)\]", comment)
        members.append(
            Member(
                name=match[2],
                declaration=code,
                base=" ".join(word for word in words if word not in ("const", "struct")),
                stars=match[1].count("*"),
                is_const="const" in words,
                dimensions=re.findall(r"\w+", match[3]),
                is_output=bool(re.search(r"\[(in,)?out\]", comment)),
                count=count[1] if count else None,
                is_opaque=match[2] in NEVER_READ
                or (match[1].count("*") == 1 and words[-1].endswith("callbacks_t")),
                is_address=match[2] in ADDRESSES,
            )
        )
    return members


def _events(name: str) -> tuple[str, str, str]:
    if name.startswith("zeCommandListAppendWaitOnEvents"):
        return "hSignalEvent", "numEvents", "phEvents"
    return ("hSignalEvent", "numWaitEvents", "phWaitEvents") if "Append" in name else ("", "", "")


def _read_declarations(api: Api, text: str, is_exported: bool) -> None:
    for returns, name, body in re.findall(
        r"^ZE_APIEXPORT (\w+) ZE_APICALL\s+(\w+)\((.*?)^\s*\);", text, re.S | re.M
    ):
        kind = next((kind for kind, pattern in KINDS.items() if re.search(pattern, name)), "OTHER")
        function = Function(name, returns, _members(body), is_exported, kind, _events(name))
        api.functions.setdefault(name, function)
    for kind, body, name in re.findall(
        r"^typedef (struct|union|enum) \w+\s*\{(.*?)^\} (\w+);", text, re.S | re.M
    ):
        if kind == "union":
            api.unions.add(name)
        elif kind == "struct":
            # An IPC handle's bytes mean nothing to a reader.
            api.structs[name] = [] if "_ipc_" in name and name.endswith("_handle_t") else _members(body)
        else:
            api.enums[name] = [
                e for e in re.findall(r"^\s*(\w+) =", body, re.M) if not e.endswith("_FORCE_UINT32")
            ]
            api.chained.update(re.findall(r"^\s*(\w+_STRUCTURE_TYPE_\w+) = \w+,\s*///< ::(\w+)", body, re.M))
    api.aliases.update((name, base) for base, name in re.findall(r"^typedef (\w+) (\w+);", text, re.M))


def _read_dispatch_tables(api: Api, text: str) -> None:
    slots = {
        name: [prefix + function for prefix, function in re.findall(r"(\w+)_pfn(\w+)_t\s", body)]
        for body, name in re.findall(r"^typedef struct \w+\s*\{(.*?)^\} (\w+_dditable_t);", text, re.S | re.M)
    }
    for getter, table in re.findall(r"^(\w+ProcAddrTable)\(.*?(\w+_dditable_t)\*", text, re.S | re.M):
        api.tables[getter] = slots[table]


def read(headers: Path, extensions: Path) -> Api:
    """`extensions` declares the functions that only the driver hands out."""
    api = Api(
        name="level_zero",
        title="Level Zero",
        header="common/extensions.h",
        library="libze_loader.so.1",
        category="xpu_driver",
        result="ze_result_t",
        not_ready="ZE_RESULT_NOT_READY",
        frequent=FREQUENT,
        partial_success="ZE_RESULT_WARNING_DROPPED_DATA",
        families=("ze", "zet", "zes"),
    )
    for prefix in api.families:
        _read_declarations(api, (headers / f"{prefix}_api.h").read_text(encoding="utf-8"), is_exported=True)
        _read_dispatch_tables(api, (headers / f"{prefix}_ddi.h").read_text(encoding="utf-8"))
    _read_declarations(api, extensions.read_text(encoding="utf-8"), is_exported=False)
    return api
