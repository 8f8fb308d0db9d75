"""What a scene returns from `view` to be seen in three dimensions."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.errors import InputError, quoted
from viewer.base.values import bounded, choose, parse_count, parse_number


@dataclass(frozen=True)
class Orbit:
    """A camera that keeps a ball in view. Angles are in radians.

    At `yaw` and `pitch` 0 the eye is on +z, or with `up="z"` on −y. Yaw moves it toward +x, and
    pitch moves it up.
    `field_of_view` spans the frame's shorter side, and 0 takes the perspective away.
    """

    centre: ArrayLike = (0.0, 0.0, 0.0)
    radius: float = 1.0
    _: KW_ONLY
    up: Literal["y", "z"] = "y"
    yaw: float = 0.0
    pitch: float = 0.0
    field_of_view: float = 0.5
    focus: float | None = None  # the depth that is sharp, in radii toward the eye; None is 0
    blur: float = 0.0  # 1 spreads a point that is a radius out of focus over about 4% of a radius
    margin: float = 0.0  # radii that are left clear round the ball
    height: float = 1.0  # the share of the ball's height that is kept in view, for low, wide things
    turns: bool = True  # whether the user may move the eye round it
    levels: int = 0  # if not 0, blur and dimming go in this many steps of depth

    def __post_init__(self) -> None:
        try:
            x, y, z = map(parse_number, np.asarray(self.centre).tolist())
        except (TypeError, ValueError):
            raise InputError(f"centre takes x, y and z, not {quoted(self.centre)}.") from None
        object.__setattr__(self, "centre", (x, y, z))
        if self.up not in ("y", "z"):
            object.__setattr__(self, "up", choose(str(self.up), ("y", "z"), "up axis"))
        ranges = {
            "radius": (1e-30, 1e30),
            "yaw": (-1e9, 1e9),
            "pitch": (-1e9, 1e9),
            "field_of_view": (0, 3.1),
            "focus": (-1000, 1000),
            "blur": (0, 1000),
            "height": (0.01, 1),
            "margin": (0, 1000),
        }
        for name, (low, high) in ranges.items():
            if (value := getattr(self, name)) is not None or name != "focus":
                number = np.asarray(value).tolist()  # it may be an entry of the state
                object.__setattr__(self, name, bounded(name, number, parse_number, low, high))
        object.__setattr__(self, "levels", bounded("levels", self.levels, parse_count, 0, 1000))


def distance_of(orbit: Orbit) -> float:
    """From the eye to the centre, before any zoom."""
    framed = orbit.radius * (1 + orbit.margin)
    return framed / math.sin(orbit.field_of_view / 2) if orbit.field_of_view else math.inf
