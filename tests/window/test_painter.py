"""The painter: what it composes, what it uploads, and what it says."""

import gc
from dataclasses import replace

import moderngl
import numpy as np
import pytest

import viewer
from tests.support.scenes import Counter, drawing
from viewer.draw.picture import Picture, contents_of
from viewer.gl.passes.shapes import ShapePass
from viewer.gl.surface import off_screen
from viewer.window.painter import Painter
from viewer.window.ui import hud
from viewer.window.workspace.workspace import Workspace

POINTS = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))


def test_the_window_draws_less_and_says_so_and_render_does_not(monkeypatch):
    rows, columns = np.divmod(np.arange(3000), 60)

    def paint(picture):
        for half in range(2):
            picture.discs(np.full((150_000, 2), -99), 0.8, "#ffffff")
            picture.discs(np.column_stack([columns, rows])[half::2], 0.8, "#ffffff")

    workspace = Workspace(scene := drawing(paint, (0, 0, 59, 49)))
    with off_screen((59, 49)) as surface:
        monkeypatch.setattr(surface.renderer.costs, "rates", {"shape": 7e-7, "shape pixel": 1e-9})
        monkeypatch.setattr(surface.renderer.budget, "allowance", 0.15)
        Painter(workspace, surface.renderer).draw(surface, timed=False)
    hud.draw_tile(screen := Picture((0, 0, 900, 600), 1), workspace, workspace.active, None)
    said = [label.text for label in contents_of(screen).labels]
    assert "Too slow to draw it all: showing 1 in 2" in said
    assert viewer.render(scene, size=(59, 49)).min() > 200


def test_a_paused_state_is_not_sent_again_as_the_camera_moves_and_a_stepped_one_is():
    workspace = Workspace(viewer.create("galaxy", stars=4000, draw="sprites"))
    workspace.toggle_pause()
    with off_screen((64, 64)) as surface:
        painter, device, sent = Painter(workspace, surface.renderer), surface.renderer.device, []
        for act in (lambda: None, lambda: workspace.active.pan_by(9, 0), workspace.step_forward):
            before = device.uploaded_bytes
            act()
            painter.draw(surface, timed=False)
            sent.append(device.uploaded_bytes - before)
    assert sent == [16 * 4000, 0, 16 * 4000]


def test_a_method_that_the_driver_lacks_is_refused_and_the_scene_plays_on(monkeypatch):
    workspace = Workspace(viewer.create("snow", draw="compute"))
    with off_screen((64, 64)) as surface:
        lacking = replace(surface.renderer.device.capabilities, compute=False)
        monkeypatch.setattr(surface.renderer.budget, "_capabilities", lacking)
        Painter(workspace, surface.renderer).draw(surface, timed=False)
    assert "needs OpenGL 4.3" in workspace.toast.text
    assert (workspace.active.playback.fault, workspace.active.method) == (None, "sprites")


def test_closing_a_tile_frees_its_buffers():
    def bytes_held_after_drawing():
        painter.draw(surface, timed=False)
        gc.collect()
        buffers = [each for each in gc.get_objects() if type(each) is moderngl.Buffer]
        return sum(each.size for each in buffers if each.ctx is surface.renderer.context)

    workspace = Workspace(drawing(lambda picture: picture.discs(POINTS, 0.01, "#ffffff")))
    with off_screen((16, 16)) as surface:
        painter = Painter(workspace, surface.renderer)
        alone = bytes_held_after_drawing()
        workspace.duplicate()
        assert bytes_held_after_drawing() >= alone + 8 * len(POINTS)
        workspace.close()
        assert bytes_held_after_drawing() == alone


@pytest.mark.parametrize("refresh_rate", [75, 120, 144])
def test_a_fast_display_composes_and_uploads_each_tick_once(refresh_rate, monkeypatch):
    class Moving(Counter):
        def draw(self, state, picture):
            composed.append(self.tick)
            picture.discs((0, 0), 0.5, "#ffffff")

    composed, uploads, upload = [], [], ShapePass.upload
    monkeypatch.setattr(ShapePass, "upload", lambda *given: uploads.append(upload(*given)))
    workspace = Workspace(Moving())
    with off_screen((16, 16)) as surface:
        painter = Painter(workspace, surface.renderer)
        painter.draw(surface, timed=False)
        for _ in range(refresh_rate):
            workspace.advance(1 / refresh_rate)
            painter.draw(surface, timed=False)
        assert surface.read()[8, 8].tolist() == [255] * 3
        assert (composed, len(uploads)) == ([*range(61)], 61)

        workspace.toggle_pause()
        for act in (lambda: workspace.change({"gain": 2}), lambda: workspace.active.pan_by(1, 0)):
            act()
            for _ in range(3):
                painter.draw(surface, timed=False)
    assert composed[60:] == [60, 60, 60]
