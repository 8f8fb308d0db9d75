"""The Point Cloud Library's PCD, as text, as records, or compressed. pypcd4 does the unpacking."""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.pointsets.columns import MOST_COLUMNS, Collector, check_count, distinct, narrowed
from viewer.pointsets.formats import rows
from viewer.pointsets.formats.datafile import DataFile, Index, cut_off, read_records
from viewer.pointsets.pointset import PointSet

if TYPE_CHECKING:
    from pypcd4.pypcd4 import MetaData

_KEYS = ("FIELDS", "SIZE", "TYPE", "COUNT", "WIDTH", "HEIGHT", "POINTS", "DATA")
_BEST_PACKING = 88  # LZF spends three bytes on a run of 264 at most
_WIDEST_SIGHT = 1.2  # the tangent of half a depth camera's field of view


def recognises(head: bytes) -> bool:
    return bool(re.search(rb"(?is)(?<![^\r\n])FIELDS\s.*[\r\n]SIZE\s", head[:4096]))


def index(file: DataFile) -> Index:
    with file.open() as stream:
        _read_header(stream, file.size)
    return Index(1, lambda _: _read(file))


def _read_header(stream: BinaryIO, size: int) -> tuple["MetaData", list[str]]:
    """The layout, with each field's number for its name, and the names themselves."""
    from pypcd4.pypcd4 import MetaData

    given: dict[str, list[str]] = {}
    for _ in range(100):
        key, *values = rows.read_line(stream).split() or [""]
        given[key.upper()] = values
        if key.upper() == "DATA":
            break
    names = given.get("FIELDS", [])
    given["FIELDS"] = [f"f{number}" for number in range(len(names))]
    given.setdefault("COUNT", ["1"] * len(names))
    given.setdefault("HEIGHT", ["1"])
    given.setdefault("WIDTH", given.get("POINTS", []))
    if not all(given.get(key) for key in _KEYS if key != "POINTS"):
        raise InputError("Its header is incomplete. It is cut off or damaged: write it again.")
    given.setdefault("POINTS", [str(int(given["WIDTH"][0]) * int(given["HEIGHT"][0]))])
    given["DATA"] = [given["DATA"][0].lower()]
    header = MetaData.parse_header([" ".join([key, *given[key]]) for key in _KEYS])
    if {len(header.size), len(header.type), len(header.count)} != {len(names)}:
        raise InputError("Its header does not give each field one SIZE, TYPE and COUNT. Mend it.")
    if sum(header.count) > MOST_COLUMNS:
        raise InputError(f"It has more than the limit of {MOST_COLUMNS:,} columns.")
    record, left = header.build_dtype().itemsize, size - stream.tell()
    held = {"ascii": (left + 1) // (2 * sum(header.count)), "binary": left // record}
    if header.points > (most := held.get(header.data.value, left * _BEST_PACKING // record)):
        raise cut_off(header.points, most)
    return header, names


def _read(file: DataFile) -> PointSet:
    with file.open() as stream:
        header, names = _read_header(stream, file.size)
        collector = Collector(header.points, kind="scan", up="z")
        for parts in _blocks(stream, header, file.size):
            columns, first = {}, 0
            for name, given, width in zip(distinct(names), names, header.count, strict=True):
                if given != "_":  # which is padding
                    own = parts[first : first + width]
                    columns[name] = own[0] if width == 1 else np.column_stack(own)
                first += width
            collector.add(columns, (collector.count + len(parts[0])) / header.points)
    points = collector.finish()
    return replace(points, up="-y") if _is_from_camera(points) else points


def _blocks(stream: BinaryIO, header: "MetaData", size: int) -> Iterator[list[Array]]:
    """A column for each number of each field."""
    record = header.build_dtype()
    names = record.names or ()
    if header.data.value == "ascii":
        for parsed in rows.read_rows(stream, header.points, [False] * len(names), size):
            typed = zip(names, parsed, strict=True)
            yield [each if record[name].kind == "f" else narrowed(each) for name, each in typed]
    elif header.data.value == "binary":
        for block in read_records(stream, record, header.points):
            yield [block[name] for name in names]
    elif header.points:
        yield _unpacked(stream, header, size)


def _unpacked(stream: BinaryIO, header: "MetaData", size: int) -> list[Array]:
    from pypcd4.pypcd4 import PointCloud

    record = header.build_dtype()
    sizes = stream.read(8)
    packed, whole = struct.unpack("<II", sizes)
    if packed > size - stream.tell() or whole != header.points * record.itemsize:
        raise cut_off(header.points, min(whole // record.itemsize, header.points - 1))
    check_count(header.points, 3 * record.itemsize)
    tidy = io.BytesIO(header.compose_header().encode() + sizes + stream.read(packed))
    cloud = PointCloud.from_fileobj(tidy).pc_data  # type: ignore[arg-type]
    columns, first = [cloud[name] for name in record.names or ()], 0
    for width in header.count:
        if width > 1:  # each point's numbers lie together, where pypcd4 takes them to lie apart
            own = slice(first, first + width)
            columns[own] = np.concatenate(columns[own]).reshape(-1, width).T
        first += width
    return columns


def _is_from_camera(points: PointSet) -> bool:
    """A depth camera looks along +z from the origin, with y down. So is it in a picture."""
    sample = points.stored[:: len(points) // 5000 + 1]
    sample = sample[np.isfinite(sample).all(axis=1) & sample.any(axis=1)]
    is_ahead = np.abs(sample[:, :2]).max(axis=1, initial=0) < _WIDEST_SIGHT * sample[:, 2]
    is_picture = points.colours is not None and not sample[:, 2].any()
    return bool(len(sample) and (is_picture or is_ahead.all()))
