"""The stage of `juggle`, whose curtains and boards are the walls and the floor of its room."""

from functools import cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.chains import stage

_BEAM = from_text("#33477f")
_VELVET, _FOLD = from_text("#8a1f3e"), from_text("#240a1c")
_BOARDS, _GOLD = from_text("#8a5a36"), from_text("#d9a648")
_MIDDLE = stage.WIDTH / 2
_CURTAIN, _TOP, _FRONT = 230.0, 470.0, -44.0  # its width; the heights of the edges of the picture
_SWAGS = 7


def draw_theatre(picture: Picture, places: Array) -> None:
    """`places` are those of the balls, which cast shadows on the boards."""
    picture.include(_theatre())
    nearness = 1 - places[:, 1] / stage.HEIGHT
    shadows, half = places * (1, 0) + (0, 5), np.array([11, 0])
    colours = faded(palette.SHADOW, 0.25 + 0.75 * nearness)
    picture.segments(shadows - half, shadows + half, 2.5, colours, softness=4 - 2.5 * nearness)


@cache
def _theatre() -> Picture:
    picture, random = Picture(stage.WHOLE_VIEW, 1.0), np.random.default_rng(2)
    heights = np.array([[34.0], [200], [_TOP]])
    spread, across = 235 - 0.36 * heights, np.array([-1, -0.8, -0.45, 0.45, 0.8, 1])
    beam = np.array([0, 0.55, 1, 1, 0.55, 0]) * np.array([[0.55], [0.62], [1]])
    draw_mesh(
        picture, pairs_of(_MIDDLE + spread * across + 1j * heights), mix(palette.NIGHT, _BEAM, beam)
    )
    stars = random.uniform(10, stage.WIDTH - 10, 70) + 1j * random.uniform(60, stage.HEIGHT, 70)
    size = random.random(70) ** 3
    picture.discs(pairs_of(stars), 0.6 + size, faded(_GOLD, 0.25 + 0.5 * size))

    # The boards run toward a vanishing point, and lie in a pool of light.
    depths = np.array([[34.0], [8], [-16], [_FRONT]])
    offsets = np.linspace(-330, 330, 19) * (1 + (34 - depths) / 190)
    boards = _MIDDLE + offsets + 1j * depths
    pool = np.exp(-((offsets / 215) ** 2)) * np.array([[0.45], [1], [0.55], [0]])
    draw_mesh(picture, pairs_of(boards), mix(palette.NIGHT, _BOARDS, pool))
    picture.lines(pairs_of(boards[0]), pairs_of(boards[-1]), faded(palette.NIGHT, 0.5), width=1)

    folds = np.arange(33)
    outward = _CURTAIN * (folds + 0.45 * np.sin(1.1 * folds)) / folds[-1]
    crest = np.array([0.5, 1, 0.55, 0])[folds % 4]
    heights = np.array([[-8.0], [130], [_TOP]]) - np.array([[5], [0], [0]]) * crest
    velvet = mix(_FOLD, _VELVET, crest * np.array([[0.7], [1], [0.4]]))
    velvet = mix(velvet, palette.NIGHT, (outward / _CURTAIN) ** 0.9)
    cloths = pairs_of(
        _MIDDLE + np.multiply.outer((-1, 1), _MIDDLE + outward + 0 * heights) + 1j * heights
    )
    draw_mesh(picture, cloths, np.array([velvet, velvet]))
    picture.path(cloths[:, 0], mix(_GOLD, palette.NIGHT, 0.3 + 0.7 * folds[1:] / 32), width=2)
    picture.path(cloths[:, :, 0], mix(_GOLD, _FOLD, 0.35), width=2)

    shares = np.linspace(0, 1, 11)
    xs = stage.WIDTH * np.add.outer(np.arange(_SWAGS), shares)[:, np.newaxis] / _SWAGS
    pleats = np.linspace(0, 1, 6)[:, np.newaxis]
    swags = xs + 1j * (_TOP - pleats * (_TOP - stage.HEIGHT - 22 + 22 * np.sin(np.pi * shares)))
    shine = pleats * np.resize([0.35, 1], (6, 1)) * (0.5 + 0.5 * np.sin(np.pi * shares)) + 0 * xs
    draw_mesh(picture, pairs_of(swags), mix(_FOLD, _VELVET, shine))
    picture.path(pairs_of(swags[:, -1]), _GOLD, width=2)
    lamps = pairs_of(swags[1:, -1, 0] - 7j)
    picture.discs(lamps, 7, faded(palette.WARNING, 0.3), softness=9)
    picture.discs(lamps, 3.2, palette.HEADLAMP)
    return picture
