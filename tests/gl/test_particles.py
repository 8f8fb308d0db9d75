"""Particles against a pinhole camera that is worked out here, for every look and both methods."""

import math
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.support.scenes import drawing
from viewer.draw.viewpoint import Viewpoint
from viewer.export.stills import draw_scene, frame_of
from viewer.gl.costs import Costs
from viewer.gl.passes.particles import plan_for
from viewer.gl.surface import off_screen
from viewer.scene.scene import simulation_of

SIZE = WIDTH, HEIGHT = 480, 320
CENTRE, RADIUS, YAW, PITCH, FIELD = (3.0, -2.0, 5.0), 2.0, 0.7, -0.4, 0.6
TURNED = viewer.Orbit(CENTRE, RADIUS, yaw=YAW, pitch=PITCH, field_of_view=FIELD)
AHEAD = viewer.Orbit((0, 0, 0), 1)

every_look = pytest.mark.parametrize("look", ["soft", "glow", "solid", "flake"])
both_methods = pytest.mark.parametrize("draw", ["sprites", "haze"])


def pinhole(points, field=FIELD):
    """Columns and rows of TURNED's picture, and pixels to a world unit at each point."""
    toward = np.array([math.sin(YAW), math.tan(PITCH), math.cos(YAW)]) * math.cos(PITCH)
    right = np.array([math.cos(YAW), 0, -math.sin(YAW)])
    offsets = np.subtract(points, CENTRE)
    scale = HEIGHT / 2 / RADIUS
    if field:
        scale = HEIGHT / 2 / math.tan(field / 2) / (RADIUS / math.sin(field / 2) - offsets @ toward)
    up = np.cross(toward, right)
    return WIDTH / 2 + scale * (offsets @ right), HEIGHT / 2 - scale * (offsets @ up), scale


def scene_of(*arguments, view=AHEAD, zoom=1, **style):
    def paint(picture):
        picture.background("#000000")
        picture.particles(*arguments, **style)

    scene = drawing(paint, view)
    simulation_of(scene).viewpoint = Viewpoint(zoom=zoom)
    return scene


def shot(*arguments, size=SIZE, **style):
    return viewer.render(scene_of(*arguments, **style), size=size).astype(float)


def middle_of(light):
    rows, columns = np.indices(light.shape) + 0.5
    return np.average(columns, weights=light), np.average(rows, weights=light)


def ball(count, seed=0):
    return np.random.default_rng(seed).normal(0, 0.35, (count, 3)).astype("f4")


def shrunk(pixels):
    return np.asarray(Image.fromarray(pixels.astype("u1")).reduce(8), float)


@every_look
@both_methods
@pytest.mark.parametrize("field", [FIELD, 0])
def test_each_particle_lands_where_a_pinhole_puts_it_in_its_own_colour(look, draw, field):
    points = CENTRE + np.array([(1.1, 0.3, -0.6), (-0.9, 1.0, 0.8), (0.2, -1.3, 0.4)])
    view = viewer.Orbit(CENTRE, RADIUS, yaw=YAW, pitch=PITCH, field_of_view=field)
    for size in (0.02, 0.2):
        pixels = shot(points, size, np.eye(3), look=look, draw=draw, view=view)
        for channel, place in enumerate(np.transpose(pinhole(points, field)[:2])):
            assert middle_of(pixels[..., channel]) == pytest.approx(place, abs=0.75)


@both_methods
@pytest.mark.parametrize("offset", [(0, 0, 0), (0.9, -0.5, 1.1), (-0.9, 0.5, -1.1)])
def test_size_is_a_diameter_in_the_world(draw, offset):
    point = np.add([CENTRE], offset)
    area = (shot(point, 0.4, "#ffffff", look="solid", draw=draw, view=TURNED)[..., 0] > 0).sum()
    assert area == pytest.approx(math.pi * (0.2 * pinhole(point)[2][0]) ** 2, rel=0.02)


@both_methods
def test_the_nearest_solid_particle_hides_the_rest_in_either_order(draw):
    points, colours = np.array([(0, 0, 0.5), (0, 0, -0.5)]), np.eye(3)[:2]
    for order in (slice(None), slice(None, None, -1)):
        pixels = shot(points[order], 0.3, colours[order], look="solid", draw=draw)
        assert pixels[160, 240].tolist() == [255, 0, 0]


@both_methods
def test_glow_adds_up_and_soft_mixes(draw):
    def middle(look):
        return shot(np.zeros((2, 3)), 0.3, np.eye(3)[:2], look=look, draw=draw)[160, 240]

    assert middle("glow") == pytest.approx([250, 250, 0], abs=4)
    assert middle("soft") == pytest.approx([127, 127, 0], abs=2)


@both_methods
def test_particles_too_faint_for_eight_bits_still_count(draw):
    pixels = shot(np.zeros((1000, 3)), 0.3, "#ffffff", opacity=0.001, draw=draw)
    assert pixels[160, 240, 0] == pytest.approx(255 * (1 - 0.999**1000), abs=3)


@every_look
@pytest.mark.parametrize("blur", [0, 1])
def test_haze_gives_the_picture_that_sprites_give(look, blur):
    points, random = ball(60_000), np.random.default_rng(1)
    view = viewer.Orbit((0, 0, 0), 1, yaw=0.4, blur=blur)
    sizes, opacities = random.uniform(0.004, 0.02, 60_000), random.uniform(0.1, 0.6, 60_000)
    style = (["#ff4020", "#40ff80", "#4060ff"], points[:, 0] + 0.5, opacities, look)
    sprites, haze = (
        shrunk(shot(points, sizes, *style, draw, view=view)) for draw in ("sprites", "haze")
    )
    assert sprites.mean() > 10
    assert np.abs(sprites - haze).max() < 14
    assert haze.mean(axis=(0, 1)) == pytest.approx(sprites.mean(axis=(0, 1)), rel=0.03)


@both_methods
@pytest.mark.parametrize(("value", "colour"), [(-1, (255, 0, 0)), (0.75, (0, 128, 128))])
def test_a_value_picks_its_place_on_the_ramp(draw, value, colour):
    pixels = shot([(0, 0)], 0.5, np.eye(3), [value], look="solid", draw=draw)
    assert pixels[160, 240] == pytest.approx(colour, abs=2)


@both_methods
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
@both_methods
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
@both_methods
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


@both_methods
@pytest.mark.parametrize("nothing", [[], np.empty((0, 2)), np.empty((0, 3), "f4")])
def test_an_empty_array_draws_nothing(nothing, draw):
    assert not shot(nothing, 0.1, "#ffffff", draw=draw).any()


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


@both_methods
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


@both_methods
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


@pytest.mark.parametrize(
    ("count", "zoom", "software", "method"),
    [
        (2000, 1, True, "sprites"),
        (300_000, 1, True, "haze"),
        (300_000, 300, True, "sprites"),
        (300_000, 1, False, "sprites"),
        (20_000_000, 1, False, "haze"),
    ],
)
def test_auto_chooses_by_cost_and_by_size_on_screen(count, zoom, software, method, monkeypatch):
    monkeypatch.setattr("viewer.gl.costs.thread_count", lambda: 8)
    points = ball(count)[:, :2] if count < 10**6 else np.broadcast_to(ball(1), (count, 3))
    with off_screen(SIZE) as surface:
        frame = frame_of(
            scene_of(points, 0.004, "#ffffff", zoom=zoom, view=(-1, -1, 1, 1)), surface
        )
    assert plan_for(frame.layers[0], frame.camera, Costs(software)).method == method


def test_calls_to_a_card_are_short_and_add_up_to_one_picture(monkeypatch):
    calls, pictures = [], []
    from viewer.gl.particles.attributes import Attributes

    render = Attributes.render
    monkeypatch.setattr(Attributes, "render", lambda *a: (calls.append(a[2]), render(*a)))
    with off_screen(SIZE) as surface:
        monkeypatch.setattr(surface.renderer.costs, "software", False)
        for slowness in (1, 2000):
            monkeypatch.setattr(surface.renderer.costs, "slowness", slowness)
            draw_scene(scene_of(ball(20_000), 0.01, "#ffffff", draw="sprites"), surface)
            pictures.append(surface.read().astype(int))
    assert calls[0] == sum(calls[1:]) == 20_000
    assert max(calls[1:]) * 2000 * 3e-9 < 0.02
    assert np.abs(np.subtract(*pictures)).max() <= 1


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


@pytest.mark.parametrize("kind", ["i8", "u2"])
def test_whole_number_colours_of_an_unknown_range_are_refused(kind):
    with pytest.raises(ValueError, match="from 0 to 1, or uint8"):
        shot(ball(2), 0.1, np.array([(200, 90, 10)] * 2, kind))
