import json
import re
from pathlib import Path

import ezdxf
import numpy as np
import pytest
import shapely
import tomlkit

import viewer
from viewer.vehicles import load_site
from viewer.vehicles.formats.level_files import LEVELS

GATE = Path(__file__).parents[1] / "promises/level-2.toml"
LANE = {"vehicle": "car", "start": {"position": [0, 0]}}
BAY = {"centre": [11.35, 0], "length": 6, "width": 3}  # the car's middle is 1.35 m past its axle


def level(**keys):
    Path("yard.toml").write_text(tomlkit.dumps(LANE | {"bay": BAY} | keys))
    return "yard.toml"


def figures(kinetoscope, *arguments):
    outcome = kinetoscope("plan", *arguments, "--json", "-")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def write_dxf(name, units=ezdxf.units.MM):
    """In mm on a survey grid: a wall 1.5 m left of y = 5,800 km, and a kerb across it."""
    drawing = ezdxf.new(units=units)
    for layer, ends in (("WALL", [(-5, 1.5), (30, 1.5)]), ("KERB", [(13.2, -9), (13.2, 1.5)])):
        points = np.add(ends, (500_000, 5_800_000)) * 1000
        drawing.modelspace().add_line(*points.tolist(), dxfattribs={"layer": layer})
    drawing.saveas(name)
    return {"start": {"position": [5e8, 58e8]}, "bay": BAY | {"centre": [500_011_350, 58e8]}}


def test_it_prints_the_steps_and_shows_progress(kinetoscope):
    outcome = kinetoscope("plan", level())
    assert "The way in: 10.0 m, 0 changes of direction\n   1. Forward 10 m, straight" in outcome.out
    assert "100%" in outcome.err
    found = figures(kinetoscope, level(post=[{"centre": [5, 2], "radius": 0.1}]))
    assert (found["found"], found["reversals"], found["reason"]) == (True, 0, "")
    assert [found["length_m"], found["clearance_m"]] == pytest.approx([10, 1], abs=0.01)


def test_a_long_train_in_a_tight_place_still_gets_few_steps(kinetoscope):
    start = {"position": [-15.1968, -0.43278], "heading": -10.8736}
    yard = level(**LEVELS.open("back-in").table | {"vehicle": "bucket-car", "start": start})
    assert 0 < len(figures(kinetoscope, yard)["steps"]) <= 15


def test_the_clearance_and_the_vehicle_are_those_asked_for(kinetoscope):
    found = figures(kinetoscope, "driveway", "--clearance", 0.8, "--vehicle", "boat-trailer")
    assert found["clearance_m"] > 0.8
    assert (
        "the bay is 6.20 by 3.30"
        in figures(kinetoscope, "driveway", "--vehicle", "SU-30")["reason"]
    )


def test_no_plan_is_an_answer_and_writes_nothing(kinetoscope):
    post = {"name": "the \x1b[2Jbin", "centre": [1, 0], "radius": 0.1}
    outcome = kinetoscope("plan", level(post=[post]), "-o", "run.toml", "--json", "a.json")
    assert (outcome.status, Path("run.toml").exists()) == (0, False)
    assert "The start is blocked by the \\x1b[2Jbin." in outcome.out
    assert json.loads(Path("a.json").read_text())["found"] is False


def test_a_rig_parks_off_centre_or_bent_where_it_must(kinetoscope):
    assert figures(kinetoscope, level(post=[{"centre": [11, 0.9], "radius": 0.1}]))["found"]
    ahead = [{"centre": [16.5, 0], "radius": 0.2}]  # where a straight rig's car would stand
    bay = {"centre": [9, 0], "length": 5.4, "width": 3}
    assert figures(kinetoscope, level(vehicle="caravan", post=ahead, bay=bay))["found"]


def test_a_run_parks_and_a_drawing_covers_the_way(kinetoscope):
    yard = level(bay=BAY | {"centre": [6, 0.6]}, exit={"position": [15, 5], "heading": 45})
    outcome = kinetoscope("plan", yard, "-o", "run.toml", "-o", "plan.geojson")
    assert re.search(r"The way in: .*\n(.*\n)*The way out: ", outcome.out)
    state = viewer.load("run.toml").state()
    assert (state["settled"], state["bumps"]) == (20, 0)
    features = json.loads(Path("plan.geojson").read_text())["features"]
    swept = [each["geometry"] for each in features if each["properties"]["layer"] == "envelope"]
    assert shapely.geometry.shape(swept[0]).contains(shapely.MultiPoint([(-0.9, 0), (8, 0.6)]))


def test_an_exit_that_cannot_be_reached_is_told_from_the_way_in(kinetoscope):
    wall = {"name": "the shed", "centre": [0, 20], "length": 4, "width": 4}
    found = figures(kinetoscope, level(box=[wall], exit={"position": [0, 20]}))
    assert (found["found"], found["exit"]["reason"]) == (True, "The goal is blocked by the shed.")


def test_a_rig_that_is_parked_already_has_no_steps(kinetoscope):
    yard = level(start={"position": [10, 0]})
    assert figures(kinetoscope, yard, "-o", "run.toml", "-o", "a.svg")["steps"] == []


def test_a_dxf_is_the_ground_in_its_own_coordinates_and_a_run_outlives_it(kinetoscope):
    yard = level(**write_dxf("site.dxf"))
    assert (
        "blocked by KERB"
        in figures(kinetoscope, yard, "--site", "site.dxf", "--clearance", 0.2)["reason"]
    )
    painted = ("--site", "site.dxf", "--clearance", 0.2, "--ignore", "kerb")
    assert figures(kinetoscope, yard, *painted)["length_m"] == pytest.approx(10, abs=0.02)
    found = figures(kinetoscope, yard, "--site", "site.dxf", "--kerbs", "kerb", "-o", "run.toml")
    assert [found["length_m"], found["clearance_m"]] == pytest.approx([10, 0.41], abs=0.02)
    Path("site.dxf").unlink()
    assert viewer.load("run.toml").state()["settled"] == 20


def test_a_run_and_its_files_can_be_moved_together(kinetoscope):
    Path("old/runs").mkdir(parents=True)
    picture = {"file": "old/plan.png", "centre": [5e8, 58e8], "length": 9, "width": 9}
    site = {"file": "old/site.dxf", "kerbs": "KERB"}
    yard = level(**write_dxf("old/site.dxf"), site=site, picture=picture)
    figures(kinetoscope, yard, "-o", "old/runs/run.toml")
    new = Path("old").rename("new").resolve()
    assert str(new.parent) not in (new / "runs/run.toml").read_text()
    table = viewer.load(new / "runs/run.toml").settings.level.table
    files = Path(table["source"]["file"]), Path(table["picture"]["file"])
    assert files == (new / "site.dxf", new / "plan.png")


def test_a_level_names_its_site_and_is_itself_a_site(kinetoscope):
    places = write_dxf("site.dxf", ezdxf.units.IN)
    yard = level(**places, site={"file": "site.dxf", "unit": "mm", "kerbs": "KERB"})
    assert figures(kinetoscope, yard)["length_m"] == pytest.approx(10, abs=0.02)
    wall = load_site(yard)[0].shape
    assert shapely.get_coordinates(wall) == pytest.approx(
        np.array([(499_995, 5_800_001.5), (500_030, 5_800_001.5)]), abs=1e-6
    )
    assert viewer.render(viewer.create("park", level=yard), size=(64, 36)).std() > 0


def test_a_map_gives_true_metres(kinetoscope):
    wall = {"type": "LineString", "coordinates": [[10, 60.00003], [10.001, 60.00003]]}
    Path("map.geojson").write_text(json.dumps(wall))
    yard = level(
        site="map.geojson", start={"position": [10, 60]}, bay=BAY | {"centre": [10.0004, 60]}
    )
    found = figures(kinetoscope, yard)  # there, a degree is 55,800 m east and 111,412 m north
    assert [found["length_m"], found["clearance_m"]] == pytest.approx([20.97, 2.44], abs=0.02)


@pytest.mark.parametrize(
    ("keys", "flags", "words"),
    [
        ({}, ["--effort", "lots"], "--effort cannot be"),
        ({}, ["--clearance", "-1"], "--clearance cannot be"),
        ({}, ["-o", "a.docx"], "Cannot tell what to write"),
        ({}, ["-o", "yard.toml"], "this command reads"),
        ({}, ["--unit", "mm"], "--site"),
        ({}, ["--site", "site.dxf"], "site's own coordinates, which are in mm"),
        ({"site": "gone.dxf"}, [], "key site"),
        ({"site": "yard.toml"}, [], "key site"),
        ({"exit": {"heading": 3}}, [], "key exit.position"),
        ({"shape": [{"wkt": "CIRCLE (1)"}]}, [], "key shape[1].wkt"),
        ({"vehicle": "baggage-train"}, [], "at most 3 trailers"),
    ],
)
def test_a_bad_request_is_named(kinetoscope, keys, flags, words):
    write_dxf("site.dxf")
    outcome = kinetoscope("plan", level(**keys), *flags)
    assert (outcome.status, words in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize(("name", "words"), [("scene", "a saved run"), ("vehicle", "vehicle file")])
def test_another_kind_of_file_is_told_from_a_level(kinetoscope, name, words):
    outcome = kinetoscope("plan", GATE.with_stem(name))
    assert (outcome.status, words in outcome.err) == (2, True), outcome.err


def test_a_level_file_opens_in_park(kinetoscope):
    assert kinetoscope("render", level(name="Mine"), "--ticks", 0, "-o", "a.npz").status == 0
    assert np.load("a.npz")["axles"].tolist() == [[0, 0]]
    assert (
        "key bay.width" in kinetoscope("render", level(bay=BAY | {"width": 0}), "-o", "a.npz").err
    )


def test_a_damaged_level_opens_or_gets_a_short_error(tmp_path):
    (tmp_path / "s.toml").write_text("post = [{centre = [3, 9], radius = 1}]")
    text, random = f'site = "s.toml"\n{GATE.read_text()}', np.random.default_rng(0)
    words = re.split(r"(\b[\w.-]+\b)", text)
    spares = ["", "nan", "1e999", "[]", "{}", "true", "POINT", "POLYGON", "(", "0", '"x"', "site"]
    outcomes = set()
    for _ in range(120):
        damaged = list(words)
        damaged[random.integers(len(words))] = random.choice(spares)
        (path := tmp_path / "a.toml").write_text("".join(damaged))
        try:
            outcomes.add(len(LEVELS.open(path).value.site))
        except ValueError as error:
            outcomes.add(None if len(str(error)) < 500 and "a.toml" in str(error) else error)
    assert outcomes == {3, None}
