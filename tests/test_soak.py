"""Short runs of scripts/soak.py, and proof that it can fail."""

import gc
import subprocess
import sys

import numpy as np
import pytest

import viewer
from scripts.soak_scenes import breach, soak_scenes
from scripts.soak_window import array_bytes, steady_growth
from tests.support.scenes import VARIANTS
from viewer.scene.scene import simulation_of


def test_a_storm_of_events_leaves_the_window_whole(desktop):
    command = [sys.executable, "-m", "scripts.soak", "window", "--events", "600"]
    done = subprocess.run(command, env=desktop.environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "by thirds of 600 events" in done.stdout


def test_a_leak_counts_as_growth_and_a_high_water_mark_does_not():
    step = [500] * 12 + [800] * 8
    assert steady_growth(step) == 0
    assert steady_growth([level + 6 * sample for sample, level in enumerate(step)]) == 120


def test_arrays_are_counted_once_wherever_they_are_held():
    gc.collect()
    before, owner = array_bytes(), np.empty(10**7, "u1")
    held = [{"views": (owner[:5], owner[5:])}, np.empty(10**7, "u1")]
    assert array_bytes() - before == pytest.approx(len(held) * 10**7, abs=10**6)


def test_every_scene_keeps_its_invariants_under_random_input(capsys):
    soak_scenes(minutes=0.3, seed=1)
    assert capsys.readouterr().out.count("allowance") == len(VARIANTS)


@pytest.mark.parametrize(
    ("name", "array"), [("reach", "joints"), ("drive", "axles"), ("snow", "positions")]
)
def test_a_broken_invariant_is_noticed(name, array):
    scene = viewer.create(name)
    first = scene.state()
    simulation_of(scene).state[array] *= 1.01
    assert breach(scene, first) > 1
