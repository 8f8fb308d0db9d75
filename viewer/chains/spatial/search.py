"""Descent with restarts: from the caller's start, and only if that fails, from others.

Most descents that will fail show it within a few steps, so they are dropped early. The restarts
are a fixed list, which makes the same call give the same answer.
"""

import math
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inner, inner_inlined, kernel
from viewer.chains.planar.geometry import chance, wrapped
from viewer.chains.spatial.descent import descend
from viewer.chains.spatial.kinematics import dot
from viewer.chains.spatial.limits import (
    free_full_turns,
    place_idle,
    unwind,
    within_limits,
    within_turn,
)
from viewer.chains.spatial.tasks import TURN_COST, read_target

# The stalls that a descent is allowed: from the start, from a restart, and to find a nearest miss.
_FIRST_STALLS, _RESTART_STALLS, _ALL_STALLS = 3.0, 2.0, math.inf
_OUT_OF_REACH_RESTARTS = 24  # when a target is farther than its limb is long
_CHOICES = 16  # poses that reach, among which a limb that moves slowly picks the nearest
_SAME_BRANCH = 0.5  # radians. A start from which no joint must move farther is a good one.
_FULL_RESTARTS = 9  # that are settled to the bottom, when none reaches
_RESTART_MARGIN = 0.2  # tolerances by which a miss must beat an earlier one, to be worth a jump
_WIDEST_RESTART = 30.0  # radians or limb lengths from home, in a range with no end in sight
_REST_ROUNDS = 60
_LEAST_GAIN = 1e-5  # of the squared distance from rest
_REFUSED = -(2**40)  # in place of a count of misses, and so low that no sum of those hides it
_CENTRING = 12.0  # radians away from a limit, for each limb length that a target is away


@kernel
def solve_rows(
    nodes: Array,
    variables: Array,
    tasks: Array,
    idle: Array,
    targets: Array,
    options: Array,
    tolerance: float,
    values: Array,
    errors: Array,
    count: int,
) -> int:
    """Solve one limb `count` times, from and into `values`.

    `targets`, `values` and `errors` are flat, with a run for each solve. `errors` gets a distance
    and an angle for each target. `options` is (1 or count, 2, joints): rest values and the most
    turns, with NaN for none. Returns how many missed, or far below 0 for a bad target or start.
    """
    # Copies, since other threads have the same tables.
    nodes, variables, tasks = nodes.copy(), variables.copy(), tasks.copy()
    rows, joints = 0, options.shape[2]
    for number in range(len(tasks)):
        rows += 6 if tasks[number].is_pose else 3
    system, misses = np.empty((len(variables) + rows + 2, rows)), 0
    for row in range(count):
        own, report = values[row * joints :], errors[row * (len(errors) // count) :]
        rests, turns = options[row % len(options), 0], options[row % len(options), 1]
        for column in range(joints):
            if not abs(own[column]) < 1e9:
                return _REFUSED
        for number in range(len(tasks)):
            if not read_target(tasks[number], targets[row * (len(targets) // count) :]):
                return _REFUSED
        place_idle(idle, own, rests, turns)
        has_rest = joints > 0 and not math.isnan(rests[0])
        has_turn = joints > 0 and not math.isnan(turns[0])
        for index in range(len(variables)):
            each = variables[index]
            given, each.rest = own[each.column], rests[each.column]
            each.start = each.value = min(max(given, each.least), each.most)
            turn = turns[each.column]
            each.turn = max(turn - abs(given - each.start), 0.0) if has_turn else math.inf

        reached = _solve(nodes, variables, tasks, system, tolerance, has_rest, has_turn)
        for index in range(len(variables)):
            own[variables[index].column] = variables[index].value
        for number in range(len(tasks)):
            task = tasks[number]
            report[2 * task.number] = math.sqrt(task.distance)
            report[2 * task.number + 1] = math.sqrt(task.angle)
        misses += not reached
    return misses


@inner
def _solve(
    nodes: Array,
    variables: Array,
    tasks: Array,
    system: Array,
    tolerance: float,
    has_rest: bool,
    has_turn: bool,
) -> bool:
    """From each variable's `start` to its `value`. Returns whether that reaches."""
    reached = is_local = False
    if has_turn:
        within_turn(variables)
        _weigh(tasks, 0.0)
        if not has_rest:
            energy = descend(nodes, variables, tasks, system, tolerance, 0.0)[0]
            _lean_from_limits(variables, tasks, energy, tolerance)
        reached = descend(nodes, variables, tasks, system, tolerance, 2 * _FIRST_STALLS)[1]
    must_stride = has_turn and not reached
    if not reached:
        reached, is_local = _search(nodes, variables, tasks, system, tolerance, has_rest, has_turn)
    if has_rest and reached:
        _ease_to_rest(nodes, variables, tasks, system, tolerance)
    if must_stride:
        _aim_stride(variables, is_local)
        reached = _settle(nodes, variables, tasks, system, tolerance)[1]
    return reached


@inner
def _search(
    nodes: Array,
    variables: Array,
    tasks: Array,
    system: Array,
    tolerance: float,
    has_rest: bool,
    has_turn: bool,
) -> tuple[bool, bool]:
    """Find a pose that reaches, or else the nearest miss, with no thought for the turn limit.

    Returns whether it reaches, and whether it lies downhill from the start.
    """
    restarts, choices = tasks[0].restarts, _CHOICES if has_rest or has_turn else 1
    for number in range(len(tasks)):
        task = tasks[number]
        goal, anchor = task.goal, task.anchor
        way = goal[9] - anchor[0], goal[10] - anchor[1], goal[11] - anchor[2]
        if math.sqrt(dot(way, way)) > task.reach + tolerance:
            restarts = min(restarts, _OUT_OF_REACH_RESTARTS)
    _weigh(tasks, 0.0)
    within_limits(variables)
    leading = least_cost = math.inf
    winner = 0
    for attempt in range(1 + restarts):
        _restart(variables, tasks, attempt, has_rest)
        stalls = _RESTART_STALLS if attempt else _FIRST_STALLS
        energy, reached = descend(nodes, variables, tasks, system, tolerance, stalls)
        if attempt:
            unwind(variables)
        if reached:
            move, calls, from_rest = _costs(variables)
            cost = from_rest if has_rest else calls
            if not attempt and (move < _SAME_BRANCH or not (has_rest or has_turn)):
                return True, True
            if cost < least_cost:
                least_cost, winner = cost, attempt
                _keep_as_best(variables)
            choices -= 1
            if not choices:
                break
        elif attempt and energy < leading:
            leading = energy
            for index in range(len(variables)):
                variables[index].lead = variables[index].value
        free_full_turns(variables)

    if least_cost == math.inf:
        winner = _nearest_miss(nodes, variables, tasks, system, tolerance, has_rest, restarts)
    elif not (has_rest or has_turn):
        return True, False
    within_limits(variables)
    for index in range(len(variables)):
        variables[index].value = variables[index].best
    _weigh(tasks, 0.0)
    return descend(nodes, variables, tasks, system, tolerance, 0.0)[1], winner == 0


@inner
def _nearest_miss(
    nodes: Array,
    variables: Array,
    tasks: Array,
    system: Array,
    tolerance: float,
    has_rest: bool,
    restarts: int,
) -> int:
    """Settle fully: from the start, from the most promising restart, and from a few others.

    Leaves the winner in `best`, and returns its number, which for the start is 0.
    """
    least_cost, winner = math.inf, 0
    for attempt in range(1 + min(restarts, _FULL_RESTARTS)):
        within_limits(variables)
        _restart(variables, tasks, attempt * (3 * len(tasks) - 2), has_rest)
        if attempt:
            free_full_turns(variables)
        for index in range(len(variables) if attempt == 1 else 0):
            variables[index].value = variables[index].lead
        energy, reached = _settle(nodes, variables, tasks, system, tolerance)
        unwind(variables)
        cost = math.sqrt(energy) * tasks[0].length
        if reached or cost < least_cost - _RESTART_MARGIN * (tolerance + cost / 1000):
            least_cost, winner = cost, attempt
            _keep_as_best(variables)
        if reached:
            break
    return winner


@inner
def _settle(
    nodes: Array, variables: Array, tasks: Array, system: Array, tolerance: float
) -> tuple[float, bool]:
    """Descend to the very bottom, with the caller's weights.

    Unequal weights make a narrow, curved valley, so they are brought in by thirds.
    """
    energy, reached, first = 0.0, False, 3
    for number in range(len(tasks)):
        first = first if tasks[number].priority == 1 else 1
    for thirds in range(first, 4):
        _weigh(tasks, thirds / 3)
        energy, reached = descend(nodes, variables, tasks, system, tolerance, _ALL_STALLS)
    return energy, reached


@inner
def _ease_to_rest(
    nodes: Array, variables: Array, tasks: Array, system: Array, tolerance: float
) -> None:
    """Projected gradient descent: slide toward the rest values, with every task kept met."""
    share, cost = 1.0, _costs(variables)[2]
    for _ in range(_REST_ROUNDS):
        for index in range(len(variables)):
            each = variables[index]
            each.kept = each.value
            each.step = _way_to_rest(each) * share / max(1.0, share * math.sqrt(cost))
        reached = descend(nodes, variables, tasks, system, tolerance, _FIRST_STALLS)[1]
        gain = cost - _costs(variables)[2]
        if reached and gain > _LEAST_GAIN * cost:
            cost, share = cost - gain, min(1.3 * share, 2.0)
            continue
        for index in range(len(variables)):
            variables[index].value = variables[index].kept
        share /= 3
        if share < 0.01 or (reached and gain > -_LEAST_GAIN * cost):
            break
    descend(nodes, variables, tasks, system, tolerance, 0.0)


@inner_inlined
def _keep_as_best(variables: Array) -> None:
    for index in range(len(variables)):
        variables[index].best = variables[index].value


@inner_inlined
def _weigh(tasks: Array, power: float) -> None:
    """A power of 0 makes all alike, which is best for finding a pose that meets them all."""
    for number in range(len(tasks)):
        tasks[number].weight = tasks[number].priority ** (power / 2) if power else 1.0


@inner_inlined
def _way_to_rest(each: Any) -> float:
    way = each.rest - each.value
    return wrapped(way) if each.is_periodic and each.most - each.least == math.inf else way


@inner_inlined
def _costs(variables: Array) -> tuple[float, float, float]:
    """What a pose that reaches is judged by.

    They are the longest move of any joint from its start, the calls that the turn limit makes it
    take, and its squared distance from rest.
    """
    move = calls = squares = 0.0
    for index in range(len(variables)):
        each = variables[index]
        way = abs(each.value - each.start)
        move, calls = max(move, way / each.unit), max(calls, way / max(each.turn, 1e-12))
        squares += (_way_to_rest(each) / each.unit) ** 2
    return move, calls, squares


@inner_inlined
def _restart(variables: Array, tasks: Array, attempt: int, has_rest: bool) -> None:
    """Attempt 0 is the start. Most others move only the joints that serve the worst task alone."""
    worst, farthest = -1, -1.0
    for number in range(len(tasks) if attempt % (3 * len(tasks) - 2) > 1 else 0):
        task = tasks[number]
        error = task.distance / task.length**2 + TURN_COST**2 * task.angle
        if error > farthest:
            worst, farthest = number, error
    is_partial = False
    for index in range(len(variables)):
        is_partial |= variables[index].owner == worst >= 0
    for index in range(len(variables)):
        each = variables[index]
        if not attempt or not each.turn:
            each.value = each.start
        elif attempt == 1 and has_rest:
            each.value = min(max(each.rest, each.least), each.most)
        elif each.owner == worst or not is_partial:
            # They owe nothing to the start, so solving again finds no more than this call did.
            home = min(max(0.0, each.least), each.most)
            swing = math.tau if each.is_periodic else _WIDEST_RESTART * each.unit
            low, high = max(each.least, home - swing), min(each.most, home + swing)
            each.value = low + (high - low) * chance(attempt, index)


@inner_inlined
def _lean_from_limits(variables: Array, tasks: Array, energy: float, tolerance: float) -> None:
    """Have the next step use any spare joints to keep off the limits, by more the longer it is.

    A limb that follows a moving target drifts, and would sooner or later wedge itself on them.
    """
    way = math.sqrt(energy)
    for index in range(len(variables) if way * tasks[0].length > tolerance / 4 else 0):
        each = variables[index]
        if 0 < each.most - each.least < math.inf:
            side = (2 * each.value - each.least - each.most) / (each.most - each.least)
            each.step = -min(_CENTRING * way * each.unit, each.turn) * side * abs(side)


@inner_inlined
def _aim_stride(variables: Array, is_local: bool) -> None:
    """Replace a goal in `value` by the stride toward it that the turn limit allows.

    A goal that lies downhill leaves the stride room to keep the links near their targets, so long
    as it gains half a stride on the goal. Any other is gone to directly, or it would slide back.
    """
    calls = max(_costs(variables)[1], 1.0)
    within_turn(variables)
    for index in range(len(variables)):
        each = variables[index]
        goal, room = each.value, (calls - 0.5) * each.turn
        each.value = min(max(each.start + (goal - each.start) / calls, each.low), each.high)
        if is_local and calls > 1:
            each.low, each.high = max(each.low, goal - room), min(each.high, goal + room)
        else:
            each.low = each.high = each.value
