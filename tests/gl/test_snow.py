"""What flakes look like, pixel by pixel."""

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.gl.pictures import METHODS
from tests.support.scenes import run
from viewer.draw.layers import Chains
from viewer.draw.picture import contents_of
from viewer.draw.viewpoint import Viewpoint
from viewer.scene.scene import simulation_of

SIDE = 720  # so the globe's radius is 324 pixels
AWAY = (50.0, 50.0, 0.0)


def light_of(place, *, zoom=1.0, pan=0, **settings):
    """The red that one flake adds to each pixel."""
    scene = viewer.create("snow", **{"flakes": 1, "flake_size": 40, "rules": "rigid"} | settings)
    frames, simulation = [], simulation_of(scene)
    simulation.viewpoint = Viewpoint(zoom=zoom, x=pan)
    for position in (place, AWAY):
        simulation.state["positions"][:, 0] = position
        frames.append(viewer.render(scene, size=(SIDE, SIDE))[..., 0].astype(float))
    return frames[0] - frames[1]


def sharpness(light):
    return np.hypot(*np.gradient(light)).max() / light.max()


@pytest.mark.parametrize("draw", [*METHODS, "each"])
def test_a_classic_flake_lands_where_its_state_says(draw):
    light = light_of((0.5, -0.25, 0.3), draw=draw, flake_size=6, rules="classic")
    rows, columns = np.indices(light.shape) + 0.5
    centre = np.average(columns, weights=light), np.average(rows, weights=light)
    assert centre == pytest.approx((360 + 162, 360 + 81), abs=1.5 if draw == "haze" else 0.2)


@pytest.mark.parametrize("rules", ["default", "classic"])
def test_a_near_flake_is_brighter_and_sharper_than_a_far_one(rules):
    near, far = (light_of((0, 0, z), rules=rules) for z in (0.85, -0.85))
    assert near.max() > 3 * far.max() > 0
    assert sharpness(near) > 2 * sharpness(far)


def test_focus_moves_the_sharpness():
    near, far = (light_of((0, 0, z), focus=-0.9) for z in (0.9, -0.9))
    assert sharpness(far) > 2 * sharpness(near)


def test_classic_has_twenty_levels_and_the_default_has_no_steps():
    def totals(rules, depths):
        return np.array([light_of((0, 0, z), rules=rules).sum() for z in depths])

    levels = totals("classic", [*np.arange(-0.975, 1, 0.05), 1.0])
    assert len(set(levels)) == 20
    assert levels[-1] == levels[-2]
    steps = np.diff(totals("rigid", np.linspace(0.44, 0.56, 7)))
    assert 0 < steps.max() < 2 * steps.min()


@pytest.mark.parametrize("z", [-0.9, 0.0, 0.9])
def test_a_flake_has_no_dark_fringe_and_no_square_edge(z):
    light = light_of((0, 0, z), blur=2)
    assert light.min() == 0
    rows, columns = np.nonzero(light)
    offsets = np.array([rows, columns]) - 359.5
    # A square's corners would reach √2 times as far as its sides.
    assert np.hypot(*offsets).max() < 1.16 * np.abs(offsets).max()
    assert light[rows.min()].max() <= max(1, 0.1 * light.max())


def test_a_dot_becomes_a_crystal_with_the_same_light_and_spread():
    def light_and_spread(flake_size):
        light = light_of((0.2, 0, 0.4), flake_size=flake_size, focus=-1, blur=2)
        depth = -np.log1p(-light / 255)
        columns = np.arange(SIDE) + 0.5 - (360 + 0.2 * 324)
        return depth.sum(), np.average(columns**2, weights=depth.sum(axis=0))

    assert light_and_spread(4.99) == pytest.approx(light_and_spread(5.01), rel=0.05)


def arms_of(light, radius):
    angles = np.linspace(0, 2 * np.pi, 360, endpoint=False)
    rows, columns = (np.round(359.5 + radius * f(angles)).astype(int) for f in (np.sin, np.cos))
    return np.abs(np.fft.rfft(light[rows, columns]))[1:12].argmax() + 1


def test_a_sharp_flake_has_six_arms():
    assert arms_of(light_of((0, 0, 0.99), flake_size=100), 39) == 6


def test_flakes_fade_at_the_glass_and_in_the_core():
    totals = [light_of((x, 0, 0), rules="default").sum() for x in (0.1, 0.5, 0.999)]
    assert max(totals[0], totals[2]) < 0.03 * totals[1]


def test_zoom_past_the_largest_point_only_enlarges_the_flake():
    small, middle, large = (light_of((0, 0, 0.95), zoom=z, rules="classic") for z in (1, 2, 8))
    shrunk = np.asarray(Image.fromarray(large.astype("f4")).reduce(4))
    middle = middle[270:450, 270:450]
    assert np.ptp(np.nonzero(large)[1]) > 255
    assert large.sum() == pytest.approx(64 * small.sum(), rel=0.1)
    assert np.corrcoef(shrunk.ravel(), middle.ravel())[0, 1] > 0.99


@pytest.mark.parametrize("zoom", [2, 8])
def test_a_flake_whose_centre_is_off_screen_still_shows(zoom):
    whole = light_of((0, 0, 0.5), zoom=zoom, rules="classic")
    cut = light_of((0, 0, 0.5), zoom=zoom, pan=366 / 324 / zoom, rules="classic")
    assert cut.sum() > 0
    assert np.abs(cut[:, :354] - whole[:, 366:]).max() <= 2


def over_globe(scene):
    """The picture shrunk four times, where the globe is."""
    shrunk = np.asarray(Image.fromarray(viewer.render(scene, size=(SIDE, SIDE))).reduce(4))
    return shrunk[np.hypot(*(np.indices((180, 180)) - 89.5)) < 81] / 255


@pytest.mark.parametrize(
    "settings",
    [
        {"flakes": 200_000, "flake_size": 2},
        {"flakes": 200_000, "flake_size": 4},
        {"flakes": 200_000, "flake_size": 2, "rules": "rigid", "focus": 0},
        {"flakes": 1_000_000},
    ],
    ids=str,
)
def test_haze_gives_the_picture_that_sprites_give(settings):
    scene = run(viewer.create("snow", draw="sprites", **settings), 30)
    sprites = over_globe(scene)
    scene.change(draw="haze")
    haze = over_globe(scene)
    assert np.abs(sprites - haze).mean() < 0.03
    assert haze.mean() == pytest.approx(sprites.mean(), rel=0.03)


def test_a_call_for_each_flake_draws_what_one_call_does():
    pictures = [viewer.render(viewer.create("snow", draw=method)) for method in ("sprites", "each")]
    assert np.abs(np.subtract(*pictures, dtype=int)).max() <= 1


@pytest.mark.parametrize("flakes", [4000, 100_000, 3_000_000])
def test_the_globe_is_never_a_white_disc_or_a_grey_fog(flakes):
    brightness = over_globe(run(viewer.create("snow", flakes=flakes), 60)).mean(axis=1)
    dark, middle, bright = np.percentile(brightness, [5, 50, 99])
    assert dark < 0.2
    assert 0.1 < middle < 0.45
    assert bright > 0.7


def test_zoomed_haze_turns_into_crystals():
    scene = viewer.create("snow", flakes=300_000, flake_size=2, draw="haze")
    simulation = simulation_of(scene)
    simulation.state["positions"][:] = np.array([[0.9], [0], [0]])
    simulation.state["positions"][:, -1] = (0, 0, 0.1)
    simulation.viewpoint = Viewpoint(zoom=14)
    scene.change(blur=0)
    light = viewer.render(scene, size=(SIDE, SIDE))[..., 0]
    assert arms_of(light, 0.7 * np.ptp(np.nonzero(light[360] > light[0, 0])) / 2) == 6


@pytest.mark.parametrize("flakes", [12_000, 16_000, 24_000, 40_000, 200_000])
def test_blurred_powder_never_costs_the_large_crystals_their_arms(flakes):
    scene = viewer.create("snow", flakes=flakes, rules="rigid", draw="haze")
    simulation_of(scene).state["positions"][:, 8] = (0, 0, 0.99)  # one of the largest
    assert arms_of(viewer.render(scene, size=(SIDE, SIDE))[..., 0], 27) == 6


def test_a_wake_is_the_path_that_its_flake_came_by():
    scene = viewer.create("snow")
    for _ in range(300):  # until the flow is steady
        scene.step(viewer.Controls(pointer=(0.3, 0.1)))
    past = []
    for _ in range(80):
        scene.step(viewer.Controls(pointer=(0.3, 0.1)))
        past.append(scene.state()["positions"][:2, :54].T)
    scene.draw(scene.state(), picture := viewer.Picture((-1, -1, 1, 1), 1 / 324))
    (wakes,) = (each for each in contents_of(picture).layers if isinstance(each, Chains))
    third = wakes.joints[:, 3] + wakes.origin
    misses = np.linalg.norm(third - past, axis=-1).min(axis=0)
    assert np.nanmedian(misses) < 0.1 * np.nanmedian(np.hypot(*(third - past[-1]).T))
