"""Chemical XYZ and extended XYZ: frames of a count, a comment, and a line for each atom."""

import re
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.pointsets import elements
from viewer.pointsets.columns import MOST_COLUMNS, Collector, distinct, narrowed
from viewer.pointsets.formats import rows
from viewer.pointsets.formats.datafile import DataFile, Index
from viewer.pointsets.pointset import Box, PointSet

_COUNT = re.compile(r"\s*(\d{1,12})(?:\s+[A-Za-z].*)?\s*")
_SETTING = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s,]+))""")

_Property = tuple[str, str, int]  # its name; S, R, I or L; and its width in columns


def recognises(head: bytes) -> bool:
    """A PTS file also begins with a count, but has no comment and no names."""
    lines = head.decode(errors="replace").lstrip().splitlines()
    if len(lines) < 2 or not _COUNT.fullmatch(lines[0]):
        return False
    if "properties=" in lines[1].lower().replace(" ", "") or not int(lines[0].split()[0]):
        return True
    comment, atom = lines[1].split(), "".join(lines[2:3]).split()
    if len(atom) < 4 or any(rows.SPACES.number(each) is None for each in atom[1:4]):
        return False
    if rows.SPACES.number(atom[0]) is None:
        return True
    is_row = len(comment) == len(atom) and not any(rows.SPACES.text_columns([comment]))
    return atom[0].isdecimal() and not is_row and [each.lower() for each in comment[:2]] != [*"xy"]


def index(file: DataFile) -> Index:
    return rows.index_trajectory(file, _skip_frame, _read_frame)


def _read_header(stream: BinaryIO) -> tuple[int, str]:
    line = rows.read_line(stream)
    if not (count := _COUNT.fullmatch(line)):
        raise InputError(f"A frame begins with {quoted(line.strip())}, not with a count. Mend it.")
    if not (comment := rows.read_line(stream)):
        raise InputError("It ends in the header of a frame. Copy or write it again.")
    return int(count[1]), comment


def _skip_frame(stream: BinaryIO, size: int) -> None:
    rows.skip_rows(stream, _read_header(stream)[0], size)


def _read_frame(stream: BinaryIO, size: int) -> PointSet:
    count, comment = _read_header(stream)
    settings = {key.lower(): "".join(values) for key, *values in _SETTING.findall(comment)}
    sample = rows.peek_rows(stream, count)
    properties = _properties(settings["properties"]) if "properties" in settings else _plain(sample)
    is_text = [kind in "SL" for _, kind, width in properties for _ in range(width)]
    collector = Collector(count, **_facts(settings))
    for columns in rows.read_rows(stream, count, is_text, size):
        share = (collector.count + len(columns[0])) / count
        collector.add(_grouped(columns, properties), share)
    return _with_elements(collector.finish())


def _properties(text: str) -> list[_Property]:
    """From text such as species:S:1:pos:R:3."""
    found = re.findall(r"([^:]+):([SRIL]):([1-9]\d{0,3})(?::|$)", text, re.IGNORECASE)
    if 3 * len(found) != text.count(":") + 1 or sum(int(each[2]) for each in found) > MOST_COLUMNS:
        raise InputError(f"Properties is {quoted(text)}. Write it as species:S:1:pos:R:3.")
    names = distinct([name for name, _, _ in found])
    return [(name, each[1].upper(), int(each[2])) for name, each in zip(names, found, strict=True)]


def _plain(sample: list[list[str]]) -> list[_Property]:
    is_text = rows.SPACES.text_columns(sample) or [True]
    extras = [(f"column{n}", "S" if text else "R", 1) for n, text in enumerate(is_text[4:], 5)]
    return [("species", "S" if is_text[0] else "I", 1), ("pos", "R", 3), *extras]


def _grouped(columns: list[Array], properties: list[_Property]) -> dict[str, Array]:
    grouped, first = {}, 0
    for name, kind, width in properties:
        values = columns[first] if width == 1 else np.column_stack(columns[first : first + width])
        if kind == "L":
            values = np.isin(np.strings.lower(values), ("t", "true", "1"))
        elif kind == "I":
            values = narrowed(values.ravel()).reshape(values.shape)
        grouped[name], first = values, first + width
    return grouped


def _facts(settings: dict[str, str]) -> dict[str, Any]:
    facts: dict[str, Any] = {"kind": "atoms", "up": "z"}
    lattice, origin = (_numbers(settings.get(key, "")) for key in ("lattice", "origin"))
    if len(lattice) == 9 and lattice.any():
        facts["box"] = Box(origin if len(origin) == 3 else np.zeros(3), lattice.reshape(3, 3))
    if "time" in settings:
        facts["caption"] = f"time {settings['time'][:24]}"
    return facts


def _numbers(text: str) -> Array:
    numbers = np.array(
        [rows.SPACES.number(each) for each in re.findall(r"[^\s,\[\]]+", text)], float
    )
    return numbers if np.isfinite(numbers).all() else numbers[:0]


def _with_elements(points: PointSet) -> PointSet:
    """A file of elements is in ångströms. Some name them by their atomic numbers."""
    for name in ("species", "element", "Z"):
        if name in points.attributes:
            found = np.unique(points.attributes[name]).tolist()
            if elements.are_atomic_numbers(found) or (
                name == "Z" and set(found) <= elements.BY_NUMBER.keys()
            ):
                return replace(points, unit="Å", labels={name: elements.BY_NUMBER})
            if all(isinstance(each, str) and elements.element_of(each) for each in found):
                return replace(points, unit="Å")
    return points
