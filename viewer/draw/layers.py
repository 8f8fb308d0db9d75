"""The plain data inside a Picture: what scenes hand to the renderer.

A layer's positions are float32 offsets from its `origin`, so they are as exact on a survey grid as
they are near zero. `Shapes`, `Triangles`, `Chains` and `Photo` are flat. `Rods` and `Mesh` are in
the three-dimensional world, and no layer depends on where that is seen from.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.buffers import Snapshot
from viewer.draw.clouds import Cloud, Look, Method
from viewer.draw.palette import Colour

Align = Literal["left", "centre", "right"]
Point = tuple[float, float]
Position = tuple[float, float, float]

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
ROD = np.dtype([("start", "f4", 3), ("end", "f4", 3), *SHAPE.descr[2:]])
INSTANCE = np.dtype([("axes", "f4", (3, 3)), ("place", "f4", 3), ("colour", "f4", 4)])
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
class Rods:
    """ROD rows, drawn by one call. A ball is a rod of no length."""

    origin: Position
    rows: Array
    is_opaque: bool


@dataclass(frozen=True, eq=False)
class Mesh:
    """Instances of one set of triangles."""

    origin: Position
    vertices: Array  # (n, 3) float32
    normals: Array | None  # the same; with none, each face is flat
    colours: Array | None  # (n, 4) float32, which multiply each instance's
    faces: Array | None  # (faces, 3) uint32; with none, every three vertices are one
    instances: Array  # INSTANCE rows: a vertex goes to vertex @ axes + place
    bounds: Array  # (2, 3): the low and high corners of a box round them all, in the world
    is_lit: bool
    is_opaque: bool

    @property
    def face_count(self) -> int:
        return len(self.vertices) // 3 if self.faces is None else len(self.faces)


class Plan(NamedTuple):
    """How much of a layer of particles the window has time for."""

    strides: tuple[int, ...]  # for each cloud: one particle in this many is drawn at first
    step: int  # particles that each frame adds, once the camera rests
    is_still: bool  # whether the last frame had the same particles


@dataclass(frozen=True, eq=False)
class Particles:
    """Clouds that were drawn one after another with one look, and so mix as one."""

    clouds: tuple[Cloud, ...]
    look: Look
    method: Method
    has_depth: bool  # whether they share the depth of an Orbit view, or keep the order of the calls
    plan: Plan | None = None  # with none, all are drawn in every frame

    def version(self, snapshot: Snapshot) -> Hashable | None:
        """Of all its arrays together, or None if any of them may have changed."""
        versions = tuple(cloud.version(snapshot) for cloud in self.clouds)
        return versions if all(versions) else None

    @property
    def is_sampled(self) -> bool:
        return self.plan is not None and max(self.plan.strides) > 1

    @property
    def is_opaque(self) -> bool:
        return self.look == "solid"


WorldLayer = Rods | Mesh | Particles
Layer = Shapes | Triangles | Chains | Photo | WorldLayer


def has_depth(layer: Layer) -> bool:
    return layer.has_depth if isinstance(layer, Particles) else isinstance(layer, Rods | Mesh)


@dataclass(frozen=True)
class Label:
    position: Point | Position  # of the middle of the line's height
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
