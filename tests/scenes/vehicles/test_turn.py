import math

import numpy as np
import pytest

import viewer
from tests.scenes.vehicles.driver import colour_finder, hold, on_unit, play, words_of


@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_the_front_axle_keeps_to_the_arc(side, sign):
    scene = viewer.create("turn", vehicle="caravan", angle=120, radius=9, side=side)
    on_arc = 0
    for _ in range(64):
        if 0 < play(scene, 10).state()["station"] < 6 * math.pi:
            assert math.hypot(*on_unit(scene, 0, 2.7)) == pytest.approx(9, abs=1e-3)
            on_arc += 1
    assert on_arc > 20
    assert np.degrees(scene.state()["headings"][0]) == pytest.approx(120 * sign, abs=0.5)


def test_it_dimensions_the_published_turn():
    words = words_of(viewer.create("turn", vehicle="SU-30"))
    assert "Inside 8.64 m" in words
    assert "Centreline 11.58 m" in words


def test_the_envelope_lies_between_the_radii():
    scene = viewer.create("turn", vehicle="SU-30", guides=False)
    colour_at, outward = colour_finder(scene), np.array([math.sin(2.4), -math.cos(2.4)])
    blues = [colour_at(*radius * outward)[2] for radius in (8.3, 9.4, 12.9, 13.6)]
    assert min(blues[1:3]) > 75 > max(blues[0], blues[3])


def test_down_goes_back_along_the_turn_and_stops_at_its_start():
    scene = viewer.create("turn")
    start = scene.state()["axles"]
    hold(scene, 100, "up")
    assert scene.state()["axles"][0, 0] > start[0, 0] + 5
    hold(scene, 250, "down")
    assert scene.state()["axles"] == pytest.approx(start)
    assert scene.state()["speed"] == 0


def test_too_tight_a_radius_says_where_and_why():
    scene = viewer.create("turn")
    scene.change(radius=9)
    assert "lock of 28.4°, 51° into the turn" in words_of(scene)


def test_auto_widens_a_turn_that_would_fold():
    words = words_of(viewer.create("turn", vehicle="WB-67", angle=360, trailers=3))
    assert "Inside" in words
    assert "fold" not in words


@pytest.mark.parametrize("size", [(640, 360), (480, 480)])
def test_no_label_runs_off_a_small_picture(size):
    edge = viewer.render(viewer.create("turn"), size=size)[:, -3:, :3]
    assert edge.max() < 100  # the ground and its grid are dark, and text is nearly white
