import math

import numpy as np
import pytest
import shapely

from viewer.vehicles import Rig, Trailer, load_rig, sweep
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.sites import Obstacle, Site
from viewer.vehicles.swept_path.following import follow
from viewer.vehicles.swept_path.routes import Turn, turn_route
from viewer.vehicles.swept_path.studies import Study
from viewer.vehicles.swept_path.turns import sweep_within

CAR = Rig(2.7)  # 1.8 m wide, with its nose 0.9 m ahead of the front axle
STRAIGHT = [(0, 0), (100, 0)]

# Vehicle, centreline radius, inside radius and tolerance, from transcriptions of AASHTO's figures.
PUBLISHED = [
    ("P", 6.40, 4.39, 0.03),
    ("SU-30", 11.58, 8.64, 0.03),
    ("P-T", 9.14, 5.58, 0.03),
    ("WB-40", 10.97, 5.88, 0.03),
    ("WB-62", 12.50, 2.25, 0.03),
    ("WB-67", 12.50, 0.59, 0.03),
    ("WB-67D", 12.47, 5.83, 0.04),
    ("WB-100T", 12.47, 2.96, 0.16),
]


def turning(rig, degrees, radius, site=None):
    rig = load_rig(rig) if isinstance(rig, str) else rig
    return Study("", follow(rig, turn_route(rig, Turn(math.radians(degrees), radius))), site)


def radius_of(study, name):
    return math.hypot(*study.radii[name])


def posts(*centres, radius=0.01):
    shapes = (shapely.Point(centre).buffer(radius) for centre in centres)
    return Site(tuple(Obstacle(f"post {n}", each, "post") for n, each in enumerate(shapes, 1)))


def round_the_arc(radius, degrees):
    return radius * math.sin(math.radians(degrees)), -radius * math.cos(math.radians(degrees))


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("name", "centreline", "inside", "tolerance"), PUBLISHED)
def test_published_inside_radii(name, centreline, inside, tolerance, side):
    study = turning(name, 180 * side, centreline)
    assert radius_of(study, "inside") == pytest.approx(inside, abs=tolerance)
    rig = study.sweep.rig
    assert rig.max_steer == pytest.approx(math.asin(rig.wheelbase / centreline), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "length"),
    [
        ("WB-67D", 72.3 * 0.3048),
        ("WB-100T", 104.8 * 0.3048),
        ("EU-artic", 16.5),
        ("FGSV-semi", 16.5),
        ("RBSV-car", 4.88),
        ("B99", 5.2),
    ],
)
def test_published_lengths(name, length):
    assert outline_of(load_rig(name)).length == pytest.approx(length)


@pytest.mark.parametrize(("name", "outer"), [("FGSV-semi", 7.9), ("RBSV-car", 5.85), ("B99", 6.3)])
def test_published_outer_radii_are_those_of_the_front_wheel_at_full_lock(name, outer):
    rig = load_rig(name)
    rear = rig.wheelbase / math.tan(rig.max_steer)
    assert math.hypot(rear + rig.width / 2, rig.wheelbase) == pytest.approx(outer)
    assert "lock" in sweep_within(rig, math.radians(170), outer).problem


def test_a_long_turn_settles_on_the_steady_circle():
    study = turning(Rig(2.7, trailers=[Trailer(0, 3, width=2, body_front=1)]), 720, 8)
    car = math.sqrt(8**2 - 2.7**2)
    trailer = math.sqrt(car**2 - 3**2)
    outside = math.hypot(car + 0.9, 3.6)
    assert radius_of(study, "inside") == pytest.approx(trailer - 1, abs=1e-3)
    assert radius_of(study, "outside") == pytest.approx(outside, abs=1e-3)
    assert study.swept_width == pytest.approx(outside - trailer + 1, abs=2e-3)
    assert study.sweep.max_steer == pytest.approx(math.asin(2.7 / 8), abs=0.004)
    assert study.sweep.max_hitch == pytest.approx(math.atan(3 / trailer), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "passes"), [("EU-artic", True), ("WB-40", True), ("WB-62", False)]
)
def test_the_eu_s_ring(name, passes):
    assert Study("", sweep_within(load_rig(name), -6 * math.pi, 12.5)).keeps_to_the_ring is passes


def test_an_outer_radius_gives_the_centreline_of_the_steady_circle():
    study = Study("", sweep_within(load_rig("EU-artic"), 6 * math.pi, 12.5))
    radii = [radius_of(study, name) for name in ("inside", "centreline", "outside")]
    assert radii == pytest.approx([5.346, 10.791, 12.5], abs=0.001)
    short = Study("", sweep_within(load_rig("EU-artic"), 0.5, 12.5))
    assert radius_of(short, "outside") == pytest.approx(12.5, abs=1e-4)
    assert short.keeps_to_the_ring is None


@pytest.mark.parametrize("side", [1, -1])
def test_tail_swing_is_how_far_the_envelope_bulges_behind_the_turn(side):
    study = turning(Rig(6, width=2.5, rear_overhang=3.5), 90 * side, 11)
    behind = shapely.clip_by_rect(study.envelope, -50, -50, -1, 50)
    assert (
        0.1
        < study.tail_swing
        == pytest.approx(np.abs(behind.bounds[1::2]).max() - 12.25, abs=0.002)
    )


def test_a_straight_path_sweeps_a_rectangle():
    result = sweep(CAR, [(0, 0), (30, 40)])
    assert result.envelope.area == pytest.approx(1.8 * (50 + 4.6), rel=1e-6)
    assert (result.fits, result.clearance, result.conflicts) == (True, math.inf, [])


def test_the_envelope_holds_the_rig_at_every_moment_and_no_more():
    study = turning("caravan", 200, 7)
    parts = outline_of(study.sweep.rig).polygons(study.sweep.poses).ravel()
    assert shapely.covers(study.envelope.buffer(0.002), parts).all()
    assert shapely.union_all(parts).buffer(0.04).covers(study.envelope)
    assert not study.envelope.interiors


def test_a_thin_post_inside_a_u_turn_is_hit_by_the_trailer():
    site = posts(round_the_arc(20, 10), round_the_arc(2.5, 130))
    study = turning("WB-62", 180, 12.5, site)
    ((conflict, sample, *_),) = study.encounters
    assert (conflict.obstacle, conflict.unit, study.fits) == ("post 2", 1, False)
    outline = outline_of(study.sweep.rig)
    assert not site.touches(outline.polygons(study.sweep.poses[sample - 2])).size
    assert site.touches(outline.polygons(study.sweep.poses[sample + 1])).size


def test_the_clearance_of_a_post_at_the_centre_is_the_inside_radius():
    study = turning("WB-40", 180, 10.97, posts((0, 0), radius=0.5))
    assert study.fits
    assert study.gap.width == pytest.approx(radius_of(study, "inside") - 0.5, abs=0.003)


@pytest.mark.parametrize("offset", [(0, 0), (512_345, 5_412_345)])
def test_every_conflict_is_reported_in_the_order_met(offset):
    walls = [(80, 0.6, 90, 5), (60, -5, 61, -1.1), (20, 1.5, 30, 2), (40, -2, 41, -0.8)]
    obstacles = [shapely.box(*np.add(each, offset * 2)) for each in walls]
    result = sweep(CAR, np.add(STRAIGHT, offset), obstacles, margin=0.5)
    found = [(each.obstacle, each.hit) for each in result.conflicts]
    assert found == [("obstacle 4", True), ("obstacle 2", False), ("obstacle 1", True)]
    figures = [
        (each.along, each.clearance, each.depth, each.point[0] - offset[0])
        for each in result.conflicts
    ]
    expected = [(39.1, 0, 0.1, 40), (59.1, 0.2, 0, 60), (79.1, 0, 0.3, 80)]
    assert np.array(figures) == pytest.approx(np.array(expected), abs=0.06)
    assert np.array(figures)[:, 1:3] == pytest.approx(np.array(expected)[:, 1:3], abs=0.002)
    assert (result.fits, result.clearance) == (False, 0)


@pytest.mark.parametrize(("margin", "fits"), [(0.59, True), (0.61, False)])
def test_a_margin_is_a_clearance_that_is_needed(margin, fits):
    result = sweep(CAR, STRAIGHT, [[(20, 1.5), (30, 1.5), (30, 2)]], margin=margin)
    assert (result.fits, result.clearance) == (fits, pytest.approx(0.6))


@pytest.mark.parametrize(
    ("line", "clearance"),
    [
        ([(100.5, -5), (100.5, 5)], 0.5 - 0.09),  # under the nose, ahead of the tyre's patch
        ([(50, -0.2), (50, 0.2)], 0),  # between the tyres
        ([(50, 0.85), (50, 3)], 0),
    ],
)
def test_a_kerb_stops_only_tyres(line, clearance):
    shape = shapely.LineString(line)
    result = sweep(CAR, STRAIGHT, [Obstacle("edge", shape, kerb=True)])
    assert (result.fits, result.clearance) == (clearance > 0, pytest.approx(clearance, abs=0.003))
    assert [(each.kerb, round(each.along)) for each in result.conflicts] == [(True, 50)] * (
        not clearance
    )
    assert not sweep(CAR, STRAIGHT, [shape]).fits


@pytest.mark.parametrize("is_solid", [False, True])
@pytest.mark.parametrize(
    ("bulge", "along", "clearance", "depth"), [(1, 60, 0.1, 0), (1.4, 52.5, 0, 0.3)]
)
def test_an_obstacle_of_many_points_is_one_conflict(is_solid, bulge, along, clearance, depth):
    x = np.linspace(0, 100, 1001)
    edge = np.column_stack([x, 2 - bulge * np.maximum(1 - np.abs(x - 60) / 35, 0)])
    shape = shapely.Polygon([*edge, (100, 9), (0, 9)]) if is_solid else shapely.LineString(edge)
    (found,) = sweep(CAR, STRAIGHT, [shape], margin=1.5).conflicts
    assert (found.clearance, found.depth) == pytest.approx((clearance, depth), abs=1e-3)
    assert found.point[0] == pytest.approx(along, abs=0.06)


def test_a_line_has_no_inside_and_a_polygon_has():
    plot = shapely.box(-10, -5, 110, 5)
    assert sweep(CAR, STRAIGHT, [plot.exterior]).clearance == pytest.approx(4.1)
    assert sweep(CAR, STRAIGHT, [plot]).conflicts[0].along == 0


def test_a_circle_with_no_steady_state_folds_a_hitch():
    study = turning("WB-67", 720, 12.5)
    assert study.sweep.problem.startswith("Hitch 1 would fold past its limit of 90°")
    assert math.degrees(study.sweep.max_hitch) == pytest.approx(90, abs=0.1)
    assert study.radii == {}


def test_the_tightest_radius_allows_for_the_hitch():
    trailer = Trailer(0.8, 7, max_hitch=math.radians(50))
    rig = Rig(2.8, max_steer=math.radians(45), trailers=[trailer])
    assert turning(rig, 90, 2.9).sweep.problem.endswith("10.20 m, where a hitch reaches its limit.")
    assert turning(rig, 1080, 10.21).sweep.problem is None
    assert turning(rig, 1080, 10.1).sweep.problem.startswith("Hitch 1")


class Plan:
    def __init__(self, rig, moves):
        self.found, self.moves = True, np.array(moves, dtype=float).reshape(-1, 2)
        self.poses = [rig.start()]
        for move in self.moves:
            self.poses.append(rig.advance(self.poses[-1], *move))


def test_a_plan_is_swept_through_its_reversals():
    wall = shapely.box(13.5, -5, 14, 5)
    result = sweep(CAR, Plan(CAR, [(0, 10), (0, -14)]), [wall])
    assert result.envelope.bounds == pytest.approx((-5, -0.9, 13.6, 0.9))
    assert [(each.along, each.depth) for each in result.conflicts] == [
        pytest.approx((9.9, 0.1), abs=0.051)
    ]
    rig = load_rig("caravan")
    plan = Plan(rig, [(0.3, 6), (0.1, -2), (0, 0), (0.1, 2)])
    assert sweep(rig, plan).poses.axles[-1] == pytest.approx(plan.poses[-1].axles)
    assert sweep(CAR, Plan(CAR, []), [wall]).clearance == pytest.approx(9.9)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((CAR, [(0, 0), (0.001, 0)]), {}, "only 0.001 m"),
        ((CAR, [(0, 0), (5e7, 0)]), {}, "over the limit"),
        ((CAR, [(0, 0), (1, math.nan)]), {}, "route must be"),
        ((CAR, "path.csv"), {}, "route must be"),
        (("car", STRAIGHT), {}, "must be a Rig"),
        ((CAR, STRAIGHT, "yard.dxf"), {}, "what load_site gives"),
        ((CAR, STRAIGHT, [shapely.Point(0, 5e6)]), {}, "5,000 km from the site"),
        ((CAR, STRAIGHT), {"margin": -1}, "margin cannot be"),
        ((CAR, STRAIGHT), {"follow": "back"}, "Unknown axle"),
        ((CAR, STRAIGHT), {"gears": [1, 2]}, "gears must be"),
        ((CAR, STRAIGHT), {"gears": [True, True]}, "gears must be"),
        ((Rig(3.5), Plan(CAR, [(0.4, 9)])), {}, "its own rig"),
    ],
)
def test_a_wrong_call_is_refused(arguments, options, words):
    with pytest.raises(ValueError, match=words):
        sweep(*arguments, **options)
