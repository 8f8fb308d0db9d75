"""How the user has moved the camera away from the scene's own view."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from viewer.base.errors import InputError, quoted
from viewer.base.values import bounded, choose, parse_number

ZOOM_RANGE = (0.01, 1_000_000)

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
        names = [each.name for each in fields(self)]
        named = {choose(name, names, "camera key"): value for name, value in table.items()}
        checked = {
            name: bounded(name, value, parse_number, *_RANGES.get(name, (-1e30, 1e30)))
            for name, value in named.items()
        }
        return replace(self, **checked)

    def with_text(self, text: str) -> "Viewpoint":
        """From text such as yaw=30,pitch=10,zoom=2."""
        pairs = [part.partition("=") for part in text.split(",") if part.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise InputError(f"--camera cannot be {quoted(text)}. Write yaw=30,pitch=10,zoom=2.")
        return self.with_table({name: value for name, _, value in pairs})

    def table(self) -> dict[str, float]:
        """What differs from the scene's own view."""
        return dict(sorted(asdict(self).items() - asdict(Viewpoint()).items()))
