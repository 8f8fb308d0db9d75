import copy

import numpy as np
import pytest

import viewer
from tests.scenes.vehicles.driver import colour_finder, hold, play, words_of
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.scene_file import read_scene_file, write_scene_file
from viewer.scene.scene import simulation_of
from viewer.scenes.catalogue import SOURCES
from viewer.scenes.vehicles.driver import pose_in
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.model.outlines import outline_of, to_world

NOSE = 3.6  # of the built-in car, from its rear axle


def lane(vehicle="car", *, bay=None, **obstacles):
    """A level that starts at the origin, with a bay straight ahead."""
    bay = {"centre": [6, 0], "length": 7, "width": 6} | (bay or {})
    level = {"vehicle": vehicle, "start": {"position": [0, 0]}, "bay": bay}
    return viewer.create("park", level=level | obstacles)


def wall(x):
    return [{"centre": [x + 0.5, 0], "length": 1, "width": 10}]


def drive_the_run(scene):
    run = scene.settings.level.value.run
    scene.change(assist=run.assist)
    moves = zip(run.held, np.diff(run.ends, prepend=0), strict=True)
    return [event for held, ticks in moves for event in hold(scene, ticks, *held)]


def test_every_level_file_is_in_the_course():
    assert sorted(LEVELS.names) == sorted(path.stem for path in LEVELS.folder.glob("*.toml"))
    first, *_, last = (LEVELS.open(name).value.vehicle.value for name in LEVELS.names)
    assert (len(first.trailers), len(last.trailers)) == (0, 3)


@pytest.mark.parametrize("name", LEVELS.names)
def test_each_level_s_run_wins_with_room_to_spare(name):
    table = copy.deepcopy(LEVELS.open(name).table)
    table["start"]["heading"] += 1e-3  # far more than any machine's rounding
    scene = viewer.create("park", level=table)
    (event,) = drive_the_run(scene)
    level, state = scene.settings.level.value, scene.state()
    bay, pose = level.bay, pose_in(state)
    assert (event.name, event.details["bumps"]) == ("parked", 0)
    assert state["least_clearance"] > 0.3
    assert bay.skew(pose) < bay.tolerance / 2
    corners = outline_of(level.vehicle.value).bodies(pose)[0 if bay.whole_rig else -1 :]
    in_bay = to_world(corners - bay.centre, (0, 0), -bay.heading)
    assert (np.abs(in_bay) < np.divide(bay.size, 2) - 0.15).all()


def test_the_demonstration_parks_but_earns_nothing():
    scene = viewer.create("park")
    while simulation_of(scene).state["settled"] < 20:
        assert (scene.step(), scene.tick < 500) == ([], True)


def test_coasting_in_from_a_demonstration_earns_nothing():
    scene = viewer.create("park")
    play(scene, 35 + scene.settings.level.value.run.ends[-2])
    assert not hold(scene, 120)
    assert scene.state()["settled"] == 20


def test_a_key_ends_the_demonstration_and_starts_a_whole_attempt():
    watched = play(viewer.create("park"), 200)
    assert drive_the_run(watched) == drive_the_run(viewer.create("park")) != []


def test_time_changes_of_direction_and_bumps_make_the_score():
    scene = lane(box=wall(12))
    assert not hold(scene, 50)  # the clock waits for the first move
    assert not hold(scene, 300, "up") + hold(scene, 130, "down")
    (event,) = hold(scene, 100)
    seconds = (scene.state()["ticks"]) / 60
    assert 430 / 60 < seconds < 490 / 60
    assert (event.details["direction_changes"], event.details["bumps"]) == (1, 1)
    assert event.details["score"] == round(1000 - 5 * seconds - 25 - 100)
    assert f"Parked: {event.details['score']}" in words_of(scene)
    hold(scene, 1, "action")
    assert (scene.state()["ticks"], *scene.state()["axles"][0]) == (0, 0, 0)


def test_centred_but_askew_is_not_parked():
    scene = lane(bay={"heading": 30})
    assert not hold(scene, 90, "up") + hold(scene, 200)
    assert "30° askew" in words_of(scene)
    square = lane()
    assert hold(square, 90, "up") + hold(square, 200)


def test_driving_through_the_bay_is_not_parking():
    assert not hold(lane(), 300, "up")


@pytest.mark.parametrize("x", np.linspace(12, 12.05, 4))
def test_a_thin_post_stops_the_rig_from_top_speed(x):
    scene = lane(post=[{"centre": [x, 0.3], "radius": 0.001}])
    hold(scene, 240, "up")
    state = scene.state()
    assert 0 < x - NOSE - state["axles"][0, 0] < 0.02
    assert (state["speed"], state["bumps"]) == (0, 1)
    assert state["clearance_ends"][1] == pytest.approx([x, 0.3], abs=0.002)


def test_contact_is_shown_where_it_happens():
    scene = lane(box=wall(8))
    hold(scene, 200, "up")
    x, y = scene.state()["clearance_ends"][1]
    red, green, _ = colour_finder(scene)(x + 0.15, y)
    assert red > green + 40
    assert "Bump" in words_of(scene)


def test_a_drawbar_collides():
    body = {"width": 1.8, "rear_overhang": 0.5}
    trailer = {"hitch": 1, "length": 12, "body_front": 1, **body}
    car = {"wheelbase": 2.7, "front_overhang": 0.9, "max_steer": 35, "trailer": [trailer], **body}
    scene = lane(car, post=[{"centre": [-3, 0.55], "radius": 0.01}])
    assert scene.state()["clearance"] < 0.5  # no body is within two metres of it
    hold(scene, 200, "up", "left")
    assert scene.state()["bumps"] == 1
    assert scene.state()["axles"][1, 0] < -3 - 2


def test_the_clearance_is_live():
    scene = lane(box=wall(8))
    hold(scene, 60, "up")
    expected = 8 - NOSE - scene.state()["axles"][0, 0]
    assert f"Clearance {expected:.2f} m" in words_of(scene)


@pytest.mark.parametrize("name", LEVELS.names)
def test_any_level_starts_clear_with_a_far_larger_vehicle(name):
    scene = viewer.create("park", level=name, vehicle="WB-100T")
    assert scene.state()["clearance"] > 0
    assert scene.state()["axles"].shape == (6, 2)


def test_a_saved_run_holds_its_level_and_vehicle(tmp_path):
    playback = Playback(viewer.create("park", level="driveway"), Archive())
    playback.steer(viewer.Controls(held={"up", "left"}))
    for _ in range(60):
        playback.step()
    write_scene_file(tmp_path / "run.toml", playback.recording())
    assert "wheelbase" in (tmp_path / "run.toml").read_text()
    again = read_scene_file(tmp_path / "run.toml", SOURCES).start()
    hold(again, 60, "up", "left")
    assert (again.state()["axles"] == playback.scene.state()["axles"]).all()
    assert again._contest == playback.scene._contest


def test_obstacles_are_drawn_to_their_outlines():
    pond = {"look": "water", "points": [[0, 4], [9, 4], [9, 9], [6, 9], [6, 6], [0, 6]]}
    colour_at = colour_finder(lane(polygon=[pond], view=[[-10, -5], [20, 12]]))
    assert colour_at(0.3, 5.7).tolist() == colour_at(8.7, 8.7).tolist() == [0x16, 0x3A, 0x5C]
    assert colour_at(5.7, 6.3).tolist() == colour_at(9.3, 5).tolist() == [0x1A, 0x20, 0x30]


@pytest.mark.parametrize("name", LEVELS.names)
def test_the_rig_starts_clear_of_the_windows_title_and_notes(name):
    scene = viewer.create("park", level=name)
    camera = simulation_of(scene).camera((0, 0, 1280, 720), 1)
    corners = outline_of(LEVELS.open(name).value.vehicle.value).at(pose_in(scene.state()))
    for x, y in map(camera.to_viewport, corners.reshape(-1, 2)):
        assert x > 320 or 720 - y > 175
