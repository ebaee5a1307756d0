"""Describes MPI's functions. No header is read, since one build serves libraries whose headers differ.

A signature names the role of each parameter, as enum xt_mpi_role in collector/mpi/call.h does. A dash is a
parameter that the tracer does not look at. Words in capitals are enumerators of the same header."""

from __future__ import annotations

import re
from pathlib import Path

from description import Api, Function, Member

DATA = "buffer count type"
RECEIVED = "recv_buffer recv_count recv_type"
# Reductions have one count and one type for both buffers.
REDUCED = "buffer recv_buffer count+recv_count type+recv_type -"
VECTOR = "buffer counts - type"
RECEIVED_VECTOR = "recv_buffer recv_counts - recv_type"
EXCHANGES = {
    "allgather": f"{DATA} {RECEIVED} comm RECEIVES_FROM_EACH",
    "allgatherv": f"{DATA} {RECEIVED_VECTOR} comm RECEIVES_FROM_EACH",
    "alltoall": f"{DATA} {RECEIVED} comm SENDS_TO_EACH RECEIVES_FROM_EACH",
    "alltoallv": f"{VECTOR} {RECEIVED_VECTOR} comm SENDS_TO_EACH RECEIVES_FROM_EACH",
    "alltoallw": "buffer counts - types recv_buffer recv_counts - recv_types comm "
    "SENDS_TO_EACH RECEIVES_FROM_EACH",
}
# Each also has a non-blocking and a persistent form.
COLLECTIVES = {
    "barrier": "comm ALL_TO_ALL",
    "bcast": "buffer+recv_buffer count+recv_count type+recv_type root comm ONE_TO_ALL",
    "scatter": f"{DATA} {RECEIVED} root comm ONE_TO_ALL SENDS_TO_EACH",
    "scatterv": f"{VECTOR} {RECEIVED} root comm ONE_TO_ALL SENDS_TO_EACH",
    "gather": f"{DATA} {RECEIVED} root comm ALL_TO_ONE RECEIVES_FROM_EACH",
    "gatherv": f"{DATA} {RECEIVED_VECTOR} root comm ALL_TO_ONE RECEIVES_FROM_EACH",
    "reduce": f"{REDUCED} root comm ALL_TO_ONE",
    "allreduce": f"{REDUCED} comm ALL_TO_ALL",
    "reduce_scatter_block": f"{REDUCED} comm ALL_TO_ALL SENDS_TO_EACH IN_OWN_GROUP",
    "reduce_scatter": f"{REDUCED.replace('count', 'counts')} comm ALL_TO_ALL SENDS_TO_EACH IN_OWN_GROUP",
    "scan": f"{REDUCED} comm COLLECTIVE",
    "exscan": f"{REDUCED} comm COLLECTIVE",
    **{name: f"{words} ALL_TO_ALL" for name, words in EXCHANGES.items()},
    **{f"neighbor_{name}": f"{words} COLLECTIVE AMONG_NEIGHBORS" for name, words in EXCHANGES.items()},
}
EXCHANGE = f"{DATA} peer tag {RECEIVED} recv_peer recv_tag comm"
REPLACEMENT = "buffer+recv_buffer count+recv_count type+recv_type peer tag recv_peer recv_tag comm"
# Each also has a form that starts with R and gives a request.
ONE_SIDED = {
    "put": f"{DATA} peer - - - comm PUT",
    "get": f"{DATA} peer - - - comm GET",
    "accumulate": f"{DATA} peer - - - - comm PUT",
    "get_accumulate": f"buffer - - {RECEIVED} peer - count type reduction comm PUT",
}
MAKES = "new_comm COLLECTIVE"
# These have a form for large counts too.
COUNTED = {
    "Recv": f"{DATA} peer tag comm status RECEIVE",
    "Irecv": f"{DATA} peer tag comm request RECEIVE",
    "Recv_init": f"{DATA} peer tag comm request RECEIVE PERSISTENT",
    "Mrecv": f"{DATA} - status",
    "Imrecv": f"{DATA} - request",
    "Sendrecv": f"{EXCHANGE} status SEND_RECEIVE",
    "Isendrecv": f"{EXCHANGE} request SEND_RECEIVE",
    "Sendrecv_replace": f"{REPLACEMENT} status SEND_RECEIVE",
    "Isendrecv_replace": f"{REPLACEMENT} request SEND_RECEIVE",
    "Win_create": f"- - - - comm {MAKES} KEEPS_MEMBERS",
    "Win_allocate": f"- - - comm - {MAKES} KEEPS_MEMBERS",
    "Win_allocate_shared": f"- - - comm - {MAKES} KEEPS_MEMBERS",
}
OTHERS = {
    "Init": "- - COLLECTIVE ON_WORLD BEGINS",
    "Init_thread": "- - - - COLLECTIVE ON_WORLD BEGINS",
    "Finalize": "COLLECTIVE ON_WORLD",
    "Abort": "comm -",
    "Probe": "peer tag comm status PROBE",
    "Iprobe": "peer tag comm flag status PROBE",
    "Mprobe": "peer tag comm - status RECEIVE",
    "Improbe": "peer tag comm flag - status RECEIVE",
    "Start": "requests STARTS",
    "Startall": "count requests STARTS",
    "Wait": "requests status",
    "Test": "requests flag status",
    "Waitany": "count requests indices status",
    "Testany": "count requests indices flag status",
    "Waitall": "count requests status",
    "Testall": "count requests flag status",
    "Waitsome": "count requests finished indices status",
    "Testsome": "count requests finished indices status",
    "Request_get_status": "- flag -",
    "Request_free": "freed_request",
    "Cancel": "cancelled_request",
    "Comm_dup": f"comm {MAKES} KEEPS_MEMBERS",
    "Comm_dup_with_info": f"comm - {MAKES} KEEPS_MEMBERS",
    "Comm_idup": f"comm {MAKES} request KEEPS_MEMBERS",
    "Comm_idup_with_info": f"comm - {MAKES} request KEEPS_MEMBERS",
    "Comm_create": f"comm - {MAKES}",
    "Comm_create_group": "comm - tag new_comm",
    "Comm_split": f"comm - - {MAKES}",
    "Comm_split_type": f"comm - - - {MAKES}",
    "Cart_create": f"comm - - - - {MAKES}",
    "Cart_sub": f"comm - {MAKES}",
    "Graph_create": f"comm - - - - {MAKES}",
    "Dist_graph_create": f"comm - - - - - - - {MAKES}",
    "Dist_graph_create_adjacent": f"comm - - - - - - - - {MAKES}",
    "Intercomm_create": "comm - - - - new_comm",
    "Intercomm_merge": f"comm - {MAKES}",
    "Comm_spawn": "- - - - - comm new_comm -",
    "Comm_spawn_multiple": "- - - - - - comm new_comm -",
    "Comm_accept": "- - - comm new_comm",
    "Comm_connect": "- - - comm new_comm",
    "Comm_free": "freed_comm",
    "Comm_disconnect": "freed_comm",
    "Fetch_and_op": "buffer recv_buffer type+recv_type peer - reduction comm PUT",
    "Compare_and_swap": "buffer - recv_buffer type+recv_type peer - comm PUT",
    "Win_create_dynamic": f"- comm {MAKES} KEEPS_MEMBERS",
    "Win_free": "freed_comm COLLECTIVE",
    "Win_fence": "- comm COLLECTIVE",
    "Win_set_info": "comm - COLLECTIVE",
    "Win_lock": "- peer - comm",
    "Win_lock_all": "- comm",
    "Win_test": "comm flag",
    **dict.fromkeys(["Win_post", "Win_start"], "- - comm"),
    **dict.fromkeys(["Win_unlock", "Win_flush", "Win_flush_local"], "peer comm"),
    **{
        f"Win_{name}": "comm"
        for name in ["complete", "wait", "unlock_all", "flush_all", "flush_local_all", "sync"]
    },
    "File_open": f"comm - - - {MAKES} KEEPS_MEMBERS MAKES_FILE",
    "File_close": "freed_comm COLLECTIVE ON_FILE",
    "File_sync": "comm COLLECTIVE ON_FILE",
    "File_set_view": "comm - - - - - COLLECTIVE ON_FILE",
    "File_seek_shared": "comm - - COLLECTIVE ON_FILE",
    "File_get_position_shared": "comm - ON_FILE",
    **{
        f"File_{name}": "comm - COLLECTIVE ON_FILE"
        for name in ["set_size", "preallocate", "set_info", "set_atomicity"]
    },
}


def signatures() -> dict[str, str]:
    counted = dict(COUNTED)
    for name in ("send", "bsend", "ssend", "rsend"):
        counted[name] = f"{DATA} peer tag comm SEND"
        counted[f"i{name}"] = f"{counted[name]} request"
        counted[f"{name}_init"] = f"{counted[name]} request PERSISTENT"
    for name, words in COLLECTIVES.items():
        counted |= {
            name: words,
            f"i{name}": f"{words} request",
            f"{name}_init": f"{words} - request PERSISTENT",
        }
    for name, words in ONE_SIDED.items():
        counted |= {name: words, f"r{name}": f"{words} request"}
    others = OTHERS | {name: counted.pop(name) for name in ("barrier", "ibarrier", "barrier_init")}
    for verb in ("read", "write"):
        for form in ("", "_at", "_shared", "_all", "_at_all", "_ordered"):
            is_collective = form.endswith(("_all", "_ordered"))
            operation = "COLLECTIVE" if is_collective else verb.upper()
            words = f"comm {'- ' * ('_at' in form)}{DATA} ON_FILE {operation}"
            counted[f"File_{verb}{form}"] = f"{words} {'status' if verb == 'read' else '-'}"
            if form != "_ordered":
                counted[f"File_i{verb}{form}"] = f"{words} request"
            if is_collective:
                counted[f"File_{verb}{form}_begin"] = words
                others[f"File_{verb}{form}_end"] = "comm - - ON_FILE"
    return others | counted | {f"{name}_c": f"{words} LARGE_COUNTS" for name, words in counted.items()}


def _function(name: str, signature: str, api: Api) -> Function:
    parameters = [word for word in signature.split() if not word.isupper()]
    constants = [word for word in signature.split() if word.isupper()]
    operation = next((word for word in constants if f"XT_MPI_{word}" in api.enums["xt_mpi_operation"]), None)
    traits = [f"XT_MPI_{word}" for word in constants if word != operation]
    if name == "Testsome" or "flag" in parameters:
        kind = "POLL"
        traits.append("XT_MPI_POLLS")
    else:
        kind = "RELEASE" if re.search("Finalize|free|close", name) else "OTHER"
    places = [
        f"[XT_MPI_{role.upper()}] = {place}"
        for place, roles in enumerate(parameters, 1)
        for role in roles.split("+")
        if role != "-"
    ]
    record = "starts" if "STARTS" in constants else "completions" if "requests" in parameters else "facts"
    name = f"MPI_{name.capitalize()}"
    return Function(
        name,
        api.result,
        api.structs[f"struct xt_mpi_{record}"],
        is_exported=True,
        kind=kind,
        record=f"struct xt_mpi_{record}",
        word_count=len(parameters),
        signature=f"{{XT_{name}, {' | '.join(traits) or 0}, XT_MPI_{operation or 'NO_OPERATION'}, "
        f"{len(parameters)}, {{{', '.join(places) or 0}}}}}",
    )


def _field(base: str, stars: str, name: str) -> Member:
    shown = "NEVER" if name == "length" else "ALWAYS" if stars else "IF_SET"
    count = "length" if stars else None
    return Member(name, f"{base} {stars}{name}", base, len(stars), False, [], False, count, shown=shown)


def read(header: Path) -> Api:
    api = Api(
        name="mpi",
        title="MPI",
        header="common/mpi_api.h",
        library="libmpi.so.12",
        other_libraries="libmpi@(|ch*|_*)[.-]*",
        category="mpi",
        result="xt_mpi_result",
        not_ready="XT_MPI_NOT_READY",
        aliases={"xt_mpi_flag": "bool"},
    )
    text = header.read_text(encoding="utf-8")
    operations = re.findall(r"^\t(XT_MPI_(\w+)),$", text, re.M)
    api.enums = {
        api.result: ["XT_MPI_SUCCESS", api.not_ready],
        "xt_mpi_operation": [symbol for symbol, _ in operations],
    }
    api.spellings = {symbol: word.lower() for symbol, word in operations}
    for name, body in re.findall(r"^(struct \w+) \{(.*?)^\};", text, re.S | re.M):
        api.structs[name] = [_field(*parts) for parts in re.findall(r"\t([\w ]+) (\*?)(\w+);", body)]
    functions = [_function(name, signature, api) for name, signature in signatures().items()]
    api.functions = {function.name: function for function in functions}
    return api
