"""LAS, LAZ and COPC, through laspy and lazrs."""

import math
import struct
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO, cast

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.units import METRES
from viewer.pointsets import progress
from viewer.pointsets.columns import (
    GrowingArray,
    check_count,
    degrees_to_metres,
    sampled_rows,
)
from viewer.pointsets.formats import laz_unpacker
from viewer.pointsets.formats.datafile import DataFile, Index, cut_off, read_records
from viewer.pointsets.pointset import Attributes, Grid, Loader, PointSet, Rows, Triple, frozen

CLASSES = {
    0: "never classified",
    1: "unclassified",
    2: "ground",
    3: "low vegetation",
    4: "medium vegetation",
    5: "high vegetation",
    6: "building",
    7: "low noise",
    8: "key point",
    9: "water",
    10: "rail",
    11: "road",
    12: "overlap",
    13: "guard wire",
    14: "conductor",
    15: "tower",
    16: "insulator",
    17: "bridge deck",
    18: "high noise",
}

_POINTS_AT_ONCE = 100_000
_SMALL = 1_000_000  # points; in a larger file, only _USUAL attributes are read before they are used
_USUAL = ("intensity", "classification", "return_number")
_CHANNELS = ("red", "green", "blue")
_EXACT_STEPS = 8_000_000  # from the origin, within which float32 is nearer than half a step
_LARGEST_CHUNK = 2**30  # bytes, once unpacked
_LAYERS = {6: 9, 7: 10, 8: 11, 9: 10, 10: 12}  # that LAZ packs each format of point in
_UNIT_CODES = {9001: 1.0, 9002: METRES["ft"], 9003: METRES["usft"]}  # GeoTIFF's, in metres
_LEVEL_UNIT_KEY, _HEIGHT_UNIT_KEY, _HEIGHT_SYSTEM_KEY = 3076, 4099, 4096


def recognises(head: bytes) -> bool:
    return head.startswith(b"LASF")


def index(file: DataFile) -> Index:
    with _opened(file):
        return Index(1, lambda _: _read(file))


@contextmanager
def _opened(file: DataFile) -> Iterator[Any]:
    """A reader, once the counts that laspy and lazrs would take on trust have been checked."""
    import laspy

    with file.blamed(), file.open() as stream:
        has_later_records = _check_records(stream, file.size)
        stream.seek(0)
        with laspy.open(stream, closefd=False, read_evlrs=has_later_records) as reader:
            header, start = reader.header, stream.tell()
            count, left = header.point_count, file.size - header.offset_to_point_data
            if not (np.abs([header.scales, 1 / header.scales, header.offsets]) < 1e30).all():
                raise InputError("Its header has an impossible scale or offset. Write it again.")
            held = left // header.point_format.size
            if header.are_points_compressed and count:
                held = _points_in_chunks(stream, header, file.size)
            if count > held:
                raise cut_off(count, held)
            stream.seek(start)
            yield reader


def _check_records(stream: BinaryIO, size: int) -> bool:
    """Whether the variable-length records after the points are whole. Those before must be."""
    head = stream.read(247)
    points_start, count = struct.unpack_from("<II", head, 96)
    if points_start > size or 54 * count > points_start:
        raise InputError("Its header names more than it holds. It is cut off: copy it again.")
    place, count = struct.unpack_from("<QI", head, 235) if head[25] >= 4 else (0, 0)
    while 0 < count < 1000 and place + 60 <= size:
        stream.seek(place + 20)
        place, count = place + 60 + int.from_bytes(stream.read(8), "little"), count - 1
    return not count and place <= size


def _points_in_chunks(stream: BinaryIO, header: Any, size: int) -> int:
    """The most points that a LAZ file's table of chunks allows. A bad one would end the process."""
    import lazrs

    start, record = header.offset_to_point_data, header.point_format.size
    stream.seek(start)
    if (table := struct.unpack("<q", stream.read(8))[0]) == -1:  # its writer could not seek back
        stream.seek(size - 8)
        table = struct.unpack("<q", stream.read(8))[0]
    if start < table <= size - 8:
        stream.seek(table + 4)
        if int.from_bytes(stream.read(4), "little") <= table - start:
            packing = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
            stream.seek(start)
            counts, sizes = zip(*lazrs.read_chunk_table(stream, packing), strict=True)
            is_sane = packing.item_size() == record and max(counts) * record <= _LARGEST_CHUNK
            if is_sane and sum(sizes) <= table - start:
                _check_layers(stream, header, sizes)
                return sum(counts)
    raise InputError("Its table of chunks is missing. It is cut off or damaged: copy it again.")


def _check_layers(stream: BinaryIO, header: Any, sizes: Sequence[int]) -> None:
    """A chunk of a newer format lists its layers' sizes, which lazrs allocates on trust."""
    layout, start = header.point_format, header.offset_to_point_data + 8
    if layout.id not in _LAYERS:
        return
    layers = _LAYERS[layout.id] + layout.num_extra_bytes
    for size in filter(None, sizes):
        stream.seek(start + layout.size + 4)  # past its first point, and its count
        if size > layout.size and sum(struct.unpack(f"<{layers}I", stream.read(4 * layers))) > size:
            raise InputError("A chunk names more than it holds. It is damaged: copy it again.")
        start += size


def _blocks(
    file: DataFile, reader: Any, start: int, count: int, *, only_usual: bool = False
) -> Generator[Any]:
    """Some points, in records that are overwritten by those after them.

    With `only_usual`, fields other than the position, the colour and _USUAL may hold anything.
    """
    if reader.header.are_points_compressed and count > _SMALL and not (start or file.is_packed):
        yield from _blocks_from_another_process(file, reader.header, count, only_usual)
        return
    if start:
        reader.seek(start)
    for done in range(0, count, _POINTS_AT_ONCE):
        wanted = min(count - done, _POINTS_AT_ONCE)
        block = reader.read_points(wanted)
        if len(block) < wanted:
            raise cut_off(count, done + len(block))
        yield block


def _blocks_from_another_process(
    file: DataFile, header: Any, count: int, only_usual: bool
) -> Iterator[Any]:
    import laspy
    import lazrs

    wanted = ("Z", "RGB", "INTENSITY", "CLASSIFICATION") if only_usual else ("ALL",)
    layers = sum(getattr(lazrs, f"SELECTIVE_DECOMPRESS_{name}") for name in wanted)
    packing = header.vlrs.get("LasZipVlr")[0].record_data.hex()
    arguments = map(str, (file.path, packing, header.offset_to_point_data, count, layers))
    command = [sys.executable, "-P", laz_unpacker.__file__, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as unpacker:
        try:
            output = cast(BinaryIO, unpacker.stdout)
            for records in read_records(output, header.point_format.dtype(), count):
                yield laspy.PackedPointRecord(records, header.point_format)
        finally:
            unpacker.kill()


def _read(file: DataFile) -> PointSet:
    with _opened(file) as reader, ExitStack() as stack:
        header = reader.header
        count, every = header.point_count, list(header.point_format.dimension_names)[3:]
        check_count(count, 24)
        later = [name for name in every if count > _SMALL and name not in _USUAL]
        columns = {name: GrowingArray(count) for name in every if name not in later}
        unit, stretch = _units_of(header)
        stored, colours, grid = GrowingArray(count), _Colours(count), None

        def point_set(rows: Rows) -> PointSet:
            read: dict[str, Array | Loader] = {
                name: frozen(each.rows(rows)) for name, each in columns.items()
            }
            if isinstance(rows, slice):
                read |= dict.fromkeys(later, partial(_read_columns, file, later))
            return PointSet(
                frozen(stored.rows(rows).reshape(-1, 3)),
                Attributes({name: read[name] for name in every if name in read}),
                colours.rows(rows),
                kind="scan",
                up="z",
                unit=unit,
                stretch=stretch,
                grid=grid,
                labels={"classification": CLASSES},
            )

        done = 0
        for block in stack.enter_context(closing(_blocks(file, reader, 0, count, only_usual=True))):
            grid = grid or _grid_of(header, block)
            stored.extend(*_offsets(block, grid, stretch))
            for name, column in columns.items():
                column.extend(np.asarray(block[name]))
            if "red" in every:
                colours.extend([block.array[name] for name in _CHANNELS])
            done += len(block)
            progress.report(done / count, partial(lambda n: point_set(sampled_rows(n)), done))
        return point_set(slice(None))


def _read_columns(file: DataFile, names: Sequence[str], rows: slice) -> dict[str, Array]:
    with _opened(file) as reader, ExitStack() as stack:
        start, stop, _ = rows.indices(reader.header.point_count)
        check_count(stop - start, reader.header.point_format.size)
        columns, done = {name: GrowingArray(stop - start) for name in names}, 0
        for block in stack.enter_context(closing(_blocks(file, reader, start, stop - start))):
            for name, column in columns.items():
                column.extend(np.asarray(block[name]))
            done += len(block)
            progress.report(done / (stop - start))
    return {name: column.rows(slice(None)) for name, column in columns.items()}


def _grid_of(header: Any, first: Any) -> Grid:
    """Its origin is the middle of the header's bounds, unless the first point belies them."""
    place = np.array([first.array[axis][0] for axis in "XYZ"]) * header.scales + header.offsets
    is_inside = (np.abs(np.clip(place, header.mins, header.maxs) - place) <= header.scales).all()
    middle = (header.mins + header.maxs) / 2
    origin = (
        middle if is_inside and (np.abs(middle - place) < 2**32 * header.scales).all() else place
    )
    return Grid(*(tuple(each.tolist()) for each in (origin, header.scales, header.offsets)))


def _offsets(block: Any, grid: Grid, stretch: Triple) -> Iterator[Array]:
    for axis, origin, step, offset, factor in zip("XYZ", *grid, stretch, strict=True):
        steps = block.array[axis] - (origin - offset) / step
        is_near = max(-steps.min(), steps.max()) < _EXACT_STEPS
        steps *= step * factor
        yield steps.astype("f4") if is_near else steps


class _Colours:
    """LAS asks for 16 bits a channel, but many files hold 8, and some only zeros."""

    def __init__(self, count: int) -> None:
        self._levels, self._greatest = GrowingArray(count), 0

    def extend(self, channels: list[Array]) -> None:
        greatest = max(int(each.max()) for each in channels)
        if greatest > 255 >= self._greatest:
            self._levels.rows(slice(None))[:] = 0  # which is the high byte of all those so far
        self._greatest = max(self._greatest, greatest)
        shift = 8 if self._greatest > 255 else 0
        self._levels.extend(*((each >> shift).astype("u1") for each in channels))

    def rows(self, which: Rows) -> Array | None:
        return frozen(self._levels.rows(which)) if self._greatest else None


def _units_of(header: Any) -> tuple[str, Triple]:
    """The unit of length across the ground, and what brings each axis to it."""
    import pyproj

    keys = {
        key.id: key.value_offset
        for record in header.vlrs.get("GeoKeyDirectoryVlr")
        for key in record.geo_keys
    }
    level, height = (
        _UNIT_CODES.get(keys.get(key, 0)) for key in (_LEVEL_UNIT_KEY, _HEIGHT_UNIT_KEY)
    )
    system = None
    with suppress(Exception):  # an empty or a private system tells us nothing
        system = header.parse_crs()
        if system and len(system.axis_info) > 2:
            height = system.axis_info[2].unit_conversion_factor
        elif not height and _HEIGHT_SYSTEM_KEY in keys:
            height = pyproj.CRS(keys[_HEIGHT_SYSTEM_KEY]).axis_info[0].unit_conversion_factor
    fits_globe = (np.abs([header.mins[:2], header.maxs[:2]]) <= (360, 90)).all()
    # With no system named, only degrees are kept to a thousandth of the step of the heights.
    is_degrees = (
        system.is_geographic
        if system
        else not level and header.scales[0] <= header.scales[2] / 1000
    )
    if is_degrees and fits_globe:
        return "m", (*degrees_to_metres((header.mins[1] + header.maxs[1]) / 2), height or 1.0)
    if system and not system.is_geographic and system.axis_info:
        level = level or system.axis_info[0].unit_conversion_factor
    if not level:
        return "", (1.0, 1.0, 1.0)
    unit = next(
        (name for name, size in METRES.items() if math.isclose(size, level, rel_tol=1e-7)), ""
    )
    return unit, (1.0, 1.0, (height or level) / level)
