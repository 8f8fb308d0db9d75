"""Inputs from which an obstacle, an area or a doubt could be lost on its way to the verdict."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyproj
import pytest
import shapely
from shapely.geometry import mapping

from tests.support.drawings import drawing, geojson, toml
from viewer.base.errors import InputError
from viewer.vehicles import Rig, Trailer, load_rig, load_site, plan, sweep
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.level_writing import level_text
from viewer.vehicles.model.areas import enclosed_by

CAR = load_rig("car")
ROAD = [(0, 0), (40, 0)]
SIDES = np.array([[(-9, 5), (50, 5)], [(-9, -5), (50, -5)]])
ZERO = np.array([452_000, 5_411_000])


def features(name, *pairs, **more):
    items = [
        {"type": "Feature", "geometry": mapping(shape), "properties": properties}
        for shape, properties in pairs
    ]
    grid = {"crs": {"properties": {"name": "EPSG:25832"}}}
    Path(name).write_text(
        json.dumps({"type": "FeatureCollection", "features": items} | grid | more)
    )


def on_grid(shape):
    return shapely.transform(shape, lambda points: points + ZERO)


def route_on(site, **more):
    places = {
        "start": {"position": ZERO.tolist()},
        "via": [{"position": np.add(ZERO, (30, 0)).tolist()}],
    }
    return {"vehicle": "car", "site": site} | places | more


def test_what_stands_on_a_road_that_is_the_area_is_still_an_obstacle():
    halves, car = (
        [shapely.box(-10, -3, 20, 3), shapely.box(20.005, -3, 50, 3)],
        shapely.box(19, 0, 23, 2),
    )
    found = sweep(CAR, ROAD, [*halves, car], area=shapely.union_all(halves))
    assert [each.obstacle for each in found.conflicts] == ["obstacle 3"]
    assert found.notes == ["Taken as the area, and as no obstacle: obstacle 1 and obstacle 2."]


@pytest.mark.parametrize(
    "others",
    [
        [shapely.box(0, 0, 10, 10).exterior] * 2,  # drawn twice
        [shapely.box(0, 0, 10, 7).exterior, shapely.box(0, 3, 10, 10).exterior],
        [shapely.box(0, 0, 10, 10) - shapely.box(4, 4, 6, 6)],  # a hatch, with its hole outlined
    ],
)
def test_an_island_stays_an_island(others):
    assert enclosed_by(np.array([*others, shapely.box(4, 4, 6, 6).exterior]), "").area == 96
    assert enclosed_by(np.array([*others, shapely.box(4, 0, 6, 6).exterior]), "").area == 88


def test_a_list_of_a_site_s_obstacles_keeps_its_area_and_its_doubts(ask):
    drawing("site.dxf", *(SIDES + ZERO), solid=True)
    toml("yard.toml", route_on("site.dxf"))
    assert "3DSOLID" in sweep(CAR, ROAD + ZERO, [*load_site("yard.toml")]).doubts[0]
    road, post = shapely.box(-9, -3, 20, 3), shapely.Point(0, 9)
    features("map.json", (on_grid(road), {"layer": "road"}), (on_grid(post), {}))
    assert (
        "known ground" in sweep(CAR, ROAD + ZERO, [*load_site("map.json", area="road")]).doubts[0]
    )


def test_two_maps_in_one_list_are_in_doubt(ask):
    geojson("a.json", [(10, 60), (10.001, 60)])
    geojson("b.json", [(10, 60.0001), (10.001, 60.0001)])
    a, b = load_site("a.json"), load_site("b.json")
    route = a.to_metres([(10, 60.0001), (10.001, 60.0001)])
    assert sweep(CAR, route, [*a, *load_site("a.json")]).verdict == "fits"
    assert "do not line up" in sweep(CAR, route, [*a, *b]).doubts[0]


@pytest.mark.parametrize(("half_width", "verdict"), [(1.5, "undecided"), (9, "fits")])
def test_a_shift_between_datums_is_set_against_the_edge_of_an_area(ask, half_width, verdict):
    route = np.array([(3_500_000.0, 5_400_000), (3_500_000, 5_400_030)])
    to_globe = pyproj.Transformer.from_crs(31467, 4326, always_xy=True)
    geojson("gps.json", np.transpose(to_globe.transform(*route.T)))
    road = shapely.box(*route[0] - (half_width, 20), *route[1] + (half_width, 20))
    features("road.json", (road, {}), crs="EPSG:31467")
    assert ask("sweep car --path gps.json --area road.json")["verdict"] == verdict


@pytest.mark.parametrize(("version", "place"), [(3, "452020000 5411000500"), (2, "20 0.5")])
def test_a_level_s_own_shapes_are_in_its_drawing_s_coordinates(ask, version, place):
    drawing("site.dxf", *(1000 * (SIDES + ZERO)), units=4)
    post = {"name": "skip", "wkt": f"POINT ({place})"}
    level = {"start": {"position": [452e6, 5411e6]}, "via": [{"position": [452.03e6, 5411e6]}]}
    toml("yard.toml", route_on("site.dxf", shape=[post], format=version, **level))
    for _ in range(2):  # and once it has been saved again
        (hit,) = ask("sweep --route yard.toml")["conflicts"]
        assert (hit["obstacle"], hit["point_m"]) == ("skip", [452_020, 5_411_000.5])
        Path("yard.toml").write_text(level_text(LEVELS.open("yard.toml").table, Path.cwd()))


def test_an_old_level_s_own_shapes_stay_where_they_were_and_are_in_doubt(ask):
    drawing("site.dxf", *np.add(SIDES, (0, 3)))
    level = {"start": {"position": [0, 3]}, "via": [{"position": [30, 3]}]}
    toml("yard.toml", route_on("site.dxf", shape=[{"wkt": "POINT (20 3)"}], format=2, **level))
    found = ask("sweep --route yard.toml")
    assert (found["obstacle_point_m"], "format = 3" in found["doubts"][0]) == ([20, 6], True)

    table = LEVELS.open("yard.toml").table
    Path("saved.toml").write_text(level_text(table, Path.cwd()))
    link = {key: table["source"][key] for key in ("file", "zero", "shapes")}
    run = {"scene": "park", "ticks": 20, "input": [{"tick": 0, "held": ["up"]}]}
    toml("run.toml", run | {"settings": {"level": table}})
    toml("old.toml", run | {"settings": {"level": table | {"format": 2, "source": link}}})
    for copy in ("--route saved.toml", "--run run.toml", "--run old.toml"):
        assert ask(f"sweep {copy}")["doubts"] == found["doubts"]

    Path("saved.toml").write_text(Path("saved.toml").read_text().replace("old_shapes", "#"))
    settled = ask("sweep --route saved.toml")
    assert (settled["verdict"], settled["obstacle_point_m"]) == ("fits", [20, 6])


@pytest.mark.parametrize(
    ("shape", "properties", "verdict"),
    [
        (shapely.Point(20, 3), {"radius": 2.2}, "undecided"),
        (shapely.Point(20, 3), {"radius": 2}, "fits"),
        (
            shapely.LineString([(9, 3), (20, 3)]),
            {"barrier": "hedge", "width": "4.4 m"},
            "undecided",
        ),
        (shapely.LineString([(9, 3), (20, 3)]), {"barrier": "hedge", "width": 4}, "fits"),
        (
            shapely.LineString([(9, 3), (20, 3)]),
            {"radius": 12, "width": 9},
            "fits",
        ),  # a bend, a pen
    ],
)
def test_a_size_that_is_only_a_property_is_set_against_the_clearance(
    ask, shape, properties, verdict
):
    features("map.json", (on_grid(shape), properties))
    found = sweep(CAR, ROAD + ZERO, load_site("map.json"))
    assert (found.clearance, found.verdict) == (pytest.approx(2.1), verdict)
    toml("yard.toml", route_on("map.json"))
    assert ask("sweep --route yard.toml")["verdict"] == verdict
    Path("copy.toml").write_text(level_text(LEVELS.open("yard.toml").table, None))
    copy = LEVELS.open("copy.toml").value.site  # as the editor has it
    assert sweep(CAR, ROAD, copy).verdict == verdict


def _swept_along_x(ask, heading, cell, axes="x,y"):
    """Only a car that faces backward, with its front axle on the path, reaches the post."""
    toml("site.toml", {"post": [{"centre": [23, 0], "radius": 0.1}]})
    Path("path.csv").write_text(
        f"{axes},{heading}\n" + "".join(f"{x},0,{cell}\n" for x in range(21))
    )
    return ask("sweep car --path path.csv --site site.toml")


@pytest.mark.parametrize(
    ("heading", "forward", "backward"),
    [
        ("yaw", 0.02, -3.13),
        ("theta (deg)", 1, 180),
        ("Heading", 90, 270),  # by the compass
        ("v", 1.2, -1.2),
        ("speed_kmh", 4, -4),
        ("speed", "1.5e-1", "(1.5)"),
        ("speed", 1.5, "1.5-"),
        ("speed", "15e−1", "−15e−1"),
        ("mode", "D", "R"),
        ("isForward", True, False),
        ("rev", 0, 1),
    ],
)
def test_a_sign_of_reversing_is_a_doubt_until_the_gear_is_given(ask, heading, forward, backward):
    assert _swept_along_x(ask, heading, forward)["verdict"] == "fits"
    found = _swept_along_x(ask, heading, backward)
    assert (found["verdict"], heading in found["doubts"][0]) == ("undecided", True)
    assert _swept_along_x(ask, f"{heading},gear", f"{backward},D")["verdict"] == "fits"
    assert _swept_along_x(ask, f"{heading},isReverse", f"{backward},1")["verdict"] == "does not fit"


@pytest.mark.parametrize("heading", ["yaw_rate", "v_z", "steering_theta"])
def test_other_quantities_are_no_sign_of_reversing(ask, heading):
    assert _swept_along_x(ask, heading, -3.1)["verdict"] == "fits"


@pytest.mark.parametrize("axes", ["rear_axle_x,rear_axle_y", "RearX,RearY", "trailer x,trailer y"])
def test_a_path_is_followed_by_the_axle_that_its_headings_name(ask, axes):
    assert _swept_along_x(ask, "note", "a", axes)["verdict"] == "does not fit"
    assert ask("sweep car --path path.csv --site site.toml --follow front")["verdict"] == "fits"


def test_a_level_that_has_lost_its_drawing_is_in_doubt_until_it_is_given_one(ask):
    drawing("site.dxf", *(SIDES + ZERO))
    toml("yard.toml", route_on("site.dxf"))
    table = LEVELS.open("yard.toml").table
    Path("site.dxf").unlink()
    Path("yard.toml").write_text(level_text(table, Path.cwd()))
    assert "cannot be read" in ask("sweep --route yard.toml")["doubts"][0]
    drawing("new.dxf", *(SIDES + ZERO), np.add(ZERO, [(20, 0), (20, 5)]))
    (hit,) = ask("sweep --route yard.toml --site new.dxf")["conflicts"]
    assert hit["point_m"][0] == 452_020


def test_an_area_in_a_file_of_its_own_keeps_a_level_s_obstacles(ask):
    level = {"vehicle": "car", "start": {"position": [0, 0]}, "via": [{"position": [30, 0]}]}
    toml("yard.toml", level | {"post": [{"centre": [2, 1.2], "radius": 0.1}]})
    run = {"scene": "park", "ticks": 20, "input": [{"tick": 0, "held": ["up"]}]}
    toml("run.toml", run | {"settings": {"level": "yard.toml"}})
    drawing("road.dxf", [(-9, -5), (20, -5), (20, 5), (-9, 5), (-9, -5)])
    found = ask("sweep --run run.toml --area road.dxf --margin 0.5")
    assert (found["verdict"], found["clearance_m"]) == ("does not fit", pytest.approx(0.2))
    assert "known ground" in ask("sweep --route yard.toml --area road.dxf")["doubts"][0]
    drawing("far.dxf", *np.add(SIDES, (0, 500)))
    assert "within 100 m" in ask("sweep --run run.toml --site far.dxf")["doubts"][0]


def test_a_level_whose_area_is_out_of_reach_is_refused(ask, kinetoscope):
    road, post = shapely.box(3000, 0, 3050, 9), shapely.Point(0, 9)
    features("map.json", (on_grid(road), {"layer": "road"}), (on_grid(post), {}))
    toml("yard.toml", route_on({"file": "map.json", "area": "road"}))
    assert "The area is over 1,000 m" in kinetoscope("sweep", "--route", "yard.toml").err


def test_a_plan_is_held_to_the_limits_of_the_rig_that_is_swept():
    rig, post = load_rig("caravan"), [shapely.Point(0, -9)]
    found = plan(rig, rig.start(), rig.start(position=(20, 20), heading=math.pi / 2), post)
    stiff = replace(rig, trailers=[replace(rig.trailers[0], max_hitch=0.05)])
    assert sweep(rig, found, post).verdict == "fits"
    assert "lock" in sweep(replace(rig, max_steer=0.05), found, post).problem
    assert sweep(stiff, found, post).verdict == "does not fit"
    with pytest.raises(InputError, match="its own rig"):
        sweep(replace(rig, trailers=[replace(rig.trailers[0], length=6)]), found)


def test_a_wall_stops_a_trailer_that_is_only_an_axle():
    rig = Rig(2.7, trailers=[Trailer(1, 4, width=3, rear_overhang=0, body_front=0)])
    assert sweep(rig, ROAD, [shapely.Point(20, 1.4)]).verdict == "does not fit"


def test_a_rough_start_may_swing_the_nose_of_a_rig_whose_last_axle_is_on_the_path():
    rig, turned = load_rig("EU-artic"), np.arange(40) / 25
    arc = 25 * np.column_stack([np.sin(turned), 1 - np.cos(turned)])
    rough = np.random.default_rng(1).normal(arc, 0.02)
    start = sweep(rig, rough, follow="last").poses[0]
    corner = start.axles[0] @ (1, 1j) + np.exp(1j * start.headings[0]) * (4 - 1.6j)
    found = sweep(rig, rough, [shapely.Point(corner.real, corner.imag)], follow="last")
    assert (found.verdict, found.clearance > 0.15) == ("undecided", True)


@pytest.mark.parametrize("notes", [('"', '"', ""), ("", '"gate', "")])
def test_an_open_quote_loses_no_points(ask, kinetoscope, notes):
    Path("p.csv").write_text("x,y,note\n0,0,{}\n10,0,{}\n20,0,{}\n".format(*notes))
    assert "a quote is not closed" in kinetoscope("sweep", "car", "--path", "p.csv").err
    Path("p.csv").write_text('x,y,note\n0,0,"the gate,\nnorth side"\n20,0,\n')
    assert ask("sweep car --path p.csv")["length_m"] == 20


@pytest.mark.parametrize("path", ["p.csv", "p.json"])
def test_a_path_that_is_flagged_as_reverse_is_backed_along(ask, path):
    Path("p.csv").write_text("x,y,reverse\n452000,5411000,TRUE\n452020,5411000,TRUE\n")
    features("p.json", (shapely.LineString(np.add(ZERO, [(0, 0), (20, 0)])), {"reverse": True}))
    features("site.json", (shapely.Point(np.add(ZERO, (-2, 0))), {}))
    assert (
        ask(f"sweep car --path {path} --site site.json --follow rear")["verdict"] == "does not fit"
    )


def test_a_kerb_on_the_path_s_layer_stays_and_a_bollard_on_a_kerb_is_no_kerb(ask):
    features(
        "site.json",
        (on_grid(shapely.LineString(ROAD)), {"layer": "a"}),
        (on_grid(shapely.LineString([(20, -5), (20, 5)])), {"layer": "a", "kerb": True}),
        (on_grid(shapely.Point(40.5, 0)), {"barrier": "bollard", "kerb": "raised"}),
    )
    found = ask("sweep car --path site.json --layer a --site site.json")
    assert [each["kerb"] for each in found["conflicts"]] == [True, False]


def test_a_geometry_s_own_crs_is_read(ask):
    def write(*systems):
        points = [{"type": "Point", "coordinates": [-1, 52], "crs": each} for each in systems]
        items = [{"type": "Feature", "geometry": each} for each in points]
        Path("a.json").write_text(json.dumps({"type": "FeatureCollection", "features": items}))

    write("EPSG:4277")
    assert load_site("a.json").coordinates.system == "EPSG:4277"
    write("EPSG:4277", None)
    with pytest.raises(InputError, match="several coordinate systems"):
        load_site("a.json")


def test_a_path_drawn_in_metres_in_a_file_that_declares_inches_is_in_doubt(ask):
    drawing("path.dxf", ROAD, units=1)
    drawing("site.dxf", [(20, -5), (20, 5)])
    assert "1.02 m across" in ask("sweep car --path path.dxf --site site.dxf")["doubts"][0]
    assert ask("sweep car --path path.dxf --site site.dxf --unit m")["verdict"] == "does not fit"


def test_a_large_post_is_round_to_a_millimetre(ask):
    toml("site.toml", {"post": [{"centre": [0, 0], "radius": 40}]})
    assert load_site("site.toml")[0].shape.exterior.distance(shapely.Point(0, 0)) > 39.999
