import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.chains.oracle import lengths_of
from tests.scenes.chains.playing import largest_move, play, pointing
from viewer.scenes.chains.walk.ground import Ground


def slides(run):
    """How far each foot moves in each tick for which it is planted."""
    moves = np.linalg.norm(np.diff(run["joints"][:, :, -1], axis=0), axis=-1)
    return moves[run["planted"][:-1] & run["planted"][1:]]


@pytest.mark.parametrize("legs", [2, 3, 4, 7, 8])
def test_planted_feet_stay_on_the_ground_and_knees_keep_their_side_there_and_back(legs):
    scene, ground = (
        viewer.create("walk", legs=legs, roughness=1, speed=200, seed=legs),
        Ground(legs, 1),
    )
    for x, y in [(500, 300), (-200, -200)]:
        run = play(scene, 130, pointing(x, y))
        joints, body = run["joints"], run["body"]
        assert abs(body[-1, 0] - x) < abs(body[0, 0] - x) - 200
        assert slides(run).max() < 1e-5
        heights = joints[:, :, -1, 1] - ground.height(joints[:, :, -1, 0])
        assert np.abs(heights[run["planted"]]).max() < 1e-5 < 10 < heights.max()
        assert run["planted"].any(axis=1).all()
        assert_allclose(lengths_of(joints) / lengths_of(joints[0]), 1)
        thighs, shins = np.moveaxis(np.diff(joints @ (1, 1j))[..., :2], -1, 0)
        assert np.ptp(np.sign(np.angle(shins / thighs)), axis=0).max() == 0
        assert (np.abs(body[:, 1] - ground.height(body[:, 0]) - 95) < 55).all()


def test_it_stops_short_of_the_pointer_with_every_foot_down():
    scene = viewer.create("walk")
    play(scene, 330, pointing(300, 150))
    run = play(scene, 50, pointing(300, 150))
    assert run["planted"].all()
    assert run["body"][-1, 0] == pytest.approx(225, abs=1)


def test_by_forward_kinematics_the_body_takes_the_same_path_and_the_feet_slide():
    placed, keyed = (
        play(viewer.create("walk", kinematics=way), 120) for way in ("inverse", "forward")
    )
    assert_allclose(keyed["body"], placed["body"])
    assert slides(keyed).mean() > 0.3
    assert placed["slid"][-1] < 0.001 < 100 < keyed["slid"][-1]


def test_the_switch_makes_no_leap():
    scene, runs = viewer.create("walk"), []
    for way in ("forward", "inverse"):
        scene.change(kinematics=way)
        runs.append(play(scene, 40)["joints"])
    assert largest_move(np.concatenate(runs)) < 12


def test_the_arrows_lead_it_and_a_still_pointer_does_not_call_it_back():
    scene = viewer.create("walk")
    play(scene, 150, pointing(0, 100, "right"))
    xs = play(scene, 60, pointing(0, 100))["body"][:, 0]
    assert xs[-1] > xs[0] > 200
