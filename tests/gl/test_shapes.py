"""Pixels against geometry."""

import numpy as np
import pytest

import viewer
from viewer.draw.camera import Camera
from viewer.draw.viewpoint import Viewpoint

X, Y = np.meshgrid(np.arange(200) + 0.5, np.arange(100)[::-1] + 0.5)


def ink(paint, size=(200, 100)):
    """How white each pixel is, in a world of 200 by 100 painted on black."""

    class Canvas(viewer.Scene):
        def start(self):
            return {}

        def view(self, state):
            return 0, 0, 200, 100

        def draw(self, state, picture):
            picture.background("#000000")
            paint(picture)

    return viewer.render(Canvas(), size=size)[..., 0] / 255


def test_a_segment_covers_the_pixels_within_its_radius():
    start, end, radius = np.array([30, 20]), np.array([150, 70]), 9
    pixels = ink(lambda picture: picture.segments(start, end, radius, "#ffffff"))
    offsets, along = np.stack([X, Y], axis=-1) - start, end - start
    shares = np.clip(offsets @ along / (along @ along), 0, 1)
    distances = np.linalg.norm(offsets - shares[..., None] * along, axis=-1)
    assert (pixels[distances < radius - 0.51] == 1).all()
    assert (pixels[distances > radius + 0.51] == 0).all()
    assert pixels.sum() == pytest.approx(2 * radius * 130 + np.pi * radius**2, rel=0.002)


def test_a_box_has_its_area_centre_and_angle():
    pixels = ink(lambda picture: picture.boxes((90, 45), (80, 20), "#ffffff", angle=0.5))
    centre = [np.average(axis, weights=pixels) for axis in (X, Y)]
    _, axes = np.linalg.eigh(np.cov(X.ravel(), Y.ravel(), aweights=pixels.ravel()))
    assert pixels.sum() == pytest.approx(1600, rel=0.002)
    assert centre == pytest.approx([90, 45], abs=0.02)
    assert np.arctan(axes[1, 1] / axes[0, 1]) == pytest.approx(0.5, abs=0.002)


def test_later_shapes_blend_over_earlier_ones():
    def paint(picture):
        picture.discs((100, 50), 30, (1, 1, 1))
        picture.discs((100, 50), 10, (0, 0, 0, 0.25))

    assert ink(paint)[50, [60, 80, 100]] == pytest.approx([0, 1, 0.75], abs=0.004)


def test_a_translucent_path_neither_gaps_nor_doubles_at_its_joints():
    points = np.column_stack([np.linspace(10, 190, 23), np.full(23, 50)])
    pixels = ink(lambda picture: picture.path(points, (1, 1, 1, 0.5), width=8))
    assert pixels[50, 11:189] == pytest.approx(0.5, abs=0.004)


def test_the_view_is_centred_and_never_stretched():
    pixels = ink(lambda picture: picture.discs((100, 50), 40, "#ffffff"), size=(101, 301))
    rows, columns = np.nonzero(pixels > 0.5)
    assert (rows.mean(), columns.mean()) == pytest.approx((150, 50), abs=0.01)
    assert np.ptp(rows) == np.ptp(columns) == 40


@pytest.mark.parametrize(("align", "edge"), [("left", np.min), ("right", np.max)])
def test_text_is_set_against_its_position(align, edge):
    pixels = ink(lambda picture: picture.text((100, 50), "HIH", size=30, align=align))
    assert edge(X[pixels > 0.5]) == pytest.approx(100, abs=4)
    assert Y[pixels > 0.5].mean() == pytest.approx(50, abs=1.5)


def test_the_pointer_maps_through_zoom_and_pan():
    camera = Camera((0, 0, 10, 10), (100, 50, 400, 200), viewpoint=Viewpoint(zoom=2, x=1, y=-1))
    assert camera.to_world((300, 150)) == pytest.approx((6, 4))
    assert camera.to_world((340, 230)) == pytest.approx((7, 6))
