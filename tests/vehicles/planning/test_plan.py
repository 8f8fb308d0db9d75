import math
import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest
import shapely

from scripts.planning_problems import generated_yard
from tests.vehicles.planning.judge import judge
from viewer.base import interrupts
from viewer.vehicles import Pose, Rig, Trailer, load_rig, plan
from viewer.vehicles.model.sites import Obstacle

CAR = Rig(2.7)  # 1.8 m wide, from 1 m behind its rear axle to 3.6 m ahead
TOWING = Rig(2.7, trailers=[Trailer(1.1, 3.0)])


def at(x, y=0.0, degrees=0.0, rig=CAR):
    return rig.start(position=(x, y), heading=math.radians(degrees))


def garage(door):
    """Round the origin, with a door of that width in its east wall."""
    walls = shapely.box(-9, -6, 8, 6).difference(shapely.box(-8.8, -5.8, 7.8, 5.8))
    return [walls.difference(shapely.box(7, -door / 2, 9, door / 2))]


@pytest.mark.parametrize(("rig", "metres"), [(CAR, 20), (CAR, -7), (TOWING, 20), (TOWING, -7)])
def test_a_straight_line_is_one_move(rig, metres):
    found = plan(rig, at(0, rig=rig), at(metres, rig=rig))
    assert found.moves == pytest.approx(np.array([[0, metres]]), abs=0.06 if rig.trailers else 1e-3)
    assert (found.reversals, found.clearance, found.reason) == (0, math.inf, "")


def test_a_u_turn_in_the_open_is_about_half_a_circle():
    radius = 2.7 / math.tan(CAR.max_steer) * 1.2
    found = plan(CAR, start := at(0), goal := at(0, 2 * radius, 180))
    judge(found, CAR, start, goal)
    assert (found.reversals, found.length) == (0, pytest.approx(math.pi * radius, rel=0.06))


def test_a_rig_at_its_goal_needs_no_move():
    found = plan(CAR, start := at(0), at(0, 0, 360), [shapely.Point(0, 3)])
    assert (found.found, found.moves.shape, found.poses, found.length) == (True, (0, 2), [start], 0)
    assert found.clearance == pytest.approx(2.1)


@pytest.mark.parametrize("metres", [0.002, 0.02, 0.3])
@pytest.mark.parametrize("way", [(1, 0), (0, 1)])
def test_a_goal_that_is_a_hair_away_is_still_met(metres, way):
    case = CAR, at(0), at(*np.multiply(metres, way))
    judge(plan(*case), *case)


@pytest.mark.parametrize(("room", "most"), [(2.6, 2), (1.0, 8)])
def test_a_car_parks_by_the_kerb_in_few_shunts(room, most):
    ends = shapely.box(-9, -0.9, -1 - room / 2, 0.9), shapely.box(3.6 + room / 2, -0.9, 14, 0.9)
    sides = shapely.box(-20, -2, 20, -1.3), shapely.box(-20, 6, 20, 7)
    case = CAR, at(7, 2.6), at(0), [*ends, *sides]
    judge(found := plan(*case), *case)
    assert found.reversals <= most


@pytest.mark.parametrize(("seed", "trailers"), [(1, 0), (2, 1), (1, 2), (1, 3)])
def test_a_generated_yard_is_solved_in_few_steps(seed, trailers):
    case = generated_yard(seed, trailers)
    judge(found := plan(*case, clearance=0.05), *case, 0.05, spacing=0.1)
    assert found.reversals <= 2
    assert len(found.moves) <= 14


def test_a_long_way_still_has_few_steps():
    case = TOWING, at(0, rig=TOWING), at(200, 30, 180, TOWING), [shapely.box(100, -30, 110, 60)]
    judge(found := plan(*case), *case, spacing=0.2)
    assert len(found.moves) < 20


@pytest.mark.parametrize("rig", [CAR, TOWING], ids=["car", "towing"])
def test_a_long_straight_is_one_step(rig):
    case = rig, at(0, rig=rig), at(300, 180, 57, rig)
    judge(found := plan(*case), *case, spacing=1)
    assert len(found.moves) <= 8
    assert found.moves[:, 1].max() > 150


def test_a_thin_post_is_not_stepped_over():
    posts = [shapely.Point(x, y) for x, y in [(9, 0), (13, 1.5), (13, -1.5)]]
    case = TOWING, at(0, rig=TOWING), at(30, rig=TOWING), posts
    judge(plan(*case), *case, spacing=0.05)


@pytest.mark.parametrize(
    "corners",
    [
        [(5, -3), (5, 3), (5, 0)],
        [(2, -30), (6, -30), (6, -10), (4, -10), (4, 3), (4, -10), (2, -10)],
        [(2, -3), (6, 3), (6, -3), (2, 3)],
    ],
    ids=["no inside", "a wall traced out and back", "crossing itself"],
)
def test_all_of_an_unsound_outline_is_in_the_way(corners):
    found = plan(CAR, at(-10), at(20), [corners])
    judge(found, CAR, found.poses[0], at(20), [shapely.LinearRing(corners)])


def test_it_keeps_away_from_a_wall_where_room_is_free():
    case = CAR, at(0), at(30), [np.array([(14, -0.89), (16, -0.89), (16, -5), (14, -5)])]
    judge(found := plan(*case), *case)
    assert found.clearance > 0.4


def test_it_drives_into_a_concave_obstacle_s_mouth():
    dock = [(-3, 3), (5, 3), (5, -3), (-3, -3), (-3, -1.2), (4, -1.2), (4, 1.2), (-3, 1.2), (-3, 3)]
    case = CAR, at(-15, 8, -90), at(0), [dock]
    judge(plan(*case), *case)


def test_a_body_hangs_over_a_kerb_but_a_wheel_does_not_cross_it():
    kerb = shapely.LineString([(13.2, -30), (13.2, 30)])
    assert "blocked by the kerb" in plan(CAR, at(0), at(10), [Obstacle("the kerb", kerb)]).reason
    low = [Obstacle("the kerb", kerb, kerb=True)]
    assert plan(CAR, at(0), at(10), low).length == pytest.approx(10, abs=0.01)
    assert plan(CAR, at(0), at(20), low).length > 60


def test_the_same_call_gives_the_same_plan_wherever_the_yard_lies():
    def plan_from(x, y):
        return plan(CAR, at(x + 20, y + 4, 90), at(x, y), [shapely.Point(x + 9, y)])

    assert (plan_from(0, 0).moves == plan_from(0, 0).moves).all()
    assert plan_from(2.0**32, -(2.0**31)).moves == pytest.approx(plan_from(0, 0).moves, abs=1e-6)


def test_a_model_plans_as_well_as_a_lorry():
    toy = Rig(0.27, width=0.18, front_overhang=0.09, rear_overhang=0.1)
    case = (
        toy,
        at(2, 0.5, 90, toy),
        at(0, rig=toy),
        shapely.transform(garage(2.4), lambda p: p / 10),
    )
    judge(plan(*case), *case, spacing=0.005)


@pytest.mark.parametrize(
    ("start", "goal", "clearance", "reason"),
    [
        (at(9), at(0), 0, "The start is blocked by obstacle 2."),
        (at(0), at(30), 0, "The goal is blocked by obstacle 1."),
        (at(6), at(0), 0.5, "The start is blocked by obstacle 2, which is 0.4 m away"),
    ],
)
def test_a_blocked_end_is_named_with_what_blocks_it(start, goal, clearance, reason):
    obstacles = [shapely.box(20, -20, 40, 20), shapely.Point(10, 0)]
    found = plan(CAR, start, goal, obstacles, clearance=clearance)
    assert found.reason.startswith(reason)
    assert (found.found, found.moves.shape, found.poses) == (False, (0, 2), [start])


@pytest.mark.parametrize(
    ("count", "names"),
    [(2, "obstacle 1 and obstacle 2"), (6, "obstacle 1, obstacle 2, obstacle 3 and 3 more")],
)
def test_all_that_blocks_an_end_is_named(count, names):
    posts = [shapely.Point(20 + post / 2, 0) for post in range(count)]
    kerb = Obstacle("the kerb", shapely.Point(23.5, 0), kerb=True)  # under the nose
    assert plan(CAR, at(0), at(20), [*posts, kerb]).reason == f"The goal is blocked by {names}."


def test_a_folded_hitch_blocks_an_end():
    folded = TOWING.start(hitch_angles=[math.radians(-85)])
    reason = plan(TOWING, at(9, rig=TOWING), folded).reason
    assert reason == "The goal is blocked: hitch 1 is bent 85.0°, past its limit of 80.0°."


@pytest.mark.parametrize(
    ("door", "clearance", "words"),
    [
        (1.7, 0, "needs 1.80 m, and the widest way through is 1.70 m, at obstacle 1"),
        (2.1, 0.2, "needs 2.20 m, and the widest way through is 2.10 m"),
        (0, 0, "closed altogether, by obstacle 1"),
    ],
)
def test_a_way_is_proved_too_narrow(door, clearance, words):
    reason = plan(CAR, at(20), at(0), garage(door), clearance=clearance, effort=0.01).reason
    assert reason.startswith("The way is too narrow")
    assert words in reason


def test_a_door_that_is_just_wide_enough_is_taken():
    case = CAR, at(20, 5, 120), at(0), garage(1.9)
    judge(plan(*case), *case)


def test_running_out_of_effort_claims_no_proof():
    lane = [shapely.box(-5, -1.3, 20, 1.3).exterior]  # wide enough to pass, and not to turn round
    assert "proves nothing" in plan(CAR, at(0), at(12, 0, 180), lane, effort=0.01).reason


def test_an_interrupt_stops_it(monkeypatch):
    monkeypatch.setattr(interrupts, "_this_thread", threading.local())
    (stop := threading.Event()).set()
    interrupts.stop_this_thread_on(stop)
    with pytest.raises(CancelledError):
        plan(CAR, at(0), at(20))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rig": "car"}, "rig must be a Rig"),
        ({"start": (0, 0, 0)}, "start is not one pose"),
        ({"goal": TOWING.start()}, "goal is not one pose"),
        ({"goal": Pose(np.full((1, 2), np.nan), np.zeros(1), np.zeros(0))}, "must be finite"),
        ({"goal": at(5000)}, "limit is 1,000 times"),
        ({"obstacles": [(0, 0), (1, 0), (1, 1)]}, "obstacle 1 must be"),
        ({"obstacles": [[(0, 5), (1e30, 5), (0, 6)]]}, "Cut it down"),
        ({"clearance": -1}, "clearance cannot be -1"),
        ({"effort": math.nan}, "effort cannot be nan"),
    ],
)
def test_a_bad_argument_is_named(change, words):
    with pytest.raises(ValueError, match=words):
        plan(**{"rig": CAR, "start": at(0), "goal": at(9)} | change)


def test_a_pose_of_another_rig_and_a_longer_train_are_refused():
    with pytest.raises(ValueError, match="another rig"):
        plan(TOWING, load_rig("WB-62").start(), TOWING.start())
    triple = load_rig("WB-100T")
    with pytest.raises(ValueError, match="at most 3 trailers"):
        plan(triple, triple.start(), triple.start())
