import math

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from tests.chains import oracle
from tests.chains.oracle import METHODS, angles_of, chain, excess, lengths_of
from tests.chains.problems import make_problem, problems
from viewer.base import threads
from viewer.chains import solve


@pytest.mark.parametrize("method", ["classic", "fabrik", "ccd"])
@given(problem=problems(limited=False))
def test_a_pass_matches_the_textbook(method, problem):
    solution = solve(problem.joints, problem.anywhere, method=method, tolerance=0, max_iterations=1)
    expected = getattr(oracle, method)(problem.joints, problem.anywhere)
    assert_allclose(solution.joints, expected, atol=1e-9)


def test_a_dls_step_toward_a_near_target_is_the_pseudoinverses():
    joints, miss = chain([3, 2, 2, 1], [0.3, 0.8, -0.4, 1.1]), np.array([2e-4, -1e-4])
    levers = joints[-1] - joints[:-1]
    jacobian = np.array([-levers[:, 1], levers[:, 0]])
    solution = solve(joints, joints[-1] + miss, method="dls", tolerance=0, max_iterations=1)
    step = angles_of(solution.joints) - angles_of(joints)
    assert_allclose(step, np.linalg.pinv(jacobian) @ miss, rtol=1e-4)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("method", METHODS)
def test_two_segments_obey_the_law_of_cosines_and_keep_their_elbow(method, side):
    start = chain([3, 4], [-0.6 * side, 1.2 * side])
    solution = solve(start, (5, 0), method=method, tolerance=1e-9)
    assert solution.reached
    assert_allclose(solution.joints[1], (1.8, -2.4 * side), atol=1e-7)


@pytest.mark.parametrize("method", METHODS)
@given(problem=problems())
def test_the_base_the_lengths_and_the_limits_hold(method, problem):
    joints = solve(problem.joints, problem.anywhere, method=method, limits=problem.limits).joints
    assert_array_equal(joints[0], problem.joints[0])
    assert_allclose(lengths_of(joints), lengths_of(problem.joints), rtol=1e-12)
    assert problem.limits is None or excess(joints, problem.limits) < 1e-9


@given(problems(most=30))
def test_auto_reaches_whatever_can_be_reached(problem):
    joints = solve(problem.joints, problem.reachable, limits=problem.limits).joints
    assert math.dist(joints[-1], problem.reachable) <= problem.reach / 1000


@given(problems(limited=True, most=3))
def test_no_pose_on_a_grid_comes_nearer_than_autos(problem):
    grids = np.meshgrid(*(np.linspace(low, high, 25) for low, high in problem.limits))
    tips = np.exp(1j * np.stack(grids, axis=-1).cumsum(axis=-1)) @ lengths_of(problem.joints)
    nearest = np.abs(tips - complex(*problem.anywhere - problem.joints[0])).min()
    solution = solve(problem.joints, problem.anywhere, limits=problem.limits)
    assert solution.error <= max(nearest + 1e-5, problem.reach / 1000)


@given(problems())
def test_solving_again_moves_nothing(problem):
    first = solve(problem.joints, problem.anywhere, limits=problem.limits).joints
    assert_array_equal(solve(first, problem.anywhere, limits=problem.limits).joints, first)


@pytest.mark.parametrize("method", METHODS)
@given(problem=problems())
def test_mirrored_input_gives_mirrored_output(method, problem):
    flip, limits = (1, -1), problem.limits
    plain = solve(problem.joints, problem.anywhere, method=method, limits=limits)
    limits = None if limits is None else -limits[:, ::-1]
    mirrored = solve(problem.joints * flip, problem.anywhere * flip, method=method, limits=limits)
    assert_array_equal(mirrored.joints * flip, plain.joints)


def test_a_straight_chain_with_lopsided_limits_mirrors_too():
    limits = np.array([(-1.0, 1.0), (-2.0, 1.5), (-2.0, 1.5)])
    plain = solve(chain([1, 1, 1]), (2.5, 0), limits=limits)
    mirrored = solve(chain([1, 1, 1]), (2.5, 0), limits=-limits[:, ::-1])
    assert plain.reached
    assert_allclose(mirrored.joints * (1, -1), plain.joints, atol=1e-12)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e-6, 1), (1, 1e8), (1e200, 1e201)])
@pytest.mark.parametrize("method", METHODS)
def test_scale_and_offset_change_nothing(method, scale, offset):
    joints, target = chain([4, 3, 2, 1], [0.2, 0.5, -0.3, 0.4]), np.array([3.0, 6.0])
    limits = [(-1.5, 1.5)] * 4
    plain = solve(joints, target, method=method, limits=limits)
    moved = solve(joints * scale + offset, target * scale + offset, method=method, limits=limits)
    assert (moved.reached, moved.iterations) == (True, plain.iterations)
    assert_allclose((moved.joints - offset) / scale, plain.joints, atol=1e-6)


@pytest.mark.parametrize("segments", [2, 3, 10, 100])
def test_a_moving_target_gives_smooth_motion(segments):
    turns = np.linspace(0, 4 * np.pi, 1000)
    targets = (0.55 + 0.3 * np.sin(3 * turns)) * [np.cos(turns), np.sin(turns)]
    poses = [chain([1 / segments] * segments, [1 / segments] * segments)]
    for target in targets.T:
        poses.append(solve(poses[-1], target).joints)
    moves = np.linalg.norm(np.diff(poses[1:], axis=0), axis=-1)
    assert moves.max() < 5 * lengths_of(targets.T).max()  # a flipped elbow would be over 30


@pytest.mark.parametrize("method", METHODS)
def test_a_batch_equals_its_chains_one_by_one_on_any_number_of_threads(method, monkeypatch):
    batch = [make_problem(seed, 10, limited=False) for seed in range(300)]
    joints, targets = [each.joints for each in batch], [each.anywhere for each in batch]
    options = {"method": method, "limits": [(-1, 2)] * 10}
    singles = [solve(*pair, **options) for pair in zip(joints, targets, strict=True)]
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        together = solve(joints, targets, **options)
        for field in ("joints", "error", "reached", "iterations"):
            expected = [getattr(single, field) for single in singles]
            np.testing.assert_array_equal(getattr(together, field), expected)


def test_a_batch_may_share_one_target_or_be_empty():
    joints = np.array([chain([1, 1], base=(x, 0)) for x in (0, 1, 9)])
    assert solve(joints, (0.5, 1)).reached.tolist() == [True, True, False]
    assert solve(joints[:0], (0.5, 1)).joints.shape == (0, 3, 2)


@pytest.mark.parametrize("tolerance", [0.5, 1e-3, 1e-10])
def test_the_tolerance_is_met_with_no_iteration_to_spare(tolerance):
    joints = chain([1, 1, 1], [0.3] * 3)
    solution = solve(joints, (0, 2), tolerance=tolerance)
    short = solve(joints, (0, 2), tolerance=tolerance, max_iterations=solution.iterations - 1)
    assert solution.error <= tolerance < short.error
    assert (solution.reached, short.reached) == (True, False)


def test_a_locked_joint_is_placed_to_the_last_bits_at_any_angle():
    for angle in np.linspace(-7, 7, 1001):
        joints = solve(chain([1]), (0, 0), limits=[(angle, angle)]).joints
        assert_allclose(joints[1], (math.cos(angle), math.sin(angle)), rtol=0, atol=2e-15)


def test_free_and_locked_joints_mix():
    limits = [(-np.inf, np.inf), (0.5, 0.5), (-np.pi, np.pi)]
    solution = solve(chain([1, 1, 1]), (-1.5, -0.5), limits=limits)
    assert solution.reached
    assert angles_of(solution.joints)[1] == pytest.approx(0.5)


def test_the_longest_chain_reaches_along_its_own_line():
    solution = solve(chain([1] * 10_000), (4000, 0), limits=[(-0.01, 0.01)] * 10_000)
    assert math.dist(solution.joints[-1], (4000, 0)) <= 10
