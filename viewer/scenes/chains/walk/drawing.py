"""The creature, seen from the side. Points are complex numbers."""

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import forward
from viewer.chains.planar.poses import headings_of
from viewer.draw import palette
from viewer.draw.grids import pairs_of, points_of
from viewer.draw.palette import faded, mix
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.chains import look, soft_bodies
from viewer.scenes.chains.soft_bodies import ACROSS
from viewer.scenes.chains.walk.build import Build

_SHELL = palette.CHAINS
_DEEP = mix(mix(_SHELL, (0.15, 0.3, 0.8, 1.0), 0.5), palette.NIGHT, 0.3)
_PALE = mix(_SHELL, palette.TEXT, 0.45)
_EDGE = mix(_DEEP, palette.NIGHT, 0.7)
_SHADE = mix(palette.NIGHT, palette.WATER, 0.5)
_HAZE = 0.58  # of the way to that shade, for the legs on the far side
# Half widths at the start, the belly and the end of the thigh, the shin and the foot.
_MUSCLES = np.array([(6.5, 8, 4.6), (4.6, 5.6, 2.8), (2.8, 2.6, 1.0)])
_WIDTHS = soft_bodies.spindle(np.linspace(0, 1, 7), *_MUSCLES.T)
_NECK = np.full(8, 7.0)
_ALONG = 2 * soft_bodies.stations(25) - 1


def draw_creature(picture: Picture, state: State, build: Build, seconds: float) -> None:
    centre, ahead = complex(*state["body"]), complex(np.exp(1j * state["pitch"]))
    legs = points_of(state["joints"])
    _draw_legs(picture, legs[::2], _HAZE)
    _draw_neck_and_head(picture, centre + ahead * 24j, state, seconds)
    _draw_shell(picture, centre, ahead, build.half_length, seconds)
    _draw_legs(picture, legs[1::2], 0.0)


def draw_marks(picture: Picture, marks: Array) -> None:
    """(n, 2, 2) ends of what the feet have left, the newest first."""
    youth, slid = 1 - np.arange(len(marks)) / 64, np.abs(marks[:, 1, 0] - marks[:, 0, 0]) > 0.5
    colours = mix(_PALE, palette.DANGER, slid)
    colours[:, 3] = youth**2
    picture.segments(marks[:, 0], marks[:, 1], 4, faded(colours, 0.25), softness=4)
    picture.segments(marks[:, 0], marks[:, 1], 1.7, colours)


def draw_guides(picture: Picture, state: State, build: Build) -> None:
    joints, angles, limits = state["joints"][1::2], state["angles"][1::2], build.limits[1::2]
    zeros = (headings_of(joints) - angles)[:, 1:].ravel()
    pivots, ranges = joints[:, 1:-1].reshape(-1, 2), limits[:, 1:].reshape(-1, 2)
    look.draw_fans(picture, pivots, zeros, angles[:, 1:].ravel(), ranges, 20)
    colours = mix(palette.WARNING, palette.GOOD, state["planted"])
    picture.lines(state["joints"][:, 0], state["feet"], faded(colours, 0.35), width=1)
    picture.discs(state["feet"], 6, colours, outline=1.5)


def _draw_legs(picture: Picture, legs: Array, haze: float) -> None:
    for bone, first, last in (2, _SHELL, _PALE), (1, _SHELL, _DEEP), (0, _DEEP, _SHELL):
        widths = np.tile(_WIDTHS[bone], (len(legs), 1))
        middles, widths = soft_bodies.muscles(legs[:, bone], legs[:, bone + 1], widths)
        colours = mix(first, last, np.linspace(0, 1, middles.shape[1])[:, np.newaxis])
        soft_bodies.draw_skins(picture, middles, widths, mix(colours, _SHADE, haze), _EDGE)
    pins, sizes = pairs_of(legs[:, :3]), _MUSCLES[:, 0]
    picture.discs(pins, 0.62 * sizes, faded(palette.NIGHT, 0.75))
    picture.discs(pins, 0.36 * sizes, mix(palette.TEXT, palette.NIGHT, 1.2 * haze), gloss=1)


def _draw_shell(
    picture: Picture, centre: complex, ahead: complex, half_length: float, seconds: float
) -> None:
    """A dome of plates on a darker belly, with a row of lights."""
    fullness = np.sqrt(1 - _ALONG**2)[np.newaxis]
    belly = centre + ahead * (0.92 * half_length * _ALONG + 2j)[np.newaxis]
    soft_bodies.draw_skins(
        picture, belly, 15 * fullness**0.8, mix(_DEEP, palette.NIGHT, 0.3), _EDGE
    )
    colours = mix(_DEEP, _SHELL, (0.75 + 0.6 * ACROSS).clip(0, 1))
    middles = centre + ahead * (1.08 * half_length * _ALONG + 17j)[np.newaxis]
    soft_bodies.draw_skins(picture, middles, 25 * fullness, colours, _EDGE)

    plates = np.linspace(-0.7, 0.7, round(half_length / 11))[:, np.newaxis]
    turns = np.linspace(-np.pi / 2, np.pi / 2, 13)
    bulge = plates * (0.85 + 0.15 * np.cos(turns))
    seams = 1.08 * half_length * bulge + 17j + 25j * np.sqrt(1 - bulge**2) * np.sin(turns)
    picture.path(pairs_of(centre + ahead * seams), faded(_EDGE, 0.4), width=1.2)
    between = (plates[1:, 0] + plates[:-1, 0]) / 2
    lights = pairs_of(centre + ahead * (1.05 * half_length * between + 23j))
    glow = 0.7 + 0.3 * np.sin(2.5 * seconds - 4 * between)
    picture.discs(lights, 4.5, faded(palette.WARNING, 0.45 * glow), softness=4)
    picture.discs(lights, 2.5, mix(palette.VEHICLES, palette.HEADLAMP, glow))


def _draw_neck_and_head(picture: Picture, root: complex, state: State, seconds: float) -> None:
    """It leans toward the firefly, and watches it."""
    across, up = state["gaze"]
    angles = np.full(len(_NECK), -0.085 * across * (1.3 - up))
    angles[0] = np.pi / 2 - 0.45 * across + 0.03 * np.sin(1.7 * seconds)
    neck = root + 12 * across + points_of(forward(_NECK * (1.15 + 0.2 * up), angles))
    rings = mix(_DEEP, _SHELL, np.linspace(0.2, 1, len(neck))[:, np.newaxis])
    soft_bodies.draw_skins(
        picture, neck[np.newaxis], np.linspace([8.5], [4.5], len(neck)).T, rings, _EDGE
    )

    head, gaze = neck[-1], complex(across, up)
    lag = 0.09 * state["pace"] + 0.025 * np.sin(3 * seconds + np.c_[[0, 2]])
    curls = np.c_[[0.07, -0.07]] + lag + np.zeros(7)
    curls[:, 0] += np.pi / 2 + np.array([0.22, -0.22]) - 0.3 * across
    feelers = head + points_of(forward(np.full(7, 6.5), curls))
    picture.path(pairs_of(feelers), _SHELL, width=1.3 / picture.point)
    picture.discs(pairs_of(feelers[:, -1]), 5, faded(palette.WARNING, 0.35), softness=5)
    picture.discs(pairs_of(feelers[:, -1]), 2.4, palette.WARNING, gloss=1)
    picture.discs(pairs_of(head), 17.7, _EDGE)
    picture.discs(pairs_of(head), 17, _SHELL, gloss=1)
    picture.discs(pairs_of(head + 5 * gaze), 11.6, _EDGE)
    picture.discs(pairs_of(head + 5.2 * gaze), 10.6, palette.TEXT, gloss=0.7)
    picture.discs(pairs_of(head + 9.4 * gaze), 5.6, palette.NIGHT)
    picture.discs(pairs_of(head + 10.6 * gaze + 1.8j), 1.6, palette.HEADLAMP)
    if seconds % 4.3 > 4.18:
        picture.discs(pairs_of(head + 5.2 * gaze), 10.8, _SHELL, gloss=0.7)
