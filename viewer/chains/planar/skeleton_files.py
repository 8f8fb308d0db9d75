"""Skeletons with named bones, and the TOML files that hold them."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from viewer.base.arrays import Array
from viewer.base.documents import Number, Section, Shelf, Table, validate
from viewer.base.errors import InputError, quoted
from viewer.base.files import write_text
from viewer.base.inline_toml import assignment
from viewer.base.values import choose, fold
from viewer.chains.planar.poses import renumbered, tree_joints_from
from viewer.chains.planar.segments import FULL_TURN, OVER_A_TURN
from viewer.chains.planar.winding import is_wide, one_turn_of, wound

SKELETON_FORMAT = 1
MOST_BONES = MOST_DISCS = 100
ROOT = "root"  # the name of joint 0

_Name = Annotated[str, Field(min_length=1, max_length=60, coerce_numbers_to_str=True)]
_Length = Annotated[Number, Field(ge=1e-6, le=1e6)]
_Degrees = Annotated[Number, Field(ge=-720, le=720)]
_Coordinate = Annotated[Number, Field(ge=-1e6, le=1e6)]


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The arguments of `solve_tree`, with names. A joint has that of the bone that ends there."""

    names: tuple[str, ...]
    parents: Array
    lengths: Array
    angles: Array
    limits: Array
    base: Array
    obstacles: Array

    @property
    def joints(self) -> Array:
        joints = tree_joints_from(self.base, self.parents, self.lengths, self.angles)
        return wound(joints, self.angles) if is_wide(self.limits).any() else joints

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a skeleton file."""
        lines = [f"format = {SKELETON_FORMAT}", _line("base", self.base)]
        angles, limits = np.degrees(self.angles), np.degrees(self.limits)
        for bone, name in enumerate(self.names[1:], 1):
            lines += ["\n[[bone]]", assignment("name", name)]
            lines += [assignment("parent", self.names[self.parents[bone]])]
            lines += [_line("length", self.lengths[bone]), _line("angle", angles[bone])]
            lines += [_line("limits", limits[bone])] if np.isfinite(limits[bone]).all() else []
        for disc in self.obstacles:
            lines += ["\n[[obstacle]]", _line("centre", disc[:2]), _line("radius", disc[2])]
        write_text(Path(path), "\n".join(lines) + "\n")


class _Bone(Section):
    name: _Name | None = None
    parent: _Name | None = None
    length: _Length
    angle: _Degrees | None = None
    limits: tuple[_Degrees, _Degrees] | None = None


class _Obstacle(Section):
    centre: tuple[_Coordinate, _Coordinate]
    radius: _Length


class _Skeleton(Section):
    name: _Name | None = None
    base: tuple[_Coordinate, _Coordinate] = (0, 0)
    bone: Annotated[list[_Bone], Field(min_length=1, max_length=MOST_BONES)]
    obstacle: Annotated[list[_Obstacle], Field(max_length=MOST_DISCS)] = Field(default_factory=list)


def load_skeleton(source: str | os.PathLike[str]) -> Skeleton:
    """The built-in skeleton of that name, such as "arm" or "figure", or the one in a file."""
    return SKELETONS.open(source).value


def _build(table: Table, origin: str, folder: Path) -> Skeleton:
    if "scene" in table:
        raise InputError(
            f"{origin} is a scene file. Open it with kinetoscope FILE, "
            "or in Python take viewer.load(FILE).skeleton."
        )
    contents = validate(_Skeleton, table, origin, SKELETON_FORMAT)
    names, parents, rows = [ROOT], [-1], [(0.0, 0.0, 0.0, 0.0)]
    for number, bone in enumerate(contents.bone, 1):
        try:
            parent = choose(bone.parent or names[-1], names, "earlier bone")
            if fold(name := bone.name or f"bone {number}") in map(fold, names):
                raise InputError(f"The name {quoted(name)} is taken. Give this bone another.")
            rows.append((bone.length, *_angle_and_limits(bone)))
        except InputError as error:
            raise InputError(f"{origin}, key bone[{number}]: {error}") from None
        parents.append(names.index(parent))
        names.append(name)
    _warn_of_radians([end for bone in contents.bone for end in bone.limits or ()], origin)
    bones = np.array(rows)
    discs = np.reshape([(*each.centre, each.radius) for each in contents.obstacle], (-1, 3))
    pose = bones[:, 0], bones[:, 1], bones[:, 2:], np.array(contents.base, float)
    return Skeleton(tuple(names), np.array(parents), *pose, discs)


def _warn_of_radians(limits: list[float], origin: str) -> None:
    """Small limits are allowed, but if all are small and some are not round, that is unlikely."""
    if all(abs(end) < 6.3 for end in limits) and any(end % 0.25 for end in limits):
        warnings.warn(f"The limits in {origin} look like radians. Give degrees.", stacklevel=1)


def _angle_and_limits(bone: _Bone) -> tuple[float, float, float]:
    """In radians. An angle that is left out is the nearest to 0 that the limits allow."""
    low, high = limits = np.radians(bone.limits or (-np.inf, np.inf))
    if low > high:
        raise InputError("Give its limits low, then high. A range across 180° is [150, 210].")
    if FULL_TURN <= high - low <= OVER_A_TURN:
        low, high = -np.inf, np.inf
    angle = float(np.radians(bone.angle or 0.0))
    if not (is_wide(limits) and low <= angle <= high):
        window = one_turn_of(limits, ()) if is_wide(limits) else limits
        angle = float(renumbered(np.array(angle), window))
    if bone.angle is not None and not low - 1e-9 <= angle <= high + 1e-9:
        raise InputError(f"Its angle of {bone.angle:g}° is outside its limits. Change one of them.")
    return min(max(angle, low), high), low, high


def _line(key: str, numbers: Array) -> str:
    """To twelve figures, which hides the rounding of radians."""
    return assignment(key, np.vectorize(lambda each: float(f"{each:.12g}"))(numbers).tolist())


SKELETONS = Shelf("skeleton", Path(__file__).parent / "skeletons", _build)
