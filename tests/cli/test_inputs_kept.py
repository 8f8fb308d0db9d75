"""No command writes over a file that it read, and no saved file gives away a whole path."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from PIL import Image

import viewer
from tests.scenes.vehicles.editor.user import User
from tests.support.scenes import bits
from viewer.base.links import link_to
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.vehicles.editor.session import Session
from viewer.vehicles.formats.level_files import LEVELS

LEVEL = """format = 2
vehicle = "rig.toml"
site = "yard.dxf"
start = { position = [0, 0] }
bay = { centre = [12, 0], length = 7, width = 3.5 }
picture = { file = "plan.png", centre = [0, 0], length = 40, width = 20 }
"""
RIG = "wheelbase = 2.7\nwidth = 1.8\nfront_overhang = 0.9\nrear_overhang = 0.9\nmax_steer = 35\n"
SCENE = """
import numpy, viewer
import neighbour_of_own

class Own(viewer.Scene):
    def start(self):
        try:
            return {"places": numpy.load("data.npz")["places"]}
        except Exception:
            return {"places": numpy.zeros((1, 2))}

    def advance(self, state, controls):
        pass

    def draw(self, state, picture):
        picture.discs(state["places"], 0.1, "#ffffff")
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "home/clients/acme").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    drawing = ezdxf.new(units=ezdxf.units.M)
    drawing.modelspace().add_lwpolyline([(-20, -15), (30, -15), (30, 15), (-20, 15)])
    drawing.saveas("yard.dxf")
    Image.new("RGB", (40, 20)).save("plan.png")
    np.save("cloud.npy", np.eye(3))
    np.savez("data.npz", places=np.eye(2))
    texts = {"level.toml": LEVEL, "rig.toml": RIG, "own.py": SCENE, "neighbour_of_own.py": ""}
    for name, text in texts.items():
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(folder)
    yield folder
    sys.modules.pop("neighbour_of_own", None)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "plan level.toml -o yard.dxf",
        "plan level.toml -o new.svg -o ../acme/rig.toml",
        "plan level.toml -o plan.png",
        "plan level.toml --json hard.json",
        "plan level.toml -o soft.geojson",
        "sweep car --turn 90 --radius 9 --site level.toml -o yard.dxf",
        "sweep car --turn 90 --radius 9 --site level.toml -o plan.png",
        "sweep --run run.toml -o yard.dxf",
        "render run.toml --ticks 0 -o plan.png",
        "render editor --set picture=plan.png --ticks 0 -o plan.png",
        "render own.py --ticks 0 -o data.npz",
        "stress own.py --frames 3 --json own.py",
        "stress own.py --frames 3 --json neighbour_of_own.py",
        "stress cloud.npy --frames 3 --json cloud.npy",
    ],
)
def test_an_output_that_was_read_is_refused(kinetoscope, project, line):
    os.link("yard.dxf", "hard.json")
    Path("soft.geojson").symlink_to("yard.dxf")
    if "run.toml" in line:
        assert kinetoscope("plan", "level.toml", "-o", "run.toml").status == 0
    before = contents()
    status, _, said = kinetoscope(*line.split())
    assert (status, "this command reads that file" in said) == (2, True), said
    assert contents() == before


def test_outputs_of_an_earlier_command_are_replaced(kinetoscope, project):
    for _ in range(2):
        outputs = ("-o", "run.toml", "-o", "out.dxf", "-o", "out.geojson", "--json", "out.json")
        assert kinetoscope("plan", "level.toml", *outputs).status == 0
    assert json.loads(Path("out.json").read_text())


@pytest.mark.parametrize(
    ("folder", "file", "link"),
    [
        ("home/a/out", "home/a/in/yard.dxf", "../in/yard.dxf"),
        ("home/out", "home/in/yard.dxf", "yard.dxf"),
        ("home", "home/yard.dxf", "yard.dxf"),
        ("beside", "home/in/yard.dxf", "yard.dxf"),
        ("/srv/out", "/srv/in/yard.dxf", "../in/yard.dxf"),
        ("/srv/out", "/mnt/in/yard.dxf", "yard.dxf"),
    ],
)
def test_a_link_is_relative_or_a_bare_name(project, tmp_path, folder, file, link):
    assert link_to(tmp_path / folder, tmp_path / file) == link


def test_a_run_far_from_its_drawing_holds_its_name_and_its_obstacles(kinetoscope, project):
    (far := project.parents[1] / "out").mkdir()
    assert kinetoscope("plan", "level.toml", "-o", far / "run.toml").status == 0
    level = tomllib.loads((far / "run.toml").read_text())["settings"]["level"]
    assert (level["source"]["file"], level["picture"]["file"]) == ("yard.dxf", "plan.png")
    assert len(viewer.load(far / "run.toml").settings.level.value.site) == 1


def test_a_level_far_from_its_drawing_still_opens(project):
    (far := project.parents[1] / "out").mkdir()
    user = User(level="level.toml")
    user.save(str(far / "a.toml"))
    assert "a copy of the obstacles" in user.words
    text = (far / "a.toml").read_text()
    assert ('"yard.dxf"' in text, "acme" in text) == (True, False)
    assert LEVELS.open(far / "a.toml").value.site.shapes[0].length == pytest.approx(130)


def test_a_run_saved_in_the_editor_moves_with_its_folder(project):
    first = User(level="level.toml")
    first.tap("post")
    first.click(5 + 5j)
    user = User(level="level.toml")
    user.push("Reopen it")
    user.drop(project / "plan.png")
    user.save("mine.toml")
    Path("runs").mkdir()
    write_scene_file(Path("runs/run.toml"), user.playback.recording())
    text = Path("runs/run.toml").read_text()
    assert ("../mine.toml" in text, "take draft" in text, "acme" in text) == (True, True, False)
    assert bits(viewer.load("runs/run.toml")) == bits(user.scene)

    moved = shutil.copytree(project, project.with_name("moved"))
    assert Session.of(viewer.load(moved / "runs/run.toml").state()).file == str(moved / "mine.toml")


def test_a_run_that_names_its_picture_by_a_whole_path_still_replays(project):
    user = User(vehicle="car")
    user.drop(project / "plan.png")
    write_scene_file(Path("run.toml"), user.playback.recording())
    text = Path("run.toml").read_text().replace("format = 3", "format = 2", 1)
    Path("run.toml").write_text(text.replace("plan.png", (project / "plan.png").as_posix()))
    assert bits(viewer.load("run.toml")) == bits(user.scene)
