"""Problems with known answers. Most are kinds of fault that other solvers have had."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.chains.oracle import METHODS, angles_of, chain, excess, lengths_of
from viewer.chains import solve

BENT = chain([6, 8], np.radians([90, -90]))
BENT_LIMITS = np.radians([(0, 180), (-135, 0)])
ACROSS_THE_SEAM = np.radians([(135, 225)])


def bearing(degrees):
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


HARD_CASES = {
    "on its own line": (chain([40, 40, 40]), (100, 0), None),
    "on a joint": (chain([10, 10, 10]), (20, 0), None),
    "on the base": (chain([10, 10, 10]), (0, 0), None),
    "straight behind": (chain([10, 10, 10]), (-25, 0), None),
    "too far": (chain([40, 40, 40]), (200, 50), None),
    "too near": (chain([100, 30]), (10, 0), None),
    "round a limit": (BENT, (-8.645, 8.559), BENT_LIMITS),
    "across 180°": (chain([1]), bearing(200), ACROSS_THE_SEAM),
    "outside the range": (chain([1]), bearing(100), ACROSS_THE_SEAM),
    "astronomical": (chain([10, 10]), (3e30, 3e30), None),
    "largest float": (chain([10, 10]), (1e308, -1e308), None),
}


@pytest.mark.parametrize(
    "case", ["on its own line", "on a joint", "on the base", "straight behind"]
)
def test_a_straight_chain_bends_for_a_target_in_line_with_it(case):
    joints, target, _ = HARD_CASES[case]
    solution = solve(joints, target)
    assert solution.reached
    assert math.dist(solution.joints[-1], target) <= lengths_of(joints).sum() / 1000


def test_too_far_it_points_at_the_target_and_rests():
    solution = solve(chain([40, 40, 40]), (200, 50))
    assert not solution.reached
    assert_allclose(solution.joints[-1], (116.417, 29.104), atol=1e-3)
    assert_array_equal(solve(solution.joints, (200, 50)).joints, solution.joints)


def test_too_near_it_folds_and_rests():
    solution = solve(chain([100, 30]), (10, 0))
    assert not solution.reached
    assert_allclose(solution.joints[-1], (70, 0), atol=1e-3)
    assert_array_equal(solve(solution.joints, (10, 0)).joints, solution.joints)


def test_one_call_finds_the_way_round_a_limit():
    solution = solve(BENT, (-8.645, 8.559), limits=BENT_LIMITS)
    assert_allclose(np.degrees(angles_of(solution.joints)), (170, -60), atol=0.3)


@pytest.mark.parametrize("method", METHODS)
def test_a_range_may_span_180_degrees(method):
    inside = solve(chain([1]), bearing(200), method=method, limits=ACROSS_THE_SEAM)
    outside = solve(inside.joints, bearing(100), method=method, limits=ACROSS_THE_SEAM)
    assert_allclose(inside.joints[1], bearing(200), atol=1e-3)
    assert_allclose(outside.joints[1], bearing(135), atol=1e-9)


def test_an_astronomical_target_does_no_lasting_harm():
    stretched = solve(chain([10, 10]), (3e30, 3e30)).joints
    assert_allclose(stretched[-1], np.multiply(20, bearing(45)), atol=1e-3)
    assert solve(stretched, (10, 10)).reached


@pytest.mark.parametrize("method", METHODS)
def test_lengths_do_not_drift_in_20000_calls(method):
    joints = chain([50, 30, 20])
    for call in range(20_000):
        target = 110 * math.cos(call / 50), 70 * math.sin(call / 31)
        joints = solve(joints, target, method=method, max_iterations=20).joints
    assert_allclose(lengths_of(joints), (50, 30, 20), rtol=2e-10)


def test_a_start_outside_its_limits_is_clamped_and_then_solved():
    start, limits = chain([1, 1, 1], [1.0, -2.0, 0.2]), [(-0.5, 0.5)] * 3
    clamped = solve(start, (2.8, 0.5), limits=limits, max_iterations=0)
    assert_allclose(angles_of(clamped.joints), (0.5, -0.5, 0.2))
    solution = solve(start, (2.8, 0.5), limits=limits)
    assert solution.reached
    assert excess(solution.joints, limits) < 1e-9


@pytest.mark.parametrize("case", HARD_CASES)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_stays_whole_and_reports_honestly(method, case):
    joints, target, limits = HARD_CASES[case]
    solution = solve(joints, target, method=method, limits=limits)
    error = math.dist(solution.joints[-1], target)
    assert_allclose(lengths_of(solution.joints), lengths_of(joints), rtol=1e-12)
    assert solution.error == pytest.approx(error)
    assert solution.reached is bool(error <= lengths_of(joints).sum() / 1000)
    assert limits is None or excess(solution.joints, limits) < 1e-9


@pytest.mark.parametrize("shared_bend", [False, True])
def test_auto_solves_the_benchmark_sets(shared_bend):
    limit, count = math.radians(45), 20_000
    random = np.random.default_rng(1)
    angles = random.uniform(-limit, limit, (count, 10))
    if shared_bend:
        angles = (angles[:, :1] + random.normal(0, 0.15, angles.shape)).clip(-limit, limit)
    headings = angles.cumsum(axis=1)
    targets = np.column_stack([np.cos(headings).sum(axis=1), np.sin(headings).sum(axis=1)])
    starts = np.tile(chain([1] * 10, [0.1] * 10), (count, 1, 1))
    limits = [(-limit, limit)] * 10
    joints = solve(starts, targets, limits=limits).joints
    assert (np.linalg.norm(joints[:, -1] - targets, axis=1) > 0.01).sum() <= count / 10_000
    assert max(excess(pose, limits) for pose in joints[::20]) < 1e-9
