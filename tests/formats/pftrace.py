"""Reads as much of Perfetto's protobuf as the tracer writes. Like Perfetto, it skips a cut last packet."""

import struct
import zlib
from collections import defaultdict


def varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


def message(data):
    """Field number to the list of its values."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        value, at = (8, at) if tag & 7 == 1 else varint(data, at)
        if tag & 7:
            value, at = data[at : at + value], at + value
        if at <= len(data):
            fields[tag >> 3].append(value)
    return fields


def packets(data):
    for packet in map(message, message(data)[1]):
        yield from packets(zlib.decompress(packet[50][0])) if 50 in packet else [packet]


def annotations(encoded, texts):
    """A dictionary, or a list if they have no names."""
    names, values = [], []
    for fields in map(message, encoded):
        names += [texts[3, name] for name in fields.pop(1, [])]
        kind, content = next(iter(fields.items()), (11, []))
        values.append(
            {
                2: lambda value: bool(value[0]),
                4: lambda value: value[0] - (value[0] >> 63 << 64),
                5: lambda value: struct.unpack("<d", value[0])[0],
                7: lambda value: hex(value[0]),
                17: lambda value: texts[29, value[0]],
            }.get(kind, lambda value: annotations(value, texts))(content)
        )
    return dict(zip(names, values, strict=True)) if names else values


def read(path):
    """Returns the slices, and the metadata as a dictionary of JSON texts."""
    slices, metadata, texts = [], {}, {}
    for packet in packets(path.read_bytes()):
        if packet[13]:
            texts = {}
        for use, entries in message(b"".join(packet[12])).items():
            texts |= {(use, entry[1][0]): entry[2][0].decode() for entry in map(message, entries)}
        for row in map(message, message(b"".join(packet[5]))[2]):
            metadata[row[1][0].decode()] = row[2][0].decode()
        event = message(b"".join(packet[11]))
        if event[9] == [1]:
            name, category, args = texts[2, event[10][0]], texts[1, event[3][0]], annotations(event[4], texts)
            slices.append(
                {
                    "name": name,
                    "cat": category,
                    "args": args,
                    "start": packet[8][0],
                    "out": event[47],
                    "in": event[48],
                }
            )
        elif event[9] == [2]:
            slices[-1]["dur"] = packet[8][0] - slices[-1]["start"]
    return slices, metadata
