"""The snake of `drag`, and the garden of raked sand that it crosses."""

from functools import cache, lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import pairs_of, points_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.chains import look, soft_bodies, stage

_SAND, _RIDGE = from_text("#151d33"), from_text("#33426a")
_MOSS, _STONE = mix(palette.GRASS, palette.LEAVES, 0.4), from_text("#7583a8")
_MAPLE, _MAPLE_TIP = from_text("#b8324e"), from_text("#ff9a5c")
_BACK, _FLANK, _MARKING = from_text("#2fc9ae"), from_text("#c8f7c0"), from_text("#0d4a5c")
_SHADE = 0.03, 0.04, 0.09, 1.0
_FURROW = 21.0  # from one ridge of the sand to the next
_ISLANDS = ((-22 + 78j, 70, 3), (566 + 58j, 36, 2), (215 + 412j, 26, 1))  # centre, radius, ripples
_STONES = ((-34 + 92j, 40), (21 + 60j, 19), (-24 + 34j, 13), (564 + 60j, 26), (213 + 402j, 15))
_BOUGHS = ((660 + 352j, 470 + 388j), (610 + 362j, 528 + 305j), (655 + 350j, 603 + 250j))
_STATION = 7.5  # from one cross-section of the snake to the next
_MOST_STATIONS = 400
# The head: how far ahead of the tip, and how wide, in the neck's radii.
_HEAD = np.array([(0.35, 1.3), (0.8, 1.32), (1.3, 1.1), (1.9, 0.78), (2.3, 0.5), (2.46, 0.05)])


def draw_garden(picture: Picture, trail: Array) -> None:
    """The tail leaves a groove along its `trail`."""
    picture.background(_SAND)
    picture.include(_sand(*_rows_in(picture)))
    look.draw_trail(picture, trail[::3], mix(_RIDGE, palette.SNOW, 0.3), width=5 / picture.point)
    picture.include(_islands())
    picture.include(_maple())


def _rows_in(picture: Picture) -> tuple[int, int]:
    """The first ridge that can be seen, and the one after the last."""
    _, bottom, _, top = picture.visible
    return max(round(bottom / _FURROW), -7), min(round(top / _FURROW) + 1, 27)


@lru_cache(maxsize=8)
def _sand(first: int, stop: int) -> Picture:
    picture = Picture(stage.OPEN_VIEW, 1.0)
    rows = _FURROW * np.arange(first, stop)[:, np.newaxis]
    cuts = np.linspace(-205, 755, 17) + 0 * rows
    starts, ends = cuts[:, :-1].copy(), cuts[:, 1:].copy()
    for centre, radius, ripples in _ISLANDS:  # the straight ridges stop at its outermost ripple
        square = (radius + ripples * _FURROW) ** 2 - (rows - centre.imag) ** 2
        left, right = (centre.real + side * np.sqrt(square.clip(0)) for side in (-1, 1))
        starts = np.where((left <= starts) & (starts < right), right, starts)
        ends = np.where((left < ends) & (ends <= right), left, ends)
    kept = starts < ends
    starts, ends = (starts + 1j * rows)[kept], (ends + 1j * rows)[kept]
    picture.lines(_swayed(starts), _swayed(ends), _moonlit((starts + ends) / 2), width=2.2)
    for centre, radius, ripples in _ISLANDS:
        radii = radius + _FURROW * np.arange(1, ripples + 1)
        rings = centre + np.outer(radii, np.exp(2j * np.pi * np.arange(33) / 32))
        picture.path(_swayed(rings), _moonlit(rings[:, 1:]), width=2.2)
    return picture


def _swayed(places: Array) -> Array:
    """No hand rakes quite straight."""
    return pairs_of(places + 7j * np.sin(places.real / 62 + places.imag / 110))


def _moonlit(places: Array) -> Array:
    return mix(_SAND, _RIDGE, np.exp(-((np.abs(places - complex(*stage.CENTRE)) / 430) ** 2)))


@cache
def _islands() -> Picture:
    """Like things are drawn together, since each change of kind costs a draw call."""
    picture, random = Picture(stage.OPEN_VIEW, 1.0), np.random.default_rng(3)
    centres, radii, _ = np.transpose(_ISLANDS)[..., np.newaxis]
    turns = np.linspace(0, 2 * np.pi, 33)
    rims = centres + radii * (0.97 + 0.05 * np.sin(3 * turns + radii)) * np.exp(1j * turns)
    fans = np.stack(np.broadcast_arrays(centres, rims[:, :-1], rims[:, 1:]), axis=-1)
    shades = np.tile([_MOSS, palette.GRASS, palette.GRASS], (fans.size // 3, 1, 1))
    picture.triangles(pairs_of(fans), shades)
    picture.path(pairs_of(rims), _MOSS, width=2)
    tufts = centres + (rims - centres) * random.uniform(0.5, 1, rims.shape)
    colours = mix(_MOSS, palette.GOOD, random.uniform(0, 0.3, rims.shape))
    picture.discs(pairs_of(tufts), random.uniform(0.8, 2.2, rims.shape), colours)
    _draw_stones(picture, random)
    fallen = np.array([88 + 30j, 52 + 178j, 452 + 44j, 598 + 168j, 415 + 352j, 28 + 300j])
    _draw_leaves(picture, fallen, 2.4 * np.arange(len(fallen)), random)
    return picture


def _draw_stones(picture: Picture, random: np.random.Generator) -> None:
    """Facets slope up from an uneven outline to a flat top, and are lit from the top left."""
    centres, radii = np.transpose(_STONES)[..., np.newaxis]
    radii, shape = radii.real, (len(_STONES), 7)
    turns = 2 * np.pi * (np.arange(7) + random.uniform(-0.28, 0.28, shape)) / 7
    rim = radii * random.uniform(0.85, 1.1, shape) * np.exp(1j * turns)
    top = rim * random.uniform(0.4, 0.66, shape) + radii * (-0.08 + 0.1j)
    shadows = pairs_of(centres + radii * (0.16 - 0.22j))
    picture.discs(shadows, 0.92 * radii, palette.SHADOW, softness=0.2 * radii)
    rim_on, top_on = np.roll(rim, -1, axis=1), np.roll(top, -1, axis=1)
    facets = centres + np.array([(rim, rim_on, top), (top, rim_on, top_on), (top, top_on, 0 * top)])
    facing = np.cos(np.angle(rim + rim_on) - 2.2)
    light = np.array([0.5 + 0.42 * facing, 0.56 + 0.36 * facing, 0.76 + 0 * facing])
    corners, colours = pairs_of(np.moveaxis(facets, 1, -1)), mix(_SAND, _STONE, light)
    picture.triangles(corners, colours.reshape(-1, 4))
    picture.lines(corners[..., 0, :], corners[..., 1, :], colours, width=1.2)


@cache
def _maple() -> Picture:
    picture, random = Picture(stage.OPEN_VIEW, 1.0), np.random.default_rng(8)
    roots, tips = np.transpose(_BOUGHS)[..., np.newaxis]
    picture.segments(pairs_of(roots), pairs_of(tips), 3.2, from_text("#3a2430"), end_radius=0.8)
    shares, spans = np.linspace(0.1, 1, 12), tips - roots
    turns = np.angle(spans) + (-1) ** np.arange(12) * random.uniform(0.5, 1.2, (len(spans), 12))
    places = roots + shares * spans + random.uniform(4, 20, turns.shape) * np.exp(1j * turns)
    _draw_leaves(picture, places.ravel(), turns.ravel(), random)
    return picture


def _draw_leaves(
    picture: Picture, places: Array, turns: Array, random: np.random.Generator
) -> None:
    """Each has five pointed lobes."""
    lobes = np.array([0.62, 0.88, 1, 0.88, 0.62]) * np.exp(0.78j * np.arange(-2, 3))
    sizes, ripeness = random.uniform(11, 18, len(places)), random.random((len(places), 1)) ** 2
    spans, places = np.outer(sizes * np.exp(1j * turns), lobes), places[:, np.newaxis]
    colours = mix(mix(_MAPLE, _MAPLE_TIP, ripeness), _SAND, 0.4 - 0.4 * ripeness)
    starts, ends = pairs_of(places + 0.25 * spans), pairs_of(places + spans)
    picture.segments(starts, ends, 0.2 * np.abs(spans), colours, end_radius=0.2)


def draw_snake(picture: Picture, joints: Array, neck: float, seconds: float) -> None:
    """One skin over the whole chain, with a row of diamonds down its back."""
    spine = _smoothed(points_of(joints))
    shares = np.linspace(0, 1, len(spine))
    widths = neck * np.interp(
        shares, (0, 0.12, 0.45, 0.75, 0.95, 1), (0.06, 0.4, 0.95, 1.1, 0.8, 1)
    )
    tip, ahead = spine[-1], neck * np.exp(1j * np.angle(spine[-1] - spine[-2]))
    middle, widths = (
        np.append(spine, tip + ahead * _HEAD[:, 0]),
        np.append(widths, neck * _HEAD[:, 1]),
    )

    shadow, radii = pairs_of(middle + (0.4 - 0.6j) * widths)[::3], 0.9 * widths[::3]
    picture.segments(shadow[:-1], shadow[1:], radii[:-1], _SHADE, end_radius=radii[1:], softness=2)
    if (flick := np.sin(2.2 * seconds + 1) * 3 - 2) > 0:
        fork = tip + ahead * (2.4 + flick)
        prongs = fork + 0.6 * flick * ahead * np.exp(0.45j * np.array([-1, 1]))
        starts, ends = pairs_of([tip, fork, fork]), pairs_of([fork, *prongs])
        picture.segments(starts, ends, 0.07 * neck, palette.DANGER)
    skin = mix(_BACK, _FLANK, np.abs(soft_bodies.ACROSS) ** 6)
    is_seen, edge = _is_on_top(middle, widths), faded(_MARKING, 0.6)
    soft_bodies.draw_skins(
        picture, middle[np.newaxis], widths[np.newaxis], skin, edge, outlined=is_seen
    )

    marked = np.arange(2, len(spine) - 1, max(3, round((len(spine) - 1) / (len(joints) - 1))))
    marked = marked[is_seen[marked]]
    places, sizes = pairs_of(spine[marked]), np.outer(widths[marked], (1, 1))
    angles = np.angle(spine[marked + 1] - spine[marked - 1]) + np.pi / 4
    picture.boxes(places, 1.05 * sizes, _MARKING, angle=angles, corner=1)
    picture.boxes(places, 0.42 * sizes, palette.WARNING, angle=angles, corner=0.5)
    eyes, nostrils = (
        tip + ahead * np.array([at, at.conjugate()]) for at in (1.1 + 0.8j, 2.1 + 0.24j)
    )
    picture.discs(pairs_of(eyes), 0.36 * neck, _MARKING)
    picture.discs(pairs_of(eyes), 0.29 * neck, palette.WARNING, gloss=1)
    picture.segments(
        pairs_of(eyes - 0.14 * ahead), pairs_of(eyes + 0.14 * ahead), 0.08 * neck, palette.NIGHT
    )
    picture.discs(pairs_of(nostrils), 0.06 * neck, _MARKING)


def _is_on_top(middle: Array, widths: Array) -> Array:
    """Whether each station is clear of those nearer the head, where the snake crosses itself."""
    along = np.abs(np.diff(middle, prepend=middle[0])).cumsum()
    reach = widths[::2] + 0.5 * widths[:, np.newaxis]
    is_later = along[::2] - along[:, np.newaxis] > 2 * reach
    return ~(is_later & (np.abs(middle[::2] - middle[:, np.newaxis]) < reach)).any(axis=1)


def _smoothed(joints: Array) -> Array:
    """Evenly spaced points on a Catmull-Rom curve through the joints."""
    count = len(joints) - 1
    stations = min(round(count * abs(joints[1] - joints[0]) / _STATION), _MOST_STATIONS)
    places = np.linspace(0, count, max(stations, 8) + 1)
    first = np.minimum(places.astype(int), count - 1)
    share, slopes = places - first, np.gradient(joints)
    span = joints[first + 1] - joints[first]
    bulge = (1 - share) * (slopes[first] - span) - share * (slopes[first + 1] - span)
    # The small drift keeps apart the two sides of a chain that is folded flat.
    return joints[first] + share * span + share * (1 - share) * bulge + (1e-7 + 2e-7j) * places
