"""A scene in a Python file: from the shell, and reloaded in the window as its author saves."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.support.scenes import bits
from viewer.base.errors import InputError
from viewer.runtime.scene_code import SceneCode
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.catalogue import open_source
from viewer.window.workspace.workspace import Workspace

CODE = """\
import numpy as np
import viewer

class Walker(viewer.Scene):
    'It walks.'
    class Settings:
        legs: int = viewer.setting(2, low=1, high=99)
        stride: float = viewer.setting(1.0)
    count_setting = "legs"
    def start(self):
        return {"x": 0.0}
    def advance(self, state, controls):
        state["x"] += self.settings.stride * (1 + len(controls.held))
    def draw(self, state, picture):
        picture.discs((0, 0), 0.5, "#ff8000")

viewer.show(Walker())
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (path := tmp_path / "walker.py").write_text(CODE)
    return path


def test_every_command_takes_a_file(kinetoscope, file):
    assert "walker: It walks." in kinetoscope("list", file).out
    options = ("--ticks", 4, "--set", "stride=2")
    assert kinetoscope("render", "walker.py:Walker", "-o", "a.npz", *options).status == 0
    assert np.load("a.npz")["x"] == 8
    quick = ("--counts", "3,4", "--frames", 1, "--size", "8x8", "--json", "-")
    report = json.loads(kinetoscope("stress", file, *quick).out)
    assert [run["count"] for run in report["runs"]] == [3, 4]


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        (
            "def start(self):",
            "def start(self)",
            2,
            "SyntaxError: expected ':' (walker.py, line 10)",
        ),
        ("import numpy", "import nunpy", 2, "'nunpy' (walker.py, line 1)"),
        ("import viewer", "raise SystemExit(3)", 2, "SystemExit: 3 (walker.py, line 2)"),
        ('{"x": 0.0}', "1 / 0", 2, "division by zero (walker.py, line 11)"),
        ("(1 + len(", "np.stack(len(", 1, "(walker.py, line 13)"),
        ('"#ff8000"', '"orangey"', 2, '"#rrggbb" (walker.py, line 15)'),
        ("(viewer.Scene)", "", 2, "is not a scene"),
        (CODE, "", 2, "has no scene"),
        ("viewer.show(Walker())", "class B(viewer.Scene): ...", 2, "walker.py:Walker"),
    ],
)
@pytest.mark.parametrize("command", ["render walker.py -o a.png", "stress walker.py --counts 1"])
def test_a_fault_in_the_file_is_one_line_with_its_place(
    kinetoscope, file, command, old, new, status, said
):
    file.write_text(CODE.replace(old, new))
    outcome = kinetoscope(*command.split(), "--size", "8x8")
    assert (outcome.status, said in outcome.err.splitlines()[-1]) == (status, True), outcome.err


def test_a_saved_run_needs_its_code_to_be_named(kinetoscope, file, tmp_path):
    file.write_text(CODE.replace("Walker", "Snow"))  # a built-in scene's name
    workspace = Workspace(open_source(str(file)))
    workspace.active.press("up")
    workspace.step_forward()
    workspace.save()
    (run,) = tmp_path.glob("*.toml")
    assert "--scene FILE." in kinetoscope("render", run, "-o", "a.npz").err
    assert kinetoscope("render", run, "--scene", file, "-o", "a.npz").status == 0
    assert np.load("a.npz")["x"] == 2
    assert viewer.load(run, scene=SceneCode(file).load()).state()["x"] == 2


def test_no_scene_file_runs_code(kinetoscope, file, tmp_path):
    file.write_text("open('ran', 'w')")
    (tmp_path / "a.toml").write_text("scene = 'walker.py'")
    assert kinetoscope("render", "a.toml", "-o", "a.png").status == 2
    assert not Path("ran").exists()


def saved(workspace, file, text):
    file.write_text(text)
    assert workspace.reload_changed()
    workspace.active.playback.catch_up()
    return workspace.active.scene


def test_a_save_replays_the_same_inputs_to_the_same_tick(file):
    workspace = Workspace(open_source(str(file)))
    for tick in range(30):
        workspace.active.held.update(["up"] * (tick >= 20))
        workspace.step_forward()
    workspace.change({"legs": 7})
    workspace.step_forward()
    assert not workspace.reload_changed()

    scene = saved(workspace, file, CODE.replace("setting(1.0)", "setting(10.0)"))
    assert (scene.tick, scene.state()["x"], scene.settings.legs) == (31, 420, 7)
    assert saved(workspace, file, CODE + "(") is scene
    assert "walker.py, line 18" in workspace.active.code_error
    assert saved(workspace, file, CODE.replace("(1 + len", "(1 // (9 - self.tick) + len")).tick == 9
    assert "walker.py, line 13" in str(workspace.active.playback.fault)
    scene = saved(workspace, file, CODE.replace("high=99", "high=5"))
    assert (scene.tick, scene.state()["x"], scene.settings.legs) == (31, 42, 2)
    assert (workspace.active.code_error, workspace.active.playback.fault) == (None, None)


def test_a_module_beside_the_file_is_reloaded_too(file):
    (helper := file.with_name("strides.py")).write_text("STRIDE = 3.0")
    file.write_text("from strides import STRIDE\n" + CODE.replace("(1.0)", "(STRIDE)"))
    workspace = Workspace(open_source(str(file)))
    saved(workspace, helper, "STRIDE = (")
    assert "strides.py, line 1" in workspace.active.code_error
    assert saved(workspace, helper, "STRIDE = 4.00").settings.stride == 4


def test_the_real_window_outlives_a_broken_file_and_follows_each_save(launch, file):
    file.write_text(CODE + "(")
    window = launch(file, "--set", "stride=3")
    window.wait("'line 18' in workspace.active.code_error")
    file.write_text(CODE)
    window.wait("scene.tick > 5 and scene.settings.stride == 3")
    window.keys("p")
    window.wait("workspace.paused")
    tick = window.ask("scene.tick")
    file.write_text(CODE.replace("#ff8000", "#0080ff"))
    window.wait("workspace.at_rest and workspace.active.frame.layers[0].rows['colour'][0, 2] == 1")
    assert window.ask("scene.tick") == tick

    (other := file.with_name("other.py")).write_text(CODE.replace("Walker", "Runner"))
    window.ask(f"app.host.events.append(host.Drop([{str(other)!r}]))")
    window.wait("scene.name == 'runner'")


@pytest.mark.parametrize(
    "example", sorted(Path(__file__).parents[2].glob("docs/examples/*.py")), ids=lambda p: p.stem
)
def test_an_example_draws_a_moving_picture(kinetoscope, example):
    pictures = []
    for ticks in (1, 30):
        options = ("--ticks", ticks, "--size", "320x180")
        assert kinetoscope("render", example, "-o", "a.png", *options).status == 0
        pictures.append(np.asarray(Image.open("a.png"), int))
    assert (np.abs(pictures[1] - pictures[0]).max(axis=-1) > 40).sum() > 100


@pytest.mark.parametrize("seed", range(3))
def test_any_storm_of_saves_and_input_ends_as_a_fresh_replay_would(file, seed):
    random, workspace = np.random.default_rng(seed), Workspace(open_source(str(file)))
    edits = [
        ("setting(1.0)", "setting(2.5)"),
        ("high=99", "high=5"),
        ("legs", "arms"),
        ("(1 + len", "(1 // (9 - self.tick) + len"),
        ("#ff8000", "orange-ish"),
        ("Walker", "Runner"),
        ("viewer.Scene", "object"),
        ("import viewer", "raise SystemExit"),
        ("def start", "def start("),
        (CODE, ""),
    ]
    actions = [
        lambda: [workspace.step_forward() for _ in range(random.integers(12))],
        lambda: workspace.active.held.symmetric_difference_update({random.choice(["up", "left"])}),
        lambda: workspace.seek(int(random.integers(40))),
        lambda: workspace.change({"legs": int(random.integers(120))}),
        workspace.restart,
    ]
    for number in range(150):
        if random.random() < 0.3:
            saved(workspace, file, CODE.replace(*random.choice(edits)) + "#" * number)
        else:
            with suppress(InputError):
                random.choice(actions)()

    scene = saved(workspace, file, CODE)
    for _ in range(50):
        workspace.step_forward()
    assert (workspace.active.code_error, workspace.active.playback.fault) == (None, None)
    write_scene_file(run := file.with_suffix(".toml"), workspace.active.playback.recording())
    assert scene.tick >= 50
    assert bits(viewer.load(run, scene=type(scene))) == bits(scene)


def test_a_scene_that_reads_an_empty_file_is_not_taken_for_ctrl_c(kinetoscope, tmp_path):
    (tmp_path / "empty.npy").touch()
    (tmp_path / "a.py").write_text(
        "import numpy, viewer\n"
        "class A(viewer.Scene):\n"
        "    def start(self): return {'x': numpy.load('empty.npy')}\n"
    )
    status, _, said = kinetoscope("render", "a.py", "-o", "a.png")
    assert (status, "EOFError" in said, "(a.py, line 3)" in said) == (1, True, True)
