import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.scenes.chains.playing import largest_move, play, pointing


def test_the_chase_never_dies_out_and_the_arm_keeps_up():
    run = play(viewer.create("chase"), 3000)
    balls, joints = run["balls"][1:, 0], run["joints"][1:]
    assert (balls[:, 1].reshape(-1, 300).max(axis=1) > 200).all()
    assert (np.abs(balls - (275, 200)) <= (260, 185)).all()
    assert np.median(np.linalg.norm(joints[:, -1] - balls, axis=1)) < 15
    assert largest_move(joints) <= 12


@pytest.mark.parametrize("rules", ["default", "classic"])
def test_a_grabbed_ball_goes_to_the_pointer_and_leaves_at_its_speed(rules):
    scene = viewer.create("chase", rules=rules)
    assert_allclose(play(scene, 20, pointing(100, 100, "press"))["balls"][-1], [(100, 100)])
    for tick in range(1, 21):
        scene.step(pointing(100 + 6 * tick, 100 + 3 * tick, "press"))
    balls = play(scene, 10, pointing(0, 0))["balls"][:, 0]
    fall = 270 / scene.rate**2 * (10 * 11 / 2)
    assert_allclose(balls[-1], (220 + 60, 160 + 30 - fall), atol=0.01)


def test_a_ball_cannot_be_carried_through_a_wall():
    balls = play(viewer.create("chase"), 20, pointing(1e9, -1e9, "press"))["balls"]
    assert_allclose(balls[-1], [(535, 15)])
