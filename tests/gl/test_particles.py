"""Particles against a pinhole camera that is worked out here, for every look and every method."""

import math
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.gl.pictures import (
    CENTRE,
    FIELD,
    METHODS,
    PITCH,
    RADIUS,
    SIZE,
    TURNED,
    WIDTH,
    YAW,
    ball,
    every_method,
    middle_of,
    pinhole,
    scene_of,
    shot,
)
from tests.support.scenes import drawing

FLAT, FAR = (-1, -1, 1, 1), viewer.Orbit((50, 50, 50), 1)

every_look = pytest.mark.parametrize("look", ["soft", "glow", "solid", "flake"])


def shrunk(pixels):
    return np.asarray(Image.fromarray(pixels.astype("u1")).reduce(8), float)


@every_look
@every_method
@pytest.mark.parametrize("field", [FIELD, 0])
def test_each_particle_lands_where_a_pinhole_puts_it_in_its_own_colour(look, draw, field):
    points = CENTRE + np.array([(1.1, 0.3, -0.6), (-0.9, 1.0, 0.8), (0.2, -1.3, 0.4)])
    view = viewer.Orbit(CENTRE, RADIUS, yaw=YAW, pitch=PITCH, field_of_view=field)
    for size in (0.02, 0.2):
        pixels = shot(points, size, np.eye(3), look=look, draw=draw, view=view)
        for channel, place in enumerate(np.transpose(pinhole(points, field)[:2])):
            assert middle_of(pixels[..., channel]) == pytest.approx(place, abs=0.75)


@every_method
@pytest.mark.parametrize("offset", [(0, 0, 0), (0.9, -0.5, 1.1), (-0.9, 0.5, -1.1)])
def test_size_is_a_diameter_in_the_world(draw, offset):
    point = np.add([CENTRE], offset)
    area = (shot(point, 0.4, "#ffffff", look="solid", draw=draw, view=TURNED)[..., 0] > 0).sum()
    assert area == pytest.approx(math.pi * (0.2 * pinhole(point)[2][0]) ** 2, rel=0.02)


@every_method
def test_the_nearest_solid_particle_hides_the_rest_in_either_order(draw):
    points, colours = np.array([(0, 0, 0.5), (0, 0, -0.5)]), np.eye(3)[:2]
    for order in (slice(None), slice(None, None, -1)):
        pixels = shot(points[order], 0.3, colours[order], look="solid", draw=draw)
        assert pixels[160, 240].tolist() == [255, 0, 0]


@every_method
def test_glow_adds_up_and_soft_mixes(draw):
    def middle(look):
        return shot(np.zeros((2, 3)), 0.3, np.eye(3)[:2], look=look, draw=draw)[160, 240]

    assert middle("glow") == pytest.approx([250, 250, 0], abs=4)
    assert middle("soft") == pytest.approx([127, 127, 0], abs=2)


@every_method
def test_particles_too_faint_for_eight_bits_still_count(draw):
    pixels = shot(np.zeros((1000, 3)), 0.3, "#ffffff", opacity=0.001, draw=draw)
    assert pixels[160, 240, 0] == pytest.approx(255 * (1 - 0.999**1000), abs=3)


@every_look
@pytest.mark.parametrize("blur", [0, 1])
def test_every_method_gives_the_picture_that_sprites_give(look, blur):
    points, random = ball(60_000), np.random.default_rng(1)
    view = viewer.Orbit((0, 0, 0), 1, yaw=0.4, blur=blur)
    sizes, opacities = random.uniform(0.004, 0.02, 60_000), random.uniform(0.1, 0.6, 60_000)
    style = (["#ff4020", "#40ff80", "#4060ff"], points[:, 0] + 0.5, opacities, look)
    pictures = {draw: shot(points, sizes, *style, draw, view=view) for draw in METHODS}
    differences = np.abs(pictures.get("compute", pictures["sprites"]) - pictures["sprites"])
    assert np.percentile(differences, 99.8) <= 2  # at full resolution
    sprites, haze = shrunk(pictures["sprites"]), shrunk(pictures["haze"])
    assert sprites.mean() > 10
    assert np.abs(sprites - haze).max() < 14
    assert haze.mean(axis=(0, 1)) == pytest.approx(sprites.mean(axis=(0, 1)), rel=0.03)


@every_method
@pytest.mark.parametrize(("value", "colour"), [(-1, (255, 0, 0)), (0.75, (0, 128, 128))])
def test_a_value_picks_its_place_on_the_ramp(draw, value, colour):
    pixels = shot([(0, 0)], 0.5, np.eye(3), [value], look="solid", draw=draw)
    assert pixels[160, 240] == pytest.approx(colour, abs=2)


@every_method
def test_blur_spreads_what_is_out_of_focus_and_keeps_its_light(draw):
    def light_and_spread(z):
        view = viewer.Orbit((0, 0, 0), 1, field_of_view=0, focus=0.8, blur=2)
        points = np.tile((0, 0, z), (400, 1))
        pixels = shot(points, 0.02, "#ffffff", opacity=0.01, draw=draw, view=view)
        depth = -np.log1p(-pixels[..., 0] / 255).sum(axis=0)
        return depth.sum(), np.average((np.arange(WIDTH) - 239.5) ** 2, weights=depth) ** 0.5

    (sharp_light, sharp), (soft_light, soft) = light_and_spread(0.8), light_and_spread(-0.2)
    assert soft_light == pytest.approx(sharp_light, rel=0.1)
    assert (soft**2 - sharp**2) ** 0.5 == pytest.approx(0.01 * 2 * 160, rel=0.2)


@every_look
@every_method
def test_a_particle_that_passes_the_eye_fades_and_never_fills_the_frame(look, draw):
    eye = 1 / math.sin(0.25)
    light = [
        shot([(0, 0, z)], 0.1, "#ffffff", look=look, draw=draw, size=(96, 64)).mean()
        for z in eye - np.append(np.geomspace(2, 0.2, 30), (0.01, 0, -0.01, -1))
    ]
    assert 0 < max(light) < 40
    assert np.abs(np.diff(light)).max() < 0.4 * max(light)
    assert light[-4:] == [0, 0, 0, 0]


@every_look
@every_method
def test_rows_that_are_not_finite_are_skipped(look, draw):
    arrays = [ball(12), np.full(12, 0.1), np.linspace(0, 1, 12), np.full(12, 0.8)]
    for number, array in enumerate(arrays):
        array[4 + 2 * number], array[5 + 2 * number] = np.nan, np.inf
    pictures = [
        shot(points, sizes, ["#ff0000", "#0000ff"], values, opacities, look, draw)
        for points, sizes, values, opacities in (arrays, [each[:4] for each in arrays])
    ]
    assert pictures[1].any()
    assert np.abs(np.subtract(*pictures)).max() <= 2


@every_method
@pytest.mark.parametrize("nothing", [[], np.empty((0, 2)), np.empty((0, 3), "f4")])
def test_an_empty_array_draws_nothing(nothing, draw):
    assert not shot(nothing, 0.1, "#ffffff", draw=draw).any()


@every_method
@pytest.mark.parametrize("size", [0, -1, np.nan, np.inf, [np.nan] * 9])
def test_particles_of_no_real_size_draw_nothing(size, draw):
    assert not shot(ball(9), size, "#ffffff", draw=draw).any()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.zeros((3, 50)), 1, "#ffffff"), r"\(n, 2\) or \(n, 3\), not \(3, 50\).*\.T"),
        ((np.zeros((50, 4)), 1, "#ffffff"), r"\(n, 2\) or \(n, 3\), not \(50, 4\)\.$"),
        ((np.zeros((5, 3), complex), 1, "#ffffff"), "real numbers"),
        ((np.zeros((5, 3)), np.ones(4), "#ffffff"), "size takes one number or 5"),
        ((np.zeros((5, 3)), 1, ["#ffffff", "#000000"]), "For a ramp, give values"),
        ((np.zeros((5, 3)), 1, "#ffffff", None, 1, "shiny"), "soft"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        viewer.Picture((0, 0, 1, 1), 1).particles(*arguments)


@every_method
@pytest.mark.parametrize(
    "laid_out",
    [
        lambda points: np.ascontiguousarray(points.T).T,
        lambda points: np.repeat(points, 2, axis=0)[::2],
        lambda points: points[::-1],
        lambda points: points.astype(">f8"),
    ],
)
def test_every_layout_of_an_array_gives_one_picture(laid_out, draw):
    pictures = [shot(each, 0.03, "#ffffff", draw=draw) for each in (ball(900), laid_out(ball(900)))]
    assert np.abs(np.subtract(*pictures)).max() <= 1


@every_method
def test_survey_coordinates_give_the_pixels_of_the_origin(draw):
    far = np.array([6e6, 5e5, 300])
    pictures = [
        shot(ball(900) + place, 0.02, "#ffffff", draw=draw, view=viewer.Orbit(place, 1, yaw=1))
        for place in (0 * far, far)
    ]
    assert np.abs(np.subtract(*pictures)).max() <= 2


@pytest.mark.parametrize("order", ["C", "F"])
def test_haze_neither_copies_nor_changes_the_users_arrays(order):
    points = np.array(ball(1_000_000), order=order)
    points.flags.writeable = False
    scene = scene_of(points, 0.002, ["#ff0000", "#0000ff"], points[:, 0], draw="haze")
    viewer.render(scene, size=SIZE)
    tracemalloc.start()
    viewer.render(scene, size=SIZE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(points)


def test_lines_and_text_take_points_in_the_world():
    start, end = CENTRE + np.array([(1.1, 0.3, -0.6), (-0.9, 1.0, 0.8)])

    def paint(picture):
        picture.background("#000000")
        picture.path([start, end], "#ff0000")
        picture.text(end, "o", colour="#0000ff")

    pixels = viewer.render(drawing(paint, TURNED), size=SIZE).astype(float)
    places = np.transpose(pinhole([start, end])[:2])
    assert middle_of(pixels[..., 0]) == pytest.approx(places.mean(axis=0), abs=1)
    assert middle_of(pixels[..., 2]) == pytest.approx(places[1], abs=2)


@pytest.mark.parametrize("kind", ["i8", "u2", "f4", "f8"])
def test_colours_of_an_unknown_range_are_refused(kind):
    with pytest.raises(ValueError, match="from 0 to 1, or uint8"):
        shot(ball(2), 0.1, np.array([(200, 90, 10)] * 2, kind))


@every_method
@pytest.mark.parametrize("channels", [3, 4])
def test_bytes_are_the_colours_that_they_stand_for(draw, channels):
    colours = np.random.default_rng(0).integers(0, 256, (900, channels), "u1")
    pictures = [shot(ball(900), 0.03, each, draw=draw) for each in (colours, colours / 255)]
    assert np.abs(np.subtract(*pictures)).max() <= 1


@every_method
@pytest.mark.parametrize("low", [440.0, -30.0, 1.3e9])
def test_values_that_lie_outside_0_to_1_are_spanned_by_the_ramp(draw, low):
    points, values = [(-0.5, 0), (0, 0), (0.5, 0)], low + np.array([0, 5, 20])
    pixels = shot(points, 0.2, ["red", "blue"], values, look="solid", draw=draw, view=FLAT)
    expected = [(255, 0, 0), (191, 0, 64), (0, 0, 255)]
    assert np.abs(pixels[160, (160, 240, 320)] - expected).max() <= 2


@every_look
@every_method
def test_a_slab_keeps_what_lies_between_its_faces(look, draw):
    points, normal = ball(3000), np.array([0.6, 0, 0.8])
    inside = (points @ normal >= 0.1) & (points @ normal <= 0.3)
    cut = shot(
        points + 50, 0.02, "white", look=look, draw=draw, slab=(normal, 70.1, 70.3), view=FAR
    )
    chosen = shot(points[inside] + 50, 0.02, "white", look=look, draw=draw, view=FAR)
    assert chosen.any()
    assert np.abs(cut - chosen).max() <= 2


@every_method
def test_of_solid_particles_that_are_equally_near_the_later_shows(draw):
    count = 130_000  # enough for two threads
    colours = np.tile(np.eye(3, dtype="f4")[0], (count, 1))
    colours[-1] = (0, 1, 0)
    pixels = shot(np.zeros((count, 2)), 0.02, colours, look="solid", draw=draw, view=FLAT)
    assert pixels[160, 240].tolist() == [0, 255, 0]


@pytest.mark.parametrize("size", [0.004, 0.022])
def test_a_dense_solid_cloud_that_is_widened_afterwards_is_the_sprites_picture(size):
    points = np.random.default_rng(0).uniform(-0.6, 0.6, (60_000, 3)).astype("f4")
    points[:, 2] = 0.2 * np.sin(9 * points[:, 0]) * np.cos(7 * points[:, 1])
    sprites, haze = (
        shot(
            points,
            2 * size,
            "viridis",
            points[:, 2],
            1,
            "solid",
            draw,
            span=(-0.2, 0.2),
            size=(160, 120),
        )
        for draw in ("sprites", "haze")
    )
    assert (sprites.any(axis=2) == haze.any(axis=2)).mean() > 0.995
    assert np.abs(sprites - haze).mean() < 3


def test_sprites_stay_in_place_in_the_widest_picture():
    pixels = shot(
        [(0.9, 0), (-0.9, 0)],
        0.002,
        np.eye(3)[:2],
        view=(-1, 0, 1, 1e-9),
        size=(16_384, 32),
        draw="sprites",
    )
    for channel, column in enumerate((0.95 * 16_384, 0.05 * 16_384)):
        assert middle_of(pixels[..., channel]) == pytest.approx((column, 16), abs=0.1)


@every_method
def test_one_giant_among_many_specks_is_drawn_whole(draw):
    sizes = np.full(50_000, 1e-4)
    sizes[31_415] = 1.9
    points = np.zeros((50_000, 2))
    area = shot(points, sizes, "white", look="solid", draw=draw, view=FLAT).any(axis=2).sum()
    assert area == pytest.approx(math.pi * (0.95 * 160) ** 2, rel=0.01)


@every_method
@pytest.mark.parametrize("size", [(384, 216), (1280, 720), (4000, 16)])
def test_a_tiny_solid_particle_on_the_corner_of_four_pixels_shows(draw, size):
    scene = scene_of([(0, 0)], 1e-6, "white", look="solid", draw=draw, view=FLAT)
    assert 1 <= (viewer.render(scene, size=size)[..., 0] > 200).sum() <= 4
