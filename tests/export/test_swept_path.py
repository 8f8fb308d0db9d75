"""Sheets are to their scale, and DXF and GeoJSON land on the input."""

import json
import math
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pyproj
import pytest
import shapely
from PIL import Image

import viewer
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file

SVG = "{http://www.w3.org/2000/svg}"
GRID = np.array([412_300_000, 5_664_900_000])  # millimetres
NAME = "</text><b>$x^2$ %%d \x1b"


@pytest.fixture
def sweep(kinetoscope):
    def sweep(arguments):
        status, out, err = kinetoscope("sweep", *arguments.split(), "--json", "-")
        assert status == 0, err
        return json.loads(out)

    Path("path.csv").write_text("x,y,gear\n0,0,D\n30,0,D\n20,0,R\n")
    Path("site.toml").write_text(
        f"[[box]]\nname = {json.dumps(NAME)}\ncentre = [10, 2]\nlength = 4\nwidth = 3.4\n"
    )
    return sweep


def millimetres_in(svg, name):
    data = svg.find(f".//*[@id='{name}']/{SVG}path").get("d")
    return np.array(re.findall(r"-?[\d.]+", data), dtype=float).reshape(-1, 2) * 25.4 / 72


def test_a_sheet_is_to_its_scale_and_shows_the_overlap(sweep):
    sweep("car --path path.csv --site site.toml -o a.svg -o a.PNG -o a.pdf")
    svg = ElementTree.parse("a.svg").getroot()
    words = [each.text for each in svg.iter(f"{SVG}text")]
    scale = 1000 / float(re.search(r"Scale 1:(\d+) on A4", " ".join(words))[1])
    assert float(svg.get("width").removesuffix("pt")) == pytest.approx(297 * 72 / 25.4)
    for name, size in (("forward", (34.5, 1.8)), ("reverse", (14.5, 1.8)), ("hits", (4, 0.6))):
        assert np.ptp(millimetres_in(svg, name), axis=0) / scale == pytest.approx(size, abs=0.002)
    assert f"{np.ptp(millimetres_in(svg, 'scale-bar')[:, 0]) / scale:.4g} m" in words
    assert {"4.50", "2.70", "1.80", "Steering", "Swept in reverse", "1"} <= set(words)
    assert NAME.replace("\x1b", "\\x1b") in words

    wall, hit = (
        shapely.Polygon(millimetres_in(svg, name)).centroid for name in ("obstacles", "hits")
    )
    assert wall.y < hit.y  # north is up
    with Image.open("a.PNG") as image:
        dots = image.info["dpi"][0] / 25.4
        assert image.width == round(297 * dots)
        red, green, blue, _ = image.getpixel((int(dots * hit.x), int(dots * hit.y)))
    assert red > max(green, blue) + 60
    pdf = Path("a.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 841.88" in pdf
    assert b"/Subtype /Image" not in pdf


def test_a_crowded_sheet_lists_the_worst_and_names_what_was_ignored(sweep):
    site = ezdxf.new(units=6)
    space = site.modelspace()
    for x in range(25):
        space.add_circle((x, 1.3), 0.1, {"layer": "bollards"})
    space.add_line((5, -3), (5, 3), {"layer": "Paint"})
    gate = space.add_line((28, -3), (28, 3), {"layer": "gate"})
    site.saveas("site.dxf")
    found = sweep("car --path path.csv --site site.dxf --ignore paint --margin 0.5 -o a.svg")
    name = f"gate line #{gate.dxf.handle}"
    assert [each["obstacle"] for each in found["conflicts"] if each["hit"]] == [name]
    assert len(found["conflicts"]) == 26
    words = {each.text for each in ElementTree.parse("a.svg").iter(f"{SVG}text")}
    assert {name, "Layers ignored as asked: Paint."} <= words


def test_a_dxf_lands_on_its_input(sweep):
    site = ezdxf.new(units=4)
    space = site.modelspace()
    space.add_circle(GRID.tolist(), 12_000, {"layer": "ring"})
    space.add_line(GRID.tolist(), (GRID + np.array([0, 11_500])).tolist(), {"layer": "%%d wall"})
    site.saveas("site.dxf")
    (conflict,) = sweep("car --path site.dxf --layer ring --site site.dxf -o a.dxf")["conflicts"]
    drawing = ezdxf.readfile("a.dxf")
    auditor, space = drawing.audit(), drawing.modelspace()
    assert (auditor.errors, auditor.fixes, drawing.units) == ([], [], 4)
    assert {each.dxf.layer for each in space} == {
        "envelope",
        "wheels",
        "vehicle",
        "route",
        "conflicts",
    }
    rings = space.query("*[layer=='envelope']")
    assert [(each.dxftype(), each.closed) for each in rings] == [("LWPOLYLINE", True)] * 2
    inside = np.hypot(*(rings[1].get_points("xy") - GRID).T).min()
    assert inside == pytest.approx(1000 * (math.sqrt(12**2 - 2.7**2) - 0.9), abs=3)
    assert [*space.query("CIRCLE")[0].dxf.center.vec2] == pytest.approx(
        np.multiply(conflict["point_m"], 1000), abs=0.1
    )
    assert space.query("TEXT")[0].plain_text().startswith("1 %")


def test_geojson_lands_on_its_input_and_can_be_swept_again(sweep):
    line = {"type": "LineString", "coordinates": [(10, 60), (10.001, 60)]}
    Path("path.geojson").write_text(json.dumps(line))
    x, y = pyproj.Transformer.from_crs(4326, 25832, always_xy=True).transform(10.0005, 60.00002)
    post = {"type": "Point", "coordinates": (x, y), "crs": {"properties": {"name": "EPSG:25832"}}}
    Path("site.geojson").write_text(json.dumps(post))
    figures = sweep("car --path path.geojson --site site.geojson --margin 2 -o grid.geojson")
    assert figures["clearance_m"] == pytest.approx(2.228 - 0.9, abs=0.003)
    written = json.loads(Path("grid.geojson").read_text())
    assert written["crs"]["properties"]["name"] == "EPSG:25832"
    assert written["features"][-1]["geometry"]["coordinates"] == pytest.approx([x, y], abs=1e-6)

    sweep("car --path path.geojson -o a.geojson")
    features = json.loads(Path("a.geojson").read_text())["features"]
    shapes = {
        each["properties"]["layer"]: shapely.geometry.shape(each["geometry"]) for each in features
    }
    assert shapes["route"].bounds == pytest.approx((10, 60, 10.001, 60), abs=1e-8)
    area = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(shapes["envelope"])[0]
    assert area == pytest.approx(1.8 * (55.8 + 4.5), abs=0.01)

    sweep("car --path path.csv -o b.geojson")
    assert sweep("car --path b.geojson --layer route --unit m")["reversals"] == 1


def test_a_saved_run_goes_back_onto_the_map_that_its_level_came_from(sweep):
    fence = {"type": "LineString", "coordinates": [(10, 60.00003), (10.001, 60.00003)]}
    Path("a.geojson").write_text(json.dumps(fence))
    level = {"format": 2, "vehicle": "car", "site": "a.geojson", "start": {"position": [10, 60]}}
    level["bay"] = {"centre": [10.0005, 60], "length": 6, "width": 3}
    scene = viewer.create("park", level=level)
    for _ in range(60):
        scene.step(viewer.Controls(held={"up"}))
    write_scene_file(Path("run.toml"), Recording.of(scene))
    shutil.copy("a.geojson", "b.geojson")
    for site in ("", "--site a.geojson", "--site b.geojson"):
        figures = sweep(f"--run run.toml {site} -o out.geojson")
        assert figures["clearance_m"] == pytest.approx(3.342 - 0.9, abs=0.002)
        route = json.loads(Path("out.geojson").read_text())["features"][1]["geometry"]
        assert route["coordinates"][0] == pytest.approx([10, 60], abs=1e-9)
    Path("a.geojson").unlink()
    assert "measured from the start" in sweep("--run run.toml")["notes"][0]


def test_a_drawing_that_is_smaller_than_the_rig_needs_its_unit(kinetoscope):
    site = ezdxf.new(units=4)
    site.modelspace().add_line((0, 0), (900, 0))
    site.saveas("site.dxf")
    turn = ("sweep", "car", "--turn", 90, "--radius", 9, "--site", "site.dxf")
    assert "--unit" in kinetoscope(*turn).err
    assert "Does not fit" in kinetoscope(*turn, "--unit", "in").out
