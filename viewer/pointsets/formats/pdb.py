"""The Protein Data Bank's format, whose fields have fixed columns. Each MODEL is a frame."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.pointsets import elements, progress
from viewer.pointsets.arrays import as_point_set
from viewer.pointsets.columns import narrowed
from viewer.pointsets.formats import rows
from viewer.pointsets.formats.datafile import DataFile, Index
from viewer.pointsets.pointset import Box, PointSet

_ATOM = re.compile(r"ATOM[\s\d*]|HETATM")  # a long serial number takes the name's spaces
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")  # a terminal's, which grep may leave in a file
_AXES = {"x": (30, 38), "y": (38, 46), "z": (46, 54)}
_WEIGHTS = {"occupancy": (54, 60), "beta": (60, 66)}
_NAMES = {"name": (12, 16), "resname": (17, 21), "chain": (21, 22), "element": (76, 78)}
_MARK = re.compile(rb"(?m)^(?:ATOM  |HETATM).{24}[ \d-]{4}\.\d{3}|\AHEADER    |^CRYST1 ")


def recognises(head: bytes) -> bool:
    return bool(_MARK.search(head))


def index(file: DataFile) -> Index:
    """Many programs give the cell once, before the first model."""
    cell = re.search(rb"(?m)^CRYST1.*", file.head())
    usual_cell = cell[0].decode(errors="replace") if cell else ""
    return rows.index_trajectory(file, _skip_frame, partial(_read_frame, usual_cell))


def _lines_of_frame(stream: BinaryIO, size: int) -> Iterator[str]:
    """From here to the next frame's first line, so with whatever follows this one's END."""
    is_model = has_atoms = has_ended = False
    count, start = 0, 0
    while whole := rows.read_line(stream):
        line = _COLOUR_CODE.sub("", whole).lstrip()  # columns count from the record's name
        is_atom = bool(_ATOM.match(line))
        if has_ended and (is_atom or line.startswith(("MODEL", "CRYST1"))):
            stream.seek(start)
            return
        if is_atom and len(line.rstrip()) < _AXES["z"][1]:
            raise InputError("An atom's line is cut short. Copy or write it again.")
        is_model, has_atoms = is_model or line.startswith("MODEL"), has_atoms or is_atom
        has_ended = has_ended or (has_atoms and line.startswith("END"))
        if has_ended:
            start = stream.tell()  # of the next line
        if not (count := count + 1) % 50_000:
            progress.report(stream.tell() / size)
        yield line
    if not has_atoms or (is_model and not has_ended):
        raise InputError("It ends before its atoms do. Copy or write it again.")


def _skip_frame(stream: BinaryIO, size: int) -> None:
    for _ in _lines_of_frame(stream, size):
        pass


def _read_frame(usual_cell: str, stream: BinaryIO, size: int) -> PointSet:
    lines = list(_lines_of_frame(stream, size))
    atoms = list(filter(_ATOM.match, lines))
    notes: tuple[str, ...] = ()
    try:
        columns = _numbers_in(atoms, _AXES | _WEIGHTS)
    except InputError:  # PQR has a charge and a radius there, in fields of another width
        columns = _numbers_in(atoms, _AXES)
        notes = ("Its columns 55 to 66 hold no occupancy and beta, so those are left out.",)
    for name, (start, stop) in _NAMES.items():
        columns[name] = np.array([line[start:stop].strip() for line in atoms])
    columns["element"] = np.array(list(map(_element_of, atoms)))
    columns["resid"] = narrowed(np.array([rows.SPACES.number(x[22:26]) for x in atoms], float))
    cell = next((line for line in lines if line.startswith("CRYST1")), usual_cell)
    return as_point_set(columns, kind="atoms", up="z", unit="Å", box=_box_of(cell), notes=notes)


def _numbers_in(atoms: list[str], spans: dict[str, tuple[int, int]]) -> dict[str, Array]:
    fields = [",".join(line[a:b].strip() for a, b in spans.values()) for line in atoms]
    return dict(
        zip(spans, rows.parse_rows(fields, [False] * len(spans), rows.Dialect(",")), strict=True)
    )


def _element_of(line: str) -> str:
    if stated := line[76:78].strip():
        return stated.capitalize()
    return elements.element_in_residue(line[12:16].strip(), line[17:21].strip())


def _box_of(line: str) -> Box | None:
    """From three sides and three angles. A structure that is no crystal has sides of 1."""
    numbers = [rows.SPACES.number(each) or math.nan for each in line[6:54].split()]
    if len(numbers) != 6 or not min(numbers[:3]) > 1:
        return None
    (a, b, c), cosines = numbers[:3], np.cos(np.radians(numbers[3:]))
    sine = np.sqrt(1 - cosines[2] ** 2)
    x, y = cosines[1], (cosines[0] - cosines[1] * cosines[2]) / sine
    z = np.sqrt(1 - x * x - y * y)
    edges = np.array([[a, 0, 0], [b * cosines[2], b * sine, 0], [c * x, c * y, c * z]])
    return Box(np.zeros(3), edges) if np.isfinite(edges).all() else None
