"""LAMMPS text dumps. Each frame has its own count, box and columns."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.pointsets.columns import Collector, distinct, narrowed
from viewer.pointsets.formats import rows
from viewer.pointsets.formats.datafile import DataFile, Index
from viewer.pointsets.pointset import AXES, Box, PointSet

_LENGTH_UNITS = {"real": "Å", "metal": "Å", "si": "m", "cgs": "cm", "micro": "µm", "nano": "nm"}
# After an axis's name: plain, scaled, unwrapped, or both. The first that a dump has is used.
_STYLES = ("", "s", "u", "su")
_MOST_HEADER_LINES = 64


@dataclass
class _Header:
    items: dict[str, list[str]] = field(default_factory=dict)  # the lines under each ITEM
    names: list[str] = field(default_factory=list)

    def first(self, item: str) -> str:
        return "".join(self.items.get(item, [])[:1])

    @property
    def count(self) -> int:
        count = self.first("NUMBER OF ATOMS")
        if not re.fullmatch(r"[0-9]{1,12}", count):
            raise InputError(f"A frame's NUMBER OF ATOMS is {quoted(count)}. Mend it.")
        return int(count)


def recognises(head: bytes) -> bool:
    return head.lstrip().startswith(b"ITEM:")


def index(file: DataFile) -> Index:
    with file.open(may_grow=True) as stream:  # only the first frame names the units
        unit = _LENGTH_UNITS.get(_read_header(stream).first("UNITS"), "")
    return rows.index_trajectory(file, _skip_frame, partial(_read_frame, unit))


def _read_header(stream: BinaryIO) -> _Header:
    header, lines = _Header(), None
    for _ in range(_MOST_HEADER_LINES):
        line = " ".join((whole := rows.read_line(stream)).split())
        if line.startswith("ITEM: ATOMS") and (whole.endswith("\n") or not header.count):
            header.names = distinct(line.split()[2:] or ["id", "type", "xs", "ys", "zs"])
            return header
        if line.startswith("ITEM:"):
            lines = header.items[line[5:].strip()] = []
        elif line and lines is None:
            break
        elif line and lines is not None:
            lines.append(line)
    raise InputError("A frame has no line of ITEM: ATOMS. Write it with dump atom or dump custom.")


def _skip_frame(stream: BinaryIO, size: int) -> None:
    rows.skip_rows(stream, _read_header(stream).count, size)


def _read_frame(unit: str, stream: BinaryIO, size: int) -> PointSet:
    header = _read_header(stream)
    count, box, names = header.count, _box_of(header), header.names
    found = rows.SPACES.text_columns([row[: len(names)] for row in rows.peek_rows(stream, 1)])
    is_text = [
        name == "element" or (name in ("type", "typelabel") and found[place : place + 1] == [True])
        for place, name in enumerate(names)
    ]
    caption = f"step {header.first('TIMESTEP')[:24]}" if header.first("TIMESTEP") else ""
    collector = Collector(count, kind="atoms", up="z", box=box, unit=unit, caption=caption)
    for block in rows.read_rows(stream, count, is_text, size):
        columns = dict(zip(names, block, strict=True))
        positions = _positions(columns, box)
        others = {name: narrowed(each) for name, each in columns.items() if name not in AXES}
        collector.add(positions | others, (collector.count + len(block[0])) / count)
    return collector.finish()


def _box_of(header: _Header) -> Box | None:
    item = next((each for each in header.items if each.startswith("BOX BOUNDS")), None)
    if item is None:
        return None
    width = 4 if "abc" in item else 3 if "xy" in item else 2
    numbers = np.column_stack(rows.parse_rows(header.items[item], [False] * width))
    if len(numbers) != 3 or not np.isfinite(numbers).all():
        raise InputError("A frame's BOX BOUNDS are not three lines of numbers. Mend them.")
    if width == 4:
        return Box(numbers[:, 3], numbers[:, :3])
    xy, xz, yz = numbers[:, 2] if width == 3 else np.zeros(3)
    # The bounds are those of the upright box that holds the tilted one.
    low = numbers[:, 0] - (min(0, xy, xz, xy + xz), min(0, yz), 0)
    high = numbers[:, 1] - (max(0, xy, xz, xy + xz), max(0, yz), 0)
    across, deep, tall = high - low
    return Box(low, np.array([[across, 0, 0], [xy, deep, 0], [xz, yz, tall]]))


def _positions(columns: dict[str, Array], box: Box | None) -> dict[str, Array]:
    """The axes may be in different styles, and a dump in two dimensions has no z."""
    styles: dict[str, str] = {}
    for axis in AXES:
        if found := [style for style in _STYLES if axis + style in columns]:
            styles[axis] = found[0]
    if not {"x", "y"} <= styles.keys():
        raise InputError("Its atoms have no positions. Add x y z to the dump command.")
    given = {axis: columns[axis + style] for axis, style in styles.items()}
    is_scaled = np.array(["s" in style for style in styles.values()])
    if not is_scaled.any():
        return given
    if box is None:
        raise InputError("Its positions are scaled, and it has no BOX BOUNDS to scale them by.")
    origin, edges = box.origin[: len(given)], box.edges[: len(given), : len(given)]
    # Each column is either one share of an edge, or a known sum of the shares.
    known = np.column_stack(list(given.values())) - np.where(is_scaled, 0, origin)
    shares = known @ np.linalg.inv(np.where(is_scaled, np.eye(len(given)), edges))
    placed = dict(zip(given, (origin + shares @ edges).T, strict=True))
    return {axis: (placed if "s" in style else given)[axis] for axis, style in styles.items()}
