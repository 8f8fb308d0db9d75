"""GROMACS's format: frames of a title, a count, atoms in fixed columns, and a box. It is in nm."""

import itertools
import re
from typing import BinaryIO

import numpy as np

from viewer.base.errors import InputError
from viewer.pointsets import elements
from viewer.pointsets.arrays import as_point_set
from viewer.pointsets.columns import narrowed
from viewer.pointsets.formats import rows
from viewer.pointsets.formats.datafile import DataFile, Index
from viewer.pointsets.pointset import Box, PointSet

_MARK = re.compile(rb"\A.*\n *\d+\s*\n[ \d]{4}\d[A-Za-z ].{9}[ \d]{4}\d[ \d-]{4}\.\d{3}")
_FIRST_NUMBER = 20  # the column at which the coordinates start
_BOX_ORDER = (0, 3, 4, 5, 1, 6, 7, 8, 2)  # the diagonal is written first


def recognises(head: bytes) -> bool:
    return bool(_MARK.match(head))


def index(file: DataFile) -> Index:
    return rows.index_trajectory(file, _skip_frame, _read_frame)


def _read_header(stream: BinaryIO) -> tuple[str, int]:
    title, start = rows.read_line(stream), stream.tell()
    if (count := rows.read_line(stream).strip()).isdecimal():
        return title, int(count)
    if not title.strip().isdecimal():
        raise InputError("A frame's second line is not a count of atoms. Mend it.")
    stream.seek(start)  # its title was blank, and has been passed
    return "", int(title)


def _read_box(stream: BinaryIO) -> Box | None:
    numbers = np.array([rows.SPACES.number(each) for each in rows.read_line(stream).split()], float)
    if len(numbers) not in (3, 9) or not np.isfinite(numbers).all():
        raise InputError("A frame does not end with its box. It is cut off: copy it again.")
    edges = np.pad(numbers, (0, 9 - len(numbers)))[list(_BOX_ORDER)].reshape(3, 3)
    return Box(np.zeros(3), edges) if edges.any() else None


def _skip_frame(stream: BinaryIO, size: int) -> None:
    rows.skip_rows(stream, _read_header(stream)[1], size)
    _read_box(stream)


def _read_frame(stream: BinaryIO, size: int) -> PointSet:
    title, count = _read_header(stream)
    atoms = [line.decode(errors="replace").rstrip() for line in itertools.islice(stream, count)]
    # The numbers may be given more digits, and are as wide as their points are apart.
    width = len(atoms[0][_FIRST_NUMBER:].split(".")[1]) + 1
    names = ("x", "y", "z", "vx", "vy", "vz")[: (len(atoms[0]) - _FIRST_NUMBER) // width]
    starts = range(_FIRST_NUMBER, _FIRST_NUMBER + width * len(names), width)
    fields = [" ".join([line[:5], *(line[at : at + width] for at in starts)]) for line in atoms]
    residues, *numbers = rows.parse_rows(fields, [False] * (1 + len(names)))
    columns = dict(zip(names, numbers, strict=True)) | {"resid": narrowed(residues)}
    columns["resname"] = np.array([line[5:10].strip() for line in atoms])
    columns["name"] = np.array([line[10:15].strip() for line in atoms])
    pairs = zip(columns["name"].tolist(), columns["resname"].tolist(), strict=True)
    columns["element"] = np.array(list(itertools.starmap(elements.element_in_residue, pairs)))
    time = re.search(r"\bt= *([\d.]{1,20})", title)
    caption = f"time {float(time[1]):g} ps" if time else ""
    box = _read_box(stream)
    return as_point_set(columns, kind="atoms", up="z", unit="nm", box=box, caption=caption)
