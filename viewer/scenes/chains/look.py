"""How a chain is drawn: its rods and pins, its mount, its target and the marks around them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.chains.planar.poses import headings_of
from viewer.draw import palette
from viewer.draw.grids import pairs_of, points_of
from viewer.draw.picture import Align, Picture

TIP_GUIDE = palette.faded(palette.DANGER, 0.5)
JOINT_GUIDE = palette.faded(palette.mix(palette.SNOW, (0.2, 0.4, 1.0, 1.0), 0.5), 0.5)
MOST_MARKED = 40  # joints; marks on more than this run into each other

_SHADOW_FALL = np.array([0.35, -0.55])  # in radii, away from the renderer's lamp
_FINEST = 5.0  # points; a shorter segment is drawn as one with its neighbours
_FAINTEST = 0.051  # opacity
_TIP_SHEEN = 0.35  # of the way from the accent to white
_MOUNT = palette.mix(palette.SURFACE, palette.LINE, 0.8)


def at_most(most: int, count: int) -> slice:
    """An evenly spaced choice from `count` items."""
    return slice(None, None, math.ceil(count / most))


def taper(segments: int, first: float, last: float) -> Array:
    """Radii at both ends of each segment, (n, 2), running evenly from base to tip."""
    radii = np.linspace(first, last, segments + 1)
    return np.column_stack([radii[:-1], radii[1:]])


def untapered(widths: ArrayLike) -> Array:
    """The same for the tutorial's segments, which have one width each."""
    return np.column_stack([widths, widths]) / 2


def draw_chain(
    picture: Picture, joints: Array, radii: Array, accent: ArrayLike = palette.CHAINS
) -> None:
    length = float(np.hypot(*(joints[-1] - joints[-2])))
    stride = int(np.clip(_FINEST * picture.point / length, 1, max(1, len(radii) // 16)))
    if stride > 1:
        joints = np.concatenate([joints[:-1:stride], joints[-1:]])
        radii = radii[::stride]
    draw_rods(picture, joints[:-1], joints[1:], radii, accent)


def draw_rods(
    picture: Picture, starts: Array, ends: Array, radii: Array, accent: ArrayLike = palette.CHAINS
) -> None:
    """Segments that need not be joined. They brighten toward the tip."""
    count = len(starts)
    lengths = np.hypot(*(ends - starts).T)

    # Shadows are the costly part, so short segments share theirs.
    stride = int(np.clip(1.5 * radii.mean() / lengths.mean(), 1, max(1, count // 8)))
    last = np.minimum(np.arange(0, count, stride) + stride, count) - 1
    near, far = radii[::stride, :1], radii[last, 1:]
    picture.segments(
        starts[::stride] + _SHADOW_FALL * near,
        ends[last] + _SHADOW_FALL * far,
        near[:, 0],
        palette.faded(palette.SHADOW, 0.7),
        end_radius=far[:, 0],
        softness=0.55 * near[:, 0],
    )

    colours = rod_colours((np.arange(count) + 1) / count, accent)
    picture.segments(starts, ends, radii[:, 0], colours, end_radius=radii[:, 1], gloss=0.9)

    pins, sizes = np.concatenate([starts, ends[-1:]]), np.append(radii[:, 0], radii[-1, 1])
    sizes = np.minimum(sizes, max(0.75 * lengths.min(), 0.5 * sizes.max()))
    if lengths.min() < 1.2 * sizes.max():  # the pins would run together, so only the ends show
        pins, sizes = pins[[0, -1]], sizes[[0, -1]]
    draw_joint_pins(picture, pins, sizes)


def rod_colours(along: Array, accent: ArrayLike = palette.CHAINS) -> Array:
    """For rods that end at those shares of the way from the base to the tip."""
    deep = palette.mix(palette.mix(accent, (0.15, 0.3, 0.8, 1.0), 0.4), palette.NIGHT, 0.42)
    colours = palette.mix(deep, accent, np.minimum(along / 0.8, 1))
    return palette.mix(colours, palette.TEXT, _TIP_SHEEN * along**4)


def draw_joint_pins(picture: Picture, pins: Array, sizes: Array) -> None:
    picture.discs(pins, 0.5 * sizes, palette.faded(palette.NIGHT, 0.75))
    picture.discs(pins, 0.27 * sizes, palette.TEXT, gloss=1.0)


def draw_claw(picture: Picture, joints: Array, target: Array, size: float) -> None:
    """Two fingers at the tip, which close round something of that radius as they come to it."""
    before, tip = points_of(joints[-2:])
    ahead = size * np.exp(1j * np.angle(tip - before))
    gape = min(abs(tip - complex(*target)) / (3 * size), 1)
    finger = np.array([0, 0.75 + 1.15j, 1.75 + 1.05j, 2.3 + 0.4j])
    finger = finger * np.exp(0.3j * gape) - 1.3 * (1 - gape)  # the wrist draws back to make room
    knuckles = pairs_of(tip + ahead * np.array([finger, finger.conj()]))
    radii = size * np.array([0.27, 0.22, 0.17, 0.07])
    picture.segments(
        knuckles[:, :-1], knuckles[:, 1:], radii[:-1], palette.PANEL, end_radius=radii[1:], gloss=1
    )
    picture.discs(knuckles[:, :-1], 0.45 * radii[:-1], _MOUNT)


def draw_mount(picture: Picture, base: Array, radius: float) -> None:
    """The plate that holds a fixed base, for a first segment of that radius."""
    size = 1.7 * radius
    picture.discs(base + _SHADOW_FALL * radius, size, palette.SHADOW, softness=0.6 * radius)
    picture.discs(base, size, _MOUNT, gloss=0.5)
    picture.discs(
        base + 0.8 * size * _circle(np.arange(8) * np.pi / 4), 0.055 * size, palette.MUTED
    )


def draw_plinth(picture: Picture, base: Array) -> None:
    """The block that holds a base just above the floor."""
    x, height = base
    picture.boxes((x, 0.6 * height), (36, 1.2 * height), _MOUNT, corner=5, gloss=0.5)
    picture.boxes((x, 3), (76, 6), palette.LINE, corner=2, gloss=0.5)
    picture.discs([(x - 29, 3), (x + 29, 3)], 1.1, palette.MUTED)


def draw_target(picture: Picture, target: Array, *, reached: bool, size: float = 9.0) -> None:
    colour = palette.TEXT if reached else palette.WARNING
    picture.discs(target, 1.2 * size, palette.faded(colour, 0.1), softness=size)
    picture.discs(target, size, palette.faded(colour, 0.9), outline=1.5)
    ticks = size * _circle(np.arange(4) * np.pi / 2)
    picture.lines(target + ticks, target + 1.5 * ticks, palette.faded(colour, 0.9))


def draw_label(
    picture: Picture, place: ArrayLike, text: str, height: float, colour: ArrayLike, align: Align
) -> None:
    """Text that is sized in the stage's px, so that it keeps its place in a window of any size."""
    size = float(np.clip(round(height / picture.point), 6, 96))
    picture.text(place, text, colour=colour, size=size, align=align)


def draw_trail(picture: Picture, trail: Array, colour: ArrayLike, *, width: float = 2.5) -> None:
    """Recent places, oldest first, as a line that thins and fades with age."""
    youth = np.linspace(0, 1, trail.shape[-2] - 1)
    colours, widths = palette.faded(colour, 0.55 * youth**1.5), width * (0.3 + 0.7 * youth)
    # Faint lines that lay on one spot would be drawn in sixteen bits, at three times the cost.
    colours[:, 3] *= colours[:, 3] >= _FAINTEST
    picture.path(trail, colours, width=widths)


def draw_arcs(
    picture: Picture,
    centres: ArrayLike,
    radius: ArrayLike,
    first: float | Array,
    last: float | Array,
    colour: ArrayLike,
    *,
    width: ArrayLike = 1.5,
    pieces: int = 32,
) -> None:
    """Arcs from one heading to another. A ring made this way shades none of its inside."""
    rim = _circle(np.linspace(first, last, pieces + 1, axis=-1))
    rim = rim * np.asarray(radius)[..., np.newaxis, np.newaxis]
    picture.path(np.asarray(centres)[..., np.newaxis, :] + rim, colour, width=width)


def draw_ring(picture: Picture, centre: Array, radius: float, colour: ArrayLike) -> None:
    draw_arcs(picture, centre, radius, 0, 2 * np.pi, colour, width=1, pieces=96)


def draw_limits(picture: Picture, joints: Array, angles: Array, limits: Array) -> None:
    """Each joint's range as a fan, which turns amber while the joint is against one end."""
    length = np.hypot(*(joints[1] - joints[0]))
    radius = np.clip(0.72 * length, 13, 45)
    shown = slice(None, None, int(np.ceil(16 / length) if length > 8 else 30 / length))
    zeros = headings_of(joints) - angles
    draw_fans(picture, joints[:-1][shown], zeros[shown], angles[shown], limits[shown], radius)


def draw_fans(
    picture: Picture, pivots: Array, zeros: Array, angles: Array, limits: Array, radius: float
) -> None:
    """The same for any joints. `zeros` are the headings that their angles are measured from."""
    fans = zeros[:, np.newaxis] + limits
    pressed = np.abs(limits - angles[:, np.newaxis]).min(axis=1) < 0.01
    colours = palette.faded(palette.TEXT, 0.55) * np.ones((len(fans), 1))
    colours[pressed] = palette.WARNING
    hubs = pivots[:, np.newaxis]
    widest = np.clip(np.nan_to_num(np.ptp(limits, axis=1)).max(initial=0), 1, 2 * np.pi)
    corners = 2 + int(widest * np.sqrt(2 * radius))  # so that a chord sags by a sixteenth of a px
    rims = hubs + radius * _circle(np.linspace(fans[:, 0], fans[:, 1], corners, axis=-1))
    slices = np.stack(np.broadcast_arrays(hubs, rims[:, :-1], rims[:, 1:]), axis=-2)
    picture.triangles(slices, palette.faded(palette.TEXT, 0.11))
    picture.path(rims, colours[:, np.newaxis])
    picture.lines(hubs, rims[:, [0, -1]], palette.faded(colours[:, np.newaxis], 0.45), width=1)


def draw_guides(picture: Picture, joints: Array, target: Array) -> None:
    """The tutorial's lines from the target: red to the tip, and blue to the joints before it."""
    picture.lines(target, joints[-2:0:-1][at_most(MOST_MARKED, len(joints))], JOINT_GUIDE, width=1)
    picture.lines(target, joints[-1], TIP_GUIDE, width=1)


def _circle(headings: Array) -> Array:
    return np.stack([np.cos(headings), np.sin(headings)], axis=-1)
