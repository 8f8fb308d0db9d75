import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.chains.oracle import METHODS, chain, excess
from tests.scenes.chains.playing import largest_move, play, pointing
from viewer.chains import solve

START = chain([145 / 8] * 8, [1.8] + [-0.1] * 7)
LIMITS = np.radians([(45, 135)] + [(-45, 45)] * 7)


@pytest.mark.parametrize("cell", [0, 4])
@pytest.mark.parametrize("limits", [None, LIMITS])
def test_each_arm_shows_its_methods_own_result(limits, cell):
    scene, target = viewer.create("solvers", limits=limits is not None), np.array([-70, 60])
    play(scene, 200, pointing(*scene.state()["joints"][cell, 0] + target))
    state = scene.state()
    for index, method in enumerate(METHODS):
        solution = solve(START, target, method=method, limits=limits, max_iterations=40)
        joints, errors = state["joints"][index], state["errors"][index]
        assert_allclose(joints - joints[0], solution.joints, atol=1e-6)
        assert state["finishes"][index] == solution.iterations
        assert state["reached"][index] == solution.reached
        assert_allclose(errors[[0, -1]], (math.dist(START[-1], target), solution.error), atol=1e-6)
        assert limits is None or excess(joints, limits) < 1e-9


def test_space_runs_the_race_again_from_the_start():
    scene = viewer.create("solvers")
    finished = scene.state()
    scene.step(viewer.Controls(held={"action"}))
    assert scene.state()["finishes"].tolist() == [0] * 5
    run = play(scene, 240, viewer.Controls())
    assert set(np.diff(run["finishes"], axis=0).ravel()) == {0, 1}
    assert largest_move(run["joints"]) <= 12
    assert_allclose(run["joints"][-1], finished["joints"], atol=1e-6)


def test_left_alone_it_keeps_racing_to_new_targets():
    assert len(np.unique(play(viewer.create("solvers"), 1200)["target"], axis=0)) >= 4
