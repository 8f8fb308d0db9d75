"""The road, as seen from above the rig: x is measured from the rig, and y from the middle lane."""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.palette import faded, mix
from viewer.draw.picture import Picture
from viewer.scenes.vehicles.painting import Working, paint_rig
from viewer.vehicles.model.rig import Rig, Trailer

LANE = 3.65  # metres
LEFT_EDGE, RIGHT_EDGE = 1.5 * LANE + 0.6, -1.5 * LANE - 1.9  # of the asphalt
LORRY_LENGTH = 16.5

_LAMPS = 36.0  # metres apart
_FIELD = 22.0  # metres across which the grass repeats
_SHUTTER = 1 / 60  # seconds over which small things are smeared, so that they stream and not flick
_MOST_REPEATS = 200  # of anything along the road, however far the view is zoomed out
_VERGE = mix(palette.NIGHT, palette.GRASS, 0.42)
_PAINT = mix(palette.ASPHALT, palette.ROAD_PAINT, 0.62)
_SIDES = np.c_[[1, -1]]  # left and right, as a column
_STUDS = np.array(
    [[palette.VEHICLES], [palette.BRAKE_LAMP], [palette.HEADLAMP], [palette.HEADLAMP]]
)
_LORRY = Rig(
    3.8,
    trailers=[Trailer(-0.6, 7.75, width=2.55, rear_overhang=4.15, body_front=9.3)],
    width=2.55,
    front_overhang=1.4,
    look="tractor",
)


def draw_road(picture: Picture, travelled: float, speed: float) -> None:
    left, bottom, right, top = picture.visible
    picture.background(palette.ASPHALT)
    verges = np.c_[[LEFT_EDGE, RIGHT_EDGE], [max(top, LEFT_EDGE), min(bottom, RIGHT_EDGE)]]
    corners = _at(np.array([left, right, right, left]), verges[:, [0, 0, 1, 1]])
    picture.triangles(corners[:, [(0, 1, 2), (0, 2, 3)]], _VERGE)
    edges = np.c_[[LEFT_EDGE, RIGHT_EDGE], 1.5 * LANE * _SIDES]
    colours = np.array([palette.ROOF, _PAINT])
    picture.segments(_at(left, edges), _at(right, edges), (0.05, 0.07), colours)

    lamps, _ = _repeats(picture, travelled + 2, _LAMPS)
    picture.discs(_at(lamps, LANE), 4.0, faded(palette.VEHICLES, 0.08), softness=4.0)

    smear = speed * _SHUTTER
    xs, luck = _repeats(picture, travelled, 0.45)
    grain = faded(palette.ROAD_PAINT, 0.03 + 0.05 * luck[1])
    _streaks(picture, xs, RIGHT_EDGE + (LEFT_EDGE - RIGHT_EDGE) * luck[0], 3 * smear, 0.022, grain)
    ys = bottom + (_FIELD * luck[1:] - bottom) % _FIELD
    on_grass = (ys > LEFT_EDGE + 0.1) | (ys < RIGHT_EDGE - 0.1)
    rows, tufts = np.nonzero(on_grass)
    blades = faded(palette.LEAVES, 0.15 + 0.3 * luck[0, tufts])
    _streaks(picture, xs[tufts], ys[rows, tufts], 2 * smear + 0.1, 0.035, blades)

    xs, _ = _repeats(picture, travelled, 9.0)
    dashes = LANE / 2 * _SIDES
    picture.segments(_at(xs, dashes), _at(xs + 3, dashes), 0.07, _PAINT, roundness=0.2)
    studs = np.c_[[1.5 * LANE + 0.25, -1.5 * LANE - 0.25, LANE / 2, -LANE / 2]]
    picture.discs(_at(xs + 6, studs[:2]), 0.2, faded(_STUDS[:2], 0.25), softness=0.2)
    _streaks(picture, xs + 6, studs, smear / 3, 0.05, faded(_STUDS, 0.8))


def draw_overhead(picture: Picture, travelled: float) -> None:
    """Trees and lamps, which cover whatever is beneath them."""
    xs, luck = _repeats(picture, travelled, 3.4)
    for edge, side, (size, back, turn) in ((LEFT_EDGE, 1, luck), (RIGHT_EDGE, -1, luck[::-1])):
        radii = (0.9 + 1.1 * size)[:, np.newaxis]
        trunks = (xs + 2 * turn + 1j * (edge + side * (2.3 + 2.2 * back)))[:, np.newaxis]
        for count, reach, light in ((7, 0.58, 0.3), (4, 0.28, 0.5)):
            bearings = math.tau * (turn[:, np.newaxis] + np.arange(count) / count)
            boughs = trunks + reach * radii * np.exp(1j * bearings)
            colour = mix(palette.NIGHT, palette.LEAVES, light + 0.1 * back[:, np.newaxis])
            picture.discs(_at(boughs.real, boughs.imag), 0.42 * radii, colour, gloss=0.12)
    lamps, _ = _repeats(picture, travelled + 2, _LAMPS)
    foot, head = _at(lamps, LEFT_EDGE + 0.7), _at(lamps, LEFT_EDGE - 1.2)
    picture.discs(head, 0.7, faded(palette.VEHICLES, 0.3), softness=0.7)
    picture.segments(foot, head, 0.09, palette.CONCRETE, end_radius=0.05, gloss=0.6)
    picture.boxes(head, (0.3, 0.75), palette.HEADLAMP, corner=0.12)


def draw_lorry(picture: Picture, nose: float, y: float) -> None:
    left, _, right, _ = picture.visible
    if left - 10 < nose < right + LORRY_LENGTH:
        pose = _LORRY.start(position=(nose - _LORRY.wheelbase - _LORRY.front_overhang, y))
        paint_rig(picture, _LORRY, pose, Working(), paint=palette.PARKED_PAINTS[0])


def draw_gust(picture: Picture, through: float, strength: float) -> None:
    """Wisps that cross the view from the left of the road, as a gust goes `through` 0 to 1."""
    if through > 1.5:
        return
    left, bottom, right, top = picture.visible
    across, delay, length = _luck(np.arange(70))
    crossed = (through - 0.45 * delay) / 0.75
    crossed = crossed[:, np.newaxis] - np.outer(0.12 + 0.2 * length, np.linspace(0, 1, 7))
    drift = 0.3 * crossed + 0.025 * np.sin(5 * crossed + 9 * delay[:, np.newaxis])
    xs = left + (right - left) * (1.3 * across[:, np.newaxis] - drift)
    points = _at(xs, top - (top - bottom) * crossed)
    glow = np.sin(math.pi * np.clip(crossed[:, 1:], 0, 1)) * np.linspace(0.5, 0.05, 6)
    picture.path(points, faded(palette.SNOW, min(strength / 10, 1) * glow), width=1.5)


def _repeats(picture: Picture, travelled: float, spacing: float) -> tuple[Array, Array]:
    """Where things that recur along the road are in the view, and three chances for each."""
    left, _, right, _ = picture.visible
    first = math.floor((left + travelled) / spacing) - 2
    count = math.ceil((right - left) / spacing) + 5
    numbers = first + np.arange(count if count <= _MOST_REPEATS else 0)
    return numbers * spacing - travelled, _luck(numbers)


def _luck(numbers: Array) -> Array:
    """(3, n) values from 0 to 1 that look random, and are always the same for a number."""
    return np.outer((0.754878, 0.569840, 0.414214), (numbers % 1009) ** 3) % 1


def _streaks(
    picture: Picture, xs: Array, ys: Array | float, length: float, radius: float, colour: Array
) -> None:
    picture.segments(_at(xs, ys), _at(xs + length, ys), radius, colour)


def _at(xs: Array | float, ys: Array | float) -> Array:
    return np.stack(np.broadcast_arrays(xs, ys), axis=-1)
