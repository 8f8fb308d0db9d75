"""The search for this machine's limit, on machines that are formulas."""

import pytest

import viewer
from tests.support.scenes import Counter
from viewer.base.errors import MachineError
from viewer.draw.picture import contents_of
from viewer.stress.machine import Load
from viewer.window.ui.capacity_card import draw_search, words_for
from viewer.window.workspace.workspace import Workspace


class Swarm(Counter):
    class Settings:
        size: int = viewer.setting(4000, low=1, high=50_000_000)

    count_setting, room = "size", 10**9

    def adapt(self, state, previous):
        if self.settings.size > self.room:
            raise MachineError("No memory.")


def search_on(seconds_for, room=10**9, frames=2000):
    workspace = Workspace(scene := Swarm())
    scene.room = room
    workspace.toggle_search()
    for _ in range(frames):
        while workspace.active.jobs:
            workspace.wait_for(workspace.active)
        workspace.search.add_frame(seconds_for(scene.settings.size))
    return workspace, scene


@pytest.mark.parametrize("limit", [30, 3000, 77_000, 12_000_000])
def test_it_settles_just_under_the_limit(limit):
    workspace, scene = search_on(lambda count: 0.004 + (1 / 60 - 0.004) * count / limit)
    assert limit / 1.06 <= scene.settings.size <= limit
    assert words_for(workspace.search)[:2] == (
        "At 60 fps this machine holds",
        f"{scene.settings.size:,} size",
    )


def test_the_answer_keeps_the_method_by_which_it_was_found():
    workspace = Workspace(scene := Swarm())
    scene.room, workspace.active.method = 10**9, "haze"
    workspace.toggle_search()
    while workspace.is_searching:
        workspace.wait_for(workspace.active)
        workspace.search.add_frame(scene.settings.size * 1e-6)
    workspace.active.method = "sprites"
    assert words_for(workspace.search)[0] == "At 60 fps, with draw=haze, this machine holds"


def test_it_climbs_over_slow_sprites_to_quick_haze():
    _, scene = search_on(lambda count: 0.04 if 1000 < count < 50_000 else 0.005 + count * 1e-8)
    assert scene.settings.size == pytest.approx(1_166_000, rel=0.06)


def test_it_says_when_room_and_not_speed_is_the_limit():
    for room, most in ((10**9, 50_000_000), (100_000, 100_000)):
        workspace, scene = search_on(lambda count: 0.001, room)
        assert most / 1.06 <= scene.settings.size <= most
        assert "no room for more" in words_for(workspace.search)[2]


def test_where_nothing_holds_it_gives_the_best_rate_and_puts_the_count_back():
    workspace, scene = search_on(lambda count: 0.025 + count * 1e-6)
    assert words_for(workspace.search)[:2] == ("No count holds 60 fps", "40 fps at best")
    assert scene.settings.size == 4000


@pytest.mark.parametrize("load", [0.1, 0.5])
def test_it_says_when_the_machine_was_busy(load, monkeypatch):
    monkeypatch.setattr(Load, "of_others", lambda _: load)
    workspace, _ = search_on(lambda count: count * 1e-6)
    draw_search(card := viewer.Picture((0, 0, 800, 600), 1), workspace.search, 0)
    words = " ".join(label.text for label in contents_of(card).labels)
    assert ("other programs took 50% of the processor" in words) == (load == 0.5)


def test_giving_up_puts_the_count_back():
    workspace, scene = search_on(lambda count: 0.001, frames=45)
    assert scene.settings.size > 4000
    workspace.toggle_search()
    workspace.wait_for(workspace.active)
    assert (scene.settings.size, workspace.search) == (4000, None)
