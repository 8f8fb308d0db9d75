"""Saving from a real window, and showing a user's own scene in one."""

import signal

import av
import numpy as np
import pytest
from PIL import Image

from tests.support.desktop import PATIENCE
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.scenes.catalogue import open_source


def test_a_saved_run_replays_exactly_and_can_be_taken_over(launch, tmp_path):
    window = launch("drive")
    window.xdotool("keydown", "w", "keydown", "Left")
    window.wait("workspace.active.playback.controls and simulation_of(scene).state['speed'] > 1")
    window.xdotool("keyup", "w", "keyup", "Left")
    window.keys("g", "p", "ctrl+s")
    window.wait("workspace.toast and 'Saved' in workspace.toast.text")
    tick, axles = window.ask("scene.tick, simulation_of(scene).state['axles']")
    assert "down" not in window.ask("sorted(workspace.active._inputs.down)")  # S did not drive

    (path,) = tmp_path.glob("kinetoscope-drive-*.toml")
    replay = Playback.of(open_source(str(path)), Archive())
    replay.seek(tick)
    replay.catch_up()
    assert replay.scene.state()["axles"].tolist() == axles

    path.write_text(path.read_text().replace(f"ticks = {tick}", "ticks = 100000"))
    (broken := tmp_path / "broken.toml").write_text("scene = 'drive'\nformat = 9")
    for dropped, said in ((broken, "newer"), (path, "Playing")):
        window.ask(f"app.host.events.append(host.Drop([{str(dropped)!r}]))")
        window.wait(f"{said!r} in workspace.toast.text")
    window.wait("workspace.active.playback.replaying and scene.tick > 0")
    window.keys("Down")
    window.wait("not workspace.active.playback.replaying")


def test_screenshots_and_films_never_overwrite(launch, tmp_path):
    window = launch("drag", size="401x301")
    window.keys("F12")
    window.wait_frames(4)
    twice = "[host.Key('F12')] * 2"  # between two frames
    window.ask(f"later(lambda: app.host.events.extend({twice}))")
    window.wait_frames(6)
    pictures = [np.asarray(Image.open(path)) for path in tmp_path.glob("*.png")]
    assert [picture.shape for picture in pictures] == [(301, 401, 3)] * 3
    assert pictures[0].max() > 200

    window.keys("p", "F9")
    window.wait("workspace.paused and app.capture.film")
    first = window.ask("scene.tick")
    window.keys("p")
    window.wait(f"scene.tick > {first + 40}")
    window.keys("p")
    window.wait("workspace.paused")
    ticks = window.ask("scene.tick") - first
    window.keys("Escape")  # quitting finishes the film
    assert window.ends_cleanly()
    (path,) = tmp_path.glob("*.mp4")
    with av.open(path) as film:
        assert film.streams.video[0].average_rate == 30
        assert abs(len(list(film.decode())) - ticks / 2) <= 2


@pytest.mark.parametrize(("ending", "status"), [("SIGHUP", -1), ("SIGTERM", 130), ("display", 1)])
def test_a_film_can_be_played_however_the_window_is_ended(launch, tmp_path, ending, status):
    window = launch("drag", size="160x120")
    window.keys("F9")
    window.wait("app.capture.film and app.capture.film.frames >= 5")
    if ending == "display":
        window.xdotool("windowkill", window.id)  # the server drops the connection
    else:
        window.process.send_signal(signal.Signals[ending])
    assert window.process.wait(PATIENCE) == status
    (path,) = tmp_path.iterdir()
    with av.open(path) as film:
        assert len(list(film.decode())) >= 5


OWN_SCENE = """
import numpy as np, viewer

class Fragile(viewer.Scene):
    class Settings:
        divisor: float = viewer.setting(1.0)
    def start(self):
        return {"x": np.zeros(2)}
    def advance(self, state, controls):
        state["x"] += 0.001 / self.settings.divisor
    def draw(self, state, picture):
        picture.discs(state["x"], 0.5, "#ff8000")

scene = Fragile()
before = viewer.render(scene)
viewer.show(scene, size=(800, 600))
assert scene.tick > 0 and before[360, 640].tolist() == [255, 128, 0]
assert (viewer.render(Fragile()) == before).all()
"""


def test_a_users_scene_gets_the_panel_survives_raising_and_can_be_rendered_around(launch, tmp_path):
    (program := tmp_path / "own.py").write_text(OWN_SCENE)
    window = launch("python", program)
    assert window.title == "fragile - Kinetoscope"
    window.keys("Tab")
    window.enter("divisor", "0")
    window.wait("'ZeroDivisionError' in str(workspace.active.playback.fault)")
    window.enter("divisor", "2")
    window.wait("scene.settings.divisor == 2")
    window.click("Restart")
    window.wait("workspace.active.playback.fault is None and scene.tick > 3")
    window.keys("Escape", "Escape")
    assert window.ends_cleanly()
