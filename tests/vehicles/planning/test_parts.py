"""The planner's parts, each against a plain way of getting the same answer."""

import math

import numpy as np
import pytest
import shapely

from viewer.vehicles import Rig, Trailer
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import configuration_of, lock_of
from viewer.vehicles.model.sites import site_of
from viewer.vehicles.planning.checking import check
from viewer.vehicles.planning.contacts import find_contacts
from viewer.vehicles.planning.ground import Ground
from viewer.vehicles.planning.problem import TOLERANCE, Task, problem_of
from viewer.vehicles.planning.reeds_shepp import reeds_shepp

CAR, TOWING = Rig(2.7), Rig(2.7, trailers=[Trailer(1.3, 3.0)])


def task_of(rig, start, goal, obstacles, clearance=0.0):
    ends = np.array([configuration_of(start), configuration_of(goal)])
    return Task(rig, ends, Ground(site_of(obstacles)), clearance, TOLERANCE)


def verdict_on(rig, move, obstacles=(), *, clearance=0.0, slip=0.0, miss=0.0):
    start, end = rig.start(), rig.advance(rig.start(), move[0], move[1] + slip)
    task = task_of(rig, start, rig.advance(end, 0, miss), obstacles, clearance)
    return check(task, np.array([move], dtype=float), [start, end])


@pytest.mark.parametrize(
    ("arguments", "options", "fault"),
    [
        ((CAR, (0.62, 5)), {}, "lock"),
        ((CAR, (0, 5)), {"slip": 0.002}, "next pose"),
        ((CAR, (0, 5)), {"miss": 0.002}, "misses the goal"),
        ((TOWING, (0, 5)), {"miss": 0.11}, "misses the goal"),
        ((TOWING, (0.5, -6)), {}, "hitch"),
        ((CAR, (0, 50), [shapely.Point(25, 0.899)]), {}, "too near"),
        ((CAR, (0, 50), [shapely.Point(25, 1.2)]), {"clearance": 0.31}, "too near"),
    ],
)
def test_the_check_refuses_each_kind_of_wrong_plan(arguments, options, fault):
    assert fault in verdict_on(*arguments, **options).fault


@pytest.mark.parametrize("gap", [0.3, 0.004, -0.002])
def test_the_check_measures_the_circle_of_the_outer_corner(gap):
    radius = 2.7 / math.tan(0.5)
    post = shapely.Point(math.hypot(radius + 0.9, 3.6) + gap, radius)
    verdict = verdict_on(CAR, (0.5, 2 * radius), [post])
    assert bool(verdict.fault) == (gap < 0)
    assert gap - 0.002 < verdict.clearance <= gap or gap < 0


def test_the_quick_test_of_contact_agrees_with_shapely_over_a_whole_movement():
    random = np.random.default_rng(0)
    for _ in range(40):
        start, steer = (
            TOWING.start(hitch_angles=random.uniform(-1, 1, 1)),
            random.uniform(-0.6, 0.6),
        )
        poses = TOWING.advance(start, steer, np.full(40, random.choice([-0.02, 0.02])))
        edge = shapely.LineString(random.uniform((-6, -3), (5, 3)) + random.normal(0, 0.3, (2, 2)))
        true = shapely.distance(outline_of(TOWING).polygons(poses), edge).min()
        ends = (task := task_of(TOWING, poses[0], poses[-1], [edge])).ends
        problem = problem_of(task)[0]
        shapes = problem.circles, problem.parts, problem.links
        quick = find_contacts(*shapes, *ends, 5.0, -math.inf, problem.contacts)
        assert true - 0.06 < max(quick, 0) <= true + 0.01


def test_a_shortcut_rolls_to_its_goal():
    random, moves = np.random.default_rng(1), np.zeros((3, 2))
    for goal in random.uniform(-9, 9, (60, 3)):
        cost = reeds_shepp(np.zeros(3), goal, lock_of(CAR), (0.0, 0.0), (0.0, 1.0), moves)
        end = CAR.advance(CAR.start(), np.arctan(2.7 * moves[:, 0]), moves[:, 1])[-1]
        assert end.axles[0] == pytest.approx(goal[:2], abs=1e-7)
        assert math.remainder(end.headings[0] - goal[2], math.tau) == pytest.approx(0, abs=1e-7)
        assert cost == pytest.approx(np.abs(moves[:, 1]).sum())
