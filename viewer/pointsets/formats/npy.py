"""NumPy's .npy and .npz. Python objects are refused, and never unpickled."""

import math
import zipfile
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.memory import require_memory
from viewer.pointsets import arrays, progress
from viewer.pointsets.columns import Collector
from viewer.pointsets.formats.datafile import DataFile, Index, cut_off, read_records
from viewer.pointsets.formats.named_arrays import frames_among
from viewer.pointsets.pointset import PointSet

_BEST_PACKING = 1100  # of deflate


class _NotNumbersError(InputError):
    """An array holds Python objects."""


class _Header(NamedTuple):
    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype[Any]


def recognises(head: bytes) -> bool:
    return head.startswith(b"\x93NUMPY") or (head.startswith(b"PK") and b".npy" in head[:512])


def index(file: DataFile) -> Index:
    with file.open() as stream:
        if stream.read(2) == b"PK":
            return _index_archive(stream, file.size)
        stream.seek(0)
        shape, is_fortran, dtype = header = _read_header(stream, file.size)
        arrays.check_shape(shape, dtype)
        if is_fortran or not math.prod(shape):  # its frames are interleaved
            frames = arrays.as_frames(_read_whole(stream, header))
            return Index(len(frames), frames.__getitem__)
        start = stream.tell()
    frames_held, count, *row = shape if arrays.has_frames(shape, dtype) else (1, *shape)
    record = np.dtype((dtype, tuple(row))) if row else dtype

    def read(number: int) -> PointSet:
        collector, names = Collector(count), list[str]()
        with file.open() as stream:
            stream.seek(start + number * count * record.itemsize)
            for block in read_records(stream, record, count):
                columns, facts = arrays.columns_of_array(block)
                if not names:  # the first block's guesses hold for the rest
                    names, collector.facts = list(columns), facts
                named = zip(names, columns.values(), strict=True)
                columns = {name: arrays.as_column(name, each, len(block)) for name, each in named}
                collector.add(columns, (collector.count + len(block)) / count)
        return collector.finish()

    return Index(frames_held, read)


def _read_header(stream: BinaryIO, size: int) -> _Header:
    if np.lib.format.read_magic(stream) == (1, 0):
        header = _Header(*np.lib.format.read_array_header_1_0(stream))
    else:
        header = _Header(*np.lib.format.read_array_header_2_0(stream))
    if header.dtype.hasobject or not header.dtype.itemsize or min(header.shape, default=0) < 0:
        raise _NotNumbersError("It is not an array of numbers. Write one with numpy.save.")
    row = header.dtype.itemsize * (1 if header.dtype.names else math.prod(header.shape[-1:]))
    if (claimed := math.prod(header.shape) * header.dtype.itemsize) > size - stream.tell():
        raise cut_off(claimed // row, (size - stream.tell()) // row)
    return header


def _read_whole(stream: BinaryIO, header: _Header) -> Array:
    count = math.prod(header.shape)
    require_memory(2 * count * header.dtype.itemsize, f"{count:,} numbers")
    flat, done = np.empty(count, header.dtype), 0
    for block in read_records(stream, header.dtype, count):
        flat[done : done + len(block)] = block
        done += len(block)
        progress.report(done / count)
    return flat.reshape(header.shape, order="F" if header.is_fortran else "C")


def _index_archive(stream: BinaryIO, size: int) -> Index:
    found, skipped = {}, []
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                name = member.filename.removesuffix(".npy")
                with archive.open(member) as opened:
                    part = cast(BinaryIO, opened)
                    try:
                        header = _read_header(part, min(member.file_size, size * _BEST_PACKING))
                    except _NotNumbersError:
                        skipped.append(name)
                    else:
                        found[name] = _read_whole(part, header)
    note = f"Left out, as they hold Python objects: {', '.join(skipped)}." if skipped else ""
    shapes = {name: (each.shape, each.dtype) for name, each in found.items()}
    frames, read = frames_among(shapes, lambda name, frame: found[name][frame])
    return Index(frames, read, note)
