"""`Robot`: forward and inverse kinematics for what a URDF file describes."""

import math
import os
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.memory import require_memory
from viewer.base.threads import run_in_parts
from viewer.base.values import choose
from viewer.chains.planar import checks
from viewer.chains.spatial.kinematics import Tree, place_links
from viewer.chains.spatial.limits import joint_limits
from viewer.chains.spatial.search import solve_rows
from viewer.chains.spatial.tasks import Limb, split_into_limbs
from viewer.chains.spatial.transforms import pose_from
from viewer.chains.spatial.urdf import BUILT_IN, Description, Joint, read_urdf
from viewer.chains.spatial.workspace import sample_workspace

MOST_TARGETS = 32
_SOLVE_GRAIN, _FORWARD_GRAIN = 30, 2000  # rows that repay waking a thread
_MOST_RESTARTS = 100_000
_MOST_KEPT = 256  # sets of links whose tables are kept
_FARTHEST = 1e9  # metres or radians
_FLOAT = np.dtype(float)
_SHAPES = (4, 4), (3,)  # of a pose and of a point
_NOT_A_POSE = (
    "is not a pose. Give a rotation in [:3, :3], a position in [:3, 3], "
    "and 0, 0, 0, 1 as the last row."
)


@dataclass(slots=True, eq=False)
class RobotSolution:
    """What `Robot.solve` found. For a batch, all have a leading axis with a row for each."""

    values: Array  # for each of the robot's joints
    reached: Any  # whether every target is within the tolerance
    _report: Array  # a distance and an angle for each target

    def __repr__(self) -> str:
        return f"RobotSolution(values={self.values}, reached={self.reached}, errors={self.errors})"

    @property
    def errors(self) -> Array:
        """Metres from each link to its target, in the order of the targets."""
        return self._report[..., ::2]

    @property
    def angle_errors(self) -> Array:
        """Radians from each link's rotation to its target's, which for a point are 0."""
        return self._report[..., 1::2]


class Robot:
    """A tree of rigid links and the joints between them. `load_robot` makes one.

    Attributes:
        joints: The names of the joints that move by themselves: not fixed, and not mimics.
        limits: (n, 2) radians or metres, low and high, which are infinite for a continuous joint.
        home: (n,) values: for each joint, the nearest to 0 that its limits allow.
        links: The names of all the links. Poses are in the frame of `root`.
    """

    def __init__(self, description: Description) -> None:
        self.description = description
        self.name, self.links, self.root = description.name, description.links, description.root
        self.joints = tuple(
            joint.name
            for joint in description.joints
            if joint.kind != "fixed" and joint.leader == joint.name
        )
        self.limits = joint_limits(description, self.joints)
        self.home = np.zeros(len(self.joints)).clip(*self.limits.T)
        self.limits.flags.writeable = self.home.flags.writeable = False
        self.tree = Tree(description, self.joints)
        self._no_options = np.full((1, 2, len(self.joints)), np.nan)
        self._pruned: dict[str | None, tuple[Array, Array]] = {}
        self._limbs: dict[tuple[Any, ...], list[Limb]] = {}

    def __repr__(self) -> str:
        return f"<Robot {self.name!r}: {len(self.joints)} joints, {len(self.links)} links>"

    def forward(self, values: ArrayLike, link: str | None = None) -> Array:
        """Forward kinematics: a link's (4, 4) pose in the root's frame. Limits are not applied.

        Args:
            values: (n,) radians or metres for `joints`, or (m, n) for (m, 4, 4) poses.
            link: Its name. With none, the result has an axis for all of `links`.
        """
        given = self._copy_values(values, "values")
        rows = given if given.ndim == 2 else given[np.newaxis]
        if link is not None:
            self._check_link(link)
        if link not in self._pruned:
            self._pruned[link] = self.tree.pruned(self.links if link is None else [link])
        nodes, mounts = self._pruned[link]
        require_memory(128 * len(rows) * len(mounts), f"{len(rows) * len(mounts):,} poses")
        poses = np.empty((len(rows), len(mounts), 4, 4))

        def place_part(part: int, first: int, stop: int) -> None:
            place_links(nodes, mounts, rows[first:stop], poses[first:stop])

        run_in_parts(place_part, len(rows), grain=_FORWARD_GRAIN)
        return poses.reshape(*given.shape[:-1], *poses.shape[1 if link is None else 2 :])

    def solve(
        self,
        targets: Mapping[str, ArrayLike],
        *,
        start: ArrayLike | None = None,
        rest: ArrayLike | None = None,
        max_turn: ArrayLike | None = None,
        weights: Mapping[str, float] | None = None,
        tolerance: float = 1e-3,
        restarts: int | None = None,
    ) -> RobotSolution:
        """Inverse kinematics: values within the limits that bring links to their targets.

        Where none do, it gives the nearest pose that it found. It does not avoid collisions.

        Args:
            targets: A link's name, and a (4, 4) pose or a point of three numbers, for each link.
                A leading axis of m, on any of these or of the next three, makes a batch.
            start: (n,) values to set out from; by default `rest`, or else `home`.
            rest: (n,) values to stay near, among the poses that reach.
            max_turn: The most that a joint may move from `start`: one number, or (n,).
            weights: For any of the links, how much its target counts against the usual 1.
            tolerance: The metres, and the radians, that count as reached.
            restarts: The most other starts to try if `start` fails; by default 400 a target.

        Raises:
            ValueError: An argument is wrong, and the message says which and how.
        """
        goals, key, count = self._read_targets(targets)
        limbs = self._limbs.get(key) or self._split(key)
        if weights is not None or restarts is not None:
            limbs = _adjusted(limbs, list(targets), weights, restarts)
        if not (type(tolerance) is float and 1e-9 <= tolerance <= 1):
            tolerance = checks.check_amount(tolerance, "tolerance")
            if not 1e-9 <= tolerance <= 1:
                raise InputError(f"tolerance cannot be {tolerance:g}. Give from 1e-9 to 1.")
        options = self._no_options
        if start is None:
            values = self.home.copy() if rest is None else self._copy_values(rest, "rest")
        elif type(start) is np.ndarray and start.dtype is _FLOAT and start.shape == self.home.shape:
            values = start.copy()  # the kernel checks its numbers, at no cost
        else:
            values = self._copy_values(start, "start")
        if values.ndim == 2:
            count = _common_count(count, len(values), "rest" if start is None else "start")
        if rest is not None or max_turn is not None:
            options, count = self._read_options(rest, max_turn, count)

        if count is None:
            report, misses = np.empty(2 * len(targets)), 0
            for nodes, variables, tasks, idle in limbs:
                misses += solve_rows(
                    nodes, variables, tasks, idle, goals, options, tolerance, values, report, 1
                )
            if misses < 0:
                self._refuse(targets, start)
            return RobotSolution(values, not misses, report)

        require_memory(8 * count * (goals.shape[-1] + 2 * values.shape[-1]), f"{count:,} solves")
        goals, values = (_with_rows(each, count) for each in (goals, values))
        report = np.empty((count, 2 * len(targets)))
        if not _solve_batch(limbs, goals, options, tolerance, values, report):
            self._refuse(targets, start)
        return RobotSolution(values, (report <= tolerance).all(axis=1), report)

    def with_link(self, name: str, parent: str, origin: ArrayLike) -> "Robot":
        """A robot with one more link, such as a tool's tip, which is fixed to the link `parent`.

        `origin` is a (4, 4) pose or a point, in the parent's frame.
        """
        self._check_link(parent)
        if not isinstance(name, str) or name in self.links:
            raise InputError(f"name cannot be {quoted(name)}. Give one that no link has.")
        given = checks.copy_finite(origin, "origin", *_SHAPES)
        pose = given if given.ndim == 2 else pose_from(given)
        if _flaw_of(pose) > 3e-3:
            raise InputError(f"origin {_NOT_A_POSE}")
        joint = Joint("", "fixed", parent, name, pose, np.zeros(3), 0, 0, "")
        old = self.description
        joints, outward = (*old.joints, joint), (*old.outward, joint)
        return Robot(replace(old, links=(*old.links, name), joints=joints, outward=outward))

    def workspace(self, link: str, count: int = 1_000_000) -> tuple[Array, Array]:
        """Where a link's origin can go: (count, 3) points from random values within the limits.

        With them comes each pose's manipulability, which is 0 where it loses a way to move.
        """
        self._check_link(link)
        require_memory(16 * checks.check_count(count, "count"), f"{count:,} poses")
        (limb,) = split_into_limbs(self.tree, self.limits, [link], [False])
        return sample_workspace(limb, count)

    def save_animation(
        self, path: str | os.PathLike[str], frames: ArrayLike, *, rate: float = 30
    ) -> None:
        """Write a glTF file, .glb or .gltf, from (m, n) values at `rate` frames a second."""
        from viewer.chains.animation import save_robot

        save_robot(Path(path), self, np.atleast_2d(self._copy_values(frames, "frames")), rate)

    def _check_link(self, link: object) -> None:
        if not isinstance(link, str) or link not in self.links:
            near = choose(link, self.links, "link")
            raise InputError(f"Unknown link {quoted(link)}. Did you mean {quoted(near)}?")

    def _copy_values(self, values: ArrayLike, name: str) -> Array:
        array, count = checks.copy_numbers(values, name), len(self.joints)
        if array.ndim not in (1, 2) or array.shape[-1] != count:
            raise InputError(
                f"{name} has shape {array.shape}. Give a number for each of the robot's joints, "
                f"in the shape ({count},) or (m, {count})."
            )
        if not (largest := np.abs(array).max(initial=0)) < _FARTHEST:
            checks.require_finite(array, name)
            raise InputError(f"{name} has {largest:g}. Keep it under 1e9.")
        if largest > math.tau:
            is_outside = array != array.clip(*self.limits.T)
            checks.warn_of_degrees(array[is_outside & ~self.tree.slides], name, 4)
        return array

    def _read_targets(
        self, targets: Mapping[str, ArrayLike]
    ) -> tuple[Array, tuple[Any, ...], int | None]:
        """All the targets' numbers in rows, each link and its size, and the count of a batch."""
        if not ((type(targets) is dict or isinstance(targets, Mapping)) and targets):
            raise InputError(
                f"targets cannot be {quoted(targets)}. Map links to poses or points, "
                f"as in {{{self.links[-1]!r}: (0.3, 0, 0.5)}}."
            )
        key: tuple[Any, ...] = ()
        blocks, count = [], None
        block: Array
        for link, target in targets.items():
            if type(target) is not np.ndarray or target.dtype is not _FLOAT:
                target = checks.copy_numbers(target, f"targets[{quoted(link)}]")
            if target.shape in _SHAPES:
                block = target.flatten()
            elif target.shape[1:] in _SHAPES:
                count = _common_count(count, len(target), f"targets[{quoted(link)}]")
                block = target.copy().reshape(count, math.prod(target.shape[1:]))
            else:
                raise InputError(
                    f"targets[{quoted(link)}] has shape {target.shape}. Give a (4, 4) pose or a "
                    "point of three numbers, or m of either."
                )
            key += link, block.shape[-1]
            blocks.append(block)
        if len(blocks) == 1:
            return block, key, count
        if count is not None:
            blocks = [_with_rows(each, count) for each in blocks]
        return np.concatenate(blocks, axis=-1), key, count

    def _split(self, key: tuple[Any, ...]) -> list[Limb]:
        links, sizes = key[::2], key[1::2]
        if len(links) > MOST_TARGETS:
            raise InputError(f"targets has {len(links)} links, and the most is {MOST_TARGETS}.")
        for link in links:
            self._check_link(link)
        if len(self._limbs) >= _MOST_KEPT:
            self._limbs.clear()
        limbs = split_into_limbs(self.tree, self.limits, links, [size == 16 for size in sizes])
        return self._limbs.setdefault(key, limbs)

    def _read_options(
        self, rest: ArrayLike | None, max_turn: ArrayLike | None, count: int | None
    ) -> tuple[Array, int | None]:
        """Rest values and turns as the kernel takes them, and the count of a batch."""
        given: dict[str, Any] = {"rest": math.nan, "max_turn": max_turn}
        if rest is not None:
            given["rest"] = self._copy_values(rest, "rest")
        if max_turn is None:
            given["max_turn"] = math.nan
        elif not (type(max_turn) is float and max_turn >= 0):
            turns = checks.copy_numbers(max_turn, "max_turn")
            shapes = self.home.shape, (*turns.shape[:1], len(self.joints))
            given["max_turn"] = checks.copy_turns(turns, *shapes)
        rows = 1
        for name, value in given.items():
            if getattr(value, "ndim", 0) == 2:
                rows = count = _common_count(count, len(value), name)
        options = np.empty((rows, 2, len(self.joints)))
        options[:, 0], options[:, 1] = given.values()
        return options, count

    def _refuse(self, targets: Mapping[str, ArrayLike], start: ArrayLike | None) -> NoReturn:
        """Name the value that the kernel turned down."""
        if start is not None:
            self._copy_values(start, "start")
        flaws = {}
        for link, target in targets.items():
            name = f"targets[{quoted(link)}]"
            array = checks.copy_numbers(target, name)
            checks.require_finite(array, name)
            if np.abs(array).max() >= _FARTHEST / 3:
                raise InputError(f"{name} has {np.abs(array).max():g}. Give metres, under 1e8.")
            if array.shape[-1] == 4:
                flaws[name] = _flaw_of(array)
        raise InputError(f"{max(flaws, key=flaws.__getitem__)} {_NOT_A_POSE}")


def load_robot(path: str | os.PathLike[str]) -> Robot:
    """The robot in a URDF file, or the built-in "arm". A bad file raises ValueError."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path cannot be {quoted(path)}. Give the path of a URDF file.")
    return Robot(read_urdf(BUILT_IN / "arm.urdf" if path == "arm" else Path(path).expanduser()))


def _solve_batch(
    limbs: list[Limb], goals: Array, options: Array, tolerance: float, values: Array, report: Array
) -> bool:
    """False if the kernel refuses. Solves differ in cost, so threads take pieces as they go."""
    size = min(max(len(values) // 16, _SOLVE_GRAIN), 500)
    pieces, verdicts = deque(range(0, len(values), size)), [0]

    def solve_pieces(*_: int) -> None:
        try:
            while True:
                first = pieces.popleft()
                rows = slice(first, first + size)
                own = options[rows] if len(options) > 1 else options
                problem = goals[rows].ravel(), own, tolerance, values[rows].ravel()
                for limb in limbs:
                    verdict = solve_rows(*limb, *problem, report[rows].ravel(), len(report[rows]))
                    verdicts.append(verdict)
        except IndexError:
            return
        finally:
            pieces.clear()  # so that after Ctrl+C the other threads stop too

    run_in_parts(solve_pieces, len(values), grain=_SOLVE_GRAIN)
    return min(verdicts) >= 0


def _flaw_of(poses: Array) -> float:
    """How far the worst is from being rigid."""
    turns = poses[..., :3, :3]
    flaws = turns @ turns.mT - np.eye(3), np.linalg.det(turns) - 1, poses[..., 3, :] - (0, 0, 0, 1)
    return max(np.abs(each).max() for each in flaws)


def _common_count(count: int | None, rows: int, name: str) -> int:
    if count not in (None, rows):
        raise InputError(f"{name} has {rows:,} rows, in a batch of {count:,}. Make them alike.")
    return rows


def _with_rows(array: Array, count: int) -> Array:
    shape = count, array.shape[-1]
    return array if array.shape == shape else np.broadcast_to(array, shape).copy()


def _adjusted(
    limbs: list[Limb], links: list[str], weights: Mapping[str, float] | None, restarts: int | None
) -> list[Limb]:
    shares, adjusted = checks.copy_weights({} if weights is None else weights, links, "link"), []
    if restarts is not None and checks.check_count(restarts, "restarts") > _MOST_RESTARTS:
        raise InputError(f"restarts cannot be {quoted(restarts)}. Give {_MOST_RESTARTS:,} at most.")
    for limb in limbs:
        tasks = limb.tasks.copy()
        tasks["priority"] = shares[tasks["number"]] / shares[tasks["number"]].max()
        if restarts is not None:
            tasks["restarts"] = restarts
        adjusted.append(limb._replace(tasks=tasks))
    return adjusted
