"""What the parking game shows of an attempt: the bay, the clearance, the score and advice."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from viewer.base.units import KM_H
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.vehicles import driver, guides, navigator, route_marks
from viewer.scenes.vehicles.navigator import Help
from viewer.scenes.vehicles.scenery import PAINT_WIDTH
from viewer.vehicles.control.driving import TICK, Halt
from viewer.vehicles.control.following import Course
from viewer.vehicles.model.outlines import to_world
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import OPEN_GROUND
from viewer.vehicles.parking.directions import counted, miss_in_words, wheel_in_words
from viewer.vehicles.parking.goals import known_ground
from viewer.vehicles.parking.levels import Bay, Level
from viewer.vehicles.parking.rules import Tally
from viewer.vehicles.swept_path.studies import Study
from viewer.vehicles.swept_path.sweep import sweep_poses

_CLOSE, _NEAR = 0.25, 1.5  # metres within which the clearance is a warning, and is drawn
_HINT_SECONDS = 8
_EXPLAIN_AFTER_SECONDS = 3  # seconds of planning, after which it explains the wait


def tally_in(state: State) -> Tally:
    return Tally(**{name: state[name].item() for name in vars(Tally())})


def course_to_show(state: State, rig: Rig) -> Course | None:
    course = navigator.course_in(state, rig)
    if not course or course.is_finished(navigator.progress_in(state)):
        return None
    is_shown = navigator.help_in(state) in (Help.SHOWING, Help.DRIVING)
    return course if is_shown and not tally_in(state).parked else None


def draw_bay(picture: Picture, bay: Bay, holds: bool) -> None:
    """Its outline, and chevrons that point the way to face."""
    colour = palette.GOOD if holds else palette.VEHICLES
    stroke = max(PAINT_WIDTH / picture.point, 1.5)
    for opacity, outline in ((0.16 if holds else 0.08, 0.0), (0.85, stroke)):
        style = {"angle": bay.heading, "corner": 0.08 * bay.size[1], "outline": outline}
        picture.boxes(bay.centre, bay.size, palette.faded(colour, opacity), **style)
    chevron = np.array([(-0.08, 0.17), (0.08, 0.0), (-0.08, -0.17)])
    chevrons = min(bay.size) * (chevron + np.array([[(-0.12, 0)], [(0.12, 0)]]))
    points = to_world(chevrons, bay.centre, bay.heading)
    paint = palette.mix(palette.ASPHALT, colour, 0.5)
    picture.segments(points[:, :-1], points[:, 1:], stroke * picture.point / 2, paint)


def draw_clearance(picture: Picture, state: State, tally: Tally) -> None:
    clearance, ends = float(state["clearance"]), state["clearance_ends"]
    if tally.touching:
        glow = palette.faded(palette.DANGER, 0.6)
        picture.discs(ends[1], 13 * picture.point, glow, softness=12 * picture.point)
        picture.discs(ends[1], 13 * picture.point, palette.DANGER, outline=2)
        picture.discs(ends[1], 3 * picture.point, palette.TEXT)
    elif clearance < _NEAR and not tally.parked:
        colour = palette.DANGER if clearance < _CLOSE else palette.TEXT
        colours = palette.faded(colour, min(2 * (1 - clearance / _NEAR), 0.9))
        picture.lines(ends[0], ends[1], colours)
        picture.discs(ends, 2.5 * picture.point, colours)


def note_attempt(picture: Picture, state: State, tally: Tally) -> None:
    score = "Helped, so no score" if state["helped"] else f"Score {tally.score}"
    score = "Demonstration" if state["demonstration"] else score
    picture.note(
        f"{score} · {tally.ticks * TICK:.0f} s · "
        f"{counted(tally.direction_changes, 'change')} · {counted(tally.bumps, 'bump')}"
    )
    speed, wheel = KM_H * abs(state["speed"]), wheel_in_words(float(state["steer"]))
    picture.note(f"{speed:.1f} km/h · wheel {wheel}")
    if (clearance := float(state["clearance"])) < OPEN_GROUND:
        least = min(tally.least_clearance, clearance)
        colour = palette.DANGER if clearance < _CLOSE else palette.MUTED
        picture.note(f"Clearance {clearance:.2f} m · least {least:.2f} m", colour=colour)
    if state["help_wait"] * TICK > _EXPLAIN_AFTER_SECONDS:
        picture.note("The first plan ever, or a hard one, may take a minute", colour=palette.TEXT)


def note_doubts(picture: Picture, level: Level, rig: Rig, course: Course) -> None:
    """Why a way that was found does not prove that the rig fits, as `plan` would say."""
    if doubts := _doubts_of(level, rig, course):
        route_marks.note_reason(picture, f"Undecided. {doubts[0]}")


@lru_cache(maxsize=4)
def _doubts_of(level: Level, rig: Rig, course: Course) -> list[str]:
    poses, site = course.poses, replace(level.site, area=known_ground(level, rig))
    rows = np.column_stack([poses.axles[:, 0], poses.headings[:, 0], poses.hitch_angles])
    swept = sweep_poses(rig, rows, np.zeros(len(rows)), "plan", site.coordinates)
    study = Study("", swept, site)
    # The place is on the screen, and a saved level no longer has its drawing's coordinates.
    leaves = ["The way leaves the known ground. Draw what is there, or give the level an area."]
    return leaves if study.outside else study.standing_doubts


def introduce(picture: Picture, state: State, tally: Tally, *, has_ended: bool) -> None:
    """What a demonstration says of itself. It claims a win only once it has won."""
    helping = navigator.help_in(state)
    if tally.is_clean_win:
        words = "A winning run."
    elif has_ended:
        words = "The level's own run misses."
    elif helping == Help.FAILED:
        words = "No way in was found."
        route_marks.note_reason(picture, navigator.reason_in(state))
    else:
        words = "Finding a way." if helping == Help.PLANNING else "A demonstration."
    picture.banner(f"{words} Press an arrow key for your turn.")


def advise(picture: Picture, state: State, tally: Tally, level: Level, rig: Rig) -> None:
    """The one thing that a player most needs to know."""
    helping, progress = navigator.help_in(state), navigator.progress_in(state)
    course, motion = course_to_show(state, rig), driver.motion_in(state)
    miss = "" if motion.speed else miss_in_words(level.bay, rig, motion.pose)
    if tally.parked:
        result = "Parked, with help" if state["helped"] else f"Parked: {tally.score}"
        picture.banner(f"{result}. L for the next level.", colour=palette.GOOD)
    elif helping in (Help.PLANNING, Help.PLANNING_TO_DRIVE):
        picture.banner("Finding a way. An arrow key cancels.")
    elif helping == Help.FAILED:
        picture.banner("No way in was found.", colour=palette.WARNING)
        route_marks.note_reason(picture, navigator.reason_in(state))
    elif motion.halt != Halt.NONE:
        guides.explain_halt(picture, motion.halt)
    elif course and course.straying(motion.pose, progress) > rig.width / 2:
        picture.banner("Off the route. F finds a new one.", colour=palette.WARNING)
    elif course and not (miss and helping == Help.SHOWING and course.is_near_end(progress)):
        route_marks.announce_step(picture, rig, course, progress)
    elif miss and tally.ticks:
        picture.banner(miss, colour=palette.WARNING)
    elif tally.ticks * TICK < _HINT_SECONDS and level.hint:
        picture.banner(level.hint)
