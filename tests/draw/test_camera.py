"""The camera: its rays, its moves, and how it is kept with a run."""

import math

import numpy as np
import pytest
from PIL import Image, ImageSequence

import viewer
from tests.support.scenes import Counter
from viewer.draw.camera import Camera
from viewer.draw.viewpoint import Viewpoint
from viewer.scene.scene import simulation_of

VIEWPORT = (0, 0, 400, 300)


@pytest.mark.parametrize(
    ("yaw", "pitch", "toward"), [(0, 0, (0, 0, 1)), (90, 0, (1, 0, 0)), (0, 90, (0, 1, 0))]
)
def test_the_eye_is_where_yaw_and_pitch_put_it(yaw, pitch, toward):
    orbit = viewer.Orbit((1, 2, 3), 2, yaw=1, pitch=0.3)
    camera = Camera(orbit, VIEWPORT, viewpoint=Viewpoint(yaw=yaw, pitch=pitch))
    origin, direction = camera.ray_through((1, 2))
    assert origin == pytest.approx(np.multiply(toward, 2 / math.sin(0.25)) + orbit.centre)
    assert direction == pytest.approx(np.negative(toward))


def test_the_field_of_view_spans_the_shorter_side():
    camera = Camera(viewer.Orbit((0, 0, 0), 1, field_of_view=0.8), VIEWPORT)
    assert camera.ray_through(camera.to_world((200, 300)))[1] == pytest.approx(
        (0, math.sin(0.4), -math.cos(0.4))
    )


def test_a_step_that_is_given_a_pointer_gets_its_ray():
    class Aimed(Counter):
        def view(self, state):
            return viewer.Orbit((0, 0, 0), 1, yaw=math.pi / 2, field_of_view=0)

        def advance(self, state, controls):
            state["ray"] = controls.ray

    scene = Aimed()
    scene.step(viewer.Controls(pointer=(0.5, 0.25)))
    assert scene.state()["ray"] == pytest.approx(np.array([(2, 0.25, -0.5), (-1, 0, 0)]))


@pytest.mark.parametrize("view", [(-3, 1, 5, 4), viewer.Orbit((1, 2, 3), 2, yaw=1, pitch=0.3)])
def test_zooming_keeps_still_what_is_under_the_pointer(view):
    def under_pointer(camera):
        centre, axes, _ = camera.projection
        return centre + np.subtract(camera.to_world((310, 40)), centre[:2]) @ axes[:2]

    before = Camera(view, VIEWPORT)
    after = Camera(view, VIEWPORT, viewpoint=before.zoomed((310, 40), 3))
    assert after.pixel == pytest.approx(before.pixel / 3)
    assert under_pointer(after) == pytest.approx(under_pointer(before))


@pytest.mark.parametrize(
    ("text", "words"),
    [("yaw", "yaw=30"), ("pitch=100", "90"), ("zom=2", "zoom"), ("zoom=nan", "zoom")],
)
def test_a_bad_camera_is_refused(kinetoscope, text, words):
    status, _, err = kinetoscope("render", "snow", "--camera", text, "-o", "a.png")
    assert (status, words in err) == (2, True)


def test_the_flag_and_the_file_give_one_picture(kinetoscope, tmp_path):
    (tmp_path / "run.toml").write_text('format = 2\nscene = "snow"\n[camera]\nyaw = 70\nzoom = 2\n')
    pictures = []
    for source in (["run.toml"], ["snow", "--camera", "yaw=70, zoom=2"], ["snow"]):
        options = ("--ticks", 2, "--size", "160x90", "-o", "a.png")
        assert kinetoscope("render", *source, *options).status == 0
        pictures.append(np.array(Image.open("a.png")))
    assert np.array_equal(pictures[0], pictures[1])
    assert not np.array_equal(pictures[0], pictures[2])


@pytest.mark.parametrize("name", ["a.webp", "a.gif"])
def test_a_turntable_goes_once_round_in_even_steps(tmp_path, name):
    class Moon(Counter):
        def view(self, state):
            return viewer.Orbit((0, 0, 0), 1, field_of_view=0)

        def draw(self, state, picture):
            picture.background("#000000")
            picture.particles([(0.5, 0, 0.5)], 0.3, "#ffffff", look="solid")

    viewer.film(Moon(), tmp_path / name, ticks=0, size=(100, 100), turntable=0.4)
    with Image.open(tmp_path / name) as film:
        assert film.info["loop"] == 0
        frames = [np.array(each.convert("L")) > 90 for each in ImageSequence.Iterator(film)]
    angles = np.arange(10) * 2 * np.pi / 10
    expected = 49.5 + 25 * (np.cos(angles) - np.sin(angles))
    assert [np.nonzero(each)[1].mean() for each in frames] == pytest.approx(expected, abs=1)


def test_a_transparent_picture_laid_on_the_background_is_the_usual_one(kinetoscope):
    pictures = []
    for flags in (["--transparent"], []):
        kinetoscope("render", "snow", "--ticks", 9, "--size", "160x90", "-o", "a.png", *flags)
        pictures.append(np.array(Image.open("a.png"), float))
    clear, usual = pictures
    alpha = clear[..., 3:] / 255
    assert (alpha[0, 0], alpha.max() > 0.5) == (0, True)
    error = np.abs(clear[..., :3] * alpha + usual[0, 0] * (1 - alpha) - usual)
    assert error.mean() < 0.3
    assert error.max() < 6  # each layer is rounded to eight bits, in both pictures


def test_a_drag_orbits_and_presses_nothing_and_the_camera_is_saved(launch, tmp_path):
    window = launch("snow", "--set", "flakes=100")
    window.point(400, 300)
    window.xdotool("mousedown", 1)
    window.point(300, 350)
    window.wait("simulation_of(scene).viewpoint.yaw == 30")
    window.xdotool("mouseup", 1, "click", 4)
    window.wait("simulation_of(scene).viewpoint.zoom > 1")
    window.keys("ctrl+s")
    window.wait("workspace.toast and 'toml' in workspace.toast.text")
    window.keys("Home")
    window.wait("not simulation_of(scene).viewpoint.table()")

    (path,) = tmp_path.glob("*.toml")
    loaded = viewer.load(path)
    viewpoint = simulation_of(loaded).viewpoint
    assert (viewpoint.yaw, viewpoint.pitch, viewpoint.zoom > 1) == (30, 15, True)
    assert "press" not in path.read_text()
