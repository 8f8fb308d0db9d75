"""One verdict and its doubts, the same in text, JSON, Python, the game and the sheet."""

import json
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pyproj
import pytest
import shapely

import viewer
from tests.support.drawings import drawing, geojson, toml
from viewer.scenes.vehicles import navigator, park_display
from viewer.vehicles import Rig, load_rig, load_site, plan, sweep
from viewer.vehicles.control.assist import regulator_of
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.sites import Obstacle

CAR, ARTIC = load_rig("car"), load_rig("EU-artic")
LORRY = Rig(4.77, width=2.55, front_overhang=1.53, rear_overhang=3.6)
ROAD = [(0, 0), (40, 0)]
LANE = {"vehicle": "car", "start": {"position": [0, 0]}}
LANE["bay"] = {"centre": [3.35, 0], "length": 6, "width": 3}  # 2 m on, as runs are slow


def words_on(sheet):
    texts = ElementTree.parse(sheet).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(each.text for each in texts)


def test_every_way_of_asking_gives_the_same_doubt(ask, kinetoscope):
    drawing("site.dxf", [(-9, 5), (50, 5)], [(-9, -5), (50, -5)], solid=True)
    toml("yard.toml", LANE | {"site": "site.dxf"})
    answers = [
        ask("sweep car --path p.csv --site site.dxf -o a.svg"),
        ask("plan yard.toml -o run.toml -o b.svg"),
        ask("sweep --run run.toml"),
    ]
    site = load_site("site.dxf")
    found = plan(CAR, CAR.start(), CAR.start(position=(20, 0)), site)
    for each in (found, sweep(CAR, ROAD, site), sweep(CAR, found, [site[0]])):
        answers.append({key: getattr(each, key) for key in ("verdict", "fits", "doubts", "notes")})
    (doubt,) = answers[0]["doubts"]
    assert re.match("Could not read 1 3DSOLID in site.dxf, on layer PLANT.*--ignore", doubt)
    for each in answers:
        assert (each["verdict"], each["fits"], each["doubts"]) == ("undecided", False, [doubt])
        assert each["notes"] == answers[0]["notes"]
    for text in (words_on("a.svg"), words_on("b.svg"), kinetoscope("plan", "yard.toml").out):
        assert (doubt in text, "Undecided" in text, "Fits" in text) == (True, True, False)
    assert [
        each.text for each in viewer.load("run.toml").settings.level.value.site.source.doubts
    ] == [doubt]
    settled = ask("sweep car --path p.csv --site site.dxf --ignore plant")
    assert (settled["verdict"], settled["fits"], settled["doubts"]) == ("fits", True, [])


def test_with_no_site_or_no_plan_there_is_no_verdict(ask):
    assert [ask("sweep car --path p.csv")[key] for key in ("verdict", "fits")] == [None, None]
    assert (sweep(CAR, ROAD).verdict, sweep(CAR, ROAD).fits) == (None, True)
    assert sweep(CAR, ROAD, [shapely.Point(9, 3)]).verdict == "fits"
    assert plan(CAR, CAR.start(), CAR.start(position=(9, 0)), [shapely.Point(1, 0)]).verdict is None


def test_a_guessed_unit_is_undecided_until_it_is_given(ask):
    drawing("gate.dxf", [(20, 2.5), (20, 30)], [(20, -2.5), (20, -30)], units=0)
    verdicts = [
        ask(f"sweep car --path p.csv --site gate.dxf {unit}")["verdict"]
        for unit in ("", "--unit ft", "--unit m")
    ]
    assert verdicts == ["undecided", "does not fit", "fits"]


@pytest.mark.parametrize("site", ["feet.dxf", "feet.toml", "feet.geojson"])
@pytest.mark.parametrize("path", ["feet.csv", "path.dxf"])
def test_a_path_that_names_no_unit_is_in_its_site_s(ask, site, path):
    zero = np.array([990_000, 200_000]) * site.endswith("geojson")
    post, line = zero + np.array([(60, 60), (60, 70)]), zero + np.array([(0, 50), (130, 50)])
    drawing("feet.dxf", post, [(0, 0), (130, 0)], units=2)
    toml("feet.toml", {"unit": "ft", "post": [{"centre": [60, 61], "radius": 1}]})
    geojson("feet.geojson", post, "EPSG:2263")
    np.savetxt("feet.csv", line, "%d", ",")
    drawing("path.dxf", line, units=0)
    found = ask(f"sweep car --path {path} --site {site}")
    assert (found["verdict"], found["clearance_m"]) == ("fits", pytest.approx(2.148, abs=0.002))


def test_a_bare_path_on_a_map_is_in_its_coordinates_or_else_in_doubt(ask):
    geojson("map.geojson", [(10, 60.00003), (10.001, 60.00003)])
    Path("degrees.csv").write_text("10,60\n10.001,60\n")
    assert ask("sweep car --path degrees.csv --site map.geojson")["clearance_m"] == pytest.approx(
        2.44, abs=0.01
    )
    Path("metres.csv").write_text("0,9\n20,9\n")
    assert "mid-site" in ask("sweep car --path metres.csv --site map.geojson")["doubts"][0]


def test_a_layer_that_holds_the_path_in_one_file_keeps_its_walls_in_another(ask):
    drawing("path.dxf", ROAD)
    drawing("site.dxf", ROAD, [(20, -5), (20, 5)])
    found = ask("sweep car --path path.dxf --layer WALL --site site.dxf")
    assert [each["point_m"][0] for each in found["conflicts"]] == [20]


def test_an_arc_that_clears_only_one_way_is_in_doubt(ask):
    document = ezdxf.new(units=6)
    document.modelspace().add_arc((0, 0), 20, 0, 90, dxfattribs={"layer": "PATH"})
    document.modelspace().add_circle((-2.5, 20), 0.1)  # where it would start, going clockwise
    document.saveas("site.dxf")
    assert "only arcs" in ask("sweep car --path site.dxf --layer path --site site.dxf")["doubts"][0]


def test_a_route_that_is_far_from_everything_is_in_doubt():
    assert sweep(CAR, ROAD, [shapely.Point(0, 150)]).verdict == "undecided"


def test_paint_that_is_crossed_is_named(ask):
    lines = [{"name": "garden wall", "points": [[20, -5], [20, 5]]}, {"points": [[0, 3], [9, 3]]}]
    toml("site.toml", {"line": lines, "post": [{"centre": [5, 6], "radius": 0.2}]})
    assert ask("sweep car --path p.csv --site site.toml")["notes"] == [
        "It crosses garden wall. A line is paint, unless it is a kerb."
    ]


@pytest.mark.parametrize(("aside", "verdict"), [(0, "does not fit"), (2, "undecided"), (6, "fits")])
def test_a_shift_between_datums_is_set_against_the_clearance(ask, aside, verdict):
    route = np.array([(530_625.0, 178_373), (530_625, 178_403)])
    to_globe = pyproj.Transformer.from_crs(27700, 4326, always_xy=True)
    if to_globe.transform(*route[0]) and to_globe.get_last_used_operation().accuracy < 2:
        pytest.skip("This machine has Britain's grid of shifts")
    geojson("gps.geojson", np.transpose(to_globe.transform(*route.T)))
    geojson("grid.geojson", route, "EPSG:27700")
    geojson("wall.geojson", route + np.array([aside, 0]), "EPSG:27700")
    found = ask("sweep car --path gps.geojson --site wall.geojson")
    assert (found["verdict"], bool(found["doubts"])) == (verdict, aside < 6)
    assert ask("sweep car --path grid.geojson --site wall.geojson")["doubts"] == []


def test_a_map_that_is_sheared_gives_true_metres_every_way(tmp_path):
    to_map = pyproj.Transformer.from_crs(4258, 3035, always_xy=True)
    for bearing in (0, 45, 90, 135):
        end = pyproj.Geod(ellps="GRS80").fwd(-9.14, 38.72, bearing, 100)[:2]
        geojson(
            tmp_path / "a.json",
            [to_map.transform(-9.14, 38.72), to_map.transform(*end)],
            "EPSG:3035",
        )
        assert load_site(tmp_path / "a.json")[0].shape.length == pytest.approx(100, abs=0.01)


def test_geojson_is_cut_at_the_antimeridian(ask):
    geojson("fiji.geojson", [(179.9998, -16.8), (-179.9998, -16.8)])
    ask("sweep car --path fiji.geojson -o out.geojson")
    features = json.loads(Path("out.geojson").read_text())["features"]
    shapes = [shapely.geometry.shape(each["geometry"]) for each in features]
    west, _, east, _ = shapely.bounds(shapely.get_parts(shapes)).T
    assert ((east - west).max() < 0.001, west.min(), east.max()) == (True, -180, 180)
    area = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(shapes[0])[0]
    assert area == pytest.approx(1.8 * (42.64 + 4.5), abs=0.1)


def bend(straight):
    """A point for each metre of a straight, an arc of 12 m radius, and another straight."""
    along = np.arange(45.0)
    turned = np.clip(along - straight, 0, 18) / 12
    points = np.minimum(along, straight) - 12j * np.expm1(1j * turned)
    points += np.maximum(along - straight - 18, 0) * np.exp(1.5j)
    return np.column_stack([points.real, points.imag])


@pytest.mark.parametrize("straight", [0, 1, 4, 20])
def test_a_rough_path_never_fits_where_the_true_one_hits(straight):
    bollard, random = [shapely.Point(-10, -1.4).buffer(0.15)], np.random.default_rng(straight)
    assert sweep(ARTIC, bend(straight), bollard).verdict == "does not fit"
    paths = [bend(straight).round(2), *random.normal(bend(straight), 0.01, (5, 45, 2))]
    results = [sweep(ARTIC, each, bollard) for each in paths]
    assert not any(each.fits for each in results)
    tails = [each.poses.axles[0, 1, 1] for each in results]
    assert abs(np.median(tails)) < (0.5 if straight == 1 else 0.15)


def test_jitter_changes_nothing_where_there_is_room():
    path = np.random.default_rng(0).normal(bend(0), 0.02)
    gate = [shapely.Point(bend(0)[-2] + 2.0 * np.array([1, -0.07]))]
    result = sweep(ARTIC, path, gate)
    assert (result.verdict, result.doubts, result.clearance < 0.8) == ("fits", [], True)


def test_points_that_clear_only_as_a_curve_are_in_doubt():
    angles = np.radians(np.arange(0, 181, 30))
    points = 20 * np.column_stack([np.sin(angles), -np.cos(angles)])
    near, far = (sweep(CAR, points, [shapely.Point(0, 0).buffer(size)]) for size in (18.6, 17.5))
    assert (near.verdict, far.verdict) == ("undecided", "fits")
    assert "straight lines" in near.doubts[0]


def test_a_path_a_little_past_the_lock_is_in_doubt_where_it_is_tight():
    radius = CAR.wheelbase / math.sin(CAR.max_steer + math.radians(0.4))
    points = radius * np.column_stack([np.sin(a := np.linspace(0, 6, 400)), -np.cos(a)])
    outside = np.abs(shapely.get_coordinates(sweep(CAR, points).envelope)[:, 1]).max()
    near, far = (sweep(CAR, points, [shapely.Point(0, outside + gap)]) for gap in (0.02, 0.5))
    assert (near.verdict, far.verdict) == ("undecided", "fits")


def test_a_triple_needs_the_room_that_its_model_may_understate():
    triple = load_rig("WB-100T")
    near, far = (sweep(triple, ROAD, [shapely.Point(20, 1.3 + gap)]) for gap in (0.1, 0.2))
    assert (near.verdict, far.verdict) == ("undecided", "fits")


@pytest.mark.parametrize("margin", [0, 1])
@pytest.mark.parametrize("is_solid", [False, True])
def test_each_stretch_of_a_kerb_is_a_conflict_of_its_own_depth(margin, is_solid):
    edge = [(-10, 2), (9, 2), (10, 1.22), (11, 2), (48, 2), (50, 0.7), (52, 2), (79, 2), (80, 1)]
    edge += [(81, 2), (110, 2)]
    shape = shapely.Polygon([*edge, (110, 9), (-10, 9)]) if is_solid else shapely.LineString(edge)
    found = sweep(LORRY, [(0, 0), (100, 0)], [Obstacle("edge", shape, kerb=True)], margin=margin)
    assert [each.depth for each in found.conflicts] == pytest.approx(
        [0.055, 0.575, 0.275], abs=0.01
    )
    assert [each.along for each in found.conflicts] == pytest.approx([9.8, 49, 79.6], abs=0.1)


def test_a_post_that_is_hit_twice_is_two_conflicts():
    route, gears = [(0, 0), (30, 0), (0, 0)], [1, 1, -1]
    found = sweep(CAR, route, [shapely.Point(10, 0.6)], follow="rear", gears=gears).conflicts
    assert [each.along for each in found] == pytest.approx([10 - 3.6, 30 + 20 - 0.9], abs=0.06)
    assert [each.depth for each in found] == pytest.approx([0.3, 0.3], abs=0.002)


def test_each_lap_that_hits_a_post_is_a_conflict():
    angles = np.linspace(0, 2 * math.tau, 300)
    laps, post = 10 * np.column_stack([np.sin(angles), -np.cos(angles)]), shapely.Point(0, 9.3)
    first, second = sweep(CAR, laps, [post], follow="rear").conflicts
    assert second.along - first.along == pytest.approx(10 * math.tau, abs=0.1)
    assert [first.depth, second.depth] == pytest.approx([0.2, 0.2], abs=0.003)


def test_the_plan_the_sweep_and_the_game_have_one_tyre(ask):
    kerb = {"kerb": True, "points": [[5.5, -5], [5.5, 5]]}
    toml("yard.toml", LANE | {"line": [kerb]})
    planned, swept = ask("plan yard.toml -o run.toml"), ask("sweep --run run.toml")
    played = viewer.load("run.toml").state()["least_clearance"]
    expected = 5.5 - 2 - 2.7 - 0.09
    assert [planned["clearance_m"], swept["clearance_m"], played] == pytest.approx(
        [expected] * 3, abs=0.005
    )


def test_a_plan_that_turns_in_blank_space_is_undecided(ask):
    drawing("lane.dxf", [(-1, 2), (7, 2), (7, -2), (-1, -2)])
    level = LANE | {"site": "lane.dxf", "bay": LANE["bay"] | {"heading": 180}}
    toml("yard.toml", level)
    found = ask("plan yard.toml --effort 0.02 -o run.toml")
    assert (found["verdict"], "leaves the known ground near (-" in found["doubts"][0]) == (
        "undecided",
        True,
    )
    assert ask("sweep --run run.toml --site lane.dxf")["verdict"] == "undecided"
    game = viewer.load("run.toml")
    course = navigator.course_in(game.state(), CAR)
    assert "known ground" in park_display._doubts_of(game.settings.level.value, CAR, course)[0]
    toml("yard.toml", level | {"area": [[-30, -20], [30, -20], [30, 20], [-30, 20]]})
    assert ask("plan yard.toml")["verdict"] == "fits"


def test_the_planner_keeps_inside_an_area_if_it_can():
    ends, post = (CAR.start(), CAR.start(position=(0, 9), heading=math.pi)), [shapely.Point(-3, 4)]
    area = shapely.box(-5, -1.5, 5, 10.5)
    free, inside = plan(CAR, *ends, post), plan(CAR, *ends, post, area=area)
    assert (free.verdict, inside.verdict) == ("fits", "fits")
    assert [area.buffer(0.05).covers(sweep(CAR, each).envelope) for each in (free, inside)] == [
        False,
        True,
    ]
    assert inside.clearance == pytest.approx(sweep(CAR, inside, post).clearance, abs=0.003)
    outside = plan(CAR, *ends, post, area=shapely.box(-5, -1.5, 4, 3))
    assert (outside.verdict, sweep(CAR, outside, post).verdict) == ("undecided", "undecided")


@pytest.mark.parametrize(("place", "verdict"), [([9, 0], "undecided"), ([9, 2], "does not fit")])
def test_no_way_out_is_no_fit_anywhere(ask, place, verdict):
    ring = {"kerb": True, "points": [[-5, 2], [30, 2], [30, -2], [-5, -2], [-5, 2]]}
    toml("yard.toml", LANE | {"line": [ring], "exit": {"position": place, "heading": 180}})
    assert ask("plan yard.toml --effort 0.01 -o a.svg -o run.toml")["verdict"] == verdict
    assert ask("sweep --run run.toml")["verdict"] == verdict
    assert ("No way out was found" in words_on("a.svg"), "Fits" in words_on("a.svg")) == (
        True,
        False,
    )


def test_a_run_is_checked_against_its_drawing_as_it_is_now(ask):
    sides = [(-9, 5), (50, 5)], [(-9, -5), (50, -5)]
    drawing("site.dxf", *sides)
    toml("yard.toml", LANE | {"site": "site.dxf"})
    assert (
        ask("plan yard.toml -o run.toml")["verdict"]
        == ask("sweep --run run.toml")["verdict"]
        == "fits"
    )
    toml("copy.toml", viewer.load("run.toml").settings.level.table)
    commands = ("sweep --run run.toml", "sweep car --path p.csv --site copy.toml")
    drawing("site.dxf", *sides, [(5, -5), (5, 0.5)])
    assert [ask(each)["verdict"] for each in commands] == ["does not fit"] * 2
    assert "blocked by WALL" in ask("plan copy.toml")["reason"]
    Path("site.dxf").unlink()
    assert [ask(each)["verdict"] for each in (*commands, "plan copy.toml")] == ["undecided"] * 3


def test_a_run_that_bumps_does_not_fit_by_a_hair(ask):
    level = LANE | {"post": [{"centre": [6, 0], "radius": 0.2}]}
    run = {"scene": "park", "ticks": 200, "input": [{"tick": 0, "held": ["up"]}]}
    toml("run.toml", run | {"settings": {"level": level}})
    assert "bumps" in ask("sweep --run run.toml")["doubts"][0]


def test_a_sheet_lists_what_was_assumed_and_leaves_no_step_off(ask, monkeypatch):
    ask("sweep B99 --turn 90 --radius 6 -o a.svg")
    assert re.search("not opened.*front wheel.*width, mass .* assumed", words_on("a.svg"))
    monkeypatch.setattr("viewer.export.swept_path.sheet._FOOT", 110)
    steps = ask("plan dock -o b.svg")["steps"]
    words = " ".join(map(words_on, sorted(Path().glob("b*.svg"))))
    assert all(each["directions"] in words for each in steps)
    assert "Continued on page 2" in words


STEP = re.compile(
    r"\d+\. (Forward|Reverse) ([\d.]+) (c?m), (.*?) +wheel (?:straight|([\d.]+)° (left|right))"
    r"(?: +(?:hitch to|hold hitch at)((?: -?[\d.]+°)+))?"
)


def driven(rig, pose, text):
    """Holds each stated wheel. In reverse, also steers each hitch evenly to its stated angle.

    No one hitch shows what several trailers are about to do, so then it weighs them all.
    """
    poses, before = [pose], np.zeros(len(rig.trailers))
    gains = -rig.wheelbase * regulator_of(rig) if len(before) > 1 else np.full(len(before), 2.0)
    for gear, length, unit, words, degrees, side, hitch in STEP.findall(text):
        metres = float(length) / (100 if unit == "cm" else 1) * (1 if gear == "Forward" else -1)
        wheel = math.radians(float(degrees or 0)) * (1 if side == "left" else -1)
        assert (words == "straight") == (not wheel)
        count = math.ceil(abs(metres) / 0.2)
        after = np.radians([*map(float, hitch.split("°")[:-1])])
        for aim in np.linspace(before, after, count, endpoint=False):
            error = gains @ (poses[-1].hitch_angles - aim) if metres < 0 else 0.0
            steer = np.clip(wheel + error, -rig.max_steer, rig.max_steer)
            poses.append(rig.advance(poses[-1], steer, metres / count))
        before = after
    return poses


@pytest.mark.parametrize("name", [*LEVELS.names, "far.toml"])
def test_a_simple_driver_who_follows_the_words_gets_there_and_hits_nothing(kinetoscope, name):
    barn = {"centre": [200, 120], "length": 60, "width": 30}
    far = {"vehicle": "caravan", "bay": LANE["bay"] | {"centre": [400, 250], "length": 7}}
    toml("far.toml", LANE | far | {"box": [barn], "view": [[-50, -50], [450, 300]]})
    level, text = LEVELS.open(name).value, kinetoscope("plan", name, "--json", "a.json").out
    found = json.loads(Path("a.json").read_text())
    assert text.endswith("\nFits.\n")
    assert (found["reversals"] <= 1, found["clearance_m"] > 0.15) == (True, True)
    rig = level.vehicle.value
    poses = driven(rig, rig.start(position=level.position, heading=level.heading), text)
    bodies = np.concatenate([outline_of(rig).polygons(each) for each in poses])
    assert level.site.only(~level.site.kerbs).gap(bodies).width > 0
    assert level.bay.overhangs(rig, poses[-1]).max() < 0.1
    assert level.bay.skew(poses[-1]) < level.bay.tolerance
