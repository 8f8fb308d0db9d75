"""What the window's keys do, without a window."""

import numpy as np
import pytest

import viewer
from tests.support.scenes import Counter
from viewer.base import memory
from viewer.runtime.recording import Recording
from viewer.scenes.catalogue import SCENES
from viewer.window.keys import BY_KEY, setting_keys
from viewer.window.workspace.layout import split
from viewer.window.workspace.workspace import Workspace


def workspace_for(name, **settings):
    return Workspace(Recording(SCENES[name], 0, settings))


def play(workspace, frames):
    for _ in range(frames):
        workspace.advance(1 / 60, drop_late_ticks=False)


def test_tiles_keep_their_own_clocks_and_histories_but_share_pause():
    workspace = workspace_for("drag", rules="classic")
    workspace.toggle_family(2)
    play(workspace, 60)
    assert [tile.scene.tick for tile in workspace.shown] == [30, 60]
    workspace.step_back()
    play(workspace, 60)
    assert [tile.scene.tick for tile in workspace.shown] == [30, 59]


def test_the_slowest_speed_is_one_tick_a_second():
    workspace = workspace_for("drag", rules="classic")
    for _ in range(20):
        workspace.change_speed(0.5)
    play(workspace, 180)
    assert workspace.active.scene.tick == 3


def test_a_tap_between_ticks_is_seen_by_exactly_one():
    workspace = Workspace(Counter())
    workspace.active.press("action")
    workspace.release("action")
    play(workspace, 3)
    inputs = workspace.active.playback.recording().inputs
    assert [(each.tick, each.controls.held) for each in inputs] == [(0, {"action"}), (1, set())]


def test_plus_reaches_the_limit_and_says_so():
    workspace = workspace_for("drive", trailers=99)
    workspace.change_count(1)
    with pytest.raises(ValueError, match="0 to 100"):
        workspace.change_count(1)
    assert len(workspace.active.scene.state()["hitch_angles"]) == 100


def test_a_count_that_the_machine_cannot_hold_is_refused_and_the_scene_runs_on(monkeypatch):
    workspace = workspace_for("snow")
    monkeypatch.setattr(memory, "free_memory", lambda: 300_000_000)
    with pytest.raises(RuntimeError, match="need 1,200 MB"):
        workspace.change({"flakes": "50M"})
    play(workspace, 2)
    assert (workspace.active.scene.tick, workspace.active.scene.settings.flakes) == (2, 4000)


def test_a_key_steps_past_a_choice_that_is_refused():
    workspace, seen = workspace_for("snow", flakes=60_000), []
    for _ in range(4):
        workspace.cycle("draw")
        seen.append(workspace.toast.text)
    assert seen == ["Draw: sprites", "Draw: compute", "Draw: haze", "Draw: auto"]


def test_c_turns_classic_rules_on_and_off_from_any_rules():
    workspace, seen = workspace_for("snow", rules="rigid"), []
    for _ in range(3):
        workspace.cycle("rules", ("classic", "default"))
        seen.append(workspace.active.scene.settings.rules)
    assert seen == ["classic", "default", "classic"]


def test_a_scene_that_fails_to_draw_stops_with_the_place():
    class Blind(Counter):
        def draw(self, state, picture):
            picture.discs(state["missing"], 1, "#ffffff")

    tile = Workspace(Blind()).active
    tile.compose((0, 0, 10, 10), 1)
    assert "KeyError: 'missing' (test_workspace.py, line" in str(tile.playback.fault)


@pytest.mark.parametrize("size", [(1281, 721), (500, 901)])
@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_tiles_cover_the_window_once(size, count):
    covered = np.zeros(size, int)
    for left, bottom, width, height in split(size, count):
        covered[left : left + width, bottom : bottom + height] += 1
    assert (covered == 1).all()


@pytest.mark.parametrize("name", SCENES)
def test_no_scene_takes_a_key_of_the_windows(name):
    own = [*setting_keys(SCENES[name]), *viewer.create(name).keys]
    assert len({*own, *BY_KEY}) == len(own) + len(BY_KEY)


def test_two_scenes_of_one_family_run_side_by_side_and_are_both_driven():
    workspace = workspace_for("drive")
    workspace.duplicate()
    workspace.cycle("rules", ("classic", "default"))
    assert [tile.scene.settings.rules for tile in workspace.driven] == ["default", "classic"]
    workspace.close()
    workspace.close()
    assert [tile.scene.settings.rules for tile in workspace.shown] == ["default"]


def test_in_a_reopened_run_the_level_key_goes_on_to_the_next_level(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = workspace_for("park", level="back-in")
    workspace.save()
    workspace.open_file(next(tmp_path.iterdir()))
    workspace.cycle("level")
    assert workspace.active.scene.settings.level.name == "kerbside"


def test_a_run_is_saved_at_home_once_the_working_folder_is_gone(tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    monkeypatch.setenv("HOME", str(tmp_path))
    workspace = Workspace(Counter())
    gone.rmdir()
    workspace.save()
    assert [path.suffix for path in tmp_path.iterdir()] == [".toml"]


def test_four_tiles_make_a_square():
    assert {tile[2:] for tile in split((800, 600), 4)} == {(400, 300)}


@pytest.mark.parametrize(
    ("events", "seen"),
    [("+-+-+-......", "#_#_#_"), ("+.-+...", "#_##"), ("+.+..", "###"), ("+-.+-...", "#_#_")],
)
def test_a_scene_sees_each_press_of_a_key_however_few_its_ticks(events, seen):
    tile, ticks = Workspace(Counter()).active, ""
    for event in events:
        if event == ".":
            tile.tick()
            ticks += "#" if tile.playback.controls.held else "_"
        else:
            (tile.press if event == "+" else tile.held.discard)("action")
    assert ticks == seen
