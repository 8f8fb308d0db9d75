import math

import numpy as np
import pytest
from hypothesis import given, strategies
from numpy.testing import assert_allclose, assert_array_equal

from tests.chains.oracle import bone_lengths, gap, tree, tree_angles
from tests.chains.problems import clear_discs
from viewer.chains import forward, solve_tree

seeds = strategies.integers(0, 2**32)
FORK = [-1, 0, 1, 1]
UPRIGHT = tree(FORK, [0, 1, 1, 1], np.radians([0, 90, 45, -45]))


def random_tree(seed):
    """Its generator, parents, lengths and limits, and two poses within them."""
    random = np.random.default_rng(seed)
    count = random.integers(2, 14)
    parents = [-1, *(random.integers(max(0, bone - 3), bone) for bone in range(1, count))]
    lengths, middles = random.uniform(0.3, 1, count), random.uniform(-1.5, 1.5, count)
    limits = middles[:, np.newaxis] + np.outer(random.uniform(0.1, 1.5, count), (-1, 1))
    poses = [tree(parents, lengths, random.uniform(*limits.T)) for _ in range(2)]
    return random, parents, lengths, limits, *poses


def test_two_arms_reach_two_targets():
    solution = solve_tree(UPRIGHT, FORK, {2: (-1, 1), 3: (1, 1)})
    assert solution.reached
    assert_allclose(solution.joints[2:], [(-1, 1), (1, 1)], atol=0.002)


def test_targets_in_conflict_share_the_miss_and_solving_again_moves_nothing():
    targets = {3: (5, 1), 2: (-5, 1)}
    solution = solve_tree(UPRIGHT, FORK, targets)
    assert not solution.reached
    assert_allclose(solution.joints, [(0, 0), (0, 1), (-1, 1), (1, 1)], atol=1e-6)
    assert_allclose(solution.errors, [4, 4])
    assert_array_equal(solve_tree(solution.joints, FORK, targets).joints, solution.joints)


def test_errors_follow_the_order_of_the_targets():
    assert_allclose(solve_tree(UPRIGHT, FORK, {3: (0, 9), 0: (1, 0)}).errors, [7, 1], atol=1e-6)


def test_a_free_root_goes_where_it_is_pulled_and_settles_between_two_pulls():
    assert solve_tree(UPRIGHT, FORK, {2: (40, 30)}, free_root=True).reached
    solution = solve_tree(UPRIGHT, FORK, {2: (10, 5), 3: (20, 5)}, free_root=True)
    assert_allclose(solution.joints[1:], [(15, 5), (14, 5), (16, 5)], atol=1e-5)


def test_a_skeleton_with_no_targets_is_only_moved_out_of_a_disc():
    solution = solve_tree(UPRIGHT, FORK, {}, obstacles=(discs := [(0.1, 0.6, 0.2)]))
    assert solution.reached
    assert gap(solution.joints[:2], discs) == pytest.approx(0.001, abs=0.001)


def test_row_0_is_unused():
    rows = {"limits": [(math.nan,) * 2] + [(-3, 3)] * 3, "rest": [math.nan, 1, 0, 0]}
    assert solve_tree(UPRIGHT, FORK, {2: (1, 1)}, max_turn=[math.nan, 3, 3, 3], **rows).reached


def test_the_roots_other_bones_are_measured_against_its_first():
    star = [-1, 0, 0]
    joints = forward([0, 1, 2], np.radians([0, 90, 90]), parents=star)
    assert_allclose(joints, [(0, 0), (0, 1), (-2, 0)], atol=1e-12)
    limits = np.radians([(0, 0), (-180, 180), (90, 90)])
    solution = solve_tree(joints, star, {1: (1, 0)}, limits=limits)
    assert_allclose(solution.joints[2], (0, 2), atol=0.005)


@given(seeds, strategies.booleans())
def test_the_joints_of_a_legal_pose_are_reached(seed, free_root):
    random, parents, lengths, limits, start, goal = random_tree(seed)
    goal += free_root * random.normal(0, 3, 2)
    targets = {joint: goal[joint] for joint in random.choice(len(parents), 3)}
    solution = solve_tree(start, parents, targets, limits=limits, free_root=free_root)
    assert solution.reached
    assert_allclose(solution.joints[list(targets)], goal[list(targets)], atol=0.01)
    laid_out = forward(lengths, solution.angles, base=solution.joints[0], parents=parents)
    assert_allclose(laid_out, solution.joints, atol=1e-9)


@given(seeds, strategies.booleans())
def test_lengths_limits_turns_and_discs_hold_whatever_else_is_asked(seed, free_root):
    random, parents, lengths, limits, start, _ = random_tree(seed)
    bones = [start[[parent, bone]] for bone, parent in enumerate(parents) if bone]
    asked = {
        "rest": limits.mean(axis=1),
        "max_turn": random.choice([0.02, 0.1, 1]),
        "obstacles": clear_discs(random, 3, *bones),
    }
    asked = {name: value for name, value in asked.items() if random.random() < 0.5}
    targets = {joint: random.normal(0, 2, 2) for joint in random.choice(len(parents), 3)}
    options = {"limits": limits, "free_root": free_root, **asked}
    joints = solve_tree(start, parents, targets, **options).joints
    angles = tree_angles(parents, joints)[1:]
    assert_allclose(bone_lengths(parents, joints), lengths[1:], rtol=1e-12)
    assert_allclose(angles, angles.clip(*limits[1:].T), atol=1e-9)
    assert np.abs(angles - tree_angles(parents, start)[1:]).max() <= asked.get("max_turn", 9) + 1e-9
    for bone in range(1, len(parents)):
        assert gap(joints[[parents[bone], bone]], asked.get("obstacles", [])) > -1e-9
    if "max_turn" not in asked:
        assert_array_equal(solve_tree(joints, parents, targets, **options).joints, joints)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("joints", [(0, 0), (0, 1), (0, 1), (1, 1)]),
        ("joints", [(0, 0, 0)] * 4),
        ("parents", [0, 0, 1, 1]),
        ("parents", [-1, 2, 1, 1]),
        ("parents", [-1, 0, 0.5, 1]),
        ("parents", [-1, 0, 1]),
        ("targets", [(1, 1)]),
        ("targets", {4: (1, 1)}),
        ("targets", {2: (1, math.nan)}),
        ("limits", [(0, 1)] * 3),
        ("limits", [(1, 0)] * 4),
        ("rest", [0, 0, 0]),
        ("max_turn", -1),
        ("free_root", "yes"),
        ("tolerance", -1),
    ],
)
def test_a_bad_argument_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        solve_tree(**{"joints": UPRIGHT, "parents": FORK, "targets": {2: (0, 2)}, name: value})


@pytest.mark.parametrize("weight", [1, 3, 1e4])
def test_targets_in_conflict_share_the_miss_by_their_weights(weight):
    """A free rod of length 1 between targets 3 apart has 2 to give."""
    targets, weights = {0: (-1, 0), 1: (2, 0)}, {0: weight}
    found = solve_tree([(0, 0), (0.6, 0.8)], [-1, 0], targets, weights=weights, free_root=True)
    assert_allclose(found.errors, np.array([2, 2 * weight]) / (1 + weight), rtol=1e-4)


@given(seeds)
def test_tips_keep_their_headings(seed):
    random, parents, _, limits, start, goal = random_tree(seed)
    tips = [joint for joint in range(1, len(parents)) if joint not in parents]
    bearing = {tip: math.atan2(*(goal[tip] - goal[parents[tip]])[::-1]) for tip in tips}
    targets = {tip: goal[tip] for tip in tips if random.random() < 0.7}
    found = solve_tree(start, parents, targets, headings=bearing, limits=limits)
    assert found.reached
    for tip in tips:
        span = complex(*found.joints[tip] - found.joints[parents[tip]])
        assert abs(np.angle(span * np.exp(-1j * bearing[tip]))) <= math.radians(0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1]}, "Map joints to numbers"),
        ({"weights": {3: 2}}, "has no target"),
        ({"weights": {2: 0}}, "from 1e-6 to 1e6"),
        ({"headings": {0: 1.0}}, "from 1 to 3"),
        ({"headings": {2: math.nan}}, "finite"),
    ],
)
def test_bad_weights_and_headings_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        solve_tree(UPRIGHT, FORK, {2: (1, 1)}, **options)
