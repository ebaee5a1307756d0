"""Describes each function's arguments, and the types they lead to, in the tables of common/api.h."""

import re

from headers import Api, Function, Member

SCALARS = {
    "XT_FIELD_BOOL": {"ze_bool_t", "bool"},
    "XT_FIELD_REAL": {"float", "double"},
    "XT_FIELD_SIGNED": {"int", "int8_t", "int16_t", "int32_t", "int64_t"},
    "XT_FIELD_UNSIGNED": {"size_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"},
}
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
FAMILIES = ("ze", "zet", "zes")


def args_struct(function: Function) -> str:
    return f"struct xt_{function.name}_args"


def row(*values: object) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def family(name: str) -> str:
    return name[:3] if name[:3] in FAMILIES else "ze"


class Tables:
    def __init__(self, api: Api, functions: list[Function]) -> None:
        self.api = api
        self.names: dict[str, int] = {}
        self.names_size = 0
        self.enums: dict[str, int] = {}
        self.fields: list[str] = []
        # A function's arguments are the type with the function's own index.
        self.types = [""] * len(functions)
        self.type_index: dict[str, int] = {}
        self.leads_on: dict[int, bool] = {}
        self.result_enum = self._enum("ze_result_t")
        self.functions = [self._function(index, function) for index, function in enumerate(functions)]
        self.links = [
            f"{{{stype}, {self._family(struct)}, {self._struct(struct)}}}"
            for stype, struct in api.chained.items()
            if struct in api.structs and api.structs[struct][0].name == "stype"
        ]
        self.bases = [self._struct(f"{prefix}_base_desc_t") for prefix in FAMILIES]

    def name(self, text: str) -> str:
        if text not in self.names:
            self.names[text] = self.names_size
            self.names_size += len(text) + 1
        return f"{{{self.names[text]}, {len(text)}}}"

    @staticmethod
    def _family(name: str) -> str:
        return f"XT_FAMILY_{family(name).upper()}"

    def _enum(self, name: str) -> int:
        return self.enums.setdefault(name, len(self.enums))

    def _struct(self, name: str) -> int:
        if name not in self.type_index:
            self.type_index[name] = len(self.types)
            self.types.append("")
            # An IPC handle's bytes mean nothing to a reader.
            members = [] if "_ipc_" in name and name.endswith("_handle_t") else self.api.structs[name]
            self._describe(self.type_index[name], name, name, members, is_call=False)
        return self.type_index[name]

    def _element(self, base: str) -> tuple[str, int]:
        """The kind of a value of this type, and the index of its enumeration or structure."""
        singular = re.sub(r"_flags_t$", "_flag_t", base)
        if singular != base and singular in self.api.enums:
            return "XT_FIELD_FLAGS", self._enum(singular)
        if base in self.api.enums:
            return "XT_FIELD_ENUM", self._enum(base)
        if base in self.api.structs:
            return "XT_FIELD_STRUCT", self._struct(base)
        for kind, types in SCALARS.items():
            if base in types:
                return kind, 0
        if base in self.api.aliases:
            return self._element(self.api.aliases[base])
        return "XT_FIELD_ADDRESS", 0

    def _classify(self, member: Member, siblings: list[Member]) -> tuple[str, str, str, str, int]:
        """Returns the kind, shape, element size, extent and type index of a member."""
        address = "XT_FIELD_ADDRESS", "XT_SHAPE_VALUE", "sizeof(void *)", "0", 0
        size = f"sizeof({member.base})"
        if member.name == "pNext":
            return "XT_FIELD_STRUCT", "XT_SHAPE_CHAIN", "0", "0", 0
        if member.dimensions:
            length = " * ".join(member.dimensions)
            if member.stars:
                return "XT_FIELD_ADDRESS", "XT_SHAPE_INLINE_ARRAY", "sizeof(void *)", length, 0
            if member.base in ("char", "uint8_t"):
                return (
                    "XT_FIELD_TEXT" if member.base == "char" else "XT_FIELD_BYTES",
                    "XT_SHAPE_VALUE",
                    length,
                    "0",
                    0,
                )
            kind, index = self._element(member.base)
            return kind, "XT_SHAPE_INLINE_ARRAY", size, length, index
        if member.stars == 1 and member.base == "char" and member.is_const:
            return "XT_FIELD_TEXT", "XT_SHAPE_STRING", "1", "0", 0
        is_buffer = member.base in ("void", "char", "uint8_t") or member.base.endswith("callbacks_t")
        if member.stars and (member.name in NEVER_READ or (member.stars == 1 and is_buffer)):
            return address
        if member.stars and member.base in self.api.unions:
            return address
        if member.stars > 1:
            kind, index, size = "XT_FIELD_ADDRESS", 0, "sizeof(void *)"
        else:
            kind, index = ("XT_FIELD_ADDRESS", 0) if member.name in ADDRESSES else self._element(member.base)
        if not member.stars:
            return kind, "XT_SHAPE_VALUE", size, "0", index
        if not member.count:
            return kind, "XT_SHAPE_POINTER", size, "0", index
        names = [sibling.name for sibling in siblings]
        if member.count.lstrip("*") not in names:
            return address
        counter = names.index(member.count.lstrip("*"))
        if siblings[counter].stars and counter != capacity_index(siblings):
            return address
        return kind, "XT_SHAPE_ARRAY", size, str(counter), index

    def _describe(self, index: int, name: str, c_type: str, members: list[Member], is_call: bool) -> None:
        members = [member for member in members if member.stars or member.base not in self.api.unions]
        rows, followed = [], 0
        for position, member in enumerate(members):
            kind, shape, size, extent, target = self._classify(member, members)
            is_inline = shape in ("XT_SHAPE_VALUE", "XT_SHAPE_INLINE_ARRAY")
            if not is_inline or (kind == "XT_FIELD_STRUCT" and self.leads_on[target]):
                followed |= 1 << position
            is_output = int(is_call and member.is_output)
            offset = f"offsetof({c_type}, {member.name})"
            rows.append(row(self.name(member.name), kind, shape, is_output, offset, size, extent, target))
        self.leads_on[index] = bool(followed)
        self.types[index] = (
            f"{{{followed}u, sizeof({c_type}), {len(self.fields)}, {len(rows)}, {self._family(name)}}}"
        )
        self.fields += rows

    def _function(self, index: int, function: Function) -> str:
        parameters = function.parameters
        self._describe(index, function.name, args_struct(function), parameters, is_call=True)

        def offset(name: str) -> str:
            found = [p.name for p in parameters if p.name == name and "Append" in function.name]
            return f"offsetof({args_struct(function)}, {found[0]})" if found else "0"

        only_waits = function.name.startswith("zeCommandListAppendWaitOnEvents")
        waits = ("numEvents", "phEvents") if only_waits else ("numWaitEvents", "phWaitEvents")
        events = map(offset, ("hSignalEvent", *waits))
        return row(
            self.name(function.name),
            int(function.returns == "ze_result_t"),
            capacity_index(parameters),
            *events,
        )


def capacity_index(members: list[Member]) -> int:
    """The first pointer that holds an array's capacity before the call and its length after it, or -1."""
    counts = {member.count.lstrip("*") for member in members if member.count}
    return next((i for i, member in enumerate(members) if member.stars and member.name in counts), -1)


def array(declaration: str, rows: list[str]) -> str:
    return f"{declaration} = {{\n" + "".join(f"\t{row},\n" for row in rows) + "};\n"


def header(functions: list[Function]) -> str:
    text = '#pragma once\n#include "common/extensions.h"\n\nenum xt_function_id {\n'
    text += "".join(f"\tXT_{function.name},\n" for function in functions) + "\tXT_FUNCTION_COUNT\n};\n"
    for function in functions:
        fields = "".join(
            f"\t{p.declaration if p.stars else p.declaration.removeprefix('const ')};\n"
            for p in function.parameters
        )
        text += f"{args_struct(function)} {{\n{fields}}} __attribute__((aligned(8)));\n"
    return text


def source(api: Api, functions: list[Function]) -> str:
    tables = Tables(api, functions)
    enums: list[str] = []
    enumerators: list[str] = []
    for name in tables.enums:
        enums.append(f"{{{len(enumerators)}, {len(api.enums[name])}}}")
        enumerators += [f"{{{symbol}, {tables.name(symbol)}}}" for symbol in api.enums[name]]
    return "".join(
        [
            '#include "common/api.h"\n',
            array("const struct xt_function xt_functions[]", tables.functions),
            array("const struct xt_type xt_types[]", tables.types),
            array("const struct xt_field xt_fields[]", tables.fields),
            array("const struct xt_enum xt_enums[]", enums),
            array("const struct xt_enumerator xt_enumerators[]", enumerators),
            array("const struct xt_link xt_links[]", tables.links),
            array("const uint16_t xt_link_bases[]", [str(base) for base in tables.bases]),
            f"const size_t xt_link_count = {len(tables.links)};\n",
            f"const size_t xt_type_count = {len(tables.types)};\n",
            f"const uint16_t xt_result_enum = {tables.result_enum};\n",
            "const char xt_names[] =\n" + "".join(f'\t"{name}\\0"\n' for name in tables.names) + ";\n",
        ]
    )
