"""Sites and paths from DXF and GeoJSON, against closed forms, ezdxf's own transforms and pyproj."""

import io
import json
import math
from pathlib import Path

import ezdxf
import numpy as np
import pyproj
import pytest
import shapely
from ezdxf import disassemble

from scripts.soak_sweep import soak_sweep
from viewer.base.errors import InputError
from viewer.vehicles import Rig, load_site, sweep
from viewer.vehicles.formats.sweep_inputs import read_inputs

PINNED = Path(__file__).parents[1] / "promises"
SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


@pytest.fixture
def dxf():
    return ezdxf.new(units=6)


@pytest.fixture
def load(tmp_path):
    def load(document, **options):
        if isinstance(document, dict):
            (path := tmp_path / "site.json").write_text(json.dumps(document))
        else:
            document.saveas(path := tmp_path / "site.dxf")
        return load_site(path, **options)

    return load


def on(layer):
    return {"dxfattribs": {"layer": layer}}


def test_curves_are_true_to_a_millimetre(dxf, load):
    space = dxf.modelspace()
    space.add_circle((0, 0), 100)
    space.add_arc((0, 0), 100, 350, 10)
    space.add_lwpolyline([(100, 0, 1), (-100, 0, 0)], "xyb")
    space.add_polyline2d([(100, 0, -1), (-100, 0, 0)], format="xyb")
    space.add_ellipse((0, 0), (100, 0), 1, 0, math.pi / 2)
    space.add_rational_spline([(100, 0), (100, 100), (0, 100)], [1, math.sqrt(0.5), 1], degree=2)
    shapes = load(dxf).shapes
    assert shapely.distance(shapes, shapely.Point(0, 0)) == pytest.approx(100, abs=0.0011)
    assert shapely.length(shapes) == pytest.approx(
        np.radians([360, 20, 180, 180, 90, 90]) * 100, abs=0.01
    )
    assert [shapely.centroid(each).y > 0 for each in shapes[2:4]] == [True, False]


def test_a_hatch_is_solid_with_its_islands_and_a_closed_line_is_not(dxf, load):
    dxf.modelspace().add_lwpolyline(SQUARE, close=True)
    paths = dxf.modelspace().add_hatch().paths
    paths.add_polyline_path(SQUARE)
    paths.add_edge_path().add_arc((5, 5), 2, 0, 360)
    edges = dxf.modelspace().add_hatch().paths.add_edge_path()
    edges.add_line((2, 0), (-2, 0))
    edges.add_arc((0, 0), 2, 0, 180, ccw=False)
    areas = shapely.area(load(dxf).shapes)
    assert areas == pytest.approx([0, 100 - 4 * math.pi, 2 * math.pi], abs=0.01)


@pytest.mark.parametrize("zscale", [1, 0])
def test_nested_blocks_land_where_ezdxf_puts_them(dxf, load, zscale):
    inner, outer = dxf.blocks.new("inner", (1, 2)), dxf.blocks.new("outer")
    inner.add_lwpolyline([(0, 0, 0.4), (3, 1, 0), (3, 4, 0)], "xyb")
    outer.add_blockref("inner", (5, 1), {"rotation": 30, "xscale": -2, "yscale": 2})
    placed = dxf.modelspace().add_blockref(
        "outer", (20, 7), {"rotation": 75, "extrusion": (0, 0, -1)}
    )
    placed.grid((2, 3), (15, 25))
    entities = disassemble.recursive_decompose(dxf.modelspace())
    lines = [list(each.vertices()) for each in disassemble.to_primitives(entities, 0.001)]
    expected = shapely.MultiLineString([[(p.x, p.y) for p in line] for line in lines])
    placed.dxf.unprotected_set("zscale", zscale)
    site = load(dxf)
    assert len(site) == 6
    assert shapely.hausdorff_distance(shapely.union_all(site.shapes), expected) < 0.005


def test_what_cad_would_not_show_is_left_out_and_said_to_be(dxf, load):
    space = dxf.modelspace()
    dxf.layers.add("off").off()
    dxf.layers.add("frozen").freeze()
    dxf.blocks.new("post").add_circle((0, 0), 1)
    for layer in ("OFF", "frozen", "Kerb"):
        space.add_line((0, 0), (9, 9), **on(layer))
        space.add_blockref("post", (0, 0), **on(layer))
    space.add_text("note")
    space.add_linear_dim((0, 3), (0, 0), (9, 0)).render()
    dxf.layout().add_line((0, 0), (1, 1))
    site = load(dxf, kerbs="kerb")
    assert [(each.name.split(" #")[0], each.kerb) for each in site] == [
        ("Kerb line", True),
        ("Kerb circle", True),
    ]
    assert site.source.notes == (
        "Read 1 LINE, 1 CIRCLE from site.dxf, in metres (m) as it declares.",
        "Left out 4 on layers that are off or frozen, 1 TEXT, 1 DIMENSION.",
    )


@pytest.mark.parametrize(
    ("code", "unit", "metres"),
    [(4, None, 0.001), (2, None, 0.3048), (21, None, 1200 / 3937), (0, None, 1), (4, "IN", 0.0254)],
)
def test_a_drawing_s_unit(dxf, load, code, unit, metres):
    dxf.header["$INSUNITS"] = code
    dxf.modelspace().add_line((0, 0), (1000, 0))
    site = load(dxf, unit=unit)
    assert site[0].shape.length == pytest.approx(1000 * metres)
    assert site.from_metres(site.to_metres([(7, 8)])) == pytest.approx(np.array([(7, 8)]))


def test_a_drawing_that_is_smaller_than_the_rig_is_doubted(dxf, load):
    dxf.units = 4
    dxf.modelspace().add_line((0, 0), (900, 0))
    with pytest.warns(UserWarning, match="0.90 m across"):
        sweep(Rig(2.7), [(0, 5), (9, 5)], load(dxf))


@pytest.mark.parametrize(("last", "words"), [("0", "contains itself"), (None, "over the limit")])
def test_blocks_without_end_are_refused(dxf, load, last, words):
    for level in range(30):
        block, inner = dxf.blocks.new(str(level)), str(level + 1) if level < 29 else last
        for x in (0, 1):
            block.add_blockref(inner, (x, 0)) if inner else block.add_line((x, 0), (1, 1))
    dxf.modelspace().add_blockref("0", (0, 0))
    with pytest.raises(InputError, match=words):
        load(dxf)


@pytest.mark.parametrize(("version", "form"), [("R12", "asc"), ("R2018", "asc"), ("R2018", "bin")])
def test_too_many_entities_are_refused_unread(tmp_path, monkeypatch, version, form):
    document = ezdxf.new(version)
    for _ in range(40):
        document.modelspace().add_line((0, 0), (1, 1), {"color": 8})
    document.saveas(path := tmp_path / "site.dxf", fmt=form)
    monkeypatch.setattr("viewer.vehicles.formats.dxf.documents.MOST_ENTITIES", 50)
    assert len(load_site(path)) == 40
    monkeypatch.setattr("viewer.vehicles.formats.dxf.documents.MOST_ENTITIES", 39)
    with pytest.raises(InputError, match="it is over the limit of 39 entities"):
        load_site(path)


def test_a_drawn_path_is_joined_in_any_order_and_is_no_obstacle(dxf, tmp_path):
    space, path = dxf.modelspace(), tmp_path / "a.dxf"
    dxf.layers.add("Route").off()
    space.add_arc((0, -10), 10, 0, 90, **on("Route"))
    space.add_line((-20, 0), (0, 0), **on("Route"))
    space.add_line((10, -30), (10, -10.01), **on("Route"))
    space.add_circle((0, -10), 1)
    dxf.saveas(path)
    given, site = read_inputs(path, path, "ROUTE", (), (), None)
    assert (given.points[[0, -1]].tolist(), len(site)) == ([[-20, 0], [10, -30]], 1)
    assert shapely.LineString(given.points).length == pytest.approx(40 + 5 * math.pi, abs=0.01)
    space.add_line((10, -30), (10, -11), **on("Other"))
    space.add_line((10, -10), (10, 0), **on("Other"))
    space.add_line((0, 0), (5, -5), **on("Route"))
    dxf.saveas(path)
    with pytest.raises(InputError, match=r"gap of 1.00 m at \(10.00, -11.00\)"):
        read_inputs(path, None, "Other", (), (), None)
    with pytest.raises(InputError, match=r"forks at \(0.00, 0.00\)"):
        read_inputs(path, None, "Route", (), (), None)
    with pytest.raises(InputError, match=r"several layers.*--layer"):
        read_inputs(path, None, None, (), (), None)


def test_longitudes_and_latitudes_become_true_metres():
    court, kerb, lamp = site = load_site(PINNED / "site.geojson")
    assert (court.name, len(court.shape.interiors), kerb.kerb, lamp.kerb) == (
        "court",
        1,
        True,
        False,
    )
    true = pyproj.Geod(ellps="WGS84").inv(10.0005, 60.0002, 10.0015, 60.0002)[2]
    assert kerb.shape.length == pytest.approx(true, abs=1e-4)
    assert site.from_metres(lamp.shape.coords[0]) == pytest.approx([10.001, 60.0007], abs=1e-11)


@pytest.mark.parametrize(
    ("system", "start", "metres"),
    [
        ("urn:ogc:def:crs:EPSG::25832", (412_000, 5_664_000), 1),
        ("EPSG:2263", (990_000, 200_000), 1200 / 3937),
        ("EPSG:3857", (1_113_195, 8_399_738), 0.50126),  # at 60° north, where it is twice too large
    ],
)
def test_a_named_system_gives_true_metres(load, system, start, metres):
    line = {"type": "LineString", "coordinates": [start, (start[0] + 100, start[1])]}
    site = load(line | {"crs": {"type": "name", "properties": {"name": system}}})
    assert site[0].shape.length == pytest.approx(100 * metres, abs=0.002)


def test_every_kind_of_geometry_is_read(load):
    square = shapely.box(0, 0, 1e-4, 1e-4)
    many = [shapely.MultiPoint([(0, 0), (1e-4, 0)]), shapely.MultiLineString([square.exterior])]
    many += [shapely.MultiPolygon([square]), shapely.GeometryCollection([square, *many])]
    features = [
        {"type": "Feature", "geometry": each.__geo_interface__, "properties": None} for each in many
    ]
    site = load(
        {
            "type": "FeatureCollection",
            "features": [*features, {"type": "Feature", "geometry": None}],
        }
    )
    assert shapely.area(site.shapes) == pytest.approx([0, 0, 123.09, 123.09], abs=0.01)
    assert site.source.notes[1] == "Left out 1 with no geometry."


@pytest.mark.parametrize(
    ("points", "words"),
    [([(40, -120), (40.1, -120)], "longitude before"), ([(4e5, 5e6), (4e5, 5.1e6)], "no crs")],
)
def test_doubtful_coordinates_are_refused(load, points, words):
    with pytest.raises(InputError, match=words):
        load({"type": "LineString", "coordinates": points})


def test_the_pinned_kerbs():
    site = load_site(PINNED / "site-2.toml")
    assert [(each.name, each.kerb) for each in site] == [
        ("island", True),
        ("post 1", False),
        ("edge", True),
    ]


def entities_of_every_kind():
    dxf = ezdxf.new("R2000", units=6)
    space = dxf.modelspace()
    dxf.blocks.new("post").add_circle((1, 1), 2)
    space.add_blockref("post", (3, 4), {"xscale": 2, "rotation": 20})
    space.add_lwpolyline([(0, 0, 0.5), (9, 1, 0), (9, 7, 0)], "xyb")
    space.add_spline([(0, 0), (3, 3), (6, 0), (9, 3)])
    space.add_ellipse((1, 1), (4, 0), 0.5)
    space.add_hatch().paths.add_polyline_path(SQUARE)
    dxf.write(text := io.StringIO())
    return text.getvalue()


@pytest.mark.parametrize("name", ["a.dxf", "a.geojson"])
def test_a_damaged_drawing_gives_a_clear_error_or_a_usable_site(tmp_path, name):
    text = entities_of_every_kind() if name == "a.dxf" else (PINNED / "site.geojson").read_text()
    (tmp_path / name).write_text(text)
    assert soak_sweep("site", tmp_path / name, 32, seed=0).keys() == {"read", "refused"}
