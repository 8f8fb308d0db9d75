import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.support.scenes import run
from viewer.scenes.catalogue import SCENES


def test_render_writes_what_the_python_interface_gives(kinetoscope, tmp_path):
    options = ("--set", "Flakes=1.5k", "--seed", 7, "--ticks", 12, "--size", "201x111")
    assert kinetoscope("render", "SNOW", "-o", "a.png", *options).status == 0
    assert kinetoscope("render", "snow", "-o", "a.NPZ", *options).status == 0
    scene = run(viewer.create("snow", seed=7, flakes=1500), 12)
    assert (np.load(tmp_path / "a.NPZ")["positions"] == scene.state()["positions"]).all()
    assert np.load(tmp_path / "a.NPZ").files == list(scene.state())
    assert (
        np.asarray(Image.open(tmp_path / "a.png")) == viewer.render(scene, size=(201, 111))
    ).all()


def test_an_input_applies_from_the_step_after_its_tick(kinetoscope, tmp_path):
    (tmp_path / "a.toml").write_text('scene="drive"\nticks=30\n[[input]]\ntick=9\nheld=["down"]')
    assert kinetoscope("render", "a.toml", "-o", "a.npz").status == 0
    scene = run(run(viewer.create("drive"), 9), 21, viewer.Controls(held={"down"}))
    assert (np.load(tmp_path / "a.npz")["axles"] == scene.state()["axles"]).all()


def test_list_names_scenes_presets_and_settings(kinetoscope):
    listing = json.loads(kinetoscope("list", "--json").out)
    keys = {scene["name"]: scene["key"] for scene in listing["scenes"]}
    assert (keys["drag"], keys["park"], keys["snow"], len(keys)) == (1, 2, 3, len(SCENES))
    assert all(preset["name"] in kinetoscope("list").out for preset in listing["presets"][:2])
    flakes = json.loads(kinetoscope("list", "snow", "--json").out)["settings"][0]
    assert (flakes["name"], flakes["default"], flakes["high"]) == ("flakes", 4000, 2 * 10**9)


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["list", "drive"], ["stress", "-h"]])
def test_help_and_list_load_neither_the_compiler_nor_opengl(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "viewer", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numba", "moderngl"}


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("snwo", 2, "Did you mean 'snow'"),
        ("missing.toml", 2, "Cannot read missing.toml"),
        ("snow --set flaks=3", 2, "Did you mean 'flakes'"),
        ("snow --set flakes", 2, "NAME=VALUE"),
        ("snow --set blur=nan", 2, "0 to 4"),
        ("snow --seed -1", 2, "seed cannot be"),
        ("snow --size 1280", 2, "1280x720"),
        ("snow", 1, "no display"),
        ("stress --window --counts 1", 1, "no display"),
        ("render snow -o a.jpg", 2, ".png, .gif, .mp4, .npz"),
        ("render snow -o no/such/folder.png", 2, "Cannot write"),
        ("render snow -o a.png --ticks -1", 2, "--ticks"),
        ("render snow -o a.png --set draw=each --set flakes=50001", 2, "50,000"),
        ("stress --counts 4k,lots", 2, "'lots'"),
        ("stress --fps 0", 2, "--fps"),
        ("stress --fps fast", 2, "--fps"),
        ("stress --json no/such/folder.json", 2, "Cannot write"),
        ("stress --compare missing.json", 2, "missing.json"),
    ],
)
def test_a_refusal_is_one_line_with_its_status(kinetoscope, tmp_path, line, status, said):
    if said == "no display" and sys.platform != "linux":
        pytest.skip("Windows and macOS always have one")
    outcome = kinetoscope(*line.split())
    assert (outcome.status, outcome.out, list(tmp_path.iterdir())) == (status, "", [])
    assert said in outcome.err
    assert outcome.err.count("\n") == 1
