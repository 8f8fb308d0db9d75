"""The planner in the parking game."""

import copy
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import viewer
from tests.scenes.vehicles.driver import colour_finder, hold, play, words_of
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.scene import simulation_of
from viewer.scenes.vehicles import navigator, route_marks
from viewer.vehicles import load_rig
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.parking.directions import in_short


def lane(vehicle="car", *, bay=None, **more):
    bay = {"centre": [8, 0], "length": 7, "width": 3} | (bay or {})
    level = {"vehicle": vehicle, "start": {"position": [0, 0]}, "bay": bay} | more
    return viewer.create("park", level=level)


def until_parked(scene, controls=viewer.Controls(), most=4000):  # noqa: B008 - it is frozen
    """The events on the way, and the wheel's angle at each tick."""
    events, steers = [], []
    while (state := simulation_of(scene).state)["settled"] < 20:
        assert len(steers) < most
        steers.append(float(state["steer"]))
        events += scene.step(controls)
    return events, steers


@pytest.fixture
def no_planning(monkeypatch):
    return lambda: monkeypatch.setattr(navigator, "plan_in", None)


@pytest.mark.parametrize("name", ["slipway", "double"])
def test_the_rig_drives_a_plan_within_its_steering_rate_and_earns_nothing(name):
    scene = viewer.create("park", level=name)
    hold(scene, 1, "follow")
    events, steers = until_parked(scene)
    rig, state = scene.settings.level.value.vehicle.value, scene.state()
    assert np.abs(np.diff(steers)).max() <= rig.steer_rate / 60 + 1e-12
    assert (events, state["bumps"]) == ([], 0)
    assert state["least_clearance"] > 0.15
    assert "Parked, with help" in words_of(scene)


def test_a_plan_is_shown_and_its_step_counts_down_as_the_player_drives():
    scene = lane()
    hold(scene, 5, "plan")
    assert not scene.state()["axles"].any()
    assert re.search(r"Forward 6\.\d m, straight  ·  step 1 of 1", words_of(scene))
    line = colour_finder(scene)(4.6, 0)
    assert line == pytest.approx(255 * np.array(route_marks.FORWARD[:3]), abs=25)
    hold(scene, 60, "up")
    assert re.search(r"Forward [45](\.\d)? m", words_of(scene))


def test_a_look_at_the_plan_costs_the_score_until_the_next_try():
    scene = lane()
    hold(scene, 1, "plan")
    assert not hold(scene, 125, "up") + hold(scene, 120)
    assert "Parked, with help" in words_of(scene)
    hold(scene, 1, "action")
    assert [event.name for event in hold(scene, 125, "up") + hold(scene, 120)] == ["parked"]


def test_it_plans_from_wherever_the_rig_stands_even_against_a_wall():
    scene = lane(box=[{"centre": [-3, 0], "length": 1, "width": 20}])
    hold(scene, 160, "down", "left")
    assert scene.state()["bumps"] == 1
    hold(scene, 1, "plan")
    assert "step 1 of" in words_of(scene)
    hold(scene, 1, "follow")
    until_parked(scene)
    assert scene.state()["bumps"] == 1


def test_it_corrects_a_trailer_that_is_knocked_as_it_reverses():
    scene = viewer.create("park", level="straight-back")
    hold(scene, 90, "follow")
    simulation_of(scene).state["hitch_angles"] += 0.1  # left alone, this would grow to a jackknife
    until_parked(scene)
    assert scene.state()["bumps"] == 0


def test_an_arrow_key_takes_over_and_straying_is_pointed_out():
    scene = lane(bay={"centre": [30, 0]})
    hold(scene, 30, "follow")
    hold(scene, 150, "up", "left")
    assert "Off the route" in words_of(scene)


@pytest.mark.parametrize(
    ("level", "words"),
    [
        ({"post": [{"name": "Bin", "centre": [8, 0], "radius": 0.3}]}, "blocked by Bin"),
        ({"bay": {"width": 1}}, "the bay is 7.00 by 1.00 m"),
        ({"vehicle": "baggage-train"}, "at most 3 trailers"),
    ],
)
def test_a_failure_says_why_and_costs_no_score(level, words):
    hold(scene := lane(**level), 1, "plan")
    assert words in words_of(scene).replace("\n", " ")
    assert "Score 1000" in words_of(scene)


def test_a_saved_run_replays_exactly_without_planning(tmp_path, no_planning):
    playback = Playback(viewer.create("park", level="slipway"), Archive())
    playback.steer(viewer.Controls(held="follow"))
    playback.run_to(200)
    write_scene_file(tmp_path / "run.toml", playback.recording())
    no_planning()
    again, state = viewer.load(tmp_path / "run.toml").state(), playback.scene.state()
    assert state["speed"] < 0
    assert all(np.array_equal(again[name], state[name]) for name in state)


@pytest.mark.parametrize(
    "answer",
    [[], {"moves": [[0, 1]]}, {"moves": [[0, 0]], "starts": [[0, 0, 0]]}, {"reason": 3}]
    + [{"moves": [move], "starts": [[0, 0, 0]]} for move in ([2, 1], [0, 1e9], [0, "x"])],
)
def test_a_damaged_saved_route_is_refused(answer):
    scene = lane()
    with pytest.raises(ValueError, match="damaged"):
        simulation_of(scene).step(viewer.Controls(held="plan"), lambda *_: json.dumps(answer))


def test_a_level_with_no_run_demonstrates_again_and_again_from_one_plan(no_planning):
    scene = play(lane(), 100)
    assert "winning" not in words_of(scene)
    no_planning()
    for _ in range(2):
        assert until_parked(scene, None)[0] == []
        assert "A winning run" in words_of(scene)
        assert play(scene, 240).state()["settled"] == 0


def test_a_level_s_run_that_misses_is_not_called_winning_and_gives_way_to_a_plan():
    table = copy.deepcopy(LEVELS.open("first-bay").table)
    table["run"]["moves"] = [{"held": ["up"], "ticks": 20}]
    scene, said = viewer.create("park", level=table), ""
    for _ in range(10):
        said += words_of(play(scene, 30))
    assert "misses" in said
    assert "winning" not in said
    until_parked(scene, None)


def test_an_old_run_in_which_another_rig_stood_still_stays_still(tmp_path, no_planning):
    text = 'format = 1\nscene = "park"\nticks = 200\n[settings]\nvehicle = "P"\n'
    (path := Path(tmp_path, "old.toml")).write_text(text)
    no_planning()
    assert viewer.load(path).state()["ticks"] == 0


@pytest.mark.parametrize(
    ("bay", "words"),
    [
        ({"centre": [8, 0.8]}, "Not parked: 0.20 m out on the right."),
        ({"heading": -8, "width": 4}, "Not parked: 8° askew."),
        ({"centre": [10.5, 0]}, "m out at the back."),
    ],
)
def test_a_stop_near_the_bay_says_why_it_is_not_parked(bay, words):
    scene = lane(bay=bay)
    hold(scene, 125, "up")
    assert "11.5 km/h · wheel straight" in words_of(scene)
    hold(scene, 80)
    assert words in words_of(scene)


def test_a_nose_hangs_over_a_kerb_until_the_wheels_meet_it():
    scene = lane(bay={"centre": [-9, 0]}, line=[{"points": [[6, -5], [6, 5]], "kerb": True}])
    hold(scene, 150, "up")
    assert scene.state()["axles"][0, 0] + 2.7 == pytest.approx(5.9, abs=0.02)


def test_the_keys_work_in_the_window(launch):
    window = launch("park")
    window.keys("f")
    window.wait("len(scene.state()['route_moves']) and not scene.state()['demonstration']")
    window.keys("Return")
    window.wait("scene.state()['speed'] > 0")


@pytest.mark.parametrize("side", [1, -1])
def test_a_long_reverse_of_several_trailers_is_told_by_the_last_ones_course(side):
    rig = load_rig("bucket-car")
    steers, poses = np.radians([0, 0, 12 * side, 12 * side]), [rig.start()]
    for steer in steers:  # forward, and then the same way back, which no trailer could drift from
        poses.append(rig.advance(poses[-1], steer, 7.5))
    moves = np.column_stack([steers, [-7.5] * 4])[::-1]
    plan = SimpleNamespace(rig=rig, moves=moves, poses=poses[::-1])
    found = re.findall(
        r"back it (\d+) m (?:round to the (\w+), until it faces (-?\d+)°|straight)", in_short(plan)
    )
    (bend, way, heading), (straight, *_) = found
    assert (way, int(heading)) == ("left" if side > 0 else "right", pytest.approx(0, abs=2))
    assert int(bend) + int(straight) == pytest.approx(29, abs=1)
    assert in_short(SimpleNamespace(rig=load_rig("car"), moves=moves)) == ""
    plan.moves = moves[:1]
    assert in_short(plan) == ""
