"""Measure the chain solvers beside their peers, and run the long trials that the tests sample.

    python -m scripts.benchmark_chains [NAME ...] [--robots FOLDER]

With no names it runs them all. `arms`, `limbs` and `following` are of robots in 3D. Those, `speed`,
`heading` and `tree` need the peers. Every solver's answers are checked by the same forward
kinematics, and only those within tolerance and limits count.
"""

import argparse
import math
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

import viewer
from scripts.chain_peers import INSTALL, Entrant, ikpy_peer, optik_peers
from scripts.robot_trials import arms, find_urdf, following, limbs
from scripts.skeleton_trials import (
    ROUNDS,
    detours,
    heading,
    is_within,
    obstacles,
    race,
    seconds_for,
    tracking,
    tree,
)
from viewer.base.arrays import Array
from viewer.base.threads import thread_count
from viewer.chains import solve
from viewer.chains.planar.batches import METHODS
from viewer.chains.planar.poses import angles_of, joints_from

SEGMENTS = 10
LIMIT = math.radians(45)
LIMITS = np.full((SEGMENTS, 2), (-LIMIT, LIMIT))
START_ANGLES = np.full(SEGMENTS, 0.1)
START = joints_from((0, 0), 1.0, START_ANGLES)
TOLERANCE = SEGMENTS / 1000


def targets_of(kind: str, count: int, seed: int = 0) -> Array:
    """Tips of poses within the limits: each joint on its own, or all sharing a bend."""
    random = np.random.default_rng(seed)
    angles = random.uniform(-LIMIT, LIMIT, (count, SEGMENTS))
    if kind == "shared bend":
        angles = (angles[:, :1] + random.normal(0, 0.15, angles.shape)).clip(-LIMIT, LIMIT)
    return joints_from((0, 0), 1.0, angles)[:, -1].copy()


def speed() -> bool:
    targets = targets_of("uniform", 10_000)
    batch, rows = np.tile(START, (len(targets), 1, 1)), np.arange(len(targets))

    def is_right(angles: Array, rows: Array) -> Array:
        misses = joints_from((0, 0), 1.0, angles)[:, -1] - targets[rows]
        return is_within(angles, LIMITS) & (np.hypot(*misses.T) <= TOLERANCE * (1 + 1e-9))

    entrants = [
        Entrant(
            "solve, one call a target",
            rows,
            lambda: [solve(START, target, limits=LIMITS).joints for target in targets],
            lambda poses: angles_of(np.array(poses)),
        ),
        Entrant(
            f"solve, one batch on {thread_count()} cores",
            rows,
            lambda: solve(batch, targets, limits=LIMITS).joints,
            angles_of,
        ),
        *optik_peers(START_ANGLES, LIMIT, TOLERANCE, targets),
        ikpy_peer(START_ANGLES, LIMIT, targets[:50]),
    ]
    ratios = race(entrants, is_right, "optik-py")
    print("The peers solve the general 3D problem. The targets are 10 and 60 times optik-py.")
    return bool(ratios[0] >= 10 and ratios[1] >= 60)


def reach() -> bool:
    count, worst = 200_000, 0
    print(f"| Method | Unsolved of {count:,}: uniform | Shared bend |\n|---|--:|--:|")
    batch = np.broadcast_to(START, (count, *START.shape))
    sets = [targets_of(kind, count) for kind in ("uniform", "shared bend")]
    for method in METHODS:
        left = [(~solve(batch, each, method=method, limits=LIMITS).reached).sum() for each in sets]
        print(f"| `{method}` | {left[0]:,} | {left[1]:,} |")
        worst = max(left) if method == "auto" else worst
    return worst <= count / 10_000


def iteration_costs(chains: int, segments: int) -> list[float]:
    """For each method, nanoseconds a segment an iteration, over a whole call of four iterations."""
    start = joints_from((0, 0), 1 / segments, np.full((chains, segments), 1 / segments))
    costs = []
    for method in METHODS:
        work = partial(solve, start, (0.3, 0.6), method=method, tolerance=0, max_iterations=4)
        iterations = work().iterations.sum()
        costs.append(1e9 * seconds_for(work) / iterations / segments)
    return costs


def scaling() -> bool:
    """Ten times the chains or the segments should cost about ten times as much an iteration."""
    ladders = [[(100, 10), (1000, 10), (10_000, 10), (100_000, 10)]]
    ladders.append([(100, 10), (100, 100), (100, 1000), (100, 10_000)])
    sizes = list(dict.fromkeys(ladders[0] + ladders[1]))
    best = np.min([[iteration_costs(*size) for size in sizes] for _ in range(ROUNDS)], axis=0)
    costs = dict(zip(sizes, best, strict=True))
    print(f"| Chains × segments | {' | '.join(METHODS)} |\n|---|{'--:|' * len(METHODS)}")
    for (chains, segments), row in costs.items():
        print(f"| {chains:,} × {segments:,} | {' | '.join(f'{cost:.0f}' for cost in row)} |")
    growth = max(
        10 * (costs[larger] / costs[smaller]).max()
        for ladder in ladders
        for smaller, larger in pairwise(ladder)
    )
    print(f"In ns a segment an iteration. Ten times the work cost at most {growth:.1f} times.")
    return growth <= 13


def juggle() -> bool:
    print("| Balls | Seeds without a drop in 5 minutes | Fastest tip, px/s |\n|--:|--:|--:|")
    passed = True
    for balls in (1, 2, 3):
        clean, fastest = 0, 0.0
        for seed in range(10):
            scene = viewer.create("juggle", seed=seed, balls=balls)
            tips, lowest = [], math.inf
            for _ in range(300 * scene.rate):
                scene.step()
                state = scene.state()
                tips.append(state["joints"][-1])
                lowest = min(lowest, state["balls"][:, 1].min())
            clean += lowest > 15
            fastest = max(fastest, np.hypot(*np.diff(tips, axis=0).T).max() * scene.rate)
        print(f"| {balls} | {clean} of 10 | {fastest:.1f} |")
        passed &= clean == 10 and fastest <= 240
    return passed


def main() -> None:
    planar = speed, reach, scaling, juggle, heading, tree, obstacles, detours, tracking
    trials: dict[str, Callable[[], bool]] = {trial.__name__: trial for trial in planar}
    spatial = {trial.__name__: trial for trial in (arms, limbs, following)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*trials, *spatial]))
    parser.add_argument(
        "--robots",
        type=Path,
        metavar="FOLDER",
        help="where the URDF files are; by default in the package example-robot-data",
    )
    arguments = parser.parse_args()
    find = partial(find_urdf, folder=arguments.robots)
    trials |= {name: partial(trial, find) for name, trial in spatial.items()}
    names = arguments.names or list(trials)
    if unknown := set(names) - set(trials):
        parser.error(f"there is no trial called {min(unknown)}; choose from {', '.join(trials)}")
    missed = []
    for name in names:
        print(f"\n## {name}\n")
        try:
            if not trials[name]():
                missed.append(name)
        except ImportError as error:
            sys.exit(f"{error}. This trial needs: {INSTALL}")
    sys.exit(f"\nTarget missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
