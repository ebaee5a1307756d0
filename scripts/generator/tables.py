"""Describes each function's arguments, and the types they lead to, in the tables of common/api.h."""

import re

from description import Api, Function, Member

SCALARS = {
    "XT_FIELD_BOOL": {"ze_bool_t", "bool"},
    "XT_FIELD_REAL": {"float", "double"},
    "XT_FIELD_SIGNED": {"int", "int8_t", "int16_t", "int32_t", "int64_t"},
    "XT_FIELD_UNSIGNED": {"size_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"},
}


def args_struct(function: Function) -> str:
    return function.record or f"struct xt_{function.name}_args"


def api_id(api: Api) -> str:
    return f"XT_API_{api.name.upper()}"


def row(*values: object) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def all_functions(apis: list[Api]) -> list[tuple[Api, Function]]:
    """In the order of their ids."""
    return sorted(((api, f) for api in apis for f in api.functions.values()), key=lambda pair: pair[1].name)


class Tables:
    def __init__(self, apis: list[Api]) -> None:
        functions = all_functions(apis)
        self.names: dict[str, int] = {}
        self.names_size = 0
        self.enums: dict[str, int] = {}
        self.enumerators: list[list[str]] = []
        self.fields: list[str] = []
        # A function's arguments are the type with the function's own index.
        self.types = [""] * len(functions)
        self.type_index: dict[str, int] = {}
        self.leads_on: dict[int, bool] = {}
        self.families = [prefix for api in apis for prefix in api.families]
        self.apis: list[str] = []
        self.functions: list[str] = []
        self.links: list[str] = []
        self.bases: list[str] = []
        for index, (self.api, function) in enumerate(functions):
            self.functions.append(self._function(index, function))
        for self.api in apis:
            self._add_api(self.api)

    def _add_api(self, api: Api) -> None:
        texts = map(self.name, (api.title, api.library, api.other_libraries, api.category))
        self.apis.append(row(*texts, api.not_ready, api.partial_success, self._enum(api.result)))
        self.links += [
            row(stype, self._family(struct), self._struct(struct))
            for stype, struct in api.chained.items()
            if api.structs.get(struct) and api.structs[struct][0].name == "stype"
        ]
        self.bases += [str(self._struct(f"{prefix}_base_desc_t")) for prefix in api.families]

    def name(self, text: str) -> str:
        if text not in self.names:
            self.names[text] = self.names_size
            self.names_size += len(text) + 1
        return f"{{{self.names[text]}, {len(text)}}}"

    def _family(self, name: str) -> int:
        """That of the longest prefix."""
        prefixes = [prefix for prefix in self.families if name.startswith(prefix)]
        return self.families.index(max(prefixes, key=len)) if prefixes else 0

    def _enum(self, name: str) -> int:
        if name not in self.enums:
            self.enums[name] = len(self.enums)
            self.enumerators.append(self.api.enums[name])
        return self.enums[name]

    def _struct(self, name: str) -> int:
        if name not in self.type_index:
            self.type_index[name] = len(self.types)
            self.types.append("")
            self._describe(self.type_index[name], name, name, self.api.structs[name], is_call=False)
        return self.type_index[name]

    def _element(self, base: str) -> tuple[str, int]:
        """The kind of a value of this type, and the index of its enumeration or structure."""
        singular = re.sub(r"_flags_t$", "_flag_t", base)
        if singular != base and singular in self.api.enums:
            return "XT_FIELD_FLAGS", self._enum(singular)
        if base in self.api.enums:
            return "XT_FIELD_FLAGS" if base in self.api.flags else "XT_FIELD_ENUM", self._enum(base)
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
        if member.ends_with_zero:
            return "XT_FIELD_ADDRESS", "XT_SHAPE_PAIRS", size, "0", 0
        is_buffer = member.base in ("void", "char", "uint8_t")
        if member.stars and (member.is_opaque or (member.stars == 1 and is_buffer)):
            return address
        if member.stars and member.base in self.api.unions:
            return address
        if member.stars > 1:
            kind, index, size = "XT_FIELD_ADDRESS", 0, "sizeof(void *)"
        else:
            kind, index = ("XT_FIELD_ADDRESS", 0) if member.is_address else self._element(member.base)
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
            shown = f"XT_SHOWN_{member.shown}"
            rows.append(
                row(self.name(member.name), kind, shape, is_output, shown, offset, size, extent, target)
            )
        if name == "ze_module_desc_t":
            followed |= 1 << len(rows)
            offset = f"offsetof({c_type}, pInputModule)"
            size_index = [member.name for member in members].index("inputSize")
            rows.append(
                row(
                    self.name("input_hash"),
                    "XT_FIELD_ADDRESS",
                    "XT_SHAPE_HASH",
                    0,
                    0,
                    offset,
                    8,
                    size_index,
                    0,
                )
            )
        self.leads_on[index] = bool(followed)
        self.types[index] = (
            f"{{{followed}u, sizeof({c_type}), {len(self.fields)}, {len(rows)}, {self._family(name)}}}"
        )
        self.fields += rows

    def _function(self, index: int, function: Function) -> str:
        parameters = function.parameters
        if function.record:
            record = self._struct(function.record)
            self.types[index] = self.types[record]
        else:
            self._describe(index, function.name, args_struct(function), parameters, is_call=True)

        names = {parameter.name for parameter in parameters}
        return row(
            self.name(function.name),
            api_id(self.api),
            f"XT_CALL_{function.kind}",
            int(function.returns == self.api.result),
            int(function.fails_with_null),
            capacity_index(parameters),
            *(
                f"offsetof({args_struct(function)}, {name})" if name in names else 0
                for name in function.events
            ),
        )


def capacity_index(members: list[Member]) -> int:
    """The first pointer that holds an array's capacity before the call and its length after it, or -1."""
    counts = {member.count.lstrip("*") for member in members if member.count}
    return next((i for i, member in enumerate(members) if member.stars and member.name in counts), -1)


def array(declaration: str, rows: list[str]) -> str:
    return f"{declaration} = {{\n" + "".join(f"\t{row},\n" for row in rows) + "};\n"


def ids(apis: list[Api]) -> str:
    """A header that names no type of any API."""
    functions = [f"XT_{function.name}" for _, function in all_functions(apis)]
    return (
        "#pragma once\n"
        f"enum xt_api_id {{ {', '.join(map(api_id, apis))}, XT_API_COUNT }};\n"
        "enum xt_function_id {\n"
        + "".join(f"\t{name},\n" for name in functions)
        + "\tXT_FUNCTION_COUNT\n};\n"
    )


def arguments(api: Api) -> str:
    """A header with a structure for each function's arguments."""
    text = f'#pragma once\n#include "{api.header}"\n'
    for function in (function for function in api.functions.values() if not function.record):
        fields = "".join(
            f"\t{p.declaration if p.stars else p.declaration.removeprefix('const ')};\n"
            for p in function.parameters
        )
        text += f"{args_struct(function)} {{\n{fields}}} __attribute__((aligned(8)));\n"
    return text


def includes(apis: list[Api]) -> str:
    return "".join(f'#include "common/{api.name}_args.h"\n' for api in apis)


def source(apis: list[Api]) -> str:
    tables = Tables(apis)
    enums: list[str] = []
    enumerators: list[str] = []
    spellings = {symbol: text for api in apis for symbol, text in api.spellings.items()}
    for symbols in tables.enumerators:
        enums.append(row(len(enumerators), len(symbols)))
        enumerators += [
            row(symbol, tables.name(spellings.get(symbol) or symbol.removeprefix("XT_")))
            for symbol in symbols
        ]
    return "".join(
        [
            '#include "common/api.h"\n' + includes(apis),
            array("const struct xt_api xt_apis[]", tables.apis),
            array("const struct xt_function xt_functions[]", tables.functions),
            array("const struct xt_type xt_types[]", tables.types),
            array("const struct xt_field xt_fields[]", tables.fields),
            array("const struct xt_enum xt_enums[]", enums),
            array("const struct xt_enumerator xt_enumerators[]", enumerators),
            array("const struct xt_link xt_links[]", tables.links),
            array("const uint16_t xt_link_bases[]", tables.bases),
            f"const size_t xt_link_count = {len(tables.links)};\n",
            f"const size_t xt_type_count = {len(tables.types)};\n",
            "const char xt_names[] =\n" + "".join(f'\t"{name}\\0"\n' for name in tables.names) + ";\n",
        ]
    )
