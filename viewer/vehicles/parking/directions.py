"""A plan's moves, and a miss of the bay, in a driver's words."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Pose, Rig
from viewer.vehicles.parking.levels import Bay
from viewer.vehicles.planning.planner import Plan

# The least share of full lock that has each name.
_TURNS = (
    (0.9, "full"),
    (0.625, "three-quarters"),
    (0.375, "half"),
    (0.16, "quarter"),
    (0.0, "slightly"),
)
_SIDES = ("at the front", "on the left", "at the back", "on the right")
_MOST_ERROR = 0.1  # rig widths by which rounding all of a plan's figures may move the rig
_EVEN = math.radians(1.5)  # within which a hitch is steady, or bends at an even rate
_GENTLE = math.radians(5)  # a trailer that turns less, in all or in a rig's length, goes straight
_STRAIGHT = math.radians(0.5)  # the most that the rig turns in a step that is called straight


class Step(NamedTuple):
    """A move of a plan, or a part of one, and what its driver is told."""

    steer: float
    distance: float
    end: Pose
    words: str  # such as "Reverse 4.25 m, half left"
    wheel: str  # such as "wheel 17.5° left"
    hitch: str  # such as "hitch to 31°" or "hold hitch at 31°", or empty with no trailer
    heading: str

    @property
    def sentence(self) -> str:
        return f"{self.words}: {', '.join(filter(None, [self.wheel, self.hitch, self.heading]))}"


def steps_of(plan: Plan) -> list[Step]:
    """Directions for a driver who holds the stated wheel, and in reverse steers by the hitch.

    Each figure has the fewest digits that keep such a driver to the plan. An error in a turn is
    multiplied by all the way that is left, so a long plan or a tight one gets more.
    """
    rig, parts = plan.rig, list(_parts_of(plan))
    allowed = min(_MOST_ERROR * rig.width, plan.clearance / 2) / math.sqrt(max(len(parts), 1))
    places, steps = np.array([end.axles[0] for *_, end in parts]), []
    for index, (steer, distance, start, end) in enumerate(parts):
        lever = outline_of(rig).length + np.hypot(*(places[index:] - start.axles[0]).T).max()
        turn = allowed / lever  # radians by which this step may leave the rig turned
        bend = abs(math.tan(steer)) / rig.wheelbase
        metres = _rounded(abs(distance), allowed / (1 + bend * lever), 1, 3)
        slack = turn * rig.wheelbase * math.cos(steer) ** 2 / abs(distance)
        degrees = _rounded(math.degrees(steer), math.degrees(slack), 0, 3)
        words = _in_words(rig, math.radians(degrees), math.copysign(metres or 1e-3, distance))
        hitch = ""
        if rig.trailers:
            slack = turn * rig.trailers[0].length / -distance if distance < 0 else math.inf
            error, digits = math.degrees(slack) / _touchiness(plan) ** 2, min(len(rig.trailers), 2)
            angles = (_rounded(each, error, 0, digits) for each in np.degrees(end.hitch_angles))
            is_held = distance < -rig.trailers[0].length / 2
            bent = np.abs(end.hitch_angles - start.hitch_angles).max()
            is_held &= bent < _EVEN / _touchiness(plan)
            hitch = "hold hitch at " if is_held else "hitch to "
            hitch += " ".join(f"{each:zg}°" for each in angles)
        heading = f"heading {_bearing(end.headings[0])}"
        steps.append(Step(steer, distance, end, words, f"wheel {_side(degrees)}", hitch, heading))
    return steps


class _Stretch(NamedTuple):
    """Of the last trailer's course."""

    gear: float
    side: float  # the sign of its turn, or 0 where that is too gentle to speak of
    metres: float
    first: float  # heading
    last: float


def in_short(plan: Plan) -> str:
    """The last trailer's course, for a plan whose steps are too fine for a person. Else empty."""
    if _touchiness(plan) == 1:
        return ""
    parts = []
    for _, distance, start, end in _parts_of(plan):
        metres, first, last = (
            math.dist(start.axles[-1], end.axles[-1]),
            start.headings[-1],
            end.headings[-1],
        )
        is_bend = abs(last - first) * outline_of(plan.rig).length > _GENTLE * metres
        parts.append(
            _Stretch(np.sign(distance), is_bend * np.sign(last - first), metres, first, last)
        )
    bends = (
        each if abs(each.last - each.first) > _GENTLE else each._replace(side=0)
        for each in _joined(parts)
    )
    phrases = []
    for gear, side, metres, _, last in _joined(bends):
        way = "left" if side == gear else "right"  # in reverse, a rising heading is to the right
        course = f"round to the {way}, until it faces {_bearing(last)}" if side else "straight"
        phrases.append(f"{'pull' if gear > 0 else 'back'} it {max(round(metres), 1)} m {course}")
    return (
        f"Steer by the last trailer: {'; '.join(phrases)}. "
        "The exact steps below are for an automatic controller."
    )


def _joined(stretches: Iterable[_Stretch]) -> Iterator[_Stretch]:
    """Neighbours in one gear that bend the same way become one."""
    for (gear, side), group in groupby(stretches, lambda each: each[:2]):
        *_, lengths, firsts, lasts = zip(*group, strict=True)
        yield _Stretch(gear, side, sum(lengths), firsts[0], lasts[-1])


def _bearing(radians: float) -> str:
    return f"{math.degrees(math.remainder(radians, math.tau)):z.0f}°"


def step_in_words(rig: Rig, steer: float, distance: float, left: float) -> str:
    """For the `left` metres that remain of a move, roughly enough to read while driving."""
    is_straight = abs(distance * math.tan(steer)) < _STRAIGHT * rig.wheelbase
    is_straight &= abs(steer) < _STRAIGHT
    metres = max(round(left, 2 if left < 0.95 else 1), 0.01)
    return _in_words(rig, 0.0 if is_straight else steer, math.copysign(metres, distance))


def wheel_in_words(steer: float) -> str:
    return _side(round(math.degrees(steer)))


def _parts_of(plan: Plan) -> Iterator[tuple[float, float, Pose, Pose]]:
    """Its moves with their ends, each halved until in reverse its hitches bend at an even rate."""

    def halved(steer: float, distance: float, start: Pose, end: Pose) -> Iterator[Any]:
        if distance < 0 and plan.rig.trailers:
            between = plan.rig.advance(start, steer, [distance / 4] * 3)
            even = np.linspace(start.hitch_angles, end.hitch_angles, 5)[1:-1]
            if np.abs(between.hitch_angles - even).max() > _EVEN / _touchiness(plan):
                yield from halved(steer, distance / 2, start, between[1])
                yield from halved(steer, distance / 2, between[1], end)
                return
        yield steer, distance, start, end

    for move, start, end in zip(plan.moves.tolist(), plan.poses, plan.poses[1:], strict=False):
        yield from halved(move[0], move[1], start, end)


def _touchiness(plan: Plan) -> float:
    """How many times more exactly its hitches are given in reverse than one trailer's.

    An error grows with the way reversed, so a shunt shorter than the rig keeps its few steps.
    """
    reversed_for = -plan.moves[:, 1].clip(max=0).sum()
    is_long = reversed_for > outline_of(plan.rig).length
    return 3.0 ** max(len(plan.rig.trailers) - 1, 0) if is_long else 1.0


def _rounded(value: float, error: float, fewest: int, most: int) -> float:
    """To the fewest decimal places that are within `error`."""
    figures = [round(float(value), places) for places in range(fewest, most + 1)]
    return next((each for each in figures if abs(each - value) <= error), figures[-1])


def _in_words(rig: Rig, steer: float, distance: float) -> str:
    """Such as "Reverse 4 m, half left". Left is the way that the wheel turns, in either gear."""
    amount = next(name for least, name in _TURNS if abs(steer) >= least * rig.max_steer)
    turn = f"{amount} {'left' if steer > 0 else 'right'}" if steer else "straight"
    metres = abs(distance)
    length = f"{100 * metres:g} cm" if metres < 0.95 else f"{metres:.7g} m"
    return f"{'Forward' if distance > 0 else 'Reverse'} {length}, {turn}"


def _side(degrees: float) -> str:
    return f"{abs(degrees):g}° {'left' if degrees > 0 else 'right'}" if degrees else "straight"


def miss_in_words(bay: Bay, rig: Rig, pose: Pose) -> str:
    """Why a rig that has stopped near the bay is not parked. Empty if it is, or is far off."""
    overhangs, skew = bay.overhangs(rig, pose), bay.skew(pose)
    if (overhangs > 0.6 * np.tile(bay.size, 2)).any():
        return ""
    faults = [
        f"{math.ceil(100 * overhangs[side] - 1e-6) / 100:.2f} m out {_SIDES[side]}"
        for side in np.argsort(-overhangs)[:2]
        if overhangs[side] > 0
    ]
    if skew > bay.tolerance:
        faults.append(f"{math.ceil(math.degrees(skew) - 1e-6)}° askew")
    cure = " Face the way of the arrows." if skew > math.pi / 4 else ""
    return f"Not parked: {', '.join(faults)}.{cure}" if faults else ""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
