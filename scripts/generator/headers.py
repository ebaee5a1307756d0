"""Reads the declarations of the Level Zero headers, and the annotations in their comments."""

from __future__ import annotations

import re
from dataclasses import dataclass, field


@dataclass
class Member:
    """A parameter of a function or a field of a structure."""

    name: str
    declaration: str  # without the comment, as C
    base: str  # the type without qualifiers and stars
    stars: int
    is_const: bool
    dimensions: list[str]
    is_output: bool
    count: str | None  # from [range(0, count)]: a sibling's name, with a star if it points to the count


@dataclass
class Function:
    name: str
    returns: str
    parameters: list[Member]
    is_exported: bool


@dataclass
class Api:
    functions: dict[str, Function] = field(default_factory=dict)
    structs: dict[str, list[Member]] = field(default_factory=dict)
    unions: set[str] = field(default_factory=set)
    enums: dict[str, list[str]] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    chained: dict[str, str] = field(default_factory=dict)  # structure type enumerator -> structure
    tables: dict[str, list[str]] = field(
        default_factory=dict
    )  # dispatch table getter -> function of each slot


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
            )
        )
    return members


def read_declarations(api: Api, text: str, is_exported: bool) -> None:
    for returns, name, body in re.findall(
        r"^ZE_APIEXPORT (\w+) ZE_APICALL\s+(\w+)\((.*?)^\s*\);", text, re.S | re.M
    ):
        api.functions.setdefault(name, Function(name, returns, _members(body), is_exported))
    for kind, body, name in re.findall(
        r"^typedef (struct|union|enum) \w+\s*\{(.*?)^\} (\w+);", text, re.S | re.M
    ):
        if kind == "union":
            api.unions.add(name)
        elif kind == "struct":
            api.structs[name] = _members(body)
        else:
            api.enums[name] = [
                e for e in re.findall(r"^\s*(\w+) =", body, re.M) if not e.endswith("_FORCE_UINT32")
            ]
            api.chained.update(re.findall(r"^\s*(\w+_STRUCTURE_TYPE_\w+) = \w+,\s*///< ::(\w+)", body, re.M))
    api.aliases.update((name, base) for base, name in re.findall(r"^typedef (\w+) (\w+);", text, re.M))


def read_dispatch_tables(api: Api, text: str) -> None:
    slots = {
        name: [prefix + function for prefix, function in re.findall(r"(\w+)_pfn(\w+)_t\s", body)]
        for body, name in re.findall(r"^typedef struct \w+\s*\{(.*?)^\} (\w+_dditable_t);", text, re.S | re.M)
    }
    for getter, table in re.findall(r"^(\w+ProcAddrTable)\(.*?(\w+_dditable_t)\*", text, re.S | re.M):
        api.tables[getter] = slots[table]
