"""A robot as the scene needs it: opened from a file or a saved run, with its size and its hand."""

import os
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
from viewer.chains.spatial.robot import Robot
from viewer.chains.spatial.transforms import moved, pose_from
from viewer.chains.spatial.urdf import BUILT_IN, Joint, read_urdf
from viewer.scenes.chains.robot.shapes import Balls, Shape, balls_of, shapes_of

Grip = tuple[int, tuple[float, ...]]  # a link's number, and a point in its frame


class Model:
    """`size` and `floor` come from the meshes. A saved run holds them, and so can do without."""

    def __init__(self, robot: Robot, size: float | None = None, floor: float | None = None) -> None:
        self.robot = robot
        kinds = {joint.name: joint.kind for joint in robot.description.joints}
        self.slides = np.array([kinds[name] == "prismatic" for name in robot.joints], bool)
        self.hand = self._find_hand()
        path = robot.tree.path_to(robot.links[self.hand])
        self.limb = sorted(robot.tree.variables_of(robot.links[self.hand]))
        self.fingers = self._fingers_below(path[-1]) if path else []

        poses = robot.forward(robot.home)
        points = [moved(part.vertices, poses[robot.links.index(part.link)]) for part in robot.parts]
        corners = np.concatenate([poses[:, :3, 3], *points])
        self.size = size or max(float(np.linalg.norm(np.ptp(corners, axis=0))), 0.01)
        self.ranges, self.middle = self._ranges(), poses[:, :3, 3].mean(axis=0)
        self.is_arm = len(self.limb) + len(self.fingers) == len(robot.joints)
        if floor is None:
            floor = float((self._unmoving(points) if self.is_arm else corners)[:, 2].min())
        self.floor = floor

        # The limb is measured from its first joint, by the farthest that its hand is seen to go.
        first = next((each for each in robot.links if robot.tree.path_to(each) == path[:1]), None)
        self.anchor = robot.forward(robot.home, first)[:3, 3]
        samples = np.zeros((500, 1)) + robot.home
        shares = np.random.default_rng(0).random((len(samples), len(self.limb)))
        samples[:, self.limb] = self.ranges[self.limb, 0] + shares * np.ptp(
            self.ranges[self.limb], 1
        )
        self.samples, self.hands = samples, robot.forward(samples, robot.links[self.hand])[:, :3, 3]
        self.reach = float(np.linalg.norm(self.hands - self.anchor, axis=1).max())

    def turns(self, radians: float) -> Array:
        """For each joint, that angle, or a slide of as many thirds of the robot's size."""
        return np.where(self.slides, radians * self.size / 3, radians)

    @cached_property
    def shapes(self) -> list[Shape]:
        return shapes_of(self.robot, self.size)

    @cached_property
    def balls(self) -> Balls:
        return balls_of(self.shapes, self.size)

    def _find_hand(self) -> int:
        """The end of the longest limb, short of any fingers."""
        robot, parents = self.robot, self.robot.tree.nodes["parent"][1:].tolist()
        paths = [robot.tree.path_to(link) for link in robot.links]
        path = max(paths, key=len)
        for depth in range(max(len(path) - 4, 4), len(path)):
            if parents.count(path[depth - 1]) > 1:
                path = path[:depth]
                break
        mounted = [number for number, each in enumerate(paths) if each == path]
        places = robot.forward(robot.home)[:, :3, 3]
        wrist = next(
            (
                each
                for each in robot.description.outward
                if robot.links.index(each.child) in mounted
            ),
            None,
        )
        start = places[robot.links.index(wrist.child)] if wrist else np.zeros(3)
        return max(mounted, key=lambda number: round(np.linalg.norm(places[number] - start), 9))

    def _fingers_below(self, node: int) -> list[int]:
        robot = self.robot
        below = (link for link in robot.links if node in robot.tree.path_to(link))
        return sorted(set().union(*map(robot.tree.variables_of, below)) - set(self.limb))

    def _unmoving(self, points: list[Array]) -> Array:
        """An arm stands on its base, wherever the rest of it hangs at 0."""
        pairs = zip(self.robot.parts, points, strict=True)
        still = [each for part, each in pairs if not self.robot.tree.path_to(part.link)]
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
    size: Annotated[Number, Field(gt=0)] | None = None
    floor: Number | None = None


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
