"""The satellite that carries the arm of `reach`, over the night side of a planet."""

from functools import cache, lru_cache, partial

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.chains import stage

_PLANET, _RADIUS = 10 - 520j, 690.0
_DAWN = 1.5  # the bearing from its centre, in radians, at which the sun is about to rise
_OCEAN, _AIR, _SUNRISE = from_text("#0b1830"), from_text("#3f8cff"), from_text("#ffd9a8")
_CELL, _FOIL = from_text("#233f8f"), from_text("#c9973f")
_MOON = 548 + 322j
_LEAN = 0.16  # radians, of the satellite
# From the satellite's middle.
_AERIAL, _PANELS = -32 - 46j, np.outer((-1, 1), (70, 107, 144))
_CELLS = _PANELS[..., np.newaxis] + np.add.outer((-8.2, 8.2), (-14.6j, 0, 14.6j)).ravel()


def draw_sky(picture: Picture) -> None:
    picture.include(_sky())


@cache
def _sky() -> Picture:
    picture, random = Picture(stage.OPEN_VIEW, 1.0), np.random.default_rng(5)
    stars = random.uniform(-260, 810, 420) + 1j * random.uniform(-60, 520, 420)
    stars = stars[np.abs(stars - _PLANET) > _RADIUS + 25]
    size = random.random(len(stars)) ** 4
    hues = mix(palette.SNOW, palette.HEADLAMP, random.random(len(stars)))
    picture.discs(pairs_of(stars), 0.45 + 0.8 * size, faded(hues, 0.35 + 0.65 * size))
    picture.discs(pairs_of(_MOON), 20, mix(palette.TEXT, palette.MUTED, 0.3))
    picture.discs(pairs_of(_MOON + 6 - 3j), 20, faded(palette.NIGHT, 0.93), softness=3.5)

    # The horizon needs to be smooth only where a window usually shows it.
    bearings = np.interp(np.arange(53), (0, 11, 41, 52), (-0.2, 0.8, 1.9, np.pi + 0.2))
    heights = np.array([-190, -70, -22, -6, 0, 3, 10, 26, 62])[:, np.newaxis]
    air = np.array([0, 0.1, 0.26, 0.55, 1, 0.7, 0.32, 0.11, 0])[:, np.newaxis]
    dawn = np.exp(-(((bearings - _DAWN) / 0.42) ** 2))
    ground = mix(palette.NIGHT, _OCEAN, (heights <= 0) * (1 + heights / 190) + 0 * dawn)
    colours = mix(ground, _AIR, air * (0.3 + 0.7 * dawn))
    colours = mix(colours, _SUNRISE, air**2 * dawn**6)
    draw_mesh(picture, pairs_of(_PLANET + (_RADIUS + heights) * np.exp(1j * bearings)), colours)

    # Towns crowd round cities, and are foreshortened toward the horizon.
    cities = random.uniform((1.0, 28), (1.78, 150), (16, 1, 2))
    towns = cities + random.laplace(0, (0.011, 0.045), (16, 13, 2)) * cities[..., 1:] ** (0, 1)
    lights = _PLANET + (_RADIUS - towns[..., 1]) * np.exp(1j * towns[..., 0])
    size = random.random(lights.shape) ** 3
    picture.discs(pairs_of(lights), 0.5 + 0.7 * size, faded(palette.WARNING, 0.35 + 0.6 * size))
    return picture


def draw_satellite(picture: Picture, base: Array, seconds: float) -> None:
    centre = complex(*base)
    picture.include(_hull(centre))
    gleam = 0.22 + 0.22 * np.sin(_CELLS.real / 45 + _CELLS.imag / 25 - 0.5 * seconds)
    picture.boxes(_on_hull(centre, _CELLS), (15.4, 13.6), mix(_CELL, _AIR, gleam), angle=_LEAN)
    lamp = palette.DANGER if seconds % 1.5 < 0.75 else palette.STEEL
    picture.discs(_on_hull(centre, _AERIAL), 2.2, lamp)


@lru_cache(maxsize=4)
def _hull(centre: complex) -> Picture:
    picture, at = Picture(stage.OPEN_VIEW, 1.0), partial(_on_hull, centre)
    picture.segments(at(-150), at(150), 1.6, palette.STEEL)
    picture.boxes(at(_PANELS), (35, 46), palette.STEEL, angle=_LEAN, corner=1.5)
    picture.segments(at(-20 - 20j), at(_AERIAL), 0.9, palette.PANEL)
    picture.segments(
        at(14 - 26j), at(14 - 37j), 4, palette.STEEL, end_radius=8, roundness=0.15, gloss=1
    )
    picture.boxes(at(0), (88, 30), palette.PANEL, angle=_LEAN, corner=5, gloss=1)
    picture.boxes(at(0), (66, 58), _FOIL, angle=_LEAN, corner=7, gloss=0.9)
    return picture


def _on_hull(centre: complex, offsets: Array | complex) -> Array:
    return pairs_of(centre + np.exp(1j * _LEAN) * offsets)


def draw_beacon(picture: Picture, place: Array) -> None:
    """What the arm reaches for."""
    picture.discs(place, 14, faded(palette.WARNING, 0.3), softness=18)
    picture.discs(place, 9, palette.WARNING, gloss=1)
    picture.discs(place, 4.5, palette.HEADLAMP, softness=3)
