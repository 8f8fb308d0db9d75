"""A planned route on the ground: its line, a ghost at each stop, and the next step in words."""

import math
import textwrap
from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.vehicles.control.following import Course, Progress
from viewer.vehicles.model.outlines import outline_of, to_world
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.parking.directions import step_in_words

FORWARD, REVERSE = palette.SNOW, palette.SERIES[3]

_MOST_GHOSTS = 4  # of the next stops; more would be a blur in a tight space
_ARROW_SPACING = 70  # points
_DONE_DISTANCE = 0.05  # metres


def draw_lane(picture: Picture, rig: Rig, course: Course, progress: Progress) -> None:
    """A faint tint on the ground that the wheels have yet to cross."""
    first, _ = _ahead(course, progress)
    axles = course.poses.axles[first:]
    axles = axles[np.linspace(0, len(axles) - 1, min(len(axles), 60)).astype(int)]
    tint = palette.mix(palette.ASPHALT, FORWARD, 0.055)
    picture.segments(axles[:-1], axles[1:], outline_of(rig).widths / 2, tint)


def draw_route(picture: Picture, rig: Rig, course: Course, progress: Progress) -> None:
    """The line of the rear axle in the colour of its gear, and that of the last trailer's."""
    first, gears = _ahead(course, progress)
    poses, places = course.poses[first:], course.places[first:]
    colours = palette.mix(FORWARD, REVERSE, gears < 0)
    line, towed = poses.axles[:, 0], poses.axles[:, -1]
    if rig.trailers:
        picture.path(towed, palette.faded(colours, 0.35), width=1.25)
    picture.path(line, colours, width=2.5)

    arrows = np.flatnonzero(np.diff(places // (_ARROW_SPACING * picture.point)))
    barbs = picture.point * np.array([(-4.0, 5.0), (2.5, 0.0), (-4.0, -5.0)])
    bearings = poses.headings[arrows, 0] + math.pi * (gears[arrows] < 0)
    tips = to_world(barbs, line[arrows, np.newaxis], bearings[:, np.newaxis])
    picture.segments(tips[:, :-1], tips[:, 1:], 1.2 * picture.point, colours[arrows, np.newaxis])

    for leg in reversed(range(progress.leg, min(progress.leg + _MOST_GHOSTS, len(course.gears)))):
        pose = course.poses[int(np.abs(course.places - course.stops[leg + 1]).argmin())]
        colour = FORWARD if course.gears[leg] > 0 else REVERSE
        strength = 0.8 ** (leg - progress.leg)
        parts = outline_of(rig).at(pose)
        picture.triangles(parts[:, [0, 1, 2, 0, 2, 3]], palette.faded(colour, 0.1 * strength))
        picture.path(parts[:, [0, 1, 2, 3, 0]], palette.faded(colour, 0.8 * strength))
        picture.discs(pose.axles[0], 4.5 * picture.point, colour)
        picture.discs(pose.axles[0], 2.2 * picture.point, palette.ASPHALT)


def announce_step(picture: Picture, rig: Rig, course: Course, progress: Progress) -> None:
    move = int(course.ends.searchsorted(progress.along + _DONE_DISTANCE, "right"))
    move = min(move, len(course.moves)) - 1
    steer, distance = course.moves[move]
    left = min(max(course.ends[move + 1] - progress.along, 1e-3), abs(distance))
    words = step_in_words(rig, steer, distance, left)
    if distance < 0 and rig.trailers:
        end = course.poses[int(np.abs(course.places - course.ends[move + 1]).argmin())]
        words += f", hitch to {math.degrees(end.hitch_angles[0]):z.0f}°"
    colour = FORWARD if distance > 0 else REVERSE
    picture.banner(f"{words}  ·  step {move + 1} of {len(course.moves)}", colour=colour)


def note_reason(picture: Picture, reason: str) -> None:
    for line in textwrap.wrap(reason, 44, max_lines=6):
        picture.note(line, colour=palette.WARNING)


@lru_cache(maxsize=4)
def bounds_of(rig: Rig, course: Course) -> Array:
    """Two opposite corners of the ground that the route needs."""
    corners = outline_of(rig).at(course.poses).reshape(-1, 2)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _ahead(course: Course, progress: Progress) -> tuple[int, Array]:
    """The first of the course's places that is still to come, and the gear from each on."""
    first = min(int(course.places.searchsorted(progress.along)), len(course.places) - 2)
    middles = (course.places[first:-1] + course.places[first + 1 :]) / 2
    return first, course.gears[course.stops.searchsorted(middles).clip(1, len(course.gears)) - 1]
