"""Paths as people sample, log and mistype them, against the manoeuvre that they were taken from."""

import math
import re

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from viewer.base.errors import InputError
from viewer.vehicles import load_rig, sweep
from viewer.vehicles.formats.path_files import read_path
from viewer.vehicles.model.outlines import outline_of, to_world

CAR, LORRY = load_rig("car"), load_rig("WB-40")
LOCK = math.tan(CAR.max_steer) / CAR.wheelbase
# Each piece is a distance and a curvature.
U_TURN = [(30, 0), (14 * math.pi, 1 / 14), (30, 0)]
BENDS = [(20, 0), (7.5 * math.pi, 1 / 15), (7.5 * math.pi, -1 / 15), (40, 0), (21, 1 / 20)]
SHUFFLE = [(3, LOCK), (2, -LOCK), (-0.6, LOCK), (-3, -LOCK), (-2, 0), (0.3, LOCK), (-1, -LOCK)]


def driven(rig, pieces, step=0.05, degrees=None):
    """Poses `step` metres or `degrees` apart, and the gear that arrives at each."""
    moves = [(0, 1e-12 * pieces[0][0])]
    for distance, curvature in pieces:
        count = abs(distance * curvature) / math.radians(degrees) if degrees else distance / step
        count = max(round(abs(count)), 1)
        moves += [(math.atan(curvature * rig.wheelbase), distance / count)] * count
    steers, distances = np.transpose(moves)
    return rig.advance(rig.start(), steers, distances), np.sign(distances)


def miss(result, truth):
    """How far the last axle strays from its true track."""
    assert result.problem is None
    track = shapely.LineString(truth.axles[:, -1]).simplify(1e-4)
    ends = np.abs(result.poses.axles[[0, -1]] - truth.axles[[0, -1]]).max()
    return max(ends, shapely.distance(track, shapely.points(result.poses.axles[::10, -1])).max())


@pytest.mark.parametrize("pieces", [U_TURN, BENDS])
@pytest.mark.parametrize("degrees", [10, 30])
def test_coarse_points_sample_arcs_and_leave_straights_straight(pieces, degrees):
    points = driven(LORRY, pieces, degrees=degrees)[0].axles[:, 0].round(3)
    assert miss(sweep(LORRY, points, follow="rear"), driven(LORRY, pieces, 0.2)[0]) < 0.005


@pytest.mark.parametrize(("step", "noise"), [(0.05, 0.002), (0.2, 0.005), (2, 0.005), (0.5, 0.02)])
@pytest.mark.parametrize("axle", ["front", "rear"])
def test_jitter_does_not_swing_the_trailer(step, noise, axle):
    x = np.arange(0, 40, step)
    points = np.column_stack([x, np.random.default_rng(0).normal(0, noise, len(x))])
    _, bottom, _, top = sweep(LORRY, points, follow=axle).envelope.bounds
    assert max(top, -bottom) - LORRY.width / 2 < 0.01 + (5 if axle == "front" else 8) * noise


@pytest.mark.parametrize("stop", [0, 12, 80])
@pytest.mark.parametrize("axle", ["front", "rear"])
def test_wandering_is_standing_still(stop, axle):
    points = np.column_stack([np.linspace(0, 40, 81), np.zeros(81)])
    wander = points[stop] + np.random.default_rng(1).uniform(-0.03, 0.03, (60, 2))
    result = sweep(LORRY, np.r_[points[:stop], wander, points[stop + 1 :]], follow=axle)
    assert result.envelope.bounds[1::2] == pytest.approx(
        [-LORRY.width / 2, LORRY.width / 2], abs=0.005
    )


@pytest.mark.parametrize("start", [[(0, 0), (0.15, 0.005)], [(0, 0), (0.12, 0.01), (0.3, -0.005)]])
@pytest.mark.parametrize("rest", [[40], [10, 20, 30, 40], range(2, 42, 2)])
@pytest.mark.parametrize(("axle", "way"), [("front", 1), ("rear", 1), ("rear", -1)])
def test_creeping_off_or_up_to_a_stop_does_not_swing_the_rig(start, rest, axle, way):
    result = sweep(LORRY, [*start, *((x, 0) for x in rest)][::way], follow=axle)
    assert result.envelope.bounds[1::2] == pytest.approx(
        [-LORRY.width / 2, LORRY.width / 2], abs=0.005
    )


def test_a_bend_between_long_straights_is_rounded_where_it_is():
    result = sweep(LORRY, [(0, 0), (60, 0), (120, 30)], follow="rear")
    track = result.poses.axles[:, 0]
    assert result.problem is None
    assert np.abs(track[track[:, 0] < 54, 1]).max() < 1e-9


@pytest.mark.parametrize("step", [0.05, 0.2, 0.7])
@pytest.mark.parametrize("convention", ["arriving", "leaving", "twice"])
def test_a_planner_s_path_at_full_lock_is_swept(step, convention):
    poses, gears = driven(CAR, SHUFFLE, step)
    points, cusps = poses.axles[:, 0].round(4), np.flatnonzero(np.diff(gears))
    if convention == "leaving":
        gears = np.r_[gears[1:], gears[-1]]
    elif convention == "twice":
        points = np.insert(points, cusps + 1, points[cusps], axis=0)
        gears = np.insert(gears, cusps + 1, gears[cusps + 1])
    result = sweep(CAR, points, follow="rear", gears=gears)
    true = shapely.union_all(outline_of(CAR).polygons(driven(CAR, SHUFFLE)[0]))
    assert result.problem is None
    assert shapely.hausdorff_distance(result.envelope, true) < 0.05


@pytest.mark.parametrize("step", [0.05, 0.1, 0.25])
@pytest.mark.parametrize("heading", [0, 0.7, 2])
def test_a_path_at_full_lock_may_be_rounded_to_centimetres(step, heading):
    pieces = [(3, LOCK), (2, -LOCK), (-3, LOCK), (-3, -LOCK), (-2, 0), (4, LOCK)]
    pieces = [(40, 0), *pieces] if heading == 0 else pieces  # which rounding leaves as it is
    poses, gears = driven(CAR, pieces, step)
    points = to_world(poses.axles[:, 0], (0, 0), heading).round(2)
    result = sweep(CAR, points, follow="rear", gears=gears)
    true = shapely.union_all(outline_of(CAR).polygons(driven(CAR, pieces)[0]))
    true = shapely.transform(true, lambda corners: to_world(corners, (0, 0), heading))
    assert result.problem is None
    assert shapely.hausdorff_distance(result.envelope, true) < 0.15


@pytest.mark.parametrize("pieces", [[(40, 0.05), (20, 0)], [(10, 0.05), (30, 0)], BENDS])
@pytest.mark.parametrize(("step", "noise"), [(0.02, 0.001), (0.1, 0.02), (0.5, 0.02)])
def test_jitter_does_not_swing_a_rig_that_starts_on_an_arc(pieces, step, noise):
    truth = driven(LORRY, pieces, step)[0]
    points = np.random.default_rng(2).normal(truth.axles[:, 0], noise)
    assert miss(sweep(LORRY, points, follow="rear"), truth) < 10 * noise


@pytest.mark.parametrize("noise", [0, 0.003, 0.01])
def test_smoothing_does_not_hide_a_corner(noise):
    along = np.arange(0, 40, 0.2)
    points = np.column_stack([np.minimum(along, 20), np.maximum(along - 20, 0)])
    assert "lock of 35°" in sweep(CAR, np.random.default_rng(3).normal(points, noise)).problem


def test_an_arc_past_the_lock_is_refused():
    points = driven(CAR, [(5, 0), (6, 1.1 * LOCK)], 0.2)[0].axles[:, 0]
    assert "lock of 35°" in sweep(CAR, points, follow="rear").problem


def test_a_trailer_is_pushed_as_it_would_be():
    poses, gears = driven(LORRY, [(10, 0), (10, 0.05), (-12, 0.045)], 0.25)
    assert miss(sweep(LORRY, poses.axles[:, 0], follow="rear", gears=gears), poses) < 0.02
    poses, gears = driven(LORRY, [(-30, 0.05)], 0.25)
    result = sweep(LORRY, poses.axles[:, 0], follow="rear", gears=gears)
    assert "would fold" in result.problem
    assert not result.fits


@pytest.mark.parametrize(
    "pieces", [[(3, 0), (5, 0.2), (-4, -0.2), (3, 0.2)], [(10, 0), (-20, 0), (-8, 0.15), (-10, 0)]]
)
def test_a_front_axle_s_path_may_reverse_too(pieces):
    poses, gears = driven(CAR, pieces, 0.2)
    points = to_world((CAR.wheelbase, 0), poses.axles[:, 0], poses.headings[:, 0]).round(4)
    assert miss(sweep(CAR, points, gears=gears), poses) < 0.06


LINE = [(x, 0) for x in range(0, 14, 2)]


@pytest.mark.parametrize(
    ("points", "gears", "words"),
    [
        (
            [(0, 0), (20, 0), (20, 20)],
            None,
            r"lock of 35°, 20.0 m along.*point 2 is a corner of 90°",
        ),
        ([(0, 0), (20, 0), (33, 15)], None, "a corner of 49°"),
        ([(0, 0), (20, 0), (0, 0)], None, "doubles back at point 2.*reversal, give its gears"),
        ([*LINE[:3], LINE[4], LINE[3], *LINE[5:]], None, "out of order at points 4 and 5"),
        ([*LINE[:3], (6, 3), *LINE[4:]], None, "strays off its course at point 4"),
        (LINE, [1, 1, 1, -1, -1, -1, -1], "gear changes at point .*goes on the same way"),
        ([(0, 0), (10, 0), (0, 5)], [1, 1, -1], "pivot by 27°"),
    ],
)
def test_a_flaw_is_named_for_what_it_is(points, gears, words):
    result = sweep(CAR, points, follow="rear", gears=gears)
    assert re.search(words, result.problem)
    assert not result.fits


STEPS = st.tuples(
    st.sampled_from([0, 0.01, 0.09, 0.11, 0.5, 3, 60]),
    st.sampled_from([0, 0, 0.02, -0.3, 0.6, 1.6, math.pi]),
    st.sampled_from([1, 1, 1, 1, 0, -1]),
)


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=2, max_size=12), st.sampled_from(["front", "rear"]))
def test_any_points_give_an_answer_or_a_refusal(steps, axle):
    lengths, turns, gears = np.transpose(steps)
    points = np.cumsum(lengths * np.where(gears < 0, -1, 1) * np.exp(1j * np.cumsum(turns)))
    route, post = np.column_stack([points.real, points.imag]), shapely.Point(1, 2)
    try:
        result = sweep(LORRY, route, [post], follow=axle, gears=gears, margin=1)
    except InputError as error:
        assert "is only" in str(error)
    else:
        assert result.clearance == pytest.approx(result.envelope.distance(post), abs=0.002)


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_log_gives_an_answer(seed):
    random = np.random.default_rng(seed)
    steps = random.choice([0, 0.05, 0.3, 4], 80, p=[0.1, 0.3, 0.55, 0.05])
    turns = random.choice([0, 0.05, 1.5, math.pi], 80, p=[0.6, 0.37, 0.015, 0.015])
    points = np.cumsum(steps * np.exp(1j * np.cumsum(turns)))
    route = random.normal(np.column_stack([points.real, points.imag]), 10.0 ** -(1 + seed % 4))
    result = sweep(CAR, route, follow=("front", "rear")[seed % 3 == 0])
    assert result.envelope.contains(shapely.Point(route[0]))


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "path.csv").write_text(text, encoding="utf-8")
        return read_path(tmp_path / "path.csv", **options)

    return read


@pytest.mark.parametrize(
    ("header", "metres"),
    [
        ("Easting (ftUS),Northing (ftUS)", 1200 / 3937),
        ("x [US survey feet],y [US survey feet]", 1200 / 3937),
        ("x_usft,y_usft", 1200 / 3937),
        ("x (in),y (in)", 0.0254),
        ("x_in,y_in", 0.0254),
        ("X in yards,Y in yards", 0.9144),
        ("x/mm,y/mm", 0.001),
        ("x (ft),y", 0.3048),
        ("x,y\n(yd),(yd)", 0.9144),
        ("# Units: feet\nx,y", 0.3048),
        ("x in m,y in m", 1),
        ("POINT_X,POINT_Y", 1),
        ("Easting (UTM 32N),Northing (UTM 32N)", 1),
        ("rear_x,rear_y", 1),
    ],
)
def test_a_heading_gives_the_unit(read, header, metres):
    assert read(f"{header}\n0,0\n3,4\n").points[1] == pytest.approx(
        [3 * metres, 4 * metres], rel=1e-9
    )


@pytest.mark.parametrize(
    "header",
    [
        "x (ells),y (ells)",
        "x_miles,y_miles",
        "x in rods,y in rods",
        "x,y\npx,px",
        "x (100 m),y (100 m)",
    ],
)
def test_an_unknown_unit_is_never_taken_for_metres(read, header):
    with pytest.raises(InputError, match=r"line 1: the unit of .* is not known"):
        read(f"{header}\n0,0\n3,4\n")


@pytest.mark.parametrize(
    ("header", "point", "name"),
    [("Hochwert;Rechtswert", [4, 3], ""), ("Nord;Foo", [4, 3], "'Foo'"), ("a;b", [3, 4], "'a'")],
)
def test_columns_are_known_by_name_or_else_in_doubt(read, header, point, name):
    path = read(f"{header}\n0;0\n3;4\n")
    assert path.points[1].tolist() == point
    assert [each.text.partition(" was taken")[0] for each in path.doubts] == [name] * bool(name)


@pytest.mark.parametrize(
    "text",
    [
        "x,y,direction\n0,0,Forward\n5,0,forward\n2,0,REVERSE",
        "Gear,x,y\nD,0,0\nD,5,0\nR,2,0",
        "x,y,yaw,dir\n0,0,0,1.0\n5,0,0,+1\n2,0,0,-1.0",
        "x,y,direction,gear\n0,0,90,1\n5,0,90,2\n2,0,90,-1",
        "0,0,F\n5,0,F\n2,0,R",
    ],
)
def test_gears_as_people_write_them(read, text):
    assert read(text).gears.tolist() == [1, 1, -1]


def test_a_survey_grid_may_be_in_millimetres(read):
    points = read("x (mm),y (mm)\n412270000,5664885000\n412280000,5664885000").points
    assert points[0] == pytest.approx([412_270, 5_664_885], abs=1e-6)


def test_a_column_of_bearings_is_not_gears_and_a_strange_word_is_refused(read):
    assert read("x,y,direction\n0,0,90\n5,0,NE").gears is None
    assert read("x,y,code\n0,0,R\n5,0,R").gears is None
    with pytest.raises(InputError, match="line 3: 'sideways' is no gear"):
        read("x,y,direction\n0,0,R\n5,0,sideways")


def test_a_few_close_points_may_begin_a_very_long_straight():
    points = [(0, 0), (1, 0), (2, 0), (3, 0), (9000, 0)]
    assert sweep(CAR, points).poses.axles[-1, 0] == pytest.approx((9000 - CAR.wheelbase, 0))
