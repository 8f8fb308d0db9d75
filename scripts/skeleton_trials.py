"""The benchmark's trials of headings, trees, obstacles and moving targets.

Each problem is made from a random pose within the limits, so it has an answer.
"""

import math
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version

import numpy as np

from scripts.chain_peers import Entrant, mink_peer, optik_peers
from viewer.base.arrays import Array
from viewer.chains import forward, solve, solve_tree
from viewer.chains.planar.poses import angles_of, wrap
from viewer.chains.planar.segments import HEADING_TOLERANCE

ROUNDS = 7  # the solvers take turns, so that a busy moment costs them all alike

LIMIT = math.radians(90)
LENGTHS, START_ANGLES = np.ones(6), np.full(6, 0.1)
LIMITS = np.full((6, 2), (-LIMIT, LIMIT))
START = forward(LENGTHS, START_ANGLES)
TOLERANCE = 6 / 1000

# A trunk of three bones that carries three limbs of three.
PARENTS = np.array([-1, 0, 1, 2, 3, 4, 5, 3, 7, 8, 2, 10, 11])
TIPS = [6, 9, 12]
TREE_LENGTHS = np.array([0, 1, 1, 1, 1, 0.8, 0.6, 1, 0.8, 0.6, 1, 0.8, 0.6])
TREE_ANGLES = np.radians([0, 90, 0, 0, 60, 20, 20, -60, -20, -20, 90, 20, 20])
SWING = math.radians(60)
TREE_LIMITS = np.add.outer(TREE_ANGLES, (-SWING, SWING))
TREE_TOLERANCE = 5.4 / 1000


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(
    entrants: Sequence[Entrant],
    is_right: Callable[[Array, Array], Array],
    peer: str,
    turns: int = ROUNDS,
) -> Array:
    """Print a table, and return each entrant's speed against the fastest whose name has `peer`."""
    solved = [is_right(each.angles(each.run()), each.rows).mean() for each in entrants]
    rounds = [[len(each.rows) / seconds_for(each.run) for each in entrants] for _ in range(turns)]
    rates = np.median(rounds, axis=0)
    ratios = rates / rates[[peer in each.name for each in entrants]].max()
    print(f"| Solver | Targets | Solved | Solves a second | Times {peer} |\n|---|--:|--:|--:|--:|")
    for each, share, rate, ratio in zip(entrants, solved, rates, ratios, strict=True):
        print(f"| {each.name} | {len(each.rows):,} | {share:.2%} | {rate:,.0f} | {ratio:.3g} |")
    return ratios


def is_within(angles: Array, limits: Array) -> Array:
    return np.abs(angles - angles.clip(limits[:, 0], limits[:, 1])).max(axis=-1) <= 1e-9


def heading() -> bool:
    goals = np.random.default_rng(0).uniform(-LIMIT, LIMIT, (100_000, 6))
    targets, headings = forward(LENGTHS, goals)[:, -1], wrap(goals.sum(axis=1))

    def is_right(angles: Array, rows: Array) -> Array:
        misses = np.hypot(*(forward(LENGTHS, angles)[:, -1] - targets[rows]).T)
        askew = np.abs(wrap(angles.sum(axis=1) - headings[rows]))
        return is_within(angles, LIMITS) & (misses <= TOLERANCE) & (askew <= HEADING_TOLERANCE)

    few = np.arange(2000)
    pairs = list(zip(targets[few], headings[few].tolist(), strict=True))
    singly = Entrant(
        "solve, one call a target",
        few,
        lambda: [solve(START, place, limits=LIMITS, heading=way).joints for place, way in pairs],
        lambda poses: angles_of(np.array(poses)),
    )
    together = Entrant(
        "solve, one batch",
        np.arange(len(targets)),
        lambda: solve(START, targets, limits=LIMITS, heading=headings).joints,
        angles_of,
    )
    peers = optik_peers(START_ANGLES, LIMIT, TOLERANCE, targets[few], headings[few])
    ratios = race([singly, together, *peers], is_right, "optik-py")
    print("The targets are 99.9% solved, and 10 times optik-py.")
    return bool(
        ratios[0] >= 10 and is_right(angles_of(together.run()), together.rows).mean() >= 0.999
    )


def tree() -> bool:
    goals = np.random.default_rng(0).uniform(-1, 1, (5000, len(PARENTS))) * SWING + TREE_ANGLES
    targets = forward(TREE_LENGTHS, goals, parents=PARENTS)[:, TIPS]
    start = forward(TREE_LENGTHS, TREE_ANGLES, parents=PARENTS)

    def is_right(angles: Array, rows: Array) -> Array:
        misses = forward(TREE_LENGTHS, angles, parents=PARENTS)[:, TIPS] - targets[rows]
        near = np.linalg.norm(misses, axis=-1).max(axis=1) <= TREE_TOLERANCE
        return near & is_within(angles, TREE_LIMITS)

    wishes = [dict(zip(TIPS, each, strict=True)) for each in targets]
    ours = Entrant(
        "solve_tree",
        np.arange(len(targets)),
        lambda: [solve_tree(start, PARENTS, each, limits=TREE_LIMITS).angles for each in wishes],
        np.array,
    )
    mink = mink_peer(PARENTS, TREE_LENGTHS, TREE_LIMITS, TREE_ANGLES, TIPS, TREE_TOLERANCE)
    tried = 300
    rows = np.flatnonzero([mink(each) is not None for each in targets[:tried]])
    name = f"mink {version('mink')}"
    theirs = Entrant(name, rows, lambda: [mink(each) for each in targets[rows]], np.array)
    ratios = race([ours, theirs], is_right, "mink")
    print(f"mink solved {len(rows)} of {tried}, and is timed on those alone.")
    print("The targets are 99.9% solved, and 20 times mink.")
    return bool(ratios[0] >= 20 and is_right(np.array(ours.run()), ours.rows).mean() >= 0.999)


def gaps(joints: Array, discs: Array) -> Array:
    """From each disc's rim to the nearest point of a chain."""
    points, centres = joints @ (1, 1j), discs[:, :2] @ (1, 1j)
    along = (centres[:, np.newaxis] - points[:-1]) / np.diff(points)
    return np.abs((along - along.real.clip(0, 1)) * np.diff(points)).min(axis=1) - discs[:, 2]


def among_discs(count: int) -> list[tuple[Array, Array, Array]]:
    """A start, a target, and ten discs that are clear of the start and of a pose that reaches."""
    random, problems = np.random.default_rng(0), []
    for _ in range(count):
        start, goal = forward(LENGTHS, random.uniform(-LIMIT, LIMIT, (2, 6)))
        discs = random.uniform((-5, -5, 0.3), (5, 5, 0.9), (60, 3))
        discs = discs[(gaps(start, discs) > 0) & (gaps(goal, discs) > 0)][:10]
        problems.append((start, goal[-1], discs))
    return problems


def obstacles() -> bool:
    problems = among_discs(5000)
    solve(START, (1, 1), obstacles=[(9, 9, 1)])
    began = time.perf_counter()
    poses = [solve(a, b, limits=LIMITS, obstacles=discs).joints for a, b, discs in problems]
    rate = len(poses) / (time.perf_counter() - began)
    solved = inside = 0
    for pose, (_, target, discs) in zip(poses, problems, strict=True):
        inside += gaps(pose, discs).min() < -1e-9
        is_legal = bool(is_within(angles_of(pose), LIMITS))
        solved += is_legal and math.dist(pose[-1], target) <= TOLERANCE
    print(f"Solved {solved / len(poses):.2%} of {len(poses):,}, at {rate:,.0f} a second.")
    print(f"{inside} ended inside a disc. The target is 99% solved.")
    return bool(solved >= 0.99 * len(poses) and not inside)


def detours() -> bool:
    """The same problems, a stride at a time. In some of them the discs leave no way round."""
    problems, reached, through = among_discs(100), 0, 0
    for pose, target, discs in problems:
        for _ in range(300):
            stride = solve(pose, target, limits=LIMITS, obstacles=discs, max_turn=0.1)
            way = forward(LENGTHS, np.linspace(angles_of(pose), stride.angles, 6))
            through += min(gaps(each, discs).min() for each in way) < -1e-6
            if stride.reached or np.array_equal(stride.joints, pose):
                break
            pose = stride.joints
        reached += stride.reached
    print(f"Reached {reached} of {len(problems)}. {through} strides entered a disc, and none may.")
    return not through


def track(joints: int, arms: int) -> tuple[float, float, float]:
    """The share of ticks that reach, the largest turn, and the ticks a second.

    The target is the tip of an arm whose joints swing through their whole ranges.
    """
    random, ticks, lengths = np.random.default_rng(0), 600, np.ones(joints)
    paces = random.uniform(0.005, 0.03, (arms, joints))
    phases, limits = random.uniform(0, math.tau, paces.shape), np.tile(LIMITS[0], (joints, 1))
    swings = LIMIT * np.sin(phases + np.multiply.outer(range(ticks + 1), paces))
    poses, reached, largest, seconds = forward(lengths, swings[0]), 0, 0.0, 0.0
    for angles in swings[1:]:
        targets, before = forward(lengths, angles)[:, -1], angles_of(poses)
        began = time.perf_counter()
        poses = solve(poses, targets, limits=limits, max_turn=0.1).joints
        seconds += time.perf_counter() - began
        reached += (np.hypot(*(poses[:, -1] - targets).T) <= joints / 1000).sum()
        largest = max(largest, np.abs(angles_of(poses) - before).max())
    return reached / (ticks * arms), largest, ticks * arms / seconds


def tracking() -> bool:
    results = {joints: track(joints, 200) for joints in (3, 4, 6, 10)}
    print("| Joints | Ticks that reach | Largest turn | Ticks a second |\n|--:|--:|--:|--:|")
    for joints, (share, largest, rate) in results.items():
        print(f"| {joints} | {share:.2%} | {largest:.6f} | {rate:,.0f} |")
    print("The targets are 97% with six joints, and 0.1 rad.")
    return bool(results[6][0] >= 0.97 and all(each[1] <= 0.1 + 1e-9 for each in results.values()))
