import itertools
import math

import numpy as np
import pytest

from viewer.vehicles import Rig, Trailer
from viewer.vehicles.control.driving import Halt, Motion, drive, forecast
from viewer.vehicles.control.reversing import recoverable_angles
from viewer.vehicles.formats.vehicle_files import VEHICLES, with_trailers
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import hitch_limits_of

FORWARD, BACK = 1, -1
LEFT, RIGHT = 1, -1


def train(count):
    return Rig(2.7, trailers=[Trailer(1, 3)] * count)


def bent(rig, *degrees):
    return Motion(rig.start(hitch_angles=np.radians(degrees)))


def hold(rig, motion, ticks, pedal, wheel=0, *, assist=False, top_speed=8):
    """The motion after each tick."""
    motions = []
    for _ in range(ticks):
        motions.append(
            motion := drive(rig, motion, pedal, wheel, assist=assist, top_speed=top_speed)
        )
    return motions


def hitches(motions):
    return np.degrees([motion.pose.hitch_angles for motion in motions])


def test_the_wheel_turns_at_its_rate_and_stops_at_the_lock():
    rig = train(0)
    steers = np.degrees([each.steer for each in hold(rig, bent(rig), 60, 0, LEFT)])
    assert steers == pytest.approx(np.minimum(np.arange(1, 61) * 40 / 60, 35))


def test_a_loaded_train_gathers_and_loses_speed_more_slowly():
    gained, kept = [], []
    for rig in map(train, (0, 1, 6)):
        gained.append(hold(rig, Motion(rig.start()), 60, FORWARD)[-1].speed)
        kept.append(hold(rig, Motion(rig.start(), speed=8), 30, BACK)[-1].speed)
    assert gained == pytest.approx([3.5, 3.5 / math.sqrt(1.5), 3.5 / 2])
    assert kept == pytest.approx([4, 8 - 4 / math.sqrt(1.5), 6])


def test_a_jackknife_stops_gently_at_the_limit_and_driving_forward_frees_it():
    rig = train(1)
    motions = hold(rig, bent(rig, 20), 400, BACK)
    assert (motions[-1].halt, motions[-1].speed) == (Halt.JACKKNIFE, 0)
    assert hitches(motions).max() == pytest.approx(80, abs=1e-3)
    assert np.abs(np.diff([each.speed for each in motions])).max() < 8 / 60
    freed = hold(rig, motions[-1], 200, FORWARD)[-1]
    assert freed.halt == Halt.NONE
    assert abs(hitches([freed])[0, 0]) < 2


def test_a_long_trailer_never_swings_through_the_car_and_unwinding_frees_it():
    rig = Rig(2.7, trailers=[Trailer(1, 8)])
    motions = hold(rig, bent(rig, 0), 400, FORWARD, LEFT)
    assert (motions[-1].halt, motions[-1].speed) == (Halt.TOO_TIGHT, 0)
    assert hitches(motions).max() == pytest.approx(80, abs=1e-3)
    freed = hold(rig, motions[-1], 70, FORWARD, RIGHT)[-1]
    assert freed.speed > 1
    assert hitches([freed])[0, 0] < 75


def test_a_train_that_amplifies_every_swing_stops_instead_of_failing():
    rig = Rig(2.7, trailers=[Trailer(6, 3)] * 100)
    motions = hold(rig, Motion(rig.start()), 5, FORWARD, LEFT)
    assert np.abs(hitches(motions)).max() == pytest.approx(80, abs=1e-3)


PATTERNS = [
    tuple(size * sign for sign in signs)
    for count, size in ((1, 55), (2, 20), (3, 8))
    for signs in itertools.product((1, 0, -1), repeat=count)
    if signs > (0,) * count  # the rest are their mirrors
]


@pytest.mark.parametrize("degrees", [*PATTERNS, (-55,), (-20, 20), (-8, 8, -8)], ids=str)
def test_the_assist_straightens_the_rig(degrees):
    rig = train(len(degrees))
    motions = [bent(rig, *degrees)]
    while np.abs(hitches(motions[-1:])).max() > 0.5:
        motions += hold(rig, motions[-1], 60, BACK, assist=True)
        assert len(motions) < 3600
    assert all(each.halt == Halt.NONE for each in motions)
    assert np.abs(np.diff([each.steer for each in motions])).max() <= math.radians(40.001) / 60
    assert np.abs(hitches(motions)).max() < 76


@pytest.mark.parametrize("degrees", [(66,), (35, -35), (20, -20, 20)], ids=str)
def test_the_assist_will_not_move_where_recovery_is_out_of_reach(degrees):
    rig = train(len(degrees))
    stopped = hold(rig, bent(rig, *degrees), 30, BACK, assist=True)[-1]
    assert stopped.halt == Halt.OUT_OF_REACH
    assert hitches([stopped])[0] == pytest.approx(degrees)
    pulled = hold(rig, stopped, 200, FORWARD, assist=True)[-1]
    assert hold(rig, pulled, 150, BACK, assist=True)[-1].speed < 0


@pytest.mark.parametrize("name", ["caravan", "bucket-car", "WB-67D"])
def test_with_the_assist_the_tail_goes_the_way_of_the_key_and_never_folds(name):
    rig = VEHICLES.open(name).value
    left = hold(rig, Motion(rig.start()), 800, BACK, LEFT, assist=True)
    assert left[-1].pose.axles[-1, 1] > 1
    right = hold(rig, left[-1], 1200, BACK, RIGHT, assist=True)
    assert right[-1].pose.headings[-1] > right[-2].pose.headings[-1]
    assert all(each.halt == Halt.NONE for each in left + right)


def test_the_gauge_of_one_hitch_turns_red_at_the_critical_angle():
    assert np.degrees(recoverable_angles(train(1), np.zeros(1))) == pytest.approx(
        [63.398], abs=1e-3
    )


@pytest.mark.parametrize(("count", "bound"), [(2, 28), (3, 15), (5, 4.4)])
def test_later_gauges_turn_red_at_the_bound_for_any_controller(count, bound):
    def is_red(size):
        angles = np.radians(size) * (-1.0) ** np.arange(count)
        return (np.abs(angles) > recoverable_angles(train(count), angles)).any()

    assert not is_red(0.95 * bound)
    assert is_red(1.05 * bound)


def test_guides_end_where_the_rig_will_be():
    rig = train(2)
    pose = bent(rig, 10, -5).pose
    ahead = forecast(rig, pose, 0.2, -4, samples=32)
    assert ahead.axles[-1] == pytest.approx(rig.advance(pose, 0.2, -4).axles, abs=1e-4)


@pytest.mark.parametrize("name", VEHICLES.names)
def test_no_added_trailer_runs_into_the_one_ahead_before_its_limit(name):
    rig = with_trailers(VEHICLES.open(name).value, 3)
    bodies = outline_of(rig).polygons(rig.start(hitch_angles=hitch_limits_of(rig)))
    for unit, trailer in enumerate(rig.trailers):
        is_joined = trailer.hitch <= 0 or trailer.look == "bus"  # by a kingpin, or by bellows
        assert is_joined or not bodies[unit].intersects(bodies[unit + 1])


def test_a_second_semitrailer_comes_with_a_dolly():
    rig = with_trailers(VEHICLES.open("WB-62").value, 4)
    assert [each.look for each in rig.trailers] == ["box", "dolly", "box", "dolly"]
