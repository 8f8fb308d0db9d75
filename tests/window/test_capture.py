"""A film's life in the window, with no window."""

from tests.support.scenes import Counter
from viewer.base.errors import MachineError
from viewer.gl.surface import off_screen
from viewer.window.capture import Capture
from viewer.window.painter import Painter
from viewer.window.workspace.workspace import Workspace


def test_a_film_is_within_reach_during_a_frame_and_is_dropped_if_that_fails(tmp_path, monkeypatch):
    def fail():
        during.append(capture.film)
        raise MachineError("The frame could not be read.")

    monkeypatch.chdir(tmp_path)
    workspace, during = Workspace(Counter()), []
    capture = Capture(workspace)
    with off_screen((16, 16)) as surface:
        Painter(workspace, surface.renderer).draw(surface, timed=False)
        capture.toggle_film()
        capture.take(surface)
        film = capture.film
        film.admit(1)
        monkeypatch.setattr(type(surface), "read", lambda _: fail())
        capture.take(surface)
    assert (film.frames, during, capture.film) == (1, [film], None)
    assert "could not be read" in workspace.toast.text
    assert not list(tmp_path.iterdir())
