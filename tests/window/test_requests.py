"""What a scene asks of the window: the screen, keys, files and drafts."""

import pytest

from tests.support.scenes import Counter, run
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.scene import requests
from viewer.window.workspace.drafts import naming_new_drafts
from viewer.window.workspace.tile import Tile


class Asking(Counter):
    request = requests.Request()

    def advance(self, state, controls):
        self.answer = controls.ask("question", self.request)


@pytest.fixture
def tile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Tile(Playback.of(Recording(Asking), Archive()))


def ask(tile, request):
    tile.scene.request = request
    tile.tick()
    return tile.scene.answer


def save(text, replaces=""):
    return requests.Save("notes.txt", lambda _: text, replaces)


def test_the_screen_is_as_last_drawn(tile):
    tile.set_frame(tile.compose((0, 0, 800, 400), 2))
    assert ask(tile, requests.Screen()) == {"visible": [-2, -1, 2, 1], "point": 0.01}


def test_a_scene_gets_the_keys_that_it_asks_for_while_it_asks(tile):
    assert ask(tile, requests.Keys(("ESCAPE",))) is None
    assert [tile.requests.offer(key) for key in ("1", "ENTER", "ESCAPE")] == [False, False, True]
    assert tile.is_behind
    assert ask(tile, requests.Keys(text=True)) == ["ESCAPE"]
    assert tile.requests.offer("é")
    assert ask(tile, requests.Keys(text=True)) == ["é"]
    ask(tile, requests.Screen())
    assert not tile.requests.offer("1")


def test_a_press_and_its_release_each_hold_back_later_events_for_a_tick(tile):
    for act in (tile.press, tile.held.discard):
        act("press")
        assert tile.is_behind
        tile.tick()
        assert not tile.is_behind


def test_a_file_is_replaced_only_as_it_was_seen_and_a_strangers_is_kept(tile, tmp_path):
    (path := tmp_path / "notes.txt").write_text("theirs")
    refusal = ask(tile, save("ours"))
    assert (refusal["written"], path.read_text()) == (False, "theirs")
    first = ask(tile, save("ours", refusal["digest"]))
    assert (path.read_text(), (tmp_path / first["backup"]).read_text()) == ("ours", "theirs")
    second = ask(tile, save("again", first["digest"]))
    assert (path.read_text(), second["backup"]) == ("again", "")
    path.write_text("edited elsewhere")
    assert not ask(tile, save("lost", second["digest"]))["written"]
    assert "Choose a folder" in ask(tile, requests.Save("no/such.txt", str))["error"]


def test_neither_a_replay_nor_a_program_writes(tile, tmp_path, monkeypatch):
    monkeypatch.setattr(Asking, "request", save("text"))
    assert run(Asking(), 2).answer is None
    unanswered = Tile(Playback.of(Recording(Asking, ticks=2), Archive()))
    unanswered.tick()
    assert not list(tmp_path.iterdir())
    tile.tick()
    answer = tile.scene.answer
    (tmp_path / "notes.txt").unlink()
    tile.playback.seek(0)
    tile.tick()
    assert (tile.scene.answer, list(tmp_path.iterdir())) == (answer, [])


def test_a_draft_outlives_its_run_and_is_named_at_the_end(tile, capsys):
    with naming_new_drafts():
        name = ask(tile, requests.KeepDraft("", lambda _: "first"))["name"]
        assert ask(tile, requests.KeepDraft(name, lambda _: "second")) == {"name": name}
    assert name in capsys.readouterr().err
    later = Tile(Playback.of(Recording(Asking), Archive()))
    assert "error" in ask(later, requests.TakeDraft(name))
    taken = ask(later, requests.TakeDraft(ask(later, requests.FindDraft())["name"]))
    assert taken["text"] == "second"
    ask(later, requests.KeepDraft(taken["name"], None))
    assert ask(later, requests.FindDraft()) is None
