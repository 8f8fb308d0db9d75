"""The classic rules against the tutorial's, written in Flash's coordinates, where y points down."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.chains import oracle
from tests.scenes.chains.playing import play, pointing
from viewer.scenes.catalogue import open_source


def flash(points):
    """From the stage to Flash, or back."""
    return np.multiply(points, (1, -1)) + np.array([0, 400])


def pointer_at(frame):
    return 275 + 260 * math.sin(frame / 11), 200 + 190 * math.cos(frame / 7)


class Ball:
    def __init__(self, gravity):
        self.x, self.y, self.vx, self.vy, self.gravity = 0.0, 0.0, 10.0, 0.0, gravity

    def move(self):
        self.vy += self.gravity
        self.x += self.vx
        self.y += self.vy
        if self.x < 15 or self.x > 535:
            self.x = 15 if self.x < 15 else 535
            self.vx *= -0.95
        if self.y < 15 or self.y > 385:
            self.y = 15 if self.y < 15 else 385
            self.vy *= -0.95


@pytest.mark.parametrize(
    ("preset", "base", "lengths", "bend"),
    [
        ("drag-one", (275, 200), [100], 0),
        ("drag-two", (100, 50), [100, 100], 0),
        ("drag-ten", (275, 200), [40] * 10, 0.1),
        ("reach-two", (210, 160), [60, 80], 0.1),
        ("reach-slow", (210, 160), [60, 80], 0.1),
        ("reach-ten", (30, 30), [50] * 10, 0.1),
        ("chase-classic", (30, 30), [45] * 9, 0.1),
        ("juggle-classic", (300, 385), [45] * 4, -0.1),
    ],
)
def test_a_preset_starts_as_its_demo_does(preset, base, lengths, bend):
    scene = open_source(preset).start()
    expected = oracle.chain(lengths, [bend] * len(lengths), base)
    assert_allclose(flash(scene.state()["joints"]), expected, atol=1e-9)
    assert scene.rate == 30


@pytest.mark.parametrize("segments", [1, 2, 10])
@pytest.mark.parametrize(("name", "rule"), [("drag", oracle.drag), ("reach", oracle.classic)])
def test_drag_and_reach_make_the_tutorials_pass_each_frame(name, rule, segments):
    scene = viewer.create(name, rules="classic", segments=segments)
    joints = flash(scene.state()["joints"])
    for frame in range(200):
        scene.step(pointing(*flash(pointer_at(frame))))
        joints = rule(joints, pointer_at(frame))
        assert_allclose(flash(scene.state()["joints"]), joints, atol=1e-6)


def test_the_slow_preset_makes_one_pass_a_second():
    joints = play(open_source("reach-slow").start(), 90, pointing(150, 300))["joints"]
    assert np.flatnonzero(np.diff(joints, axis=0).any(axis=(1, 2))).tolist() == [29, 59, 89]
    assert_allclose(joints[30], oracle.classic(joints[0], (150, 300)))


def test_the_chase_follows_the_ball_until_it_dies_out():
    run, ball = play(viewer.create("chase", rules="classic"), 2500), Ball(gravity=0.3)
    joints, balls = flash(run["joints"]), flash(run["balls"][:, 0])
    for frame in range(1, 600):
        ball.move()
        assert_allclose(balls[frame], (ball.x, ball.y), atol=1e-6)
        assert_allclose(joints[frame], oracle.classic(joints[frame - 1], balls[frame]), atol=1e-9)
    assert balls[-200:, 1].min() > 380


def test_the_juggler_only_nudges_the_ball_and_drops_it():
    run, ball = play(viewer.create("juggle", rules="classic"), 600), Ball(gravity=0.2)
    joints, balls = flash(run["joints"]), flash(run["balls"][:, 0])
    nudges = []
    for frame in range(1, 601):
        ball.move()
        assert_allclose(balls[frame], (ball.x, ball.y), atol=1e-6)
        assert_allclose(joints[frame], oracle.classic(joints[frame - 1], balls[frame]), atol=1e-9)
        if math.dist(joints[frame, -1], (ball.x, ball.y)) < 15:
            nudges.append(run["velocities"][frame, 0, 0] - ball.vx)
            ball.vx += nudges[-1]
            ball.vy -= 1.001
    assert -1 <= min(nudges) < -0.7 < 0.7 < max(nudges) <= 1
    assert run["drops"][-1] == (balls[:, 1] == 385).sum() > 0
