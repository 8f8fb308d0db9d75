"""`Robot.solve`. Forward kinematics, which judges it, has its own oracle in test_urdf."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.chains.urdfs import BODY, ODD, SEVEN, SIX, arm, joint, on_base, shift, turn, urdf
from viewer.base import threads

BENT = np.array([0.3, 0.6, 1.2, 0.4, 0.8, 0.2])
GANTRY = urdf(
    "base x hand",
    joint("x", "prismatic", "base", "x", axis="1 0 0", limits=(-50, 50)),
    joint("y", "prismatic", "x", "hand", axis="0 1 0", limits=(0, 2)),
)


def draws(robot, count, seed=0):
    return np.random.default_rng(seed).uniform(
        *robot.limits.clip(-50, 50).T, (count, len(robot.joints))
    )


def misses(robot, values, targets):
    """The largest distance and the largest angle, of any link, for each row."""
    distances, angles = [], [np.zeros(np.shape(values)[:-1])]
    for link, target in targets.items():
        pose, is_pose = robot.forward(values, link), np.shape(target)[-1] == 4
        distances.append(
            np.linalg.norm(pose[..., :3, 3] - (target[..., :3, 3] if is_pose else target), axis=-1)
        )
        if is_pose:
            chord = np.linalg.norm(pose[..., :3, :3] - target[..., :3, :3], axis=(-1, -2))
            angles.append(2 * np.arcsin(chord / 8**0.5))
    return np.max(distances, axis=0), np.max(angles, axis=0)


def is_within_limits(robot, values):
    return np.array_equal(values, values.clip(*robot.limits.T))


@pytest.mark.parametrize(
    ("text", "poses", "points"),
    [
        (SIX, "hand", ""),
        (SEVEN, "hand", ""),
        (SEVEN, "hand", "link3"),
        (SEVEN, "", "hand"),
        (ODD, "tip thumb", ""),
        (ODD, "", "tip"),
        (GANTRY, "hand", ""),
        (BODY, "l_hand r_hand", "leg_hand"),
    ],
    ids=range(8),
)
def test_what_can_be_reached_is_reached_from_anywhere(robot_of, text, poses, points):
    robot = robot_of(text)
    goals = draws(robot, 400)
    targets = {link: robot.forward(goals, link) for link in poses.split()}
    targets |= {link: robot.forward(goals, link)[:, :3, 3] for link in points.split()}
    found = robot.solve(targets, start=draws(robot, 400, 1))
    distances, angles = misses(robot, found.values, targets)
    assert found.reached.all() and is_within_limits(robot, found.values)
    assert max(distances.max(), angles.max()) <= 1e-3
    assert_allclose(found.errors.max(axis=1), distances, atol=1e-12)
    assert_allclose(found.angle_errors.max(axis=1), angles, atol=1e-9)


def test_a_batch_equals_its_rows_one_by_one_on_any_number_of_threads(robot_of, monkeypatch):
    robot = robot_of(SEVEN)
    poses, (starts, rests) = (
        robot.forward(draws(robot, 100), "hand"),
        draws(robot, 200, 1).reshape(2, 100, 7),
    )
    rows = zip(poses, starts, rests, strict=True)
    singles = [
        robot.solve({"hand": pose}, start=start, rest=rest).values for pose, start, rest in rows
    ]
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        assert_array_equal(robot.solve({"hand": poses}, start=starts, rest=rests).values, singles)
    assert robot.solve({"hand": poses[0], "link3": poses[:4, :3, 3]}).errors.shape == (4, 2)
    assert robot.solve({"hand": poses[0]}, start=starts[:2]).reached.tolist() == [True, True]
    assert robot.solve({"hand": poses[:0]}).values.shape == (0, 7)


def test_a_tolerance_may_be_fine_and_a_turn_a_half(robot_of):
    robot = robot_of(SIX)
    targets = {"hand": robot.forward(BENT, "hand") @ turn((0, 0, 1), np.pi)}
    found = robot.solve(targets, start=BENT, tolerance=1e-8)
    assert found.reached is True and max(misses(robot, found.values, targets)) <= 1e-8
    assert robot.solve(targets, start=BENT, max_turn=0).angle_errors == pytest.approx([np.pi])


def test_out_of_reach_it_gives_the_nearest_pose_and_says_so(robot_of):
    robot, shoulder = robot_of(SIX), np.array([0, 0, 0.3])
    ways = np.random.default_rng(0).normal(size=(50, 3))
    ways[:, 2] = np.abs(ways[:, 2])
    targets = {"hand": shoulder + 1.5 * ways / np.linalg.norm(ways, axis=1, keepdims=True)}
    found = robot.solve(targets, start=draws(robot, 50))
    assert not found.reached.any()
    assert_allclose(found.errors, 1.5 - 0.95, atol=1e-6)
    assert_allclose(robot.solve(targets, start=found.values).values, found.values, atol=1e-3)


def test_a_limit_holds_against_a_target_and_a_start(robot_of):
    found = robot_of(GANTRY).solve({"hand": (7, -3, 4)}, start=(99, 1))
    assert_allclose([*found.values, *found.errors], [7, 0, 5], atol=1e-4)


def test_a_link_that_nothing_moves_is_only_measured(robot_of):
    assert robot_of(urdf("base")).solve({"base": shift(0, 3, 4)}).errors.tolist() == [5]
    assert robot_of(ODD).solve({"post": (0.1, 0.2, 0.3)}).reached


def test_a_good_start_keeps_its_branch(robot_of):
    robot = robot_of(SIX)
    goals = draws(robot, 2000) * 0.9
    goals = goals[(np.abs(goals[:, [2, 4]]) > 0.4).all(axis=1) & (np.abs(goals[:, 4]) < 2.6)]
    goals = goals[np.hypot(*robot.forward(goals, "link4")[:, :2, 3].T) > 0.15]
    starts = goals + np.random.default_rng(1).uniform(-0.15, 0.15, goals.shape)
    assert_allclose(
        robot.solve({"hand": robot.forward(goals, "hand")}, start=starts).values, goals, atol=0.02
    )


@pytest.mark.parametrize("straightened", [2, 4])
def test_it_passes_a_singularity_with_no_jump(robot_of, straightened):
    robot, path = (
        robot_of(SIX),
        BENT + np.outer(np.linspace(-0.3, 0.3, 121), [0.3, 0.2, 0, 0.4, 0, 0.5]),
    )
    path[:, straightened] = np.linspace(-0.3, 0.3, 121)
    values = path[0]
    for pose in robot.forward(path, "hand"):
        found = robot.solve({"hand": pose}, start=values)
        assert found.reached and np.abs(found.values - values).max() < 0.05
        values = found.values


def test_a_continuous_joint_counts_its_turns(robot_of):
    robot, values = robot_of(ODD), np.array([0.3, 0, 0])
    for spin in np.arange(0, 20, 0.5):
        values = robot.solve({"tip": robot.forward((0.3, spin, 0), "tip")}, start=values).values
        assert values[1] == pytest.approx(spin, abs=1e-3)


def test_rest_chooses_among_the_poses_that_reach(robot_of):
    """Two rails in line share what their rests leave of 3. An idle one goes to its own rest."""
    rails = [
        joint(child, "prismatic", parent, child, limits=(-5, 5))
        for parent, child in ("ab", "bc", "ad")
    ]
    robot = robot_of(urdf("a b c d", *rails))
    assert_allclose(
        robot.solve({"c": (0, 0, 3)}, start=(4, -1, 0), rest=(0, 1, 2)).values, (1, 2, 2), atol=0.01
    )
    assert robot.solve({"c": (0, 0, 3)}, start=(0, 0, 1)).values[2] == 1
    assert (
        robot.solve({"c": (0, 0, 3)}, start=(0, 0, 1), rest=(0, 0, 2), max_turn=0.25).values[2]
        == 1.25
    )


@pytest.mark.parametrize("text", [SIX, SEVEN], ids=["six", "seven"])
def test_rest_picks_the_branch_when_the_start_is_no_guide(robot_of, text):
    robot = robot_of(text)
    goals = draws(robot, 100)
    found = robot.solve(
        {"hand": robot.forward(goals, "hand")}, start=draws(robot, 100, 1), rest=goals
    )
    assert_allclose(found.values, goals, atol=0.01)


@pytest.mark.parametrize("weight", [1, 4, 1e4])
def test_targets_in_conflict_share_the_miss_by_their_weights(robot_of, weight):
    found = robot_of(GANTRY).solve({"x": (0, 0, 0), "hand": (1, 1, 0)}, weights={"x": weight})
    assert_allclose(found.errors, np.array([1, weight]) / (1 + weight), rtol=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        SIX,
        SEVEN,
        on_base(*arm("xyy", ["0 0 0", "0 0.1 0", "0 0 0.3"], [(-0.7, 0.5), (-9, 9), (-9, 9)])),
    ],
    ids=range(3),
)
def test_small_turns_get_there_in_the_end(robot_of, text):
    robot = robot_of(text)
    targets, values = {"hand": robot.forward(draws(robot, 30), "hand")}, draws(robot, 30, 1)
    for _ in range(90):
        found = robot.solve(targets, start=values, max_turn=0.1)
        assert np.abs(found.values - values).max() <= 0.1 + 1e-12 and is_within_limits(
            robot, found.values
        )
        values = found.values
    assert found.reached.all()


def test_a_moving_target_is_followed_in_small_turns(robot_of):
    robot, hits = robot_of(SEVEN), []
    phases, (low, high) = draws(robot, 20), robot.limits.T
    path = [
        (low + high) / 2 + (high - low) / 5 * np.sin(3 * phases + tick / 60) for tick in range(400)
    ]
    path = np.add(path, (0, 0.9, 0, 0, 0, 1, 0))  # clear of the singularities, where branches part
    values = path[0]
    for twin in path:
        found = robot.solve({"hand": robot.forward(twin, "hand")}, start=values, max_turn=0.1)
        values = found.values
        hits.append(found.reached)
    assert np.mean(hits) >= 0.99


def test_a_joint_that_may_not_turn_is_locked(robot_of):
    robot, start = robot_of(SEVEN), np.full(7, 0.5)
    found = robot.solve(
        {"hand": (-0.3, -0.3, 0.5)}, start=start, max_turn=[np.inf, np.inf, 0, *[np.inf] * 4]
    )
    assert found.reached and found.values[2] == 0.5 and (start == 0.5).all()


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        ({}, {}, "Map links"),
        ({"Hand": (0, 0, 1)}, {}, "Did you mean 'hand'"),
        ({"hand": (0, 1)}, {}, r"shape \(2,\)"),
        ({"hand": (0, np.nan, 1)}, {}, r"targets\['hand'\]\[1\] is nan"),
        ({"hand": (0, 1e300, 1)}, {}, "Give metres"),
        ({"link0": np.eye(4), "hand": shift(1, 0, 0).T}, {}, "'hand'. is not a pose"),
        ({"hand": [np.eye(4), np.diag([1, 1, -1, 1])]}, {}, "is not a pose"),
        ({"hand": np.diag([2, 2, 2, 1])}, {}, "is not a pose"),
        ({"hand": np.ones((2, 3))}, {"start": np.zeros((3, 6))}, "3 rows, in a batch of 2"),
        ({"hand": (0, 0, 1)}, {"start": np.zeros(5)}, r"\(6,\) or \(m, 6\)"),
        ({"link0": (0, 0, 1)}, {"start": np.array([0, 0, 0, 0, 0, np.inf])}, r"start\[5\] is inf"),
        ({"hand": (0, 0, 1)}, {"rest": "home"}, "rest must be real"),
        ({"hand": (0, 0, 1)}, {"max_turn": -1.0}, "0 or more"),
        ({"hand": (0, 0, 1)}, {"max_turn": np.nan}, "0 or more"),
        ({"hand": (0, 0, 1)}, {"weights": {"base": 2}}, "has no target"),
        ({"hand": (0, 0, 1)}, {"tolerance": 0}, "from 1e-9 to 1"),
    ],
)
def test_a_bad_argument_is_refused_by_name(robot_of, targets, options, message):
    with pytest.raises(ValueError, match=message):
        robot_of(SIX).solve(targets, **options)


def test_values_that_look_like_degrees_get_a_warning(robot_of, recwarn):
    robot_of(GANTRY).forward((90, 45))
    robot_of(ODD).forward((0.2, 90, 0))  # a continuous joint can turn that far
    assert not recwarn
    with pytest.warns(UserWarning, match="values has 90, which looks like degrees"):
        robot_of(SIX).forward((0, 45, 90, 0, 0, 0))


def test_with_no_restarts_it_stays_downhill_of_its_start(robot_of):
    """The target is just past a limit, and can be reached only the long way round."""
    robot = robot_of(urdf("a b", joint("j", "revolute", "a", "b", limits=(-3, 3))))
    targets = {"tip": (np.cos(2.9), -np.sin(2.9), 0)}
    robot = robot.with_link("tip", "b", (1, 0, 0))
    assert robot.solve(targets, start=[2.8], restarts=0).values == [3]
    assert robot.solve(targets, start=[2.8]).values == pytest.approx([-2.9], abs=1e-3)


def test_an_added_link_is_where_it_was_put(robot_of):
    robot, origin = robot_of(SIX), shift(0.1, 0, 0.2) @ turn((1, 2, 3), 1)
    assert_allclose(
        robot.with_link("pen", "hand", origin).forward(BENT, "pen"),
        robot.forward(BENT, "hand") @ origin,
    )
    for name, place, message in (("hand", origin, "no link has"), ("pen", origin.T, "not a pose")):
        with pytest.raises(ValueError, match=message):
            robot.with_link(name, "hand", place)
