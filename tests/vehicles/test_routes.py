"""Waypoints, the last axle on a line, speeds and areas, from Python."""

import math
import re

import numpy as np
import pytest
import shapely

from viewer.base.errors import InputError
from viewer.vehicles import Rig, load_rig, plan, sweep
from viewer.vehicles.formats.vehicle_files import with_trailers
from viewer.vehicles.model.areas import enclosed_by
from viewer.vehicles.model.outlines import outline_of

CAR, CARAVAN, ARTIC = map(load_rig, ("car", "caravan", "EU-artic"))


def bend(radius, lead=25):
    """A straight, a quarter circle to the left, and a straight."""
    angles, along = np.linspace(0, math.pi / 2, 40), np.arange(1.0, lead + 1)
    arc = radius * (np.sin(angles) + 1j - 1j * np.cos(angles))
    points = np.r_[-along[::-1], arc, arc[-1] + 1j * along]
    return np.column_stack([points.real, points.imag])


def rolled(rig, found):
    """Poses 5 cm apart, by `advance` alone."""
    parts = []
    for (steer, distance), pose in zip(found.moves.tolist(), found.poses, strict=False):
        count = math.ceil(abs(distance) / 0.05)
        parts.append(rig.advance(pose, steer, [distance / count] * count))
    return parts


@pytest.mark.parametrize("gear", [1, -1])
@pytest.mark.parametrize("rig", [CAR, CARAVAN, ARTIC, with_trailers(CARAVAN, 3)])
def test_the_last_axle_keeps_to_a_line_and_no_wheel_slips(rig, gear):
    line = bend(20)
    result = sweep(rig, line, follow="last", gears=gear)
    axles, headings = result.poses.axles, result.poses.headings
    strays = shapely.distance(shapely.LineString(line), shapely.points(axles[:, -1]))
    assert result.problem is None
    assert result.stray == pytest.approx(strays.max(), abs=0.005)
    assert strays.max() < 0.1
    np.testing.assert_allclose(axles[[0, -1], -1], line[[0, -1]], atol=0.1)
    steps = np.diff(axles @ (1, 1j), axis=0) * np.exp(-0.5j * (headings[1:] + headings[:-1]))
    assert np.abs(steps.imag).max() < 1e-3
    assert (gear * steps.real[:, 0] > 0).all()
    steers = np.arctan(rig.wheelbase * np.diff(headings[:, 0]) / steps.real[:, 0])
    assert np.abs(steers).max() < rig.max_steer + 0.01


def test_a_bend_that_is_too_tight_is_cut_and_reported():
    result = sweep(CAR, bend(2), follow="last", gears=-1)
    # At full lock a corner is cut by (√2 − 1) of the extra radius, or less by swinging out first.
    cut = (math.sqrt(2) - 1) * (CAR.wheelbase / math.tan(CAR.max_steer) - 2)
    assert 0.1 < result.stray < cut
    assert f"strays {result.stray:.2f} m" in result.notes[-1]
    with pytest.raises(InputError, match="up to 3 trailers"):
        sweep(with_trailers(CARAVAN, 4), bend(20), follow="last")


def test_a_speed_holds_the_wheel_to_its_rate():
    # On a clothoid the wheel turns fastest at the straight end: wheelbase × dκ/ds radians a metre.
    along, sharpness = np.arange(0, 30, 0.1), 0.006
    points = 0.1 * np.cumsum(np.exp(0.5j * sharpness * (along - 10).clip(min=0) ** 2))
    line = np.column_stack([points.real, points.imag])
    most = CAR.steer_rate / (CAR.wheelbase * sharpness)
    slow = Rig(CAR.wheelbase, steer_rate=CAR.steer_rate / 10)
    problem = sweep(slow, line, follow="rear", speed=most / 8).problem
    offered = float(re.search(r"could at ([\d.]+) km/h", problem)[1]) / 3.6
    assert offered == pytest.approx(most / 10, rel=0.1)
    assert sweep(slow, line, follow="rear", speed=offered).problem is None


def test_a_plan_at_a_speed_can_be_driven_at_it():
    ends = CAR.start(), CAR.start(position=(14, 10), heading=math.pi / 2)
    assert "km/h" in sweep(CAR, plan(CAR, *ends), speed=5).problem
    found = plan(CAR, *ends, speed=5)
    steers, lengths = found.moves[:, 0], np.abs(found.moves[:, 1])
    assert sweep(CAR, found, speed=5).problem is None
    assert (np.abs(np.diff(steers)) <= CAR.steer_rate * (lengths[1:] + lengths[:-1]) / 2 / 5).all()


@pytest.mark.parametrize("rig", [CAR, ARTIC])
@pytest.mark.parametrize(
    "walls", [[], [shapely.box(30, -40, 32, 20), shapely.box(80, -20, 82, 60)]]
)
def test_a_plan_is_one_drive_through_its_waypoints_in_order(rig, walls):
    via = [(55, 0), rig.start(position=(115, -12), heading=0.6)]
    found = plan(rig, rig.start(), rig.start(position=(150, 0)), walls, via=via, clearance=0.2)
    assert (found.found, found.reversals) == (True, 0)
    parts = rolled(rig, found)
    track = np.concatenate([each.axles[:, 0] for each in parts])
    gaps = np.linalg.norm(track - np.array([[(55, 0)], [(115, -12)]]), axis=-1)
    first, second = gaps.argmin(axis=1)
    assert gaps.min(axis=1).max() < 0.5
    assert first < second
    assert np.concatenate([each.headings[:, 0] for each in parts])[second] == pytest.approx(
        0.6, abs=0.035
    )
    bodies = np.concatenate([outline_of(rig).polygons(each).ravel() for each in parts])
    assert all(shapely.distance(wall, bodies).min() > 0.2 for wall in walls)


def test_waypoints_can_make_a_round_trip_and_one_in_a_wall_is_named():
    home, shed = CAR.start(), shapely.box(15, 10, 25, 20)
    assert plan(CAR, home, home, [shed], via=[(40, 15), (20, 35), (-15, 20)]).length > 100
    blocked = plan(CAR, home, home, [shed], via=[(40, 15), (20, 15)])
    assert blocked.reason == "Waypoint 2 is blocked by obstacle 1."
    for via in ([(1, 2, 3)], [(math.nan, 0)], (40, 15), "here", home):
        with pytest.raises(InputError, match="via"):
            plan(CAR, home, home, via=via)


def test_a_clearance_that_cannot_be_had_gets_the_best_that_can():
    gate = [shapely.box(10, side * 1.01, 11, side * 60) for side in (1, -1)]
    gate.append(shapely.LineString([(11, 60), (-30, 60), (-30, -60), (11, -60)]))
    ends = CAR.start(position=(0, 2)), CAR.start(position=(20, 0))
    found = plan(CAR, *ends, gate, clearance=0.3)
    offer = re.search(r"There is a way, ([\d.]+) m clear, limited by (.*)\.", found.reason)
    assert not found.found
    assert 0.09 <= float(offer[1]) <= 1.01 - CAR.width / 2
    assert set(offer[2].split(" and ")) == {"obstacle 1", "obstacle 2"}
    assert plan(CAR, *ends, gate, clearance=float(offer[1])).found


def test_a_road_that_is_the_area_is_no_obstacle():
    halves = [shapely.box(-10, -3, 20, 3), shapely.box(20.005, -3, 50, 3)]
    road, line = shapely.union_all(halves), [(0, 0), (40, 0)]
    assert sweep(CAR, line, halves).verdict == "does not fit"
    assert sweep(CAR, line, halves, area=road).verdict == "fits"
    assert sweep(CAR, line, [shapely.box(9, 0, 10, 1)], area=road).verdict == "does not fit"
    assert sweep(CAR, np.add(line, (0, 2.5)), area=road).verdict == "undecided"


def test_outlines_enclose_an_area_with_its_islands():
    ring, island, overlapping = (
        shapely.box(*each).exterior for each in ((0, 0, 10, 10), (4, 4, 6, 6), (8, 0, 14, 2))
    )
    loose = [
        shapely.LineString(each)
        for each in ([(20, 0), (23, 0), (23, 3)], [(23, 3), (20, 3), (20, 0)])
    ]
    assert enclosed_by(np.array([ring, island, overlapping, *loose]), "").area == pytest.approx(
        100 - 4 + 8 + 9
    )
    with pytest.raises(InputError, match="ROAD encloses nothing"):
        enclosed_by(np.array(loose[:1]), "ROAD")
    with pytest.raises(InputError, match="nested over 20 deep"):
        enclosed_by(shapely.boundary(shapely.buffer(shapely.Point(0, 0), range(1, 22))), "ROAD")
