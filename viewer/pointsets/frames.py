"""The frames of one or more files, indexed once and then read one at a time."""

import bisect
import itertools
import os
import threading
import warnings
from collections.abc import Iterable
from pathlib import Path

from viewer.base.errors import InputError, quoted
from viewer.pointsets import formats, progress
from viewer.pointsets.arrays import LazyFrames, is_path
from viewer.pointsets.formats.datafile import DataFile, FileChangedError, Index, natural_key
from viewer.pointsets.pointset import PointSet

PathLike = str | os.PathLike[str]


class FileFrames(LazyFrames):
    """A sequence of PointSets. A file that has changed is indexed again before it is read."""

    def __init__(self, paths: Iterable[PathLike], earlier: "FileFrames | None" = None) -> None:
        """What `earlier` learned of the same paths is used again where it still holds."""
        self.paths = sorted(map(Path, paths), key=natural_key)
        self._lock = threading.RLock()
        self._kept: tuple[DataFile, int, PointSet] | None = None  # the frame that was read last
        self._index(earlier._parts if earlier else [])  # noqa: SLF001
        super().__init__(self._firsts[-1], self._read_frame)

    def __repr__(self) -> str:
        return f"<{len(self):,} frames of points, from {self.paths[0].name}>"

    @property
    def notes(self) -> list[str]:
        """What was left out, such as a last frame that is cut off."""
        return [f"{file.path.name}: {index.note}" for file, index in self._parts if index.note]

    @property
    def has_only_grown(self) -> bool:
        """Whether it is one trajectory, to which frames have been added since `earlier`."""
        return len(self._parts) == 1 and self._parts[0][0].is_continued

    def _index(self, known: list[tuple[DataFile, Index]]) -> None:
        earlier = {file.path: (file, index) for file, index in known}
        parts: list[tuple[DataFile, Index]] = []
        covered: set[Path] = set()  # by a frame that is split over several files
        for done, path in enumerate(self.paths):
            if path in covered:
                continue
            file, index = earlier.get(path, (None, None))
            if not (file and index) or any(each.has_changed for each in (file, *index.other_files)):
                file = DataFile(path, file)
                if len(self.paths) == 1:
                    index = formats.index(file)
                else:
                    progress.report(done / len(self.paths))
                    with progress.reporting_to(None):
                        index = formats.index(file)
                    file.release()
            parts.append((file, index))
            covered.update(each.path for each in index.other_files)
        self._parts, self._last_read = parts, parts[0][0]
        self._firsts = [0, *itertools.accumulate(index.frames for _, index in parts)]
        self._count = self._firsts[-1]

    def _read_frame(self, number: int) -> PointSet:
        with self._lock:
            try:
                return self._read_indexed(number)
            except FileChangedError:
                self._index(self._parts)
                if number >= len(self):
                    raise
                return self._read_indexed(number)

    def _read_indexed(self, number: int) -> PointSet:
        part = bisect.bisect_right(self._firsts, number) - 1
        file, index = self._parts[part]
        if file is not self._last_read:
            self._last_read.release()
            self._last_read = file
        if self._kept is None or self._kept[:2] != (file, number) or file.has_changed:
            self._kept = None  # first, so that two are never in memory at once
            with file.blamed():
                self._kept = file, number, index.read(number - self._firsts[part])
        return self._kept[2]


def load_points(paths: PathLike | Iterable[PathLike]) -> FileFrames:
    """The frames in a file, or in several files in natural order. Each is read as it is used.

    A frame has `positions`, (n, 3) in the file's own coordinates; `attributes`, which maps names to
    arrays of n; and `colours`, which is uint8 (n, 3) or None.
    """
    given = list(paths) if isinstance(paths, Iterable) and not is_path(paths) else [paths]
    named = [each for each in given if isinstance(each, str | os.PathLike)]
    if not named or len(named) < len(given):
        raise InputError(f"load_points takes a path or a list of paths, not {quoted(paths)}.")
    frames = FileFrames(named)
    for note in frames.notes:
        warnings.warn(note, stacklevel=2)
    return frames
