"""One iteration of a solver, taken apart into moves of one segment each.

The solver runs whole. The moves between its first and last pose are worked out from those two, so
what is shown is always what the library did. The lesson works on the arm's goal. The arm itself,
drawn as a faint line, glides after it once an iteration is over.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import follow, solve
from viewer.chains.planar.poses import angles_of, headings_of, joints_from, wrap
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.chains import arm, look

_SECONDS_A_MOVE = 0.4
_MOST_PRESSES = 24  # for one sweep of the chain; a longer chain moves several segments a press
_DRAGGING = ("classic", "fabrik")  # the methods that pull the chain off its base and back
_INK = palette.faded(palette.WARNING, 0.85)
_FAINT_INK = palette.faded(palette.WARNING, 0.35)
_BADGE = 9.5  # points, in radius
_BADGE_FILL = palette.faded(palette.NIGHT, 0.8)
_CAPTIONS = {
    "drag": "faces its target and slides its pin onto it",
    "classic": "slides back onto the pin before it, without turning",
    "fabrik": "goes back onto the pin before it, and faces where its own pin was",
    "ccd": "turns to put the tip in line with the target",
    "dls": "takes its share of a step that all the joints planned together",
}


def start_lesson(joints: Array) -> State:
    """`moves` counts those shown so far, with a fraction for the one under way."""
    return {
        "first": joints.copy(),
        "dragged": joints.copy(),
        "solved": joints.copy(),
        "moves": np.array(0.0),
        "moves_asked": np.array(0),
        "iteration": np.array(0),
    }


def plan(state: State, target: Array, method: str, limits: Array | None) -> None:
    """Work out the iteration. The moves that have been shown so far follow a target that moves."""
    joints = joints_from(state["joints"][0], state["lengths"], state["goal"])
    solution = solve(joints, target, method=method, limits=limits, tolerance=0.0, max_iterations=1)
    if method == "auto" and np.array_equal(solution.joints, joints):
        solution = solve(joints, target, limits=limits, max_iterations=50)  # it must start afresh
    bend = None if limits is None else limits[-1, 1] - limits[-1].mean()
    if not np.array_equal(target, state["target"]):
        state["iteration"] = np.array(0)
    state.update(
        target=target.copy(),
        first=joints,
        solved=solution.joints,
        dragged=follow(joints, target, bend_limit=bend),
    )


def play(state: State, method: str, limits: Array | None, *, asked: bool, rate: int) -> None:
    """Carry on with the move under way, or begin the next if `asked`."""
    count = len(state["lengths"])
    total, stride = count * (2 if method in _DRAGGING else 1), math.ceil(count / _MOST_PRESSES)
    if asked and state["moves"] == state["moves_asked"]:
        state["moves_asked"] = np.minimum(state["moves_asked"] + stride, total)
    progress = stride / (_SECONDS_A_MOVE * rate)
    state["moves"] = np.minimum(state["moves"] + progress, state["moves_asked"])
    if state["moves"] >= total:
        state["goal"] = arm.within(angles_of(state["solved"]), limits)
        state.update(start_lesson(state["solved"]), iteration=state["iteration"] + 1)


def draw_lesson(picture: Picture, state: State, method: str, radii: Array) -> None:
    """The segments part way through the iteration, and the lines that construct the next move."""
    count, moves = len(radii), float(state["moves"])
    picture.path(state["joints"], palette.faded(palette.MUTED, 0.35), width=1)
    if method not in _DRAGGING:
        index, caption = count - 1 - int(moves), "ccd" if method == "ccd" else "dls"
        _draw_turning(picture, state, radii, index, as_torque=method != "ccd")
        joints = turned_joints(state)
        _draw_numbers(picture, joints[:-1], joints[1:], index)
    else:
        going_back = moves >= count
        index = int(moves) - count if going_back else count - 1 - int(moves)
        caption = method if going_back else "drag"
        _draw_dragging(picture, state, radii, index, caption)
        _draw_numbers(picture, *dragged_segments(state), index)
    error = np.hypot(*(state["first"][-1] - state["target"]))
    picture.note(f"Iteration {state['iteration'] + 1}, from {error:,.2f} px away")
    picture.note(f"Segment {index + 1:,} {_CAPTIONS[caption]}", colour=_INK)


def dragged_segments(state: State) -> tuple[Array, Array]:
    """The starts and ends of the segments, part way through a drag and the return from it."""
    first, dragged, last = state["first"], state["dragged"], state["solved"]
    count = len(first) - 1
    out = (state["moves"] - np.arange(count)[::-1]).clip(0, 1)
    back = _eased(state["moves"] - count - np.arange(count))
    turned, slid = _eased(2 * out), _eased(2 * out - 1)
    before, between, after = map(headings_of, (first, dragged, last))
    headings = before + turned * wrap(between - before) + back * wrap(after - between)
    starts = first[:-1] + slid[:, np.newaxis] * (dragged - first)[:-1]
    starts += back[:, np.newaxis] * (last - dragged)[:-1]
    return starts, starts + (state["lengths"] * [np.cos(headings), np.sin(headings)]).T


def turned_joints(state: State) -> Array:
    """The joints, part way through turning one after another from the tip."""
    angles = state["goal"]
    shares = _eased(state["moves"] - np.arange(len(angles))[::-1])
    angles = angles + shares * wrap(angles_of(state["solved"]) - angles)
    return joints_from(state["first"][0], state["lengths"], angles)


def _draw_dragging(picture: Picture, state: State, radii: Array, index: int, move: str) -> None:
    starts, ends = dragged_segments(state)
    shown = look.at_most(400, len(radii))
    look.draw_rods(picture, starts[shown], ends[shown], radii[shown])
    first, dragged, last = state["first"], state["dragged"], state["solved"]
    if move == "classic":
        picture.lines(dragged[index : index + 2], last[index : index + 2], _INK)
        picture.discs(last[index : index + 2], 2.5, _INK)
        return
    # The free end lands where a line through the held end cuts a circle of the segment's length.
    held, toward, landing = (
        (dragged[index + 1], first[index], dragged[index])
        if move == "drag"
        else (last[index], dragged[index + 1], last[index + 1])
    )
    look.draw_ring(picture, held, state["lengths"][index], _FAINT_INK)
    picture.lines(held, [toward, landing], _INK)
    picture.discs([held, landing], 2.5, _INK)


def _draw_turning(
    picture: Picture, state: State, radii: Array, index: int, *, as_torque: bool
) -> None:
    joints, target = turned_joints(state), state["target"]
    look.draw_chain(picture, joints, radii)
    pivot, tip = joints[index], joints[-1]
    lever = float(np.hypot(*(tip - pivot)))
    look.draw_ring(picture, pivot, lever, _FAINT_INK)
    picture.lines([pivot, tip if as_torque else pivot], [tip, target], _INK)
    heading = headings_of(np.array([pivot, tip]))[0]
    left = wrap(angles_of(state["solved"])[index] - angles_of(joints)[index])
    look.draw_arcs(picture, pivot, lever, heading, heading + left, _INK, width=3.5)
    picture.discs(pivot, 2.5, _INK)


def _draw_numbers(picture: Picture, starts: Array, ends: Array, index: int) -> None:
    """A badge on each segment that has room for one, and always on the one that moves next."""
    spans, size = ends - starts, _BADGE * picture.point
    stride = math.ceil(2.8 * size / np.hypot(*spans[0]))
    others = [each for each in range(0, len(spans), stride) if abs(each - index) >= stride]
    for each in (*others, index):
        place, label = starts[each] + spans[each] / 2, f"{each + 1:,}"
        fill, ink = (_INK, palette.NIGHT) if each == index else (_BADGE_FILL, palette.TEXT)
        picture.boxes(place, (size * max(2, 0.5 + 0.75 * len(label)), 2 * size), fill, corner=size)
        picture.text(place, label, colour=ink, size=12)


def _eased(share: Array) -> Array:
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)
