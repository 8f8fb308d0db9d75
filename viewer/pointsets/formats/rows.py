"""Rows of text into columns, and the index of a trajectory that is written as text."""

import csv
import itertools
import re
import shlex
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import BinaryIO

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.pointsets import progress
from viewer.pointsets.formats.datafile import BLOCK, DataFile, FileChangedError, Index, cut_off
from viewer.pointsets.formats.decimals import parse_decimals
from viewer.pointsets.pointset import PointSet

LONGEST_LINE = 2**20  # bytes

_LINES_AT_ONCE = 30_000
_WORTH_A_KERNEL = 2**25  # bytes of file, which repay loading the compiler
_LONGEST_NAME = 64  # characters that are kept of a field of text
_MISSING = frozenset({"", "na", "n/a", "#n/a", "null", "none", "nan(ind)", "-nan(ind)", "-"})
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
# A row whose first field is such an error only looks like a comment.
ERROR_FIRST = re.compile(r"\s*#(?:N/A|[A-Z/0]+[!?])\s*[-+.,;|#\d\t]")
_THOUSANDS = re.compile(r"[-+]?\d{1,3}(?:[,' \xa0\u202f]\d{3})+(?:\.\d*)?")
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d+$)")


@dataclass(frozen=True)
class Dialect:
    separator: str | None = None  # None is any run of spaces and tabs
    decimal_comma: bool = False

    def split(self, line: str) -> list[str]:
        if self.separator:
            fields = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True), [])
            return [field.strip() for field in fields]
        if line.count('"') and not line.count('"') % 2:
            return [field.strip('"') for field in shlex.split(line, posix=False)]
        return line.split()

    def number(self, field: str) -> float | None:
        """NaN for a field that is left blank, and None for one that holds no number."""
        if field.lower() in _MISSING or _SPREADSHEET_ERROR.fullmatch(field):
            return np.nan
        field = _FORTRAN_EXPONENT.sub("e", field.replace("−", "-"))
        if self.decimal_comma:
            field = field.translate(str.maketrans(",.", ".,"))
        if _THOUSANDS.fullmatch(field):
            field = re.sub(r"[^-+\d.]", "", field)
        try:
            return None if "_" in field else float(field)
        except ValueError:
            return None

    def text_columns(self, rows: Sequence[Sequence[str]]) -> list[bool]:
        """Which columns of some rows hold names, and not numbers."""
        columns = itertools.zip_longest(*rows, fillvalue="")
        return [any(self.number(field) is None for field in column) for column in columns]


SPACES = Dialect()


def parse_rows(
    lines: list[str], is_text: Sequence[bool], dialect: Dialect = SPACES, first: int | None = None
) -> list[Array]:
    """A column of float64 or of text for each of `is_text`. `first` numbers the first line."""
    try:
        return _parse_plain(lines, is_text, dialect)
    except ValueError:
        return _parse_each_field(lines, is_text, dialect, first)


def parse_block(
    text: str,
    is_text: Sequence[bool],
    size: int,
    dialect: Dialect = SPACES,
    first: int | None = None,
) -> list[Array]:
    """As `parse_rows`, for some lines of a file of `size` bytes."""
    is_plain = size > _WORTH_A_KERNEL and not (any(is_text) or dialect.decimal_comma)
    columns = parse_decimals(text, len(is_text), dialect.separator) if is_plain else None
    return columns or parse_rows(text.split("\n"), is_text, dialect, first)


def _parse_plain(lines: list[str], is_text: Sequence[bool], dialect: Dialect) -> list[Array]:
    if any(ERROR_FIRST.match(line) for line in lines if "#" in line):
        raise ValueError("NumPy would take a row for a comment")
    if dialect.decimal_comma:
        if any(is_text) or any("." in line for line in lines):
            raise ValueError("a name may hold a comma, and a point parts the thousands")
        lines = [line.replace(",", ".") for line in lines]
    fields = [(str(place), object if text else float) for place, text in enumerate(is_text)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*contained no data")
        rows = np.loadtxt(
            (line for line in lines),  # which lets other threads run between them
            fields,
            delimiter=dialect.separator,
            comments=None if any(is_text) else "#",
            quotechar='"',
            ndmin=1,
        )
    return [_as_names(rows[name]) if kind is object else rows[name] for name, kind in fields]


def _as_names(fields: Sequence[str] | Array) -> Array:
    return np.array([field.strip()[:_LONGEST_NAME] for field in fields], str)


def _parse_each_field(
    lines: list[str], is_text: Sequence[bool], dialect: Dialect, first: int | None
) -> list[Array]:
    """The slow way, which takes blank fields and odd spellings, and can say what is wrong."""
    columns: list[list[object]] = [[] for _ in is_text]
    for place, line in enumerate(lines):
        is_comment = line.lstrip().startswith(("#", "//")) and not ERROR_FIRST.match(line)
        fields = [] if is_comment else dialect.split(line.strip("\x1a"))
        if not any(fields):
            continue
        where = f"The row {quoted(line.strip())}" if first is None else f"Line {first + place:,}"
        if all(is_text[len(fields) :]) and place + 1 < len(lines):  # so it has not been cut off
            fields += [""] * (len(is_text) - len(fields))  # a description that was left out
        if len(fields) < len(is_text) or any(fields[len(is_text) :]):
            raise InputError(
                f"{where} has {len(fields)} values where the others have {len(is_text)}. "
                "The file is cut off or damaged: mend or remove that line."
            )
        for column, text, field in zip(columns, is_text, fields, strict=False):
            if (value := field if text else dialect.number(field)) is None:
                raise InputError(f"{where} has {quoted(field)} in place of a number. Mend it.")
            column.append(value)
    return [
        _as_names(list(map(str, column))) if text else np.array(column, float)
        for column, text in zip(columns, is_text, strict=True)
    ]


def read_line(stream: BinaryIO) -> str:
    """The next line with its ending, or nothing at the end of the file."""
    line = stream.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise InputError("It has a line of over a megabyte, so it is damaged or is not text.")
    if b"\r" in line.strip():
        raise InputError("Its lines end in carriage returns alone. Save it with line feeds.")
    return line.decode("utf-8-sig", "replace")


def read_rows(
    stream: BinaryIO, count: int, is_text: Sequence[bool], size: int
) -> Iterator[list[Array]]:
    """The next `count` rows, with spaces between their fields, in blocks of columns."""
    done = 0
    while done < count:
        block = b"".join(itertools.islice(stream, min(count - done, _LINES_AT_ONCE)))
        if not block:
            raise cut_off(count, done)
        # The first block of all does not wait for the kernel, so that a preview comes soon.
        is_early = stream.tell() < 2 * len(block)
        columns = parse_block(block.decode(errors="replace"), is_text, 0 if is_early else size)
        done += len(columns[0])
        yield columns


def peek_rows(stream: BinaryIO, count: int) -> list[list[str]]:
    """The fields of up to 50 of the next rows, which are left to be read again."""
    start = stream.tell()
    rows = [SPACES.split(read_line(stream)) for _ in range(min(count, 50))]
    stream.seek(start)
    return [row for row in rows if row]


def skip_rows(stream: BinaryIO, count: int, size: int) -> None:
    """Pass `count` lines, the last of which must be whole, in a file of `size` bytes."""
    if 2 * count > size - stream.tell() + 1:
        raise cut_off(count, (size - stream.tell()) // 2)
    done, last = 0, deque[bytes](maxlen=8)
    while done < count:
        lines = list(itertools.islice(stream, min(count - done, _LINES_AT_ONCE)))
        if not lines:
            raise cut_off(count, done)
        done += len(lines)
        last.extend(lines[-8:])
        if done < count:
            progress.report(stream.tell() / size)
    if last and not last[-1].endswith(b"\n") and _is_cut_short([line.split() for line in last]):
        raise cut_off(count, count - 1)


def _is_cut_short(rows: list[list[bytes]]) -> bool:
    """Whether a last row with no line ending has fewer fields or decimals than those before it."""
    *others, last = rows
    if not others or not all(others):
        return not last
    if len(last) < min(map(len, others)):
        return True
    *usual, final = (
        len(field.partition(b".")[2]) for field in (*(row[-1] for row in others), *last[-2:])
    )
    return len(set(usual)) == 1 and final < usual[0]


def index_trajectory(
    file: DataFile,
    skip_frame: Callable[[BinaryIO, int], None],
    read_frame: Callable[[BinaryIO, int], PointSet],
) -> Index:
    """Find where each frame starts. Those before any damage are kept.

    Both functions are given the stream at the start of a frame, and the size of the file.
    """
    starts, note = file.frame_starts, ""

    def read(number: int) -> PointSet:
        with file.open(may_grow=True) as stream:
            stream.seek(starts[number])
            return read_frame(stream, file.size)

    # An unpacked file has only the one stream, which is in use.
    preview = None if file.is_packed else cache(partial(read, 0))
    with file.open(may_grow=True) as stream:
        reported = stream.seek(starts.pop() if starts else 0)
        while (start := _next_text(stream)) < file.size:
            try:
                skip_frame(stream, file.size)
            except InputError:
                if not starts:
                    raise
                note = "is cut off or damaged"
                break
            starts.append(start)
            if start - reported > BLOCK:
                progress.report(start / file.size, preview)
                reported = start
    if note or file.is_cut_off:
        try:  # a frame that is short of rows takes in the start of the next
            read(len(starts) - 1)
        except InputError as error:
            if len(starts) == 1 or isinstance(error, FileChangedError):
                raise
            starts.pop()
        note = f"Frame {len(starts) + 1:,} is cut off or damaged, so it ends at the one before."
    return Index(len(starts), read, note)


def _next_text(stream: BinaryIO) -> int:
    """Pass any blank lines, and say where that leaves the stream."""
    while (line := stream.readline(LONGEST_LINE)) and not line.strip(b" \t\r\n\x1a"):
        pass
    return stream.seek(-len(line), 1)
