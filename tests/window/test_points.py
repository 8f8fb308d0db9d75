"""Point files in the real window."""

import numpy as np

from tests.support import point_files as files


def test_a_trajectory_is_scrubbed_by_frame_and_clicked_while_it_is_held(launch, tmp_path):
    text = "".join(files.dump_frame(n, "x y z", [0, n / 4], [0, 5], [0, 5]) for n in range(30))
    (tmp_path / "dump").write_text(text)
    window = launch("dump")
    assert window.ask("app.interface.shows_timeline(workspace.active)")
    window.point(20 + (800 - 40 - 166) * 11 / 29, 600 - 58)
    window.xdotool("click", 1)
    window.wait("scene.settings.frame == 12")
    window.keys("period")
    window.wait("scene.settings.frame == 13")
    window.point(400, 300)
    window.xdotool("click", 1)
    window.wait("scene.state()['picked'].tolist() == [[0, 0]]")
    window.keys("p")
    window.wait("scene.settings.frame is None and scene.state()['frame'] > 13")


def test_an_array_that_is_saved_over_is_shown_anew_with_no_timeline(launch, tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).random((50_000, 3)))
    window = launch("a.npy")
    window.keys("Tab")
    window.wait("app.interface.panel")
    assert not window.ask("app.interface.shows_timeline(workspace.active)")
    np.save(tmp_path / "a.npy", files.PLACES)
    window.wait("workspace.active.in_use('points') == 40")
    window.keys("Escape", "Escape")
    assert window.process.wait(60) == 0
