"""How the user has moved the camera away from the scene's own view."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from viewer.base.errors import InputError, quoted
from viewer.base.values import bounded, choose, parse_number

ZOOM_RANGE = (0.01, 1_000_000)

_KEYS = ("yaw", "pitch", "zoom", "x", "y", "z")
_RANGES = {"yaw": (-1e6, 1e6), "pitch": (-90, 90), "zoom": ZOOM_RANGE}


@dataclass(frozen=True)
class Viewpoint:
    yaw: float | None = None  # degrees, in place of the scene's
    pitch: float | None = None
    zoom: float = 1.0
    x: float = 0.0  # world units that the middle of the view is moved by
    y: float = 0.0
    z: float = 0.0

    def with_table(self, table: dict[str, Any]) -> "Viewpoint":
        named = {choose(name, _KEYS, "camera key"): value for name, value in table.items()}
        checked = {
            name: bounded(name, value, parse_number, *_RANGES.get(name, (-1e30, 1e30)))
            for name, value in named.items()
        }
        return replace(self, **checked)

    def with_radians(self, camera: Mapping[str, Any] | None) -> "Viewpoint":
        """From the `camera` argument of Python's functions, whose angles are in radians."""
        if not isinstance(camera, Mapping | None):
            raise InputError(f'camera takes a dict such as {{"yaw": 0.5}}, not {quoted(camera)}.')
        table = {
            choose(str(name), _KEYS, "camera key"): each for name, each in (camera or {}).items()
        }
        for name, most in (("yaw", 1e4), ("pitch", math.pi / 2)):
            if name in table:
                table[name] = math.degrees(bounded(name, table[name], parse_number, -most, most))
        return self.with_table(table)

    def with_text(self, text: str) -> "Viewpoint":
        """From text such as yaw=30,pitch=10,zoom=2."""
        pairs = [part.partition("=") for part in text.split(",") if part.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise InputError(f"--camera cannot be {quoted(text)}. Write yaw=30,pitch=10,zoom=2.")
        return self.with_table({name: value for name, _, value in pairs})

    def table(self) -> dict[str, float]:
        """What differs from the scene's own view."""
        return dict(sorted(asdict(self).items() - asdict(Viewpoint()).items()))
