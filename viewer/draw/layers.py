"""The plain data inside a Picture: what scenes hand to the renderer.

A layer's positions are float32 offsets from its `origin`, so they are as exact on a survey grid as
they are near zero.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.clouds import Cloud, Look, Method
from viewer.draw.palette import Colour

Align = Literal["left", "centre", "right"]
Point = tuple[float, float]

# One instanced quad: a box around the line from `start` to `end`, tapered and rounded.
SHAPE = np.dtype(
    [
        ("start", "f4", 2),
        ("end", "f4", 2),
        ("radius", "f4"),  # half the width at the start, in world units
        ("end_radius", "f4"),
        ("colour", "f4", 4),
        ("roundness", "f4"),  # the corner's share of the radius, or CUT
        ("softness", "f4"),  # half the width of the blurred edge, in world units
        ("gloss", "f4"),  # 0 is flat, 1 is lit like a rod or a ball
        ("outline", "f4"),  # the width of the stroke in points, or 0 to fill
        ("swell", "f4"),  # points added to both radii
    ]
)
CUT = -1.0  # ends that stop dead, so that the pieces of a translucent line neither gap nor overlap


@dataclass(frozen=True, eq=False)
class Shapes:
    """SHAPE rows, drawn by one call."""

    origin: Point
    rows: Array


@dataclass(frozen=True, eq=False)
class Triangles:
    origin: Point
    corners: Array  # (3 × count, 6) float32: x and y, then the colour


@dataclass(frozen=True, eq=False)
class Chains:
    """Many tapered chains, drawn by one call straight from their joints."""

    origin: Point
    joints: Array  # (chains, segments + 1, 2) float32, base first
    values: Array  # (chains, segments + 1) float32: places on the ramp, from 0 to 1
    radii: tuple[float, float]  # at the base and at the tip, in world units
    ramp: Array  # (colours, 4) float32


@dataclass(frozen=True, eq=False)
class Photo:
    origin: Point  # its centre
    pixels: Array  # (height, width, 3 or 4) uint8, top row first
    size: tuple[float, float]  # world units
    angle: float
    opacity: float


@dataclass(frozen=True, eq=False)
class Particles:
    """Clouds that were drawn one after another with one look, and so mix as one."""

    clouds: tuple[Cloud, ...]
    look: Look
    method: Method


Layer = Shapes | Triangles | Chains | Photo | Particles


@dataclass(frozen=True)
class Label:
    position: tuple[float, float]  # of the middle of the line's height
    text: str
    size: float  # points
    colour: Colour
    align: Align


@dataclass(frozen=True)
class Plot:
    title: str
    series: dict[str, Array]
    logarithmic: bool
    x: Array | None = None  # where each value stands; None spaces them evenly, with no scale
    mark: float | None = None  # an x to rule


@dataclass(frozen=True)
class Gauge:
    title: str
    value: float
    warning: float  # either side of zero
    limit: float
    unit: str
