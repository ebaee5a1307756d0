"""What the generator knows of an API. Each API has a module that reads its headers into this."""

from __future__ import annotations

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
    count: str | None  # of an array: a sibling's name, with a star if that points to the count
    is_opaque: bool = False  # a pointer that is never followed
    is_address: bool = False  # a number that shows in hexadecimal
    ends_with_zero: bool = False  # an array of keys and values, up to the key 0
    shown: str = "ALWAYS"  # of enum xt_field_showing


@dataclass
class Function:
    name: str
    returns: str
    parameters: list[Member]
    is_exported: bool
    kind: str = "OTHER"  # of enum xt_call_kind
    # Of a call that submits work: the parameters with its event, the number of its waits, and those.
    events: tuple[str, str, str] = ("", "", "")
    fails_with_null: bool = False  # it returns a handle or an address, and that is NULL if it fails
    # Where the types of its parameters differ from library to library, its entry points take so many
    # machine words, and hand them on with this initialiser. `parameters` are then the fields of `record`.
    word_count: int = 0
    signature: str = ""
    record: str = ""


@dataclass
class Api:
    name: str  # as in file names
    title: str  # as in messages
    header: str  # declares all of it, for C
    library: str
    category: str  # of its calls in a trace
    result: str  # the enumeration that its functions return, in which 0 is success
    not_ready: str  # the result of an unsuccessful poll; see xt_call.is_in_vain
    partial_success: str = "0"  # a further result with which a call has filled its outputs
    frequent: tuple[str, ...] = ()  # the calls of most programs' inner loops
    other_libraries: str = ""  # a pattern for the file names that its library has besides
    functions: dict[str, Function] = field(default_factory=dict)
    structs: dict[str, list[Member]] = field(default_factory=dict)
    unions: set[str] = field(default_factory=set)
    enums: dict[str, list[str]] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)  # the enumerations whose values are bits
    spellings: dict[str, str] = field(default_factory=dict)  # of enumerators not shown by their names
    aliases: dict[str, str] = field(default_factory=dict)
    chained: dict[str, str] = field(default_factory=dict)  # structure type enumerator -> structure
    # The prefixes that each have their own numbering of chained structures.
    families: tuple[str, ...] = ()
    # Each getter of a dispatch table, and the function of each slot.
    tables: dict[str, list[str]] = field(default_factory=dict)
