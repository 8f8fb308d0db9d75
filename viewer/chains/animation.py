"""A robot's or a skeleton's frames as a glTF animation, in which y is up."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.chains.gltf import Document
from viewer.chains.planar import checks
from viewer.chains.planar.poses import tree_joints_from
from viewer.chains.spatial.transforms import pose_from, rotation_about

if TYPE_CHECKING:
    from viewer.chains.planar.skeleton_files import Skeleton
    from viewer.chains.spatial.robot import Robot

MOST_FRAMES = 1_000_000
_Z_UP = pose_from((0, 0, 0), (-np.pi / 2, 0, 0)).round()
_BONE_COLOUR = 0.31, 0.84, 0.75, 1.0


def save_robot(path: Path, robot: "Robot", frames: Array, rate: float) -> None:
    """A node for each link, by its name, under one that turns the robot's z to point up."""
    from viewer.chains.spatial.meshes import parts_of  # which imports trimesh

    document = Document(path, robot.name, _times(len(frames), rate))
    primitives: dict[str, list[dict[str, object]]] = {}
    for part in parts_of(robot.description):
        primitive = document.primitive(part.vertices, part.normals, part.faces, part.colour)
        primitives.setdefault(part.link, []).append(primitive)

    def add_link(link: str, parent: int, poses: Array) -> int:
        shown = {"mesh": document.add_mesh(link, primitives[link])} if link in primitives else {}
        return document.add_node(link, parent, poses, **shown)

    upright = document.add_node(f"{robot.name} (z up)", None, _Z_UP)
    nodes = {robot.root: add_link(robot.root, upright, np.eye(4))}
    for joint in robot.description.outward:
        motions = np.eye(4)
        if joint.kind != "fixed":
            values = joint.multiplier * frames[:, robot.joints.index(joint.leader)] + joint.offset
            motions = np.tile(motions, (len(frames), 1, 1))
            if joint.kind == "prismatic":
                motions[:, :3, 3] = np.outer(values, joint.axis)
            else:
                motions[:, :3, :3] = rotation_about(joint.axis, values)
        nodes[joint.child] = add_link(joint.child, nodes[joint.parent], joint.origin @ motions)
    document.save()


def save_skeleton(path: Path, skeleton: "Skeleton", frames: ArrayLike, rate: float) -> None:
    """A skin, which programs import as an armature, with a mesh that shows its bones.

    A bone's node is at its start, with its own y along it. Each tip has one more node at its end.
    """
    joints, parents = _joints_of(skeleton, frames), skeleton.parents
    document = Document(path, path.stem, _times(len(joints), rate))
    spans = joints - joints[:, parents]
    world = np.tile(np.eye(4), (*spans.shape[:2], 1, 1))
    headings = np.arctan2(spans[:, 1:, 1], spans[:, 1:, 0])
    world[:, 1:, :3, :3] = rotation_about((0, 0, 1), headings - np.pi / 2)
    world[:, :, :2, 3] = joints[:, np.maximum(parents, 0)]

    nodes = [document.add_node(skeleton.names[0], None, world[:, 0])]
    rests = list(world[0])
    for bone, parent in enumerate(parents.tolist()[1:], 1):
        local = np.tile(
            pose_from((0, skeleton.lengths[parent] if parent else 0, 0)), (len(joints), 1, 1)
        )
        local[:, :3, :3] = world[:, parent, :3, :3].mT @ world[:, bone, :3, :3]
        nodes.append(document.add_node(skeleton.names[bone], nodes[parent], local))
    for tip in sorted(set(range(1, len(parents))) - set(parents.tolist())):
        end = pose_from((0, skeleton.lengths[tip], 0))
        nodes.append(document.add_node(f"{skeleton.names[tip]} end", nodes[tip], end))
        rests.append(world[0, tip] @ end)

    corners = _octahedra(world[0, 1:], skeleton.lengths[1:])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = np.repeat(normals / np.linalg.norm(normals, axis=1, keepdims=True), 3, axis=0)
    bones, faces = np.repeat(np.arange(1, len(parents)), 24), np.arange(len(normals))
    primitive = document.primitive(corners.reshape(-1, 3), normals, faces, _BONE_COLOUR, bones)
    mesh, skin = document.add_mesh("bones", [primitive]), document.add_skin(nodes, np.array(rests))
    document.add_node(f"{path.stem} mesh", None, None, mesh=mesh, skin=skin)
    document.save()


def _times(count: int, rate: float) -> Array:
    if not 1 <= count <= MOST_FRAMES:
        raise InputError(f"frames has {count:,} rows. Give from 1 to {MOST_FRAMES:,}.")
    if not 0.001 <= checks.check_amount(rate, "rate") <= 10_000:
        raise InputError(f"rate cannot be {rate:g}. Give 0.001 to 10,000 frames a second.")
    return np.arange(count) / rate


def _joints_of(skeleton: "Skeleton", frames: ArrayLike) -> Array:
    """(m, n, 2), from frames that are joints already, or angles."""
    given, count = checks.copy_numbers(frames, "frames"), len(skeleton.parents)
    if given.shape[1:] not in ((count,), (count, 2)):
        raise InputError(
            f"frames has shape {given.shape}. Give each frame's joints, in the shape "
            f"(m, {count}, 2), or its angles, in the shape (m, {count})."
        )
    checks.require_finite(given, "frames")
    if given.ndim == 2:
        checks.warn_of_degrees(given, "frames", 5)
        return tree_joints_from(skeleton.base, skeleton.parents, skeleton.lengths, given)
    lengths = np.linalg.norm(given - given[:, skeleton.parents], axis=2)
    wrong = np.argwhere(~np.isclose(lengths[:, 1:], skeleton.lengths[1:], rtol=1e-3, atol=0))
    if len(wrong):
        frame, bone = wrong[0] + (0, 1)
        raise InputError(
            f"In frames[{frame}], the bone {skeleton.names[bone]!r} is {lengths[frame, bone]:g} "
            f"long, and not {skeleton.lengths[bone]:g}. Give poses of this skeleton."
        )
    return given


def _octahedra(poses: Array, lengths: Array) -> Array:
    """(8 × bones, 3, 3) triangles: the shape in which animation programs draw a bone."""
    waist = np.array([(1, 1.5, 0), (0, 1.5, -1), (-1, 1.5, 0), (0, 1.5, 1)]) / 10
    following, start, end = np.roll(waist, -1, axis=0), 0 * waist, 0 * waist + (0, 1, 0)
    shape = np.concatenate(
        [np.stack([waist, following, end], 1), np.stack([following, waist, start], 1)]
    )
    points = np.multiply.outer(lengths, shape.reshape(-1, 3)) @ poses[:, :3, :3].mT
    return (points + poses[:, np.newaxis, :3, 3]).reshape(-1, 3, 3)
