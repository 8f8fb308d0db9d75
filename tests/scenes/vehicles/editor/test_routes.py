"""A route is drawn on a drawing, nudged until it clears, saved and printed."""

import json
import re
import shutil
from pathlib import Path

import ezdxf
import numpy as np
import pytest

import viewer
from scripts.manual import ROOT
from tests.scenes.vehicles.editor.user import User
from viewer.base.documents import read_table
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.catalogue import open_path
from viewer.scenes.vehicles.editor import layers
from viewer.vehicles.formats.level_files import LEVELS


class Engineer(User):
    """On the example yard, whose places are given from (451900, 5410900)."""

    def __init__(self):
        shutil.copy(ROOT / "docs/examples/yard.dxf", "yard.dxf")
        super().__init__(open_path(Path("yard.dxf")))
        self.corner = complex(451900, 5410900) - complex(*self.table["source"]["zero"])

    def visit(self, *places):
        self.click(*(self.corner + place for place in places))

    def pull(self, start, end):
        self.drag(self.corner + start, self.corner + end)


@pytest.fixture
def engineer():
    user = Engineer()
    user.choose("layer kerb KERB", "layer ignore MARKINGS")
    user.tap("start")
    user.visit(58 + 98j)
    user.tap("route")
    return user


def test_a_drawing_opens_with_the_rig_clear_and_its_layers_to_choose():
    user = Engineer()
    assert "touches" not in user.words
    assert (user.session.menu, len(user.session.layout.ground_site)) == ("layers", 10)
    user.choose("layer kerb KERB", "layer ignore MARKINGS")  # the second before the first is read
    site = user.session.layout.ground_site
    assert (len(site), site.kerbs.sum(), user.session.is_saved) == (5, 3, False)
    assert [each.text for each in layers.backdrop_of(user.session.layout).labels] == ["WAREHOUSE"]
    user.choose("layer area MARKINGS")
    assert "MARKINGS encloses nothing" in user.words
    user.choose("layer wall MARKINGS", "layer area BUILDING")
    saved = user.save("a.toml")["site"]
    assert saved == {"file": "yard.dxf", "kerbs": ["KERB"], "area": ["BUILDING"]}


def test_a_change_of_layers_is_undone_and_redone_in_its_turn(engineer):
    def seen():
        return engineer.session.layout.whole_table

    steps = [seen()]
    engineer.visit(84 + 96j)
    steps.append(seen())
    engineer.choose("layers", "layer ignore KERB")
    steps.append(seen())
    assert [len(each["shape"]) for each in steps] == [5, 5, 2]
    for step in steps[-2::-1]:
        engineer.tap("undo")
        assert seen() == step
    engineer.tap("redo", "redo")
    assert seen() == steps[-1]
    engineer.tap(*["undo"] * 5)
    assert (len(seen()["shape"]), engineer.session.is_saved) == (10, True)


def test_the_rest_is_ignored_at_a_click_and_what_was_not_read_can_be_too():
    document = draw_site(6, 1)
    document.modelspace().add_blockref("GONE", (531_200, 181_400))
    document.saveas("site.dxf")
    user = User(open_path(Path("site.dxf")))
    assert "ignore it under Layers" in user.words
    user.choose("layer wall FENCE", "rest")
    assert "Undecided" not in user.words
    assert user.save("a.toml")["site"]["ignore"] == ["GONE", "TITLE"]


def test_another_unit_keeps_the_route_on_the_drawing_and_the_drawing_in_view():
    draw_site(0, 1 / 0.3048)
    user = User(open_path(Path("site.dxf")))
    assert "Choose its unit under Layers" in user.words
    user.tap("route")
    user.click(20 + 60j)
    before, view = user.save("a.toml")["via"], user.session.view
    user.choose("layers", "unit ft")
    assert "Undecided. site.dxf" not in user.words
    assert user.save("b.toml")["via"][0]["position"] == pytest.approx(
        before[0]["position"], abs=1e-3
    )
    assert np.ptp(user.session.view[::2]) == pytest.approx(60 / 0.68)
    user.tap("undo")
    assert user.session.view[::2] == pytest.approx(view[::2])


@pytest.mark.parametrize("by_way_of_a_draft", [False, True])
def test_the_verdict_is_on_the_drawing_as_it_was_last_saved(engineer, by_way_of_a_draft):
    engineer.visit(84 + 96j)
    engineer.tap("accept")
    assert "Fits" in engineer.words
    document = ezdxf.readfile("yard.dxf")
    document.modelspace().add_line((451975, 5410990), (451975, 5411000), {"layer": "GATE"})
    document.saveas("yard.dxf")
    if by_way_of_a_draft:
        (engineer := User()).push("Reopen it")
    engineer.wait()
    engineer.finish()
    engineer.tap("undo")
    assert "The first is GATE" in engineer.words
    write_scene_file(Path("run.toml"), engineer.playback.recording())
    Path("yard.dxf").unlink()
    assert viewer.load("run.toml").state()["ground"].tobytes() == engineer.session.ground.tobytes()


def test_the_verdict_follows_the_pointer_and_undo(engineer):
    engineer.visit(84 + 96j, 101 + 113j)
    engineer.point(engineer.corner + 100 + 135j)
    assert "Fits" in engineer.words
    engineer.point(engineer.corner + 97 + 159j)
    assert "Does not fit" in engineer.words
    engineer.visit(100 + 135j)
    engineer.tap("accept")
    engineer.point(engineer.corner + 101 + 113j)
    engineer.hold("press")
    engineer.point(engineer.corner + 96 + 113j)
    assert "The first is KERB" in engineer.words  # before the button is let go
    engineer.look()
    engineer.let_go("press")
    engineer.tap("undo")
    assert "Fits" in engineer.words
    assert len(engineer.table["via"]) == 3


def test_a_waypoint_is_turned_reversed_split_and_deleted(engineer):
    engineer.visit(90 + 96.5j, 70 + 96.5j)
    engineer.tap("accept")
    engineer.visit(70 + 96.5j)
    assert "Does not fit" in engineer.words  # it would have to turn round in the road
    engineer.tap("action")
    engineer.drag(engineer.grip("turn"), engineer.corner + 90 + 96.5j)
    last = engineer.table["via"][1]
    assert (last["reverse"], last["heading"]) == (True, 0)
    assert "Fits" in engineer.words
    engineer.push("Split leg")
    assert [each.get("reverse") for each in engineer.table["via"]] == [None, True, True]
    engineer.tap("delete")
    assert engineer.table["via"][1] == last


def test_an_area_that_is_drawn_holds_the_route(engineer):
    engineer.visit(120 + 97.5j)
    engineer.push("Area")
    engineer.pull(45 + 90j, 110 + 102j)
    assert "Undecided. The rig leaves the known ground" in engineer.words
    engineer.tap("delete")
    assert "Fits" in engineer.words


def test_the_sheet_the_overlay_and_the_saved_level_are_of_the_route_shown(engineer, kinetoscope):
    engineer.visit(84 + 96j, 101 + 113j, 100 + 135j)
    engineer.tap("accept")
    shown = float(re.search(r"([\d.]+) m clear", engineer.words)[1])
    engineer.tap("print")
    engineer.finish()
    (sheet,), (overlay,) = (Path().glob(f"yard-refuse-lorry-*.{each}") for each in ("pdf", "dxf"))
    assert b"/MediaBox [ 0 0 1190.55" in sheet.read_bytes()
    (line,) = ezdxf.readfile(overlay).modelspace().query("*[layer=='route']")
    saved = engineer.save("route.toml")
    assert line.get_points("xy")[-1] == pytest.approx(saved["via"][-1]["position"], abs=0.02)
    figures = json.loads(kinetoscope("sweep", "--route", "route.toml", "--json", "-").out)
    assert (figures["verdict"], figures["clearance_m"]) == ("fits", pytest.approx(shown, abs=0.006))
    assert open_path(Path("route.toml")).scene_class.name == "editor"


def draw_site(code, scale):
    """A yard 60 by 40 m on a survey grid, with a title block at the origin."""
    document = ezdxf.new(units=code)
    for layer, points in [("FENCE", [(x, 0), (x, 40)]) for x in range(0, 61, 6)]:
        grid = [(scale * (531_200 + x), scale * (181_400 + y)) for x, y in points]
        document.modelspace().add_lwpolyline(grid, dxfattribs={"layer": layer})
    document.modelspace().add_line((0, 0), (841, 0), {"layer": "TITLE"})
    document.saveas("site.dxf")
    return document


@pytest.mark.parametrize(
    ("code", "scale", "guess"),
    [(4, 1000, None), (6, 1, None), (4, 1, "m"), (0, 1000, "mm"), (6, 1000, "mm")],
)
def test_a_drawing_in_the_wrong_unit_opens_at_a_likely_size_and_in_doubt(code, scale, guess):
    draw_site(code, scale)
    level = LEVELS.open(User(open_path(Path("site.dxf"))).save("a.toml")).value
    assert np.ptp(level.site.bounds, axis=0) == pytest.approx([60, 40])
    assert read_table(Path("a.toml"))["site"].get("guess") == guess
    assert ["only a guess" in each.text for each in level.site.source.doubts] == [True] * bool(
        guess
    )


def test_a_drawing_that_has_not_changed_is_not_said_to_have():
    draw_site(6, 1)
    site, start = {"file": "site.dxf", "kerbs": []}, {"position": [531_190, 181_390]}
    (user := User(level={"vehicle": "car", "site": site, "start": start, "via": []})).finish()
    assert "changed" not in user.words


def test_a_level_that_would_not_open_again_is_not_saved(engineer):
    engineer.tap("start")
    engineer.simulation.viewpoint = Viewpoint(zoom=0.01)
    engineer.click(-3000 + 0j)
    engineer.key("CTRL+S", "ENTER")
    assert "would not open again. No obstacle is within 2,000 m" in engineer.words
    assert not list(Path().glob("*.toml"))


def test_a_maps_junctions_which_have_no_layer_can_join_its_roads_as_the_area():
    def square(x, **properties):
        ring = [
            [8 + (x + a) / 5000, 50 + b / 5000] for a, b in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))
        ]
        shape = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": properties, "geometry": shape}

    features = [square(0, layer=0, type="road"), square(1, type="intersection")]
    Path("map.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    user = User(open_path(Path("map.json")))
    user.choose("layer area 0", "layer area intersection")
    site = LEVELS.open(user.save("a.toml")).value.site
    assert (len(site), site.area.area) == (0, pytest.approx(2 * 14.34 * 22.25, rel=0.01))
