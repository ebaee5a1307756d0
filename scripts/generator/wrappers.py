"""Emits the entry points. Each packs its arguments for xt_intercept; see interpose/entries.h."""

from description import Api, Function
from tables import all_functions, api_id, args_struct, array, includes


def _entry(function: Function, name: str, route: str) -> str:
    declarations = ", ".join(parameter.declaration for parameter in function.parameters)
    # Repeats are found by comparing bytes, padding included.
    packing = f"\t{args_struct(function)} xt_args;\n\tmemset(&xt_args, 0, sizeof xt_args);\n" + "".join(
        f"\txt_args.{p.name} = {p.name};\n" for p in function.parameters
    )
    answer = "" if function.returns == "void" else f"return ({function.returns})"
    return (
        f"{function.returns} {name}({declarations})\n{{\n{packing}"
        f"\t{answer}intercept_{function.name}({route}, &xt_args);\n}}\n"
    )


def _wrapper(function: Function, is_frequent: bool) -> str:
    kind = "XT_ONE_PIECE XT_APART" if is_frequent else "inline"
    intercept = "xt_intercept_frequent" if is_frequent else "xt_intercept"
    return (
        f"static {kind} uintptr_t intercept_{function.name}(enum xt_route route, void *args)\n{{\n"
        f"\treturn {intercept}(XT_{function.name}, route, args, invoke_{function.name});\n}}\n"
    )


def _function_of_words(function: Function) -> str:
    """See interpose/mpi/entry.h."""
    words = [f"word{i}" for i in range(function.word_count)]
    declarations = ", ".join(f"uintptr_t {word}" for word in words) or "void"
    room = f"{len(words)} > XT_MPI_FEW_WORDS ? XT_MPI_MOST_WORDS : XT_MPI_FEW_WORDS"
    text = f"static const struct xt_mpi_signature signature_{function.name} = {function.signature};\n"
    exported = '__attribute__((visibility("default"))) uintptr_t '
    starts = {"EXPORT": exported, "PROFILING": f"{exported}P", "LOADER": "static uintptr_t loader_"}
    for route, start in starts.items():
        text += (
            f"{start}{function.name}({declarations})\n{{\n"
            f"\tuintptr_t words[1 + ({room})] = {{{', '.join(['0', *words])}}};\n"
            f"\treturn xt_mpi_enter(&signature_{function.name}, XT_ROUTE_{route}, words, "
            "__builtin_return_address(0));\n}\n"
        )
    return text


def _function(api: Api, function: Function) -> str:
    if function.signature:
        return _function_of_words(function)
    declarations = ", ".join(parameter.declaration for parameter in function.parameters)
    values = ", ".join(f"args->{parameter.name}" for parameter in function.parameters)
    call = f"((uintptr_t (*)({declarations}))target)({values})"
    text = (
        f"static uintptr_t invoke_{function.name}(void *target, const void *packed)\n{{\n"
        f"\tconst {args_struct(function)} *args = packed;\n"
        f"\treturn {call}{', 0' if function.returns == 'void' else ''};\n}}\n"
    )
    text += _wrapper(function, function.name in api.frequent)
    if function.is_exported:
        text += _entry(function, function.name, "XT_ROUTE_EXPORT")
        text += "static " + _entry(function, f"loader_{function.name}", "XT_ROUTE_LOADER")
    return text + "static " + _entry(function, f"extension_{function.name}", "XT_ROUTE_EXTENSION")


def _lookup(route: str, functions: list[Function]) -> str:
    """Every process would have to relocate a table of addresses as it starts."""
    cases = "".join(f"\tcase XT_{f.name}: return {route}_{f.name};\n" for f in functions)
    return (
        f"void *xt_{route}_entry(enum xt_function_id function)\n{{\n"
        f"\tswitch (function) {{\n{cases}\tdefault: return NULL;\n\t}}\n}}\n"
    )


def source(apis: list[Api]) -> str:
    functions = [function for _, function in all_functions(apis)]
    text = '#include "interpose/entries.h"\n#include "interpose/mpi/entry.h"\n'
    text += includes(apis) + "".join(_function(api, function) for api, function in all_functions(apis))
    text += _lookup("loader", [function for function in functions if function.is_exported])
    text += _lookup("extension", [function for function in functions if not function.signature])
    return text + _getters(apis)


def _getters(apis: list[Api]) -> str:
    text, rows = "", []
    getters = [(api, getter, slots) for api in apis for getter, slots in api.tables.items()]
    for api, getter, slots in getters:
        rows.append(f'{{"{getter}", {api_id(api)}, get_{getter}}}')
        text += array(
            f"static const int16_t slots_{getter}[]",
            [f"XT_{s}" if s in api.functions else "-1" for s in slots],
        )
        text += (
            f"static uint32_t get_{getter}(uint32_t version, void **table)\n{{\n"
            f'\treturn xt_fill_dispatch_table({api_id(api)}, "{getter}", version, table, slots_{getter}, '
            f"{len(slots)});\n}}\n"
        )
    return text + array("const struct xt_getter xt_getters[]", [*rows, '{"", 0, NULL}'])


def export_map(apis: list[Api], other_exports: list[str]) -> str:
    names = [function.name for _, function in all_functions(apis) if function.is_exported] + other_exports
    names += [f"P{function.name}" for _, function in all_functions(apis) if function.signature]
    return "{\nglobal:\n" + "".join(f"\t{name};\n" for name in names) + "local:\n\t*;\n};\n"
