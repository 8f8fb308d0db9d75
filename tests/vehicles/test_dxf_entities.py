"""Meshes, references, clipping and damage: all of a DXF is read, or else it is in doubt."""

import math
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import shapely
from ezdxf import xref
from ezdxf.math import closed_uniform_bspline
from ezdxf.render import forms
from ezdxf.xclip import XClip

from tests.support.drawings import add_solid
from viewer.base.errors import InputError
from viewer.vehicles import load_site


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "job/refs").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "job")


def new(version="R2018", units=6):
    document = ezdxf.new(version, units=units)
    return document, document.modelspace()


def read(document, **options):
    document.saveas("site.dxf")
    return load_site("site.dxf", **options)


def doubts_of(site):
    return " ".join(each.text for each in site.source.doubts)


def square(half):
    return [(-half, -half), (half, -half), (half, half), (-half, half)]


@pytest.mark.parametrize("kind", ["mesh", "polyface", "3dfaces"])
def test_a_solid_of_faces_is_its_footprint(kind):
    document, space = new()
    shed = forms.cube().scale(4, 2, 3).rotate_z(0.3).translate(20, 0, 0)
    getattr(shed, f"render_{kind}")(document.blocks.new("shed"))
    space.add_blockref("shed", (1, 0), {"xscale": -1})
    site = read(document)
    ground = shapely.union_all(site.shapes)
    assert (ground.area, *ground.centroid.coords[0]) == pytest.approx((8, -19, 0))
    assert not doubts_of(site)


def test_a_tube_with_no_roof_is_a_wall_all_round():
    document, space = new()
    tube = space.add_polymesh((4, 2))
    for m, n in np.ndindex(4, 2):
        tube.set_mesh_vertex((m, n), (*square(1)[m], n))
    tube.close(True, False)
    assert (read(document)[0].shape.length, read(document)[0].shape.area) == (8, 0)


def test_what_cannot_be_read_is_in_doubt_unless_it_is_hidden_or_ignored():
    document, space = new()
    document.layers.add("old").off()
    space.add_line((0, 0), (9, 0))
    add_solid(space, "old")
    space.add_lwpolyline([(1, 1)])
    assert not doubts_of(read(document))
    add_solid(document.blocks.new("tank"))
    space.add_blockref("tank", (0, 0), {"layer": "Plant"})
    assert "1 3DSOLID in site.dxf, on layer Plant" in doubts_of(read(document))
    assert not doubts_of(read(document, ignore="PLANT"))


def referring(path, *, overlay=False, **placing):
    document, space = new()
    space.add_line((0, -6), (30, -6))
    xref.attach(document, block_name="OTHER", filename=path, overlay=overlay, **placing)
    return document


def wall(name, units=6, base=(0, 0, 0)):
    document, space = new(units=units)
    document.header["$INSBASE"] = base
    space.add_line((15, -5), (15, 5), {"layer": "WALL"})
    document.saveas(name)


@pytest.mark.parametrize("overlay", [False, True])
@pytest.mark.parametrize("path", ["b.dxf", r".\Refs\C.DWG", r"D:\jobs\b.dwg", "../gone/b.dxf"])
def test_a_reference_is_read_in_its_place(path, overlay):
    for name in ("b.dxf", "refs/c.dxf"):
        wall(name, base=(5, 0, 0))
    site = read(referring(path, overlay=overlay, insert=(100, 0), rotation=90), kerbs="wall")
    assert site[1].shape.bounds == pytest.approx((95, 10, 105, 10))
    assert (site[1].layer, site[1].kerb, doubts_of(site)) == ("OTHER|WALL", True, "")


@pytest.mark.parametrize("path", ["gone.dxf", "../out.dxf", "link.dxf", "junk.dxf", "ABSOLUTE"])
def test_a_reference_that_is_missing_or_outside_the_folder_is_in_doubt(tmp_path, path):
    wall(outside := tmp_path / "out.dxf")
    (tmp_path / "job/link.dxf").symlink_to(outside)
    (tmp_path / "job/junk.dxf").write_text("no drawing\nat all\n")
    document = referring(path.replace("ABSOLUTE", str(outside)))
    assert (len(site := read(document)), "--ignore OTHER" in doubts_of(site)) == (1, True)
    assert not doubts_of(read(document, ignore="other"))


def test_a_reference_in_another_unit_is_in_doubt_unless_its_scale_converts_it():
    wall("b.dxf", units=4)
    assert "--unit m" in doubts_of(read(referring("b.dxf")))
    assert not doubts_of(read(referring("b.dxf", scale=0.001)))


def test_references_share_a_drawing_s_limits_and_a_cycle_is_refused(monkeypatch):
    referring("site.dxf", overlay=True).saveas("b.dxf")  # which CAD does not follow
    assert len(read(referring("b.dxf"))) == 2
    referring("site.dxf").saveas("b.dxf")
    with pytest.raises(InputError, match=r"lead back to site\.dxf"):
        read(referring("b.dxf"))
    wall("b.dxf")
    monkeypatch.setattr("viewer.vehicles.formats.dxf.documents._LARGEST_FILE", 25_000)
    with pytest.raises(InputError, match="over the limit"):
        read(referring("b.dxf"))


def test_a_clipped_block_shows_only_what_is_inside_its_boundary():
    document, space = new()
    inner, outer = document.blocks.new("inner"), document.blocks.new("outer")
    inner.add_line((0, 0), (40, 0))
    inner.add_circle((30, 0), 1)
    clip = XClip(outer.add_blockref("inner", (5, 0), {"rotation": 90}))
    clip.set_block_clipping_path([(-1, -6), (20, 6)])
    space.add_blockref("outer", (0, 0), {"xscale": 2, "yscale": 2})
    assert [each.shape.bounds for each in read(document)] == [pytest.approx((10, 0, 10, 40))]
    clip.invert_clipping_path([(-50, -50), (50, 50)], ignore_acad_compatibility=True)
    assert shapely.length(read(document).shapes) == pytest.approx([40, 4 * math.pi], abs=0.01)
    clip.disable_clipping()
    assert read(document)[0].shape.length == pytest.approx(80)


def test_closed_splines_are_closed_and_stay_on_their_curve():
    document, space = new()
    angles = np.linspace(0, math.tau, 12, endpoint=False)
    space.add_spline(
        np.column_stack([100 + 10 * np.cos(angles), 10 * np.sin(angles)])
    ).closed = True
    space.add_spline().apply_construction_tool(closed_uniform_bspline(np.add(square(6), 100)))
    fitted, periodic = read(document).shapes
    assert (fitted.is_closed, fitted.length) == (True, pytest.approx(20 * math.pi, abs=0.02))
    assert periodic.bounds == pytest.approx((94.5, 94.5, 105.5, 105.5), abs=0.01)


@pytest.mark.parametrize("add", ["add_lwpolyline", "add_polyline2d"])
def test_a_polyline_s_widths_belong_to_its_stretches(add):
    document, space = new()
    getattr(space, add)([(0, 0, 0, 0), (50, 0, 3, 0), (54, 0, 0, 0)], format="xyse")
    getattr(space, add)([(20, 0, 2, 2, 1), (-20, 0, 2, 2, 0)], format="xyseb")
    arrow, arch = read(document).shapes
    assert (arrow.area, arrow.distance(shapely.Point(25, 1))) == pytest.approx((6, 1))
    assert arch.area == pytest.approx(40 * math.pi, abs=0.01)


@pytest.mark.parametrize("flags", [0, 1])
@pytest.mark.parametrize(("style", "area"), [(0, 272), (1, 256), (2, 400)])
def test_a_hatch_s_style_says_which_islands_it_fills(style, area, flags):
    document, space = new()
    hatch = space.add_hatch(dxfattribs={"hatch_style": style})
    for half in (10, 6, 2):
        hatch.paths.add_polyline_path(square(half), flags=flags)
    assert read(document)[0].shape.area == area


def edited(document, change):
    document.saveas("site.dxf")
    Path("site.dxf").write_bytes(change(Path("site.dxf").read_bytes()))


def test_old_files_keep_their_unit_and_their_letters():
    document, space = new("R12")
    space.add_line((0, 0), (30_000, 0), {"layer": "Krawężnik"})
    edited(document, lambda data: data.replace(b"$ACADVER", b"$INSUNITS\n 70\n4\n  9\n$ACADVER"))
    (kerb,) = site = load_site("site.dxf", kerbs="KRAWĘŻNIK")
    assert (kerb.shape.length, kerb.kerb, kerb.layer, doubts_of(site)) == (
        30,
        True,
        "Krawężnik",
        "",
    )


def test_a_file_is_recovered_and_is_in_doubt_if_any_of_it_may_be_lost():
    document, space = new(units=2)
    space.add_line((0, 0), (100, 0))
    edited(document, lambda data: b"\xef\xbb\xbf" + data)
    assert ((site := load_site("site.dxf"))[0].shape.length, doubts_of(site)) == (30.48, "")
    edited(document, lambda data: data[: data.index(b"OBJECTS") + 8])
    assert "damaged" in doubts_of(load_site("site.dxf"))


@pytest.mark.parametrize("between", [b"", b"  0\nSECTION\n  2\nENTITIES\n"])
def test_entities_past_the_end_of_their_section_are_in_doubt(between):
    document, space = new()
    space.add_line((0, 0), (100, 0))
    space.add_circle((9, 9), 1)
    space.add_line((0, 5), (100, 5))
    circle = b"  0\nCIRCLE\n"
    edited(document, lambda data: data.replace(circle, b"  0\nENDSEC\n" + between + circle))
    assert "damaged" in doubts_of(load_site("site.dxf"))


def test_what_is_invisible_is_left_out_and_what_is_extruded_sideways_is_in_doubt():
    document, space = new()
    space.add_line((0, 0), (9, 0), {"thickness": 3})
    document.blocks.new("gate").add_line((0, 0), (0, 4), {"invisible": 1})
    space.add_blockref("gate", (5, 0))
    assert (len(site := read(document)), doubts_of(site)) == (1, "")
    assert "Left out 1 invisible." in site.source.notes
    space.add_circle((0, 1), 0.5, {"thickness": 20, "extrusion": (1, 0, 0)})
    assert "Could not read 1 CIRCLE" in doubts_of(read(document))


def test_a_missing_reference_is_not_ignored_with_the_lines_on_its_layer():
    document = referring("gone.dxf")
    insert, space = document.modelspace().query("INSERT")[0], document.modelspace()
    insert.dxf.layer = "NOTES"
    assert not doubts_of(read(document, ignore="notes"))
    space.add_line((0, 0), (1, 1), {"layer": "NOTES"})
    assert "--ignore OTHER" in doubts_of(read(document, ignore="notes"))
