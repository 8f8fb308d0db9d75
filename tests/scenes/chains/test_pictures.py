"""Things are drawn where the state says that they are."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.scenes.chains.playing import colours_at, play, pointing
from viewer.draw.camera import Camera
from viewer.draw.frame import freeze

RED, GREEN, BLUE = range(3)


def beside(joints, distance):
    """The points that far to the left of each segment's middle."""
    spans = np.diff(joints, axis=0)
    normals = spans[:, ::-1] * (-1, 1) / np.linalg.norm(spans, axis=1, keepdims=True)
    return joints[:-1] + spans / 2 + distance * normals


@pytest.mark.parametrize(
    ("name", "segments", "widths"),
    [
        ("drag", 2, (20, 10)),
        ("reach", 2, (20, 10)),
        ("reach", 10, range(28, 9, -2)),
        ("chase", 9, range(18, 9, -1)),
    ],
)
def test_classic_segments_have_the_tutorials_widths(name, segments, widths):
    scene = viewer.create(name, rules="classic", segments=segments)
    joints, radii = scene.state()["joints"], np.array(widths)[:, np.newaxis] / 2
    places = [
        [beside(joints, side * (radii + margin)) for side in (1, -1)] for margin in (-1.5, 1.5)
    ]
    inside, outside = colours_at(scene, places)[..., GREEN]
    assert inside.min() > 55 > outside.max()


@pytest.mark.parametrize("name", ["reach", "chase", "juggle"])
def test_an_arm_shows_its_pins_and_brightens_toward_its_tip(name):
    scene = viewer.create(name)
    joints = play(scene, 20, pointing(420, 250))["joints"][-1]
    assert colours_at(scene, joints[:-1]).min() > 170
    rods = colours_at(scene, beside(joints, 0))[:-1]  # a claw may cover the last
    assert (rods[:, GREEN] > rods[:, RED] + 40).all()
    assert rods[-1, GREEN] > rods[0, GREEN] + 40


def test_the_guides_run_in_red_to_the_tip_and_in_blue_to_the_elbow():
    scene = viewer.create("reach", rules="classic", segments=2, slow=True)
    pointer = np.array([250.0, 360.0])
    _, elbow, tip = play(scene, 1, pointing(*pointer))["joints"][-1]
    places = np.linspace(pointer, tip, 20)[5:15], np.linspace(pointer, elbow, 20)[5:15]
    plain = colours_at(scene, places)
    scene.change(guides=True)
    red, blue = (colours_at(scene, places) - plain).mean(axis=1)
    assert red[RED] > 2 * red[BLUE] > 0
    assert blue[BLUE] > 2 * blue[RED] > 0


def test_a_limit_is_a_fan_of_its_own_angle():
    scene = viewer.create("reach", segments=1, limits=True, joint_limit=60)
    play(scene, 100, pointing(275, 400))
    headings = np.radians([145, 155, 35, 25])
    places = (275, 70) + 39 * np.column_stack([np.cos(headings), np.sin(headings)])
    shown = colours_at(scene, places)
    scene.change(limits=False)
    assert (shown != colours_at(scene, places)).any(axis=1).tolist() == [True, False, True, False]


@pytest.mark.parametrize("segments", [1, 2, 18, 2000])
def test_the_snake_s_skin_covers_its_joints(segments):
    scene = viewer.create("drag", segments=segments)
    joints = play(scene, 3, pointing(420, 250))["joints"][-1]
    ahead = joints[len(joints) // 4 + 1 :]  # the tail is finer than a pixel
    assert colours_at(scene, ahead)[:, GREEN].min() > 70  # the sand's ridges have 66


def test_the_wall_is_lit_round_the_ball():
    scene = viewer.create("chase")
    play(scene, 30, pointing(480, 70, "press"))
    near, far = colours_at(scene, [(510, 40), (40, 360)])
    assert near[RED] > near[BLUE] > far[RED]


@pytest.mark.parametrize("name", ["drag", "reach", "chase", "juggle"])
def test_a_trail_at_rest_does_not_call_for_sixteen_bits(name):
    scene = viewer.create(name)
    camera = Camera.on_screen((0, 0, 550, 400), 1)
    scene.draw(scene.state(), picture := camera.blank_picture())
    assert not freeze(picture, camera).is_faint


def test_each_ball_has_its_colour():
    scene = viewer.create("juggle")
    balls = play(scene, 25)["balls"][-1]
    expected = [(255, 200, 87), (255, 127, 142), (229, 140, 255)]
    assert_allclose(colours_at(scene, balls), expected, atol=20)


def test_a_tentacle_lies_along_its_joints_and_brightens_toward_its_tip():
    scene = viewer.create("crowd", chains=1, segments=4)
    joints = play(scene, 60, pointing(30, 200))["joints"][-1, 0]
    on, off = colours_at(scene, [beside(joints, 0), beside(joints, 14)])[..., BLUE]
    assert on.min() > 80 > 30 > off.max()
    assert (np.diff(on) > 0).all()
