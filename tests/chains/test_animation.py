"""glTF files, read back by pygltflib and posed by the rules of the format."""

import numpy as np
import pygltflib
import pytest
import trimesh
from numpy.testing import assert_allclose

from tests.chains.oracle import tree
from tests.chains.urdfs import ODD, odd_poses, shift, turn, urdf
from viewer.chains import load_skeleton

Y_UP = turn((1, 0, 0), -np.pi / 2)


class Reader:
    def __init__(self, path):
        self.file = pygltflib.GLTF2().load(path)
        self.data = self.file.get_data_from_buffer_uri(self.file.buffers[0].uri)

    def array(self, number):
        accessor = self.file.accessors[number]
        view = self.file.bufferViews[accessor.bufferView]
        kind = {5126: "<f4", 5125: "<u4", 5123: "<u2"}[accessor.componentType]
        own = self.data[view.byteOffset : view.byteOffset + view.byteLength]
        return np.frombuffer(own, kind).reshape(accessor.count, -1)

    def tracks(self):
        (clip,) = self.file.animations
        for channel in clip.channels:
            sampler = clip.samplers[channel.sampler]
            yield channel.target, self.array(sampler.input)[:, 0], self.array(sampler.output)

    def poses(self, frame):
        """Of each node in the world, by its name."""
        moved = {(aim.node, aim.path): values[frame] for aim, _, values in self.tracks()}
        found, waiting = {}, [(number, np.eye(4)) for number in self.file.scenes[0].nodes]
        for number, above in waiting:
            node = self.file.nodes[number]
            x, y, z, w = moved.get((number, "rotation"), node.rotation or (0, 0, 0, 1))
            place = moved.get((number, "translation"), node.translation or (0, 0, 0))
            found[node.name] = (
                above @ shift(*place) @ trimesh.transformations.quaternion_matrix((w, x, y, z))
            )
            waiting += [(child, found[node.name]) for child in node.children]
        return found


@pytest.mark.parametrize("name", ["move.glb", "move.gltf"])
def test_a_robots_links_are_where_its_joints_put_them(robot_of, tmp_path, name):
    frames = np.linspace((0.1, -7, -0.5), (0.6, 7, 1), 15)
    robot_of(ODD).save_animation(tmp_path / name, frames, rate=24)
    reader = Reader(tmp_path / name)
    for number, frame in enumerate(frames):
        found = reader.poses(number)
        for link, pose in odd_poses(*frame).items():
            assert_allclose(found[link], Y_UP @ pose, atol=1e-6)
    for aim, times, values in reader.tracks():
        assert_allclose(times, np.arange(15) / 24, atol=1e-7)
        assert aim.path != "rotation" or (values[1:] * values[:-1]).sum(axis=1).min() > 0.8


def test_a_robots_shapes_and_colours_go_with_it(robot_of, tmp_path):
    box = '<geometry><box size="1 2 3"/></geometry><material><color rgba="0.5 0 1 1"/></material>'
    robot_of(urdf("", f'<link name="a"><visual>{box}</visual></link>')).save_animation(
        tmp_path / "a.glb", [[]]
    )
    assert_allclose(trimesh.load_scene(tmp_path / "a.glb").extents, (1, 3, 2), atol=1e-6)
    (material,) = Reader(tmp_path / "a.glb").file.materials
    assert_allclose(material.pbrMetallicRoughness.baseColorFactor, (0.214, 0, 1, 1), atol=1e-3)


@pytest.mark.parametrize("as_joints", [True, False])
def test_a_skeletons_bones_and_its_skin_follow_its_joints(tmp_path, as_joints):
    figure, random = load_skeleton("figure"), np.random.default_rng(0)
    angles = random.uniform(-3, 3, (4, len(figure.names)))
    roots = random.normal(size=(4, 1, 2)) if as_joints else figure.base
    frames = np.array([tree(figure.parents, figure.lengths, each) for each in angles]) + roots
    figure.save_animation(tmp_path / "a.glb", frames if as_joints else angles)
    reader = Reader(tmp_path / "a.glb")
    (skin,), attributes = reader.file.skins, reader.file.meshes[0].primitives[0].attributes
    bindings, bones = (
        reader.array(skin.inverseBindMatrices).reshape(-1, 4, 4).mT,
        reader.array(attributes.JOINTS_0)[:, 0],
    )
    corners = np.insert(reader.array(attributes.POSITION), 3, 1, axis=1)
    for number, joints in enumerate(frames):
        found = reader.poses(number)
        skinning = (
            np.array([found[reader.file.nodes[node].name] for node in skin.joints]) @ bindings
        )
        skinned = np.einsum("vij,vj->vi", skinning[bones], corners)[:, :2]
        for bone, name in enumerate(figure.names[1:], 1):
            ends = found[name] @ np.array([(0, 0, 0, 1), (0, figure.lengths[bone], 0, 1)]).T
            assert_allclose(ends[:2].T, joints[[figure.parents[bone], bone]], atol=1e-5)
            assert np.hypot(*(skinned[bones == bone] - joints[bone]).T).min() < 1e-5


@pytest.mark.parametrize(
    ("name", "change", "rate", "message"),
    [
        ("a.csv", lambda frames: frames, 30, "Name it .glb or .gltf"),
        ("a.glb", lambda frames: frames[:0], 30, "0 rows"),
        ("a.glb", lambda frames: frames[:, 1:], 30, "has shape"),
        ("a.glb", lambda frames: frames * 2, 30, "poses of this skeleton"),
        ("a.glb", lambda frames: frames * np.nan, 30, "finite"),
        ("a.glb", lambda frames: frames, 0, "rate cannot be 0"),
    ],
)
def test_a_bad_animation_is_refused_and_the_old_file_stays(tmp_path, name, change, rate, message):
    arm, path = load_skeleton("arm"), tmp_path / name
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        arm.save_animation(path, change(np.array([arm.joints])), rate=rate)
    assert path.read_text() == "old"
