import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import viewer
from tests.chains.oracle import angles_of, lengths_of
from tests.scenes.chains.playing import play, pointing


@pytest.mark.parametrize(("setting", "radians"), [(0, 0), (20, np.pi / 9), (None, 26 / 30)])
def test_the_head_is_on_the_pointer_and_the_body_bends_only_to_its_limit(setting, radians):
    scene, sharpest = viewer.create("drag", bend_limit=setting), 0
    for pointer in np.random.default_rng(0).uniform(0, 400, (100, 2)):
        scene.step(pointing(*pointer))
        joints = scene.state()["joints"]
        assert_array_equal(joints[-1], pointer)
        assert_allclose(lengths_of(joints), 26)
        sharpest = max(sharpest, np.abs(angles_of(joints)[1:]).max())
    assert sharpest == pytest.approx(radians, abs=1e-9)


def test_it_roams_the_stage_alone_and_rests_with_hands_off():
    scene = viewer.create("drag")
    joints = play(scene, 600)["joints"]
    assert (np.ptp(joints[:, -1], axis=0) > (300, 200)).all()
    assert (np.abs(joints - (275, 200)) < (275, 200)).all()
    assert_array_equal(play(scene, 5, viewer.Controls())["joints"][-1], joints[-1])


@pytest.mark.parametrize("segments", [1, 19, 10_000])
def test_another_count_keeps_the_head_where_it_is(segments):
    scene = viewer.create("drag")
    head = play(scene, 30)["joints"][-1, -1]
    scene.change(segments=segments)
    assert scene.state()["joints"].shape == (segments + 1, 2)
    assert_allclose(scene.state()["joints"][-1], head)
