"""Reads the declarations of the OpenCL headers. They have no annotations, so parameters go by their names."""

from __future__ import annotations

import re
from pathlib import Path

from description import Api, Function, Member

# The extensions that Intel's GPU driver hands out.
EXTENSIONS = re.compile(
    r"Mem(?!Object|Properties)\w*INTEL$|^clCreateBufferWithPropertiesINTEL$|"
    r"^cl(CreateProgramWithIL|CreateCommandQueueWithProperties|GetKernel\w+)KHR$"
)
# The first that matches counts.
KINDS = {
    "LAUNCH": r"Enqueue(NDRangeKernel|Task)$",
    "COPY": r"Enqueue(Read|Write|Copy|\w*Memcpy|(SVM)?Map|(SVM)?Unmap)",
    "FILL": r"Enqueue(\w*Fill|Memset)",
    "WAIT": r"^cl(Finish|WaitForEvents)$",
    "POLL": r"^clGetEventInfo$",
    "BUILD": r"^cl(Build|Compile|Link)Program$",
    "ALLOCATE": r"MemAllocINTEL$|^clSVMAlloc$|^clCreateBuffer|^clRetainMemObject$",
    "FREE": r"FreeINTEL$|^clSVMFree$|^clReleaseMemObject$",
    "RELEASE": r"^clRelease",
}
FREQUENT = ("clEnqueueNDRangeKernel", "clSetKernelArg")
# Each array that a call reads, and the parameters that may count it.
COUNTS = {
    r"event_(wait_)?list": r"num_events\w*",
    r"\w+_work_(offset|size)": r"work_dim",
    r"devices|device_list": r"num_devices",
    r"lengths": r"count|num_devices",
    r"input_\w+s|mem_\w+|svm_pointers|sizes": r"num_(input|mem|svm)_\w+",
}
# Outputs that a call may fill only in part, and pointers to the program's data.
NEVER_READ = re.compile(
    r"platforms|out_devices|kernels|image_formats|binary_status|strings|binaries|header_\w+"
)
# Headings in the headers whose names are not the values of one parameter.
NOT_ENUMERATIONS = re.compile(r"cl_(bool|version|context_properties|device_partition_property)")
BASES = {
    "cl_bool": "bool",
    "cl_uint": "uint32_t",
    "cl_ulong": "uint64_t",
    "unsigned char": "uint8_t",
}


def _member(declaration: str) -> Member:
    declaration = re.sub(r"(\w+)\[\]$", r"*\1", " ".join(declaration.split()))
    callback = re.match(r"void \(CL_CALLBACK ?\* ?(\w+)\)", declaration)
    name = callback[1] if callback else re.findall(r"\w+", declaration)[-1]
    kind = "void *" if callback else declaration.removesuffix(name)
    base = " ".join(word for word in re.findall(r"\w+", kind) if word != "const")
    if re.search(r"origin$|^region$", name):
        base = "xt_cl_triple"
    elif base == "cl_int" and name != "errcode_ret":
        base = "int"
    return Member(
        name=name,
        declaration=declaration,
        base=base,
        stars=kind.count("*"),
        is_const="const" in kind,
        dimensions=[],
        is_output="*" in kind and "const" not in kind and name != "errcode_ret",
        count=None,
        is_opaque=bool(NEVER_READ.fullmatch(name)) or base == "unsigned char",
        ends_with_zero="*" in kind and "const" in kind and name.endswith("properties"),
    )


def _parameters(text: str) -> list[Member]:
    members = [_member(piece) for piece in re.findall(r"(?:[^,(]|\([^)]*\))+", text)]
    for member in members:
        counter = next((count for array, count in COUNTS.items() if re.fullmatch(array, member.name)), None)
        if counter and member.stars:
            member.count = next(
                (m.name for m in members if re.fullmatch(counter, m.name) and not m.stars), None
            )
            member.is_opaque |= not member.count
    return members


def _read_functions(api: Api, text: str, is_exported: bool) -> None:
    for returns, name, body in re.findall(
        r"extern CL_API_ENTRY\s+(?:CL_\w+\s+)?([\w *]+?)\s*CL_API_CALL\s+(\w+)\(([^;]*)\)[\w\s]*;",
        re.sub(r"/\*.*?\*/", "", text, flags=re.S),
    ):
        if body != "void" and (is_exported or EXTENSIONS.search(name)):
            kind = next((kind for kind, pattern in KINDS.items() if re.search(pattern, name)), "OTHER")
            parameters = _parameters(body)
            submits = any(parameter.name == "event_wait_list" for parameter in parameters)
            events = ("event", "num_events_in_wait_list", "event_wait_list") if submits else ("", "", "")
            fails_with_null = returns not in (api.result, "void")
            api.functions[name] = Function(
                name, returns, parameters, is_exported, kind, events, fails_with_null
            )


def _read_constants(api: Api, text: str, suffix: str) -> None:
    for heading, body in re.findall(
        r"^/\* (cl_\w+[^*]*|Error Codes) \*/\n(.*?)(?=^/\*\*|^/\* (?:cl_|command e))", text, re.S | re.M
    ):
        for name in re.findall(r"cl_\w+", heading) or [api.result]:
            if not NOT_ENUMERATIONS.fullmatch(name):
                symbols = re.findall(rf"^#define (CL_\w+{suffix})\s", body, re.M)
                # A name for several bits must be tried before each of them.
                api.enums.setdefault(name, []).extend(sorted(symbols, key=lambda s: not s.endswith("_ALL")))
                if "bitfield" in heading:
                    api.flags.add(name)


def read(headers: Path) -> Api:
    api = Api(
        name="opencl",
        title="OpenCL",
        header="common/opencl_api.h",
        library="libOpenCL.so.1",
        other_libraries="libOpenCL[.-]*",
        category="xpu_driver",
        result="cl_int",
        not_ready="XT_CL_NOT_READY",
        frequent=FREQUENT,
        partial_success="XT_CL_NOT_READY",
        aliases=dict(BASES),
    )
    core, extensions = ((headers / name).read_text(encoding="utf-8") for name in ("cl.h", "cl_ext.h"))
    _read_functions(api, core, is_exported=True)
    _read_functions(api, extensions, is_exported=False)
    _read_constants(api, core, "")
    _read_constants(api, extensions, "_INTEL")
    api.enums[api.result] += [api.not_ready, "CL_PLATFORM_NOT_FOUND_KHR"]
    api.structs["xt_cl_triple"] = [_member(f"size_t {axis}") for axis in "xyz"]
    for body, name in re.findall(r"^typedef struct _cl_image_\w+ \{(.*?)^\} (\w+);", core, re.S | re.M):
        api.structs[name] = list(map(_member, re.findall(r"^    (\w+ +\w+);", body, re.M)))
    return api
