import json
import random
import re
from pathlib import Path

import pytest

RIG = """wheelbase = 2.885
width = 1.8
front_overhang = 0.9
rear_overhang = 1.0
max_steer = 35
mass = 1730.4
centre_of_mass = 1.596
yaw_inertia = 3508
cornering_stiffness = [80000, 80000]

[[trailer]]
hitch = 1.104
length = 3.0
width = 2.0
rear_overhang = 1.5
mass = 2000
centre_of_mass = 0.1
yaw_inertia = 3000
cornering_stiffness = 80000
"""


@pytest.fixture
def stability(kinetoscope):
    def run(*options, old="", new=""):
        Path("rig.toml").write_text(RIG.replace(old, new))
        return kinetoscope("stability", "rig.toml", *options)

    return run


def test_it_prints_the_speed_the_kind_and_the_hitch_weight(stability):
    status, out, _ = stability()
    assert status == 0
    for words in ("66.2 km/h (41.2 mph)", "sway at 0.47 Hz", "67 kg, 3.3%", "nothing"):
        assert words in out
    assert out.count("teaching model") == 1
    assert "spin" in stability(old="mass = 0.1", new="mass = 0.3").out


def test_json_names_what_was_estimated(stability, kinetoscope):
    figures = json.loads(stability("--json", "-").out)
    assert figures["critical_speed_m_s"] == pytest.approx(18.40, abs=0.005)
    assert (figures["instability"], figures["estimated"], figures["warnings"]) == ("sway", [], [])
    stability("--json", "a.json", old="mass = 2000\ncentre_of_mass = 0.1")
    estimated = json.loads(Path("a.json").read_text())["estimated"]
    assert estimated == ["trailer[1].mass", "trailer[1].centre_of_mass"]
    assert (
        json.loads(kinetoscope("stability", "car", "--json", "-").out)["critical_speed_m_s"] is None
    )


def test_the_plot_marks_the_critical_speed(stability):
    assert stability("--plot", "a.svg").status == 0
    assert "Sway from 66.2 km/h (41.2 mph)" in Path("a.svg").read_text()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("stiffness = 80000", "stiffness = 1400", "newtons a radian"),
        ("yaw_inertia = 3000", "yaw_inertia = 32000", "kg·m²"),
        ("mass = 0.1", "mass = 2.0", "not back from its hitch"),
    ],
)
def test_a_likely_slip_of_units_is_doubted(stability, old, new, words):
    (warning,) = json.loads(stability("--json", "-", old=old, new=new).out)["warnings"]
    assert words in warning


@pytest.mark.parametrize(
    ("options", "old", "new", "words"),
    [
        ((), "mass = 0.1", "mass = 3.5", "lifts trailer 1's axle"),
        ((), "[80000, 80000]", "80000", "front axle's and the rear's"),
        ((), "[80000, 80000]", "[80,000, 80,000]", "not valid TOML"),
        ((), "centre_of_mass = 0.1", "center_of_mass = 0.1", "Did you mean 'centre_of_mass'"),
        (("--json", "rig.toml"), "", "", "this command reads"),
        (("--plot", "a.jpg"), "", "", ".pdf, .svg or .png"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(stability, options, old, new, words):
    status, out, err = stability(*options, old=old, new=new)
    assert (status, out) == (2, "")
    assert words in err
    assert [path.read_text() for path in Path().iterdir()] == [RIG.replace(old, new)]


def test_a_damaged_file_gives_figures_or_a_short_error(stability):
    chance = random.Random(1)
    values = ["0", "-1", "0.001", "0.05", "299", "1e7", "1e-9", "1e12", "nan", "[]", "'x'", "{}"]
    for _ in range(150):
        damaged = re.sub(r"[\d.]+", lambda n: chance.choice([*values, *[n[0]] * 150]), RIG)
        status, out, err = stability("--json", "-", old=RIG, new=damaged)
        if status:
            assert status == 2
            assert len(err) < 400
        else:
            json.loads(out, parse_constant=pytest.fail)
