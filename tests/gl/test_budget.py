"""The frame's budget, the costs that it is worked out from, and the refinement of still clouds."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.gl.pictures import ball, every_method
from viewer.draw.buffers import frozen
from viewer.draw.camera import Camera
from viewer.draw.frame import freeze
from viewer.draw.sampling import sample
from viewer.draw.viewpoint import Viewpoint
from viewer.gl import costs
from viewer.gl.budget import LONGEST_FRAME, SMOOTH_FRAME, Budget
from viewer.gl.costs import Costs, StillMeasuringError
from viewer.gl.estimates import work_of
from viewer.gl.surface import off_screen
from viewer.scene.scene import simulation_of
from viewer.scenes.catalogue import SCENES

SCREEN, FLAT, ORBIT = (0, 0, 1280, 720), (-1, -1, 1, 1), viewer.Orbit(field_of_view=0)
POINTS = np.random.default_rng(0).uniform(-1, 1, (20_000, 3))
XY = POINTS[:, :2]

# Seconds for each unit on two machines, about as they were measured on the first.
SOFTWARE = {"layer": 3e-5, "cloud": 4e-4, "label": 1e-4, "texel": 1e-8, "call": 5e-6, "byte": 3e-10}
SOFTWARE |= {"shape": 7e-7, "rod": 2e-6, "face": 3e-7, "sprite": 3e-7, "culled": 3e-8}
SOFTWARE |= {
    f"{unit} pixel": 3e-9 for unit in ("shape", "rod", "face", "sprite", "crystal", "splat")
}
SOFTWARE |= {f"{unit} screen": 4e-9 for unit in ("sprites", "compute", "haze", "solid haze")}
SOFTWARE |= {"computed": 2e-8, "tap": 2e-8, "binned": 2e-9, "deferred": 3e-9}
CARD = SOFTWARE | {"sprite": 1e-9, "sprite pixel": 1e-11, "computed": 2e-11, "tap": 1e-11}
CARD |= {"sprites screen": 1e-10, "compute screen": 2e-10, "byte": 5e-11}


def budget_for(rates, *, compute=True):
    known = Costs("", None)
    known.rates = rates
    with off_screen((8, 8)) as surface:
        return Budget(known, replace(surface.renderer.device.capabilities, compute=compute))


def frame_of(draw, viewport=SCREEN, view=FLAT, **viewpoint):
    camera = Camera(view, viewport, viewpoint=Viewpoint(**viewpoint))
    draw(picture := camera.blank_picture())
    return freeze(picture, camera)


def fit(frame, tiles=1):
    return budget_for(SOFTWARE).fit(frame, None, tiles)


@pytest.fixture
def surface(monkeypatch):
    """A small one, whose renderer has the costs of the slow machine and never waits to refine."""
    monkeypatch.setattr("viewer.gl.passes.particles.REST", 0)
    monkeypatch.setattr("viewer.gl.budget._overhead", lambda frame: {})  # tiles stand for slowness
    with off_screen((96, 64)) as surface:
        compute = surface.renderer.device.capabilities.compute
        monkeypatch.setattr(surface.renderer, "budget", budget_for(dict(SOFTWARE), compute=compute))
        yield surface
        surface.renderer.discard("tile")


def shown(surface, frame, tiles=1):
    surface.renderer.upload(frame, "tile", tiles=tiles)
    surface.renderer.draw(frame, surface.framebuffer, "tile")
    return surface.read().astype(float)


def tiles_for(frame, seconds):
    """So many that the frame's particles take each tile's share of `seconds`."""
    work = budget_for(SOFTWARE).work_of(frame)
    varying = {unit for unit in work if unit.split()[-1] not in ("screen", "layer", "cloud")}
    return round(seconds / sum(SOFTWARE[unit] * work[unit] for unit in varying))


def alternating(picture):
    for number in range(1000):
        picture.particles(XY[:1], 0.01, "#ffffff", look=("soft", "glow")[number % 2])


# What is drawn, how to count what is left of it, and the seconds that each takes on that machine.
HEAVY = {
    "discs": (
        lambda p: p.discs(XY / 2, 0.5, "white"),
        lambda f: len(f.layers[0].rows),
        362**2 * 3e-9,
    ),
    "balls": (
        lambda p: p.discs(POINTS / 2, 0.5, "white"),
        lambda f: len(f.layers[0].rows),
        362**2 * 3e-9,
    ),
    "sprites": (
        lambda p: p.particles(XY / 2, 0.5, "white", draw="sprites"),
        lambda f: len(XY) / f.layers[0].plan.strides[0],
        32 * 180**2 / 24 * 3e-9,
    ),
    "boxes": (
        lambda p: p.boxes(POINTS / 2, (0.5, 0.5, 0.5), "white"),
        lambda f: len(f.layers[0].instances),
        2 * 180**2 * 3e-9,
    ),
    "text": (lambda p: [p.text(point, "a") for point in XY[:6000]], lambda f: len(f.labels), 1e-4),
    "layers": (alternating, lambda f: len(f.layers), 4.3e-4),
    "image": (
        lambda p: p.image(np.zeros((6000, 6000, 3), "u1"), (0, 0), (1, 1)),
        lambda f: f.layers[0].pixels[..., 0].size,
        1e-8,
    ),
}


@pytest.mark.parametrize("kind", HEAVY)
def test_whatever_is_too_slow_is_thinned_to_what_the_time_allows(kind):
    paint, count, seconds_each = HEAVY[kind]
    fitted = fit(frame_of(paint, view=ORBIT))
    assert LONGEST_FRAME / 2.2 < count(fitted.frame) * seconds_each < 1.3 * LONGEST_FRAME


@pytest.mark.parametrize(
    "paint",
    [
        lambda p: p.chains(XY.reshape(-1, 4, 2), 0.1, "white"),
        lambda p: p.chains(XY, 0.1, "white"),
        lambda p: p.triangles(XY[2:].reshape(-1, 3, 2), "white"),
        lambda p: p.triangles(POINTS[2:].reshape(-1, 3, 3), "white"),
        lambda p: p.mesh(POINTS, np.arange(18_000).reshape(-1, 3), "white"),
    ],
)
def test_a_thinned_layer_still_draws(paint, surface):
    pixels = shown(surface, frame_of(paint, (0, 0, 96, 64), ORBIT), tiles=500)
    assert surface.renderer.share_drawn("tile") <= 0.5
    assert pixels[32, 48].min() > 100


@pytest.mark.parametrize("name", SCENES)
def test_no_scene_loses_anything_at_its_defaults(name):
    simulation = simulation_of(scene := viewer.create(name))
    fitted = fit(simulation.frame(simulation.camera(SCREEN, 1)))
    assert fitted.share == 1, scene
    assert not any(getattr(layer, "is_sampled", False) for layer in fitted.frame.layers)


@pytest.mark.parametrize(
    ("centre", "radius", "pixels"),
    [((9, 9), 0.5, 0), ((0, 0), 0.5, 362**2), ((0, 0), 50, 1280 * 720)],
)
def test_the_estimate_is_the_area_in_view(centre, radius, pixels):
    frame = frame_of(lambda picture: picture.discs([centre] * 100, radius, "#ffffff"))
    work = work_of(frame.layers[0], frame.camera, frame.snapshot)
    assert work == pytest.approx({"shape": 100, "shape pixel": 100 * pixels})


def test_zooming_in_brings_the_guard_and_tiles_share_the_time():
    def draw(picture):
        picture.discs(XY / 100, 0.01, "#ffffff")

    assert fit(frame_of(draw)).share == 1
    near = frame_of(draw, zoom=100)
    assert fit(near, tiles=4).share < fit(near).share / 3 < 0.01


def test_light_layers_and_clouds_stay_whole_beside_a_heavy_one():
    def draw(picture):
        picture.discs(XY[:50], 0.01, "#ffffff")
        picture.particles(XY[:50], 0.01, "white", draw="sprites")
        HEAVY["sprites"][0](picture)

    budget, frame = budget_for(SOFTWARE), frame_of(draw)
    budget.allowance = 1e-5  # as on a machine that is busy with something else
    assert budget.fit(frame, None, 1).frame.layers[0] is frame.layers[0]
    discs, particles = fit(frame).frame.layers
    assert discs is frame.layers[0]
    assert particles.plan.strides[0] == 1 < particles.plan.strides[1]


@pytest.mark.parametrize("slowness", [0.3, 1, 4, 12])
def test_it_settles_on_a_machine_that_is_not_as_estimated(slowness):
    paint, count, seconds_each = HEAVY["discs"]
    budget, frame, times = budget_for(SOFTWARE), frame_of(paint), []
    for _ in range(12):
        times.append(slowness * seconds_each * count(budget.fit(frame, None, 1).frame))
        budget.learn(times[-1])
    assert LONGEST_FRAME / 2 <= times[-1] <= 2 * LONGEST_FRAME
    assert len(set(times[-5:])) == 1


def test_on_a_busy_machine_a_modest_mesh_and_its_labels_stay_whole():
    def paint(picture):
        picture.boxes(POINTS[:10_000], 0.001, "white")
        picture.text((0, 0), "one")
        picture.text((0, 1), "two")
        picture.discs(XY, 0.05, "white")

    budget, frame = budget_for(SOFTWARE), frame_of(paint, view=ORBIT)
    for _ in range(12):
        lighter = budget.fit(frame, None, 1).frame
        budget.learn(1.0)
    mesh, discs = lighter.layers
    assert (len(mesh.instances), len(lighter.labels)) == (10_000, 2)
    assert len(discs.rows) < len(XY) / 4


def test_one_slow_frame_changes_nothing():
    budget, frame = budget_for(SOFTWARE), frame_of(lambda p: p.discs(XY, 0.05, "white"))
    for measured in (0.1, 1.5, 0.1):
        budget.fit(frame, None, 1)
        budget.learn(measured)
    assert budget.allowance == LONGEST_FRAME


@pytest.mark.parametrize("slowness", [0.5, 1, 4])
def test_orbiting_a_still_cloud_settles_on_thirty_frames_a_second(slowness):
    points = np.broadcast_to(frozen(ball(1)), (10**8, 3))
    budget, fitted, times = budget_for(SOFTWARE), None, []
    for turn in range(60):
        frame = frame_of(lambda p: p.particles(points, 0.001, "white"), view=ORBIT, yaw=turn)
        fitted = budget.fit(frame, fitted, 1)
        times.append(0.01 + slowness * 2e-9 * len(points) / fitted.frame.layers[0].plan.strides[0])
        budget.learn(times[-1])
    assert SMOOTH_FRAME / 1.6 < min(times[-15:]) <= max(times[-15:]) <= SMOOTH_FRAME


@pytest.mark.parametrize(
    ("count", "rates", "compute", "method"),
    [
        (2000, SOFTWARE, True, "sprites"),
        (300_000, SOFTWARE, True, "haze"),
        (300_000, CARD, True, "sprites"),
        (50_000_000, CARD, True, "compute"),
        (50_000_000, CARD, False, "sprites"),
        (50_000_000, CARD | {"binned": 2e-10}, False, "haze"),
    ],
)
def test_auto_takes_the_quickest_method_that_the_driver_has(count, rates, compute, method):
    points = np.broadcast_to(frozen(ball(1)), (count, 3))
    frame = frame_of(lambda picture: picture.particles(points, 0.004, "white"))
    assert budget_for(rates, compute=compute).choose(frame).frame.layers[0].method == method


def test_a_rate_is_the_slope_of_its_probe_and_is_measured_once_for_a_machine(tmp_path, monkeypatch):
    def time_frame(frame):
        counts.append(count := len(frame.layers[0].rows))
        return 0.003 + 5e-7 * count, {"shape": count}

    monkeypatch.setattr(costs.platformdirs, "user_cache_path", lambda *_, **__: tmp_path)
    counts = []
    assert Costs("a", time_frame).seconds({"shape": 1e6, "rod": 0}) == pytest.approx(0.5)
    counts.clear()
    assert Costs("a", time_frame).seconds({"shape": 1e6}) == pytest.approx(0.5)
    assert not counts

    (file,) = tmp_path.iterdir()
    for damage in ("{", "[]", json.dumps({"shape": -1})):
        file.write_text(damage)
        assert Costs("a", time_frame).seconds({"shape": 1e6}) == pytest.approx(0.5)
    (late := Costs("b", time_frame)).deadline = 0
    with pytest.raises(StillMeasuringError):
        late.seconds({"shape": 1})


def test_every_probe_does_more_of_its_own_unit_as_it_grows():
    with off_screen((8, 8)) as surface:
        budget = budget_for(SOFTWARE)
        known = Costs("", lambda frame: (0, budget.work_of(frame)))
        assert surface.renderer.costs._measure("shape pixel") > 0
    assert costs._PROBES.keys() == SOFTWARE.keys()
    for unit, probe in costs._PROBES.items():
        little, much = (known._time(unit, n)[1] for n in (probe.fewest, 2 * probe.fewest or 1))
        assert much > 1.5 * little, unit


@pytest.mark.parametrize("period", [2, 3, 5, 64, 1000])
@pytest.mark.parametrize("stride", [2, 3, 5, 64, 1000])
def test_no_sample_falls_in_step_with_the_data(period, stride):
    indices = sample(4000 * stride, 4000)
    assert (np.diff(indices) > 0).all()
    share, wanted = np.mean(indices % period == 0), 1 / period
    assert share == pytest.approx(wanted, abs=4 * math.sqrt(wanted / 4000))


@every_method
@pytest.mark.parametrize("is_still", [False, True])
def test_a_sample_of_two_interleaved_clouds_shows_both_as_brightly(
    draw, is_still, surface, monkeypatch
):
    monkeypatch.setattr("viewer.gl.particles.haze._LARGEST_SAMPLE", 27_000)
    points = 0.4 * ball(80_000) + np.tile([(-0.7, 0, 0), (0.7, 0, 0)], (40_000, 1))
    points.flags.writeable = not is_still

    def frame(yaw):
        paint = lambda p: p.particles(points, 0.05, "white", opacity=0.002, draw=draw)  # noqa: E731
        return frame_of(paint, (0, 0, 96, 64), ORBIT, yaw=yaw)

    whole = shown(surface, frame(0), tiles=None)
    surface.renderer.budget.smooth_allowance = LONGEST_FRAME
    _, part = (shown(surface, frame(yaw), tiles_for(frame(0), 0.4)) for yaw in (1, 0))
    assert surface.renderer.share_drawn("tile") <= 0.5
    for half in np.s_[:48], np.s_[48:]:
        assert part[:, half].sum() == pytest.approx(whole[:, half].sum(), rel=0.01)


@every_method
@pytest.mark.parametrize("look", ["soft", "solid"])
@pytest.mark.parametrize("view", [ORBIT, FLAT], ids=["3D", "flat"])
def test_a_cloud_at_rest_is_refined_until_it_is_exact(draw, look, view, surface, monkeypatch):
    monkeypatch.setattr("viewer.gl.particles.haze._LARGEST_SAMPLE", 10_000)
    points = frozen(ball(40_000))

    def paint(picture):
        opacity = 1 if look == "solid" else 0.02
        picture.particles(points, 0.05, "viridis", points[:, 0], opacity, look, draw)
        picture.particles(points[:9], 0.3, "red", None, opacity, look, draw)
        picture.discs((0.3, 0, 0), 0.3, "white")

    def frame(yaw=0):
        return frame_of(paint, (0, 0, 96, 64), view, yaw=yaw, zoom=1 + yaw / 99)

    renderer, exact = surface.renderer, shown(surface, frame(), tiles=None)
    tiles = tiles_for(frame(), 0.4)
    shown(surface, frame(9), tiles)
    errors, shares = [], []
    while not shares or renderer.is_refining("tile"):
        errors.append(np.abs(shown(surface, frame(), tiles) - exact))
        shares.append(renderer.share_drawn("tile"))
    assert 3 <= len(shares) <= 8
    assert shares == sorted(set(shares))
    assert errors[0].mean() > errors[-2].mean() > errors[-1].mean()
    assert np.count_nonzero(errors[-1].max(axis=2) > 1) <= 2  # where two depths round alike
    assert (np.abs(shown(surface, frame(), tiles) - exact) == errors[-1]).all()
