"""The 550×400 stage that the chain scenes share, and the settings that they have in common."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.chains.planar.checks import MOST_SEGMENTS
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of
from viewer.draw.picture import Picture
from viewer.scene.settings import setting

WIDTH, HEIGHT = 550.0, 400.0
CENTRE = (WIDTH / 2, HEIGHT / 2)
OPEN_VIEW = (0.0, 0.0, WIDTH, HEIGHT)
WHOLE_VIEW = (-12.0, -32.0, WIDTH + 12, HEIGHT + 50)  # with room for the title and the key hints
TUTORIAL_BASE = (30.0, HEIGHT - 30)  # of its two long arms

Rules = Literal["default", "classic"]

_DOT_SPACING = 25.0
_ROOM = palette.mix(palette.NIGHT, palette.SURFACE, 0.6)


def rules_setting(classic: str) -> Any:
    return setting("default", restart=True, help=f"Classic is an old Flash tutorial's: {classic}.")


def segments_setting(usual: int, classic: int, *, low: int = 1) -> Any:
    auto = f"Auto is {usual}" + (f", or {classic} under classic rules" if classic != usual else "")
    return setting(None, low=low, high=MOST_SEGMENTS, help=f"Segments in the chain. {auto}.")


def joint_limit_setting() -> Any:
    explanation = "How far a limited joint bends each way. The base is measured from upright."
    return setting(45.0, low=0, high=180, unit="°", help=explanation)


def wander(seconds: float | Array, seed: int, centre: ArrayLike, extent: ArrayLike) -> Array:
    """A point that loops smoothly within `extent` of `centre`, for scenes to play with."""
    phase = 0.8 * seconds + 1.7 * (seed % 1000)
    x = 0.82 * np.sin(phase + 0.75) + 0.18 * np.sin(0.37 * phase)
    y = 0.78 * np.sin(2 * phase + 1.5 + 0.5 * np.sin(0.23 * phase)) + 0.22 * np.sin(0.61 * phase)
    return np.add(centre, np.multiply(extent, np.stack([x, y], axis=-1)))


def draw_bare_floor(picture: Picture) -> None:
    picture.background(_ROOM)


def draw_open_floor(picture: Picture) -> None:
    """Dots that fade away from the middle of a stage without walls."""
    draw_bare_floor(picture)
    dots = _dots(-175.0, -50.0, WIDTH + 175, HEIGHT + 50)
    nearness = 1 - np.hypot(*((dots - CENTRE) / (470, 330)).T) ** 2
    picture.discs(dots, 1.1 * picture.point, palette.faded(palette.LINE, nearness.clip(0, 1)))


def draw_room(picture: Picture) -> None:
    """A stage with walls."""
    draw_panels(picture, np.zeros((1, 2)), (WIDTH, HEIGHT))
    picture.discs(_dots(0.0, 0.0, WIDTH, HEIGHT), 1.1 * picture.point, palette.LINE)


def draw_panels(picture: Picture, origins: Array, size: ArrayLike) -> None:
    """Framed rectangles. Flat triangles fill them, at a fraction of a shape's cost in software."""
    corners = origins[:, np.newaxis] + np.multiply([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], size)
    picture.triangles(corners[:, [0, 1, 2, 2, 3, 0]], _ROOM)
    picture.path(corners, palette.LINE, width=1)


def draw_glow(
    picture: Picture, centre: ArrayLike, radius: float, colour: ArrayLike, background: ArrayLike
) -> None:
    """A wide pool of light. As triangles, it costs a fraction of a soft disc in software."""
    shares, turns = np.linspace(0, 1, 7)[:, np.newaxis], np.linspace(0, 2 * np.pi, 33)
    mesh = np.add(centre, pairs_of(radius * shares * np.exp(1j * turns)))
    fading = (1 - np.cos(np.pi * shares)) / 2 + 0 * turns
    draw_mesh(picture, mesh, palette.mix(colour, background, fading))


def _dots(left: float, bottom: float, right: float, top: float) -> Array:
    xs = np.arange(left + _DOT_SPACING, right, _DOT_SPACING)
    ys = np.arange(bottom + _DOT_SPACING, top, _DOT_SPACING)
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
