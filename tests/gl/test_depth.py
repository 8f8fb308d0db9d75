"""One depth for everything in 3D, and the lit shapes that share it."""

import itertools
import math

import numpy as np
import pytest

import viewer
from tests.gl.pictures import (
    CENTRE,
    METHODS,
    SQUARE_ON,
    TURNED,
    every_method,
    middle_of,
    on_black,
    picture_of,
    pinhole,
)

RED, GREEN, BLUE = np.eye(3)
QUAD = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * 0.3
HALVES = np.array([(0, 1, 2), (0, 2, 3)])
SHEET = np.dstack([*np.mgrid[-0.3:0.3:70j, -0.3:0.3:70j], np.zeros((70, 70))]).reshape(-1, 3)
SMALL = (120, 80)


def particles(look, draw):
    return lambda p, z, c: p.particles(np.add(SHEET, (0, 0, z)), 0.04, c, look=look, draw=draw)


# Each draws something that covers the middle of the picture, at a depth and in a colour.
OPAQUE = {
    "ball": lambda p, z, c: p.discs((0, 0, z), 0.3, c),
    "rod": lambda p, z, c: p.segments((-0.5, 0, z), (0.5, 0, z), 0.3, c),
    "line": lambda p, z, c: p.lines((-0.5, 0, z), (0.5, 0, z), c, width=12),
    "chain": lambda p, z, c: p.chains([(0, -0.5, z), (0, 0.2, z), (0.3, 0.6, z)], 0.3, c),
    "box": lambda p, z, c: p.boxes((0, 0, z), (0.5, 0.5, 0.2), c),
    "triangles": lambda p, z, c: p.triangles(np.add(QUAD, (0, 0, z))[HALVES], c),
    "mesh": lambda p, z, c: p.mesh(np.add(QUAD, (0, 0, z)), HALVES, c),
    **{f"solid {draw}": particles("solid", draw) for draw in METHODS},
}
TRANSLUCENT = {
    "ball": lambda p, z, c: p.discs((0, 0, z), 0.3, (*c, 0.5)),
    "triangles": lambda p, z, c: p.triangles(np.add(QUAD, (0, 0, z))[HALVES], (*c, 0.5)),
    "one sprite": lambda p, z, c: p.particles([(0, 0, z)], 0.6, c, look="glow"),
    **{f"{look} {draw}": particles(look, draw) for look in ("soft", "flake") for draw in METHODS},
}


def middle_in_both_orders(near, far):
    calls = (lambda p: near(p, 0.5, RED)), (lambda p: far(p, -0.5, BLUE))
    return [picture_of(*order, size=SMALL)[40, 60] for order in (calls, calls[::-1])]


@pytest.mark.parametrize("near", OPAQUE)
def test_the_nearer_hides_the_farther_whatever_their_kinds_and_order(near):
    for name, far in (*OPAQUE.items(), *TRANSLUCENT.items()):
        for pixel in middle_in_both_orders(OPAQUE[near], far):
            assert pixel == pytest.approx([255, 0, 0], abs=6), name


@pytest.mark.parametrize("near", TRANSLUCENT)
def test_what_is_translucent_lies_over_a_farther_solid_in_either_order(near):
    for far in ("ball", "box", "solid haze"):
        first, second = middle_in_both_orders(TRANSLUCENT[near], OPAQUE[far])
        assert first[0] > 100
        assert first.tolist() == second.tolist()


def test_translucent_calls_are_blended_from_back_to_front():
    for pixel in middle_in_both_orders(TRANSLUCENT["ball"], TRANSLUCENT["triangles"]):
        assert pixel == pytest.approx([127.5, 0, 64], abs=3)


@pytest.mark.parametrize("kind", OPAQUE)
def test_flat_things_and_flat_views_keep_the_order_of_the_calls(kind):
    near, far = (lambda p: OPAQUE[kind](p, 0.5, RED)), (lambda p: OPAQUE["box"](p, -0.5, BLUE))

    def flat(picture):
        picture.discs((0, 0), 0.2, GREEN)

    def middle(*calls, **options):
        return picture_of(*calls, size=SMALL, **options)[40, 60].argmax()

    assert (middle(near, flat), middle(flat, near)) == (1, 0)
    assert middle(near, far, view=(-1, -1, 1, 1)) == 2


@pytest.mark.parametrize("height", [0, 0.3, 0.5])
def test_a_line_of_the_usual_width_hides_what_is_behind_it(height):
    def near(picture):
        picture.lines((-1, height / 40, 0.5), (1, height / 40, 0.5), RED)

    def column(*paints):
        return picture_of(*paints, view=SQUARE_ON, size=SMALL)[:, 60]

    alone = column(near)
    row = alone[:, 0].argmax()
    assert alone[row, 0] > 127
    for far in (
        lambda p: p.lines((0, -1, -0.5), (0, 1, -0.5), BLUE),
        lambda p: p.discs((0, 0, -0.5), 0.3, (*BLUE, 0.9)),
        lambda p: p.particles([(0, 0, -0.5)], 0.6, BLUE),
    ):
        assert column(near, far)[row, 0] == column(far, near)[row, 0] == alone[row, 0]


def test_two_balls_meet_where_their_surfaces_cross():
    centres = [(-0.2, 0, 0), (0.2, 0, 0.1)]
    row = picture_of(lambda p: p.discs(centres, 0.5, [RED, BLUE], gloss=0), view=SQUARE_ON)[160]
    x = (np.arange(480) - 239.5) / 160
    heights = [z + np.sqrt(np.maximum(0.25 - (x - middle) ** 2, 0)) for middle, _, z in centres]
    inside = abs(x) < 0.25
    assert ((row[:, 2] > 128) == (heights[1] > heights[0]))[inside].sum() >= inside.sum() - 1


@every_method
def test_large_solid_particles_are_balls_too(draw):
    def paint(picture):
        picture.particles([(0, 0, 0)], 1, RED, look="solid", draw=draw)
        picture.triangles(np.add(4 * QUAD, (0, 0, 0.3))[HALVES], BLUE)

    area = (picture_of(paint, view=SQUARE_ON)[..., 0] > 0).sum()
    assert area == pytest.approx(math.pi * (0.4 * 160) ** 2, rel=0.01)  # the cap over the plane


def test_a_rod_pierces_a_plane_in_an_ellipse():
    def paint(picture):
        picture.segments((-0.8, 0, -0.8), (0.8, 0, 0.8), 0.2, RED, gloss=0)
        picture.triangles(5 * QUAD[HALVES], BLUE)

    columns = np.flatnonzero(picture_of(paint, view=SQUARE_ON)[160, :, 0] > 128)
    assert columns[0] == pytest.approx(240 - 160 * 0.2 * 2**0.5, abs=1.5)
    assert columns[-1] == pytest.approx(240 + 160 * (0.8 + 0.2), abs=1.5)


def test_a_floor_and_its_line_are_clipped_at_the_eye_and_not_lost():
    def paint(picture):
        picture.triangles((200 * QUAD[:, (0, 2, 1)] - (0, 1, 0))[HALVES], GREEN)
        picture.lines((0, -1, -60), (0, -1, 60), RED, width=6)

    pixels = picture_of(paint, view=viewer.Orbit((0, 0, 0), 2, pitch=0.1))
    assert (pixels[-1, :230] == 255 * GREEN).all()
    assert (pixels[170:, 240] == 255 * RED).all()


@pytest.mark.parametrize("pitch", [0.4, 0.1])
def test_a_translucent_shadow_lies_whole_on_a_floor_that_is_seen_from_low_down(pitch):
    def red_of(*paints):
        view = viewer.Orbit(up="z", yaw=0.3, pitch=pitch)
        return picture_of(*paints, view=view, size=SMALL)[..., 0]

    def shadow(picture):
        picture.triangles(3 * QUAD[HALVES], (*RED, 0.5))

    on_floor = red_of(lambda p: p.triangles(9 * QUAD[HALVES], BLUE), shadow)
    assert on_floor.any()
    assert (on_floor == red_of(shadow)).all()


def test_far_off_too_a_translucent_mesh_is_hidden_by_a_nearer_one():
    def paint(picture):
        picture.mesh(np.add(30 * QUAD, (0, 0, -40)), HALVES, RED)
        picture.mesh(np.add(30 * QUAD, (0, 0, -42)), HALVES, (*BLUE, 0.8))

    assert picture_of(paint, size=SMALL)[40, 60].tolist() == [255, 0, 0]


@pytest.mark.parametrize("earlier", [3, 25])
def test_the_later_of_two_coplanar_meshes_shows_whatever_else_is_drawn(earlier):
    def paint(picture):
        for depth in range(earlier):
            picture.boxes((9, 9, -depth), 0.1, GREEN)
        picture.triangles(3 * QUAD[HALVES], BLUE)
        picture.discs((9, 9), 0.1, GREEN)
        picture.triangles(2 * QUAD[HALVES[:, ::-1]], RED)

    assert (picture_of(paint, view=viewer.Orbit(yaw=0.7))[130:190, 215:265] == 255 * RED).all()


def test_a_later_call_shows_over_a_coplanar_one():
    def paint(picture):
        picture.triangles((3 * QUAD + CENTRE)[HALVES], RED)
        picture.triangles((QUAD + CENTRE)[HALVES[:, ::-1]], BLUE)

    both = picture_of(paint, view=TURNED)
    alone = picture_of(lambda p: p.triangles((QUAD + CENTRE)[HALVES], BLUE), view=TURNED)
    assert (both[..., 2] == alone[..., 2]).all()


@pytest.mark.parametrize("shape", ["ball", "box", "mesh"])
def test_edges_are_smooth_and_the_area_is_right(shape):
    sine, cosine = math.sin(0.3), math.cos(0.3)
    turn = np.array([(cosine, -sine, 0), (sine, cosine, 0), (0, 0, 1)])
    paint, area = {
        "ball": (lambda p: p.discs((0, 0, 0), 0.5, RED, gloss=0), math.pi * 80**2),
        "box": (lambda p: p.boxes((0, 0, 0), (1, 0.5, 0.2), RED, turn), 160 * 80),
        "mesh": (lambda p: p.mesh(QUAD @ turn, HALVES, RED), 96**2),
    }[shape]
    red = picture_of(paint, view=SQUARE_ON)[..., 0] / 255
    assert red.sum() == pytest.approx(area, rel=0.003)
    assert ((red > 0.1) & (red < 0.9)).sum() > 200


@pytest.mark.parametrize("kind", ["ball", "chain", "rod"])
def test_round_things_are_lit_from_above(kind):
    red = picture_of(lambda p: OPAQUE[kind](p, 0, 0.6 * RED), view=SQUARE_ON)[..., 0]
    assert red[160, 240] == pytest.approx(153, abs=3)
    assert red[130, 210] > 1.2 * red[190, 270]


def test_a_box_shows_three_faces_in_three_shades():
    view = viewer.Orbit((0, 0, 0), 1, yaw=0.6, pitch=0.5)
    red = picture_of(lambda p: p.boxes((0, 0, 0), (1, 1, 1), 0.6 * RED), view=view)[..., 0]
    shades, counts = np.unique(red[red > 0], return_counts=True)
    assert np.diff(shades[counts > 5000]).min() > 8
    assert (counts > 5000).sum() == 3


@pytest.mark.parametrize("far", [0, 6e6])
def test_each_instance_is_where_its_pose_puts_it_in_its_own_colour(far):
    places = CENTRE + np.array([(1.1, 0.3, -0.6), (-0.9, 1.0, 0.8), (0.2, -1.3, 0.4)])
    poses = np.tile(np.diag([0.2, 0.2, 0.2, 1]), (3, 1, 1))
    poses[:, :3, 3] = places + far - 0.2 * far
    view = viewer.Orbit(np.add(CENTRE, far), 2, yaw=0.7, pitch=-0.4, field_of_view=0.6)
    pixels = picture_of(
        lambda p: p.mesh(QUAD + far, HALVES, np.eye(3), None, poses, lit=False), view=view
    )
    for channel, place in enumerate(np.transpose(pinhole(places)[:2])):
        assert middle_of(pixels[..., channel]) == pytest.approx(place, abs=0.3)


def test_normals_are_turned_and_stretched_with_their_mesh():
    slanted = np.tile((0.6, 0, 0.8), (4, 1))
    stretched = np.tile((0.3, 0, 0.8), (4, 1))  # the same surface, twice as wide
    by_pose, by_hand = (
        picture_of(lambda p, given=given: p.mesh(given[0], HALVES, 0.6 * RED, *given[1:]))
        for given in ((QUAD, slanted, np.diag([2, 1, 1, 1])), (QUAD * (2, 1, 1), stretched))
    )
    assert by_pose[160, 240, 0] < 145
    assert np.abs(by_pose - by_hand).max() <= 1


@pytest.mark.parametrize("colours", [[RED, BLUE], [RED, RED, BLUE, BLUE]])
def test_a_mesh_takes_a_colour_for_each_face_or_vertex(colours):
    pixels = picture_of(lambda p: p.mesh(QUAD, HALVES, colours), view=SQUARE_ON)
    assert (pixels[200, 250].argmax(), pixels[120, 230].argmax()) == (0, 2)


@every_method
def test_eye_dome_lighting_darkens_the_foot_of_a_step_and_leaves_a_level_alone(draw):
    points = np.dstack([*np.mgrid[-0.5:0.5:200j, -0.5:0.5:200j], np.zeros((200, 200))])
    points[100:, :, 2] = 0.3

    def paint(picture):
        picture.particles(points.reshape(-1, 3), 0.01, "white", look="solid", draw=draw)

    row = picture_of(paint, view=SQUARE_ON)[160, :, 0]
    # Three neighbours of the pixel at the foot rise as steeply as counts.
    assert row[170:310].min() == pytest.approx(255 * (0.16 + 0.84 / (1 + 0.075 * 30)), abs=1)
    assert set(row[170:236]) == set(row[241:310]) == {255}


@pytest.mark.parametrize(
    ("camera", "right", "up"),
    [
        ({}, (1, 0, 0), (0, 0, 1)),
        ({"yaw": math.pi / 2}, (0, 1, 0), (0, 0, 1)),
        ({"pitch": math.pi / 2, "zoom": 1}, (1, 0, 0), (0, 1, 0)),
    ],
)
def test_with_z_up_the_eye_starts_on_minus_y(camera, right, up):
    def paint(picture):
        picture.discs(0.5 * np.array([right, up]), 0.1, [RED, GREEN], gloss=0)

    pixels = picture_of(paint, view=viewer.Orbit(up="z", field_of_view=0), camera=camera)
    assert middle_of(pixels[..., 0]) == pytest.approx((320, 160), abs=0.1)
    assert middle_of(pixels[..., 1]) == pytest.approx((240, 80), abs=0.1)


def test_a_camera_is_for_one_call_and_is_checked():
    scene = on_black(lambda p: p.discs((0.5, 0, 0), 0.1, RED))
    before, _, after = (viewer.render(scene, size=SMALL, camera=c) for c in (None, {"zoom": 2}, {}))
    assert (before == after).all()
    for camera, words in (({"roll": 1}, "yaw"), ({"pitch": 30}, "pitch"), ("yaw=1", "dict")):
        with pytest.raises(ValueError, match=words):
            viewer.render(scene, camera=camera)


def test_an_included_picture_is_seen_from_the_frames_own_camera():
    scenery = viewer.Picture((-np.inf, -np.inf, np.inf, np.inf), 0)
    for kind, z in zip(("ball", "box"), (5.5, 4.5), strict=True):
        OPAQUE[kind](scenery, z, RED)
    view = viewer.Orbit((0, 0, 5), 1, yaw=1)
    included = picture_of(lambda p: p.include(scenery), view=view)
    direct = picture_of(
        lambda p: (OPAQUE["ball"](p, 5.5, RED), OPAQUE["box"](p, 4.5, RED)), view=view
    )
    assert direct.any()
    assert np.abs(included - direct).max() <= 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda p: p.boxes((0, 0, 0), (1, 1), RED), "sizes"),
        (lambda p: p.boxes((0, 0), (1, 1, 1), RED), "sizes"),
        (lambda p: p.boxes((0, 0, 0), (1, 1, 1), RED, np.eye(4)), "rotation"),
        (lambda p: p.boxes((0, 0, 0), (1, 1, 1), RED, angle=1), "angle"),
        (lambda p: p.boxes(np.zeros((2, 3)), np.ones((3, 3)), RED), "centres, sizes"),
        (lambda p: p.text([(0, 0), (1, 1)], "a"), "position"),
        (lambda p: p.image(np.zeros((2, 2, 3), "u1"), [(0, 0), (1, 1)], (1, 1)), "centre"),
        (lambda p: p.segments((0, 0), (0, 0, 1), 1, RED), "starts, ends"),
        (lambda p: p.mesh(QUAD, HALVES + 1, RED), "faces takes vertex numbers from 0 to 3"),
        (lambda p: p.mesh(QUAD, HALVES * 1.0, RED), "faces"),
        (lambda p: p.mesh(QUAD[:, :2], HALVES, RED), "vertices"),
        (lambda p: p.mesh(QUAD, HALVES, RED, QUAD[:2]), "normals"),
        (lambda p: p.mesh(QUAD, HALVES, RED, None, np.eye(3)), "poses"),
        (lambda p: p.mesh(QUAD, HALVES, np.eye(3)), "colour"),
        (lambda p: p.discs((0, 0), 1, (255, 128, 0)), "from 0 to 1, or uint8"),
        (lambda p: p.background((255, 128, 0)), "from 0 to 1, or uint8"),
        (lambda p: p.discs((0, 0), 1, "reddish"), "'reddish' is not a colour"),
        (lambda p: p.particles(QUAD, 1, "veridis", np.arange(4)), "colour map"),
        (lambda p: p.particles(QUAD, 1, RED, slab=(0, 1)), "slab"),
    ],
)
def test_a_wrong_argument_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        picture_of(call)


def test_colours_and_ramps_may_be_named():
    from matplotlib import colormaps

    def paint(picture):
        picture.background("RebeccaPurple")
        picture.particles([(-0.5, 0), (0.5, 0)], 0.04, "magma", [0.3, 0.8], look="solid")

    pixels = picture_of(paint, view=(-1, -1, 1, 1))
    assert pixels[0, 0].tolist() == [102, 51, 153]
    for column, value in ((160, 0.3), (320, 0.8)):
        assert pixels[160, column] == pytest.approx(
            colormaps["magma"](value, bytes=True)[:3], abs=3
        )


def test_nothing_and_nan_draw_nothing():
    def paint(picture):
        picture.mesh([], [], RED)
        picture.boxes(np.empty((0, 3)), (1, 1, 1), RED)
        for kind, z in itertools.product(OPAQUE.values(), (np.nan, np.inf)):
            with np.errstate(invalid="ignore"):
                kind(picture, z, RED)

    assert not picture_of(paint, size=SMALL).any()


@every_method
@pytest.mark.parametrize("look", ["soft", "glow"])
def test_a_thin_line_just_above_a_dense_sloping_cloud_hides_it_and_one_below_does_not(draw, look):
    x, y = np.random.default_rng(0).uniform((-0.9, -0.2), (0.9, 0.2), (40_000, 2)).T

    def paint(picture):
        picture.particles(np.column_stack([x, y, x]), 0.03, BLUE, look=look, draw=draw)
        for height, lift in ((0.103, 0.3), (-0.103, -0.3)):
            picture.lines((-0.6, height, lift - 0.6), (0.6, height, lift + 0.6), RED)

    pixels = picture_of(paint, view=SQUARE_ON)[:, 160:320]
    assert pixels[143, :, 2].max() < 10 < 240 < pixels[143, :, 0].min()
    assert pixels[176, :, 2].min() > 240
