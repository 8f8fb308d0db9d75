"""What every scene and preset must do, so that a new one is covered by its catalogue line."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.support.scenes import VARIANT_NAMES, VARIANTS, bits, run
from viewer.draw.layers import Chains
from viewer.draw.thinning import thinned
from viewer.export.stills import frame_of
from viewer.gl.surface import off_screen
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.scene import simulation_of
from viewer.scene.settings import declarations
from viewer.scenes.catalogue import FAMILIES, SCENES, are_frames, open_source, presets
from viewer.window.workspace.tile import Tile

every_variant = pytest.mark.parametrize(("name", "settings"), VARIANTS, ids=VARIANT_NAMES)
SMALL = (480, 270)
TICKS = 90
STORED = Path(__file__).parents[1] / "promises"


def play_with(name, settings):
    """A run with every kind of input, and its state after each tick."""
    playback = Playback.of(Recording(SCENES[name], 5, dict(settings)), Archive())
    scene, random = playback.scene, np.random.default_rng(1)
    left, bottom, right, top = simulation_of(scene).camera((0, 0, 1, 1), 1).visible
    states = [bits(scene)]
    for tick in range(TICKS):
        if tick % 7 == 6:
            held = random.choice(["up", "down", "left", "right", "action", "press"], 2)
            pointer = random.uniform((left, bottom), (right, top))
            playback.steer(None if tick == 62 else viewer.Controls(pointer=pointer, held=held))
        if tick == 30:
            live = [each for each in declarations(scene.Settings).values() if not each.restart]
            playback.change({each.name: True for each in live if each.kind == "switch"})
        playback.step()
        states.append(bits(scene))
    assert playback.fault is None
    return playback, states


@every_variant
def test_a_saved_run_gives_the_same_bits_at_any_frame_rate(name, settings, tmp_path):
    playback, states = play_with(name, settings)
    write_scene_file(path := tmp_path / "run.toml", playback.recording())
    for frame_rate in (15, 60, 144):
        tile = Tile(Playback.of(open_source(str(path)), Archive()))
        for _ in range(frame_rate * TICKS // tile.scene.rate):
            tile.advance(1 / frame_rate, speed=1, budget=math.inf)
            assert bits(tile.scene) == states[tile.scene.tick]
        assert tile.scene.tick >= TICKS - 2


@every_variant
def test_rewinding_and_replaying_gives_the_same_bits(name, settings):
    playback, states = play_with(name, settings)
    for tick in (89, 45, 31, 30, 0, 64, TICKS):
        playback.seek(tick)
        playback.catch_up()
        assert bits(playback.scene) == states[tick]


@every_variant
def test_a_scene_moves_on_its_own_and_drawing_changes_nothing(name, settings):
    drawn, unseen = (viewer.create(name.upper(), **settings) for _ in range(2))
    first = viewer.render(drawn, size=SMALL)
    later = viewer.render(run(drawn, TICKS), size=SMALL)
    assert (later.shape, later.dtype) == ((270, 480, 3), np.uint8)
    assert (np.abs(first.astype(int) - later) > 30).sum() > 20
    assert bits(drawn) == bits(run(unseen, TICKS))


def test_each_family_names_its_scenes_in_their_order():
    for family in FAMILIES:
        assert tuple(scene.name for scene in family.scenes) == family.scene_names


def ends_of_ranges():
    for name, scene_class in SCENES.items():
        for each in declarations(scene_class.Settings).values():
            ends = (False, True) if each.kind == "switch" else each.choices or (each.low, each.high)
            yield from ((name, each.name, end) for end in ends if end is not None)


@pytest.mark.parametrize(("name", "setting", "value"), list(ends_of_ranges()))
def test_every_setting_runs_and_draws_at_both_ends_of_its_range(name, setting, value):
    scene = run(viewer.create(name), 2)
    if setting == "flakes":  # whose end is wherever the memory's is
        value = min(value, 5_000_000)
    scene.change(**{setting: value})
    with off_screen(SMALL) as surface:
        frame = frame_of(run(scene, 3), surface)
        layers = [  # software takes 15 s over five million segments
            thinned(each, 1 + each.values.size // 10**5) if isinstance(each, Chains) else each
            for each in frame.layers
        ]
        surface.renderer.draw(replace(frame, layers=tuple(layers)), surface.framebuffer)
        surface.renderer.release()
        pixels = surface.read()
    assert all(np.isfinite(array).all() for array in simulation_of(scene).state.values())
    assert np.ptp(pixels, axis=(0, 1)).max() > 10


@pytest.mark.parametrize("name", SCENES)
def test_every_setting_has_help(name):
    assert all(each.help for each in declarations(SCENES[name].Settings).values())


@pytest.mark.parametrize("name", presets())
def test_a_preset_plays_and_has_a_name_of_its_own(name):
    playback = Playback.of(open_source(name), Archive())
    for _ in range(5):
        playback.step()
    assert (playback.fault, playback.scene.tick) == (None, 5)
    assert name not in (*SCENES, "list", "render", "stress", "sweep")


@pytest.mark.parametrize(
    ("file", "scene", "setting"),
    [
        ("level-2.toml", "park", "level"),
        ("skeleton.toml", "pose", "skeleton"),
        ("vehicle-2.toml", "drive", "vehicle"),
    ],
)
def test_each_kind_of_toml_file_opens_in_the_scene_that_takes_it(file, scene, setting):
    recording = open_source(str(STORED / file))
    assert recording.scene_class is SCENES[scene]
    assert recording.settings[setting].path == STORED / file


def test_a_site_is_not_taken_for_a_faulty_run():
    with pytest.raises(ValueError, match="If it is a site, give it to sweep or plan with --site"):
        open_source(str(STORED / "site-2.toml"))


@pytest.mark.parametrize(
    ("names", "expected"),
    [("a.ply b.PLY", True), ("dump.10 dump.9", True), ("a.ply b.csv", False), ("a.ply", False)]
    + [(f"a.{kind} b.{kind}", False) for kind in ("dxf", "geojson", "urdf", "toml", "py")],
)
def test_only_several_files_of_one_kind_of_points_are_frames(names, expected):
    assert are_frames([Path(name) for name in names.split()]) == expected
