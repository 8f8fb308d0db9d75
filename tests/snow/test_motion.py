import math
import tracemalloc

import numpy as np
import pytest

import viewer
from tests.support.scenes import bits, run
from viewer.base import threads
from viewer.scene.scene import simulation_of

R = 180  # the tutorial's radius, in pixels


def radii(scene):
    return np.linalg.norm(scene.state()["positions"].astype(float), axis=0)


def spread(scene):
    """The thinnest principal spread over the widest."""
    variances = np.linalg.eigvalsh(np.cov(scene.state()["positions"]))
    return math.sqrt(max(variances[0], 0) / variances[2])


def tangent_step(x, y, z, u, v):
    a, b = math.atan2(z, x), math.atan2(z, y)
    return x + u * math.sin(a), y + v * math.sin(b), z - u * math.cos(a) - v * math.cos(b)


def exact_turn(x, y, z, u, v):
    a, length = math.atan2(z, x) - u / R, math.hypot(x, z)
    x, z = length * math.cos(a), length * math.sin(a)
    b, length = math.atan2(z, y) - v / R, math.hypot(y, z)
    return x, length * math.cos(b), length * math.sin(b)


@pytest.mark.parametrize(("rules", "oracle"), [("classic", tangent_step), ("rigid", exact_turn)])
def test_the_tutorials_rules_match_their_formulas(rules, oracle):
    scene = viewer.create("snow", flakes=150, rules=rules)
    simulation_of(scene).state["positions"][:, :2] = [[0, 0.5], [0.5, 0], [0, 0]]  # on the axes
    u = v = restarts = 0
    for _ in range(60):
        before = R * scene.state()["positions"].T.astype(float)
        scene.step(viewer.Controls(pointer=(0.6, -0.3)))
        u, v = u + (-0.1 * 0.6 * R - u) / 10, v + (0.1 * 0.3 * R - v) / 10
        for old, new in zip(before, R * scene.state()["positions"].T, strict=True):
            expected = oracle(*old, u, v)
            if rules == "classic" and math.hypot(*expected) >= R:
                restarts += 1
                assert math.hypot(*new) <= 0.05 * R
            else:
                assert math.dist(new, expected) < 1e-4
    assert (restarts > 0) == (rules == "classic")


def test_rigid_keeps_every_radius_even_when_shaken():
    scene = viewer.create("snow", rules="rigid", flakes=500)
    before = radii(scene)
    run(run(scene, 3000), 20, viewer.Controls(held="action"))
    assert radii(scene) == pytest.approx(before, rel=2e-5)


def test_classic_flattens_but_its_flakes_stay_distinct():
    scene = run(viewer.create("snow", rules="classic"), 2000, viewer.Controls(pointer=(0.5, 0)))
    assert spread(scene) < 0.1
    assert len(np.unique(scene.state()["positions"], axis=1).T) == 4000


@pytest.mark.parametrize(
    ("seed", "pointer"),
    list(enumerate([None, (0, 0), (0.2, 0.064), (0.2, 0), (1, 0), (0, -1), (0.7, 0.7), (1e9, -3)])),
)
def test_the_globe_stays_a_moving_ball_wherever_the_pointer_rests(seed, pointer):
    controls = viewer.Controls(pointer=pointer)
    scene = run(viewer.create("snow", seed=seed), 3000, controls)
    before = scene.state()["positions"]
    scene.step(controls)
    assert spread(scene) > 0.65
    assert radii(scene).max() <= 1
    assert np.linalg.norm(scene.state()["positions"] - before, axis=0).min() > 1e-4


def test_flakes_swell_outward_and_restart_at_the_centre():
    scene = viewer.create("snow")
    before = radii(scene)
    after = radii(run(scene, 30))
    restarted = after < before - 0.3
    assert 20 < restarted.sum() < 400
    assert before[restarted].min() > 0.95
    assert (after[~restarted] > before[~restarted]).mean() > 0.9


@pytest.mark.parametrize("side", [-1, 1])
def test_the_near_side_turns_against_the_pointer(side):
    controls = viewer.Controls(pointer=(side, 0))
    scene = run(viewer.create("snow"), 100, controls)
    before = scene.state()["positions"]
    moved = run(scene, 1, controls).state()["positions"] - before
    assert np.median(side * moved[0, before[2] > 0.5]) < -0.003


@pytest.mark.parametrize("rules", ["default", "classic"])
def test_changing_the_count_keeps_the_flakes_already_there(rules):
    scene = run(viewer.create("snow", rules=rules), 20)
    first = scene.state()["positions"]
    for count in (8000, 2_500_000, 1000):
        scene.change(flakes=count)
        positions = scene.state()["positions"]
        assert (positions.shape, positions.dtype) == ((3, count), np.float32)
        assert (positions[:, :4000] == first[:, :count]).all()
        assert radii(scene).max() <= 1
        assert len(np.unique(positions[0])) > 0.9 * count


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    def outcome(count):
        monkeypatch.setattr(threads, "thread_count", lambda: count)
        scene = viewer.create("snow", flakes=1_200_003)
        return bits(run(scene, 3, viewer.Controls(pointer=(0.3, 0.2), held="action")))

    assert outcome(1) == outcome(2) == outcome(7)


def test_a_step_allocates_nothing_that_grows_with_the_count():
    scene = run(viewer.create("snow", flakes=2_000_000), 2)
    tracemalloc.start()
    scene.step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000
