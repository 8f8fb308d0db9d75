import cmath
import math

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose, assert_array_equal

import viewer
from tests.chains.oracle import chain, gap
from tests.scenes.chains.playing import click, drag, labels_of, pointing
from viewer.chains import load_skeleton, solve_tree
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.scene import simulation_of
from viewer.scenes.chains.pose import handles, region
from viewer.scenes.chains.pose.handles import Kind

TRAY = handles.TRAY.real, handles.TRAY.imag


def button(scene, kind):
    place = handles.buttons(scene.state())[kind]
    return np.array([place.real, place.imag])


def toward(degrees, distance):
    return distance * np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])


def tap(scene, place, key):
    scene.step(pointing(*place, key))
    scene.step(pointing(*place))


def least_gap(state):
    bones = [
        state["joints"][[parent, bone]] for bone, parent in enumerate(state["parents"]) if bone
    ]
    return min(gap(bone, state["obstacles"]) for bone in bones)


@pytest.fixture
def one():
    """A scene with one upright bone, 110 px long, and that bone's two ends."""
    scene = viewer.create("pose", skeleton="bone")
    return scene, *scene.state()["joints"]


def test_a_skeleton_comes_back_in_its_own_unit():
    given, shown = load_skeleton("arm"), viewer.create("pose").skeleton
    assert shown.names == given.names
    for name in ("joints", "parents", "limits", "obstacles"):
        assert_allclose(getattr(shown, name), getattr(given, name), atol=1e-12)


def test_dragging_a_bone_turns_that_joint_alone_and_stops_at_its_limit():
    scene = viewer.create("pose")
    _, elbow, wrist = scene.state()["joints"][:3]
    grip = elbow + 0.75 * (wrist - elbow)
    drag(scene, grip, elbow + toward(70, 70))
    assert_allclose(np.degrees(scene.skeleton.angles), [0, 112, -42, -38, -32, 32])
    assert "−42°" in labels_of(scene)
    drag(scene, elbow + toward(70, 70), elbow + toward(10, 70))
    assert least_gap(scene.state()) == pytest.approx(1, abs=1)  # it has stopped at an obstacle


def test_lengths_and_limits_are_dragged_and_a_limit_pushes_the_bone(one):
    scene, base, _ = one
    drag(scene, place := button(scene, Kind.STRETCH), np.add(place, (9, 55)))
    drag(scene, button(scene, Kind.HIGH), base + toward(60, 50))
    drag(scene, button(scene, Kind.LOW), base + toward(-30, 80))
    skeleton = scene.skeleton
    assert_allclose(
        [skeleton.lengths[1], *np.degrees([skeleton.angles[1], *skeleton.limits[1]])],
        [1.5, 60, -30, 60],
    )
    drag(scene, base + toward(60, 100), base + toward(-60, 100))
    assert np.degrees(scene.skeleton.angles[1]) == pytest.approx(-30)


def test_bones_are_added_branched_removed_and_brought_back(one):
    scene, base, end = one
    drag(scene, button(scene, Kind.ADD), np.add(end, (55, 0)))
    click(scene, base)
    tap(scene, base - (110, 0), "add_bone")
    built = scene.skeleton
    assert built.names == ("root", "bone 1", "bone 2", "bone 3")
    assert_allclose(built.joints, [(0, 0), (0, 1), (0.5, 1), (-1, 0)], atol=1e-9)

    click(scene, np.add(base, (0, 80)))
    click(scene, button(scene, Kind.REMOVE))
    left = scene.skeleton
    assert left.names == ("root", "bone 3")
    assert_allclose(left.joints, [(0, 0), (-1, 0)], atol=1e-9)
    assert_allclose(np.degrees(left.limits[1]), (90, 270))
    tap(scene, base, "remove")  # the last bone stays
    tap(scene, base, "undo")
    assert_array_equal(scene.skeleton.joints, built.joints)
    for _ in range(3):
        tap(scene, base, "undo")
    assert scene.skeleton.names == ("root", "bone 1")


def test_an_obstacle_comes_from_the_tray_pushes_the_bone_and_goes_back(one):
    scene, base, _ = one
    drag(scene, TRAY, centre := np.add(base, (-14, 70)))
    assert_allclose(scene.state()["obstacles"], [(*centre, 28)])
    assert least_gap(scene.state()) == pytest.approx(0.05, abs=0.05)
    drag(scene, centre - (28, 0), centre - (20, 0))
    assert scene.state()["obstacles"][0, 2] == pytest.approx(20)
    drag(scene, centre, TRAY)
    assert scene.skeleton.obstacles.shape == (0, 3)


def test_a_pulled_tip_goes_round_an_obstacle():
    scene = viewer.create("pose")
    state = scene.state()
    run = drag(scene, state["joints"][4], goal := state["obstacles"][0, :2] - (10, 90), ticks=120)
    assert_allclose(run["joints"][-1, 4], goal, atol=0.3)
    assert min(least_gap(state | {"joints": joints}) for joints in run["joints"][::3]) > -1e-6


def test_a_pinned_hand_stays_while_the_other_is_pulled():
    scene = viewer.create("pose", skeleton="figure")
    left, right = (scene.skeleton.names.index(f"{side} forearm") for side in ("left", "right"))
    start = scene.state()["joints"]
    tap(scene, start[left], "action")
    poses = drag(scene, start[right], start[right] - (150, 30))["joints"]
    assert np.abs(poses[:, left] - start[left]).max() < 0.03
    assert poses[-1, right, 0] < start[right, 0] - 30


def test_a_pinned_hand_stays_while_an_obstacle_pushes_its_arm():
    scene = viewer.create("pose", skeleton="figure")
    hand = scene.skeleton.names.index("left forearm")
    start = scene.state()["joints"]
    tap(scene, start[hand], "action")
    tap(scene, start[hand - 1] + (20, 10), "obstacle")
    state = scene.state()
    assert least_gap(state) > -1e-6
    assert math.dist(state["joints"][hand - 1], start[hand - 1]) > 3
    assert math.dist(state["joints"][hand], start[hand]) < 0.03


def test_a_saved_run_gives_python_a_skeleton_to_solve_and_to_save(one, tmp_path):
    scene, base, end = one
    tap(scene, np.add(end, (110, 0)), "add_bone")
    tap(scene, base - (110, 0), "obstacle")
    write_scene_file(tmp_path / "run.toml", Recording.of(scene))
    viewer.load(tmp_path / "run.toml").skeleton.save(tmp_path / "mine.toml")
    mine = viewer.create("pose", skeleton=tmp_path / "mine.toml").skeleton
    assert_allclose(mine.obstacles, [(-1, 0, 28 / 110)], atol=1e-9)
    solution = solve_tree(mine.joints, mine.parents, {2: (0, 2)}, limits=mine.limits)
    assert solution.reached


def area_of(found):
    return shapely.union_all(
        shapely.polygons(np.stack([found.triangles.real, found.triangles.imag], -1))
    )


def test_the_region_of_two_free_bones_is_a_ring():
    area = area_of(region.region_of(((3, -4, 4), (1, -4, 4))))
    for ring, radius in ((area.exterior, 4), (*area.interiors, 2)):
        assert_allclose(np.hypot(*shapely.get_coordinates(ring).T), radius, atol=0.06)


def test_the_region_holds_every_legal_tip_and_little_else():
    bones = ((3, 0.2, 2.0), (2, -2.0, -0.3), (1, -0.5, 1.5))
    lengths, low, high = np.transpose(bones)
    angles = np.random.default_rng(0).uniform(low - 0.5, high + 0.5, (6000, 3)).clip(low, high)
    tips = [chain(lengths, each)[-1] for each in angles]
    area = area_of(region.region_of(bones))
    assert shapely.contains_xy(area, tips).all()
    rim = shapely.points(shapely.get_coordinates(area.boundary))
    assert shapely.distance(rim, shapely.MultiPoint(tips)).max() < 0.2


def test_dots_are_left_out_where_an_obstacle_is_in_the_way():
    bones = ((2, -1.5, 1.5), (1, -3, 3))
    dots = region.dots_reached(bones, ((1.0, 0.0, 0.7),))
    least = math.asin(0.7) - math.asin(1 / 2)  # the first bone clears it, and the second comes back
    assert min(abs(cmath.phase(dot)) for dot in dots) == pytest.approx(least, abs=0.05)


@pytest.mark.parametrize("seed", range(2))
def test_any_use_of_its_handles_and_keys_leaves_a_sound_skeleton(seed, tmp_path):
    scene, random = viewer.create("pose"), np.random.default_rng(seed)
    for _ in range(60):
        state = scene.state()
        places = [*state["joints"], *state["obstacles"][:, :2], TRAY]
        places += [button(scene, kind) for kind in handles.buttons(state)] * 2
        place = places[random.integers(len(places))]
        if random.random() < 0.3:
            tap(scene, place, random.choice([*scene.keys.values(), "action"]))
        else:
            drag(scene, place, place + random.normal(0, 60, 2), ticks=3)
        scene.skeleton.save(tmp_path / "a.toml")
        assert_allclose(load_skeleton(tmp_path / "a.toml").joints, scene.skeleton.joints, atol=1e-9)


@pytest.mark.parametrize(("bones", "note"), [(24, "Shaded:"), (25, "No")])
def test_the_note_says_whether_a_region_is_shaded(bones, note):
    scene = viewer.create("pose", skeleton={"bone": [{"length": 1}] * bones})
    simulation = simulation_of(scene)
    labels = simulation.frame(simulation.camera((0, 0, 1280, 720), 1)).readouts.labels
    assert {each.text.split()[0] for each in labels} & {"Shaded:", "No"} == {note}
