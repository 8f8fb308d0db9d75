"""A scene made for an array of points, so that data can be seen with no scene written."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.draw.clouds import as_positions
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture, Rectangle
from viewer.runtime.recording import Recording
from viewer.scene.controls import Controls
from viewer.scene.scene import State
from viewer.scene.settings import setting
from viewer.scene.source import DataScene, Description

_RAMP = ("#5f7bff", "#4fc3f0", "#4fd6c0", "#c8ec8c", "#ffd166")
_MOVING = {2: (("Drag", "pan"), ("Wheel", "zoom")), 3: (("Drag", "orbit"), ("Wheel", "fly in"))}
_SAMPLES = 200_000  # points that the framing and the exposure are judged by
_FRAMES_SAMPLED = 16
_STRAY = 20  # a few points that would make the view this many times wider are left outside it
_SIZES = (2.5, 12.0)  # points across, for a dense cloud and for a sparse one
_BRIGHT = 2.2  # the optical depth that the densest parts are exposed to
_REST = 10  # ticks that a film's last frame stays before it begins again


@dataclass(frozen=True)
class _Extent:
    low: Array
    high: Array
    radius: float  # about the middle of those
    usual_density: float  # points to a square world unit, seen from the front
    high_density: float


@dataclass(frozen=True, eq=False)
class Cloud:
    name: str
    frames: Array  # (frames, n, 2 or 3), perhaps mapped from a file
    extent: _Extent


class Points(DataScene[Cloud]):
    """Your points, framed and exposed."""

    class Settings:
        points: int | None = setting(None, low=1, help="How many are drawn. Auto is all.")
        size: float | None = setting(
            None, low=0.5, high=100, unit="pt", help="Of a point. Auto follows their spacing."
        )
        exposure: float = setting(1.0, low=0.01, high=100, unit="×", help="How bright they look.")
        look: Literal["soft", "glow", "solid", "flake"] = setting(
            "soft", key="L", help="Translucent, glowing, solid, or as crystals."
        )
        colour: Literal["z", "y", "x", "none"] = setting(
            "z", key="K", help="The axis that colours them."
        )
        draw: Literal["auto", "sprites", "compute", "haze"] = setting(
            "auto",
            key="M",
            stress=("sprites", "compute", "haze"),
            help="Point sprites, or haze that is added up on the processor.",
        )

    settings: Settings
    count_setting = "points"
    count_doubles = True
    uses_pointer = False
    rate = 30

    @classmethod
    def describe(cls, data: Cloud) -> Description:
        frames, count, axes = data.frames.shape
        summary = f"{count:,} points in {frames:,} frames" if frames > 1 else f"{count:,} points"
        hints = (*_MOVING[axes], ("L", "look"), ("K", "colour"))
        return Description(data.name, summary, hints, highest={"points": max(count, 1)})

    def start(self) -> State:
        return {"frame": np.array(0)}

    def advance(self, state: State, controls: Controls) -> None:
        count = len(self.data.frames)
        state["frame"][...] = min((self.tick + 1) % (count + _REST), count - 1)

    def view(self, state: State) -> Rectangle | Orbit:
        low, high, radius = self.data.extent.low, self.data.extent.high, self.data.extent.radius
        if len(low) == 3:
            return Orbit((low + high) / 2, radius, margin=0.06)
        left, bottom, right, top = (*low - 0.08 * radius, *high + 0.08 * radius)
        return left, bottom, right, top

    def draw(self, state: State, picture: Picture) -> None:
        settings, extent, points = self.settings, self.data.extent, self.data.frames[state["frame"]]
        count = max(1, min(settings.points or len(points), len(points)))
        share = count / max(len(points), 1)
        spacing = (share * extent.usual_density) ** -0.5 / picture.point
        size = settings.size or max(_SIZES[0], min(0.7 * spacing, _SIZES[1]))
        picture.in_use(size=round(size, 1), points=count)
        cover = share * extent.high_density * math.pi / 8 * (size * picture.point) ** 2
        depth = math.inf if settings.look == "solid" else settings.exposure * _BRIGHT / cover
        axis = "xyz".find(settings.colour)
        is_ramp = 0 <= axis < points.shape[1] and extent.low[axis] < extent.high[axis]
        span = (extent.low[axis], extent.high[axis]) if is_ramp else (0.0, 1.0)
        for part, stride in _thinned(points, count):
            colour, values = (_RAMP, part[:, axis]) if is_ramp else (_RAMP[1:2], None)
            style = (-math.expm1(-depth * stride * share), settings.look, settings.draw)
            picture.particles(part, size * picture.point, colour, values, *style, span=span)


def _thinned(points: Array, count: int) -> list[tuple[Array, int]]:
    """`count` points from first to last, uncopied: a run at one stride, and one at the next."""
    stride, sparser = divmod(len(points), count)
    cut = (count - sparser) * stride
    runs = ((points[:cut], stride), (points[cut:], stride + 1))
    return [(run[::each], each) for run, each in runs if len(run)]


def recording_of(data: object, name: str = "points") -> Recording:
    """The run of a scene for (n, 2) or (n, 3) points, or for frames of them."""
    array = as_positions(data, film=True)
    frames = array if array.ndim == 3 else array[np.newaxis]
    frames = frames if len(frames) else np.empty((1, 0, array.shape[-1]))
    cloud = Cloud(name, frames, _extent_of(frames))
    return Recording(Points, ticks=len(frames) if len(frames) > 1 else None, data=cloud)


def open_points(path: Path) -> Recording:
    """The file is mapped, not read, so it may be larger than the memory."""
    try:
        data = np.lib.format.open_memmap(path, "r")  # which refuses to unpickle
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except Exception as error:  # a damaged header can fail to parse in any way
        raise InputError(
            f"{path} is not a whole array of numbers ({error}). Write it with numpy.save."
        ) from None
    try:
        return recording_of(data, path.stem)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _extent_of(frames: Array) -> _Extent:
    count, axes = frames.shape[1:]
    chosen = np.unique(np.linspace(0, len(frames) - 1, _FRAMES_SAMPLED).astype(int))
    stride = count * len(chosen) // _SAMPLES | 1
    sample = np.concatenate([frames[frame, ::stride] for frame in chosen], dtype=float)
    sample = sample[(np.abs(sample) < 1e25).all(axis=1)]
    if not len(sample):
        return _Extent(np.zeros(axes), np.zeros(axes), 1.0, 1.0, 1.0)
    low, high = np.percentile(sample, (1, 99), axis=0, method="nearest")
    reach = _STRAY * (high - low).max() or np.inf
    sample = sample[((sample >= low - reach) & (sample <= high + reach)).all(axis=1)]
    low, high = sample.min(axis=0), sample.max(axis=0)
    offsets = sample - (low + high) / 2
    radius = float(np.linalg.norm(offsets, axis=1).max())
    radius = radius if radius > 1e-20 else max(1.0, 1e-6 * np.abs(low).max())

    cells = max(4, min(int(math.sqrt(len(sample) / 8)), 200))
    counts = np.histogramdd(offsets[:, :2], cells, [(-radius, radius)] * 2)[0]
    densities = counts[counts > 0] * stride / len(chosen) / (2 * radius / cells) ** 2
    usual, dense = np.percentile(densities, (50, 92))
    return _Extent(low, high, radius, usual, dense)
