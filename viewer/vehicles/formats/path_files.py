"""Paths as CSV files of x and y, in the forms that spreadsheets and survey software save."""

import csv
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.files import read_text
from viewer.vehicles.formats.fields import FARTHEST, LENGTHS
from viewer.vehicles.formats.map_projections import LONGITUDE_AND_LATITUDE, coordinates_in
from viewer.vehicles.formats.path_reversing import doubts_of_reversing, may_show_reversing
from viewer.vehicles.formats.path_words import (
    AXES,
    GEARS,
    LATITUDES,
    LONGITUDES,
    REVERSE_FLAGS,
    axle_in,
    gear_of,
    gear_of_flag,
    unit_in,
    words_of,
)
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.verdicts import Doubt
from viewer.vehicles.swept_path.paths import GivenPath

_MOST_LINES = 2_000_000
_DELIMITERS = "\t;|, "  # in the order that settles a tie: 1,5;2,5 is two numbers, not three
_TITLE_UNIT = re.compile(r"\bunits?\s*(?:[:=,;\t]|are\b|in\b)[\s,;]*(\w[\w .]*)", re.IGNORECASE)
_COMPASS = re.compile(r"[nsew]{1,3}|(north|south)?[- ]?(east|west)?(bound)?|left|right|straight")
_TOTALS = {"total", "totals", "sum", "average", "mean"}
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$)")  # but not a spreadsheet's #DIV/0! or #N/A
_SPACES = " '’\u00a0\u202f"  # which group thousands, whatever the decimal mark  # noqa: RUF001


def _number_pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.A)


_STYLES = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by decimal mark

Row = tuple[int, list[str]]  # a line's number, and its cells


def read_path(path: Path, unit: str | None = None, *, on_a_map: bool = False) -> GivenPath:
    """`unit` is for a file that names none. Only `on_a_map` may it hold longitudes."""
    text = read_text(path)
    if text.count("\n") > _MOST_LINES:
        raise InputError(f"{path} is over the limit of {_MOST_LINES:,} lines. Thin its points.")
    try:
        given = _parse(text.split("\n"), unit, on_a_map)
    except InputError as error:
        raise InputError(f"{path}{error}") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}. Save it as one.") from None
    if (given.points == given.points[0]).all():
        raise InputError(f"{path} has only one distinct point. A path needs at least two.")
    return given


def _parse(lines: list[str], unit: str | None, on_a_map: bool) -> GivenPath:
    filled = [line for line in lines if line.strip(_DELIMITERS)]
    sample = filled[:40] + filled[-40:]
    delimiter = max(_DELIMITERS, key=lambda each: _tidiness(sample, each))
    rows = _rows(lines, delimiter)
    preamble = []  # titles and notes, then perhaps a header
    for first in rows:
        if sum(map(_is_number, first[1])) >= 2:
            break
        preamble.append(first)
    else:
        raise InputError(" has no points. Write an x and a y on each line.")
    header = _header(preamble) or (0, [])
    columns, doubts = _columns(header, first)
    others = _gear_columns(header[1], first[1], columns)
    width = max(len(first[1]), len(header[1]))
    if len(first[1]) > len(header[1]) and _names_axes(header):
        width = len(header[1])
    repeats = [row for _, row in preamble[-2:]]
    signs = [column for column, name in enumerate(header[1]) if may_show_reversing(name)]
    numbers, cells, spellings = [], [], {column: list[str]() for column in (*others, *signs)}
    for number, row in itertools.chain([first], rows):
        if row in repeats:  # as where two files were joined
            continue
        if not max(columns) < len(row) <= width:
            raise InputError(
                f", line {number}: expected {width} values and found {len(row)}. Correct it; with "
                "decimal commas, put semicolons between the values."
            )
        numbers.append(number)
        cells += [row[columns[0]], row[columns[1]]]
        for column, spelled in spellings.items():
            spelled.append(_cell(row, column))
    if _TOTALS.intersection(cell.casefold() for cell in row):
        raise InputError(f", line {number}: this looks like a total, not a point. Remove it.")
    values = _values(cells, numbers, delimiter).reshape(-1, 2)
    gears, notes = _gears(header[1], {column: spellings[column] for column in others}, numbers)
    headings = [_cell(header[1], column) for column in columns]
    try:
        if LONGITUDES.intersection(words_of(headings[0])) and not _names_axes(header):
            coordinates = _map_for(values, on_a_map)
        else:
            stated = _stated_unit(lines[: first[0] - 1], header[1], first[1], columns)
            coordinates, values, note = _on_a_grid(values, headings, stated, unit)
            notes += note
    except InputError as error:
        raise InputError(f", line {header[0] or first[0]}: {error}") from None
    if (too_far := ~(np.abs(values) * coordinates.metres <= FARTHEST)).any():
        index = int(too_far.argmax())
        raise InputError(
            f", line {numbers[index // 2]}: {quoted(cells[index])} is past the limit of "
            f"{FARTHEST / 1000:,.0f} km. Correct it, or name its unit in the heading."
        )
    advice = "add a direction column that says forward or reverse"
    if gears is not None:
        advice = "write reverse, R or -1 in the direction column for that stretch"
    points = coordinates.to_metres(values)
    for column in signs if gears is None or not gears.any() else ():
        doubts += doubts_of_reversing(header[1][column], spellings[column], points)
    given = GivenPath(points, gears, np.array(numbers), coordinates, notes, doubts, advice)
    return replace(given, axle=axle_in(headings))


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _on_a_grid(
    values: Array, headings: list[str], stated: str | None, assumed: str | None
) -> tuple[Coordinates, Array, tuple[str, ...]]:
    """The file's unit, both columns in that unit, and a note if it was only assumed."""
    units = [unit_in(heading) for heading in headings]
    named = units[0] or units[1] or stated
    unit = named or assumed or "m"
    notes = () if named or unit == "m" else (f"The path names no unit, and was read in {unit}.",)
    scales = [LENGTHS[each or unit] / LENGTHS[unit] for each in units]
    finite = values.clip(-1e30, 1e30)  # so that no product overflows
    return Coordinates(unit, LENGTHS[unit]), finite * scales, notes


def _map_for(degrees: Array, on_a_map: bool) -> Coordinates:
    if not on_a_map:
        raise InputError(
            "these are longitudes and latitudes. Save them as GeoJSON, or give a GeoJSON site."
        )
    return coordinates_in(LONGITUDE_AND_LATITUDE, degrees)


def _stated_unit(
    titles: list[str], names: list[str], first: list[str], columns: list[int]
) -> str | None:
    """In a column of its own, or in a title such as "Units: feet"."""
    for column, name in enumerate(names):
        if words_of(name) in (["unit"], ["units"]) and column not in columns:
            return unit_in(f"unit ({_cell(first, column)})")
    for title in titles:
        if (found := _TITLE_UNIT.search(title)) and not _names_axes((0, words_of(title))):
            return unit_in(f"unit ({found[1].strip()})")
    return None


def _gear_columns(names: list[str], first: list[str], axes: list[int]) -> list[int]:
    """Those that are headed so, or else that begin with a word such as "forward"."""
    rest = [column for column in range(max(len(names), len(first))) if column not in axes]
    headed = [each for each in rest if GEARS.intersection(words_of(_cell(names, each)))]
    return headed or [
        each for each in rest if _cell(first, each).isalpha() and gear_of(first[each])
    ]


def _gears(
    names: list[str], spellings: dict[int, list[str]], lines: list[int]
) -> tuple[Array | None, tuple[str, ...]]:
    """Each point's gear, or else a note. A column headed "direction" may well hold bearings."""
    notes: tuple[str, ...] = ()
    for column, cells in spellings.items():
        name = _cell(names, column)
        words = set(words_of(name))
        highest = 20 if words & {"gear", "gears", "gang"} else 1
        is_flag = bool(words & REVERSE_FLAGS) and not words & (GEARS - REVERSE_FLAGS)
        read = gear_of_flag if is_flag else partial(gear_of, highest=highest)
        known = {cell: read(cell) for cell in set(cells)}
        strange = [cell for cell, gear in known.items() if gear is None]
        # Without a heading, a column of nothing but R may as well stand for "road".
        is_plain = {1, -1} <= set(known.values()) or all(len(cell) > 2 for cell in known)
        if not strange and (words & GEARS or is_plain):
            return np.array([known[cell] for cell in cells]), ()
        if not words & GEARS:
            continue
        is_bearing = all(_is_number(each) or _COMPASS.fullmatch(each.lower()) for each in known)
        if is_bearing and -1 not in known.values():
            notes = (f"The column {quoted(name)} holds no gears, so the path is driven forward.",)
            continue
        index = min(map(cells.index, strange[:100]))
        raise InputError(
            f", line {lines[index]}: {quoted(cells[index])} is no gear. Write forward or reverse, "
            "D or R, or 1 or -1."
        )
    return None, notes


def _header(preamble: list[Row]) -> Row | None:
    """The last row that names x and y, with any row of units under it, or else the last row."""
    named = [index for index, row in enumerate(preamble) if _names_axes(row)]
    rest = preamble[named[-1] + 1 :] if named else preamble[-1:]
    for number, cells in rest:
        if any(map(_is_number, cells)):
            raise InputError(
                f", line {number}: it is ambiguous whether this is a title or a point that lacks "
                "a value. Complete it, or remove it."
            )
    if not named:
        return rest[0] if rest else None
    number, names = preamble[named[-1]]
    units = rest[0][1] if rest and len(rest[0][1]) > 1 else []
    pairs = itertools.zip_longest(names, units, fillvalue="")
    return number, [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in pairs]


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """The rows that hold anything, without comments or empty cells at the end."""
    reader = csv.reader(
        (line.rstrip() for line in lines), delimiter=delimiter, skipinitialspace=True
    )
    last = 0
    for row in reader:
        first, last = last + 1, reader.line_num
        # A quote that is left open, such as a ditto mark, takes the lines below into its cell.
        if last > first and _tidiness(lines[first:last], delimiter):
            raise InputError(f", line {first}: a quote is not closed. Close it, or remove it.")
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and _COMMENT.match(cells[0]):  # which is also how NumPy writes a header
            cells = cells[1:] if cells[0] == "#" else [cells[0][1:].strip(), *cells[1:]]
            if not _names_axes((0, cells)):
                continue
        if cells:
            yield last, cells


def _tidiness(lines: list[str], delimiter: str) -> float:
    """How much like a table of numbers `lines` are, when they are split at `delimiter`."""
    rows = (row for line in lines for _, row in _rows([line], delimiter))
    counts = ((sum(map(_is_number, row)), len(row)) for row in rows)
    return sum(numbers / cells for numbers, cells in counts if numbers >= 2)


def _is_number(cell: str) -> bool:
    return any(style.fullmatch(cell) for style in _STYLES.values())


def _named_columns(header: Row) -> list[list[int]]:
    """The columns that could be x, and those that could be y. "n" is as often a row's number."""
    words = [set(words_of(cell)) for cell in header[1]]
    found = []
    for names in AXES:
        sure = [column for column, each in enumerate(words) if each & (names - {"e", "n"})]
        found.append(sure or [column for column, each in enumerate(words) if each & names])
    return found


def _names_axes(row: Row) -> bool:
    across, up = _named_columns(row)
    return bool(across and up and across != up)


def _columns(header: Row, first: Row) -> tuple[list[int], tuple[Doubt, ...]]:
    """Which columns hold x and y, with a doubt if that is a guess."""
    (number, names), found = header, _named_columns(header)
    words = [set(words_of(name)) for name in names]
    if not _names_axes(header) and any(each & (LONGITUDES | LATITUDES) for each in words[1:]):
        kinds = (LONGITUDES, LATITUDES)
        found = [[index for index, each in enumerate(words) if each & kind] for kind in kinds]
    if all(found) and found[0] != found[1]:
        if max(map(len, found)) > 1:
            raise InputError(f", line {number}: several columns could be x or y. Keep one of each.")
        return [each[0] for each in found], ()
    columns = [
        column
        for column, cell in enumerate(first[1])
        if _is_number(cell) and not GEARS.intersection(words_of(_cell(names, column)))
    ]
    if len(columns) > 2:
        raise InputError(
            f", line {first[0]}: it is ambiguous which of {len(columns)} numbers are x and y. "
            "Add a header that names them; with decimal commas, put semicolons between values."
        )
    columns = columns if len(columns) == 2 else [0, 1]
    if len(names) <= max(columns):
        return columns, ()
    if found in ([[columns[1]], []], [[], [columns[0]]]):  # one of the two is recognised
        columns.reverse()
    across, up = (quoted(names[column]) for column in columns)
    guess = f"{across} was taken for x, to the east, and {up} for y, to the north."
    return columns, (Doubt(f"{guess} Head the columns x and y."),)


def _values(cells: list[str], lines: list[int], delimiter: str) -> Array:
    """The cells as numbers, under the one decimal mark that suits them all."""

    def refuse(index: int, complaint: str) -> InputError:
        return InputError(f", line {lines[index // 2]}: {quoted(cells[index])} {complaint}")

    misfits = {
        mark: next((index for index, cell in enumerate(cells) if not style.fullmatch(cell)), None)
        for mark, style in _STYLES.items()
    }
    marks = [mark for mark, misfit in misfits.items() if misfit is None]
    if not marks:
        index = max(misfit or 0 for misfit in misfits.values())
        if _is_number(cells[index]):
            raise refuse(index, "has another decimal mark than the lines above. Use only one.")
        raise refuse(index, "is not a number. Correct it, or remove the line.")
    if len(marks) == 2:  # every mark has three digits after it, so it could be grouping them
        marks = ["," if delimiter == ";" else "."]
        other = "." if delimiter == ";" else ","
        if doubtful := [index for index, cell in enumerate(cells) if other in cell]:
            raise refuse(
                doubtful[0],
                f"is ambiguous: {other!r} could mark decimals or thousands. Save the file with "
                "commas between values, decimal points and no grouping.",
            )
    plain = dict.fromkeys(f".,{_SPACES}", "") | {marks[0]: ".", "−": "-"}
    return np.array("\n".join(cells).translate(str.maketrans(plain)).split("\n"), dtype=float)
