"""Measure the chain solvers beside their peers, and run the long trials that the tests sample.

    python -m scripts.benchmark_chains [speed] [reach] [scaling] [juggle]

With no names it runs them all. `speed` needs `pip install optik-py ikpy`. Every solver's answers
are checked by the same forward kinematics, and only those within tolerance and limits count.
"""

import argparse
import math
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import numpy as np

import viewer
from viewer.base.arrays import Array
from viewer.base.threads import thread_count
from viewer.chains import solve
from viewer.chains.batches import METHODS
from viewer.chains.poses import angles_of, joints_from

SEGMENTS = 10
LIMIT = math.radians(45)
LIMITS = np.full((SEGMENTS, 2), (-LIMIT, LIMIT))
START_ANGLES = np.full(SEGMENTS, 0.1)
START = joints_from((0, 0), 1.0, START_ANGLES)
TOLERANCE = SEGMENTS / 1000
ROUNDS = 7  # the solvers take turns, so that a busy moment costs them all alike


def targets_of(kind: str, count: int, seed: int = 0) -> Array:
    """Tips of poses within the limits: each joint on its own, or all sharing a bend."""
    random = np.random.default_rng(seed)
    angles = random.uniform(-LIMIT, LIMIT, (count, SEGMENTS))
    if kind == "shared bend":
        angles = (angles[:, :1] + random.normal(0, 0.15, angles.shape)).clip(-LIMIT, LIMIT)
    return joints_from((0, 0), 1.0, angles)[:, -1].copy()


@dataclass(frozen=True)
class Entrant:
    name: str
    count: int  # of targets, the first of the set
    run: Callable[[], object]  # the part that is timed
    angles: Callable[..., Array]  # from what `run` returned


def ours(targets: Array) -> list[Entrant]:
    batch = np.tile(START, (len(targets), 1, 1))
    return [
        Entrant(
            "solve, one call a target",
            len(targets),
            lambda: [solve(START, target, limits=LIMITS).joints for target in targets],
            lambda poses: angles_of(np.array(poses)),
        ),
        Entrant(
            f"solve, one batch on {thread_count()} cores",
            len(targets),
            lambda: solve(batch, targets, limits=LIMITS).joints,
            angles_of,
        ),
    ]


def optik_peers(targets: Array) -> list[Entrant]:
    """Position only, to our tolerance, on one thread and on all. The faster is the yardstick."""
    import optik

    parts = ['<robot name="arm"><link name="link0"/>']
    for index in range(SEGMENTS + 1):
        parts.append(
            f'<link name="link{index + 1}"/>'
            f'<joint name="joint{index}" type="{"revolute" if index < SEGMENTS else "fixed"}">'
            f'<parent link="link{index}"/><child link="link{index + 1}"/>'
            f'<origin xyz="{min(index, 1)} 0 0"/><axis xyz="0 0 1"/>'
            f'<limit lower="{-LIMIT}" upper="{LIMIT}" effort="1" velocity="1"/></joint>'
        )
    frames = np.tile(np.eye(4), (len(targets), 1, 1))
    frames[:, :2, 3] = targets
    goals, start = frames.tolist(), START_ANGLES.tolist()  # lists are its fastest input
    config = optik.SolverConfig(tol_f=TOLERANCE**2, angular_weight=[0.0, 0.0, 0.0])

    def entrant(threads: int) -> Entrant:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "arm.urdf")).write_text("".join(parts) + "</robot>")
            robot = optik.Robot.from_urdf_file(str(path), "link0", f"link{SEGMENTS + 1}")
        robot.set_parallelism(threads)
        return Entrant(
            f"optik-py {version('optik-py')}, parallelism {threads}",
            len(targets),
            lambda: [robot.ik(config, goal, start) for goal in goals],
            lambda answers: np.array([answer[0] if answer else start for answer in answers]),
        )

    return [entrant(threads) for threads in sorted({1, thread_count()})]


def ikpy_peer(targets: Array) -> Entrant:
    from ikpy.chain import Chain
    from ikpy.link import OriginLink, URDFLink

    links = [OriginLink()]
    for index in range(SEGMENTS):
        origin = [min(index, 1), 0, 0]
        links.append(URDFLink(str(index), origin, [0, 0, 0], [0, 0, 1], bounds=(-LIMIT, LIMIT)))
    links.append(URDFLink("tip", [1, 0, 0], [0, 0, 0], joint_type="fixed"))
    chain = Chain(links, active_links_mask=[False, *[True] * SEGMENTS, False])
    start = [0, *START_ANGLES, 0]
    return Entrant(
        f"ikpy {version('ikpy')}",
        len(targets),
        lambda: [chain.inverse_kinematics([x, y, 0], initial_position=start) for x, y in targets],
        lambda answers: np.array(answers)[:, 1:-1],
    )


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def speed() -> bool:
    targets = targets_of("uniform", 10_000)
    try:
        entrants = [*ours(targets), *optik_peers(targets), ikpy_peer(targets[:50])]
    except ImportError as error:
        sys.exit(f"{error}. The speed table needs: pip install optik-py ikpy")
    solved = []
    for entrant in entrants:
        angles = entrant.angles(entrant.run())
        misses = joints_from((0, 0), 1.0, angles)[:, -1] - targets[: entrant.count]
        within = (np.abs(angles) <= LIMIT + 1e-9).all(axis=1)
        solved.append(np.mean(within & (np.hypot(*misses.T) <= TOLERANCE * (1 + 1e-9))))
    rounds = [[each.count / seconds_for(each.run) for each in entrants] for _ in range(ROUNDS)]
    rates = np.median(rounds, axis=0)
    ratios = rates / rates[2:-1].max()
    print("| Solver | Targets | Solved | Solves a second | Times optik-py |\n|---|--:|--:|--:|--:|")
    for entrant, share, rate, ratio in zip(entrants, solved, rates, ratios, strict=True):
        print(f"| {entrant.name} | {entrant.count:,} | {share:.2%} | {rate:,.0f} | {ratio:.3g} |")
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
    trials = {trial.__name__: trial for trial in (speed, reach, scaling, juggle)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(trials))
    names = parser.parse_args().names or list(trials)
    if unknown := set(names) - set(trials):
        parser.error(f"there is no trial called {min(unknown)}; choose from {', '.join(trials)}")
    missed = []
    for name in names:
        print(f"\n## {name}\n")
        if not trials[name]():
            missed.append(name)
    sys.exit(f"\nTarget missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
