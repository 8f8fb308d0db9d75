"""Rigs between Python and files, in both directions."""

import math
import pickle
from pathlib import Path

import pytest

import viewer
from tests.support.scenes import bits, run
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.catalogue import open_source
from viewer.vehicles import Rig, Trailer, load_rig
from viewer.vehicles.formats.vehicle_files import VEHICLES

PINNED = Path(__file__).parents[1] / "promises"


def test_a_rig_is_loaded_by_name_or_from_a_file(tmp_path):
    assert load_rig("wb-62").trailers[0].length == 41 * 0.3048
    keys = "wheelbase = 3\nwidth = 2\nfront_overhang = 1\nrear_overhang = 1\nmax_steer = 30"
    (path := tmp_path / "van.toml").write_text(keys)
    assert load_rig(path) == load_rig(str(path))
    assert load_rig(path).max_steer == math.radians(30)
    with pytest.raises(ValueError, match="Did you mean 'caravan'"):
        load_rig("carvan")


@pytest.mark.parametrize("name", VEHICLES.names)
def test_a_scene_takes_a_loaded_rig_as_it_is(name):
    assert viewer.create("drive", vehicle=load_rig(name)).settings.vehicle.value == load_rig(name)


def test_a_run_with_a_rig_from_python_saves_and_replays(tmp_path):
    trailer = Trailer(1 / 3, math.pi, max_hitch=1.234567, centre_of_mass=0.1)
    rig = Rig(math.e, trailers=[trailer], max_steer=0.6, cornering_stiffness=(7e4, 9e4))
    scene = run(viewer.create("drive", vehicle=rig), 60, viewer.Controls(held=["up", "left"]))
    write_scene_file(path := tmp_path / "run.toml", Recording.of(scene))
    playback = Playback.of(open_source(str(path)), Archive())
    for _ in range(60):
        playback.step()
    assert bits(playback.scene) == bits(scene)
    assert playback.scene.settings.vehicle.value.cornering_stiffness == (7e4, 9e4)
    assert playback.scene.settings.vehicle.value.trailers[0].length == math.pi


def test_a_rig_that_no_file_could_hold_is_refused_with_its_field():
    with pytest.raises(ValueError, match="The Rig, key wheelbase"):
        viewer.create("drive", vehicle=Rig(2700))


def test_format_2_scales_the_centre_of_mass_and_nothing_else_by_its_unit():
    rig = load_rig(PINNED / "vehicle-2.toml")
    assert [
        (unit.centre_of_mass, unit.yaw_inertia, unit.cornering_stiffness)
        for unit in (rig, *rig.trailers)
    ] == [(5.5 * 0.3048, 4500, (110e3, 130e3)), (0.3048, 3000, 90e3)]


def test_a_rig_that_release_1_pickled_opens():
    rig = pickle.loads((PINNED / "rig.pickle").read_bytes())
    assert {Rig(2.7, trailers=[Trailer(1, 3)]): "found"}[rig] == "found"
    assert rig.trailers[0].centre_of_mass is None
