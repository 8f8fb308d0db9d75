"""PLY, as text or in either byte order. Only the vertices are read."""

import io
import re
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

from viewer.base.errors import InputError, quoted
from viewer.pointsets.columns import Collector, distinct, narrowed
from viewer.pointsets.formats import rows
from viewer.pointsets.formats.datafile import DataFile, Index, cut_off, read_records
from viewer.pointsets.pointset import PointSet

_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8", "float32": "f4", "float64": "f8"}
_TYPES |= {f"{u}int{8 * size}": f"{u or 'i'}{size}" for u in ("", "u") for size in (1, 2, 4, 8)}
_MOST_HEADER_LINES = 10_000


@dataclass
class _Element:
    name: str
    count: int
    names: list[str] = field(default_factory=list)
    types: list[tuple[str, ...]] = field(default_factory=list)  # a list has two: length and item

    @property
    def has_lists(self) -> bool:
        return any(len(each) > 1 for each in self.types)


def recognises(head: bytes) -> bool:
    return bool(re.match(rb"ply\s*[\r\n]", head, re.IGNORECASE))


def index(file: DataFile) -> Index:
    with file.open() as stream:
        _seek_vertices(stream, file.size)
    return Index(1, lambda _: _read(file))


def _read_header(stream: BinaryIO) -> tuple[str, list[_Element]]:
    order, elements = None, list[_Element]()
    for _ in range(_MOST_HEADER_LINES):
        match (line := rows.read_line(stream)).split():
            case ["end_header"] if order is not None:
                return order, elements
            case ["format", name, _] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, count] if re.fullmatch("[0-9]{1,18}", count):
                elements.append(_Element(name, int(count)))
            case ["property", "list", *types, name] | ["property", *types, name] if (
                elements and len(types) == 1 + (" list " in line) and set(types) <= _TYPES.keys()
            ):
                elements[-1].names.append(name)
                elements[-1].types.append(tuple(_TYPES[each] for each in types))
            case ["format" | "element" | "property" | "end_header", *_]:
                raise InputError(f"Its header has the line {quoted(line.strip())}. Mend that.")
    raise InputError("Its header has no end. It is cut off or damaged: copy or write it again.")


def _seek_vertices(stream: BinaryIO, size: int) -> tuple[str, _Element, bool]:
    """The byte order, the vertices' layout, and whether they belong to a mesh."""
    order, elements = _read_header(stream)
    for element in elements:
        least = sum(np.dtype(each[0]).itemsize if order else 2 for each in element.types)
        if element.count * max(least, 1) > size - stream.tell() + (not order):
            raise cut_off(element.count, (size - stream.tell()) // max(least, 1))
        if element.name.lower() in ("vertex", "vertices", "point", "points"):
            if "packed_position" in element.names:
                raise InputError("It holds compressed splats. Export it as a plain PLY.")
            return order, element, any(each.name == "face" and each.count for each in elements)
        if not order:
            rows.skip_rows(stream, element.count, size)
        elif element.has_lists:
            _read_with_lists(stream, element, order)
        else:
            stream.seek(element.count * least, 1)
    raise InputError("It has no element called vertex. Export it with its points.")


def _read_with_lists(stream: BinaryIO, element: _Element, order: str) -> list[bytes]:
    """Records of varying length, one at a time, each without its lists."""
    records = []
    for done in range(element.count):
        words = [] if order else rows.read_line(stream).encode().split()
        kept = []
        for first, *items in element.types:
            size = np.dtype(first).itemsize
            value = stream.read(size) if order else b"".join(words[:1])
            if len(value) < (size if order else 1):
                raise cut_off(element.count, done)
            length = 0
            if not items:
                kept.append(value)
            elif order:
                length = int.from_bytes(value, "little" if order == "<" else "big")
                stream.seek(length * np.dtype(items[0]).itemsize, 1)
            else:
                length = abs(int(value))
            del words[: 1 + length]
        records.append((b"" if order else b" ").join(kept))
    return records


def _read(file: DataFile) -> PointSet:
    with file.open() as stream:
        order, vertices, is_mesh = _seek_vertices(stream, file.size)
        described = zip(distinct(vertices.names), vertices.types, strict=True)
        fields = [(name, order + types[0]) for name, types in described if len(types) == 1]
        count, record = vertices.count, np.dtype(fields)
        facts: dict[str, Any] = {"kind": "scan"}
        if "f_dc_0" in vertices.names:
            facts["up"] = "-y"  # splats are trained in a camera's axes
        elif is_mesh:
            facts["up"] = "y"
        collector = Collector(count, **facts)
        if vertices.has_lists:
            records = _read_with_lists(stream, vertices, order)
            stream = io.BytesIO((b"" if order else b"\n").join(records))
        if order:
            for block in read_records(stream, record, count):
                columns = {name: block[name] for name, _ in fields}
                collector.add(columns, (collector.count + len(block)) / count)
        else:
            # Text keeps all of its digits, though the header may call a map coordinate a float.
            for parsed in rows.read_rows(stream, count, [False] * len(fields), file.size):
                columns = {
                    name: each if kind[0] == "f" else narrowed(each)
                    for (name, kind), each in zip(fields, parsed, strict=True)
                }
                collector.add(columns, (collector.count + len(parsed[0])) / count)
        return collector.finish()
