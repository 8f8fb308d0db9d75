import json
import math
import re
import shutil
from pathlib import Path

import pytest

import viewer

PINNED = Path(__file__).parents[1] / "promises"
U_TURN = ("--turn", 180, "--radius", 12.5)


@pytest.fixture(autouse=True)
def files(tmp_path):
    for path in (*PINNED.glob("*.*"), *Path(__file__).with_name("cases").iterdir()):
        shutil.copy(path, tmp_path)


def test_it_prints_the_figures(kinetoscope):
    status, out, _ = kinetoscope("sweep", "wb-62", *U_TURN)
    assert status == 0
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        "WB-62, 180° left turn",
        "Inside radius 2.27 m",
        "Centreline radius 12.50 m",
        "Outside radius 14.23 m",
        "Swept width 11.96 m",
        "Largest steering angle 28.3°",
        "Largest hitch angle 64.9°",
        "Tail swing 0.01 m",
    ]


def test_json_for_a_turn_and_a_site(kinetoscope):
    figures = json.loads(
        kinetoscope("sweep", "WB-62", *U_TURN, "--site", "site.toml", "--json", "-").out
    )
    assert figures == {
        "vehicle": "WB-62",
        "problem": None,
        "inside_radius_m": pytest.approx(2.25, abs=0.03),
        "centreline_radius_m": 12.5,
        "tail_swing_m": pytest.approx(0.01, abs=0.005),
        "passes_eu_ring": None,
        "length_m": pytest.approx(12.5 * math.pi + 1.2 * 21.03, abs=0.01),
        "reversals": 0,
        "stray_m": None,
        "conflicts": [],
        "notes": ["It crosses line 1. A line is paint, unless it is a kerb."],
        "verdict": "fits",
        "doubts": [],
        "outside_radius_m": pytest.approx(14.23, abs=0.01),
        "swept_width_m": pytest.approx(14.23 - 2.27, abs=0.01),
        "max_steer_deg": pytest.approx(28.3, abs=0.1),
        "max_hitch_deg": pytest.approx(64.9, abs=0.1),
        "fits": True,
        "clearance_m": pytest.approx(2.266 - 0.5, abs=0.005),
        "obstacle": "lamp",
        "obstacle_point_m": pytest.approx([0.38, 0.32], abs=0.05),
        "warning": None,
    }


def test_a_path_has_no_radii(kinetoscope):
    assert (
        kinetoscope("sweep", "vehicle.toml", "--path", "path.csv", "--json", "out.json").status == 0
    )
    figures = json.loads(Path("out.json").read_text())
    assert (figures["inside_radius_m"], figures["outside_radius_m"], figures["fits"]) == (None,) * 3
    assert 5 < figures["max_hitch_deg"] < 15


def test_a_hit_is_an_answer_not_an_error(kinetoscope):
    status, out, _ = kinetoscope("sweep", "P", "--turn", 180, "--radius", 16, "--site", "site.toml")
    assert status == 0
    assert "Does not fit: the first hit is shed at (16.00, " in out


def test_a_level_serves_as_a_site(kinetoscope):
    out = kinetoscope(
        "sweep", "car", "--path", "path.csv", "--site", "level.toml", "--unit", "m"
    ).out
    assert (
        "Fits: the least clearance is 1.84 m, to post 1 at (6.10, 2.74)" in out
    )  # 9 ft less 0.9 m


def test_only_a_triple_comes_with_a_warning(kinetoscope):
    assert "understate" in kinetoscope("sweep", "WB-100T", *U_TURN).out
    assert "understate" not in kinetoscope("sweep", "WB-67D", *U_TURN).out


def test_a_route_that_cannot_be_followed_fails_but_is_drawn(kinetoscope):
    status, _, err = kinetoscope("sweep", "WB-62", "--turn", 180, "--radius", 9, "-o", "stop.svg")
    assert status == 2
    assert "51° into the turn" in err
    assert "12.50 m" in err
    assert "Cannot go on" in Path("stop.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "key", "value", "tolerance"),
    [
        ("WB-62 --path start-wobble.csv --site lane.toml", "clearance_m", 0.7046, 0.002),
        ("WB-62 --path coarse-u-turn.csv", "max_hitch_deg", 58.1, 0.1),
        ("WB-62 --path survey-feet.csv", "swept_width_m", 8.16, 0.01),
        ("car --path three-point-turn.csv --follow rear", "max_steer_deg", 28.37, 0.1),
        ("EU-artic --turn 1080 --outer-radius 12.5", "passes_eu_ring", True, 0),
    ],
)
def test_known_answers(kinetoscope, arguments, key, value, tolerance):
    status, out, _ = kinetoscope("sweep", *arguments.split(), "--json", "-")
    assert (status, json.loads(out)[key]) == (0, pytest.approx(value, abs=tolerance))


def test_a_flaw_in_a_path_is_named_by_its_lines(kinetoscope):
    assert (
        "out of order at lines 19 and 20"
        in kinetoscope("sweep", "car", "--path", "swapped-rows.csv").err
    )
    rows = Path("three-point-turn.csv").read_text().splitlines()
    Path("bare.csv").write_text("\n".join(row.rpartition(",")[0] for row in rows))
    status, _, err = kinetoscope("sweep", "car", "--path", "bare.csv", "--follow", "rear")
    assert status == 2
    assert re.search("doubles back at line 17.*reversal, add a direction column", err)


def test_a_run_is_swept_on_its_level_through_its_reversing(kinetoscope):
    Path("run.toml").write_text('scene = "park"\nticks = 1100\n[settings]\nlevel = "kerbside"\n')
    figures = json.loads(kinetoscope("sweep", "--run", "run.toml", "--json", "-").out)
    scene = viewer.create("park", level="kerbside")
    while not scene.state()["settled"]:
        scene.step()
    assert (figures["fits"], figures["reversals"]) == (True, scene.state()["direction_changes"])
    assert figures["clearance_m"] == pytest.approx(scene.state()["least_clearance"], abs=0.003)
    assert not json.loads(
        kinetoscope("sweep", "--run", "run.toml", "--site", "lane.toml", "--json", "-").out
    )["fits"]


def test_a_run_that_leaves_the_yard_drives_on(kinetoscope):
    Path("run.toml").write_text(
        'scene = "drive"\nticks = 400\n[settings]\nvehicle = "car"\ntop_speed = 30\n'
        '[[input]]\ntick = 0\nheld = ["up"]\n'
    )
    figures = json.loads(kinetoscope("sweep", "--run", "run.toml", "--json", "-").out)
    assert figures["length_m"] == pytest.approx(3.5 / 2 * (400 / 60) ** 2, abs=0.3)
    assert "yard's edge" in figures["notes"][0]


def test_a_name_never_acts_on_the_terminal(kinetoscope):
    Path("a.toml").write_text('[[post]]\nname = "\\u001b[2J\\nFits"\ncentre = [5, 0]\nradius = 1\n')
    out = kinetoscope("sweep", "car", "--path", "path.csv", "--site", "a.toml").out
    assert "\x1b" not in out
    assert "  1. \\x1b[2J Fits at (4.00, 0.00): hit by the vehicle, 0.90 m deep" in out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("WB-62", "Give either"),
        ("WB-62 --turn 90", "Give either"),
        ("WB-62 --turn 90 --radius 13 --path path.csv", "Give either"),
        ("WB-62 --turn 90 --radius 13 --outer-radius 15", "Give either"),
        ("WB-62 --turn 90 --outer-radius 5", "too small for any steering"),
        ("--turn 90 --radius 13", "Give a VEHICLE"),
        ("car --run scene.toml", "its own vehicle"),
        ("car --turn 90 --radius 13 --follow rear", "--follow"),
        ("car --path path.csv --margin -1", "--margin cannot be"),
        ("car --path path.csv --unit ell", "Unknown unit"),
        ("car --path path.csv --site site.toml --kerbs edge", "--kerbs names a layer"),
        ("car --path path.csv --layer route", "--layer names a layer"),
        ("car --path site.geojson --site site.toml", "does not say where it lies"),
        ("WB-62 --path northing-first.csv --site lane.toml", "5,680 km from the site"),
        ("WB62 --turn 90 --radius 13", "Did you mean 'WB-62'"),
        ("WB-62 --turn 0 --radius 13", "--turn cannot be '0'"),
        ("WB-62 --turn 90 --radius nan", "--radius cannot be 'nan'"),
        ("WB-62 --turn 90 --radius -13", "--radius cannot be '-13'"),
        ("WB-62 --path missing.csv", "Cannot read missing.csv"),
        ("WB-62 --path path.csv --site vehicle.toml", "Unknown key"),
        ("WB-62 --path path.csv -o plan.jpg", ".svg or .png"),
        ("WB-62 --path path.csv -o nowhere/plan.svg", "Cannot write"),
        ("WB-62 --path path.csv --json path.csv", "this command reads"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(kinetoscope, tmp_path, arguments, words):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = kinetoscope("sweep", *arguments.split())
    assert (status, out) == (2, "")
    assert words in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
