"""From paths or data in memory to a scene of points."""

import glob
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from viewer.base.errors import InputError
from viewer.pointsets.arrays import as_frames, is_path
from viewer.pointsets.formats.datafile import natural_key
from viewer.pointsets.frames import FileFrames, PathLike
from viewer.pointsets.pointset import PointSet
from viewer.pointsets.sources import BackgroundSource, FileSource, PointSource
from viewer.runtime.recording import Recording
from viewer.scenes.points.scene import Points


def points(data: Any, attributes: Mapping[str, Any] | None = None, **settings: Any) -> Points:
    """A scene of points, for `show`, `render`, `film` and `measure`.

    `data` is a path, an array, a structured array, a mapping or a data frame of columns, or a list
    of those as frames. `attributes` adds named arrays. The keywords are the scene's settings.
    """
    if np.ndim(settings.get("colour", "")):
        raise InputError(
            'colour names a colour or an attribute. Give values as attributes={"v": v}, colour="v".'
        )
    ramp = settings.get("ramp")
    if isinstance(ramp, list | tuple):
        settings["ramp"] = ",".join(map(str, ramp))
    return Points(source_of(data, attributes), **settings)


def source_of(data: Any, attributes: Mapping[str, Any] | None = None) -> PointSource:
    if isinstance(data, PointSource):
        return data
    listed = list(data) if isinstance(data, list | tuple) and len(data) else [data]
    if attributes is None and all(map(is_path, listed)):
        return _file_source(listed, FileSource)
    if attributes is None and isinstance(data, FileFrames):
        return _file_source(data.paths, FileSource)
    if all(map(is_path, listed)):
        data = FileFrames(_expanded(listed))
    elif any(map(is_path, listed)):
        data = [_only_frame(each) if is_path(each) else each for each in listed]
    return PointSource("points", as_frames(data, attributes))


def _only_frame(path: PathLike) -> PointSet:
    frames = FileFrames([path])
    if len(frames) > 1:
        raise InputError(f"{path} has frames of its own, so it cannot be one among arrays.")
    return frames[0]


def recording_of(data: Any) -> Recording:
    """The run of a scene for whatever `points` takes. It lasts as long as there are frames."""
    source = source_of(data)
    is_film = len(source.latest) > 1 and not (
        source.is_live or isinstance(source, BackgroundSource)
    )
    return Recording(Points, ticks=len(source.latest) if is_film else None, data=source)


def open_points(paths: Iterable[PathLike], *, in_background: bool = False) -> Recording:
    """A window opens them `in_background`, and shows what has been read until all has."""
    return recording_of(_file_source(paths, BackgroundSource if in_background else FileSource))


def _file_source(paths: Iterable[PathLike], kind: type[FileSource]) -> FileSource:
    files = _expanded(paths)
    source = kind(Path(files[0].name.removesuffix(".gz")).stem, files)
    if isinstance(source.frames, FileFrames):
        for note in (*source.frames.notes[:5], *source.latest.typical.notes):
            warnings.warn(note, stacklevel=4)
    return source


def _expanded(paths: Iterable[PathLike]) -> list[Path]:
    """In natural order. A name that no file has may be a pattern, such as dump.*.gz."""
    names = [os.fspath(path) for path in paths]
    found = [[name] if os.path.lexists(name) else glob.glob(name) or [name] for name in names]  # noqa: PTH207
    return sorted((Path(name) for each in found for name in each), key=natural_key)
