"""Extreme scales, empty lists, NaN and other forms of argument, each against its plain twin."""

import numpy as np
import pytest

import viewer
from tests.gl.pictures import ball, every_method, picture_of

SMALL = (96, 64)
NAN = np.nan
QUAD = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * 0.4
HALVES = np.array([(0, 1, 2), (0, 2, 3)])
BULGING = np.add(QUAD, (0, 0, 0.4))
POINTS = ball(6).astype(float)
PIXELS = np.full((2, 2, 3), 100, "u1")


def small(paint, **options):
    return picture_of(paint, size=SMALL, **options)


def assert_alike(picture, expected):
    assert expected.any()
    assert np.abs(picture - expected).max() <= 2


@pytest.mark.parametrize("scale", [1e-25, 1e-10, 1e21])
def test_the_unit_of_length_makes_no_difference(scale):
    def in_units_of(unit):
        def paint(picture):
            picture.boxes((0, 0), (0.8 * unit, 0.4 * unit), "red", angle=0.4, corner=0.1 * unit)
            picture.mesh(QUAD, HALVES, "teal", BULGING, np.diag([unit, unit, unit, 1]))
            picture.path(POINTS[:, :2] * unit, "white", width=3)
            picture.chains(POINTS[:, 1:] * unit, 0.05 * unit, "blue")

        return small(paint, view=viewer.Orbit((0, 0, 0), unit, yaw=0.4))

    assert_alike(in_units_of(scale), in_units_of(1))


@pytest.mark.parametrize("scale", [1e-42, 1e42])
@every_method
def test_nor_does_the_unit_of_values(draw, scale):
    def in_units_of(unit):
        style = {"span": (0, 5 * unit), "draw": draw, "look": "solid"}
        return small(lambda p: p.particles(POINTS, 0.1, "plasma", np.arange(6) * unit, **style))

    assert_alike(in_units_of(scale), in_units_of(1.0))


@pytest.mark.parametrize("axes", [2, 3])
def test_a_line_whose_ends_are_far_off_keeps_its_width(axes):
    def across(reach):
        end = np.array([reach, reach, 0])[:axes]
        return small(lambda p: p.lines(-end, end, "white", width=6))

    assert across(1e6).sum() == pytest.approx(across(5).sum(), rel=0.02)


FAR_POSES = np.array([np.eye(4), np.eye(4)])
FAR_POSES[:, :3, 3] = (1e9, 1e9, 0), (0, 0.3, 0)
TWINS = {
    "stray vertex": (
        lambda p: p.mesh(np.vstack([QUAD, (1e9, 1e9, 1e9)]), HALVES, "red"),
        lambda p: p.mesh(QUAD, HALVES, "red"),
    ),
    "far box": (
        lambda p: p.boxes(FAR_POSES[:, :3, 3], 0.2, "red"),
        lambda p: p.boxes((0, 0.3, 0), 0.2, "red"),
    ),
    "far pose": (
        lambda p: p.mesh(QUAD, HALVES, "red", poses=FAR_POSES),
        lambda p: p.mesh(QUAD, HALVES, "red", poses=FAR_POSES[1]),
    ),
    "rows of corners": (
        lambda p: p.triangles(QUAD[HALVES].reshape(6, 3), "red"),
        lambda p: p.triangles(QUAD[HALVES], "red"),
    ),
    "one triangle's corners": (
        lambda p: p.triangles(QUAD[:3, :2], np.eye(3)),
        lambda p: p.triangles([QUAD[:3, :2]], [np.eye(3)]),
    ),
    "square": (lambda p: p.boxes((0, 0), 1, "red"), lambda p: p.boxes((0, 0), (1, 1), "red")),
    "array of names": (
        lambda p: p.discs(POINTS[:3], 0.2, np.array(["blue", "red"])[[1, 0, 1]]),
        lambda p: p.discs(POINTS[:3], 0.2, [(1, 0, 0), (0, 0, 1), (1, 0, 0)]),
    ),
    "names among numbers": (
        lambda p: p.discs(POINTS[:3], 0.2, [(1, 0, 0), "blue", (1, 0, 0, 1)]),
        lambda p: p.discs(POINTS[:3], 0.2, ["red", "blue", "red"]),
    ),
    "masked bytes": (
        lambda p: p.particles(
            POINTS[:2], 0.2, np.ma.masked_equal(np.uint8([[9] * 3, [51] * 3]), 9)
        ),
        lambda p: p.particles(POINTS[:2], 0.2, [(NAN,) * 3, (0.2,) * 3]),
    ),
    "one face with a NaN colour": (
        lambda p: p.mesh(QUAD, HALVES, [(1, 0, 0, 1), (1, 0, 0, NAN)]),
        lambda p: p.mesh(QUAD, HALVES[:1], "red"),
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_it_is_drawn_as_its_plain_twin(name):
    assert_alike(*map(small, TWINS[name]))


def test_an_opacity_over_one_is_one():
    def with_opacity(opacity):
        def paint(picture):
            colour = (0.3, 0, 0, opacity)
            picture.discs((-1.1, 0.5), 0.3, colour)
            picture.discs((-1.1, -0.5, 0), 0.3, colour)
            picture.boxes((1.1, 0.5, 0), 0.3, colour)
            picture.triangles(QUAD[:3, :2], colour)
            picture.image(PIXELS, (1.1, -0.5), (0.5, 0.5), opacity=opacity)

        return small(paint)

    assert_alike(with_opacity(1.5), with_opacity(1))


def test_empty_lists_draw_nothing():
    def paint(picture):
        picture.path([], "red")
        picture.discs([], [], [])
        picture.boxes([], (1, 1), [])
        picture.triangles([], [])
        picture.chains([], 0.1, "red")
        picture.mesh(QUAD, HALVES, "red", poses=[])
        picture.handles([], 0.1)

    assert not small(paint).any()


@pytest.mark.parametrize("bad", [NAN, np.inf])
def test_a_number_that_is_not_finite_skips_a_shape_wherever_it_stands(bad):
    def paint(picture):
        colour, joints = (bad, 1, 1), POINTS[:, :2]
        picture.boxes((0, 0, 0), 1, colour)
        picture.triangles(QUAD[HALVES], colour)
        picture.chains(joints, bad, "red")
        picture.chains(joints, 0.1, colour)
        picture.chains(joints, 0.1, ["red", "blue"], values=np.full(6, bad))
        picture.image(PIXELS, (0, 0), (1, 1), angle=bad)
        picture.text((0, 0), "a", size=bad)
        picture.text((0, 0), "a", colour=colour)
        picture.particles(POINTS, 0.02, colour, draw="haze")
        picture.particles(POINTS, 0.02, "red", opacity=bad, draw="haze")

    assert not small(paint).any()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda p: p.mesh(QUAD, HALVES, "red", poses=FAR_POSES.mT), "Transpose"),
        (lambda p: p.triangles(QUAD[:, :2], "red"), "corners takes"),
        (lambda p: p.triangles(QUAD[HALVES], np.eye(3)), "colour takes"),
        (lambda p: p.path(POINTS, ["red"] * 6), r"points \(5,\), colour \(6,\)"),
        (lambda p: p.text((0, 0), "a", align="center"), "Did you mean 'centre'"),
    ],
)
def test_what_cannot_be_meant_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        small(call)
