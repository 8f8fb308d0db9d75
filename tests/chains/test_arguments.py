from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import viewer.chains
from viewer.base.errors import MachineError
from viewer.chains import follow, solve

ARM = [(0, 0), (1, 0), (2, 1)]
NAN, INF = float("nan"), float("inf")


def test_the_public_names():
    assert viewer.chains.__all__ == [
        *("Robot", "RobotSolution", "Skeleton", "Solution", "TreeSolution"),
        *("follow", "forward", "load_robot", "load_skeleton", "solve", "solve_tree"),
    ]
    solution = solve(ARM, (1, 1))
    fields = solution.joints, solution.error, solution.reached, solution.iterations
    assert list(map(type, fields)) == [np.ndarray, float, bool, int]


@pytest.mark.parametrize(
    ("joints", "target", "message"),
    [
        (ARM, (NAN, 0), r"target is \(nan, 0.0\)"),
        (ARM, (0, INF), r"target is \(0.0, inf\)"),
        ([ARM, ARM], [(0, 1), (NAN, 0)], r"target\[1\] is"),
        (ARM, (1, 2, 3), r"target has shape \(3,\)"),
        (ARM, [(1, 2, 3), (4, 5, 6)], r"target has shape \(2, 3\)"),
        ([ARM, ARM], [(1, 2)] * 3, r"one for each chain in the shape \(2, 2\)"),
        (ARM, None, "target"),
        (ARM, "up", "target must be real numbers"),
        (ARM, (1j, 0), "target must be real numbers"),
        ([(0, 0), (1, 0), (1, 0)], (1, 1), r"joints\[1\] has zero length"),
        ([ARM, [(0, 0), (0, 0), (1, 0)]], (1, 1), r"joints\[1, 0\] has zero length"),
        ([(0, 0), (NAN, 0)], (1, 1), r"joints\[1\] is \(nan, 0.0\)"),
        ([(-1e308, 0), (1e308, 0)], (1, 1), "a length over 1e300"),
        ([(0, 0)], (1, 1), r"joints has shape \(1, 2\)"),
        ([(0, 0, 0), (1, 0, 0)], (1, 1), r"joints has shape \(2, 3\)"),
        ([(0, 0), (1,)], (1, 1), "joints must be real numbers in a regular shape"),
        (np.zeros((10_002, 2)), (1, 1), "10,001 segments, and a chain has at most 10,000"),
    ],
)
@pytest.mark.parametrize("function", [solve, follow])
def test_a_bad_problem_is_refused_by_name(function, joints, target, message):
    with pytest.raises(ValueError, match=message):
        function(joints, target)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "fabric"}, "fabrik"),
        ({"method": None}, "method"),
        ({"limits": [(-1, 1)]}, r"limits has shape \(1, 2\).*\(2, 2\)"),
        ({"limits": [(-1, 1), (1, -1)]}, r"limits\[1\] is 1 to -1"),
        ({"limits": [(NAN, 1), (-1, 1)]}, r"limits\[0\] is nan to 1"),
        ({"limits": [(0, INF), (-1, 1)]}, r"limits\[0\] is 0 to inf"),
        ({"limits": [(1e20, 1e20), (-1, 1)]}, r"limits\[0\] is 1e\+20"),
        ({"tolerance": -1}, "tolerance cannot be -1"),
        ({"tolerance": NAN}, "tolerance cannot be nan"),
        ({"max_iterations": 2.5}, "max_iterations cannot be 2.5"),
        ({"max_iterations": -1}, "max_iterations cannot be -1"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        solve(ARM, (1, 1), **options)


@pytest.mark.parametrize("limit", [-0.1, NAN, "1", True])
def test_a_bad_bend_limit_is_refused_by_name(limit):
    with pytest.raises(ValueError, match="bend_limit cannot be"):
        follow(ARM, (1, 1), bend_limit=limit)


def test_a_batch_too_large_for_memory_is_refused_before_it_is_copied():
    with pytest.raises(MachineError, match="1,000,000,000,000 chains need"):
        solve(np.broadcast_to(np.array(ARM, dtype=float), (10**12, 3, 2)), (1, 1))


@pytest.mark.parametrize(
    "joints",
    [
        np.array(ARM, dtype="f4"),
        np.array(ARM, dtype="u1"),
        np.array(ARM, dtype=">f8"),
        np.asfortranarray(ARM, dtype=float),
        np.array(ARM[::-1], dtype=float)[::-1],
        [(Fraction(x), Fraction(y)) for x, y in ARM],
    ],
)
def test_any_kind_of_real_array_gives_the_same_answer(joints):
    assert_array_equal(solve(joints, [1, 1], method="DLS").joints, solve(ARM, (1, 1)).joints)


@pytest.mark.parametrize("batched", [False, True])
def test_inputs_are_never_changed(batched):
    inputs = [np.array([ARM] if batched else ARM, float), np.ones(2), np.full((2, 2), (-2.0, 2.0))]
    copies = [each.copy() for each in inputs]
    joints, target, limits = inputs
    assert not np.array_equal(solve(joints, target, limits=limits).joints, joints)
    assert not np.array_equal(follow(joints, target), joints)
    for given, copy in zip(inputs, copies, strict=True):
        assert_array_equal(given, copy)
