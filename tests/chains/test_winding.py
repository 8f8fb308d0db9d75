"""Joints whose range is wider than a full turn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from viewer.chains import forward, load_skeleton, solve, solve_tree

pytestmark = pytest.mark.filterwarnings("error")
LIMITS = np.radians([(-350, 350), (10, 150)])


def by_chain(method="auto", batch=()):
    def step(joints, target):
        targets = np.broadcast_to(target, (*batch, 2))
        found = solve(joints, targets, method=method, limits=LIMITS, max_turn=0.1)
        return found.joints, found.angles.flat[0]

    return step


def by_tree(joints, target):
    found = solve_tree(joints, [-1, 0, 1], {2: target}, limits=[(0, 0), *LIMITS], max_turn=0.1)
    return found.joints, found.angles[1]


def base_angles(step, way, keep=lambda joints: joints):
    """In degrees, while the target goes round by 500°."""
    joints, angles = forward([1, 1], [0, 0.8]), []
    for turn in way * np.radians(np.arange(0, 500, 3)) + 0.4:
        joints, angle = step(keep(joints), (1.84 * np.cos(turn), 1.84 * np.sin(turn)))
        angles.append(angle)
    return np.degrees(angles)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("step", [by_chain(), by_chain("ccd"), by_chain(batch=(2,)), by_tree])
def test_a_joint_stops_at_the_end_of_a_wide_range(step, way):
    angles = way * base_angles(step, way, lambda joints: joints.copy())
    assert angles.max() == pytest.approx(350, abs=1e-6)
    assert np.abs(np.diff(angles)).max() <= np.degrees(0.1) + 1e-6


def test_plain_points_keep_to_the_middle_turn():
    angles = base_angles(by_chain(), 1, lambda joints: joints.tolist())
    assert angles.max() == pytest.approx(180, abs=1e-3)
    assert np.abs(np.diff(angles)).max() <= np.degrees(0.1) + 1e-6


@pytest.mark.parametrize("options", [{}, {"heading": np.radians(395)}, {"rest": [5.9, 0.8]}])
def test_a_start_from_angles_is_on_its_own_turn(options):
    goal = np.radians([345, 50])
    start, target = forward([1, 1], np.radians([340, 45])), forward([1, 1], goal)[-1]
    assert_allclose(solve(start, target, limits=LIMITS, **options).angles, goal, atol=0.01)
    assert isinstance(start.sum(), float)


def test_a_skeleton_file_and_its_editor_keep_a_wide_range(tmp_path):
    path = tmp_path / "wide.toml"
    path.write_text("[[bone]]\nlength = 1\nangle = 300\nlimits = [-720, 350]")
    for skeleton in load_skeleton(path), viewer.create("pose", skeleton=str(path)).skeleton:
        assert_allclose(np.degrees([skeleton.angles[1], *skeleton.limits[1]]), [300, -720, 350])
        found = solve_tree(skeleton.joints, [-1, 0], {1: (1, -1)}, limits=skeleton.limits)
        assert np.degrees(found.angles[1]) == pytest.approx(315, abs=0.1)
