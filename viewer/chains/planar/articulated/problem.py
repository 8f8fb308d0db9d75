"""What is asked of one skeleton or a batch, as the arrays that the kernel takes."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.threads import run_in_parts
from viewer.chains.planar import checks
from viewer.chains.planar.articulated.search import solve_skeletons
from viewer.chains.planar.checks import NO_ANGLES
from viewer.chains.planar.segments import REFUSED

STARTS = 200  # restarts before a target is given up
UNTIL_DONE = 2**62  # iterations
_GRAIN = 200  # bones that repay waking a thread


class Problem(NamedTuple):
    """In the order of the kernel's arguments, which says how each is laid out."""

    parents: Array
    aimed: Array
    weights: Array
    headed: Array
    targets: Array
    limits: Array
    headings: Array
    rests: Array
    turns: Array
    obstacles: Array
    free_root: bool
    tolerance: float
    starts: int
    budget: int
    strides: int = 1

    def run(self, poses: Array, reports: Array) -> int:
        """Move (skeletons, n, 2) `poses` in place and fill `reports`. Returns a verdict."""
        if len(poses) == 1:
            return solve_skeletons(poses, *self, reports, 0, 1)
        verdicts = []

        def run_part(part: int, first: int, stop: int) -> None:
            verdicts.append(solve_skeletons(poses, *self, reports, first, stop))

        run_in_parts(run_part, len(poses), grain=max(1, _GRAIN // poses.shape[1]))
        return REFUSED if REFUSED in verdicts else max(verdicts)

    def solve(self, poses: Array) -> Array:
        """The same for one pose or many that are known to be sound. Returns the reports."""
        batch = poses.reshape(-1, *poses.shape[-2:])
        reports = np.empty((len(batch), 3))
        self.run(batch, reports)
        return reports

    def of_row(self, row: int) -> "Problem":
        """The part that belongs to one skeleton of a batch."""

        def own(values: Array, each: int) -> Array:
            return values[row * each : (row + 1) * each] if len(values) > each else values

        bones = len(self.parents) - 1
        return self._replace(
            targets=own(self.targets, len(self.aimed)),
            limits=own(self.limits, bones),
            headings=own(self.headings, len(self.headed)),
            rests=own(self.rests, bones),
            turns=own(self.turns, bones),
        )


def chain_problem(
    shape: tuple[int, ...],
    targets: Array,
    limits: Array,
    heading: ArrayLike | None,
    rest: ArrayLike | None,
    max_turn: ArrayLike | None,
    obstacles: ArrayLike | None,
    tolerance: float,
    starts: int,
    budget: int,
) -> Problem:
    """For chains whose joints have that shape. The four options are checked here."""
    headings = rests = turns = NO_ANGLES
    each, every = (shape[-2] - 1,), (*shape[:-2], shape[-2] - 1)
    # The checks cost more than a solve does, so an ordinary number goes round them.
    if isinstance(heading, float) and abs(heading) <= math.tau:
        headings = np.array((heading,))
    elif heading is not None:
        headings = checks.copy_finite(heading, "heading", (), shape[:-2]).ravel()
        checks.warn_of_degrees(headings, "heading", 4)
    if rest is not None:
        rests = checks.copy_finite(rest, "rest", each, every).ravel()
        checks.warn_of_degrees(rests, "rest", 4)
    if isinstance(max_turn, float) and 0 <= max_turn <= math.tau:
        turns = np.array((max_turn,))
    elif max_turn is not None:
        turns = checks.copy_turns(max_turn, each, every).ravel()
        checks.warn_of_degrees(turns, "max_turn", 4)
    ranges = limits if limits.ndim == 2 else limits.reshape(-1, 2)
    discs = checks.copy_obstacles(obstacles)
    options = targets, ranges, headings, rests, turns, discs, False, tolerance, starts, budget, 1
    return tuple.__new__(Problem, _in_a_row(shape[-2]) + options)


@lru_cache(maxsize=64)
def _in_a_row(joints: int) -> tuple[Array, ...]:
    """A chain's parents, and its tip as the one joint that is aimed and the one bone headed."""
    tip = np.array([joints - 1], dtype=np.int64)
    return np.arange(-1, joints - 1, dtype=np.int64), tip, np.ones(1), tip
