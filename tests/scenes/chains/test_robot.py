"""The robot scene, worked by rays as a pointer gives them."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import viewer
from tests.chains.urdfs import BODY, ODD, SIX, joint, on_base, urdf
from tests.support.scenes import run
from viewer.chains import load_robot
from viewer.draw.picture import contents_of
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.scene import simulation_of
from viewer.scenes.chains.robot import posing

ARM = load_robot("arm")
SIZE = 1280, 720


def camera_of(scene):
    return simulation_of(scene).camera((0, 0, *SIZE), 1)


def at(scene, point, *held):
    return viewer.Controls(pointer=camera_of(scene).on_plane(tuple(point)), held=held)


def drag(scene, start, end, ticks=40):
    for share in np.linspace(0, 2, ticks).clip(0, 1):
        scene.step(at(scene, np.add(start, share * np.subtract(end, start)), "press"))
    scene.step(at(scene, end))


def pose_of(scene, link):
    state = scene.state()
    return state["base"] @ scene.settings.robot.value.robot.forward(state["values"], link)


def held_point(scene):
    state, links = scene.state(), scene.settings.robot.value.robot.links
    return (pose_of(scene, links[state["chosen"]]) @ (*state["grips"][state["chosen"]], 1))[:3]


def target_of(scene):
    state = scene.state()
    return state["targets"][state["chosen"]]


def pin(scene, point):
    scene.step(at(scene, point, "action"))
    scene.step(at(scene, point))


def contents(scene):
    scene.draw(scene.state(), picture := camera_of(scene).blank_picture())
    return contents_of(picture)


def colours_at(scene, points):
    camera = camera_of(scene)
    across, up = np.transpose([camera.to_viewport(camera.on_plane(tuple(each))) for each in points])
    return viewer.render(scene, size=SIZE)[(SIZE[1] - up).astype(int), across.astype(int)].astype(
        int
    )


def scene_of(tmp_path, text):
    (tmp_path / "own.urdf").write_text(text)
    return viewer.create("robot", robot=tmp_path / "own.urdf")


def test_left_alone_it_keeps_its_hand_by_a_ball_that_keeps_bouncing():
    scene, gaps, heights, values = viewer.create("robot"), [], [], []
    for _ in range(500):
        state = run(scene, 1).state()
        gaps.append(np.linalg.norm(pose_of(scene, "tool")[:3, 3] - state["ball"]))
        heights.append(state["ball"][2])
        values.append(state["values"])
    assert np.median(gaps) < 0.08 and max(gaps) < 0.3
    assert min(heights) > 0.03 and max(heights[-200:]) > 0.25
    assert np.abs(np.diff(values, axis=0)).max() < 0.03
    assert ARM.forward(values)[..., 2, 3].min() >= 0


@pytest.mark.parametrize(("jaws", "name"), [(1, "Gripper"), (2, "slide")])
def test_a_gripper_s_jaws_are_not_part_of_the_arm(tmp_path, jaws, name):
    grips = (
        f'<link name="jaw{at}"/>'
        + joint(f"{name}{at}", "revolute", "link5", f"jaw{at}", "0 0 0.2", limits=(0, 1))
        for at in range(jaws)
    )
    model = scene_of(
        tmp_path, SIX.replace("</robot>", f"{''.join(grips)}</robot>")
    ).settings.robot.value
    assert model.robot.links[model.hand] == "hand" and model.fingers == [6, 7][:jaws]


def test_the_ball_can_be_thrown():
    scene = viewer.create("robot")
    ball, right = scene.state()["ball"], camera_of(scene).projection.axes[0]
    for step in range(10):
        scene.step(at(scene, ball + 0.02 * step * right, "press"))
    assert scene.state()["velocity"] @ right == pytest.approx(0.02, rel=0.1)
    assert scene.state()["is_chasing"]


@pytest.mark.parametrize("link", ["hand", "forearm"])
def test_a_dragged_link_keeps_the_point_that_was_taken_under_the_pointer(link):
    scene = viewer.create("robot")
    start = (pose_of(scene, link) @ (0, 0, 0.12 if link == "forearm" else 0.02, 1))[:3]
    end = np.add(start, (-0.08, 0, 0.08))
    drag(scene, start, end)
    assert ARM.links[scene.state()["chosen"]] == link
    camera = camera_of(scene)
    assert_allclose(
        camera.on_plane(tuple(held_point(scene))), camera.on_plane(tuple(end)), atol=1e-3
    )
    assert len(contents(scene).notes) == 1


def test_a_target_out_of_reach_is_red_and_says_by_how_much():
    scene = viewer.create("robot", sliders=False)
    start = (pose_of(scene, "hand") @ (0, 0, 0.02, 1))[:3]
    drag(scene, start, (1.2, 0, 0.5), 60)
    target = target_of(scene)[:3, 3]
    miss = np.linalg.norm(target - held_point(scene))
    assert miss == pytest.approx(np.linalg.norm(target - (0, 0, 0.25)) - 0.9, abs=0.03)
    assert contents(scene).notes[1][0] == f"Out of reach by {1000 * miss:.0f} mm"
    assert_allclose(colours_at(scene, [target]), [(255, 93, 108)], atol=3)


@pytest.mark.parametrize("axis", range(3))
def test_the_gizmo_moves_along_an_arrow_and_turns_round_a_ring(axis):
    scene, unit = viewer.create("robot"), np.eye(3)[axis]
    pin(scene, (9, 9, 9))
    size, before = scene.settings.robot.value.size, pose_of(scene, "tool")
    tip = before[:3, 3] + 0.9 * posing.ARROW * size * unit
    drag(scene, tip, tip - 0.05 * unit)
    assert_allclose(pose_of(scene, "tool")[:3, 3], before[:3, 3] - 0.05 * unit, atol=2e-3)

    before, ring = pose_of(scene, "tool"), posing.RING * size * posing.RINGS[axis]
    drag(scene, before[:3, 3] + ring[29], before[:3, 3] + ring[32])
    turn = trimesh.transformations.rotation_matrix(np.pi / 8, unit, before[:3, 3])
    assert_allclose(pose_of(scene, "tool"), turn @ before, atol=2e-3)


def test_a_pin_holds_while_another_link_is_pulled_hard():
    scene = viewer.create("robot")
    pin(scene, (9, 9, 9))
    hand, elbow = pose_of(scene, "tool")[:3, 3], pose_of(scene, "forearm")[:3, 3]
    for share in np.linspace(0, 1, 50):
        scene.step(at(scene, np.add(elbow, share * np.array([-0.5, 0, -0.3])), "press"))
        assert np.linalg.norm(pose_of(scene, "tool")[:3, 3] - hand) < 0.005
    assert np.linalg.norm(pose_of(scene, "forearm")[:3, 3] - elbow) > 0.1
    scene.step(viewer.Controls(held={"ball"}))
    assert not scene.state()["pinned"].any() and scene.state()["is_chasing"]


def test_a_body_crouches_over_a_pinned_foot(tmp_path):
    hip = joint("hip", "revolute", "base", "thigh", "0.3 0 0", axis="0 1 0", limits=(-3, -0.3))
    knee = joint("knee", "revolute", "thigh", "shin", "0 0 -0.4", axis="0 1 0", limits=(0.3, 2.5))
    side = joint("side", "revolute", "base", "tail", "-0.6 0 0", limits=(0, 1))
    foot = joint("ankle", "fixed", "shin", "foot", "0 0 -0.4")
    scene = scene_of(tmp_path, on_base("thigh shin foot tail", hip, knee, side, foot))
    pin(scene, (9, 9, 9))
    foot = pose_of(scene, "foot")[:3, 3]
    drag(scene, (-0.2, 0, 0), (-0.2, 0, -0.15))
    assert_allclose(pose_of(scene, "foot")[:3, 3], foot, atol=1e-3)
    assert_allclose(pose_of(scene, "base")[:3, :3], np.eye(3), atol=1e-9)
    assert pose_of(scene, "base")[2, 3] == pytest.approx(-0.15, abs=0.03)


def test_a_slider_shows_its_limits_and_stops_at_them():
    scene = viewer.create("robot")
    labels = {label.text: label.position for label in contents(scene).labels}
    (low, y), (high, _) = labels["−5°"], labels["140°"]
    for x, degrees in (((low + high) / 2, 67.5), (high + 5, 140), (low - 5, -5)):
        scene.step(viewer.Controls(pointer=(x, y), held={"press"}))
        assert np.degrees(scene.state()["values"][ARM.joints.index("elbow")]) == pytest.approx(
            degrees, abs=0.01
        )


def test_many_sliders_go_on_pages(tmp_path):
    scene, seen = scene_of(tmp_path, BODY), set()
    for _ in range(2):
        labels = {label.text: label.position for label in contents(scene).labels}
        seen |= labels.keys()
        scene.step(viewer.Controls(pointer=labels["Joints"], held={"press"}))
        scene.step(viewer.Controls())
    assert seen >= set(scene.settings.robot.value.robot.joints)


def test_a_robot_has_its_own_colour_and_a_shadow_on_the_floor(tmp_path):
    shapes = (
        f'<visual><origin xyz="0 0 {z}"/><geometry><sphere radius="{radius}"/></geometry>'
        '<material><color rgba="0.8 0 0 1"/></material></visual>'
        for z, radius in ((0.01, 0.01), (1, 0.2))
    )
    scene = scene_of(tmp_path, urdf("", f'<link name="a">{"".join(shapes)}</link>'))
    ball, shadow, floor = colours_at(scene, [(0, 0, 1), (0.38, 0.3, 0), (0.38, -0.2, 0)])
    assert_allclose(ball, (204, 0, 0), atol=12)
    assert shadow.sum() < 0.6 * floor.sum()


def test_the_cloud_is_where_the_link_can_go_and_knows_how_freely(tmp_path):
    """A planar arm's manipulability is the product of its lengths and the sine of its elbow."""
    elbow = joint("elbow", "revolute", "upper", "lower", "0.6 0 0", limits=(0, 2))
    tip = joint("end", "fixed", "lower", "tip", "0.4 0 0")
    scene = scene_of(
        tmp_path,
        on_base("upper lower tip", joint("shoulder", "continuous", "base", "upper"), elbow, tip),
    )
    points, freedom = scene.settings.robot.value.robot.workspace("tip", 50_000)
    cosines = ((points**2).sum(axis=1) - 0.52) / 0.48
    assert_allclose([cosines.min(), cosines.max()], [np.cos(2), 1], atol=1e-3)
    assert_allclose(freedom**2, 0.24**2 * (1 - cosines**2), atol=1e-6)
    assert_allclose(points.mean(axis=0), 0, atol=0.02)
    scene.change(cloud=True)
    (layer,) = (each for each in contents(scene).layers if hasattr(each, "clouds"))
    assert len(layer.clouds[0]) == 1_000_000


@pytest.mark.parametrize("box", ["", '<visual><geometry><box size="1 1 1"/></geometry></visual>'])
def test_a_robot_far_from_its_world_frame_is_framed_as_one_that_is_not(tmp_path, box):
    shaped = SIX.replace(
        '<link name="base"/>', f'<link name="base">{box}</link><link name="world"/>'
    )
    views = []
    for place in ("0 0 0", "25 40 1"):
        stand = joint("stand", "fixed", "world", "base", place)
        scene = scene_of(tmp_path, shaped.replace("</robot>", f"{stand}</robot>"))
        views.append(scene.view(scene.state()))
    assert views[1].radius == pytest.approx(views[0].radius, 0.01)
    assert_allclose(np.subtract(views[1].centre, views[0].centre), (25, 40, 1), atol=0.02)


def test_a_saved_run_needs_neither_the_file_nor_its_meshes(tmp_path):
    trimesh.creation.box((0.3, 0.3, 0.3)).export(tmp_path / "box.stl")
    mesh = (
        '<link name="post"><visual><geometry><mesh filename="box.stl"/></geometry></visual></link>'
    )
    scene = run(scene_of(tmp_path, ODD.replace('<link name="post"/>', mesh)), 150)
    write_scene_file(tmp_path / "run.toml", Recording.of(scene))
    assert str(tmp_path) not in (tmp_path / "run.toml").read_text()
    assert viewer.load(tmp_path / "run.toml").settings.robot.value.parts[0].link == "post"
    (tmp_path / "own.urdf").unlink()
    (tmp_path / "box.stl").unlink()
    with pytest.warns(UserWarning, match="box.stl"):
        again = viewer.load(tmp_path / "run.toml")
    for name, array in scene.state().items():
        assert_array_equal(again.state()[name], array, name)


def test_the_command_opens_a_urdf_and_explains_a_xacro(kinetoscope, tmp_path):
    for name in ("a.URDF", "a.urdf.xacro"):
        (tmp_path / name).write_text(ODD)
    assert kinetoscope("render", "a.URDF", "--ticks", "2", "-o", "a.npz").status == 0
    assert np.load(tmp_path / "a.npz")["values"].shape == (3,)
    outcome = kinetoscope("render", "a.urdf.xacro", "-o", "a.png")
    assert outcome.status == 2 and "xacro FILE" in outcome.err


def test_in_the_window_a_drag_pulls_a_link_and_elsewhere_it_orbits(launch):
    window, tile = launch("robot"), "workspace.active"
    state, camera = "simulation_of(scene).state", f"{tile}.camera"

    def drag_from(x, y):
        window.point(x, y)
        window.xdotool("mousedown", 1)
        for step in (10, 30):
            window.wait_frames(2)
            window.point(x - step, y - step)
        window.wait_frames(2)
        window.xdotool("mouseup", 1)

    x, y = window.ask(f"{camera}.to_viewport({camera}.on_plane((0, 0, 0)))")
    drag_from(x, 600 - y)
    window.wait(f"{state}['base'][2, 3] > 0.03")
    assert window.ask("simulation_of(scene).viewpoint.yaw") is None
    drag_from(150, 150)
    window.wait("simulation_of(scene).viewpoint.yaw is not None")
