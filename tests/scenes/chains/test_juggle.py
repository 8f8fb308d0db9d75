import numpy as np
import pytest
from hypothesis import given
from hypothesis.strategies import floats
from numpy.testing import assert_allclose

import viewer
from tests.scenes.chains.playing import largest_move, play, pointing
from viewer.scenes.chains import strokes

GRAVITY = np.array([0, -180 / 60**2])  # px a tick, each tick


def assert_fair(run):
    """The tip keeps to its speed, and a ball's path bends only by gravity or at the tip."""
    tips, balls = run["joints"][:, -1], run["balls"]
    assert largest_move(tips) * 60 <= 240
    kicked = np.linalg.norm(np.diff(balls, 2, axis=0) - GRAVITY, axis=-1) > 1e-9
    gaps = np.linalg.norm(balls - tips[:, np.newaxis], axis=-1)[1:-1]
    assert (gaps[kicked] <= 15).all()
    return kicked.sum()


@pytest.mark.parametrize(("balls", "seconds"), [(1, 20), (2, 20), (3, 60)])
def test_the_balls_stay_up_by_fair_means_and_the_hits_are_counted(balls, seconds):
    run = play(viewer.create("juggle", balls=balls), 60 * seconds)
    assert run["balls"].shape[1] == balls
    assert run["balls"][..., 1].min() > 100
    assert run["hits"][-2] == assert_fair(run) > balls * seconds / 3.2


@pytest.mark.parametrize("seed", range(10))
def test_the_opening_is_staggered_above_the_arm_and_never_dropped(seed):
    run = play(viewer.create("juggle", seed=seed), 330)
    assert run["balls"][0, :, 1].min() - 15 > run["joints"][0, :, 1].max()
    assert np.diff(np.flatnonzero(np.diff(run["hits"]))).min() > 40
    assert run["balls"][..., 1].min() > 100


def test_segments_may_change_in_the_middle_of_a_pattern():
    scene = viewer.create("juggle")
    for segments in (2, 3, 50, 500, 4):
        tip = scene.state()["joints"][-1]
        scene.change(segments=segments)
        run = play(scene, 130)
        assert_allclose(run["joints"][0, -1], tip, atol=0.2)
        assert run["joints"][..., 1].min() > 0
        assert_fair(run)
    assert scene.state()["drops"] == 0


def test_a_user_can_take_the_tip_and_the_juggler_recovers_what_they_drop():
    scene = viewer.create("juggle")
    run = play(scene, 300, pointing(150, 90, "press"))
    assert largest_move(run["joints"][:, -1]) <= 4
    assert_allclose(run["joints"][-1, -1], (150, 90), atol=0.01)
    assert run["drops"][-1] >= 3
    run = play(scene, 2400)
    assert run["drops"][-1] == run["drops"][1500]
    assert run["hits"][-1] > 12


@given(floats(200, 350), floats(170, 380), floats(-1, 1), floats(-5, 3))
def test_the_prediction_is_where_the_ball_goes(x, y, across, up):
    place, velocity, ticks = complex(x, y + 0.001), complex(across, up), 0
    arrival = strokes.predict(place, velocity)
    while place.imag > strokes.STRIKE_HEIGHT:
        velocity -= 0.05j
        place += velocity
        ticks += 1
    assert arrival.ticks == ticks
    assert (arrival.place, arrival.velocity) == pytest.approx((place, velocity))


def test_a_tip_with_no_time_to_spare_still_arrives():
    stroke, tip, velocity = strokes.Stroke(40, 150 + 0j, 1.5j), 0j, 0j
    for ticks in range(40, 0, -1):
        velocity = strokes.steer(tip, velocity, strokes.Stroke(ticks, stroke.place, 1.5j))
        velocity *= min(1, 4 / abs(velocity))
        tip += velocity
    assert (tip, velocity) == pytest.approx((stroke.place, stroke.velocity))
