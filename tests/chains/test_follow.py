import math

import numpy as np
import pytest
from hypothesis import given, strategies
from numpy.testing import assert_allclose, assert_array_equal

from tests.chains.oracle import angles_of, chain, drag, lengths_of
from tests.chains.problems import make_problem, problems
from viewer.chains import follow


@given(problems(limited=False))
def test_it_is_the_tutorials_drag(problem):
    joints = follow(problem.joints, problem.anywhere)
    assert_allclose(joints, drag(problem.joints, problem.anywhere), atol=1e-12)
    assert_array_equal(joints[-1], problem.anywhere)


def test_one_segment_pulled_along_a_line_traces_a_tractrix():
    joints = [(0, 1), (0, 0)]
    for x in np.linspace(0, 2, 2001):
        joints = follow(joints, (x, 0))
    assert_allclose(joints[0], (2 - math.tanh(2), 1 / math.cosh(2)), atol=1e-3)


@given(problems(limited=False), strategies.floats(0, 3))
def test_no_joint_bends_past_the_limit(problem, limit):
    joints = follow(problem.joints, problem.anywhere, bend_limit=limit)
    assert (np.abs(angles_of(joints)[1:]) <= limit + 1e-9).all()
    assert_allclose(lengths_of(joints), lengths_of(problem.joints), rtol=1e-12)


def test_the_limit_only_acts_on_a_joint_that_would_pass_it():
    joints, target = chain([1, 1]), (1, 1.5)
    free = angles_of(drag(joints, target))[1]
    assert free == pytest.approx(math.atan(2))
    assert_allclose(follow(joints, target, bend_limit=1.2), drag(joints, target), atol=1e-12)
    assert angles_of(follow(joints, target, bend_limit=0.4))[1] == pytest.approx(0.4)


def test_a_target_on_a_segments_start_leaves_its_heading():
    assert_allclose(follow(chain([2, 1]), (2, 0)), [(-1, 0), (1, 0), (2, 0)])


def test_a_target_at_rest_moves_nothing():
    joints = follow(chain([3, 2, 1], [1, 1, 1]), (0.7, 5), bend_limit=0.5)
    assert_array_equal(follow(joints, (0.7, 5), bend_limit=0.5), joints)


def test_a_batch_equals_its_chains_one_by_one():
    batch = [make_problem(seed, 99, limited=False) for seed in range(8)] * 30
    together = follow([each.joints for each in batch], [each.anywhere for each in batch])
    assert_array_equal(together, [follow(each.joints, each.anywhere) for each in batch])
