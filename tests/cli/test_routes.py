"""Routes on the command line: drawn gears, areas, waypoints in a level, and the sheet."""

import json
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest
import shapely
from shapely.geometry import mapping

from scripts.manual import ROOT

DOCK = f"""
vehicle = "EU-artic"
site = {{ file = "{ROOT}/docs/examples/yard.dxf", kerbs = "KERB", ignore = "MARKINGS" }}
start = {{ position = [451960, 5410998] }}
via = [{{ position = [451990, 5411042] }}]
bay = {{ centre = [452018, 5411052.7], length = 14.4, width = 3.6, heading = -90 }}
exit = {{ position = [452045, 5410998] }}
"""


def figures(kinetoscope, *arguments):
    outcome = kinetoscope(*arguments, "--json", "-")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def words_on(path):
    return " ".join(each.strip() for each in ElementTree.parse(path).getroot().itertext())


def drawing(name, *lines):
    document = ezdxf.new(units=6, setup=["linetypes"])
    for points, style in lines:
        document.modelspace().add_lwpolyline(points, dxfattribs=style)
    document.saveas(name)


OUT, BACK = [(0, 0), (20, 0)], [(20, 0), (8, 0)]
DASHED = {"linetype": "DASHED"}


@pytest.mark.parametrize(
    ("lines", "gears"),
    [
        ([(OUT + BACK[1:], {})], ["forward", "reverse"]),
        ([(OUT, {}), (BACK, DASHED)], ["forward", "reverse"]),
        ([(OUT, DASHED), (BACK, {})], ["reverse", "forward"]),
        ([(OUT, DASHED)], ["reverse"]),
        ([(OUT, {"linetype": "CENTER"})], ["forward"]),
        ([(OUT, {}), ([(20, 0), (30, 0)], DASHED)], ["forward"]),
    ],
)
def test_a_dxf_gives_its_gears_by_cusps_and_dashes(kinetoscope, lines, gears):
    drawing("path.dxf", *lines)
    assert kinetoscope("sweep", "car", "--path", "path.dxf", "-o", "a.geojson").status == 0
    found = [each["properties"] for each in json.loads(Path("a.geojson").read_text())["features"]]
    assert [each["direction"] for each in found if each["layer"] == "route"] == gears


def test_a_plan_through_a_waypoint_is_drawn_both_ways_and_reads_back(kinetoscope):
    Path("dock.toml").write_text(DOCK)
    outputs = ("-o", "a.dxf", "-o", "a.svg", "--paper", "a3")
    planned = figures(kinetoscope, "plan", "dock.toml", *outputs)
    assert planned["verdict"] == "fits"
    space = ezdxf.readfile("a.dxf").modelspace()
    legs = [shapely.LineString(each.get_points("xy")) for each in space.query("*[layer=='route']")]
    assert shapely.distance(legs, shapely.Point(451990, 5411042)).min() < 0.5
    assert space.query("*[layer=='exit-route']")[-1].get_points("xy")[-1] == pytest.approx(
        (452045, 5410998), abs=0.1
    )

    swept = figures(kinetoscope, "sweep", "EU-artic", "--path", "a.dxf")
    assert swept["reversals"] == planned["reversals"] > 0
    assert swept["length_m"] == pytest.approx(planned["length_m"], abs=0.05)
    bent = max(abs(step["hitch_deg"][0]) for step in planned["steps"])
    assert swept["max_hitch_deg"] == pytest.approx(bent, abs=1)

    sheet, words = Path("a.svg").read_text(), words_on("a.svg")
    assert 'width="1190.55' in sheet
    assert all(f'id="{name}"' in sheet for name in ("way-out", "underlay-lines", "waypoints"))
    assert all(step["directions"].split(":")[0] in words for step in planned["exit"]["steps"])
    assert "WAREHOUSE" in words


@pytest.mark.parametrize(("paper", "width"), [("A1", 841), ("letter", 279.4)])
def test_a_sheet_is_to_scale_on_any_paper(kinetoscope, paper, width):
    Path("p.csv").write_text("0,0\n40,0")
    assert (
        kinetoscope("sweep", "car", "--path", "p.csv", "--paper", paper, "-o", "a.svg").status == 0
    )
    root = ElementTree.parse("a.svg").getroot()
    (route,) = root.findall(".//*[@id='route-lines']/*")
    xs = np.array(re.findall(r"[ML] ([\d.]+)", route.get("d")), float) * 25.4 / 72
    ratio = float(re.search(r"Scale 1:([\d.]+)", words_on("a.svg"))[1])
    assert float(root.get("width")[:-2]) * 25.4 / 72 == pytest.approx(width)
    assert np.ptp(xs) * ratio == pytest.approx(40_000, rel=1e-3)


def test_conflicts_go_on_to_further_pages_and_each_is_numbered_on_the_plan(kinetoscope):
    posts = (f'{{ name = "post {n}x", centre = [{2 * n}, 0], radius = 0.1 }}' for n in range(1, 71))
    Path("posts.toml").write_text(f"post = [{', '.join(posts)}]")
    Path("p.csv").write_text("0,0\n150,0")
    outcome = kinetoscope(
        "sweep", "car", "--path", "p.csv", "--site", "posts.toml", "-o", "a.svg", "-o", "a.pdf"
    )
    assert "Wrote a-page-2.svg" in outcome.err
    assert b"/Count 2" in Path("a.pdf").read_bytes()
    first, second = words_on("a.svg"), words_on("a-page-2.svg")
    assert (first + second).count("Hit by the vehicle") == 70
    assert "post 70x" in second
    assert {str(number) for number in range(1, 71)} <= set(first.split())


@pytest.mark.parametrize(
    "area", [["--site", "map.geojson", "--area", "road"], ["--area", "map.geojson"]]
)
def test_a_route_along_a_mapped_road_fits_with_the_road_as_its_area(kinetoscope, area):
    def write(name, shapes, **properties):
        features = [
            {"type": "Feature", "properties": properties, "geometry": mapping(each)}
            for each in shapes
        ]
        Path(name).write_text(json.dumps({"type": "FeatureCollection", "features": features}))

    write(
        "map.geojson", [shapely.box(x, 50, x + 0.0005, 50.00006) for x in (8, 8.0005)], type="road"
    )
    for north, verdict in ((50.00003, "fits"), (50.00006, "undecided")):
        write("path.geojson", [shapely.LineString([(8.0001, north), (8.0009, north)])])
        assert (
            figures(kinetoscope, "sweep", "car", "--path", "path.geojson", *area)["verdict"]
            == verdict
        )


def test_a_plan_keeps_to_a_layer_that_is_its_area(kinetoscope):
    corner = [(-5, -3), (23, -3), (23, 25), (17, 25), (17, 3), (-5, 3), (-5, -3)]
    drawing("road.dxf", (corner, {"layer": "ROAD"}))
    route = "start.position = [0, 0]\nvia = [{ position = [20, 18], heading = 90 }]"
    Path("a.toml").write_text(f'vehicle = "car"\nsite = "road.dxf"\n{route}')
    found = figures(kinetoscope, "plan", "a.toml", "--area", "road", "-o", "a.geojson")
    envelope = json.loads(Path("a.geojson").read_text())["features"][0]["geometry"]
    assert found["verdict"] == "fits"
    assert shapely.Polygon(corner).buffer(0.051).covers(shapely.geometry.shape(envelope))
    assert "It has ROAD" in kinetoscope("plan", "a.toml", "--area", "lane").err


def test_a_chicane_cannot_be_followed_at_speed(kinetoscope):
    angles = np.linspace(0, 0.6, 30)
    arc = 8 * (np.sin(angles) + 1j - 1j * np.cos(angles))
    points = np.r_[np.arange(-10, 0, 0.2), arc, 2 * arc[-1] - arc[-2::-1]]
    np.savetxt("p.csv", np.column_stack([points.real, points.imag]), delimiter=",")
    command = ("sweep", "car", "--path", "p.csv", "--follow", "rear", "--speed")
    refused = kinetoscope(*command, "10")
    assert refused.status == 2
    assert kinetoscope(*command, re.search(r"could at ([\d.]+) km/h", refused.err)[1]).status == 0


@pytest.mark.parametrize(
    ("name", "radius", "inside"), [("CITY-BUS", 11.52, 7.45), ("A-BUS", 10.82, 6.49)]
)
def test_the_buses_turn_as_published(kinetoscope, name, radius, inside):
    found = figures(kinetoscope, "sweep", name, "--turn", "180", "--radius", str(radius))
    assert math.isclose(found["inside_radius_m"], inside, abs_tol=0.03)
