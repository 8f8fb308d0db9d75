"""Text tables, such as CSV, PTS and plain XYZ: a row for each point, with or without names."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.pointsets.columns import (
    Collector,
    axes_among,
    distinct,
    name_bare_columns,
    narrowed,
    split_unit,
)
from viewer.pointsets.formats.datafile import BLOCK, DataFile, Index, cut_off
from viewer.pointsets.formats.rows import (
    ERROR_FIRST,
    LONGEST_LINE,
    Dialect,
    parse_block,
    parse_rows,
)
from viewer.pointsets.pointset import PointSet

_DIALECTS = tuple(map(Dialect, ("\t", ";", ",", "|", None)))
_SAMPLED_LINES = 300
_FEWEST_LABELS = 20  # whole numbers that are taken to label the rows, though they do not count up
_DECIMAL_COMMA = re.compile(r"[-+−]?(?:\d*|\d{1,3}(?:[. \xa0\u202f]\d{3})+),\d+(?:[eE][-+]?\d+)?")
_COMMENT = re.compile(rf"(?!{ERROR_FIRST.pattern})\s*(?:#|//|%)+\s*")
_COUNT = re.compile(r"\s*(\d{1,12})\s*")
# Text with rows of numbers that are not all points.
_OTHER_KINDS = re.compile(
    rb"""(?mx)
    ^v\s+-?\d | \A(?:C?OFF|solid)\b | ^\#\ vtk\  | ^\$MeshFormat  # OBJ, OFF, STL, VTK, Gmsh
    | xlo\ xhi | ^@<TRIPOS> | ^\s*Direct\s*$  # LAMMPS data, MOL2, VASP
    | \A\s*(?i:ncols)\s+\d | \ADSAA  # the grids of heights of Esri and Surfer
    | \A(?:\ *\d+\ *\r?\n){2}(?:\ *\S+\ +\S+\ +\S+\ *\r?\n){4}\ *\S+\ +\S+\ +\S+\ +0  # PTX
    | \A\s*[\[{<] | ^\w+\ =\ [\["] | ^\[+\w+\]+\s*$  # JSON, XML, TOML
    """
)
_COUNT_LINE = re.compile(r"\n *(\d{1,12}) *(?=\n)")
_UNIT = re.compile(r"\s+(?=[(\[])")  # the space in "X (m)"


@dataclass
class _Shape:
    """What the first lines show."""

    dialect: Dialect
    start: int  # the lines before the first row
    is_text: list[bool]
    names: list[str] = field(default_factory=list)  # none, if the file gives none
    promised: int | None = None  # by a line that holds a count alone


def recognises(head: bytes) -> bool:
    lines = head.decode(errors="replace").splitlines()
    if b"\0" in head[:4096] or _OTHER_KINDS.search(head[:4096]):
        return False
    return _find_rows(lines[:_SAMPLED_LINES]) is not None


def index(file: DataFile) -> Index:
    return Index(1, lambda _: _read(file))


def _find_rows(lines: list[str]) -> _Shape | None:
    """The dialect in which the most lines are rows of one width, with two numbers or more."""
    best, most = None, (0, 0)
    for plain in _DIALECTS:
        rows = {
            place: plain.split(line[:20_000])
            for place, line in enumerate(lines)
            if not _COMMENT.match(line)
        }
        fields = [each for row in list(rows.values())[-40:] for each in row]
        has_points = any(re.fullmatch(r"[-+]?[\d,]*\.(?:\d{1,2}|\d{4,})", each) for each in fields)
        has_commas = any(map(_DECIMAL_COMMA.fullmatch, fields)) and not has_points
        dialect = Dialect(plain.separator, has_commas)
        numbers = {place: _count_numbers(row, dialect) for place, row in rows.items()}
        widths = Counter(len(rows[place]) for place, count in numbers.items() if count > 1)
        if not widths:
            continue
        width = widths.most_common(1)[0][0]
        places = [place for place, row in rows.items() if len(row) == width and numbers[place] > 1]
        is_text = dialect.text_columns([rows[place] for place in places])
        start = next(
            place
            for place, row in rows.items()
            if place == places[0] or _begins_as_rows_do(row, is_text, dialect)
        )
        others = sum(any(row) for place, row in rows.items() if place > start) - len(places)
        if others < len(places) and (score := (len(places), numbers[places[-1]])) > most:
            best, most = _Shape(dialect, start, is_text), score
    return best


def _begins_as_rows_do(row: list[str], is_text: list[bool], dialect: Dialect) -> bool:
    """A first row of another width is no title, and must not be passed over as one."""
    wanted = [field for field, text in zip(row, is_text, strict=False) if not text][:3]
    return _count_numbers(wanted, dialect) == 3


def _count_numbers(row: list[str], dialect: Dialect) -> int:
    return sum(dialect.number(each) is not None for each in row if each not in ("", "-"))


def _shape_of(lines: list[str]) -> _Shape:
    if not (shape := _find_rows(lines[:_SAMPLED_LINES])):
        raise InputError("It has no rows of numbers. Write a point on each line.")
    dialect, width = shape.dialect, len(shape.is_text)
    first = dialect.split(lines[shape.start])
    numbered = [str(number) for number in range(width)]
    if dialect.separator and first in (numbered, ["", *numbered[:-1]]):  # pandas's own headings
        shape.start += "." in "".join(lines[shape.start + 1 : shape.start + 2])
    above = [line for line in lines[: shape.start] if any(dialect.split(line))]
    for line in reversed(above):
        if count := _COUNT.fullmatch(line):
            shape.promised = shape.promised or int(count[1])
        elif not axes_among(shape.names):
            shape.names = _headings(line, shape) or shape.names
    if shape.names and above and not any(split_unit(name)[1] for name in shape.names):
        units = dialect.split(above[-1])  # which some programs put on a line of their own
        if len(units) == width and units != shape.names:
            for place, name in enumerate(shape.names):
                headed = f"{name} ({units[place].strip('()[]')})"
                is_length = name in axes_among(shape.names) and split_unit(headed)[1]
                shape.names[place] = headed if is_length else name
    return shape


def _headings(line: str, shape: _Shape) -> list[str]:
    """The names on a line above the rows, if it has one for each column."""
    width, bare = len(shape.is_text), _COMMENT.sub("", line, 1) if _COMMENT.match(line) else line
    tries = [shape.dialect.split(bare if shape.dialect.separator else _UNIT.sub("", bare))]
    tries += [each.split(_UNIT.sub("", bare)) for each in _DIALECTS]
    for names in tries:
        while len(names) > width and not names[-1]:
            names.pop()
        if len(names) == width:
            return distinct(names)
    names = max(tries, key=len)
    if len(axes_among(names)) < 2 or (line != bare and len(names) > width + 1):
        return []
    if len(names) == width - 1:  # R gives its row names no heading
        return distinct(["row", *names] if shape.is_text[0] or '"' in line else [*names, ""])
    if len(names) == width + 1 and names[0].endswith(":"):  # as in "# columns: x y z"
        return distinct(names[1:])
    raise InputError(
        f"It has {len(names)} headings for {width} columns. Give each column one, with no spaces."
    )


def _parse_first_block(block: str, shape: _Shape) -> list[Array]:
    """A column of points' numbers, of codes or of blanks may turn to names past the lines that
    were sampled. The kernel is not waited for, so that a preview comes soon.
    """
    dialect, lines, axes = shape.dialect, block.split("\n"), axes_among(shape.names)
    for name in axes:
        shape.is_text[shape.names.index(name)] = False
    with suppress(InputError):
        return parse_rows(lines, shape.is_text, dialect)
    rows = [dialect.split(line) for line in lines if not _COMMENT.match(line)]
    whole = [row for row in rows if len(row) == len(shape.is_text)]
    for place, fields in enumerate(zip(*whole, strict=True)):
        is_code = all(each.isdecimal() or not each for each in fields[: _SAMPLED_LINES // 2])
        if is_code and not (shape.names and shape.names[place] in axes):
            shape.is_text[place] = any(dialect.number(each) is None for each in set(fields))
    return parse_rows(lines, shape.is_text, dialect, shape.start + 1)


def _read(file: DataFile) -> PointSet:
    with file.open() as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", "replace")
        try:
            return _read_text(text, stream, file)
        finally:
            text.detach()


def _read_text(text: io.TextIOWrapper, stream: BinaryIO, file: DataFile) -> PointSet:
    def next_block() -> str:
        block = text.read(BLOCK // 2) + (rest := text.readline(LONGEST_LINE))
        if len(rest) == LONGEST_LINE:
            raise InputError("It has a line of over a megabyte, so it is damaged or is not text.")
        return block

    lines = next_block().split("\n")
    shape = _shape_of(lines)
    expected = len(lines) * file.size // max(stream.tell(), 1)
    collector = Collector(expected + expected // 4)
    names: list[str] = []
    block, number, promised = "\n".join(lines[shape.start :]), shape.start + 1, shape.promised
    while block:
        if promised is not None and (counts := _COUNT_LINE.findall(f"\n{block}")):
            promised += sum(map(int, counts))  # each scan of a PTS has its own
            block = _COUNT_LINE.sub("\n", f"\n{block}")[1:]
        if names:
            columns = parse_block(block, shape.is_text, file.size, shape.dialect, number)
        else:
            columns = _parse_first_block(block, shape)
            names, notes = _names_of(columns, shape, is_pts=file.suffix == ".pts")
            collector.facts |= {"notes": notes, "kind": "scan" if promised else "points"}
            axes = axes_among(names)
        named = zip(names, columns, strict=True)
        kept = {name: each if name in axes else narrowed(each) for name, each in named if name}
        collector.add(kept, stream.tell() / file.size)
        block, number = next_block(), number + block.count("\n")
    if promised is not None and collector.count < promised:
        raise cut_off(promised, collector.count)
    return collector.finish()


def _names_of(
    columns: list[Array], shape: _Shape, *, is_pts: bool
) -> tuple[list[str], tuple[str, ...]]:
    """A name for each column, or nothing for one to leave out, and what had to be guessed."""
    names = shape.names or distinct([""] * len(columns))
    is_blank = [
        name == f"column{place + 1}" and each.dtype.kind == "f" and np.isnan(each).all()
        for place, (name, each) in enumerate(zip(names, columns, strict=True))
    ]
    names = ["" if blank else name for name, blank in zip(names, is_blank, strict=True)]
    if len(axes_among(names)) > 1:
        return names, ()
    numeric = [place for place, name in enumerate(names) if name and not shape.is_text[place]]
    skipped = _count_labels([columns[place] for place in numeric]) if numeric else 0
    del numeric[:skipped]
    for place in range(numeric[2] if len(numeric) > 2 else len(columns)):
        if shape.is_text[place]:
            _refuse_spoilt_axis(
                columns[place], place, shape.dialect, may_be_labels=len(numeric) > 2
            )
    if len(numeric) < 2:
        raise InputError("No columns hold x, y and z. Give three those names.")
    notes: tuple[str, ...] = ()
    if skipped:
        notes = (
            f"x, y and z were taken in that order from column {numeric[0] + 1}. "
            "If the northing comes first, add a line of names.",
        )
    sample = [columns[place][:2000] for place in numeric]
    guessed, doubts = name_bare_columns(sample, intensity_first=is_pts)
    if shape.names:
        taken = ", ".join(names[place] for place in numeric[:3])
        guessed, doubts, notes = guessed[:3], (), (f"No columns are named x y z, so {taken} are.",)
    for place, name in zip(numeric, guessed, strict=False):
        names[place] = names[place] if name.startswith("column") else name
    unique = distinct(names)
    return [name and unique[place] for place, name in enumerate(names)], notes + doubts


def _refuse_spoilt_axis(
    column: Array, place: int, dialect: Dialect, *, may_be_labels: bool
) -> None:
    """Or one slip among its numbers would make the next column an axis in its place."""
    fields = [str(each) for each in column[:50] if each]
    numbers = [each for each in fields if dialect.number(each) is not None]
    are_labels = may_be_labels and not place and all(map(str.isdecimal, numbers))
    if 2 * len(numbers) > len(fields) and not are_labels:
        odd = next(each for each in column.tolist() if dialect.number(each) is None)
        raise InputError(f"Column {place + 1} has {quoted(odd)} in place of a number. Mend it.")


def _count_labels(columns: list[Array]) -> int:
    """How many columns of whole numbers lead the measurements, if the first numbers the rows."""
    first = columns[0]
    if len(first) < 3 or len(np.unique(first)) < 0.9 * len(first):
        return 0
    if len(first) < _FEWEST_LABELS and np.median(np.diff(first)) != 1:
        return 0
    is_measured = [narrowed(each).dtype.kind == "f" for each in columns[:-2]]
    return is_measured.index(True) if any(is_measured) else 0
