"""A file of points: opening it, unpacking it if it is gzipped, and noticing that it has changed.

Nothing is mapped into memory, since a mapped file that is rewritten ends the process.
"""

import codecs
import gzip
import io
import os
import re
import shutil
import stat
import tempfile
import threading
import zlib
from array import array
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, KinetoscopeError, MachineError
from viewer.pointsets import progress
from viewer.pointsets.pointset import PointSet

BLOCK = 2**21  # bytes that are read at once: they stay in the cache, and take a few milliseconds

_HEAD = 2**16  # bytes that a format is known by
_SPARE_DISK = 2**28  # bytes that unpacking leaves free
_GZIP_MARK = b"\x1f\x8b"
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Index(NamedTuple):
    """What is known of a file before any of its points are read."""

    frames: int
    read: Callable[[int], PointSet]
    note: str = ""  # what had to be left out
    other_files: tuple["DataFile", ...] = ()  # that its frames are also read from


class FileChangedError(InputError):
    """What was learned of a file no longer holds."""


def cut_off(claimed: int, held: int) -> InputError:
    return InputError(
        f"Its header promises {claimed:,} points, but it holds {max(held, 0):,} at most. "
        "It is cut off or damaged: copy or write it again."
    )


def natural_key(name: object) -> list[str | int]:
    """For sorting, with the numbers in a name compared as numbers, so that 9 comes before 10."""
    parts = re.split(r"([0-9]+)", str(name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def stamp_of(path: Path) -> tuple[int, ...] | None:
    """What changes whenever a file is written."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


class DataFile:
    def __init__(self, path: Path, earlier: "DataFile | None" = None) -> None:
        """If the file has only grown since `earlier`, the frames that were found then are kept."""
        self.path = path
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.is_cut_off = False  # its gzip stream is
        self.frame_starts = array("q")  # where each frame of a text trajectory begins
        self._lock = threading.RLock()
        self._unpacked: BinaryIO | None = None
        self._stamp = stamp_of(path)
        with self.blamed(), self._open_raw() as raw:
            self.size = self._raw_size = os.fstat(raw.fileno()).st_size  # bytes, once unpacked
            self.is_packed = raw.read(2) in (_GZIP_MARK, *_UTF16_MARKS)
            self._ends = self._digest_of_ends(raw)
            if earlier and not self.is_packed and earlier.has_only_grown(raw):
                self.frame_starts.extend(earlier.frame_starts)
        self.is_continued = bool(self.frame_starts)

    @property
    def has_changed(self) -> bool:
        return stamp_of(self.path) != self._stamp

    def has_only_grown(self, raw: BinaryIO) -> bool:
        is_longer = os.fstat(raw.fileno()).st_size > self._raw_size
        return is_longer and self._digest_of_ends(raw) == self._ends

    def _digest_of_ends(self, raw: BinaryIO) -> int:
        digest, length = 0, min(_HEAD, self._raw_size)
        for start in (0, self._raw_size - length):
            raw.seek(start)
            digest = zlib.crc32(raw.read(length), digest)
        return digest

    def _open_raw(self) -> BinaryIO:
        try:
            if stat.S_ISREG(self.path.stat().st_mode):
                return self.path.open("rb")
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"It cannot be read: {reason}. Check the path.") from None
        raise InputError("It is not a plain file. Name the files themselves.")

    @contextmanager
    def open(self, *, may_grow: bool = False) -> Iterator[BinaryIO]:
        """The unpacked bytes, from the start. A file that changes meanwhile raises an error."""
        if self.is_packed:
            with self._lock:
                self._unpacked = self._unpacked or self._unpack()
                self._unpacked.seek(0)
                yield self._unpacked
            return
        with self._open_raw() as raw:
            self._check_unchanged(raw, may_grow)
            raw.seek(0)
            try:
                yield raw
            except Exception:
                self._check_unchanged(raw, may_grow)
                raise
            self._check_unchanged(raw, may_grow)

    def _check_unchanged(self, raw: BinaryIO, may_grow: bool) -> None:
        if self.has_changed and not (may_grow and self.has_only_grown(raw)):
            raise FileChangedError("It changed while it was being read. Open it again.")

    def head(self) -> bytes:
        """Its first bytes. Only they are unpacked, so one of no known kind fills no disk."""
        if self.is_packed:
            with self._open_raw() as raw, suppress(EOFError, gzip.BadGzipFile, zlib.error):
                head = b""
                for block in _unpacked_blocks(raw):
                    head += block
                    if len(head) >= _HEAD:
                        return head[:_HEAD].removeprefix(codecs.BOM_UTF8)
        with self.open(may_grow=True) as stream:
            return stream.read(_HEAD).removeprefix(codecs.BOM_UTF8)

    def _unpack(self) -> BinaryIO:
        """Into a file with no name, so that any frame can be sought, and nothing is left behind."""
        room = shutil.disk_usage(tempfile.gettempdir()).free - _SPARE_DISK
        with self._open_raw() as raw, ExitStack() as on_failure:
            unpacked = cast(BinaryIO, on_failure.enter_context(tempfile.TemporaryFile()))
            self._check_unchanged(raw, may_grow=False)
            try:
                for block in _unpacked_blocks(raw):
                    if unpacked.tell() + len(block) > room:
                        raise MachineError("The disk has no room to unpack it. Free some space.")
                    unpacked.write(block)
                    progress.report(raw.tell() / max(self._raw_size, 1))
            except EOFError:
                self.is_cut_off = True
            except (gzip.BadGzipFile, zlib.error):
                raise InputError("Its gzip stream is damaged. Copy or write it again.") from None
            on_failure.pop_all()
        self.size = unpacked.tell()
        return unpacked

    def release(self) -> None:
        """Give back the disk that it was unpacked to."""
        with self._lock:
            if self._unpacked:
                self._unpacked.close()
            self._unpacked = None

    def __del__(self) -> None:
        self.release()

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A failure in the block becomes a short error that names this file."""
        try:
            with np.errstate(all="ignore"):  # a file may hold any bits
                yield
        except KinetoscopeError as error:
            if str(error).startswith(f"{self.path}: "):
                raise
            raise type(error)(f"{self.path}: {str(error)[:400]}") from None
        except MemoryError:
            raise MachineError(f"{self.path}: Memory ran out. Save a part of its points.") from None
        except BaseException as error:
            # Libraries fail on a damaged file in any way, and one in Rust by a BaseException.
            if not _is_failure(error):
                raise
            cause = " ".join(str(error).split())[:100] or type(error).__name__
            raise InputError(
                f"{self.path}: It is damaged or cut off ({cause}). Copy or write it again."
            ) from error


def _unpacked_blocks(raw: Any) -> Iterator[bytes]:
    """Out of gzip, and from UTF-16 into UTF-8."""
    raw.seek(0)
    stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == _GZIP_MARK else raw
    blocks = iter(partial(stream.read1, BLOCK), b"")
    if stream.peek(2)[:2] in _UTF16_MARKS:
        return map(str.encode, codecs.iterdecode(blocks, "utf-16", "replace"))
    return blocks


def _is_failure(error: BaseException) -> bool:
    is_panic = type(error).__name__ == "PanicException"
    return is_panic or (isinstance(error, Exception) and not isinstance(error, CancelledError))


def read_records(stream: BinaryIO, dtype: np.dtype[Any], count: int) -> Iterator[Array]:
    """`count` records in blocks, each of which is overwritten by the next."""
    buffer = np.empty(min(count, max(BLOCK // dtype.itemsize, 1)) * dtype.itemsize, "u1")
    done = 0
    while done < count:
        block = buffer[: (count - done) * dtype.itemsize]
        if (got := cast(io.BufferedIOBase, stream).readinto(block.data)) < len(block):
            raise cut_off(count, done + got // dtype.itemsize)
        done += len(block) // dtype.itemsize
        yield np.frombuffer(block, dtype)
