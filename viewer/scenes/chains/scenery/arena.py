"""The room of `chase`: a wall of studs that the ball lights up, over a sprung floor."""

from functools import cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of, points_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.chains import balls, stage

_STUD = 50.0
_WALL, _COOL, _WARM = from_text("#131b33"), from_text("#35508f"), from_text("#ff9d3c")
_LAMP = -0.6 + 0.8j  # toward the room's own light
_FALLOFF = 78.0  # from the ball to where its light is half as bright
_CORNERS = np.array([0, stage.WIDTH, complex(stage.WIDTH, stage.HEIGHT), 1j * stage.HEIGHT, 0])
_OUTWARD = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j])  # from each of those
_FLASH = 24  # ticks for which a wall glows where the ball met it


def draw_arena(picture: Picture, trail: Array) -> None:
    """`trail` is the ball's recent places, oldest first."""
    corners, facing, colours = _studs()
    trail = points_of(trail)
    toward = trail[-1] - corners
    gaps = np.abs(toward)
    lit = (0.6 + 0.5 * (toward * facing.conj()).real / (gaps + 25)) / (1 + (gaps / _FALLOFF) ** 2)
    picture.include(_surroundings())
    picture.triangles(pairs_of(corners), mix(colours, _WARM, 0.62 * lit))

    recent = trail[-_FLASH:]
    youth = np.linspace(0.25, 1, _FLASH)
    for along, across, size in ((1j, recent.real, stage.WIDTH), (1, recent.imag, stage.HEIGHT)):
        touches = np.flatnonzero(np.abs(across - size / 2) >= size / 2 - balls.RADIUS)[-1:]
        if not len(touches):
            continue
        outward = np.sign(across[touches] - size / 2) * (balls.RADIUS + 2) * 1j / along
        place, colour = recent[touches] + outward, faded(palette.HEADLAMP, youth[touches] ** 2)
        for end in (place - 70 * along, place + 70 * along):
            end = end.real.clip(0, stage.WIDTH) + 1j * end.imag.clip(0, stage.HEIGHT)
            picture.segments(pairs_of(place), pairs_of(end), 4, colour, end_radius=0.5, softness=2)


@cache
def _studs() -> tuple[Array, Array, Array]:
    """The corners of each low pyramid's four faces, the way that they face, and their colours."""
    across, up = np.mgrid[_STUD / 2 : stage.WIDTH : _STUD, _STUD / 2 : stage.HEIGHT : _STUD]
    centres, facing = (across + 1j * up).reshape(-1, 1, 1), (1j ** np.arange(4))[:, np.newaxis]
    corners = (centres + facing * _STUD / 2 * np.array([0, 1 - 1j, 1 + 1j])).reshape(-1, 3)
    facing = np.tile(facing, (len(centres), 1))
    middle = np.exp(-((np.abs(corners - complex(*stage.CENTRE)) / 300) ** 2))
    return corners, facing, mix(_WALL, _COOL, middle * (0.24 + 0.22 * (facing / _LAMP).real))


@cache
def _surroundings() -> Picture:
    picture = Picture(stage.WHOLE_VIEW, 1.0)
    glow = mix(palette.NIGHT, palette.CHAINS, np.outer((0.45, 0.14, 0), np.ones(5)))
    draw_mesh(picture, pairs_of(_CORNERS + np.outer((0, 6, 13), _OUTWARD)), glow)
    coils = np.linspace(25, stage.WIDTH - 25, 11)[:, np.newaxis] - 3j * np.arange(1, 8)
    coils = coils + 8 * (-1) ** np.arange(7)
    picture.segments(pairs_of(coils[:, :-1]), pairs_of(coils[:, 1:]), 0.9, palette.CONCRETE)
    # Echoes of the frame fade away to each side.
    steps = np.arange(1, 9)
    xs = stage.WIDTH / 2 + np.outer((-1, 1), stage.WIDTH / 2 + 9 * steps + 1.3 * steps**2)
    colours = faded(mix(palette.CHAINS, palette.SERIES[3], steps / 8), 0.62 * 0.76**steps)
    feet, heads = xs + 14j * steps, xs + 1j * (stage.HEIGHT - 14 * steps)
    picture.segments(pairs_of(feet), pairs_of(heads), 1.3, colours)
    tube = pairs_of(_CORNERS + 2 * _OUTWARD)
    picture.segments(tube[:-1], tube[1:], 1.4, mix(palette.CHAINS, palette.TEXT, 0.3))
    return picture
