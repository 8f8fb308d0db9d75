"""Pixels that are easy to get wrong: far away, very faint, not finite, or drawn from threads."""

import subprocess
import sys

import numpy as np
import pytest

import viewer
from tests.support.scenes import drawing
from viewer.scene.scene import simulation_of

PHOTO = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], "u1")
SHAPES = {
    "disc": lambda picture, at: picture.discs(at, 0.2, "#ffffff"),
    "box": lambda picture, at: picture.boxes(at, (0.5, 0.2), "#ffffff", angle=0.4),
    "path": lambda picture, at: picture.path(np.add(at, [(0, 0), (0.3, 0.5)]), "#ffffff"),
    "triangle": lambda p, at: p.triangles(np.add(at, [(0, 0), (0.5, 0), (0, 0.5)]), "#ffffff"),
    "chain": lambda p, at: p.chains(np.add(at, [(0, 0), (0.3, 0), (0.3, 0.4)]), 0.1, "#ffffff"),
    "image": lambda picture, at: picture.image(PHOTO, at, (0.5, 0.5)),
    "text": lambda picture, at: picture.text(np.add(at, 0.003), "far"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_on_a_survey_grid_has_the_pixels_that_it_has_at_the_origin(shape):
    def pixels(at):
        view = (at - 1, at - 1, at + 1, at + 1)
        scene = drawing(lambda picture: SHAPES[shape](picture, np.full(2, at)), view)
        return viewer.render(scene, size=(200, 200))

    assert pixels(0.0).max() > 200
    assert (pixels(6e6) == pixels(0.0)).all()


def test_an_included_picture_is_exact_far_away_too():
    scenery = viewer.Picture((-np.inf, -np.inf, np.inf, np.inf), 0)
    scenery.discs((6e6 + 0.25, 6e6), 0.2, "#ffffff")
    far = drawing(lambda picture: picture.include(scenery), (6e6 - 1, 6e6 - 1, 6e6 + 1, 6e6 + 1))
    near = drawing(lambda picture: picture.discs((0.25, 0), 0.2, "#ffffff"))
    assert (viewer.render(far, size=(99, 99)) == viewer.render(near, size=(99, 99))).all()


@pytest.mark.parametrize(("count", "opacity"), [(1000, 0.001), (100, 0.01), (20_000, 0.0001)])
@pytest.mark.parametrize("one_call", [True, False])
def test_faint_shapes_add_up(count, opacity, one_call):
    def paint(picture):
        picture.background("#000000")
        for centres in [np.zeros((count, 2))] if one_call else np.zeros((100, count // 100, 2)):
            picture.discs(centres, 0.5, (1, 1, 1, opacity))

    middle = viewer.render(drawing(paint), size=(9, 9))[4, 4]
    assert middle.tolist() == pytest.approx([255 * (1 - (1 - opacity) ** count)] * 3, abs=3)


def test_faint_shapes_that_lie_apart_need_no_more_bits():
    centres = np.column_stack([np.linspace(-1, 1, 500), np.zeros(500)])
    scene = drawing(lambda picture: picture.discs(centres, 0.002, (1, 1, 1, 0.01)))
    simulation = simulation_of(scene)
    assert not simulation.frame(simulation.camera((0, 0, 99, 99), 1)).is_faint


@pytest.mark.parametrize("hole", [np.nan, np.inf])
@pytest.mark.parametrize("method", ["path", "chains"])
def test_a_point_that_is_not_finite_leaves_a_gap(hole, method):
    points = np.column_stack([np.linspace(-0.8, 0.8, 5), [0, 0, hole, 0, 0]])
    style = ("#ffffff",) if method == "path" else (0.02, "#ffffff")
    pixels = viewer.render(drawing(lambda p: getattr(p, method)(points, *style)), size=(101, 101))
    lit = np.flatnonzero(pixels[..., 0].max(axis=0) > 128)
    assert set(range(11, 30)) | set(range(71, 90)) <= set(lit) <= {*range(9, 32), *range(69, 92)}


def test_nan_in_a_plot_is_a_gap_that_keeps_the_rest_in_place():
    def columns(values):
        pixels = viewer.render(drawing(lambda picture: picture.plot("", {"a": values}))) / 255
        return set(np.nonzero(pixels[..., 1] - pixels[..., 0] > 0.2)[1])

    whole, broken = columns([0, 1, 2, 3, 4]), columns([0, 1, np.nan, 3, 4])
    first, span = min(whole), max(whole) - min(whole)
    gap = np.array(sorted(whole - broken)) - first
    assert (gap.min(), gap.max()) == pytest.approx((span / 4, 3 * span / 4), abs=3)


def test_an_image_is_upright_and_turns_anticlockwise():
    def corners(angle):
        scene = drawing(lambda picture: picture.image(PHOTO, (0, 0), (2, 2), angle=angle))
        return viewer.render(scene, size=(40, 40))[2::35, 2::35]

    assert (corners(0) == PHOTO).all()
    assert (corners(np.pi / 2) == np.rot90(PHOTO)).all()


def test_chains_take_their_colours_from_a_ramp():
    joints = [[(-0.9, y), (0.9, y)] for y in (0.5, 0, -0.5)]
    ramp, values = ["#ff0000", "#00ff00", "#0000ff"], [[0], [0.5], [0.75]]
    scene = drawing(lambda picture: picture.chains(joints, 0.1, ramp, values=values))
    colours = viewer.render(scene, size=(40, 40))[10::10, 20]
    assert np.abs(colours - [(255, 0, 0), (0, 255, 0), (0, 127.5, 127.5)]).max() <= 1


THREADS_AND_FORKS = """
import os, viewer
from concurrent.futures import ThreadPoolExecutor
from tests.support.scenes import drawing

def red_of(red):
    scene = drawing(lambda picture: picture.discs((0, 0), 0.5, (red / 255, 0, 0)))
    return viewer.render(scene, size=(20 + red, 30))[15, 10 + red // 2, 0]

with ThreadPoolExecutor(4) as pool:
    assert list(pool.map(red_of, range(40))) == list(range(40))
assert red_of(99) == 99
if not os.fork():
    try:
        red_of(1)
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.parametrize("with_display", [True, False])
def test_threads_take_turns_and_a_forked_child_is_told_why_not(desktop, with_display):
    command = [sys.executable, "-c", THREADS_AND_FORKS]
    environment = desktop.environment if with_display else None
    assert "spawn" in subprocess.check_output(command, env=environment, text=True, timeout=200)
