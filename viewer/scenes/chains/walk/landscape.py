"""The night that the creature walks through. Points are complex numbers."""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of, points_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.chains.walk.ground import Ground

_DUSK = from_text("#1b3158")
_SOIL, _TURF = mix(palette.NIGHT, palette.GRASS, 0.55), mix(palette.LEAVES, palette.CHAINS, 0.3)
_DEEP_SOIL = mix(palette.NIGHT, palette.GRASS, 0.08)
_MOST_ITEMS = 260  # of anything along the ground, however far the view is zoomed out
# Ridges, the farthest first: its share of the ground's motion, its height, its stretch, its colour.
_RIDGES = (
    (0.12, -4, 1.25, from_text("#16274a")),
    (0.3, -32, 0.8, from_text("#111f3a")),
    (0.55, -58, 0.5, from_text("#0d182c")),
)
_MOON = np.array([240.0, 132])  # from the middle of the view


def draw_distance(picture: Picture, ground: Ground, camera: Array, seconds: float) -> None:
    """The sky, and the ridges that slide by more slowly the farther off they are."""
    left, _, right, _ = picture.visible
    picture.background(palette.NIGHT)
    heights = camera[1] + np.c_[[260, 140, 30, -58]]
    sky = mix(palette.NIGHT, _DUSK, np.c_[[0, 0.35, 1, 1]] + np.zeros(2))
    draw_mesh(picture, pairs_of(np.array([left, right]) + 1j * heights), sky)

    xs, luck = _scattered(picture, 0.97 * camera[0], 9.0)
    twinkle = 0.75 + 0.25 * np.sin(seconds * (1 + 2 * luck[1]) + 40 * luck[2])
    stars = faded(palette.TEXT, twinkle * (0.15 + 0.6 * luck[1] ** 3))
    picture.discs(np.c_[xs, camera[1] + 20 + 260 * luck[0]], 0.45 + 0.5 * luck[1] ** 3, stars)
    moon = camera + _MOON
    picture.discs(moon, 30, faded(palette.SNOW, 0.1), softness=32)
    picture.discs(moon, 19, mix(palette.TEXT, palette.SNOW, 0.3), gloss=0.25)
    craters = np.array([(-6, 5, 4.4), (6, -3, 3.2), (-3, -9, 2.3), (7, 9, 1.8)])
    picture.discs(moon + craters[:, :2], craters[:, 2], faded(_DUSK, 0.16), softness=0.8)

    def skyline(number: int, xs: Array) -> Array:
        share, height, stretch, _ = _RIDGES[number]
        shift, ridge = (1 - share) * camera, Ground(11 + 5 * number, 0.6 * stretch)
        return shift[1] + 92 * share + height + ridge.height(1.5 * (xs - shift[0]))

    for number, (share, *_, colour) in enumerate(_RIDGES):
        xs = _steps(picture, (1 - share) * camera[0], 7.0)
        # Each is filled only down to the next, since every pixel counts in software.
        tops = skyline(number, xs)
        nearer = skyline(number + 1, xs) if number + 1 < len(_RIDGES) else ground.height(xs)
        rows = xs + 1j * np.stack([tops, np.minimum(nearer - 3, tops)])
        draw_mesh(picture, pairs_of(rows), np.broadcast_to(colour, (*rows.shape, 4)))
        picture.path(pairs_of(rows[0]), colour)


def draw_ground(picture: Picture, ground: Ground, seconds: float) -> None:
    xs, luck = _scattered(picture, 0.0, 4.6)
    roots = xs + 1j * (ground.height(xs) - 1)
    lush = (0.5 + 0.5 * np.sin(xs / 37) * np.sin(xs / 89 + 1)) ** 2
    breeze = 0.12 * np.sin(1.6 * seconds + xs / 60)
    tips = roots + (4 + 26 * lush * luck[0]) * np.exp(1j * (1.2 + 0.75 * luck[1] + breeze))
    blades = mix(_SOIL, _TURF, 0.25 + 0.5 * luck[2])
    picture.segments(pairs_of(roots), pairs_of(tips), 1.2, blades, end_radius=0.2)
    flowers = pairs_of(tips[(luck[2] > 0.9) & (np.abs(tips - roots) > 10)])
    picture.discs(flowers, 4, faded(palette.SERIES[3], 0.22), softness=4)
    picture.discs(flowers, 1.9, mix(palette.SERIES[3], palette.TEXT, 0.3))

    surface = points_of(ground.at(_steps(picture, 0.0, 4.0)))
    floor = np.minimum(picture.visible[1], surface.imag - 111)
    rows = np.stack([surface, surface - 110j, surface.real + 1j * floor])
    draw_mesh(picture, pairs_of(rows), mix(_SOIL, _DEEP_SOIL, np.c_[[0, 1, 1]] + 0 * floor))
    picture.path(pairs_of(surface), _TURF, width=2.2)
    xs, luck = _scattered(picture, 0.0, 13.0)
    stones, spans = xs + 1j * (ground.height(xs) - 10 - 120 * luck[0] ** 1.5), 3 * luck[1] ** 2
    colours = faded(_TURF, 0.2 * (1.1 - luck[0]))
    picture.segments(
        pairs_of(stones - spans), pairs_of(stones + spans), 0.9 + 2 * luck[1] ** 3, colours
    )


def draw_firefly(picture: Picture, place: Array, seconds: float) -> None:
    pulse = 0.85 + 0.15 * np.sin(5 * seconds)
    picture.discs(place, 22, faded(palette.WARNING, 0.16 * pulse), softness=26)
    picture.discs(place, 7, faded(palette.WARNING, 0.55 * pulse), softness=6)
    spread = 0.8 + 0.35 * np.sin(70 * seconds)
    wings = pairs_of(8j * np.exp(spread * np.array([1j, -1j])))
    picture.segments(place, place + wings, 0.8, faded(palette.TEXT, 0.5), end_radius=2.6)
    picture.discs(place, 3.2, palette.HEADLAMP)


def _steps(picture: Picture, shift: float, spacing: float) -> Array:
    """Evenly spaced xs across the view, which move with `shift`."""
    left, _, right, _ = picture.visible
    spacing *= 2.0 ** max(0, math.ceil(math.log2((right - left) / spacing / _MOST_ITEMS)))
    first, last = (left - shift) // spacing - 2, (right - shift) // spacing + 3
    return shift + spacing * np.arange(first, last)


def _scattered(picture: Picture, shift: float, spacing: float) -> tuple[Array, Array]:
    """The same with jitter, and three numbers from 0 to 1 that belong to each place for good."""
    xs = _steps(picture, shift, spacing)
    luck = np.sin(np.outer([12.9, 78.2, 37.7, 93.9], np.rint((xs - shift) / spacing))) * 43758.5 % 1
    return xs + spacing * luck[3], luck[:3]
