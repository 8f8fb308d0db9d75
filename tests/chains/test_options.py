"""Headings, rest angles, turn limits and obstacles, alone, together and in batches."""

import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from numpy.testing import assert_allclose, assert_array_equal

from tests.chains.oracle import METHODS, angles_of, chain, excess, gap, lengths_of, turns
from tests.chains.problems import clear_discs, problems
from viewer.chains import follow, forward, solve

seeds = strategies.integers(0, 2**32)
ARM = chain([1, 1, 1], [0.3, 0.3, 0.3])


def test_forward_lays_out_one_chain_or_many():
    angles = np.random.default_rng(0).uniform(-3, 3, (4, 3))
    expected = [chain([1, 2, 3], each, (5, -1)) for each in angles]
    assert_allclose(forward([1, 2, 3], angles, base=(5, -1)), expected)
    assert_allclose(forward([1, 2, 3], angles[0], base=(5, -1)), expected[0])


def test_angles_are_numbered_as_the_limits_are():
    solution = solve(chain([1], [3]), (math.cos(3.5), math.sin(3.5)), limits=[(2, 4)])
    assert solution.angles == pytest.approx([3.5], abs=1e-3)
    assert_allclose(forward([1], solution.angles), solution.joints)
    assert repr(solution).startswith("Solution(")


@pytest.mark.parametrize("side", [1, -1])
def test_rest_keeps_the_elbow_on_its_side_through_a_straight_arm(side):
    rest, joints = np.radians([0, 45 * side]), chain([1, 1], np.radians([0, -45]))
    for x in [*np.linspace(1.5, 2.5, 20), *np.linspace(2.5, 1.5, 20)]:
        joints = (solution := solve(joints, (x, 0.1), rest=rest)).joints
    assert np.degrees(solution.angles[1]) == pytest.approx(82.5 * side, abs=0.2)


def test_rest_is_the_answer_where_it_reaches():
    rest = [0.9, -0.7, 0.4, -0.2]
    solution = solve(chain([1] * 4, [-0.5, 1, 1, 0]), chain([1] * 4, rest)[-1], rest=rest)
    assert_allclose(solution.angles, rest, atol=0.01)


def test_max_turn_prevents_a_flip_for_two_millimetres():
    limits = np.radians([(0, 180), (-90, 90), (-90, 90)])
    start, target = chain([0.4, 0.3, 0.1], np.radians([0, 69.662, 89.894])), (0.41136, 0.31442)
    held = solve(start, target, limits=limits, max_turn=np.radians(5))
    assert not held.reached and held.error < 0.002
    assert turns(start, held.joints).max() <= np.radians(5) + 1e-12
    flipped = solve(start, target, limits=limits)
    assert flipped.reached and turns(start, flipped.joints).max() > 1


def test_with_max_turn_a_moving_target_is_held_and_a_small_move_stays_small():
    random, limits = np.random.default_rng(0), np.full((6, 2), (-1.5, 1.5))
    waves = random.uniform(0, 7, (20, 6)) + np.multiply.outer(
        range(200), random.uniform(0.005, 0.03, (20, 6))
    )
    poses = forward([1] * 6, 1.5 * np.sin(waves[0]))
    nudged = solve(poses, poses[:, -1] * 0.995, limits=limits, max_turn=0.1).joints
    assert np.median(np.abs(nudged - poses).max(axis=(1, 2))) < 0.1
    reached = []
    for angles in 1.5 * np.sin(waves):
        solution = solve(poses, forward([1] * 6, angles)[:, -1], limits=limits, max_turn=0.1)
        poses, reached = solution.joints, [*reached, solution.reached]
    assert np.mean(reached) > 0.97


def test_a_heading_fixes_the_wrist():
    solution = solve(chain([1, 1, 1]), (2, 1), heading=0)
    assert solution.reached
    assert_allclose(solution.joints[2], (1, 1), atol=0.005)


def test_a_tip_on_its_target_has_not_reached_it_with_the_wrong_heading():
    assert not solve(chain([1, 1]), (2, 0), heading=1).reached


@given(problems(), seeds)
def test_the_pose_and_heading_of_a_legal_arm_are_reached_among_discs(problem, seed):
    random, lengths = np.random.default_rng(seed), lengths_of(problem.joints)
    limits = np.full((len(lengths), 2), (-3, 3)) if problem.limits is None else problem.limits
    goal = chain(lengths, angles := random.uniform(*limits.T), problem.joints[0])
    discs = clear_discs(random, problem.reach, problem.joints, goal)
    options = {"limits": problem.limits, "heading": angles.sum(), "obstacles": discs}
    joints = (solution := solve(problem.joints, goal[-1], **options)).joints
    assert solution.reached and math.dist(joints[-1], goal[-1]) <= problem.reach / 1000
    assert abs(math.remainder(angles_of(joints).sum() - angles.sum(), math.tau)) <= np.radians(0.1)
    assert_array_equal(solve(joints, goal[-1], **options).joints, joints)


@settings(max_examples=150)
@given(problems(), seeds)
def test_lengths_limits_turns_and_discs_hold_whatever_else_is_asked(problem, seed):
    random, count = np.random.default_rng(seed), len(problem.joints) - 1
    asked = {
        "heading": random.uniform(-3, 3),
        "rest": random.uniform(-1, 1, count),
        "max_turn": random.choice([0, 0.02, 0.1, 1]),
        "obstacles": clear_discs(random, problem.reach, problem.joints),
    }
    asked = {name: value for name, value in asked.items() if random.random() < 0.6}
    joints = solve(problem.joints, problem.anywhere, limits=problem.limits, **asked).joints
    assert_allclose(lengths_of(joints), lengths_of(problem.joints), rtol=1e-12)
    assert problem.limits is None or excess(joints, problem.limits) < 1e-9
    assert turns(problem.joints, joints).max() <= asked.get("max_turn", 4) + 1e-9
    assert gap(joints, asked.get("obstacles", [])) > -1e-9


@pytest.mark.parametrize("radius", [0.001, 0.3])
def test_with_max_turn_an_arm_goes_round_a_disc_and_never_through_it(radius):
    joints, discs = chain([1] * 4, [1, -0.1, -0.1, -0.1]), [(2.5, 0, radius)]
    for _ in range(150):
        before = angles_of(joints)
        joints = (solution := solve(joints, (2, -3), max_turn=0.1, obstacles=discs)).joints
        way = np.remainder(angles_of(joints) - before + np.pi, math.tau) - np.pi
        for share in np.linspace(0, 1, 8):
            assert gap(chain([1] * 4, before + share * way), discs) > -1e-6
        if solution.reached:
            break
    assert solution.reached


def glide(joints, target, **options):
    """The last of a run of calls, which ends when one reaches or after 100."""
    for _ in range(100):
        if (solution := solve(joints, target, max_turn=0.1, **options)).reached:
            break
        joints = solution.joints
    return solution


def test_with_max_turn_a_limited_arm_does_not_creep_along_its_limits():
    starts, goals = np.random.default_rng(0).uniform(-1.57, 1.57, (2, 300, 6))
    poses, targets = forward([1] * 6, starts), forward([1] * 6, goals)[:, -1]
    for _ in range(55):  # any pose is within 32 strides of any other
        found = solve(poses, targets, limits=[(-1.57, 1.57)] * 6, max_turn=0.1)
        poses, reached = found.joints, found.reached
    assert reached.all()


@pytest.mark.parametrize("centre", [(2.5, 0), (2, 0), (4, 0), (2.5, 0.1), (2.5, -0.1)])
def test_with_max_turn_an_arm_that_starts_in_a_disc_gets_out(centre):
    assert glide(chain([1] * 4), (1, 2), obstacles=[(*centre, 0.3)]).reached


def test_a_disc_round_the_base_does_not_freeze_the_arm():
    solution = glide(ARM, (-1, 1), obstacles=[(0, 0, 0.2)])
    assert solution.error < 0.003 and not solution.reached


def test_leaning_to_rest_does_not_undo_a_step_of_the_way_round():
    lengths = [0.775, 0.836, 0.921, 0.246, 1.358, 0.636]
    start = chain(lengths, [1.471, -0.927, -0.354, 1.521, 0.539, -4.159])
    lows, highs = [-2.82, -2.02, -1.15, -2.42, 0.49, -4.95], [1.78, -0.32, -0.35, 2.76, 1.48, -0.11]
    options = {
        "limits": np.transpose([lows, highs]),
        "rest": [-1.912, -1.573, -0.665, 2.581, 0.993, -0.562],
        "obstacles": [(1.159, 0.313, 0.373), (-0.628, 1.255, 0.504), (0.719, 0.046, 0.106),
                      (0.447, 1.325, 0.055), (1.965, -0.657, 0.521), (-2.116, 0.97, 0.492)],
    }  # fmt: skip
    assert glide(start, (0.655, -0.532), **options).reached


@pytest.mark.parametrize("method", ["auto", "ccd"])
@pytest.mark.parametrize("max_turn", [4, math.inf])
def test_a_large_max_turn_lets_a_limited_joint_cross_its_whole_range(max_turn, method):
    start, target = chain([1], [-1.9]), chain([1], [1.9])[-1]
    assert solve(start, target, limits=[(-2, 2)], max_turn=max_turn, method=method).reached


@pytest.mark.parametrize("side", [1, -1])
def test_a_free_joint_turns_less_than_half_way_round_so_that_its_way_is_known(side):
    solution = solve(chain([1]), (-1, 0), max_turn=4, obstacles=[(0, 0.5 * side, 0.1)])
    assert -math.pi < side * solution.angles[0] < math.pi / 2


def test_a_target_inside_a_disc_is_missed_by_its_depth():
    assert solve(ARM, (1, -1), obstacles=[(1, -1.1, 0.4)]).error == pytest.approx(0.3, abs=0.003)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_to_max_turn(method):
    joints = solve(ARM, (-1, 1), method=method, max_turn=0.2).joints
    assert turns(ARM, joints).max() == pytest.approx(0.2)


@pytest.mark.parametrize("plain", [True, False])
def test_a_batch_with_its_own_limits_gives_what_its_chains_do_alone(plain):
    random = np.random.default_rng(1)
    limits = random.uniform((-2, 0.4), (0, 2), (400, 3, 2))
    targets, headings = random.uniform(-2, 3, (400, 2)), random.uniform(-1, 1, 400)
    shared = {} if plain else {"rest": [0, 0.5, 0.5], "obstacles": [(1, -1, 0.5)], "max_turn": 1}
    batch = solve(ARM, targets, limits=limits, heading=None if plain else headings, **shared)
    for row in range(0, 400, 23):
        heading = None if plain else headings[row]
        alone = solve(ARM, targets[row], limits=limits[row], heading=heading, **shared)
        assert_array_equal(batch.joints[row], alone.joints)
        assert_array_equal(batch.angles[row], alone.angles)


@pytest.mark.parametrize("method", ["auto", "dls"])
def test_a_capped_solve_keeps_the_progress_that_it_made(method):
    errors = [
        solve(ARM, (1, 2), heading=2, method=method, max_iterations=cap).error for cap in (0, 2)
    ]
    assert errors[1] < errors[0] / 2


def test_a_batch_of_headings_reaches_what_it_can_and_comes_nearest_to_the_rest():
    targets = [(2, 1), (9, 0), (1, -1)]
    batch = solve(ARM, targets, heading=0)
    assert batch.reached.tolist() == [True, False, True]
    assert batch.error[1] == pytest.approx(6)
    assert_array_equal(batch.joints, [solve(ARM, each, heading=0).joints for each in targets])
    assert solve(ARM, np.zeros((0, 2)), heading=0).joints.shape == (0, 4, 2)


@pytest.mark.parametrize("method", ["auto", "ccd"])
@pytest.mark.parametrize("max_turn", [None, 0.1])
def test_limits_in_degrees_get_a_warning(method, max_turn):
    with pytest.warns(UserWarning, match="looks like degrees"):
        solve(ARM, (1, 1), limits=[(-90, 90)] * 3, method=method, max_turn=max_turn)


def test_follow_refuses_a_target_so_far_off_that_the_lengths_would_be_lost():
    with pytest.raises(ValueError, match="target is 3e"):
        follow(chain([10, 10]), (3e30, 3e30))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("heading", math.nan),
        ("heading", [0, 1]),
        ("rest", [0, 0]),
        ("rest", [0, math.inf, 0]),
        ("max_turn", -1.0),
        ("max_turn", math.nan),
        ("max_turn", "far"),
        ("obstacles", [(0, 1)]),
        ("obstacles", [(5, 5, -1)]),
        ("obstacles", [(math.nan, 5, 1)]),
        ("limits", np.zeros((2, 3, 2))),
    ],
)
def test_a_bad_option_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        solve(ARM, (1, 1), **{name: value})


@pytest.mark.parametrize(
    ("lengths", "angles", "name"),
    [([1, 1], [0], "lengths"), ([1, 0], [0, 0], "lengths"), ([1], [math.nan], "angles")],
)
def test_forward_refuses_by_name(lengths, angles, name):
    with pytest.raises(ValueError, match=name):
        forward(lengths, angles)
