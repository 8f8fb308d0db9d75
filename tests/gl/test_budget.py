"""The guard on what a frame may cost, and the painter that applies it."""

import gc
from dataclasses import replace

import moderngl
import numpy as np
import pytest

import viewer
from tests.support.scenes import Counter, drawing
from viewer.draw.camera import Camera
from viewer.draw.frame import freeze
from viewer.draw.picture import Picture, contents_of
from viewer.draw.sampling import thinned
from viewer.draw.viewpoint import Viewpoint
from viewer.gl.budget import LONGEST_FRAME, Fitted, Governor
from viewer.gl.costs import Costs
from viewer.gl.estimates import weigh
from viewer.gl.passes import shapes
from viewer.gl.surface import off_screen
from viewer.scene.scene import simulation_of
from viewer.scenes.catalogue import SCENES
from viewer.window.painter import Painter
from viewer.window.ui import hud
from viewer.window.workspace.workspace import Workspace

SCREEN = (0, 0, 1280, 720)
POINTS = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))


def frame_of(draw, zoom=1.0, viewport=SCREEN):
    camera = Camera((-1, -1, 1, 1), viewport, viewpoint=Viewpoint(zoom=zoom))
    draw(picture := camera.blank_picture())
    return freeze(picture, camera)


def fit(frame, tiles=1):
    return Governor(Costs(software=True)).fit(frame, tiles)


def alternating(picture):
    for number in range(3000):
        picture.particles(POINTS[:1], 0.01, "#ffffff", look=("soft", "glow")[number % 2])


HEAVY = {
    "sprites": lambda picture: picture.particles(POINTS, 0.5, "#ffffff", draw="sprites"),
    "discs": lambda picture: picture.discs(POINTS, 0.5, "#ffffff"),
    "chains": lambda picture: picture.chains(POINTS.reshape(-1, 4, 2), 0.1, "#ffffff"),
    "one chain": lambda picture: picture.chains(POINTS, 0.1, "#ffffff"),
    "triangles": lambda picture: picture.triangles(POINTS[2:].reshape(-1, 3, 2), "#ffffff"),
    "text": lambda picture: [picture.text(point, "a") for point in POINTS[:6000]],
    "layers": alternating,
    "image": lambda picture: picture.image(np.zeros((8000, 8000, 3), "u1"), (0, 0), (1, 1)),
}


@pytest.mark.parametrize("kind", HEAVY)
def test_whatever_is_too_slow_is_thinned_until_it_fits_and_still_draws(kind):
    fitted = fit(frame_of(HEAVY[kind]))
    assert 0 < fitted.share <= 0.5
    assert fitted.seconds <= LONGEST_FRAME
    assert fit(fitted.frame).share >= 0.5  # the estimate of what is left agrees
    assert fitted.frame.layers or fitted.frame.labels


@pytest.mark.parametrize("name", SCENES)
def test_no_scene_loses_anything_at_its_defaults(name):
    scene = viewer.create(name)
    simulation = simulation_of(scene)
    frame = simulation.frame(simulation.camera(SCREEN, 1))
    assert fit(frame).frame is frame


def test_the_estimate_is_the_area_in_view():
    def seconds(centre, radius):
        frame = frame_of(lambda picture: picture.discs([centre] * 100, radius, "#ffffff"))
        return weigh(frame.layers[0], frame.camera, Costs(software=True)).seconds

    unseen, whole = seconds((9, 9), 0.5), seconds((0, 0), 50)
    share = (seconds((0, 0), 0.5) - unseen) / (whole - unseen)
    assert share == pytest.approx(362**2 / (1280 * 720))


def test_zooming_in_brings_the_guard_and_tiles_share_the_time():
    def draw(picture):
        picture.discs(POINTS / 100, 0.01, "#ffffff")

    assert fit(frame_of(draw)).share == 1
    near = frame_of(draw, zoom=100)
    assert fit(near, tiles=4).share < fit(near).share / 3 < 0.01


def test_light_layers_stay_whole_beside_a_heavy_one():
    def draw(picture):
        picture.discs(POINTS[:50], 0.01, "#ffffff")
        HEAVY["sprites"](picture)

    frame = frame_of(draw)
    assert fit(frame).frame.layers[0] is frame.layers[0]


def test_a_thinned_cloud_is_as_bright_as_the_whole():
    def draw(picture):
        picture.particles(POINTS, 0.4, "#ffffff", opacity=0.003, draw="sprites")

    whole = frame_of(draw, viewport=(0, 0, 32, 32))
    part = replace(whole, layers=(thinned(whole.layers[0], 9),))
    with off_screen((32, 32)) as surface:
        levels = []
        for frame in (whole, part):
            surface.renderer.draw(frame, surface.framebuffer)
            levels.append(surface.read().mean())
    assert levels[1] == pytest.approx(levels[0], rel=0.05)
    assert levels[0] > 60


@pytest.mark.parametrize("slowness", [0.3, 1, 8, 40])
def test_it_settles_on_a_machine_that_is_not_as_estimated(slowness):
    governor, frame, shares = Governor(Costs(software=True)), frame_of(HEAVY["discs"]), []
    for _ in range(12):
        fitted = governor.fit(frame)
        governor.learn(fitted.seconds, slowness * fitted.seconds, was_thinned=True)
        shares.append(fitted.share)
    assert LONGEST_FRAME / 2 <= slowness * fitted.seconds <= 2 * LONGEST_FRAME
    assert len(set(shares[-5:])) == 1


def test_one_slow_frame_changes_nothing():
    governor = Governor(Costs(software=True))
    for measured in (0.01, 1.5, 0.01):
        governor.learn(0.005, measured, was_thinned=False)
    assert governor.allowance == LONGEST_FRAME


def test_the_cards_timer_corrects_the_cost_of_sprites():
    governor = Governor(costs := Costs(software=False))
    frame = frame_of(HEAVY["sprites"])
    usual = governor.fit(frame).seconds
    for number in range(30):
        governor.learn_from_card(governor.fit(frame), usual / 4 if number % 7 else 1.0)
    assert costs.slowness == pytest.approx(0.25)
    for _ in range(30):  # a frame that is mostly something else says nothing of sprites
        governor.learn_from_card(Fitted(frame, 1.0, 0.1, 0.01), 0.1)
    assert costs.slowness == pytest.approx(0.25)


def test_the_painter_reads_the_cards_timer(monkeypatch):
    workspace = Workspace(
        drawing(lambda p: p.particles(POINTS[:9], 0.1, "#ffffff", draw="sprites"))
    )
    with off_screen((16, 16)) as surface:
        monkeypatch.setattr(surface.renderer, "costs", Costs(software=False))
        painter, readings = Painter(workspace, surface.renderer), []
        painter.governor.learn_from_card = lambda fitted, seconds: readings.append(seconds)
        for _ in range(3):
            workspace.step_forward()
            painter.draw(surface, timed=True)
    assert len(readings) == 2 and min(readings) > 0


def test_the_window_draws_less_and_says_so_and_render_does_not():
    rows, columns = np.divmod(np.arange(3000), 60)

    def paint(picture):
        for half in range(2):
            picture.discs(np.full((150_000, 2), -99), 0.8, "#ffffff")
            picture.discs(np.column_stack([columns, rows])[half::2], 0.8, "#ffffff")

    workspace = Workspace(scene := drawing(paint, (0, 0, 59, 49)))
    with off_screen((59, 49)) as surface:
        Painter(workspace, surface.renderer).draw(surface, timed=False)
    hud.draw_tile(screen := Picture((0, 0, 900, 600), 1), workspace, workspace.active, None)
    said = [label.text for label in contents_of(screen).labels]
    assert "Too slow to draw it all: showing 1 in 2" in said
    assert viewer.render(scene, size=(59, 49)).min() > 200


def test_closing_a_tile_frees_its_buffers():
    def bytes_held_after_drawing():
        painter.draw(surface, timed=False)
        gc.collect()
        buffers = [each for each in gc.get_objects() if type(each) is moderngl.Buffer]
        return sum(each.size for each in buffers if each.ctx is surface.renderer.context)

    workspace = Workspace(drawing(lambda picture: picture.discs(POINTS, 0.01, "#ffffff"), SCREEN))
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

    composed, uploads, refill = [], [], shapes.refill
    monkeypatch.setattr(shapes, "refill", lambda *given: uploads.append(refill(*given)))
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
