"""The marks that wheels leave: a short history of a few axles, which fades with age."""

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.vehicles.model.outlines import axle_ends, outline_of
from viewer.vehicles.model.rig import Pose, Rig

_SAMPLES = 120
_MOST_AXLES = 3
_LIFETIME = 900  # ticks
_SPACING = 0.16  # wheelbases between samples


def fresh_tracks(rig: Rig, pose: Pose) -> State:
    """`tracks` is (samples, wheels, 2), newest first, and `track_ticks` says when each was laid."""
    wheels = _wheels(rig, pose)
    return {
        "tracks": np.repeat(wheels[np.newaxis], _SAMPLES, axis=0),
        "track_ticks": np.full(_SAMPLES, -_LIFETIME),
    }


def lay_tracks(state: State, rig: Rig, pose: Pose, tick: int) -> None:
    tracks, ticks = state["tracks"], state["track_ticks"]
    moved = pose.axles[0] - tracks[0, :2].mean(axis=0)
    if moved @ moved > (_SPACING * rig.wheelbase) ** 2:
        tracks[1:], ticks[1:] = tracks[:-1], ticks[:-1]
        tracks[0], ticks[0] = _wheels(rig, pose), tick


def draw_tracks(
    picture: Picture, state: State, rig: Rig, tick: int, period: Array | None = None
) -> None:
    """On ground that repeats every `period`, each mark is moved into the tile about the origin."""
    freshness = np.minimum(
        1 - (tick - state["track_ticks"][:-1]) / _LIFETIME, np.linspace(1, 0, _SAMPLES - 1)
    )
    starts, ends = state["tracks"][:-1], state["tracks"][1:]
    if period is not None:
        tile = period * np.round(starts / period)
        starts, ends = starts - tile, ends - tile
    laid = freshness > 0
    colours = palette.faded(palette.TYRE, 0.42 * freshness[laid, np.newaxis])
    picture.lines(starts[laid], ends[laid], colours, width=0.12 * rig.width / picture.point)


def _wheels(rig: Rig, pose: Pose) -> Array:
    units = np.unique(np.linspace(0, len(rig.trailers), _MOST_AXLES).astype(int))
    track_widths = 0.85 * outline_of(rig).widths[units]
    ends = axle_ends(pose.axles[units], pose.headings[units], track_widths)
    return ends.reshape(-1, 2).astype("f4")
