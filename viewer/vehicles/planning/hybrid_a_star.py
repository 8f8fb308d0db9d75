"""Hybrid A* from both ends at once, which finds rough routes. It can be stopped and sent on.

Growing from the goal turns reversing into a bay, which is unstable, into driving out of it, which
is not. Each node tries to meet the other tree along a Reeds-Shepp curve. They need not meet
exactly, as the optimiser closes a gap.

No cell of a grid is ever closed. A node in a cell that has been visited is queued again at a lower
priority, and is next compared on a finer grid. So open ground is crossed in long steps, and a tight
spot gets as fine a search as it needs.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inner, kernel
from viewer.vehicles.control.reversing import steady_angles
from viewer.vehicles.model.kinematics import HEADING, HITCHES, ROUGH, roll, roll_with
from viewer.vehicles.planning.contacts import find_contacts
from viewer.vehicles.planning.heap import ENTRY, pop, push
from viewer.vehicles.planning.heuristic import Heuristic, heuristic_for
from viewer.vehicles.planning.problem import (
    BACKING,
    CROWDING,
    GRAZING,
    GRAZING_BAND,
    MOST_TRAILERS,
    Problem,
    Route,
    unwound,
)
from viewer.vehicles.planning.reeds_shepp import reeds_shepp

# Nodes, and the driving that leads from one to the next.

_NODE = np.dtype(
    [
        ("configuration", "f8", HITCHES + MOST_TRAILERS),
        ("cost", "f8"),  # from its tree's root
        ("estimate", "f8"),  # of the cost from here to the other root
        ("aim", "f8"),  # the curvature of the move from its parent
        ("distance", "f8"),
        ("parent", "i8"),
        ("tree", "i8"),  # 0 grows from the start. 1 grows from the goal, so its moves are undone.
        ("level", "i8"),  # how fine a grid it takes to tell it from the nodes already expanded
        ("blocked", "?"),  # whether its move was cut short
        ("held", "?"),  # whether the wheel was worked to hold the trailers on the circle `aim`
    ],
    align=True,
)


@kernel
def _holding_curvature(
    configuration: Array, aim: float, links: Array, gains: Array, lock: float, steady: Array
) -> float:
    """What the reversing assist would steer, to back along a circle. `steady` is room to work."""
    steady_angles(aim, links, steady)
    curvature = aim
    for index in range(len(links)):
        curvature -= gains[index] * (configuration[HITCHES + index] - steady[index])
    return max(-lock, min(curvature, lock))


@inner
def _drive(problem: Problem, nodes: Array, index: int, finest: float, room: Array) -> int:
    """Make a node's move from its parent, fill in the rest of it, and count the tests of contact.

    A move that is blocked is cut short, to within `finest` metres or a sixteenth of its length.
    """
    node = nodes[index]
    parent = nodes[node["parent"]]
    here, there, steady = room[0], room[1], room[2]
    for place in range(len(here)):
        here[place] = parent["configuration"][place]
    gear, wanted = math.copysign(1.0, node["distance"]), abs(node["distance"])
    price = BACKING if (gear < 0) != node["tree"] else 1.0
    cost = parent["cost"] + problem.reversal * (parent["distance"] * gear < 0)
    cost += problem.steering * abs(node["aim"] - parent["aim"]) / problem.lock
    made, stride, curvature, tests = 0.0, problem.stride, node["aim"], 0
    is_blocked = False
    while made < wanted:
        if not is_blocked:
            stride = min(stride, wanted - made)
            if node["held"]:
                curvature = _holding_curvature(
                    here, node["aim"], problem.links, problem.gains, problem.lock, steady
                )
        for place in range(len(here)):
            there[place] = here[place]
        roll_with(there, gear * stride, gear * stride * curvature, problem.links, ROUGH, room[2:])
        gap, tests = math.inf, tests + 1
        for hitch in range(len(problem.limits)):
            if abs(there[HITCHES + hitch]) > problem.limits[hitch]:
                gap = -math.inf
        if gap > 0:
            gap = find_contacts(
                problem.circles,
                problem.parts,
                problem.links,
                here,
                there,
                problem.easy_gap,
                problem.least_gap,
                problem.contacts,
            )
        if gap >= problem.least_gap:
            tightness = (problem.easy_gap - gap) / (problem.easy_gap - problem.least_gap)
            grazing = max(tightness - 1 + GRAZING_BAND, 0.0) / GRAZING_BAND
            cost += stride * (price + CROWDING * tightness**2 + GRAZING * grazing**2)
            made = wanted if stride == wanted - made else made + stride
            here, there = there, here
        else:
            is_blocked = True
        if is_blocked:
            if stride < max(finest, made / 16):
                break
            stride /= 2
    for place in range(len(here)):
        node["configuration"][place] = here[place]
    node["distance"], node["cost"], node["blocked"] = gear * made, cost, is_blocked
    return tests


# The two trees, and the grids that say what is new.

_REFINEMENT = 1.6  # how much finer each grid is than the last
_COARSEST = cast(int, np.int64(0))  # not a plain 0, for which Numba would compile each kernel again
_FRONTIER = -1  # the level of a node that extends the frontier, and goes first whatever its cell
# The widest gap of each kind of meeting, in steps and radians. The best of each kind is kept, as
# a cheap route with a wide gap may prove impossible to join.
_GAPS = (1e-6, 0.01, 0.04, 0.12, 0.3, 0.6)

_MOST_NODES = 1_000_000  # 150 MB with their queues, and then the search starts afresh
_SLOTS = 1 << 22  # of the hash table of cells, in which a clash only costs a node its turn
_LEVELS = 10
_CELL, _TURN, _BEND = 0.7, 0.3, 0.4  # the coarsest grid, in steps and radians of heading and hitch
_HEURISTIC_WEIGHT = 1.5  # the weight of the estimate against the cost so far
_DELAY_STEPS = 3.0  # steps that a node is put back by, times level × (level + 1)
_BEARINGS, _BEARING = 64, 0.02  # the frontier's headings near a root's, and their spacing
_ADVANCE = 0.002  # steps by which a node must pass the frontier to extend it

_PROGRESS = np.dtype([("nodes", "i8"), ("turns", "i8"), ("tests", "i8", 2), ("cells", "i8", 2)])
_MEETING = np.dtype([("score", "f8"), ("cost", "f8"), ("gap", "f8"), ("nodes", "i8", 2)])


class Trees(NamedTuple):
    progress: Array  # one record; `cells` counts those of the coarsest grid that each tree holds
    nodes: Array  # the two roots come first
    queues: Array  # one for each tree
    visited: Array  # by the hash of a cell of any grid
    residents: Array  # a cheap node in each cell of the coarsest grid, or 0
    frontier: Array  # (2, _BEARINGS, 2): how far each tree has got to either side of its root
    meetings: Array  # one for each of _GAPS
    room: Array  # five configurations, to work in
    curve: Array


def _roots(ends: Array, gears: tuple[float, float], turns: int) -> Trees:
    """Two roots. The count of `turns` varies the moves, so a second search grows differently."""
    size = ends.shape[1]
    trees = Trees(
        progress=np.zeros(1, _PROGRESS),
        nodes=np.zeros(_MOST_NODES, _NODE),
        queues=np.zeros((2, _MOST_NODES), ENTRY),
        visited=np.zeros(_SLOTS, bool),
        residents=np.zeros(_SLOTS // 16, int),
        frontier=np.zeros((2, _BEARINGS, 2)),
        meetings=np.zeros(len(_GAPS), _MEETING),
        room=np.zeros((5, size)),
        curve=np.zeros((3, 2)),
    )
    trees.progress[["nodes", "turns"]] = 2, turns
    trees.meetings["score"] = math.inf
    trees.nodes["configuration"][:2, :size] = ends
    trees.nodes["distance"][:2] = gears[0], -gears[1]  # so a change of gear there has its price
    trees.nodes["tree"][:2] = trees.nodes["parent"][:2] = trees.queues["item"][:, 1] = 0, 1
    trees.queues["item"][:, 0] = 1
    return trees


@inner
def _enqueue(
    nodes: Array, index: int, queues: Array, visited: Array, hitches: int, step: float
) -> bool:
    """Queue a node at the coarsest level at which its cell is new. False if there is none."""
    node = nodes[index]
    while node["level"] < _LEVELS:
        level = node["level"]
        if level == _FRONTIER or not visited[_slot_of(node, hitches, step, level, node["tree"])]:
            delay = _DELAY_STEPS * step * level * (level + 1)
            priority = node["cost"] + _HEURISTIC_WEIGHT * node["estimate"] + delay
            push(queues[node["tree"]], priority, index)
            return True
        node["level"] += 1
    return False


@inner
def _extends_frontier(here: Array, root: Array, step: float, frontier: Array) -> bool:
    """Whether a pose near its root is the furthest yet to one side, at its heading.

    Out of a tight space a rig gains a centimetre with each shunt, which only the finest grid would
    see. Following up such gains at once saves searching all of that grid.
    """
    sine, cosine = math.sin(here[HEADING]), math.cos(here[HEADING])
    aside = ((here[1] - root[1]) * cosine - (here[0] - root[0]) * sine) / step
    bearing = math.floor((here[HEADING] - root[HEADING]) / _BEARING) + _BEARINGS // 2
    is_furthest = False
    if 0 <= bearing < _BEARINGS and abs(aside) < 1:
        for side in range(2):
            reach = 1 + aside if side else 1 - aside
            if reach > frontier[bearing, side] + _ADVANCE:
                frontier[bearing, side], is_furthest = reach, True
    return is_furthest


@inner
def _slot_of(node: Array, hitches: int, step: float, level: int, tree: int) -> int:
    """A hash of the node's cell, in the grid of that level and that tree."""
    fineness, key = _REFINEMENT**level, 2 * level + tree + 3
    for place in range(HITCHES + hitches):
        value = node["configuration"][place]
        if place == HEADING:
            value -= math.tau * math.floor((value + _TURN / 2) / math.tau)
        size = _CELL * step if place < HEADING else _TURN if place == HEADING else _BEND
        key = (key * 0x2545F4914F6CDD1D ^ key >> 29) + math.floor(value * fineness / size + 0.5)
    return (key * 0x2545F4914F6CDD1D >> 30) % _SLOTS


# Expansion.

_GAP_PRICE = 4  # reversals that a gap of one step or one radian is reckoned to cost

_TURNS = (-2, -1, 0, 1, 2)  # in each gear: full lock, part of it, and straight
_TIGHT = 0.3  # steps; a node that is blocked sooner than this has no use for part of the lock
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, which varies moves without chance


@kernel
def _grow(problem: Problem, heuristic: Heuristic, trees: Trees, tests: int, bound: float) -> bool:
    """Expand nodes for `tests` more tests of contact, toward routes that cost under `bound`.

    False when there are no more nodes to expand, or no room for their children.
    """
    progress, nodes, queues = trees.progress[0], trees.nodes, trees.queues
    spent, cells, hitches = progress["tests"], progress["cells"], len(problem.links)
    tests += spent[0] + spent[1]
    while spent[0] + spent[1] < tests:
        # The tree that has covered less ground is the one in a tight spot, and gets more turns.
        tree = int(spent[1] * math.sqrt((cells[1] + 20) / (cells[0] + 20)) < spent[0])
        if not queues[tree, 0]["item"]:
            tree = 1 - tree
        if not queues[tree, 0]["item"] or progress["nodes"] > len(nodes) - 4 * len(_TURNS):
            return False
        index = pop(queues[tree])
        node = nodes[index]
        spent[tree] += 1
        if node["cost"] + node["estimate"] > bound:
            continue
        level = node["level"]
        slot = _slot_of(node, hitches, problem.step, level, node["tree"])
        is_new, trees.visited[slot] = level == _FRONTIER or not trees.visited[slot], True
        node["level"] += 1  # it may have another turn, with other moves
        _enqueue(nodes, index, queues, trees.visited, hitches, problem.step)
        if not is_new:
            continue
        progress["turns"] += 1
        cells[tree] += level == 0

        # Take a curve to the other root. If the other tree has a node in this cell, meet it as
        # it stands, and take a curve to a node nearer its root.
        slot = _slot_of(node, hitches, problem.step, _COARSEST, 1 - tree)
        near = trees.residents[slot % len(trees.residents)]
        curvature = problem.tightest * min(0.4 + progress["turns"] * _GOLDEN % 1, 1.0)
        for attempt in range(3 if near and nodes[near]["tree"] != tree else 1):
            other = near if attempt else 1 - tree
            for _ in range(1 + progress["turns"] % 4 if attempt == 2 else 0):
                other = nodes[other]["parent"]
            first, second = (other, index) if tree else (index, other)
            spent[tree] += _meet(problem, trees, first, second, curvature * (attempt != 1), bound)
        spent[tree] += _expand(problem, heuristic, trees, index, max(level, 0))
    return True


@inner
def _expand(problem: Problem, heuristic: Heuristic, trees: Trees, index: int, level: int) -> int:
    """Queue a node's children, and count the tests of contact."""
    progress, nodes = trees.progress[0], trees.nodes
    hitches, step = len(problem.links), problem.step
    node, dither, tests = nodes[index], progress["turns"] * _GOLDEN % 1, 0
    tree, is_tight = node["tree"], node["blocked"] and abs(node["distance"]) < _TIGHT * step
    finest = problem.stride / (64 if node["blocked"] else _REFINEMENT**level)
    for move in range(2 * len(_TURNS)):
        gear, turn = 1.0 if move < len(_TURNS) else -1.0, _TURNS[move % len(_TURNS)]
        dither = (dither * 7 + _GOLDEN) % 1
        length = step * (1 - 0.5 * (dither * 13 % 1)) / (1 + 0.15 * level)
        if node["blocked"] and gear * node["distance"] > 0:
            if abs(turn) < 2:
                continue
            # It cannot go on. It edges sideways instead, by going half way back to change lock.
            gear, length = -gear, abs(node["distance"]) * (0.4 + 0.2 * dither)
        elif is_tight and abs(turn) == 1:
            continue
        child = nodes[progress["nodes"]]
        child["parent"], child["tree"], child["distance"] = index, tree, gear * length
        child["held"] = gear < 0 and hitches > (abs(turn) == 2)
        child["aim"] = problem.tightest if child["held"] else problem.lock
        child["aim"] *= turn * (0.5 if abs(turn) == 2 else 0.8 * dither)
        tests += _drive(problem, nodes, progress["nodes"], finest, trees.room)

        here, there = trees.room[0], problem.ends[1 - tree]
        for place in range(HITCHES):
            here[place] = child["configuration"][place]
        column = int((here[0] - heuristic.left) / heuristic.cell)
        row = int((here[1] - heuristic.bottom) / heuristic.cell)
        _, columns, rows = heuristic.metres.shape
        if not (child["distance"] and 0 < column < columns - 1 and 0 < row < rows - 1):
            continue
        start, end = (there, here) if tree else (here, there)
        gears, prices = (0.0, -gear) if tree else (gear, 0.0), (problem.reversal, BACKING)
        unhindered = reeds_shepp(start, end, problem.tightest, gears, prices, trees.curve)
        child["estimate"] = max(unhindered, heuristic.metres[tree, column, row])
        child["level"] = _FRONTIER * _extends_frontier(
            here, problem.ends[tree], step, trees.frontier[tree]
        )
        if _enqueue(nodes, progress["nodes"], trees.queues, trees.visited, hitches, step):
            slot = _slot_of(child, hitches, step, _COARSEST, tree) % len(trees.residents)
            resident = trees.residents[slot]
            if not resident or child["cost"] < nodes[resident]["cost"] + step:
                trees.residents[slot] = progress["nodes"]
            progress["nodes"] += 1
    return tests


@inner
def _meet(
    problem: Problem, trees: Trees, first: int, second: int, curvature: float, bound: float
) -> int:
    """Note the meeting of a node of each tree if it is the best of its kind, and count the tests.

    With a `curvature`, a curve joins the towing units. The trailers follow it from whichever
    end lets them be towed forward, so they stay in line, and only their angles are left to meet.
    """
    progress, nodes, curve = trees.progress[0], trees.nodes, trees.curve
    free, tests = progress["nodes"], 1
    if curvature:
        start, end = trees.room[0], trees.room[1]
        for place in range(HITCHES):
            start[place] = nodes[first]["configuration"][place]
            end[place] = nodes[second]["configuration"][place]
        gears = nodes[first]["distance"], -nodes[second]["distance"]
        cost = reeds_shepp(start, end, curvature, gears, (problem.reversal, BACKING), curve)
        bound = min(bound, trees.meetings[0]["score"], trees.meetings[1]["score"])
        if nodes[first]["cost"] + cost + nodes[second]["cost"] >= bound:
            return tests
        low, high = 0, len(curve) - 1
        while low <= high:
            tree = int(curve[high, 1] <= 0)
            aim, distance = curve[high if tree else low, 0], curve[high if tree else low, 1]
            low, high = low + 1 - tree, high - tree
            if distance:
                node = nodes[free]
                node["parent"], node["tree"], node["held"] = second if tree else first, tree, False
                node["aim"], node["distance"] = aim, -distance if tree else distance
                tests += _drive(problem, nodes, free, math.inf, trees.room)
                if node["blocked"]:
                    return tests
                first, second = (first, free) if tree else (free, second)
                free += 1

    one, two, gap = nodes[first], nodes[second], 0.0
    for place in range(problem.ends.shape[1]):
        apart = one["configuration"][place] - two["configuration"][place]
        apart = (apart + math.pi) % math.tau - math.pi if place >= HEADING else apart / problem.step
        gap += apart * apart
    gap = math.sqrt(gap)
    cost = one["cost"] + two["cost"] + problem.reversal * (one["distance"] * two["distance"] > 0)
    score = cost + _GAP_PRICE * problem.reversal * gap
    for kind in range(len(_GAPS)):
        if gap < _GAPS[kind]:
            best = trees.meetings[kind]
            if score < best["score"] and first + second > 1:
                best["nodes"][0], best["nodes"][1], progress["nodes"] = first, second, free
                best["score"], best["cost"], best["gap"] = score, cost, gap
            break
    return tests


# The search, as the planner calls it.


class Candidate(NamedTuple):
    route: Route
    score: float  # its cost, with a price on its gap
    gap: float  # where the trees meet, in steps and radians


class Search:
    def __init__(
        self,
        problem: Problem,
        edges: Array,
        region: Array,
        width: float,
        gears: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        """`width` is the gap that the rig needs between `edges`, which lie in `region`."""
        self._problem, self._gears = problem, gears
        self._heuristic = heuristic_for(edges, region, problem.ends, width)
        self._trees = _roots(problem.ends, gears, 0)
        self.is_spent = False  # the next `grow` starts afresh

    def grow(self, tests: int, bound: float) -> None:
        """Search on for so many tests of contact, for routes that score under `bound`."""
        if self.is_spent:
            self._trees = _roots(self._problem.ends, self._gears, self._trees.progress["turns"][0])
        self.is_spent = not _grow(self._problem, self._heuristic, self._trees, tests, bound)

    def take(self, bound: float, gap_weight: float) -> Candidate | None:
        """The best route under `bound` not yet taken. `gap_weight` scales a gap's price."""
        meetings = self._trees.meetings
        price = gap_weight * _GAP_PRICE * self._problem.reversal
        ranks = np.where(
            meetings["score"] < bound, meetings["cost"] + price * meetings["gap"], np.inf
        )
        if ranks.min() == math.inf:
            return None
        best = meetings[ranks.argmin()]
        candidate = Candidate(self._route(*best["nodes"]), float(best["score"]), float(best["gap"]))
        best["score"] = math.inf
        return candidate

    def _route(self, first: int, second: int) -> Route:
        (out, onward), (back, undone) = self._branch(first), self._branch(second)
        back[:, HEADING] += unwound(back[-1], out[-1, HEADING])[HEADING] - back[-1, HEADING]
        # One of the two poses that meet is left out, and a root never is.
        configurations = [out[:-1], back[::-1]] if len(onward) else [out, back[-2::-1]]
        moves = np.concatenate([onward, undone[::-1] * (1, -1)])
        return Route(np.concatenate(configurations), moves[:, 0], moves[:, 1])

    def _branch(self, index: int) -> tuple[Array, Array]:
        """The configurations and the moves from a root to a node, a stride at a time."""
        problem, nodes = self._problem, self._trees.nodes
        lineage = []
        while index > 1:
            lineage.append(nodes[index])
            index = nodes["parent"][index]
        configurations, moves = [problem.ends[index]], []
        steering = problem.links, problem.gains, problem.lock, self._trees.room[0]
        for node in reversed(lineage):
            aim, left = float(node["aim"]), float(node["distance"])
            while abs(left) > 1e-12:
                here = configurations[-1].copy()
                curvature = _holding_curvature(here, aim, *steering) if node["held"] else aim
                distance = math.copysign(min(abs(left), problem.stride), left)
                roll(here, distance, distance * curvature, problem.links, ROUGH)
                configurations.append(here)
                moves.append((curvature, distance))
                left -= distance
        return np.array(configurations), np.reshape(moves, (-1, 2))
