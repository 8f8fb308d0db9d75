"""The seconds that a unit of work takes on this machine, measured when it is first needed.

A rate is the slope between two drawings of a *probe*, one small and one large enough to time. Rates
are kept in the user's cache, so `auto` makes the same choice from one run to the next.
"""

import hashlib
import importlib.metadata
import json
import math
import platform
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs

from viewer.base.arrays import Array
from viewer.base.errors import KinetoscopeError
from viewer.base.files import write_text
from viewer.base.threads import thread_count
from viewer.draw.camera import Camera
from viewer.draw.clouds import Look, Method
from viewer.draw.frame import Frame, freeze
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture
from viewer.gl.estimates import Work

PROBE_SIZE = (640, 480)  # pixels; the smallest for which haze has the cells of a large picture

_MEASURABLE = 0.004  # seconds more that the large drawing must take
_RAMP = ("#ff0000", "#0000ff")


class StillMeasuringError(Exception):
    """The time that this frame had for measuring has run out. Ask again in the next."""


class _Probe(NamedTuple):
    paint: Callable[[Picture, Array], object]  # given so many points in the view
    fewest: int  # points, for the small drawing
    most: int
    trivial: float = 0.0  # units that no machine takes long over


def _particles(
    method: Method, look: Look, size: float, *, moving: bool = False, away: float = 0
) -> Any:
    """`size` is in pixels."""

    def paint(picture: Picture, points: Array) -> None:
        points = points + np.float32(away) if moving or away else points
        points.flags.writeable = moving
        style: dict[str, Any] = {"opacity": 1 if look == "solid" else 0.1, "look": look}
        picture.particles(points, size * picture.point, _RAMP, points[:, 0], draw=method, **style)

    return paint


def _discs(axes: int, size: float, picture: Picture, points: Array) -> None:
    picture.discs(points[:, :axes], size * picture.point / 2, "#ffffff")


def _boxes(size: float, picture: Picture, points: Array) -> None:
    picture.boxes(points, size * picture.point, "#ffffff")


def _layers(picture: Picture, points: Array) -> None:
    for point in points:
        picture.triangles([point[:2]] * 3, "#ffffff")


def _clouds(picture: Picture, points: Array) -> None:
    for point in points:
        picture.particles([point], picture.point, "#ffffff", draw="sprites")


def _labels(picture: Picture, points: Array) -> None:
    for number, point in enumerate(points):
        picture.text(point[:2], str(number), size=8)


def _photo(picture: Picture, points: Array) -> None:
    picture.image(np.zeros((len(points) // 256, 256, 3), "u1"), (0, 0), (0.01, 0.01))


_MILLIONS = 2**22
_PROBES = {
    "layer": _Probe(_layers, 1, 256, 2000),
    "cloud": _Probe(_clouds, 1, 64, 100),
    "label": _Probe(_labels, 300, 600, 500),  # more than the text pass remembers
    "texel": _Probe(_photo, 256, _MILLIONS, 5e6),
    "byte": _Probe(_particles("sprites", "soft", 1, moving=True, away=99), 1, _MILLIONS, 5e7),
    "shape": _Probe(partial(_discs, 2, 1), 1, 2**18, 1e5),
    "shape pixel": _Probe(partial(_discs, 2, 100), 16, 2**14, 3e7),
    "rod": _Probe(partial(_discs, 3, 1), 1, 2**18, 3e4),
    "rod pixel": _Probe(partial(_discs, 3, 100), 16, 2**14, 5e6),
    "face": _Probe(partial(_boxes, 1), 64, 2**18, 1e5),
    "face pixel": _Probe(partial(_boxes, 100), 32, 2**13, 1e7),
    "call": _Probe(_particles("each", "soft", 1), 64, 2**14, 1e4),
    "sprite": _Probe(_particles("sprites", "soft", 1), 2048, _MILLIONS, 1e5),
    "culled": _Probe(_particles("sprites", "soft", 0), 2048, _MILLIONS, 1e6),
    "sprite pixel": _Probe(_particles("sprites", "soft", 60), 64, 2**16, 2e7),
    "crystal pixel": _Probe(_particles("sprites", "flake", 60), 16, 2**16, 1e7),
    "sprites screen": _Probe(_particles("sprites", "solid", 1), 0, 64),
    "computed": _Probe(_particles("compute", "soft", 0), 2048, _MILLIONS),
    "tap": _Probe(_particles("compute", "soft", 5), 2048, _MILLIONS),
    "compute screen": _Probe(_particles("compute", "soft", 1), 0, 64),
    "binned": _Probe(_particles("haze", "soft", 1), 2**17, _MILLIONS),
    "haze screen": _Probe(_particles("haze", "soft", 1), 0, 64),
    "deferred": _Probe(_particles("haze", "solid", 2), 2**19, _MILLIONS),
    "splat pixel": _Probe(_particles("haze", "solid", 5), 2**15, 200_000),
    "solid haze screen": _Probe(_particles("haze", "solid", 1), 0, 64),
}


def triviality(work: Work) -> float:
    """Under 1 for work that needs no measuring, because no machine takes long over it."""
    return sum(amount / (_PROBES[unit].trivial or 1e-9) for unit, amount in work.items())


class Costs:
    """`time_frame` draws a frame of PROBE_SIZE, and returns its seconds and its work."""

    def __init__(self, driver: str, time_frame: Callable[[Frame], tuple[float, Work]]) -> None:
        self._driver, self._time_frame = driver, time_frame
        self.deadline = math.inf  # by time.monotonic, after which no measuring begins

    def seconds(self, work: Work) -> float:
        return sum(amount * self._rate(unit) for unit, amount in work.items() if amount)

    @cached_property
    def rates(self) -> dict[str, float]:
        """Seconds for each unit that has been measured so far."""
        with suppress(OSError, ValueError, TypeError, AttributeError):  # none yet, or damaged
            kept = json.loads(self._file.read_text(encoding="utf-8"))
            return {unit: float(rate) for unit, rate in kept.items() if 0 < rate < 1}
        return {}

    @cached_property
    def _file(self) -> Path:
        release = importlib.metadata.version("kinetoscope")
        machine = f"{self._driver} {platform.node()} {thread_count()} {release}"
        name = hashlib.sha256(machine.encode()).hexdigest()[:16]
        return platformdirs.user_cache_path("kinetoscope", appauthor=False) / f"costs-{name}.json"

    def _rate(self, unit: str) -> float:
        if unit not in self.rates:
            if time.monotonic() > self.deadline:
                raise StillMeasuringError
            self.rates[unit] = self._measure(unit)
            with suppress(OSError, KinetoscopeError):  # with no cache, the next run measures again
                self._file.parent.mkdir(parents=True, exist_ok=True)
                write_text(self._file, json.dumps(self.rates, indent=2))
        return self.rates[unit]

    def _measure(self, unit: str) -> float:
        probe = _PROBES[unit]
        count, (small, little) = probe.fewest, self._time(unit, probe.fewest)
        while True:
            count = min(4 * count, probe.most) if count else probe.most
            large, much = self._time(unit, count)
            if large - small > max(_MEASURABLE, small) or count == probe.most:
                # Noise can hide the slope, which is then taken as a tenth of the whole.
                return max(large - small, large / 10) / (much - little)

    def _time(self, unit: str, count: int) -> tuple[float, float]:
        """The seconds and the units of a probe with `count` points."""
        points = np.random.default_rng(0).random((count, 3), "f4") * np.array((2.4, 1.8, 1), "f4")
        points -= np.array((1.2, 0.9, 0.5), "f4")
        points.flags.writeable = False
        camera = Camera(Orbit(field_of_view=0), (0, 0, *PROBE_SIZE))
        picture = camera.blank_picture()
        _PROBES[unit].paint(picture, points)
        seconds, work = self._time_frame(freeze(picture, camera))
        return seconds, work.get(unit, 0.0)
