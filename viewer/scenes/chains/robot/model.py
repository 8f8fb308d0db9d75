"""A robot as the scene needs it: opened from a file or a saved run, with its size and its hand."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from viewer.base.arrays import Array
from viewer.base.documents import Document, Number, Section, Shelf, Table, locate, validate
from viewer.base.errors import InputError, quoted
from viewer.base.files import read_text
from viewer.chains.spatial.meshes import parts_of, without_world
from viewer.chains.spatial.robot import Robot
from viewer.chains.spatial.transforms import moved, pose_from
from viewer.chains.spatial.urdf import BUILT_IN, Joint, read_urdf
from viewer.scenes.chains.robot.shapes import Balls, Shape, balls_of, shapes_of

Grip = tuple[int, tuple[float, ...]]  # a link's number, and a point in its frame

_FINGER = re.compile("grip|jaw|claw|finger", re.IGNORECASE)
_SAMPLES = 500  # random poses of the limb


class Model:
    """`size` and `floor` come from the meshes. A saved run holds them, and so can do without."""

    def __init__(self, robot: Robot, size: float | None = None, floor: float | None = None) -> None:
        self.robot, self.parts, tree = robot, parts_of(robot.description), robot.tree
        self.slides = tree.slides
        self.numbers = {link: number for number, link in enumerate(robot.links)}
        self.nodes = np.array([tree.node_of(link) for link in robot.links])  # that each is fixed to
        poses = robot.forward(robot.home)
        places = poses[:, :3, 3]
        self.hand = self._find_hand(places)
        self.limb = sorted(tree.variables_of(robot.links[self.hand]))
        self.fingers = self._find_fingers()
        self.is_arm = len(self.limb) + len(self.fingers) == len(robot.joints)

        points = [moved(part.vertices, poses[self.numbers[part.link]]) for part in self.parts]
        # A bare frame that never moves, such as `world`, may lie far from the robot.
        body = without_world(robot.description)
        shaped = {each.link for each in body.visuals} or set(body.links)
        self.is_framed = (self.nodes > 0) | [link in shaped for link in robot.links]
        corners = np.concatenate([places[self.is_framed], *points])
        self.size = size or max(float(np.linalg.norm(np.ptp(corners, axis=0))), 0.01)
        self.ranges, self.middle = self._ranges(), places[self.is_framed].mean(axis=0)
        if floor is None:
            floor = float((self._unmoving(points) if self.is_arm else corners)[:, 2].min())
        self.floor = floor

        # The limb is measured from its first joint, by the farthest that its hand is seen to go.
        first = (*tree.path_to(robot.links[self.hand]), 0)[0]
        self.anchor = places[self.nodes.tolist().index(first)]
        low, high = self.ranges[self.limb].T
        self.samples = robot.home + np.zeros((_SAMPLES, 1))
        self.samples[:, self.limb] = np.random.default_rng(0).uniform(
            low, high, (_SAMPLES, len(self.limb))
        )
        self.hands = robot.forward(self.samples, robot.links[self.hand])[:, :3, 3]
        self.reach = float(np.linalg.norm(self.hands - self.anchor, axis=1).max())

    def turns(self, radians: float) -> Array:
        """For each joint, that angle, or a slide of as many thirds of the robot's size."""
        return np.where(self.slides, radians * self.size / 3, radians)

    @cached_property
    def shapes(self) -> list[Shape]:
        return shapes_of(self.parts, self.numbers, self.size)

    @cached_property
    def balls(self) -> Balls:
        return balls_of(self.shapes, self.size)

    def _find_hand(self, places: Array) -> int:
        """The end of the longest limb, short of any fingers. `places` are those of the links."""
        robot, parents = self.robot, self.robot.tree.nodes["parent"][1:].tolist()
        joints = [joint for joint in robot.description.outward if joint.kind != "fixed"]
        path = max(map(robot.tree.path_to, robot.links), key=len)
        # Fingers are the last few joints, where the limb forks or their names say so.
        for depth in range(max(len(path) - 4, 4), len(path)):
            if parents.count(path[depth - 1]) > 1 or _FINGER.search(joints[path[depth] - 1].name):
                path = path[:depth]
                break
        node = path[-1] if path else 0
        wrist = places[self.numbers[joints[node - 1].child]] if node else np.zeros(3)
        distances = np.linalg.norm(places - wrist, axis=1).round(9)
        return int(np.where(self.nodes == node, distances, -1).argmax())

    def _find_fingers(self) -> list[int]:
        """The joints that the hand carries."""
        nodes, carried = self.robot.tree.nodes, {int(self.nodes[self.hand])}
        for node, parent in enumerate(nodes["parent"].tolist()[1:], 1):
            if parent in carried:
                carried.add(node)
        return sorted(set(nodes["variable"][list(carried - {0})].tolist()) - set(self.limb))

    def _unmoving(self, points: list[Array]) -> Array:
        """An arm stands on its base, wherever the rest of it hangs at 0."""
        pairs = zip(self.parts, points, strict=True)
        still = [each for part, each in pairs if not self.robot.tree.node_of(part.link)]
        return np.concatenate(still or [np.zeros((1, 3))])

    def _ranges(self) -> Array:
        """The limits, with a turn or the robot's size in place of those that have no end."""
        limits, home = self.robot.limits, self.robot.home[:, np.newaxis]
        swing = np.where(self.slides, self.size, np.pi)[:, np.newaxis]
        return np.where(np.abs(limits - home) > 100 * swing, home + swing * (-1, 1), limits)


def grip_name(grip: Grip) -> str:
    return f"\0{grip[0]}"  # which no file can give a link


@lru_cache(maxsize=8)
def gripped(model: Model, grips: tuple[Grip, ...], *, is_free: bool = False) -> Robot:
    """The robot with a link at each grip. A free one has six more joints, last, under its root."""
    robot = model.robot
    if is_free:
        old, base = robot.description, []
        links = [*(f"\0base {number}" for number in range(6)), old.root]
        for number, axis in enumerate([*np.eye(3), *np.eye(3)]):
            name, kind = links[number], "prismatic" if number < 3 else "revolute"
            swing = model.size if number < 3 else 1.0
            ends = name, links[number + 1]
            base.append(Joint(name, kind, *ends, pose_from((0, 0, 0)), axis, -swing, swing, name))
        joints, outward = (*old.joints, *base), (*base, *old.outward)
        links = [*old.links, *links[:6]]
        robot = Robot(
            replace(old, links=tuple(links), root=base[0].parent, joints=joints, outward=outward)
        )
    for grip in grips:
        robot = robot.with_link(grip_name(grip), robot.links[grip[0]], grip[1])
    return robot


class _Embedded(Section):
    name: str
    urdf: str
    file: str = ""  # which its meshes are found from
    size: Annotated[Number, Field(ge=0.01, le=1e15)] | None = None
    floor: Annotated[Number, Field(ge=-1e15, le=1e15)] | None = None


def _build(table: Table, origin: str, folder: Path) -> Model:
    given = validate(_Embedded, table, origin, 1)
    if given.file:
        table["file"] = os.path.normpath(folder.resolve() / given.file)
    description = read_urdf(Path(table.get("file", f"{given.name}.urdf")), given.urdf)
    model = Model(Robot(description), given.size, given.floor)
    table.update(size=model.size, floor=model.floor)
    return model


class _Robots(Shelf[Model]):
    """Its documents are URDF files, and a table holds the text of one."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(path.stem for path in self.folder.glob("*.urdf")))

    def open(self, source: object, folder: Path = Path()) -> Document[Model]:
        if isinstance(source, Document):  # a Model never changes, and its meshes are slow to read
            return source
        if isinstance(source, Mapping):
            return super().open(source, folder)
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"A robot is a built-in name or a URDF file, not {quoted(source)}.")
        found = locate(os.fspath(source), self.names, self.kind, folder)
        if isinstance(found, str):
            return _built_in(found)
        return super().open({"name": found.stem, "file": str(found), "urdf": read_text(found)})


@cache
def _built_in(name: str) -> Document[Model]:
    return ROBOTS.open({"name": name, "urdf": read_text(BUILT_IN / f"{name}.urdf")})


ROBOTS = _Robots("robot", BUILT_IN, _build)
